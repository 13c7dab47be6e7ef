//! Cursor, from its documentation and its SDK. It only asks before a shell command.

use serde_json::{Value, json};

use super::adapter::{Asking, Client, Evidence, Transcripts};
use super::answer::Answer;
use super::events::EventNames;
use super::payload::{self, Payload, Reading};
use super::reply::{Fields, Reply, fields};
use super::switches::Location;
use super::wiring::{Layout, Shells, Syntax, TIMEOUT, Wiring};
use crate::engine::Call;
use crate::rulebook::event::{Event, EventKind};
use crate::text::json;

const BEFORE_SHELL: &str = "beforeShellExecution";
const BEFORE_MCP: &str = "beforeMCPExecution";
const BEFORE_ANY_TOOL: &str = "preToolUse";

/// The shell is left to its own event, where the user can be asked. MCP calls are judged here as
/// well as on theirs, which names the server but does not fire in cloud agents.
const MATCHER: &str = "^(Write|Edit|StrReplace|Delete|Read|Grep|Fetch|MCP:.*)$";

pub const CLIENT: Client = Client {
    name: "cursor",
    title: "Cursor",
    is_default: false,
    project_variable: Some("CURSOR_PROJECT_DIR"),
    wiring: Wiring {
        folder: ".cursor",
        folder_variable: None,
        user_file: "hooks.json",
        project_files: &[".cursor/hooks.json"],
        takes_plugin: false,
        managed_files: &[
            Location::System("/etc/cursor/hooks.json"),
            Location::System("/Library/Application Support/Cursor/hooks.json"),
        ],
        switches: &[],
        file_switch: None,
        handler_switch: None,
        off_variables: &[],
        syntax: Syntax::WIDEST,
        layout: Layout::Flat,
        typed_keys: &[],
        handler,
        earlier_matcher: Some("^(Write|Edit|StrReplace|Delete|Read|Grep)$"),
        shells: Shells::USUAL,
        project_hooks_need_trust: true,
        next_step: "Trust the workspace in Cursor. \
                    This adapter follows Cursor's SDK and has not been run in it.",
        user_hooks_need_approval: false,
    },
    events: EventNames::Own(&[
        (Event::SessionStart, "sessionStart"),
        (Event::UserPromptSubmit, "beforeSubmitPrompt"),
        (Event::PreToolUse, BEFORE_SHELL),
        (Event::PreToolUse, BEFORE_MCP),
        (Event::PreToolUse, BEFORE_ANY_TOOL),
        (Event::PostToolUse, "postToolUse"),
        (Event::PostToolUseFailure, "postToolUseFailure"),
        (Event::Stop, "stop"),
        (Event::SubagentStop, "subagentStop"),
        (Event::SessionEnd, "sessionEnd"),
        (Event::PreCompact, "preCompact"),
    ]),
    // Before an MCP call it only tests for `deny`, so an `ask` would run.
    asking: Asking::On(&[BEFORE_SHELL]),
    transcripts: Transcripts::Unsupported,
    evidence,
    read,
    reply,
    decision_pointer: "/permission",
    announce,
};

/// The share of its timeout within which a command has surely ended. Two clocks measure them.
const SURELY_IN_TIME: f64 = 0.95;
/// A payload's count of held stops is cut to this, so that adding to it never overflows.
const MOST_HELD: u64 = 1000;

/// Its names for the keys of a payload, each with Claude Code's.
const PAYLOAD_KEYS: [(&str, &str); 2] = [
    ("conversation_id", "session_id"),
    ("subagent_type", "agent_type"),
];

fn announce(command: &str, folder: &str) -> Value {
    json!({
        "hook_event_name": BEFORE_SHELL,
        "conversation_id": "",
        "cwd": folder,
        "command": command,
    })
}

fn handler(command: &str, wire_event: &str) -> Value {
    match wire_event {
        BEFORE_SHELL | BEFORE_MCP => {
            json!({ "command": command, "timeout": TIMEOUT, "failClosed": true })
        }
        BEFORE_ANY_TOOL => json!({
            "command": command,
            "timeout": TIMEOUT,
            "failClosed": true,
            "matcher": MATCHER,
        }),
        _ => json!({ "command": command, "timeout": TIMEOUT }),
    }
}

fn evidence(payload: &Payload) -> Evidence {
    let own_keys = ["cursor_version", "conversation_id", "workspace_roots"];
    if payload::has_any_key(payload, &own_keys) {
        Evidence::OwnName
    } else {
        Evidence::None
    }
}

fn read(mut payload: Payload, wire_event: Option<&str>) -> Reading {
    payload::rename_keys(&mut payload, &PAYLOAD_KEYS);
    payload::parse_string_input(&mut payload);
    mend_folders(&mut payload);
    let exited_with_zero = exit_code(&payload) == Some(0);
    let ended_in_time = ended_in_time(&payload);

    let mut reading = Reading::new(payload, wire_event, &CLIENT.events);
    let call = &mut reading.call;
    match reading.wire_event.as_str() {
        "beforeReadFile" => make_file_call(call, Event::PreToolUse, "Read"),
        "afterFileEdit" => make_file_call(call, Event::PostToolUse, "Edit"),
        _ => {}
    }
    call.tools.extend(mcp_name(call, &reading.wire_event));
    call.succeeded = call.event == Event::PostToolUse && exited_with_zero && ended_in_time;
    call.in_background = call.event == Event::PostToolUse && !ended_in_time;
    if let Some(count) = call.scalars.get("loop_count").and_then(Value::as_u64) {
        call.held = count.min(MOST_HELD) as u32;
    }
    reading.machine_made = was_cut_short(call) || payload::is_our_own_prompt(call);
    reading
}

/// A `cwd` may be empty, which stands for the workspace, and either may be spelt `/c:/project`.
fn mend_folders(payload: &mut Payload) {
    let workspace = payload.get("workspace_roots").and_then(|all| all.get(0));
    let stated = payload.get("cwd").filter(|folder| *folder != "");
    if let Some(folder) = stated.or(workspace).and_then(Value::as_str) {
        let folder = payload::without_slash_before_drive(folder).to_owned();
        payload.insert("cwd".to_owned(), folder.into());
    }
    let input = payload.get_mut("tool_input");
    if let Some(Value::String(folder)) = input.and_then(|input| input.get_mut("cwd")) {
        *folder = payload::without_slash_before_drive(folder).to_owned();
    }
}

/// A command that outlasts its timeout goes on in the background, and is reported with the exit
/// code 0. Both times are in milliseconds.
fn ended_in_time(payload: &Payload) -> bool {
    let timeout = payload::nested(payload, "tool_input", "timeout").and_then(Value::as_f64);
    let duration = payload.get("duration").and_then(Value::as_f64);
    duration
        .zip(timeout)
        .is_some_and(|(duration, timeout)| duration < timeout * SURELY_IN_TIME)
}

/// A tool's output is a string of JSON, such as `"{\"exitCode\": 0}"`.
fn exit_code(payload: &Payload) -> Option<i64> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Output {
        exit_code: i64,
    }
    let output: Output = json::parse(payload.get("tool_output")?.as_str()?).ok()?;
    Some(output.exit_code)
}

/// Turns an event that names only a file into the call of a tool.
fn make_file_call(call: &mut Call, event: Event, tool: &str) {
    call.event = event;
    call.tools = vec![tool.to_owned()];
    call.input = json!({ "file_path": call.scalar("file_path") });
}

/// An MCP tool is named `MCP:search` on the events for any tool, and `search` on its own event.
fn mcp_name(call: &Call, wire_event: &str) -> Option<String> {
    let name = call.tools.first()?;
    let tool = match name.strip_prefix("MCP:") {
        Some(tool) => tool,
        None if wire_event == BEFORE_MCP => name,
        None => return None,
    };
    let server = call.scalar("mcp_server_name").unwrap_or("cursor");
    Some(payload::mcp_name(server, tool))
}

/// Whether this is a stop that the agent did not choose, as after an abort or an error.
fn was_cut_short(call: &Call) -> bool {
    call.kind() == EventKind::Stop
        && call
            .scalar("status")
            .is_some_and(|status| status != "completed")
}

fn reply(event: Event, wire_event: &str, answer: &Answer) -> Reply {
    let text = answer.whole_text();
    let object = match event.kind() {
        EventKind::Gate => permission_fields(wire_event, answer),
        EventKind::Stop => fields([("followup_message", &text)]),
        EventKind::Veto if answer.refuses() => {
            let mut object = fields([("user_message", &text)]);
            object.insert("continue".to_owned(), false.into());
            object
        }
        _ => fields([("additional_context", &text)]),
    };
    // A permission hook that prints no JSON counts as failed, so an empty object is printed too.
    Reply {
        json: Some(object.into()),
        ..Reply::default()
    }
}

fn permission_fields(wire_event: &str, answer: &Answer) -> Fields {
    let text = answer.whole_text();
    // Of a refusal, the SDK gives the model only `user_message`.
    let for_user = if answer.refuses() {
        &text
    } else if answer.reason.is_empty() {
        &answer.notice
    } else {
        &answer.reason
    };
    let takes_context = wire_event == BEFORE_ANY_TOOL && !answer.refuses();
    let context = if takes_context { &answer.context } else { "" };
    fields([
        ("additional_context", context),
        ("permission", answer.permission()),
        ("user_message", for_user),
        ("agent_message", &text),
    ])
}
