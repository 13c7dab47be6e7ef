//! How a client is told of a hook: where its settings are, and what an entry there looks like.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::switches::{HandlerSwitch, Location, Switch};
use crate::host::folders;
use crate::rulebook::event::Event;

/// The seconds that a client waits for the hook. It is above the deadline that the hook sets its
/// validators.
pub const TIMEOUT: u64 = 600;

/// The events that are registered whether or not a rule names them.
pub const ALWAYS_REGISTERED: [Event; 8] = [
    Event::SessionStart,
    Event::UserPromptSubmit,
    Event::PreToolUse,
    Event::PreSkillShellCommand,
    Event::PostToolUse,
    Event::PostToolUseFailure,
    Event::Stop,
    Event::SubagentStop,
];

/// A client's settings files, and the conditions on which it runs their hooks.
pub struct Wiring {
    /// Its user folder, from the home folder.
    pub folder: &'static str,
    /// The variable that moves its user folder.
    pub folder_variable: Option<FolderVariable>,
    /// The user's settings, from its user folder.
    pub user_file: &'static str,
    /// A project's settings, from its root. The first is the one that is written.
    pub project_files: &'static [&'static str],
    /// Those files are plugins, which `plugin.rs` writes, and not settings.
    pub takes_plugin: bool,
    /// The files in which an organisation sets hooks for every user of a machine.
    pub(super) managed_files: &'static [Location],
    pub(super) switches: &'static [Switch],
    /// The key with which a file turns off its own hooks, and no others.
    pub(super) file_switch: Option<&'static str>,
    pub(super) handler_switch: Option<HandlerSwitch>,
    /// The variables that make it skip hooks.
    pub(super) off_variables: &'static [&'static str],
    pub(super) syntax: Syntax,
    pub(super) layout: Layout,
    /// The top-level keys, besides `hooks`, whose type it is known to insist on.
    pub(super) typed_keys: &'static [(&'static str, JsonType)],
    /// Makes the handler for a command and one of the client's events.
    pub handler: fn(&str, &str) -> Value,
    /// The matcher that an earlier release wrote into its handlers. Those still do all that they did.
    pub(super) earlier_matcher: Option<&'static str>,
    pub shells: Shells,
    /// It skips a project's hooks until the user trusts the project.
    pub project_hooks_need_trust: bool,
    /// What the user must still do before the client runs the hook.
    pub next_step: &'static str,
    /// That step is needed for the user's own hooks too.
    pub user_hooks_need_approval: bool,
}

/// The language in which a client reads an entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shell {
    Posix,
    PowerShell,
}

/// How a client gives a handler to a shell: `sh` or the like, and on Windows PowerShell.
pub struct Shells {
    /// The keys of a handler that hold the text for each. They may be the same.
    pub(super) posix_key: &'static str,
    pub(super) powershell_key: &'static str,
    /// The key for a name to show in place of that text.
    pub(super) label_key: Option<&'static str>,
    /// On Windows it takes Git Bash if that is installed.
    pub prefers_git_bash: bool,
    /// They start in the project's folder, wherever the agent has gone.
    pub(super) always_start_in_project: bool,
}

impl Shells {
    pub const USUAL: Self = Self {
        posix_key: "command",
        powershell_key: "command",
        label_key: None,
        prefers_git_bash: false,
        always_start_in_project: false,
    };
}

/// A variable that moves a client's user folder.
#[derive(Clone, Copy)]
pub struct FolderVariable {
    pub name: &'static str,
    /// The user folder, from the one that the variable names. It is empty if they are the same.
    pub inside: &'static str,
}

/// What a client takes in its settings beyond plain JSON.
pub struct Syntax {
    pub comments: bool,
    pub trailing_commas: bool,
    pub bom: bool,
}

impl Syntax {
    pub const PLAIN: Self = Self {
        comments: false,
        trailing_commas: false,
        bom: false,
    };
    /// All that any client takes.
    pub const WIDEST: Self = Self {
        comments: true,
        trailing_commas: true,
        bom: true,
    };
}

/// How a settings file lists the handlers of an event.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// In groups, each with a matcher: `"Stop": [{"matcher": "*", "hooks": [HANDLER]}]`.
    Grouped,
    /// Directly, in a file that has a `version`: `"stop": [HANDLER]`.
    Flat,
}

/// The type that a setting must have.
#[derive(Clone, Copy)]
pub enum JsonType {
    String,
    Number,
    Boolean,
    Array,
    Object,
}

impl Wiring {
    pub fn user_folder(&self) -> Option<PathBuf> {
        self.moved_folder().or_else(|| self.usual_folder())
    }

    /// Its user folder when no variable moves it.
    pub fn usual_folder(&self) -> Option<PathBuf> {
        Some(folders::home()?.join(self.folder))
    }

    /// Its user folder, if a variable moves it.
    pub fn moved_folder(&self) -> Option<PathBuf> {
        let FolderVariable { name, inside } = self.folder_variable?;
        Some(folders::from_variable(name)?.join(inside))
    }

    pub fn has_earlier_matcher(&self, handler: &Value) -> bool {
        let matcher = handler.get("matcher").and_then(Value::as_str);
        matcher.is_some() && matcher == self.earlier_matcher
    }

    /// The organisation's files that are there.
    pub fn managed(&self, root: &Path) -> Vec<PathBuf> {
        let locations = self.managed_files.iter();
        locations
            .flat_map(|location| location.files(root, None))
            .collect()
    }

    /// The variables that name one of the organisation's files, each with its usual path.
    pub fn file_variables(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.managed_files
            .iter()
            .filter_map(|location| match location {
                Location::SystemUnlessSet(variable, usual) => Some((*variable, *usual.first()?)),
                _ => None,
            })
    }

    /// The project's files or, without a `root`, the user's.
    pub fn files(&self, root: Option<&Path>) -> Vec<PathBuf> {
        match root {
            Some(root) => self
                .project_files
                .iter()
                .map(|file| root.join(file))
                .collect(),
            None => Vec::from_iter(self.user_folder().map(|folder| folder.join(self.user_file))),
        }
    }
}
