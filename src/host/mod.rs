//! Everything that touches the machine: files, processes, the project, and what is kept between
//! calls.
//!
//! The files here are portable. What depends on the platform is in [`sys`].

mod deadline;
mod facts;
pub mod files;
pub mod folders;
pub mod git;
mod globs;
pub mod guard;
mod hook_script;
mod includes;
pub mod journal;
pub mod kept;
mod loss;
pub mod process;
pub mod programs;
pub mod project;
mod repository;
pub mod rulebook_cache;
pub mod rulebook_files;
mod runs;
mod scripts;
pub mod session;
pub mod started;
pub mod state_check;
pub mod stdin;
mod store;
mod syntax;
mod sys;
mod test_override;
pub mod trust;
pub mod validator;
mod worktrees;
pub mod world;

pub use sys::Stream;
pub use sys::streams::enable_colours;
