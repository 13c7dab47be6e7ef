//! One piece of code that a command runs from a file.

use crate::languages::Arg;
use crate::languages::manifests::Task;
use crate::text::path::FullPath;

pub struct Inner {
    /// The index of the command that runs it.
    pub command: usize,
    /// Such as `tidy.sh`, or `db:reset (package.json:8)`.
    pub label: String,
    pub source: Source,
    /// The script file, as it was named.
    pub file: Option<FullPath>,
    pub text: String,
    /// The program that reads `text` on its input, such as `python3`. `None` for shell.
    pub interpreter: Option<String>,
    /// `$1`, `$2` and so on.
    pub positional: Vec<Arg>,
    pub folder: FullPath,
}

pub enum Source {
    /// An earlier step has written it: of the script that runs it, or of one so many callers back.
    Written {
        callers_back: usize,
    },
    /// With its real path.
    File(FullPath),
    Task(Task),
}

/// Whose a piece of code is, which decides the rules that hold in it.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Owner {
    Agent,
    /// It is as git holds it.
    Team,
    /// git ignores it.
    Other,
}

/// What the disk has where a text file should be.
pub enum Opened {
    Text(String),
    /// Such as a compiled program.
    Binary,
    /// Nothing, or no regular file.
    Absent,
    /// It is unreadable.
    Unavailable,
    TooLarge,
    /// This world has no disk.
    NotLookedAt,
}

/// What git holds of a file in its last commit.
#[derive(Clone)]
pub enum Committed {
    Text(String),
    Ignored,
    /// Also when there is no repository, or git can't say.
    Absent,
}
