//! Lists the files that an effect would destroy. No symlink is followed into a folder.

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::expand::{FinalLink, entry_of, expand};
use super::held;
use crate::engine::{Doomed, DoomedFile, FileKind, MOST_KEPT_FILES, Unclear};
use crate::host::deadline::Deadline;
use crate::host::git::Git;
use crate::host::{folders, worktrees};
use crate::languages::effects::{Fate, Files, Filter, Source, Spelt};
use crate::text::glob;

/// More than can be kept are still listed, since git may hold most of them.
const MOST_FILES: usize = 2 * MOST_KEPT_FILES;
/// A search looks at many entries for each that it finds.
const MOST_VISITS: usize = 60_000;

pub type IsScratch<'a> = &'a dyn Fn(&Path) -> bool;

pub struct Walk<'a> {
    is_scratch: IsScratch<'a>,
    deadline: &'a Deadline,
    fate: Fate,
    doomed: Doomed,
    /// The paths on the list `scratch` that go. They are not looked into.
    scratch: Vec<PathBuf>,
    visits: usize,
}

pub fn doomed_files(files: &Files, is_scratch: IsScratch, deadline: &Deadline) -> Doomed {
    let mut walk = Walk::new(files.fate, is_scratch, deadline);
    let walked = walk.add_all(files);
    let mut doomed = walk.finish(walked);
    // What is only moved is not lost, however little is known of it.
    if files.fate == Fate::Moved && doomed.doubt.is_some() {
        doomed = Doomed::default();
    }
    doomed
}

/// The entry at `path`, with all that is in it, scratch or not.
pub fn all_at(path: &Path, deadline: &Deadline) -> Doomed {
    let mut walk = Walk::new(Fate::Overwritten, &|_| false, deadline);
    let walked = walk.add_tree(path);
    walk.finish(walked)
}

/// Whether a symlink may be at or under `path`.
pub fn may_hold_link(path: &Spelt, deadline: &Deadline) -> bool {
    let all = Files {
        path: path.clone(),
        fate: Fate::Deleted,
        tree: true,
        follows_link: false,
        filter: Filter::All,
    };
    let doomed = doomed_files(&all, &|_| false, deadline);
    doomed.doubt.is_some() || doomed.files.iter().any(|file| file.kind == FileKind::Link)
}

impl<'a> Walk<'a> {
    pub fn new(fate: Fate, is_scratch: IsScratch<'a>, deadline: &'a Deadline) -> Self {
        Self {
            is_scratch,
            deadline,
            fate,
            doomed: Doomed::default(),
            scratch: Vec::new(),
            visits: 0,
        }
    }

    pub fn finish(mut self, walked: Result<(), Unclear>) -> Doomed {
        let finished = walked.and_then(|()| self.add_tracked_scratch());
        self.doomed.doubt = self.doomed.doubt.or(finished.err());
        self.doomed
    }

    fn add_all(&mut self, files: &Files) -> Result<(), Unclear> {
        let link = if files.follows_link {
            FinalLink::Followed
        } else {
            FinalLink::Itself
        };
        for path in expand(&files.path)? {
            match &files.filter {
                Filter::CopyOf(source) => self.add_overwritten_by(source, &path, link)?,
                Filter::All if files.tree => self.add_tree_at(&path, link)?,
                Filter::All => self.add_file_at(&path, link)?,
                Filter::Named(names) => {
                    if let Some(start) = entry_of(&path, FinalLink::Itself) {
                        self.add_named(&start, names)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds what `path` means to a program, with all that is in it.
    fn add_tree_at(&mut self, path: &Path, link: FinalLink) -> Result<(), Unclear> {
        entry_of(path, link).map_or(Ok(()), |entry| self.add_tree(&entry))
    }

    /// The same, but only if it is a file or a link.
    fn add_file_at(&mut self, path: &Path, link: FinalLink) -> Result<(), Unclear> {
        let Some(entry) = entry_of(path, link) else {
            return Ok(());
        };
        match self.look_at(&entry)? {
            Some(found) if found.is_file() || found.is_symlink() => self.add_tree(&entry),
            // Writing to a device or a pipe destroys no file.
            _ => Ok(()),
        }
    }

    pub fn add_tree(&mut self, top: &Path) -> Result<(), Unclear> {
        let mut waiting = vec![top.to_owned()];
        while let Some(path) = waiting.pop() {
            let Some(found) = self.look_at(&path)? else {
                continue;
            };
            if (self.is_scratch)(&path) {
                self.scratch.push(path);
                continue;
            }
            if found.is_dir() {
                let holds_home = folders::home().is_some_and(|home| home.starts_with(&path));
                if holds_home
                    || worktrees::is_checkout(&path)
                    || path.iter().any(|name| name == ".git")
                {
                    return Err(Unclear::Repository);
                }
                waiting.extend(self.entries(&path)?.into_iter().map(|entry| entry.path()));
            }
            self.add(path, &found)?;
        }
        Ok(())
    }

    fn add_named(&mut self, start: &Path, names: &[String]) -> Result<(), Unclear> {
        let is_named = |path: &Path| {
            let own = path.file_name().unwrap_or_default().to_string_lossy();
            names.iter().any(|name| glob::matches(name, &own))
        };
        let mut waiting = vec![(start.to_owned(), !start.is_symlink() && start.is_dir())];
        while let Some((path, is_folder)) = waiting.pop() {
            if is_named(&path) {
                if path.iter().any(|name| name == ".git") {
                    return Err(Unclear::Repository);
                }
                self.add_tree(&path)?;
            } else if is_folder && (self.is_scratch)(&path) {
                self.scratch.push(path);
            } else if is_folder {
                for entry in self.entries(&path)? {
                    let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                    waiting.push((entry.path(), is_folder));
                }
            }
        }
        Ok(())
    }

    /// What a copy or a move of `source` to `destination` replaces. `cp -r a b` with a folder `b`
    /// replaces each file in `b/a` that `a` has too.
    fn add_overwritten_by(
        &mut self,
        source: &Source,
        destination: &Path,
        link: FinalLink,
    ) -> Result<(), Unclear> {
        if !destination.is_dir() {
            return self.add_file_at(destination, link);
        }
        if source.is_changed && (source.path.glob || source.merges) {
            return self.add_tree_at(destination, FinalLink::Followed);
        }
        if destination.is_symlink() && link == FinalLink::Itself && source.merges {
            return self.add_file_at(destination, FinalLink::Itself);
        }
        let mut waiting = Vec::new();
        for from in expand(&source.path)? {
            let name = from.file_name().filter(|_| !source.merges);
            waiting.push((destination.join(name.unwrap_or_default()), from.clone()));
        }
        while let Some((to, from)) = waiting.pop() {
            if to.is_symlink() {
                // `mv` replaces the link, and `cp` may do that or write through it.
                self.add_file_at(&to, FinalLink::Itself)?;
            }
            if !to.is_dir() {
                self.add_file_at(&to, link)?;
            } else if source.is_changed {
                self.add_tree_at(&to, link)?;
            } else if from.is_dir() && (link == FinalLink::Followed || !to.is_symlink()) {
                for entry in self.entries(&from)? {
                    waiting.push((to.join(entry.file_name()), entry.path()));
                }
            }
        }
        Ok(())
    }

    /// What git tracks is no scratch, wherever it lies.
    fn add_tracked_scratch(&mut self) -> Result<(), Unclear> {
        let scratch = std::mem::take(&mut self.scratch);
        self.doomed.has_scratch = !scratch.is_empty();
        let scratch = Vec::from_iter(scratch.iter().map(PathBuf::as_path));
        for (top, paths) in held::by_checkout(&scratch) {
            let git = Git {
                folder: top,
                deadline: self.deadline,
            };
            let tracked = held::tracked_under(&git, &paths)?;
            // A file with a merge conflict is listed once for each side.
            for path in BTreeSet::from_iter(tracked.into_iter().map(|file| file.path)) {
                if path.ancestors().any(|above| paths.contains(above))
                    && let Some(found) = self.look_at(&path)?
                {
                    if found.is_dir() {
                        return Err(Unclear::Repository);
                    }
                    self.add(path, &found)?;
                }
            }
        }
        Ok(())
    }

    fn look_at(&self, path: &Path) -> Result<Option<Metadata>, Unclear> {
        match fs::symlink_metadata(path) {
            Ok(found) => Ok(Some(found)),
            Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(Unclear::Unreadable),
            Err(error) if error.kind() == ErrorKind::InvalidFilename => Err(Unclear::Unreadable),
            Err(_) => Ok(None),
        }
    }

    fn entries(&mut self, folder: &Path) -> Result<Vec<fs::DirEntry>, Unclear> {
        let listing = fs::read_dir(folder).map_err(|_| Unclear::Unreadable)?;
        let entries = listing.take(MOST_VISITS + 1).collect::<Result<Vec<_>, _>>();
        let entries = entries.map_err(|_| Unclear::Unreadable)?;
        // Git Bash can make a file such as `a.`, which Windows itself takes for `a`.
        let is_out_of_reach =
            |entry: &fs::DirEntry| entry.file_name().to_string_lossy().ends_with(['.', ' ']);
        if cfg!(windows) && entries.iter().any(is_out_of_reach) {
            return Err(Unclear::Unreadable);
        }
        self.visits += entries.len();
        if self.visits > MOST_VISITS || self.deadline.left().is_none() {
            return Err(Unclear::TooMany);
        }
        Ok(entries)
    }

    fn add(&mut self, path: PathBuf, found: &Metadata) -> Result<(), Unclear> {
        if self.doomed.files.len() == MOST_FILES {
            return Err(Unclear::TooMany);
        }
        let kind = match found.file_type() {
            kind if kind.is_file() => FileKind::Regular,
            kind if kind.is_symlink() => FileKind::Link,
            kind if kind.is_dir() => FileKind::Folder,
            _ => FileKind::Special,
        };
        self.doomed.files.push(DoomedFile {
            path,
            kind,
            size: if found.is_file() { found.len() } else { 0 },
            fate: self.fate,
            loses_index_copy: false,
        });
        Ok(())
    }
}
