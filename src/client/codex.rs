//! OpenAI's Codex CLI.
//!
//! It has Claude Code's shapes, but runs the call on `ask`, `allow` or any key that it does not
//! know.

use serde_json::Value;

use super::adapter::{Asking, Client, Evidence, Transcripts};
use super::answer::Answer;
use super::claude;
use super::events::EventNames;
use super::payload::{Payload, Reading};
use super::reply::{Reply, blocking};
use super::switches::{
    Handler, HandlerSwitch, Location, Position, Reach, Switch, is_false, is_true,
};
use super::wiring::{FolderVariable, Layout, Shells, Syntax, Wiring};
use crate::rulebook::Decision;
use crate::rulebook::event::{Event, EventKind};
use crate::text::path;

pub const CLIENT: Client = Client {
    name: "codex",
    title: "Codex CLI",
    is_default: false,
    project_variable: None,
    wiring: Wiring {
        folder: ".codex",
        folder_variable: Some(FolderVariable {
            name: "CODEX_HOME",
            inside: "",
        }),
        user_file: "hooks.json",
        project_files: &[".codex/hooks.json"],
        takes_plugin: false,
        managed_files: &[],
        switches: &SWITCHES,
        file_switch: None,
        handler_switch: Some(HandlerSwitch {
            key: "hooks.state",
            files: &[Location::User("config.toml")],
            is_off: is_disabled,
        }),
        off_variables: &[],
        syntax: Syntax::PLAIN,
        layout: Layout::Grouped,
        typed_keys: &[],
        handler: claude::handler,
        earlier_matcher: None,
        shells: Shells {
            powershell_key: "commandWindows",
            ..Shells::USUAL
        },
        project_hooks_need_trust: true,
        next_step: "Trust the project in Codex and approve each hook in `/hooks`. \
                    Until then Codex skips them without a word.",
        user_hooks_need_approval: true,
    },
    events: EventNames::Only(&[
        Event::SessionStart,
        Event::UserPromptSubmit,
        Event::PreToolUse,
        Event::PostToolUse,
        Event::Stop,
        Event::SubagentStop,
        Event::PermissionRequest,
        Event::SubagentStart,
        Event::SessionEnd,
        Event::PreCompact,
        Event::PostCompact,
        Event::Interrupt,
    ]),
    asking: Asking::Never,
    transcripts: Transcripts::Together("sessions"),
    evidence,
    read,
    reply,
    decision_pointer: claude::CLIENT.decision_pointer,
    announce,
};

const REQUIREMENTS: Location = Location::System("/etc/codex/requirements.toml");

const SWITCHES: [Switch; 2] = [
    Switch {
        keys: &["features.hooks", "features.codex_hooks"],
        is_off: is_false,
        files: &[
            Location::System("/etc/codex/config.toml"),
            Location::User("config.toml"),
            Location::Project(".codex/config.toml"),
            Location::System("/etc/codex/managed_config.toml"),
            REQUIREMENTS,
        ],
        reach: Reach::All,
    },
    Switch {
        keys: &["allow_managed_hooks_only"],
        is_off: is_true,
        files: &[REQUIREMENTS],
        reach: Reach::Unmanaged,
    },
];

/// `/hooks` keeps what the user chose for a handler under a key such as
/// `/project/.codex/hooks.json:pre_tool_use:0:0`.
fn is_disabled(config: &Value, handler: &Handler) -> bool {
    let event = in_snake_case(handler.event);
    let Position { group, in_group } = handler.position;
    let key = format!("{}:{event}:{group}:{in_group}", handler.file.display());
    let state = config.pointer("/hooks/state").and_then(|all| all.get(key));
    state
        .and_then(|state| state.get("enabled"))
        .is_some_and(is_false)
}

/// `PreToolUse` becomes `pre_tool_use`.
fn in_snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

fn announce(command: &str, folder: &str) -> Value {
    let mut payload = claude::announce(command, folder);
    if let Some(fields) = payload.as_object_mut() {
        fields.insert("turn_id".to_owned(), "probe".into());
    }
    payload
}

fn evidence(payload: &Payload) -> Evidence {
    // Claude Code has a `turn_id` on one event, and always a `prompt_id` with it.
    let has_turn = payload.contains_key("turn_id") && !payload.contains_key("prompt_id");
    let has_rollout = payload
        .get("transcript_path")
        .and_then(Value::as_str)
        .is_some_and(|transcript| path::name(transcript).starts_with("rollout-"));
    if has_turn || has_rollout {
        Evidence::Combination
    } else {
        Evidence::None
    }
}

/// It reports no exit status, so no command is known to have succeeded.
fn read(payload: Payload, wire_event: Option<&str>) -> Reading {
    Reading::new(payload, wire_event, &CLIENT.events)
}

fn reply(event: Event, wire_event: &str, answer: &Answer) -> Reply {
    if event.kind() == EventKind::Stop {
        return Reply::json(blocking(&answer.whole_text()), &answer.notice);
    }
    if answer.decision == Some(Decision::Allow) {
        let without_approval = Answer {
            context: answer.context.clone(),
            notice: answer.notice.clone(),
            ..Answer::default()
        };
        return claude::reply(event, wire_event, &without_approval);
    }
    claude::reply(event, wire_event, answer)
}
