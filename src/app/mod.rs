//! What qpolicy does, apart from how it is asked and how it prints.
//!
//! Each operation returns a typed result. Start at [`pipeline`], which judges every call.

pub mod check;
pub mod doctor;
pub mod explain;
pub mod hook;
pub mod import;
mod keeping;
pub mod lint;
pub mod log;
mod memory;
mod moved;
pub mod pipeline;
mod record;
mod redact;
pub mod registration;
pub mod replay;
pub mod rules;
pub mod schema;
pub mod team_file;
#[cfg(any(fuzzing, test))]
pub mod testing;
pub mod trust;
pub mod undo;
mod visited;
pub mod workspace;
