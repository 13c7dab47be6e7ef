//! Flattens a script into the simple commands that it could run and the files that they touch.
//!
//! This module knows the syntax of each language, and the builtins that change its meaning. What it
//! knows of any other program arrives as a [`Grammar`](crate::rulebook::program::Grammar). It runs
//! nothing and never looks at the disk.
//!
//! [`analyse`] is the way in, and an [`Analysis`] comes out. The interpreter in [`shell`] drives
//! the work, and turns to [`powershell`], [`cmd`] and [`inline`] for text in other languages.
//! [`body`] stands apart: it reads the formats of comments and pages. So does [`sql`], which the
//! engine turns to when a rule has `statement`.

mod analysis;
pub mod body;
mod cmd;
pub mod effects;
pub mod environment;
pub mod file_content;
mod fish;
mod inline;
pub mod manifests;
pub mod mentions;
pub mod patch;
mod powershell;
mod proof;
pub mod script_files;
mod shell;
pub mod sql;
mod unknowns;
pub mod urls;

pub use analysis::{Access, Analysis, Arg, Command, Mode, Start};
pub use proof::Proof;
pub use shell::interpret::{analyse, analyse_either};
pub use shell::syntax::extent::substitution_length;

/// The longest script that is read.
const MOST_BYTES: usize = 4 << 20;
/// The deepest that the parser and the interpreter go. It keeps them within the stack.
const MOST_NESTING: usize = 64;

/// Why a script could not be followed to its end.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unreadable {
    #[error("a closing `{0}` is missing")]
    Unclosed(String),
    #[error("`{text}` is not expected on line {line}")]
    Unexpected { text: String, line: usize },
    #[error("line {0} ends in the middle of a command")]
    Unfinished(usize),
    #[error("it holds a NUL character")]
    Nul,
    #[error("it is longer than the limit of 4 MiB")]
    TooLong,
    #[error("it nests deeper than the limit of 64 levels")]
    TooDeep,
    #[error(
        "following its commands, wrappers, braces and variables takes more work than the limit allows"
    )]
    TooBig,
    #[error("the function `{0}` starts copies of itself without end")]
    ForkBomb(String),
}

impl Unreadable {
    /// The others are limits of ours, and a shell would run the script.
    pub fn is_syntax_error(&self) -> bool {
        matches!(
            self,
            Self::Unclosed(_) | Self::Unexpected { .. } | Self::Unfinished(_)
        )
    }
}
