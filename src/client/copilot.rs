//! GitHub's Copilot CLI, through its own hooks file or through Claude Code's, which it also runs.

use serde_json::{Value, json};

use super::adapter::{Asking, Client, Evidence, Transcripts};
use super::answer::Answer;
use super::events::EventNames;
use super::payload::{self, Payload, Reading};
use super::reply::{Reply, blocking, fields, hook_specific};
use super::switches::{Location, Reach, Switch, is_true};
use super::wiring::{FolderVariable, Layout, Shells, Syntax, TIMEOUT, Wiring};
use crate::engine::Call;
use crate::rulebook::event::{Event, EventKind};

pub const CLIENT: Client = Client {
    name: "copilot",
    title: "Copilot CLI",
    is_default: false,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    wiring: Wiring {
        folder: ".copilot",
        folder_variable: Some(FolderVariable {
            name: "COPILOT_HOME",
            inside: "",
        }),
        user_file: "hooks/qpolicy.json",
        project_files: &[".github/hooks/qpolicy.json"],
        takes_plugin: false,
        managed_files: &[Location::SystemFolder("/etc/github-copilot/policy.d")],
        switches: &[Switch {
            keys: &["disableAllHooks"],
            is_off: is_true,
            files: &[
                Location::User("settings.json"),
                Location::Project(".claude/settings.json"),
                Location::Project(".claude/settings.local.json"),
                Location::Project(".github/copilot/settings.json"),
                Location::Project(".github/copilot/settings.local.json"),
            ],
            reach: Reach::Unmanaged,
        }],
        file_switch: Some("disableAllHooks"),
        handler_switch: None,
        off_variables: &[],
        syntax: Syntax::PLAIN,
        layout: Layout::Flat,
        typed_keys: &[],
        handler,
        earlier_matcher: None,
        shells: Shells {
            posix_key: "bash",
            powershell_key: "powershell",
            ..Shells::USUAL
        },
        project_hooks_need_trust: true,
        next_step: "Trust this folder in Copilot CLI. \
                    In an untrusted one it skips the hooks without a word.",
        user_hooks_need_approval: false,
    },
    events: EventNames::Own(&[
        (Event::SessionStart, "sessionStart"),
        (Event::UserPromptSubmit, "userPromptSubmitted"),
        (Event::PreToolUse, "preToolUse"),
        (Event::PostToolUse, "postToolUse"),
        (Event::PostToolUseFailure, "postToolUseFailure"),
        (Event::Stop, "agentStop"),
        (Event::SubagentStop, "subagentStop"),
        (Event::PermissionRequest, "permissionRequest"),
        (Event::SubagentStart, "subagentStart"),
        (Event::SessionEnd, "sessionEnd"),
        (Event::PreCompact, "preCompact"),
        (Event::Notification, "notification"),
    ]),
    asking: Asking::Always,
    transcripts: Transcripts::Unsupported,
    evidence,
    read,
    reply,
    decision_pointer: "/permissionDecision",
    announce,
};

/// Its names for the keys of a payload, each with Claude Code's.
const PAYLOAD_KEYS: [(&str, &str); 7] = [
    ("sessionId", "session_id"),
    ("toolName", "tool_name"),
    ("toolArgs", "tool_input"),
    ("toolInput", "tool_input"),
    ("transcriptPath", "transcript_path"),
    ("agentName", "agent_type"),
    ("toolResult", "tool_result"),
];

/// Its names for the arguments of its own tools, each with Claude Code's.
const ARGUMENT_KEYS: [(&str, &str); 4] = [
    ("path", "file_path"),
    ("file_text", "content"),
    ("old_str", "old_string"),
    ("new_str", "new_string"),
];

/// The first of these keys that a payload has gives its event away.
const EVENT_BY_KEY: [(&str, &str); 7] = [
    ("tool_result", "postToolUse"),
    ("error", "postToolUseFailure"),
    ("tool_name", "preToolUse"),
    ("stopReason", "agentStop"),
    ("source", "sessionStart"),
    ("prompt", "userPromptSubmitted"),
    ("reason", "sessionEnd"),
];

fn announce(command: &str, folder: &str) -> Value {
    json!({
        "sessionId": "",
        "cwd": folder,
        "toolName": "bash",
        "toolArgs": { "command": command },
    })
}

/// Its payloads name no event, so the command does.
fn handler(command: &str, wire_event: &str) -> Value {
    json!({
        "type": "command",
        "bash": format!("{command} --event {wire_event}"),
        "timeoutSec": TIMEOUT,
    })
}

fn evidence(payload: &Payload) -> Evidence {
    if payload::has_any_key(payload, &["sessionId", "toolName"]) {
        Evidence::OwnName
    } else if has_its_claude_format(payload) {
        Evidence::SharedKey
    } else {
        Evidence::None
    }
}

/// In Claude Code's format it adds a `timestamp`, and leaves out keys that Claude Code sends.
pub fn has_its_claude_format(payload: &Payload) -> bool {
    payload.contains_key("timestamp") && !payload.contains_key("prompt_id")
}

/// Whether this is surely Copilot CLI, running an entry in Claude Code's settings.
///
/// That entry may then stay silent, so one sign is not enough. Claude Code could start to send a
/// `timestamp`, and it inherits the variable when Copilot CLI starts it.
fn is_surely_borrowed(payload: &Payload) -> bool {
    payload.contains_key("hook_event_name")
        && has_its_claude_format(payload)
        && !payload::has_any_key(payload, &["tool_use_id", "permission_mode"])
        && std::env::var_os("COPILOT_CLI").is_some()
}

fn read(mut payload: Payload, wire_event: Option<&str>) -> Reading {
    let borrowed = is_surely_borrowed(&payload);
    payload::rename_keys(&mut payload, &PAYLOAD_KEYS);
    payload::parse_string_input(&mut payload);
    let wire_event = match wire_event {
        None | Some("") => infer_event(&payload).to_owned(),
        Some(name) => name.to_owned(),
    };
    let exit_code = exit_code(&payload);
    let exited_with_zero = exit_code == Some("0");
    let has_exited = exit_code.is_some();
    let result_type = result_text(&payload, ["resultType", "result_type"]);
    let failed =
        exit_code.is_some_and(|code| code != "0") || !matches!(result_type, "" | "success");

    let mut reading = Reading::new(payload, Some(&wire_event), &CLIENT.events);
    let call = &mut reading.call;
    translate_tool(call);
    if call.kind() == EventKind::After && failed {
        call.event = Event::PostToolUseFailure;
    }
    call.succeeded = call.event == Event::PostToolUse && exited_with_zero;
    call.in_background = call.event == Event::PostToolUse && !has_exited;
    reading.machine_made = payload::is_our_own_prompt(call);
    reading.borrowed = borrowed;
    reading
}

fn infer_event(payload: &Payload) -> &str {
    if let Some(name) = payload.get("hookName").and_then(Value::as_str) {
        return name;
    }
    EVENT_BY_KEY
        .into_iter()
        .find(|(key, _)| payload.contains_key(*key))
        .map_or("notification", |(_, event)| event)
}

/// A text in the tool's result, whose key is spelt differently in the two formats.
fn result_text<'a>(payload: &'a Payload, spellings: [&str; 2]) -> &'a str {
    spellings
        .into_iter()
        .find_map(|key| payload::nested(payload, "tool_result", key)?.as_str())
        .unwrap_or("")
}

/// A command's exit code is only given in the last line of its output, which ends in
/// `exit code 1>`.
fn exit_code(payload: &Payload) -> Option<&str> {
    let output = result_text(payload, ["textResultForLlm", "text_result_for_llm"]);
    let last_line = output.trim_end().lines().next_back()?;
    let (_, code) = last_line.strip_suffix('>')?.rsplit_once("exit code ")?;
    Some(code)
}

/// Gives the tool and its arguments the names that rules use. The arguments of an MCP tool, which
/// is named `SERVER-TOOL`, are the server's own and stay as they are.
fn translate_tool(call: &mut Call) {
    let mcp_names = match call.tools.first() {
        Some(name) => payload::possible_mcp_names(name, '-'),
        None => Vec::new(),
    };
    match &mut call.input {
        Value::String(patch) if patch.contains("*** Begin Patch") => {
            call.input = json!({ "command": patch });
            call.tools = vec!["apply_patch".to_owned()];
        }
        Value::Object(arguments) if mcp_names.is_empty() => {
            payload::replace_keys(arguments, &ARGUMENT_KEYS);
        }
        _ => call.tools.extend(mcp_names),
    }
}

/// It loses the reason of an exit status 2, so every reply is JSON. It also loses nested context
/// on most events, so fields are sent both at the top and nested.
fn reply(event: Event, wire_event: &str, answer: &Answer) -> Reply {
    let mut top = match event.kind() {
        EventKind::Gate => fields([
            ("permissionDecision", answer.permission()),
            ("permissionDecisionReason", &answer.reason),
            ("additionalContext", &answer.context),
        ]),
        _ if answer.refuses() && event == Event::PermissionRequest => {
            let denial = fields([("behavior", "deny"), ("message", &answer.reason)]);
            return Reply::json(denial, &answer.notice);
        }
        kind if answer.refuses() || kind == EventKind::Stop => {
            return Reply::json(blocking(&answer.whole_text()), &answer.notice);
        }
        _ => fields([("additionalContext", &answer.context)]),
    };
    // A failed command arrives as `postToolUse`, and the reply must name the event that was sent.
    let event_sent = CLIENT.event(wire_event);
    top.extend(hook_specific(event_sent.name(), top.clone()));
    Reply::json(top, &answer.notice)
}
