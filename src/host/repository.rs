//! Asks git about a checkout's branches and settings, and about what it would track.

use std::path::Path;

use super::deadline::Deadline;
use super::git::Git;
use super::worktrees::checkout_around;
use crate::engine::Repository;

/// `None` if git can't say.
pub fn read(folder: &Path) -> Option<Repository> {
    let Some(folder) = checkout_around(folder) else {
        return Some(Repository::default());
    };
    let git = Git {
        folder,
        deadline: &Deadline::of_a_call(),
    };
    let config = git.run(&["config", "--list", "-z"]).ok()?;
    let config = String::from_utf8_lossy(&config);
    let pairs = config
        .split('\0')
        .filter_map(|entry| entry.split_once('\n'));
    let listing = [
        "for-each-ref",
        "--format=%(refname)",
        "refs/heads",
        "refs/tags",
        "refs/remotes",
    ];
    Some(Repository {
        head: git.lines(&["branch", "--show-current"]).ok()?.pop(),
        refs: git.lines(&listing).ok()?,
        config: pairs
            .map(|(key, value)| (key.to_owned(), value.to_owned()))
            .collect(),
    })
}

/// A file in a checkout would be tracked unless git says that it ignores it. So it also would if git
/// fails.
pub fn would_track(path: &Path) -> bool {
    checkout_around(path).is_some_and(|folder| {
        let git = Git {
            folder,
            deadline: &Deadline::of_a_call(),
        };
        !git.ignores(path)
    })
}
