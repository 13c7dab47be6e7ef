//! File globs that are valid, and by their text alone match none of the files that were meant.

use crate::rulebook::compiled::{Anchor, split_anchor};
use crate::rulebook::{Code, Fault};
use crate::text::path;

use crate::text::strings::Strings;

/// Endings that are seldom a whole file's name, as `.env` is.
const EXTENSIONS: [&str; 16] = [
    "c", "cs", "go", "java", "js", "json", "jsx", "md", "py", "rb", "rs", "sh", "sql", "ts", "tsx",
    "yml",
];

/// A habit from another syntax.
pub fn in_spelling(glob: &str) -> Option<Fault> {
    let is_in_braces = |at: usize| {
        let before = glob.get(..at).unwrap_or("");
        before.matches('{').count() > before.matches('}').count()
    };
    let mut separators = glob.match_indices([',', '|']);
    let (cause, help) = if separators.any(|(at, mark)| mark == "|" || !is_in_braces(at)) {
        (
            "`,` and `|` do not join globs",
            "write an array, or braces as in `*.{js,ts}`",
        )
    } else if glob.contains(", ") {
        ("a space after a comma is part of the name", "leave it out")
    } else if has_backslash_between_names(glob) && !starts_at_drive(glob) {
        (
            "a backslash only escapes the next character",
            "write `/` between names, also on Windows",
        )
    } else if glob
        .strip_prefix('.')
        .is_some_and(|rest| EXTENSIONS.contains(&rest))
    {
        (
            "this is only a file with that very name",
            "put `*` in front",
        )
    } else {
        return None;
    };
    Some(Fault::new(Code::NeverMatches, cause, help))
}

/// In `C:\data` and `[d-z]:\data`, a backslash does stand between names.
fn starts_at_drive(glob: &str) -> bool {
    let (anchor, path) = split_anchor(glob.trim_start_matches('!'));
    anchor == Anchor::Root && !path.starts_with('/')
}

/// As in `src\*.js`. In `\[id\]` it is an escape that was meant.
fn has_backslash_between_names(glob: &str) -> bool {
    let mut escaped = glob.split('\\').skip(1);
    escaped.any(|rest| rest.starts_with(|next: char| next.is_alphanumeric() || "*.".contains(next)))
}

/// A glob that was written from the folder of `within`, and not from the project's root.
pub fn outside_folders(glob: &str, confinements: &[&Strings]) -> Option<Fault> {
    let is_plain = |text: &str| !text.contains(['*', '?', '[', '{', '@', '!']);
    let (start, _) = glob
        .trim_start_matches("./")
        .trim_end_matches('/')
        .split_once('/')?;
    if !is_plain(start) || split_anchor(glob).0 != Anchor::Project {
        return None;
    }
    let start = start.to_lowercase();
    let misses = |folder: &String| {
        let folder = folder.trim_start_matches("./").to_lowercase();
        let is_from_project = split_anchor(&folder).0 == Anchor::Project;
        is_plain(&folder)
            && is_from_project
            && folder != "."
            && path::within(&start, &folder).is_none()
    };
    let mut all = confinements.iter();
    let folder = all.find(|folders| folders.iter().all(misses))?.first()?;
    Some(Fault::new(
        Code::NeverMatches,
        format!("a glob starts at the project's root, so this one is not within `{folder}`"),
        format!("write `{}/{glob}`", folder.trim_end_matches('/')),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_between_names_is_a_typo_except_after_a_drive() {
        for glob in [r"src\*.js", r"/srv\data", r"~/a\b"] {
            assert!(in_spelling(glob).is_some(), "{glob}");
        }
        for glob in [r"C:\data\*", r"!c:\data", r"[d-z]:\data\*"] {
            assert!(in_spelling(glob).is_none(), "{glob}");
        }
    }
}
