//! The private files of the state folder, which several hooks may use at once.

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::sys;

/// A hook that was suspended while it held a lock must not hold up the others for long.
const LOCK_ATTEMPTS: u32 = 600;
const LOCK_PAUSE: Duration = Duration::from_millis(1);
/// Without its record, a session's passed checks no longer count, so that waits much longer.
const REPLACEMENT_PATIENCE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_millis(25);

/// Opens a file for reading and appending, and locks it against other hooks. A missing file is
/// created, so that only the user can read it.
pub fn open_or_create(path: &Path) -> io::Result<File> {
    lock(open_unlocked(path)?)
}

fn open_unlocked(path: &Path) -> io::Result<File> {
    open_private(
        OpenOptions::new().read(true).append(true).create(true),
        path,
    )
}

/// Opens a file that only the user can read, and creates its folder if that is missing.
pub fn open_private(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    // The folder is nearly always there, so it is only created after a failure.
    match (sys::files::open_private(options, path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            sys::files::create_private_folder(folder)?;
            sys::files::open_private(options, path)
        }
        (opened, _) => opened,
    }
}

/// Creates an empty file, or gives the one that is there the present time.
pub fn touch(path: &Path) -> io::Result<()> {
    open_unlocked(path)?.set_modified(SystemTime::now())
}

/// Whether a file could be created at `path`. Nothing is left behind.
pub fn can_create(path: &Path) -> bool {
    let nearest = path.ancestors().skip(1).find(|folder| folder.exists());
    nearest.is_some_and(|folder| tempfile::tempfile_in(folder).is_ok())
}

/// The sole right to replace a file.
///
/// The new text goes into a draft beside the file, and the lock is on that draft. So a writer
/// that is killed leaves the file whole and the lock free, and the next one takes its draft over.
pub struct Replacement<'a> {
    target: &'a Path,
    draft_path: PathBuf,
    draft: File,
}

impl<'a> Replacement<'a> {
    pub fn begin(target: &'a Path) -> io::Result<Self> {
        Self::begin_within(target, REPLACEMENT_PATIENCE)
    }

    /// For a file that may as well be left to whoever is replacing it already.
    pub fn try_begin(target: &'a Path) -> io::Result<Self> {
        Self::begin_within(target, LOCK_PAUSE)
    }

    fn begin_within(target: &'a Path, patience: Duration) -> io::Result<Self> {
        let draft_path = target.with_extension("new");
        let started = Instant::now();
        loop {
            let draft = open_unlocked(&draft_path)?;
            match sys::files::try_lock(&draft) {
                Ok(()) if sys::files::is_still_at(&draft, &draft_path)? => {
                    return Ok(Self {
                        target,
                        draft_path,
                        draft,
                    });
                }
                // Its last holder has just made it the target.
                Ok(()) => {}
                // Dozens may be waiting, and they must leave the processor to the holder.
                Err(TryLockError::WouldBlock) => {
                    // Windows may refuse to replace a file that is open, as this one soon is.
                    drop(draft);
                    std::thread::sleep((started.elapsed() / 4).clamp(LOCK_PAUSE, LONGEST_PAUSE));
                }
                Err(TryLockError::Error(error)) => return Err(error),
            }
            if started.elapsed() >= patience {
                return Err(io::Error::other("another hook does not release its lock"));
            }
        }
    }

    pub fn finish(mut self, bytes: &[u8]) -> io::Result<()> {
        sys::files::empty(&self.draft, &self.draft_path)?;
        self.draft.write_all(bytes)?;
        sys::files::rename(&self.draft_path, self.target)
    }
}

fn lock(file: File) -> io::Result<File> {
    for _ in 0..LOCK_ATTEMPTS {
        match sys::files::try_lock(&file) {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Err(ErrorKind::TimedOut.into())
}

/// Removes the files in the same folder as `path` that have not changed for `age`.
pub fn expire_beside(path: &Path, age: Duration) {
    let Some(Ok(entries)) = path.parent().map(fs::read_dir) else {
        return;
    };
    for entry in entries.flatten() {
        if let Ok(metadata) = entry.metadata()
            && is_older(&metadata, age)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub fn is_older(metadata: &Metadata, age: Duration) -> bool {
    let Ok(modified) = metadata.modified() else {
        return false;
    };
    modified.elapsed().is_ok_and(|elapsed| elapsed > age)
}
