//! How much of a manifest is read for one command.

/// How many pieces of shell one command may come to, and how many packages are read for it.
pub const MOST_TASKS: usize = 2000;
/// A Makefile, a justfile or git's settings, with all that they include.
pub const MOST_FILES: usize = 1000;
/// Variables that each name the next one twice would never end.
pub const MOST_EXPANDED_BYTES: usize = 8 << 20;

/// Why the rest of a manifest was left out. It reads as the end of "over the limit of".
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Limit {
    #[error("2,000 scripts or recipe lines for a command")]
    Tasks,
    #[error("2,000 packages")]
    Packages,
    #[error("10,000 folders in a workspace")]
    Folders,
    #[error("1,000 included files, or 4 MiB of them")]
    Files,
    #[error("5,000 targets, 200,000 prerequisites or 1,000 pattern rules")]
    Targets,
    #[error("8 MiB of expanded variables")]
    Expansion,
    #[error("64 levels of variables, or 64 arguments of a `call`")]
    Variables,
    #[error("255 bytes for the name of a prerequisite")]
    Name,
}
