//! Telling our handlers from everyone else's.

use serde_json::Value;

use crate::client::adapter::Client;
use crate::client::launcher::{self, Origin};
use crate::client::switches::Position;
use crate::client::wiring::Shell;
use crate::text::{path, quote};

/// One of our handlers in a file.
pub struct Entry {
    /// The event, by the client's own name.
    pub event: String,
    pub position: Position,
    /// What it runs, such as `qpolicy hook`, without any script that finds the program.
    pub command: String,
    /// A matcher, a condition or `async` keeps it from deciding every call.
    pub narrowed: bool,
    /// The seconds that the client waits for it, if it says.
    pub timeout: Option<f64>,
    pub handler: Value,
}

impl Entry {
    pub fn is_user_wide(&self) -> bool {
        self.origin() != Origin::Project
    }

    pub fn origin(&self) -> Origin {
        Origin::of(&self.command)
    }

    /// Whether it looks for the program in the project. The first release wrote the command alone.
    /// OpenCode's plugin, which has no handler, looks as a script does.
    pub fn searches(&self) -> bool {
        let is_bare = command_line(&self.handler).is_some_and(|line| line == self.command);
        !is_bare && self.origin() == Origin::Project
    }

    /// Whether a shell would get a script that this release does not write.
    pub fn has_other_script(&self, client: &Client) -> bool {
        let shells = &client.wiring.shells;
        let plain = serde_json::json!({ shells.posix_key: self.command });
        let usual = launcher::handler(client, &self.event, plain);
        [shells.posix_key, shells.powershell_key].iter().any(|key| {
            let text = self.handler.get(key);
            text.is_some_and(|text| *text != self.command) && text != usual.get(key)
        })
    }

    /// The text that `client` gives to `shell`, if the handler has any for it.
    pub fn text_for(&self, client: &Client, shell: Shell) -> Option<String> {
        if shell == Shell::Posix {
            return command_line(&self.handler);
        }
        let own = self.handler.get(client.wiring.shells.powershell_key);
        Some(own.or(self.handler.get("command"))?.as_str()?.to_owned())
    }

    /// Whether it is of the first release, and `init` would replace it.
    pub fn is_outdated(&self) -> bool {
        command_line(&self.handler).is_some_and(|line| only_runs_the_hook(&line))
    }

    #[cfg(test)]
    pub fn running(command: &str) -> Self {
        Self {
            event: "PreToolUse".to_owned(),
            position: Position::default(),
            command: command.to_owned(),
            narrowed: false,
            timeout: None,
            handler: serde_json::json!({ "command": command }),
        }
    }
}

/// The command line of a handler, if `qpolicy hook` is anywhere in it.
pub fn our_command(handler: &Value) -> Option<String> {
    let line = command_line(handler)?;
    let command = launcher::command_in(&line).unwrap_or(&line);
    let words = shlex::split(command)?;
    let is_ours = words.windows(2).any(starts_the_hook);
    is_ours.then(|| command.to_owned())
}

fn starts_the_hook(words: &[String]) -> bool {
    let [program, subcommand] = words else {
        return false;
    };
    path::name(program).starts_with("qpolicy") && subcommand == "hook"
}

/// A handler's command with its `args`, if it has any. Copilot CLI keeps the command under `bash`.
fn command_line(handler: &Value) -> Option<String> {
    let command = handler.get("command").or(handler.get("bash"))?;
    let mut line = command.as_str()?.to_owned();
    if let Some(Value::Array(arguments)) = handler.get("args") {
        for argument in arguments.iter().filter_map(Value::as_str) {
            line.push(' ');
            line.push_str(&quote(argument));
        }
    }
    Some(line)
}

/// Whether one of our commands does nothing else. One that does, such as
/// `qpolicy hook | tee log`, is somebody's own hook, and is never replaced or removed.
pub fn only_runs_the_hook(command: &str) -> bool {
    let words = shlex::split(command).unwrap_or_default();
    words.get(1).is_some_and(|word| word == "hook") && !has_operator(command)
}

/// An operator inside quotes, as in `--policies 'R&D'`, is part of a word.
fn has_operator(command: &str) -> bool {
    let mut open_quote = None;
    let mut characters = command.chars();
    while let Some(character) = characters.next() {
        match (open_quote, character) {
            (None | Some('"'), '\\') => _ = characters.next(),
            (None, '\'' | '"') => open_quote = Some(character),
            (None, ';' | '&' | '|' | '<' | '>' | '\n') => return true,
            (Some(quote), _) if quote == character => open_quote = None,
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn our_command_is_found_in_each_form_of_handler() {
        for (handler, command) in [
            (
                json!({ "command": "/bin/qpolicy hook" }),
                Some("/bin/qpolicy hook"),
            ),
            (json!({ "bash": "qpolicy hook" }), Some("qpolicy hook")),
            (
                json!({ "command": "qpolicy", "args": ["hook"] }),
                Some("qpolicy hook"),
            ),
            (json!({ "command": "qpolicy lint" }), None),
            (json!({ "command": "echo 'qpolicy hook'" }), None),
        ] {
            assert_eq!(our_command(&handler).as_deref(), command);
        }
    }

    #[test]
    fn a_command_that_does_more_is_not_ours_alone() {
        assert!(only_runs_the_hook("qpolicy hook --scope user"));
        assert!(only_runs_the_hook(r"qpolicy hook --policies 'R'\''&D'"));
        for command in [
            "qpolicy hook | tee log",
            "nice qpolicy hook",
            "qpolicy hook\nls",
        ] {
            assert!(!only_runs_the_hook(command), "{command}");
        }
    }
}
