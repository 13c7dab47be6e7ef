//! File globs that miss the files that were meant, as their text or the project's folders show.

use super::glob_typos;
use super::linter::{Entry, Linter};
use crate::rulebook::compiled::{Anchor, split_anchor};
use crate::rulebook::{Code, Fault};

pub fn check_entry(linter: &mut Linter, Entry { keys, span, .. }: &Entry) {
    let source = linter.source;
    let folders = Vec::from_iter(source.confinements().chain(&keys.within));
    for (mode, globs) in keys.file_globs() {
        for glob in globs.iter() {
            let fault = glob_typos::in_spelling(glob)
                .or_else(|| glob_typos::outside_folders(glob, &folders))
                .or_else(|| file_glob_fault(linter, glob));
            if let Some(fault) = fault {
                linter.report(&span.at(mode.key()).at(glob), fault);
            }
        }
    }
    for (key, conditions) in [("when", &keys.when), ("unless", &keys.unless)] {
        let globs = conditions.as_ref().and_then(|all| all.get("edited"));
        for glob in globs.iter().flat_map(|globs| globs.iter()) {
            if let Some(fault) = edited_glob_fault(linter, glob) {
                linter.report(&span.at(key).at("edited").at(glob), fault);
            }
        }
    }
}

fn edited_glob_fault(linter: &Linter, glob: &str) -> Option<Fault> {
    if split_anchor(glob).0 == Anchor::Project && !glob.starts_with("../") {
        return file_glob_fault(linter, glob);
    }
    Some(Fault::new(
        Code::NeverMatches,
        "`edited` holds only the project's files, by their paths from its root",
        "write a relative glob",
    ))
}

fn file_glob_fault(linter: &Linter, glob: &str) -> Option<Fault> {
    if glob.starts_with("../") {
        return Some(Fault::new(
            Code::NeverMatches,
            "a relative glob only matches inside the project",
            "start it with `~/` or `/`",
        ));
    }
    let is_folder = linter.machine.is_folder?;
    if let Some(rest) = glob.strip_prefix('/') {
        // `/src/**` is a habit from `.gitignore`, if the project has a `src` and the disk has not.
        let top = rest.split('/').next().filter(|top| !top.is_empty())?;
        return (is_folder(top) && !is_folder(&format!("/{top}"))).then(|| {
            let message = "a leading `/` is the root of the disk, not of the project";
            Fault::new(Code::NeverMatches, message, "leave it out")
        });
    }
    (!glob.ends_with(['/', '.', '~']) && is_folder(glob)).then(|| {
        let message = format!("`{glob}` is a folder, and this glob misses the files in it");
        Fault::new(Code::FolderGlob, message, format!("write `{glob}/**`"))
    })
}
