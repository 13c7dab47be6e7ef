//! What an entry's function must do, in no shell's words.

use super::origin::Origin;
use crate::client::adapter::Client;
use crate::client::answer::Answer;
use crate::client::registry;
use crate::rulebook::Decision;
use crate::rulebook::event::{Event, EventKind};

/// The program's name on `PATH`.
pub const PROGRAM: &str = "qpolicy";
pub(super) const FUNCTION: &str = "run_qpolicy";

pub(super) struct Recipe {
    pub origin: Origin,
    /// It names the folder to look from. Without it, that is the working directory.
    pub start_variable: Option<&'static str>,
    /// The reply to print if there is no binary. It has nothing that a shell reads inside quotes.
    pub reply: Option<String>,
}

impl Recipe {
    pub fn new(client: &Client, origin: Origin, wire_event: &str) -> Self {
        // Two clients that share a file must get the same text.
        let client = registry::in_entries(client);
        let event = client.event(wire_event);
        // The reply is JSON and not exit status 2. On that status, Claude Code would show the model
        // the whole script, and Copilot CLI would show it nothing.
        let answer = without_binary(event, how_to_install(client, origin));
        let reply = (client.reply)(event, wire_event, &answer);
        Self {
            origin,
            start_variable: client
                .project_variable
                .filter(|_| !client.wiring.shells.always_start_in_project),
            reply: reply.json.map(|json| json.to_string()),
        }
    }
}

fn how_to_install(client: &Client, origin: Origin) -> String {
    const REFUSED: &str = "so tool calls are refused. The user can install it";
    match origin {
        Origin::Project => format!(
            "qpolicy is not installed, {REFUSED} with the dev dependencies of this project \
             (npm install, or pip install into .venv), or put it on PATH."
        ),
        Origin::User => format!(
            "qpolicy is no longer where it was registered, {REFUSED} again and run: \
             qpolicy init --user{}",
            client.flag()
        ),
        Origin::Plugin => format!(
            "The qpolicy plugin has no binary for this machine, {REFUSED} again, or turn it off, \
             in /plugin."
        ),
    }
}

/// Only a tool call is refused. To refuse every prompt would lock the user out, and a refused stop
/// would be tried for ever.
fn without_binary(event: Event, line: String) -> Answer {
    let mut answer = Answer::default();
    if event.kind() == EventKind::Gate {
        answer.decision = Some(Decision::Deny);
        answer.reason = line;
    } else if event == Event::SessionStart {
        answer.notice = line;
    }
    answer
}
