//! Which files are as the last commit has them. Two runs of git answer for a whole checkout, where
//! a run for each package of a workspace would take seconds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::held::{self, Tracked};
use crate::host::deadline::Deadline;
use crate::host::git::Git;
use crate::host::worktrees::checkout_around;

pub struct LastCommits {
    /// By the top of each checkout, the entries of its index that have no staged change.
    checkouts: BTreeMap<PathBuf, BTreeMap<PathBuf, Tracked>>,
    deadline: Deadline,
}

impl Default for LastCommits {
    fn default() -> Self {
        Self {
            checkouts: BTreeMap::new(),
            deadline: Deadline::of_a_call(),
        }
    }
}

impl LastCommits {
    /// Also `false` if git can't say.
    pub fn holds(&mut self, path: &Path) -> bool {
        let Some(top) = checkout_around(path) else {
            return false;
        };
        let git = Git {
            folder: top,
            deadline: &self.deadline,
        };
        let files = self.checkouts.entry(top.to_owned());
        let files = files.or_insert_with(|| unstaged(top).unwrap_or_default());
        files.get(path).is_some_and(|file| {
            held::unchanged(&git, std::slice::from_ref(file)).is_ok_and(|same| !same.is_empty())
        })
    }
}

fn unstaged(top: &Path) -> Option<BTreeMap<PathBuf, Tracked>> {
    let git = Git {
        folder: top,
        deadline: &Deadline::of_a_call(),
    };
    let staged = ["diff-index", "--cached", "--name-only", "-z", "HEAD", "--"];
    let staged = git.paths(&staged).ok()?;
    let staged = BTreeSet::from_iter(staged.iter().map(|path| top.join(path)));
    let files = held::tracked::<&str>(&git, top, &[]).ok()?.into_iter();
    let files = files.filter(|file| !staged.contains(&file.path));
    Some(files.map(|file| (file.path.clone(), file)).collect())
}
