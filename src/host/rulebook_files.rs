//! Reads the rulebook files in a folder, and those of the layers above the project.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::includes::{self, Setting};
use super::{files, folders, rulebook_cache};
use crate::rulebook::{Layer, MOST_BYTES, Source};
use crate::text::path::{FullPath, with_slashes};

/// Whether a file in a rulebook folder is loaded, going by its name.
pub fn is_rulebook(path: &Path) -> bool {
    let hidden = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !hidden
        && path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// `shown` is what messages call the file.
pub fn read_file(path: &Path, shown: &str, layer: Layer) -> Source {
    let bytes = files::read(path, MOST_BYTES).map_err(|error| error.to_string());
    rulebook_cache::read(shown, layer, bytes)
}

/// The rulebook files of one folder, by name. A folder that is there but can't be read
/// is a broken rulebook.
pub fn read_folder(folder: &Path, shown: &str, layer: Layer) -> Vec<Source> {
    let mut paths: Vec<_> = match fs::read_dir(folder) {
        Ok(entries) => entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| is_rulebook(path))
            .collect(),
        // Nothing says that a rulebook is there, also when a folder above it can't be entered.
        Err(_) if folder.symlink_metadata().is_err() || folder.is_file() => return Vec::new(),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let cause = "it is a symlink whose target is missing".to_owned();
            return vec![Source::read(shown, layer, Err(cause))];
        }
        Err(error) => return vec![Source::read(shown, layer, Err(error.to_string()))],
    };
    paths.sort();
    let mut sources = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let shown = format!("{}/{name}", shown.trim_end_matches('/'));
        sources.push(read_file(&path, &shown, layer));
    }
    sources
}

/// The organisation's files, then the user's.
pub fn upper_layers() -> Vec<Source> {
    let read =
        |folder: &Path, layer| with_included(read_folder(folder, &with_slashes(folder), layer));
    let mut sources = read(&folders::organisation_policies(), Layer::Organisation);
    if let Some(folder) = folders::user_policies() {
        sources.extend(read(&folder, Layer::User));
    }
    sources
}

/// Files that are named by their full paths or from the working directory, and all that they
/// include from anywhere.
pub fn with_included(sources: Vec<Source>) -> Vec<Source> {
    if !includes::are_in(&sources) {
        return sources;
    }
    let working = std::env::current_dir().unwrap_or_else(|_| "/".into());
    let setting = Setting {
        base: &FullPath::from_os(&working),
        project: None,
        fence: None,
    };
    includes::follow(sources, &setting).sources
}
