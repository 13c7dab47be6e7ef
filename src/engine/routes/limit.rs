//! How far one call is followed.

use super::inner::{Inner, Source};
use crate::languages::manifests;
use crate::text::path::FullPath;

pub const MOST_DEPTH: usize = 64;
/// How many of one script's commands are followed.
pub const MOST_FOLLOWED: usize = 1000;
pub const MOST_COMMANDS_OF_ONE: usize = 6000;
/// For all that one call is followed into.
pub const MOST_PIECES: usize = 2000;
pub const MOST_BYTES: usize = 2 << 20;
pub const MOST_COMMANDS: usize = 12_000;

/// Why something was not followed. It reads as the end of "over the limit of".
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Limit {
    #[error("64 levels of scripts")]
    Depth,
    #[error("1,000 followed commands in a script")]
    Followed,
    #[error("2,000 scripts in a call")]
    Pieces,
    #[error("2 MiB of scripts in a call")]
    Bytes,
    #[error("12,000 commands in a call")]
    Commands,
    #[error("6,000 commands, or of nesting and expansion, in a script")]
    Script,
    #[error("1 MiB for a file")]
    FileSize,
    #[error("processor time for a call")]
    Time,
    #[error(transparent)]
    Manifest(manifests::Limit),
}

/// One thing that was not looked into.
pub struct Gap {
    /// The index of the command that runs it.
    pub command: usize,
    pub label: String,
    /// The file that holds it. `None` if it is part of the script that runs it.
    pub file: Option<FullPath>,
    pub code: Code,
    /// Where it runs.
    pub folder: FullPath,
    pub limit: Limit,
}

/// What a [`Gap`] leaves out.
pub enum Code {
    Text(String),
    /// Any part of its file.
    InFile,
}

impl Gap {
    pub fn of(inner: &Inner, limit: Limit) -> Self {
        let file = match &inner.source {
            Source::File(path) => Some(path.clone()),
            Source::Task(task) if !task.is_alias => task.file.clone(),
            Source::Task(_) | Source::Written { .. } => None,
        };
        Self {
            command: inner.command,
            label: inner.label.clone(),
            file,
            code: Code::Text(inner.text.clone()),
            folder: inner.folder.clone(),
            limit,
        }
    }
}
