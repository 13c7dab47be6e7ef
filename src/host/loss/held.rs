//! Which files git holds as they are now.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use crate::engine::Unclear;
use crate::host::deadline::Deadline;
use crate::host::git::Git;
use crate::host::sys;
use crate::host::worktrees::checkout_around;

/// For more paths than this, git lists the whole index, which is quicker than matching each.
const MOST_NAMED_PATHS: usize = 64;
/// How many paths go on one command line, which on Windows holds 32,767 characters.
const PATHS_AT_ONCE: usize = if cfg!(windows) { 100 } else { 500 };

/// A file as the index has it.
pub struct Tracked {
    /// From the root of the file system.
    pub path: PathBuf,
    mode: String,
    blob: String,
    is_merged: bool,
    /// The lines in which `ls-files --debug` gives its times and size when it was added.
    stamps: String,
}

impl Tracked {
    pub fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }

    /// git itself goes by these, and reads a file only if they differ.
    fn is_untouched(&self, now: &Metadata) -> bool {
        let stamp = sys::Stamp::of(now);
        let ((changed, changed_nanos), (modified, modified_nanos)) =
            (stamp.changed, stamp.modified);
        let times =
            format!("  ctime: {changed}:{changed_nanos}\n  mtime: {modified}:{modified_nanos}\n");
        // Where times are whole seconds, a second write within one would go unseen.
        modified_nanos != 0 && self.stamps.starts_with(&times) && self.has_size(now)
    }

    /// The index keeps 32 bits of a size.
    fn has_size(&self, now: &Metadata) -> bool {
        self.stamps
            .contains(&format!(" size: {}\t", now.len() as u32))
    }

    fn could_be_same(&self, now: &Metadata) -> bool {
        let is_executable = sys::files::mode_of(now) & 0o100 != 0;
        // An entry that git has not yet looked at, or was unsure of, has the size 0.
        let has_no_size = self.stamps.contains(" size: 0\t");
        now.is_file()
            && ((self.mode == "100755") == is_executable || !sys::files::HAS_EXECUTABLE_BIT)
            && (self.has_size(now) || has_no_size)
    }
}

/// Those of `paths` that are in an index, unchanged.
pub fn held_by_git(paths: &[&Path], deadline: &Deadline) -> Result<BTreeSet<PathBuf>, Unclear> {
    let mut held = BTreeSet::new();
    for (top, paths) in by_checkout(paths) {
        let git = Git {
            folder: top,
            deadline,
        };
        let mut tracked = tracked_under(&git, &paths)?;
        tracked.retain(|file| paths.contains(file.path.as_path()));
        held.extend(unchanged(&git, &tracked)?);
    }
    Ok(held)
}

/// A path outside any repository is left out.
pub fn by_checkout<'p>(paths: &[&'p Path]) -> BTreeMap<&'p Path, BTreeSet<&'p Path>> {
    let mut tops = BTreeMap::new();
    let mut grouped: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for path in paths {
        let folder = path.parent().unwrap_or(path);
        if let Some(top) = tops
            .entry(folder)
            .or_insert_with(|| checkout_around(folder))
        {
            grouped.entry(*top).or_default().insert(*path);
        }
    }
    grouped
}

/// What the index has at and under `paths`, and perhaps more. `git` is at the top of the checkout.
pub fn tracked_under(git: &Git, paths: &BTreeSet<&Path>) -> Result<Vec<Tracked>, Unclear> {
    let mut pathspecs = Vec::new();
    for path in paths.iter().filter(|_| paths.len() <= MOST_NAMED_PATHS) {
        let mut pathspec = OsString::from(":(literal)");
        let names = path.strip_prefix(git.folder).unwrap_or(path).iter();
        pathspec.push(Vec::from_iter(names).join(OsStr::new("/")));
        pathspecs.push(pathspec);
    }
    tracked(git, git.folder, &pathspecs)
}

/// What the index has for `pathspecs`, which are from the folder that `git` runs in.
pub fn tracked<S: AsRef<OsStr>>(
    git: &Git,
    top: &Path,
    pathspecs: &[S],
) -> Result<Vec<Tracked>, Unclear> {
    let listing = ["ls-files", "--stage", "--debug", "--full-name", "-z", "--"].map(OsStr::new);
    let arguments = Vec::from_iter(
        listing
            .into_iter()
            .chain(pathspecs.iter().map(AsRef::as_ref)),
    );
    let output = git.run(&arguments)?;
    let mut rest = output.as_slice();
    let mut files = Vec::new();
    while !rest.is_empty() {
        files.push(next_entry(&mut rest, top).ok_or(Unclear::Git)?);
    }
    Ok(files)
}

/// An entry is `MODE BLOB STAGE`, a tab, the path and a NUL, and then lines that start with spaces.
fn next_entry(rest: &mut &[u8], top: &Path) -> Option<Tracked> {
    let head = String::from_utf8_lossy(take_until(rest, b'\t')?);
    let path = top.join(sys::files::path_from_bytes(take_until(rest, 0)?));
    let mut stamps = String::new();
    while rest.starts_with(b" ") {
        stamps += &String::from_utf8_lossy(take_until(rest, b'\n')?);
        stamps.push('\n');
    }
    let mut fields = head.split(' ');
    Some(Tracked {
        path,
        mode: fields.next()?.to_owned(),
        blob: fields.next()?.to_owned(),
        is_merged: fields.next()? == "0",
        stamps,
    })
}

fn take_until<'a>(rest: &mut &'a [u8], end: u8) -> Option<&'a [u8]> {
    let (taken, after) = rest.split_at_checked(rest.iter().position(|byte| *byte == end)?)?;
    *rest = after.get(1..)?;
    Some(taken)
}

pub fn unchanged(git: &Git, tracked: &[Tracked]) -> Result<BTreeSet<PathBuf>, Unclear> {
    let (mut same, mut to_read) = (BTreeSet::new(), Vec::new());
    for file in tracked.iter().filter(|file| file.is_merged) {
        match fs::symlink_metadata(&file.path) {
            Ok(now) if file.is_untouched(&now) => _ = same.insert(file.path.clone()),
            Ok(now) if file.could_be_same(&now) => to_read.push(file),
            _ => {}
        }
    }
    for files in to_read.chunks(PATHS_AT_ONCE) {
        let mut arguments = Vec::from(["hash-object", "--no-filters", "--"].map(OsStr::new));
        arguments.extend(files.iter().map(|file| file.path.as_os_str()));
        let output = git.run(&arguments)?;
        for (file, blob) in files.iter().zip(output.split(|byte| *byte == b'\n')) {
            if file.blob.as_bytes() == blob {
                same.insert(file.path.clone());
            }
        }
    }
    Ok(same)
}
