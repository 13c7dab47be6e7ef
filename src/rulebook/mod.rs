//! The rulebook, from a file's bytes to the rules that calls are judged by.
//!
//! ```text
//! bytes -> Source (written::File) -> Rulebook (Rule, Tables) -> CompiledRule
//! ```
//!
//! `build.rs` uses this same code to check and index the built-in packs, so it imports nothing but
//! `text`. Finding and reading files is the host's job.

mod book;
#[allow(dead_code, reason = "only `build.rs` and the tests build an index")]
pub mod build_index;
pub mod compiled;
#[allow(dead_code, reason = "only `build.rs` and the tests write entries")]
pub mod entries;
pub mod event;
pub mod index;
mod layering;
mod memo;
pub mod prepared;
pub mod program;
mod rule;
mod settings;
mod source;
mod summary;
mod tables;
pub mod until;
mod verify;
mod words;
pub mod written;

pub use book::Rulebook;
pub use rule::{Rule, is_of_family};
pub use source::{
    Code, Diagnostic, Document, Fault, IncludedPaths, Layer, MOST_BYTES, Source, Span,
    TOP_LEVEL_LISTS,
};
pub use summary::Features;
pub use tables::{Tables, list_name, tool_key};
pub use verify::{Depth, fact_names, verify};
pub use words::{Decision, Once, Unasked};
