//! OpenCode's plugin, which stands in for the entries that other clients have in their settings.
//!
//! The file is `opencode.js`, with one line filled in that says how to start the hook.

use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::launcher::{self, PROGRAM};
use super::opencode;
use super::scope::Scope;
use super::settings::{Entry, Off};
use super::switches::{Position, means_yes};
use crate::host::files;
use crate::rulebook::event::Event;
use crate::text::{typed, without_bom};

const SOURCE: &str = include_str!("opencode.js");
const LAUNCH_LINE: &str = "const LAUNCH = ";
const MOST_BYTES: u64 = 1 << 20;

/// How the plugin starts the hook.
#[derive(Debug, Deserialize, PartialEq, Serialize)]
pub struct Launch {
    /// A full path, or a name to look for on `PATH`.
    pub program: String,
    pub args: Vec<String>,
}

/// What is at a plugin's path.
#[derive(Debug, PartialEq)]
pub enum Plugin {
    Absent,
    /// As this version writes it.
    Current(Launch),
    /// Ours, but edited or of another version.
    Changed(Option<Launch>),
    /// Somebody else's file, which is never replaced or removed.
    Foreign,
}

impl Launch {
    /// The plugin's text. JSON keeps any path a mere string in JavaScript.
    pub fn text(&self) -> String {
        let json = serde_json::to_string(self).unwrap_or_default();
        let lines = SOURCE.lines().map(|line| {
            if line.starts_with(LAUNCH_LINE) {
                format!("{LAUNCH_LINE}{json};\n")
            } else {
                format!("{line}\n")
            }
        });
        lines.collect()
    }

    /// The command line that the plugin of the project at `root` would run now.
    pub fn command(&self, root: &Path) -> String {
        let program = self.program_in(root);
        typed([&program].into_iter().chain(&self.args))
    }

    /// The same choice as the plugin's `findProgram`.
    fn program_in(&self, root: &Path) -> String {
        let is_user_wide = self.args.iter().any(|word| word == "--scope");
        match launcher::pinned(root) {
            _ if is_user_wide => self.program.clone(),
            Some(file) => file.to_string_lossy().into_owned(),
            None if Path::new(&self.program).is_file() => self.program.clone(),
            None => PROGRAM.to_owned(),
        }
    }

    /// The entries that it stands for.
    pub fn entries(&self, root: &Path) -> Vec<Entry> {
        let command = self.command(root);
        let events = Event::ALL.iter();
        let events = events.flat_map(|event| opencode::CLIENT.wire_events(*event));
        Vec::from_iter(events.map(|event| Entry {
            event: event.to_owned(),
            position: Position::default(),
            command: command.clone(),
            narrowed: false,
            timeout: None,
            handler: Value::Null,
        }))
    }
}

impl Plugin {
    pub fn read(path: &Path) -> Result<Self, String> {
        match files::read(path, MOST_BYTES) {
            Ok(bytes) => Ok(Self::parse(&String::from_utf8_lossy(&bytes))),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::Absent),
            Err(error) => Err(format!("{}: {error}", path.display())),
        }
    }

    /// It goes by lines, as git may check the file out with CRLF.
    fn parse(text: &str) -> Self {
        let text = without_bom(text);
        if text.trim().is_empty() {
            return Self::Changed(None);
        }
        if text.lines().next() != SOURCE.lines().next() {
            return Self::Foreign;
        }
        let json = text.lines().find_map(|line| line.strip_prefix(LAUNCH_LINE));
        let json = json.unwrap_or("").trim_end_matches(';');
        match serde_json::from_str::<Launch>(json) {
            Ok(launch) if launch.text().lines().eq(text.lines()) => Self::Current(launch),
            launch => Self::Changed(launch.ok()),
        }
    }

    pub fn is_ours(&self) -> bool {
        matches!(self, Self::Current(_) | Self::Changed(_))
    }

    pub fn entries(&self, root: &Path) -> Vec<Entry> {
        match self {
            Self::Current(launch) | Self::Changed(Some(launch)) => launch.entries(root),
            _ => Vec::new(),
        }
    }
}

/// The variable that keeps OpenCode from loading a project's plugin, or the user's.
pub fn off(scope: Scope) -> Option<Off> {
    const NO_PLUGINS: &str = "OPENCODE_PURE";
    const NO_PROJECT: &str = "OPENCODE_DISABLE_PROJECT_CONFIG";
    let value = |name| std::env::var(name).unwrap_or_default().to_lowercase();
    if means_yes(&value(NO_PLUGINS)) {
        return Some(Off::Variable(NO_PLUGINS));
    }
    let skips_project = matches!(value(NO_PROJECT).as_str(), "1" | "true");
    (skips_project && scope == Scope::Project).then_some(Off::Variable(NO_PROJECT))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch() -> Launch {
        let args = vec!["hook".to_owned(), "a\";\nb".to_owned()];
        let program = r"C:\a b\qpolicy.exe".to_owned();
        Launch { program, args }
    }

    #[test]
    fn a_plugin_reads_back_with_either_line_end() {
        let text = launch().text();
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            assert_eq!(Plugin::parse(&text), Plugin::Current(launch()));
        }
    }

    #[test]
    fn an_edited_plugin_is_told_from_a_foreign_one() {
        let edited = launch().text().replace("throw new", "new");
        assert_eq!(Plugin::parse(&edited), Plugin::Changed(Some(launch())));
        assert_eq!(Plugin::parse("export const a = 1;"), Plugin::Foreign);
    }
}
