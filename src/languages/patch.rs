//! The files that a patch changes, and how: in the `*** Begin Patch` format, or as a unified diff.

use std::collections::BTreeSet;

use super::analysis::{Command, Mode};

const BEGIN: &str = "*** Begin Patch";
const MOVE: &str = "*** Move to:";
const HEADERS: [(&str, Mode); 3] = [
    ("*** Add File:", Mode::Overwrite),
    ("*** Update File:", Mode::Write),
    ("*** Delete File:", Mode::Delete),
];
/// In a unified diff, the other side of a file that is added or deleted.
const NO_FILE: &str = "/dev/null";

/// What a patch does to one file.
pub struct Section<'a> {
    pub file: &'a str,
    pub mode: Mode,
    pub moved_to: Option<&'a str>,
    /// The lines that it shows, as they are before and after.
    pub old: String,
    pub new: String,
}

impl<'a> Section<'a> {
    fn new(file: &'a str, mode: Mode) -> Self {
        Self {
            file: file.trim(),
            mode,
            moved_to: None,
            old: String::new(),
            new: String::new(),
        }
    }

    fn add_line(&mut self, line: &str) {
        let Some((mark, text)) = line.split_at_checked(1) else {
            return;
        };
        if matches!(mark, " " | "-") {
            self.old.extend([text, "\n"]);
        }
        if matches!(mark, " " | "+") {
            self.new.extend([text, "\n"]);
        }
    }
}

/// The patches among a command's operands and input, where its grammar says that it applies them.
pub fn given_to(command: &Command) -> Vec<&str> {
    command.texts_at(&command.arguments.grammar.patch)
}

pub fn sections(patch: &str) -> Vec<Section<'_>> {
    let is_unified =
        !patch.contains(BEGIN) && !HEADERS.iter().any(|(header, _)| patch.contains(header));
    let mut sections: Vec<Section> = Vec::new();
    let mut lines = patch.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(section) = header(line.trim()) {
            sections.push(section);
        } else if is_unified
            && let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            sections.push(unified_header(old, new.trim_start_matches("+++ ")));
        } else if let Some(section) = sections.last_mut() {
            match line.trim().strip_prefix(MOVE) {
                Some(target) => section.moved_to = Some(target.trim()),
                None => section.add_line(line),
            }
        }
    }
    sections
}

fn header(line: &str) -> Option<Section<'_>> {
    let mut headers = HEADERS.into_iter();
    headers.find_map(|(header, mode)| Some(Section::new(line.strip_prefix(header)?, mode)))
}

fn unified_header<'a>(old: &'a str, new: &'a str) -> Section<'a> {
    // `b/src/a.js`, perhaps with a time after a tab.
    let name = |side: &'a str, prefix| {
        let path = side.split('\t').next().unwrap_or(side).trim();
        path.strip_prefix(prefix).unwrap_or(path)
    };
    match (name(old, "a/"), name(new, "b/")) {
        (old, NO_FILE) => Section::new(old, Mode::Delete),
        (_, new) => Section::new(new, Mode::Write),
    }
}

pub fn files(patch: &str) -> Vec<(&str, Mode)> {
    let mut files = Vec::new();
    for section in sections(patch) {
        match section.moved_to {
            // A file that is moved is gone from its place, and an undo must put it back.
            Some(target) => {
                files.extend([section.file, target].map(|file| (file, Mode::Overwrite)))
            }
            None => files.push((section.file, section.mode)),
        }
    }
    // Agents rewrite a file by deleting it and adding it again, which deletes nothing in the end.
    let mut added_later = BTreeSet::new();
    let mut kept = Vec::new();
    for (file, mode) in files.into_iter().rev() {
        if mode == Mode::Overwrite {
            added_later.insert(file);
        }
        if mode != Mode::Delete || !added_later.contains(file) {
            kept.push((file, mode));
        }
    }
    kept.reverse();
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_of_a_move_lose_what_they_held() {
        let expected = [("a", Mode::Overwrite), ("b", Mode::Overwrite)];
        assert_eq!(files("*** Update File: a\n*** Move to: b\n"), expected);
    }

    #[test]
    fn a_file_that_is_deleted_and_then_added_is_overwritten() {
        let patch = "*** Delete File: a\n*** Add File: a\n+x\n*** Delete File: b\r\n";
        assert_eq!(files(patch), [("a", Mode::Overwrite), ("b", Mode::Delete)]);
    }
}
