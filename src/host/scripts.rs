//! The scripts and manifests that a command runs, on the disk and as git holds them.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::deadline::Deadline;
use super::files;
use super::git::Git;
use super::worktrees::checkout_around;
use crate::engine::{Committed, Opened};
use crate::text::as_clean;
use crate::text::path::FullPath;

pub const MOST_SCRIPT_BYTES: u64 = 1 << 20;
pub const MOST_SEARCHED_BYTES: u64 = 16 << 20;
/// A compiled program has a NUL this early.
const HEAD_BYTES: u64 = 512;
/// How a file starts that Windows PowerShell has written with `>`. PowerShell runs such a script.
const UTF_16: &[u8] = b"\xff\xfe";

pub fn open(path: &Path, most_bytes: u64) -> Opened {
    let is_large = match fs::metadata(path) {
        Ok(found) if found.is_file() => found.len() > most_bytes,
        Err(error) if error.kind() == ErrorKind::PermissionDenied => return Opened::Unavailable,
        _ => return Opened::Absent,
    };
    match files::read(path, if is_large { HEAD_BYTES } else { most_bytes }) {
        Ok(bytes) if is_compiled(&bytes) => Opened::Binary,
        Ok(_) if is_large => Opened::TooLarge,
        Ok(bytes) => Opened::Text(as_text(&bytes)),
        Err(_) => Opened::Unavailable,
    }
}

fn is_compiled(bytes: &[u8]) -> bool {
    let mut head = bytes.iter().take(HEAD_BYTES as usize);
    !bytes.starts_with(UTF_16) && head.any(|byte| *byte == 0)
}

/// git may check a file out with other line ends than it holds.
fn as_text(bytes: &[u8]) -> String {
    let text = match bytes.strip_prefix(UTF_16) {
        Some(rest) => {
            let units = rest.as_chunks().0.iter().copied().map(u16::from_le_bytes);
            String::from_utf16_lossy(&Vec::from_iter(units))
        }
        None => String::from_utf8_lossy(bytes).into_owned(),
    };
    as_clean(text).replace('\0', "")
}

pub fn committed(path: &Path, deadline: &Deadline) -> Committed {
    let Some((top, inside)) =
        checkout_around(path).and_then(|top| Some((top, path.strip_prefix(top).ok()?)))
    else {
        return Committed::Absent;
    };
    let git = Git {
        folder: top,
        deadline,
    };
    let mut object = OsString::from("HEAD:");
    object.push(Vec::from_iter(inside).join(OsStr::new("/")));
    if let Ok(bytes) = git.run(&[OsStr::new("cat-file"), OsStr::new("blob"), &object]) {
        return Committed::Text(as_text(&bytes));
    }
    if git.ignores(inside) {
        Committed::Ignored
    } else {
        Committed::Absent
    }
}

/// git does not walk what it ignores, which in a large workspace is most of the folders.
pub fn unignored_files(folder: &Path, name: &str, deadline: &Deadline) -> Vec<FullPath> {
    let listed = Git { folder, deadline }.paths(&[
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
        &format!(":(glob)**/{name}"),
    ]);
    let paths = listed.into_iter().flatten();
    Vec::from_iter(paths.map(|path| FullPath::from_os(&folder.join(path))))
}
