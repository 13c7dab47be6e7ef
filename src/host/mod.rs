//! Everything that touches the machine: files, processes, the project, and what is kept between calls.

pub mod files;
pub mod folders;
pub mod guard;
pub mod journal;
pub mod process;
pub mod project;
pub mod session;
pub mod stdin;
pub mod trust;
pub mod validator;
