//! The ways in which a client is told not to run hooks, as each client's file states them.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::host::folders;

/// A setting that turns hooks off.
pub struct Switch {
    /// Its key, such as `features.hooks`, and then any older name for it.
    pub keys: &'static [&'static str],
    /// Whether a value of the key turns them off.
    pub is_off: fn(&Value) -> bool,
    /// The files that it counts in. Of those that have the key, the last one decides.
    pub files: &'static [Location],
    pub reach: Reach,
}

/// Which hooks a switch turns off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    All,
    /// Those in the organisation's files still run.
    Unmanaged,
    /// So do those of a plugin.
    UnmanagedSettings,
}

/// Where a client looks for a file of settings.
#[derive(Clone, Copy)]
pub enum Location {
    /// From the project's root.
    Project(&'static str),
    /// From the client's user folder.
    User(&'static str),
    /// From the folder in which desktop applications keep the user's settings.
    Application(&'static str),
    /// A file of the organisation's, by its path on Linux or macOS.
    System(&'static str),
    /// Each `.json` file in a folder of the organisation's, by name.
    SystemFolder(&'static str),
    /// The file that a variable names, or else these files of the organisation's.
    SystemUnlessSet(&'static str, &'static [&'static str]),
}

impl Location {
    /// The files that are there.
    pub fn files(self, root: &Path, user_folder: Option<&Path>) -> Vec<PathBuf> {
        let mut files = match self {
            Self::Project(file) => vec![root.join(file)],
            Self::User(file) => Vec::from_iter(user_folder.map(|folder| folder.join(file))),
            Self::Application(file) => Vec::from_iter(applications().map(|at| at.join(file))),
            Self::System(file) => Vec::from_iter(system(file)),
            Self::SystemFolder(folder) => system(folder).map_or(vec![], |at| json_files_in(&at)),
            Self::SystemUnlessSet(variable, usual) => match folders::from_variable(variable) {
                Some(file) => vec![file],
                None => usual.iter().filter_map(|file| system(file)).collect(),
            },
        };
        // Outside Windows, `C:/Program Files` would be a folder of the project.
        files.retain(|file| file.has_root() && file.exists());
        files
    }
}

/// The clients' folders for an organisation's files on Linux, each with its place on Windows.
const ON_WINDOWS: [(&str, &str); 5] = [
    ("/etc/claude-code/", "C:/Program Files/ClaudeCode/"),
    ("/etc/codex/", "C:/ProgramData/OpenAI/Codex/"),
    ("/etc/cursor/", "C:/ProgramData/Cursor/"),
    ("/etc/gemini-cli/", "C:/ProgramData/gemini-cli/"),
    ("/etc/github-copilot/", "C:/ProgramData/GitHub/Copilot/"),
];

fn system(path: &str) -> Option<PathBuf> {
    if cfg!(windows) {
        Some(folders::system(&on_windows(path)?))
    } else {
        Some(folders::system(path))
    }
}

fn on_windows(path: &str) -> Option<String> {
    let mut folders = ON_WINDOWS.into_iter();
    folders.find_map(|(linux, windows)| Some(format!("{windows}{}", path.strip_prefix(linux)?)))
}

fn applications() -> Option<PathBuf> {
    if cfg!(windows) {
        folders::from_variable("APPDATA")
    } else if cfg!(target_os = "macos") {
        Some(folders::home()?.join("Library/Application Support"))
    } else {
        folders::from_variable("XDG_CONFIG_HOME").or_else(|| Some(folders::home()?.join(".config")))
    }
}

fn json_files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|ending| ending == "json"));
    files.sort();
    files
}

/// How a client turns one handler off, from outside the handler's own text.
pub struct HandlerSwitch {
    /// The key to name to the user.
    pub key: &'static str,
    /// Any of these files can do it.
    pub files: &'static [Location],
    /// Whether the contents of one of them do.
    pub is_off: fn(&Value, &Handler) -> bool,
}

/// A handler, with all that a client may know it by.
pub struct Handler<'a> {
    pub file: &'a Path,
    pub event: &'a str,
    pub position: Position,
    pub json: &'a Value,
}

/// Where a handler stands among those of its event.
#[derive(Clone, Copy, Default)]
pub struct Position {
    pub group: usize,
    pub in_group: usize,
}

pub fn is_true(value: &Value) -> bool {
    value == true
}

pub fn is_false(value: &Value) -> bool {
    value == false
}

pub fn means_yes(value: &str) -> bool {
    ["1", "true", "yes", "on"].contains(&value.trim().to_lowercase().as_str())
}

/// The same for a variable that a settings file sets.
pub fn is_yes(value: &Value) -> bool {
    value.as_str().is_some_and(means_yes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::ALL;

    #[test]
    fn each_file_of_an_organisation_on_linux_has_a_place_on_windows() {
        for wiring in ALL.map(|client| &client.wiring) {
            let switches = wiring.switches.iter().flat_map(|switch| switch.files);
            for location in wiring.managed_files.iter().chain(switches) {
                if let Location::System(path)
                | Location::SystemFolder(path)
                | Location::SystemUnlessSet(_, [path, ..]) = location
                {
                    let is_linux = path.starts_with("/etc/");
                    assert_eq!(on_windows(path).is_some(), is_linux, "{path}");
                }
            }
        }
    }
}
