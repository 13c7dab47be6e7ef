//! Puts kept copies back. It writes nowhere but at their paths, and first keeps what is there now.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::entry::{Bytes, Commits, Entry, Item, Origin, Thing};
use super::keep::keep;
use super::store;
use crate::engine::{Doomed, FileKind};
use crate::host::deadline::Deadline;
use crate::host::git::Git;
use crate::host::{loss, sys};

/// A person waits for this, and no agent's call does.
const TIME: Duration = Duration::from_secs(600);

#[derive(Default)]
pub struct Restored<'a> {
    pub done: Vec<&'a Item>,
    /// They already were as they had been kept.
    pub unchanged: usize,
    pub failed: Vec<(&'a Item, io::Error)>,
    /// The copies of what was in the way.
    pub displaced: Option<Entry>,
}

/// `items` are some of `entry`'s. `origin` describes this undo, for the copies that it makes itself.
pub fn restore<'a>(entry: &Entry, items: &[&'a Item], origin: Origin) -> io::Result<Restored<'a>> {
    let restorer = Restorer {
        data: File::open(store::data_path(&store::folder()?, &entry.name))?,
        deadline: Deadline::after(TIME),
    };
    let mut restored = Restored::default();
    let (mut wanted, mut in_the_way) = (Vec::new(), Doomed::default());
    for item in items {
        match restorer.obstacle(item, items) {
            Ok(Obstacle::AlreadyThere) => restored.unchanged += 1,
            Ok(Obstacle::These(doomed)) => {
                in_the_way.extend(doomed);
                wanted.push(*item);
            }
            Err(error) => restored.failed.push((item, error)),
        }
    }
    if !in_the_way.is_empty() {
        in_the_way.tidy();
        let kept = keep(&in_the_way, origin, &restorer.deadline);
        let with_cause =
            |error| io::Error::other(format!("what is in the way can't be kept: {error}"));
        restored.displaced = Some(kept.map_err(with_cause)?);
    }
    for item in wanted {
        match restorer.put_back(item) {
            Ok(()) => restored.done.push(item),
            Err(error) => restored.failed.push((item, error)),
        }
    }
    // A folder's mode comes last, since it may forbid writing.
    for item in restored.done.iter().rev() {
        if let Thing::Folder { mode } = item.thing {
            sys::files::set_mode(item.path.as_path(), mode)?;
        }
    }
    Ok(restored)
}

enum Obstacle {
    AlreadyThere,
    /// What restoring would destroy. It may be nothing.
    These(Doomed),
}

struct Restorer {
    data: File,
    deadline: Deadline,
}

impl Restorer {
    fn obstacle(&self, item: &Item, all: &[&Item]) -> io::Result<Obstacle> {
        let path = item.path.as_path();
        let nothing = Ok(Obstacle::These(Doomed::default()));
        if item.is_ref() {
            return nothing;
        }
        if let Some(above) = non_folder_above(path) {
            let is_put_back_first = all.iter().any(|other| other.path.as_path() == above);
            return if is_put_back_first {
                nothing
            } else {
                Err(no_folder(above))
            };
        }
        let now = match fs::symlink_metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return nothing,
            now => now?,
        };
        let has_mode = |mode: u32| sys::files::mode_of(&now) == mode;
        let is_same = match &item.thing {
            Thing::Folder { mode } if now.is_dir() && !has_mode(*mode) => return nothing,
            Thing::Folder { .. } => now.is_dir(),
            Thing::Link { target } => now.is_symlink() && fs::read_link(path)? == target.as_path(),
            Thing::File { mode, bytes } => {
                now.is_file()
                    && now.len() == bytes.length
                    && has_mode(*mode)
                    && fs::read(path)? == self.read(*bytes)?
            }
            Thing::Branch(_) | Thing::Stash(_) => false,
        };
        if is_same {
            return Ok(Obstacle::AlreadyThere);
        }
        let doomed = loss::all_at(path, &self.deadline);
        let mut files = doomed.files.iter();
        if doomed.doubt.is_some() || files.any(|file| file.kind == FileKind::Special) {
            return Err(io::Error::other(
                "what is there now can't be kept, so move it aside",
            ));
        }
        Ok(Obstacle::These(doomed))
    }

    fn put_back(&self, item: &Item) -> io::Result<()> {
        let path = item.path.as_path();
        match &item.thing {
            Thing::Branch(commits) => self.put_back_branch(path, commits),
            Thing::Stash(commits) => self.put_back_stash(path, commits),
            Thing::Folder { .. } => {
                make_folder_for(path)?;
                if fs::symlink_metadata(path).is_ok_and(|now| !now.is_dir()) {
                    fs::remove_file(path)?;
                }
                fs::create_dir_all(path)
            }
            Thing::Link { target } => {
                let make = |draft: &Path| sys::files::make_link(target.as_path(), draft);
                let draft = tempfile::Builder::new().make_in(make_folder_for(path)?, make)?;
                remove_if_folder(path)?;
                Ok(draft.persist(path).map_err(|failed| failed.error)?)
            }
            Thing::File { mode, bytes } => {
                let mut draft = tempfile::NamedTempFile::new_in(make_folder_for(path)?)?;
                draft.write_all(&self.read(*bytes)?)?;
                remove_if_folder(path)?;
                sys::files::persist(draft, path, *mode)
            }
        }
    }

    fn read(&self, bytes: Bytes) -> io::Result<Vec<u8>> {
        let (mut data, mut contents) = (&self.data, Vec::new());
        data.seek(SeekFrom::Start(bytes.offset))?;
        if data.take(bytes.length).read_to_end(&mut contents)? as u64 != bytes.length {
            return Err(io::Error::other("its copy is damaged"));
        }
        Ok(contents)
    }

    fn unpack<'a>(&'a self, repository: &'a Path, commits: &Commits) -> io::Result<Git<'a>> {
        let git = Git {
            folder: repository,
            deadline: &self.deadline,
        };
        git.run_with_input(&["unpack-objects", "-q"], &self.read(commits.pack)?)?;
        Ok(git)
    }

    /// A branch that has the name now is left alone.
    fn put_back_branch(&self, repository: &Path, commits: &Commits) -> io::Result<()> {
        let git = self.unpack(repository, commits)?;
        let Commits { name, commit, .. } = commits;
        let refs = git.refs()?;
        let Some(now) = refs.iter().find(|one| one.branch() == Some(name)) else {
            git.run(&["update-ref", &format!("refs/heads/{name}"), commit, ""])?;
            return Ok(());
        };
        if now.commit == *commit {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "another branch has that name now. Run `git branch NEW-NAME {commit}`"
        )))
    }

    fn put_back_stash(&self, repository: &Path, commits: &Commits) -> io::Result<()> {
        let git = self.unpack(repository, commits)?;
        let Commits { name, commit, .. } = commits;
        if !git.stashes()?.iter().any(|stash| stash.commit == *commit) {
            git.run(&["stash", "store", &format!("--message={name}"), commit])?;
        }
        Ok(())
    }
}

/// A kept path had only real folders above it. Through a link that is there now, a copy would land
/// somewhere else.
fn non_folder_above(path: &Path) -> Option<&Path> {
    let is_no_folder = |above: &&Path| fs::symlink_metadata(above).is_ok_and(|now| !now.is_dir());
    path.ancestors().skip(1).filter(is_no_folder).last()
}

fn no_folder(path: &Path) -> io::Error {
    io::Error::other(format!(
        "{} is no longer a folder, so move it aside",
        path.display()
    ))
}

fn make_folder_for(path: &Path) -> io::Result<PathBuf> {
    if let Some(above) = non_folder_above(path) {
        return Err(no_folder(above));
    }
    let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
    fs::create_dir_all(folder)?;
    Ok(folder.to_owned())
}

/// It has been kept by now.
fn remove_if_folder(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(now) if now.is_dir() => fs::remove_dir_all(path),
        _ => Ok(()),
    }
}
