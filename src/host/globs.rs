//! Expands a shell's glob on the disk.

use std::fs;
use std::path::{Path, PathBuf};

use super::files::{is_file, native};
use crate::text::glob;
use crate::text::path::{FullPath, with_slashes};

/// The regular files that the shell would expand `glob` to.
pub fn matching(glob: &FullPath) -> Vec<FullPath> {
    if !glob.is_known() {
        return Vec::new();
    }
    let paths = expand(glob.as_str());
    let paths = paths.iter().map(|path| FullPath::from_os(path));
    paths.filter(is_file).collect()
}

/// The paths that an absolute glob stands for, found one segment at a time.
fn expand(pattern: &str) -> Vec<PathBuf> {
    let (root, segments) = split_root(pattern);
    let mut paths = vec![root];
    for segment in &segments {
        if glob::has_wildcard(segment) {
            paths = matching_entries(&paths, segment);
        } else {
            for path in &mut paths {
                path.push(segment);
            }
        }
    }
    paths
}

/// A name that exists as it is written, such as the folder `[id]`, was not meant as a pattern.
fn matching_entries(folders: &[PathBuf], pattern: &str) -> Vec<PathBuf> {
    let mut matches = Vec::new();
    for folder in folders {
        let literal = folder.join(pattern);
        if literal.exists() {
            matches.push(literal);
            continue;
        }
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if name_matches(pattern, &entry.file_name().to_string_lossy()) {
                matches.push(entry.path());
            }
        }
    }
    matches.sort();
    matches
}

/// The folder at the root of a glob, and the names that follow it.
pub fn split_root(glob: &str) -> (PathBuf, Vec<String>) {
    let whole = with_slashes(&native(glob.into()));
    let root = Path::new(&whole)
        .ancestors()
        .last()
        .unwrap_or(Path::new("/"));
    let rest = whole.get(root.as_os_str().len()..).unwrap_or("");
    (
        root.to_owned(),
        rest.split('/').map(str::to_owned).collect(),
    )
}

/// Whether the shell would expand `pattern` to a file of this `name`. The shells of Windows ignore
/// letter case, and PowerShell's `*` takes a leading dot too.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    if cfg!(windows) {
        glob::matches(&pattern.to_lowercase(), &name.to_lowercase())
    } else {
        glob::matches_name(pattern, name)
    }
}
