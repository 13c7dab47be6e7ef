//! From a path as a program gets it to the entries on the disk that it means.

use std::fs;
use std::path::{Path, PathBuf};

use crate::engine::Unclear;
use crate::host::{files, globs};
use crate::languages::effects::Spelt;
use crate::text::glob;
use crate::text::path::FullPath;

const MOST_PATHS: usize = 10_000;

/// What the shell would hand the program, or a little more. It need not exist.
pub fn expand(spelt: &Spelt) -> Result<Vec<PathBuf>, Unclear> {
    if !spelt.glob {
        return Ok(vec![files::native(PathBuf::from(&spelt.text))]);
    }
    let (root, names) = globs::split_root(&spelt.text);
    let mut paths = vec![root];
    for name in &names {
        // To zsh `**/` is any number of folders, and to bash it is one.
        if name == "**" {
            paths = with_folders_under(paths)?;
        }
        let mut next = Vec::new();
        for folder in &paths {
            if name == "**" {
                next.push(folder.clone());
            }
            next.extend(entries_named(folder, name));
        }
        if next.len() > MOST_PATHS {
            return Err(Unclear::TooMany);
        }
        paths = next;
    }
    Ok(paths)
}

/// Which of a word's brackets were quoted is no longer known, so `[id]` is read both ways.
fn entries_named(folder: &Path, name: &str) -> Vec<PathBuf> {
    let mut found = vec![folder.join(name)];
    if glob::has_wildcard(name) {
        let as_text = name.replace('\\', r"\\").replace('[', r"\[");
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let own = entry.file_name();
            let own = own.to_string_lossy();
            if globs::name_matches(name, &own) || globs::name_matches(&as_text, &own) {
                found.push(entry.path());
            }
        }
    }
    found
}

fn with_folders_under(mut folders: Vec<PathBuf>) -> Result<Vec<PathBuf>, Unclear> {
    let mut done = 0;
    while let Some(folder) = folders.get(done) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            if !is_hidden && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            }
        }
        done += 1;
        if folders.len() > MOST_PATHS {
            return Err(Unclear::TooMany);
        }
    }
    Ok(folders)
}

/// What a program does with a symlink at the end of a path.
#[derive(Clone, Copy, PartialEq)]
pub enum FinalLink {
    /// It works on the target, as `cp` does.
    Followed,
    /// It works on the link, as `rm` does.
    Itself,
}

/// The entry that `path` means, by a path with no symlink among its folders.
///
/// With a final `/`, the system follows a link for any program: `rm -r link/` empties its target.
pub fn entry_of(path: &Path, link: FinalLink) -> Option<PathBuf> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let goes_inside =
        link == FinalLink::Followed || bytes.ends_with(b"/") || bytes.ends_with(b"/.");
    // Where letter case is ignored, only the disk knows how the name is really spelt.
    let goes_inside = goes_inside || (cfg!(not(target_os = "linux")) && !path.is_symlink());
    let found = match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !goes_inside => {
            files::canonical(folder).map(|folder| folder.join(name))
        }
        _ => files::canonical(path),
    };
    // In `mkdir new && rm new/../a`, a folder on the way is not there yet.
    let climbs = path.iter().any(|name| name == "..");
    let by_text = || PathBuf::from(files::real_path(&FullPath::from_os(path)).as_str());
    found.ok().or_else(|| climbs.then(by_text))
}
