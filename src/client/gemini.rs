//! Gemini CLI. It only obeys a top-level decision, and hangs on `ask` when headless.

use serde_json::{Value, json};

use super::adapter::{Asking, Client, Evidence, Transcripts};
use super::answer::Answer;
use super::events::EventNames;
use super::payload::{self, Payload, Reading, nested};
use super::reply::{Reply, blocking, fields, hook_specific};
use super::switches::{Handler, HandlerSwitch, Location, Reach, Switch, is_false};
use super::wiring::{FolderVariable, Layout, Shells, Syntax, TIMEOUT, Wiring};
use crate::rulebook::event::{Event, EventKind};

pub const CLIENT: Client = Client {
    name: "gemini",
    title: "Gemini CLI",
    is_default: false,
    project_variable: Some("GEMINI_PROJECT_DIR"),
    wiring: Wiring {
        folder: ".gemini",
        folder_variable: Some(FolderVariable {
            name: "GEMINI_CLI_HOME",
            inside: ".gemini",
        }),
        user_file: "settings.json",
        project_files: &[".gemini/settings.json"],
        takes_plugin: false,
        managed_files: &[SYSTEM_DEFAULTS, SYSTEM_SETTINGS],
        switches: &[Switch {
            keys: &["hooksConfig.enabled", "hooks.enabled"],
            is_off: is_false,
            files: &SETTINGS,
            reach: Reach::All,
        }],
        file_switch: None,
        handler_switch: Some(HandlerSwitch {
            key: "hooksConfig.disabled",
            files: &SETTINGS,
            is_off: is_disabled,
        }),
        off_variables: &[],
        syntax: Syntax {
            comments: true,
            ..Syntax::PLAIN
        },
        layout: Layout::Grouped,
        typed_keys: &[],
        handler,
        earlier_matcher: None,
        shells: Shells {
            label_key: Some("name"),
            always_start_in_project: true,
            ..Shells::USUAL
        },
        project_hooks_need_trust: true,
        next_step: "Trust this folder in Gemini CLI, and start it here. \
                    It runs no project hook in an untrusted folder.",
        user_hooks_need_approval: false,
    },
    // `PreCompress` is left out, as it fires before every request to the model.
    events: EventNames::Own(&[
        (Event::SessionStart, "SessionStart"),
        (Event::UserPromptSubmit, "BeforeAgent"),
        (Event::PreToolUse, "BeforeTool"),
        (Event::PostToolUse, "AfterTool"),
        (Event::Stop, "AfterAgent"),
        (Event::SessionEnd, "SessionEnd"),
        (Event::Notification, "Notification"),
    ]),
    asking: Asking::Never,
    transcripts: Transcripts::Unsupported,
    evidence,
    read,
    reply,
    decision_pointer: "/decision",
    announce,
};

const SYSTEM_DEFAULTS: Location = Location::SystemUnlessSet(
    "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
    &[
        "/etc/gemini-cli/system-defaults.json",
        "/Library/Application Support/GeminiCli/system-defaults.json",
        "C:/ProgramData/gemini-cli/system-defaults.json",
    ],
);
const SYSTEM_SETTINGS: Location = Location::SystemUnlessSet(
    "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
    &[
        "/etc/gemini-cli/settings.json",
        "/Library/Application Support/GeminiCli/settings.json",
        "C:/ProgramData/gemini-cli/settings.json",
    ],
);
const SETTINGS: [Location; 4] = [
    SYSTEM_DEFAULTS,
    Location::User("settings.json"),
    Location::Project(".gemini/settings.json"),
    SYSTEM_SETTINGS,
];

const SHELL_TOOL: &str = "run_shell_command";
/// How many lines at the end of a command's output may be Gemini's report on how it ended.
const REPORT_LINES: usize = 6;

fn announce(command: &str, folder: &str) -> Value {
    json!({
        "hook_event_name": "BeforeTool",
        "cwd": folder,
        "tool_name": SHELL_TOOL,
        "tool_input": { "command": command },
    })
}

/// It counts a timeout in milliseconds.
fn handler(command: &str, _wire_event: &str) -> Value {
    json!({ "type": "command", "command": command, "timeout": TIMEOUT * 1000 })
}

/// It knows a handler by its name, or else by its command.
fn is_disabled(settings: &Value, handler: &Handler) -> bool {
    let name = handler.json.get("name").or(handler.json.get("command"));
    let disabled = settings
        .pointer("/hooksConfig/disabled")
        .and_then(Value::as_array);
    disabled
        .zip(name)
        .is_some_and(|(disabled, name)| disabled.contains(name))
}

fn evidence(payload: &Payload) -> Evidence {
    match payload.get("hook_event_name").and_then(Value::as_str) {
        Some("PreCompress") => Evidence::OwnName,
        Some(name) if name.starts_with("Before") || name.starts_with("After") => Evidence::OwnName,
        // Claude Code sends these without the timestamp, and Copilot CLI without the transcript.
        Some("SessionStart" | "SessionEnd" | "Notification")
            if payload.contains_key("timestamp") && payload.contains_key("transcript_path") =>
        {
            Evidence::Combination
        }
        _ => Evidence::None,
    }
}

fn read(mut payload: Payload, wire_event: Option<&str>) -> Reading {
    let stated_name = stated_mcp_name(&payload);
    let failed = has_failed(&payload);
    let finished = has_finished(&payload);
    payload::rename_keys(
        &mut payload,
        &[("prompt_response", "last_assistant_message")],
    );

    let mut reading = Reading::new(payload, wire_event, &CLIENT.events);
    let call = &mut reading.call;
    match stated_name {
        Some(name) => call.tools.push(name),
        None => payload::add_prefixed_mcp_names(call),
    }
    if call.kind() == EventKind::After && failed {
        call.event = Event::PostToolUseFailure;
    }
    call.succeeded = call.event == Event::PostToolUse && finished;
    call.in_background = call
        .input
        .get("is_background")
        .is_some_and(|flag| flag == true);
    reading.machine_made = payload::is_our_own_prompt(call);
    reading
}

fn stated_mcp_name(payload: &Payload) -> Option<String> {
    let server = nested(payload, "mcp_context", "server_name")?.as_str()?;
    let tool = nested(payload, "mcp_context", "tool_name")?.as_str()?;
    Some(payload::mcp_name(server, tool))
}

/// What the model is told of a tool's result.
fn response_text(payload: &Payload) -> &str {
    nested(payload, "tool_response", "llmContent")
        .and_then(Value::as_str)
        .unwrap_or("")
}

fn has_failed(payload: &Payload) -> bool {
    if nested(payload, "tool_response", "error").is_some() {
        return true;
    }
    let is_shell = payload
        .get("tool_name")
        .is_some_and(|name| name == SHELL_TOOL);
    let mut last_lines = response_text(payload).lines().rev().take(REPORT_LINES);
    is_shell && last_lines.any(reports_failure)
}

fn reports_failure(line: &str) -> bool {
    let labels = ["Exit Code: ", "Signal: ", "Error: "];
    line != "Exit Code: 0" && labels.iter().any(|label| line.starts_with(label))
}

/// A command that was cancelled or sent to the background is reported in other words.
fn has_finished(payload: &Payload) -> bool {
    let in_background = payload
        .get("tool_input")
        .and_then(|input| input.get("is_background"))
        .is_some_and(|flag| flag != false);
    !in_background && response_text(payload).contains("Output: ")
}

fn reply(event: Event, wire_event: &str, answer: &Answer) -> Reply {
    let object = match event.kind() {
        EventKind::Gate if answer.refuses() => {
            fields([("decision", "deny"), ("reason", &answer.whole_text())])
        }
        kind if answer.refuses() || kind == EventKind::Stop => blocking(&answer.whole_text()),
        _ => hook_specific(wire_event, fields([("additionalContext", &answer.context)])),
    };
    Reply::json(object, &answer.notice)
}
