//! Picks the kept copies that `qpolicy undo` is asked for.

use std::path::{Path, PathBuf};

use crate::engine::QUIET_RULE;
use crate::host::files;
use crate::host::kept::{self, Entry, Item, Origin, Thing};
use crate::policy::Policy;
use crate::text::path::{FullPath, with_slashes};
use crate::text::quote;

pub struct Copies {
    /// The project's real root.
    pub root: FullPath,
    /// The newest first.
    pub entries: Vec<Entry>,
    /// How many entries of the store are damaged, or were written by a later release.
    pub unreadable: usize,
}

impl Copies {
    pub fn of(root: &Path) -> Result<Self, String> {
        let root = files::real_path(&FullPath::from_os(root));
        let listed = kept::entries(root.as_str());
        let (entries, unreadable) =
            listed.map_err(|error| format!("the kept copies can't be read: {error}"))?;
        Ok(Self {
            root,
            entries,
            unreadable,
        })
    }

    /// `wanted` is `last`, an id, or a path, which gets the newest copy of all that is at or under it.
    pub fn pick(&self, wanted: &Path) -> Result<(&Entry, Vec<&Item>), String> {
        let is_named =
            |entry: &&Entry| wanted == Path::new("last") || wanted == Path::new(&entry.id());
        if let Some(entry) = self.entries.iter().find(is_named) {
            let mut items = Vec::from_iter(&entry.items);
            // Each stash goes on top of the list, so the oldest must go first.
            let stashes =
                Vec::from_iter(items.extract_if(.., |item| matches!(item.thing, Thing::Stash(_))));
            items.extend(stashes.into_iter().rev());
            return Ok((entry, items));
        }
        let path = as_kept(wanted).map_err(|error| format!("{}: {error}", wanted.display()))?;
        let path = FullPath::from_os(&path);
        for entry in &self.entries {
            let is_wanted = |item: &&Item| {
                !item.is_ref() && FullPath::from_os(item.path.as_path()).is_within(&path)
            };
            let items = Vec::from_iter(entry.items.iter().filter(is_wanted));
            if !items.is_empty() {
                return Ok((entry, items));
            }
        }
        Err(if self.entries.is_empty() {
            format!("no copies are kept for {}", self.root)
        } else {
            let wanted = wanted.display();
            format!(
                "`{wanted}` is no id, and no copy of such a path is kept; `qpolicy undo --all` lists them"
            )
        })
    }

    /// The origin of the copies that an undo makes of what is in its way.
    pub fn origin_of_undo(&self, wanted: &Path) -> Origin {
        Origin {
            roots: vec![self.root.to_string()],
            command: format!("qpolicy undo {}", quote(&wanted.to_string_lossy())),
        }
    }

    /// A file by its path from the root, or a branch or a stash by its name.
    pub fn show(&self, item: &Item) -> String {
        match &item.thing {
            Thing::Branch(commits) => format!("branch {}", commits.name),
            Thing::Stash(commits) => format!("stash \"{}\"", commits.name),
            Thing::Folder { .. } => self.path_from_root(item) + "/",
            Thing::File { .. } | Thing::Link { .. } => self.path_from_root(item),
        }
    }

    fn path_from_root(&self, item: &Item) -> String {
        let path = item.path.as_path();
        with_slashes(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

/// A path as the store has it: with the links among its folders resolved, and its own name kept.
fn as_kept(typed: &Path) -> std::io::Result<PathBuf> {
    let full = std::path::absolute(typed)?;
    let real = |path: &Path| PathBuf::from(files::real_path(&FullPath::from_os(path)).as_str());
    Ok(match (full.parent(), full.file_name()) {
        (Some(folder), Some(name)) => real(folder).join(name),
        _ => real(&full),
    })
}

/// The rules whose asks the pack `quiet` would lift, or none if it is on already.
pub fn quiet_would_lift(policy: &Policy) -> Vec<String> {
    let quiet = policy.whole.rule(QUIET_RULE).filter(|quiet| !quiet.enabled);
    let lifts = quiet.and_then(|quiet| quiet.written().lifts.clone());
    lifts.unwrap_or_default().0
}
