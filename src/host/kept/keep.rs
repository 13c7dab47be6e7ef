//! Makes the copies of one call.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use jiff::Timestamp;

use super::entry::{Bytes, Commits, Entry, Item, Origin, StoredPath, Thing, VERSION};
use super::store;
use crate::engine::{Doomed, DoomedFile, DoomedRef, FileKind, MOST_KEPT_BYTES, RefKind};
use crate::host::deadline::Deadline;
use crate::host::git::Git;
use crate::host::guard::Paused;
use crate::host::store::open_private;
use crate::host::sys::{self, Stamp};

/// The deadline is looked at after each such stretch of a large file.
const BYTES_AT_ONCE: u64 = 16 << 20;
/// With fewer refs to leave out, a pack is only larger. This many fit in a pipe.
const MOST_OTHER_REFS: usize = 900;

/// Stores all of `doomed` within the time that a call may spend on it, or else nothing.
pub fn keep_for_a_call(doomed: &Doomed, origin: Origin) -> io::Result<Entry> {
    let _paused = Paused::new();
    keep(doomed, origin, &Deadline::of_a_call())
}

pub fn keep(doomed: &Doomed, origin: Origin, deadline: &Deadline) -> io::Result<Entry> {
    let (folder, time) = (store::folder()?, Timestamp::now());
    let name = format!("{:020}-{}", time.as_nanosecond(), std::process::id());
    let data_path = store::data_path(&folder, &name);
    let draft_path = folder.join(format!("{name}.draft"));
    let mut copier = Copier {
        data: create(&data_path)?,
        length: 0,
        deadline,
    };
    let stored = copier.copy_all(doomed).and_then(|items| {
        let entry = Entry {
            version: VERSION,
            name,
            time,
            origin,
            items,
        };
        let manifest = serde_json::to_vec(&entry)?;
        create(&draft_path)?.write_all(&manifest)?;
        sys::files::rename(&draft_path, &store::manifest_path(&folder, &entry.name))?;
        // The copies are whole even if the store can't be swept now.
        let _ = store::note_stored(&folder, copier.length + manifest.len() as u64);
        Ok(entry)
    });
    if stored.is_err() {
        let _ = fs::remove_file(data_path);
        let _ = fs::remove_file(draft_path);
    }
    stored
}

fn create(path: &Path) -> io::Result<File> {
    open_private(OpenOptions::new().write(true).create_new(true), path)
}

struct Copier<'a> {
    data: File,
    length: u64,
    deadline: &'a Deadline,
}

impl Copier<'_> {
    fn copy_all(&mut self, doomed: &Doomed) -> io::Result<Vec<Item>> {
        let mut items = Vec::new();
        for file in &doomed.files {
            items.push(Item {
                thing: self.copy(file)?,
                path: StoredPath::of(file.path.clone()),
            });
        }
        for one in &doomed.refs {
            let commits = self.pack(one, &doomed.refs)?;
            items.push(Item {
                path: StoredPath::of(one.repository.clone()),
                thing: match one.kind {
                    RefKind::Branch => Thing::Branch(commits),
                    RefKind::Stash => Thing::Stash(commits),
                },
            });
        }
        Ok(items)
    }

    fn copy(&mut self, file: &DoomedFile) -> io::Result<Thing> {
        let before = fs::symlink_metadata(&file.path)?;
        let mode = sys::files::mode_of(&before);
        let changed = || io::Error::other("a file changed while it was copied");
        match file.kind {
            FileKind::Folder if before.is_dir() => Ok(Thing::Folder { mode }),
            FileKind::Link => Ok(Thing::Link {
                target: StoredPath::of(fs::read_link(&file.path)?),
            }),
            FileKind::Regular if before.is_file() => {
                let source = sys::files::open_without_waiting(&file.path)?;
                let bytes = self.append(&source, before.len())?;
                let is_same = Stamp::of(&source.metadata()?) == Stamp::of(&before);
                is_same
                    .then_some(Thing::File { mode, bytes })
                    .ok_or_else(changed)
            }
            _ => Err(changed()),
        }
    }

    /// Between two files `io::copy` lets the system copy, which on Btrfs or XFS only shares the blocks.
    fn append(&mut self, mut source: impl Read, length: u64) -> io::Result<Bytes> {
        let offset = self.length;
        let end = offset.saturating_add(length);
        if end > MOST_KEPT_BYTES {
            return Err(ErrorKind::FileTooLarge.into());
        }
        while self.length < end {
            self.deadline
                .left()
                .ok_or(io::Error::other("copying takes too long"))?;
            let stretch = BYTES_AT_ONCE.min(end - self.length);
            if io::copy(&mut source.by_ref().take(stretch), &mut self.data)? < stretch {
                return Err(ErrorKind::UnexpectedEof.into());
            }
            self.length += stretch;
        }
        Ok(Bytes { offset, length })
    }

    /// Packs the commits of `one` that no staying ref holds. Once it is gone, `git gc` may delete them.
    fn pack(&mut self, one: &DoomedRef, going: &[DoomedRef]) -> io::Result<Commits> {
        let git = Git {
            folder: &one.repository,
            deadline: self.deadline,
        };
        let mut staying = git.refs()?;
        staying.retain(|other| {
            let is_going = going.iter().any(|one| other.branch() == Some(&one.name));
            other.name != "refs/stash" && !is_going
        });
        let mut revisions = format!("{}\n", one.commit);
        for other in staying.iter().take(MOST_OTHER_REFS) {
            revisions += &format!("^{}\n", other.commit);
        }
        let packing = ["pack-objects", "--revs", "--stdout", "--quiet"];
        let pack = git.run_with_input(&packing, revisions.as_bytes())?;
        Ok(Commits {
            name: one.name.clone(),
            commit: one.commit.clone(),
            pack: self.append(pack.as_slice(), pack.len() as u64)?,
        })
    }
}
