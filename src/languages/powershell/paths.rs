//! Windows paths as the rest of the analysis wants them, with forward slashes.

use crate::text::is_unknown;
use crate::text::path::FullPath;

/// What the drive of a path holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Store {
    Files,
    /// Variables, functions and aliases, which end with the shell.
    Session,
    Registry,
}

pub fn store_of(path: &str) -> Store {
    let drive = path
        .split_once(':')
        .map_or("", |(drive, _)| drive)
        .to_ascii_lowercase();
    match drive.rsplit(['\\', '/']).next().unwrap_or("") {
        "env" | "environment" | "variable" | "function" | "alias" => Store::Session,
        "hkcu" | "hklm" | "hkcr" | "hku" | "registry" => Store::Registry,
        _ => Store::Files,
    }
}

/// Spells the paths of a script that runs in one folder.
pub struct Speller<'a> {
    pub home: Option<&'a FullPath>,
    pub folder: FullPath,
}

impl Speller<'_> {
    /// `C:\a` becomes `C:/a`. Where the folder is on no drive, only `/c/a` would start at a root.
    pub fn path(&self, written: &str) -> String {
        let slashed = written.replace('\\', "/");
        let path = match slashed.split_once("::") {
            Some((provider, path)) if provider.to_ascii_lowercase().ends_with("filesystem") => path,
            _ => slashed.strip_prefix("//?/").unwrap_or(&slashed),
        };
        let (head, tail) = path.split_at(path.find('/').unwrap_or(path.len()));
        let is_on_drive = self.folder.is_on_windows();
        match (head.as_bytes(), self.home) {
            (b"~", Some(home)) => format!("{home}{tail}"),
            ([drive, b':'], _) if drive.is_ascii_alphabetic() && !is_on_drive => {
                format!("/{}{tail}", char::from(drive.to_ascii_lowercase()))
            }
            _ => path.to_owned(),
        }
    }

    /// A word that may be anything. `src\a.rs` is a path, but SQL and code keep their backslashes.
    pub fn word(&self, written: &str) -> String {
        if looks_like_a_path(written) {
            self.path(written)
        } else {
            written.to_owned()
        }
    }
}

fn looks_like_a_path(word: &str) -> bool {
    if word.contains(['\n', '"', '|', ';']) {
        return false;
    }
    let head = word.split(['\\', '/']).next().unwrap_or("");
    match head.as_bytes() {
        b"~" | b"." | b".." => true,
        [drive, b':'] => drive.is_ascii_alphabetic() && word.len() > 2,
        // Not `\dt`, which is a command of psql.
        [] => word.starts_with('/') || word.starts_with(r"\\"),
        _ => head.chars().all(is_unknown) || !head.contains([' ', '\'', '(', '^', '$']),
    }
}

/// `Join-Path`, which puts one slash between the two whatever they start and end with.
pub fn join(folder: &str, name: &str) -> String {
    let slashes = ['/', '\\'];
    format!(
        "{}/{}",
        folder.trim_end_matches(slashes),
        name.trim_start_matches(slashes)
    )
}

/// The folder and the last name. The folder of `a` is empty.
pub fn split(path: &str) -> (&str, &str) {
    let path = path.trim_end_matches(['/', '\\']);
    match path.rsplit_once(['/', '\\']) {
        Some(("", name)) => ("/", name),
        Some(both) => both,
        None => ("", path),
    }
}

/// Splits a command line as a Windows program does: only double quotes hold words together.
pub fn split_command_line(line: &str) -> Vec<String> {
    let (mut words, mut word, mut is_quoted) = (Vec::new(), None::<String>, false);
    let mut characters = line.chars().peekable();
    while let Some(next) = characters.next() {
        match next {
            '\\' if characters.next_if_eq(&'"').is_some() => word.get_or_insert_default().push('"'),
            '"' => {
                is_quoted = !is_quoted;
                word.get_or_insert_default();
            }
            ' ' | '\t' if !is_quoted => words.extend(word.take()),
            _ => word.get_or_insert_default().push(next),
        }
    }
    words.extend(word);
    words
}

/// The usual value of a variable that names a folder. `name` is in upper case.
pub fn usual_folder(name: &str, home: Option<&FullPath>) -> Option<String> {
    let in_home = |path: &str| Some(format!("{}{path}", home?));
    match name {
        "HOME" | "USERPROFILE" => in_home(""),
        "APPDATA" => in_home("/AppData/Roaming"),
        "LOCALAPPDATA" => in_home("/AppData/Local"),
        "TEMP" | "TMP" => in_home("/AppData/Local/Temp"),
        "SYSTEMDRIVE" | "HOMEDRIVE" => Some("C:".to_owned()),
        "SYSTEMROOT" | "WINDIR" => Some("C:/Windows".to_owned()),
        "PROGRAMFILES" => Some("C:/Program Files".to_owned()),
        "PROGRAMFILES(X86)" => Some("C:/Program Files (x86)".to_owned()),
        "PROGRAMDATA" => Some("C:/ProgramData".to_owned()),
        "COMSPEC" => Some("cmd".to_owned()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word(folder: &str, written: &str) -> String {
        let (home, folder) = (FullPath::new("/home/me"), FullPath::new(folder));
        Speller {
            home: Some(&home),
            folder,
        }
        .word(written)
    }

    #[test]
    fn a_drive_is_spelt_so_that_the_folder_can_read_it() {
        assert_eq!(word("/p", r"C:\a b\c"), "/c/a b/c");
        assert_eq!(word("D:/p", r"C:\a"), "C:/a");
        assert_eq!(word("D:/p", r"\\server\share\a"), "//server/share/a");
        assert_eq!(word("D:/p", r"\\?\C:\a"), "C:/a");
        assert_eq!(word("/p", r"~\a"), "/home/me/a");
    }

    #[test]
    fn text_that_is_no_path_keeps_its_backslashes() {
        for text in [r"\dt", r"print('a\n')", r"find . -exec ls {} \;"] {
            assert_eq!(word("/p", text), text);
        }
    }

    #[test]
    fn a_command_line_is_split_at_blanks_outside_double_quotes() {
        let words = split_command_line(r#"-m "a \"b\"" '' """#);
        assert_eq!(words, ["-m", "a \"b\"", "''", ""]);
    }
}
