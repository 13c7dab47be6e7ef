//! OpenCode. It has no command hooks, so its payloads are made by our plugin, `opencode.js`.
//!
//! The plugin speaks Claude Code's format, with OpenCode's names for tools and their arguments.

use serde_json::{Value, json};

use super::adapter::{Asking, Client, Evidence, Transcripts};
use super::answer::Answer;
use super::claude;
use super::events::EventNames;
use super::payload::{self, Payload, Reading, nested};
use super::reply::Reply;
use super::shell;
use super::wiring::{FolderVariable, Layout, Shells, Syntax, Wiring};
use crate::engine::Call;
use crate::rulebook::event::Event;

pub const CLIENT: Client = Client {
    name: "opencode",
    title: "OpenCode",
    is_default: false,
    project_variable: None,
    wiring: Wiring {
        folder: ".config/opencode",
        folder_variable: Some(FolderVariable {
            name: "XDG_CONFIG_HOME",
            inside: "opencode",
        }),
        user_file: "plugins/qpolicy.js",
        project_files: &[".opencode/plugins/qpolicy.js"],
        takes_plugin: true,
        // No settings file turns a plugin off. `plugin.rs` has the variables that do.
        managed_files: &[],
        switches: &[],
        file_switch: None,
        handler_switch: None,
        off_variables: &[],
        syntax: Syntax::PLAIN,
        layout: Layout::Grouped,
        typed_keys: &[],
        handler: claude::handler,
        earlier_matcher: None,
        shells: Shells::USUAL,
        project_hooks_need_trust: false,
        next_step: "Restart OpenCode, which loads plugins as it starts. With `--pure` it loads none.",
        user_hooks_need_approval: false,
    },
    // No hook of a plugin can hold a stop.
    events: EventNames::Only(&[
        Event::SessionStart,
        Event::UserPromptSubmit,
        Event::PreToolUse,
        Event::PostToolUse,
    ]),
    // A plugin's `permission.ask` never fires.
    asking: Asking::Never,
    transcripts: Transcripts::Unsupported,
    evidence,
    read,
    reply,
    decision_pointer: claude::CLIENT.decision_pointer,
    announce,
};

const SHELL_TOOL: &str = "bash";

/// Any other name with `_` in it is `SERVER_TOOL`.
const OWN_TOOLS_WITH_UNDERSCORE: [&str; 5] = [
    "apply_patch",
    "plan_exit",
    "list_mcp_resources",
    "list_mcp_resource_templates",
    "read_mcp_resource",
];

/// Its names for the arguments of its own tools, each with Claude Code's or Codex's.
const ARGUMENT_KEYS: [(&str, &str); 5] = [
    ("filePath", "file_path"),
    ("oldString", "old_string"),
    ("newString", "new_string"),
    ("replaceAll", "replace_all"),
    ("patchText", "command"),
];

fn announce(command: &str, folder: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse",
        "client": CLIENT.name,
        "cwd": folder,
        "tool_name": SHELL_TOOL,
        "tool_input": { "command": command },
    })
}

fn evidence(payload: &Payload) -> Evidence {
    match payload.get("client") {
        Some(name) if name == CLIENT.name => Evidence::OwnName,
        _ => Evidence::None,
    }
}

fn read(payload: Payload, wire_event: Option<&str>) -> Reading {
    // A command that timed out or was aborted has no status.
    let exited_with_zero = nested(&payload, "tool_response", "exit").is_some_and(|code| code == 0);
    let mut reading = Reading::new(payload, wire_event, &CLIENT.events);
    let call = &mut reading.call;
    translate_tool(call);
    if call.tools.first().is_some_and(|tool| tool == SHELL_TOOL) {
        if call.event == Event::PostToolUse && !exited_with_zero {
            call.event = Event::PostToolUseFailure;
        }
        let program = call.scalar("shell").map(str::to_owned);
        shell::note(call, program.as_deref());
    }
    call.succeeded = call.event == Event::PostToolUse && exited_with_zero;
    reading
}

/// The arguments of an MCP tool are the server's own, and stay as they are.
fn translate_tool(call: &mut Call) {
    let Some(name) = call.tools.first() else {
        return;
    };
    if name.contains('_') && !OWN_TOOLS_WITH_UNDERSCORE.contains(&name.as_str()) {
        call.tools.extend(payload::possible_mcp_names(name, '_'));
    } else if let Some(arguments) = call.input.as_object_mut() {
        payload::replace_keys(arguments, &ARGUMENT_KEYS);
    }
}

/// A failed command arrives as `PostToolUse`, and the reply names the event that was sent.
fn reply(_event: Event, wire_event: &str, answer: &Answer) -> Reply {
    claude::reply(CLIENT.event(wire_event), wire_event, answer)
}
