//! Files that look like a rulebook, and that the hook never loads.

use std::path::{Path, PathBuf};

use crate::app::workspace;
use crate::host::project::{POLICIES, Project};
use crate::host::rulebook_files;
use crate::rulebook::{Code, Diagnostic, Document, Fault, Layer};

/// The endings that a rulebook gets from an editor or a slip of the finger.
const WRONG_ENDINGS: [&str; 4] = [".toml.txt", ".tml", ".tom", ".tmol"];

/// A warning for each file that was surely meant as a rulebook of `folder`, and is not loaded.
pub fn strays(folder: &Path, project: &Project) -> Vec<Diagnostic> {
    let root = &project.root;
    let help = "a rulebook is a `.toml` file directly in `policies/`; rename, move or `include` it";
    let mut diagnostics = Vec::new();
    let mut paths = stray_files(folder, root);
    for outer in &project.outer {
        paths.extend(stray_files(&outer.root.join(POLICIES), &outer.root));
    }
    let sources = project.rulebooks().flat_map(|rulebook| &rulebook.sources);
    let loaded = sources.map(|source| root.join(&source.document.name));
    let loaded = Vec::from_iter(loaded.flat_map(|path| path.canonicalize()));
    paths.retain(|path| !path.canonicalize().is_ok_and(|real| loaded.contains(&real)));
    for path in paths {
        let top = Document::new(workspace::shown(&path, root), "").top();
        diagnostics.push(Fault::new(Code::IgnoredFile, "this file is not loaded", help).at(&top));
    }
    diagnostics
}

fn stray_files(folder: &Path, root: &Path) -> Vec<PathBuf> {
    let mut strays = Vec::new();
    // As in `policies/team.toml.txt` and `policies/team/rules.toml`.
    for path in children(folder) {
        strays.extend(rulebooks_in(&path));
        let name = path.to_string_lossy().to_lowercase();
        if WRONG_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            strays.push(path);
        }
    }
    // As in `Policies/team.toml`. Where letter case makes no difference, `folder` exists.
    if !folder.exists() {
        for path in children(root) {
            let name = path.file_name().unwrap_or_default();
            if path != folder && name.eq_ignore_ascii_case(POLICIES) {
                strays.extend(rulebooks_in(&path));
            }
        }
    }
    strays.sort();
    strays
}

/// The TOML files in `folder`, without those that belong to some other program.
fn rulebooks_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths = children(folder);
    paths.retain(|path| {
        rulebook_files::is_rulebook(path)
            && !rulebook_files::read_file(path, "", Layer::Project).is_foreign()
    });
    paths
}

fn children(folder: &Path) -> Vec<PathBuf> {
    match folder.read_dir() {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_misnamed_or_nested_rulebook_is_a_stray_and_other_toml_is_not() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join(POLICIES);
        fs::create_dir_all(folder.join("inner")).unwrap();
        for (name, text) in [
            ("team.toml", "deny = 'a'"),
            ("team.TOML.txt", "deny = 'a'"),
            ("inner/ours.toml", "deny = 'a'"),
            ("inner/theirs.toml", "[package]\nname = 'a'"),
        ] {
            fs::write(folder.join(name), text).unwrap();
        }
        assert_eq!(
            stray_files(&folder, root.path()),
            [folder.join("inner/ours.toml"), folder.join("team.TOML.txt")]
        );
    }
}
