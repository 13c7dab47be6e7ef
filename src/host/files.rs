//! Reading and writing the user's files without hanging on them or losing them.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::sys;
pub use super::sys::files::canonical;
use crate::text::path::{FullPath, Root, off_data_volume};
use crate::text::without_bom;

const MOST_LINKS: usize = 16;
const MOST_TEXT_BYTES: u64 = 1 << 20;

/// Reads at most `limit` bytes and one more, so that the caller can tell a file that is too long.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = sys::files::open_without_waiting(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(limit) as usize + 1);
    file.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The whole text of a file that a person writes. `limit` is a whole number of MiB.
pub fn read_utf8(path: &Path, limit: u64) -> io::Result<String> {
    let bytes = read(path, limit)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is over {} MiB", limit >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text; save it as UTF-8"))
}

/// The same, where a file that is missing is empty.
pub fn read_utf8_or_empty(path: &Path, limit: u64) -> Result<String, String> {
    match read_utf8(path, limit) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        read => read.map_err(|error| error.to_string()),
    }
}

/// The start of a file, as text for a message.
pub fn read_text(path: &Path) -> Option<String> {
    let bytes = read(path, MOST_TEXT_BYTES).ok()?;
    Some(without_bom(&String::from_utf8_lossy(&bytes)).to_owned())
}

/// `path` with its symlinks resolved, also where it or a link's target does not exist yet.
///
/// After `ln -s .env notes`, `echo x > notes` writes to `.env`, even if that creates it.
pub fn real_path(path: &FullPath) -> FullPath {
    let mut path = sys::files::native(path);
    for _ in 0..MOST_LINKS {
        let Some(existing) = nearest_existing(&path) else {
            break;
        };
        let rest = path.relative_to(&existing).unwrap_or("");
        if let Ok(real) = canonical(existing.as_ref()) {
            path = FullPath::from_os(&real).join(rest);
            break;
        }
        // It exists and can't be resolved, so it may be a link whose target is missing.
        let Ok(target) = fs::read_link(&existing) else {
            break;
        };
        path = existing.parent().join(&target.to_string_lossy()).join(rest);
    }
    off_data_volume(path.as_str()).map_or(path, |plain| FullPath::new(&plain))
}

/// The path that the system knows for one that starts at a root, such as `C:/p` for `/c/p`.
pub fn native(path: PathBuf) -> PathBuf {
    if path.is_absolute() {
        return path;
    }
    let native = sys::files::native(&FullPath::from_os(&path));
    // With a final `/`, a link at the end is followed.
    let is_folder = path.as_os_str().as_encoded_bytes().ends_with(b"/");
    [native.as_str(), if is_folder { "/" } else { "" }]
        .concat()
        .into()
}

/// `path` itself, or else the nearest folder above it that exists.
fn nearest_existing(path: &FullPath) -> Option<FullPath> {
    if path.root() == Root::Unknown || path.as_str().len() >= sys::files::PATH_LIMIT {
        return None;
    }
    let mut ancestors = path.ancestors();
    ancestors.find(|ancestor| fs::symlink_metadata(ancestor).is_ok())
}

pub fn is_file(path: &FullPath) -> bool {
    path.is_known() && fs::metadata(path).is_ok_and(|metadata| metadata.is_file())
}

/// The folders that are directly in `folder`, with the symlinks to folders that do not lead back.
pub fn folders_in(folder: &FullPath) -> Vec<FullPath> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_wanted = match entry.file_type() {
            Ok(kind) if kind.is_symlink() => entry.path().is_dir() && !leads_back(&entry.path()),
            kind => kind.is_ok_and(|kind| kind.is_dir()),
        };
        if is_wanted {
            folders.push(FullPath::from_os(&entry.path()));
        }
    }
    folders.sort();
    folders
}

/// After `ln -s .. up`, a walk would go round and round.
fn leads_back(link: &Path) -> bool {
    let target = canonical(link).ok();
    let mut above = link.ancestors().skip(1);
    above.any(|folder| canonical(folder).ok() == target)
}

/// Replaces a file in one step. A symlink stays a symlink, and the file keeps its owner and its
/// permissions.
pub fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let target = real_path(&FullPath::from_os(&std::path::absolute(path)?));
    sys::replace::replace(target.as_ref(), text.as_bytes())
}
