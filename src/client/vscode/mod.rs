//! VS Code's agent, from its source. It has no file of its own, and runs Copilot CLI's.
//!
//! It sends Claude Code's format whichever file the entry is in, with its own tools.

mod tasks;
mod tools;

use serde_json::{Value, json};

pub use self::tools::translate;
use super::adapter::{Client, Evidence};
use super::answer::Answer;
use super::payload::{self, Payload, Reading};
use super::reply::{Reply, blocking, hook_specific};
use super::switches::{Handler, HandlerSwitch, Location, is_false};
use super::wiring::{Syntax, Wiring};
use super::{claude, copilot};
use crate::rulebook::Decision;
use crate::rulebook::event::{Event, EventKind};

/// It registers all of Copilot CLI's events, as the two share the file.
pub const CLIENT: Client = Client {
    name: "vscode",
    title: "VS Code",
    // It starts the hook in the workspace's folder, and any such variable is inherited.
    project_variable: None,
    wiring: Wiring {
        folder_variable: None,
        managed_files: &[],
        switches: &[],
        file_switch: None,
        handler_switch: Some(HandlerSwitch {
            key: "chat.useHooks or chat.hookFilesLocations",
            files: &[
                Location::Application("Code/User/settings.json"),
                Location::Project(".vscode/settings.json"),
            ],
            is_off,
        }),
        syntax: Syntax::WIDEST,
        next_step: "Trust the workspace in VS Code, which runs the same file as Copilot CLI. \
                    This adapter follows VS Code's source and has not been run in it.",
        ..copilot::CLIENT.wiring
    },
    evidence,
    read,
    reply,
    decision_pointer: claude::CLIENT.decision_pointer,
    announce,
    ..copilot::CLIENT
};

const SHELL_TOOL: &str = "run_in_terminal";

fn announce(command: &str, folder: &str) -> Value {
    json!({
        "timestamp": "",
        "hook_event_name": "PreToolUse",
        "cwd": folder,
        "tool_name": SHELL_TOOL,
        "tool_input": { "command": command },
        "tool_use_id": "",
    })
}

/// Its settings have flat keys, as in `"chat.hookFilesLocations": {".github/hooks": false}`.
fn is_off(settings: &Value, handler: &Handler) -> bool {
    let folder = handler.file.parent().unwrap_or(handler.file);
    let locations = settings.get("chat.hookFilesLocations");
    let mut locations = locations.and_then(Value::as_object).into_iter().flatten();
    settings.get("chat.useHooks").is_some_and(is_false)
        || locations.any(|(at, on)| is_false(on) && folder.ends_with(at.trim_start_matches("~/")))
}

/// Copilot CLI's payloads in Claude Code's format are much the same. Without a transcript, only a
/// tool or a stop tells them apart, and on the other events one reply suits both.
fn evidence(payload: &Payload) -> Evidence {
    let text = |key| payload.get(key).and_then(Value::as_str).unwrap_or("");
    if !copilot::has_its_claude_format(payload) {
        return Evidence::None;
    }
    let transcript = text("transcript_path").replace('\\', "/");
    if transcript.contains(".copilot-chat/transcripts/") {
        return Evidence::OwnName;
    }
    let is_its_own = match text("hook_event_name") {
        "PreToolUse" | "PostToolUse" => {
            let tool = text("tool_name");
            tools::is_own(tool) || tool.starts_with(payload::MCP_PREFIX)
        }
        "Stop" | "SubagentStop" => {
            !payload::has_any_key(payload, &["stop_reason", "permission_mode"])
        }
        _ => false,
    };
    if is_its_own && !transcript.ends_with("/events.jsonl") {
        Evidence::Combination
    } else {
        Evidence::None
    }
}

/// No command is known to have succeeded: it reports a failure only where the terminal has shell
/// integration, and a success never.
fn read(payload: Payload, wire_event: Option<&str>) -> Reading {
    let mut reading = Reading::new(payload, wire_event, &CLIENT.events);
    let call = &mut reading.call;
    // It cuts a server's name to 13 characters.
    payload::add_prefixed_mcp_names(call);
    reading.machine_made = payload::is_our_own_prompt(call);
    reading
}

fn reply(event: Event, wire_event: &str, answer: &Answer) -> Reply {
    match event.kind() {
        // It reads a held stop only from here, and no context.
        EventKind::Stop => {
            let held = hook_specific(event.name(), blocking(&answer.whole_text()));
            Reply::json(held, &answer.notice)
        }
        // In PowerShell, an exit status of 2 arrives as 1, which is only a warning.
        EventKind::Gate if answer.decision == Some(Decision::Block) => {
            let denial = Answer {
                decision: Some(Decision::Deny),
                reason: answer.whole_text(),
                context: String::new(),
                notice: answer.notice.clone(),
            };
            claude::reply(event, wire_event, &denial)
        }
        _ => claude::reply(event, wire_event, answer),
    }
}
