//! Claude Code, whose names the rulebook uses.

use serde_json::{Value, json};

use super::adapter::{Asking, Client, Evidence, Transcripts};
use super::answer::Answer;
use super::events::EventNames;
use super::payload::{Payload, Reading, nested};
use super::reply::{Fields, Reply, blocking, fields, hook_specific};
use super::switches::{Location, Reach, Switch, is_true, is_yes};
use super::wiring::{FolderVariable, JsonType, Layout, Shells, Syntax, TIMEOUT, Wiring};
use crate::engine::Call;
use crate::rulebook::Decision;
use crate::rulebook::event::{Event, EventKind};

pub const CLIENT: Client = Client {
    name: "claude",
    title: "Claude Code",
    is_default: true,
    project_variable: Some("CLAUDE_PROJECT_DIR"),
    wiring: Wiring {
        folder: ".claude",
        folder_variable: Some(FolderVariable {
            name: "CLAUDE_CONFIG_DIR",
            inside: "",
        }),
        user_file: "settings.json",
        project_files: &[".claude/settings.json", ".claude/settings.local.json"],
        takes_plugin: false,
        managed_files: &MANAGED,
        switches: &SWITCHES,
        file_switch: None,
        handler_switch: None,
        off_variables: &["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"],
        syntax: Syntax {
            bom: true,
            ..Syntax::PLAIN
        },
        layout: Layout::Grouped,
        typed_keys: &[
            ("permissions", JsonType::Object),
            ("env", JsonType::Object),
            ("disableAllHooks", JsonType::Boolean),
            ("model", JsonType::String),
            ("cleanupPeriodDays", JsonType::Number),
        ],
        handler,
        earlier_matcher: None,
        shells: Shells {
            label_key: Some("statusMessage"),
            prefers_git_bash: true,
            ..Shells::USUAL
        },
        project_hooks_need_trust: false,
        next_step: "Start Claude Code in this folder: from a subfolder it skips the project's \
                    settings.",
        user_hooks_need_approval: false,
    },
    events: EventNames::All,
    asking: Asking::Always,
    transcripts: Transcripts::ByProject("projects"),
    // The others copy its format, so its payloads are those that speak for nobody else.
    evidence: |_| Evidence::None,
    read,
    reply,
    decision_pointer: "/hookSpecificOutput/permissionDecision",
    announce,
};

const MANAGED: [Location; 6] = [
    Location::System("/etc/claude-code/managed-settings.json"),
    Location::SystemFolder("/etc/claude-code/managed-settings.d"),
    Location::System("/Library/Application Support/ClaudeCode/managed-settings.json"),
    Location::SystemFolder("/Library/Application Support/ClaudeCode/managed-settings.d"),
    Location::System("C:/Program Files/ClaudeCode/managed-settings.json"),
    Location::SystemFolder("C:/Program Files/ClaudeCode/managed-settings.d"),
];

const SWITCHES: [Switch; 6] = [
    // Only the user's file counts for the two variables. `CLAUDE_CODE_SIMPLE` in a project's
    // `settings.local.json` was seen to leave the hooks on.
    Switch {
        keys: &["env.CLAUDE_CODE_SIMPLE"],
        is_off: is_yes,
        files: &[Location::User("settings.json")],
        reach: Reach::Unmanaged,
    },
    Switch {
        keys: &["env.CLAUDE_CODE_SAFE_MODE"],
        is_off: is_yes,
        files: &[Location::User("settings.json")],
        reach: Reach::Unmanaged,
    },
    Switch {
        keys: &["disableAllHooks"],
        is_off: is_true,
        files: &MANAGED,
        reach: Reach::All,
    },
    Switch {
        keys: &["disableAllHooks"],
        is_off: is_true,
        files: &[
            Location::User("settings.json"),
            Location::Project(".claude/settings.json"),
            Location::Project(".claude/settings.local.json"),
        ],
        reach: Reach::Unmanaged,
    },
    Switch {
        keys: &["allowManagedHooksOnly"],
        is_off: is_true,
        files: &MANAGED,
        reach: Reach::Unmanaged,
    },
    Switch {
        keys: &["strictPluginOnlyCustomization"],
        // It is `true`, or lists the things that only plugins may bring.
        is_off: |value| match value {
            Value::Array(locked) => locked.iter().any(|thing| thing == "hooks"),
            other => other != false,
        },
        files: &MANAGED,
        reach: Reach::UnmanagedSettings,
    },
];

/// On any other event, context is a schema error that voids the reply.
const EVENTS_WITH_CONTEXT: [Event; 11] = [
    Event::PreToolUse,
    Event::PostToolUse,
    Event::PostToolUseFailure,
    Event::UserPromptSubmit,
    Event::SessionStart,
    Event::Stop,
    Event::SubagentStop,
    Event::SubagentStart,
    Event::PostToolBatch,
    Event::UserPromptExpansion,
    Event::Setup,
];

const EVENTS_REFUSED_BY_STATUS: [Event; 3] = [
    Event::TaskCreated,
    Event::TaskCompleted,
    Event::TeammateIdle,
];

pub fn announce(command: &str, folder: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse",
        "cwd": folder,
        "tool_name": "Bash",
        "tool_input": { "command": command },
    })
}

/// Only a tool call is refused when the hook fails. To refuse every prompt would lock the user out,
/// and Codex would try a refused stop for ever.
pub fn handler(command: &str, wire_event: &str) -> Value {
    if Event::parse(wire_event).map(Event::kind) == Some(EventKind::Gate) {
        json!({ "type": "command", "command": command, "timeout": TIMEOUT, "onFailure": "block" })
    } else {
        json!({ "type": "command", "command": command, "timeout": TIMEOUT })
    }
}

fn read(payload: Payload, wire_event: Option<&str>) -> Reading {
    let doubtful = success_is_doubtful(&payload);
    let in_background = nested(&payload, "tool_response", "backgroundTaskId").is_some();
    let mut reading = Reading::new(payload, wire_event, &CLIENT.events);
    let call = &mut reading.call;
    call.succeeded = call.event == Event::PostToolUse && !doubtful;
    call.in_background = in_background;
    call.folder_follows = call.kind() == EventKind::After;
    reading.machine_made = is_internal(call);
    reading
}

/// A command is reported as a success also when it was moved to the background, or when its
/// failure was explained away, as that of a `grep` that finds nothing is.
fn success_is_doubtful(payload: &Payload) -> bool {
    [
        "interrupted",
        "backgroundTaskId",
        "returnCodeInterpretation",
    ]
    .into_iter()
    .filter_map(|key| nested(payload, "tool_response", key))
    .any(|value| value != false)
}

/// Whether Claude Code raised the event for its own ends: a prompt that reports on a background
/// task, or the stop of a subagent that has no type.
fn is_internal(call: &Call) -> bool {
    match call.event {
        Event::UserPromptSubmit => call
            .scalar("prompt")
            .is_some_and(|prompt| prompt.trim_start().starts_with("<task-notification>")),
        Event::SubagentStop => call.scalar("agent_type") == Some(""),
        _ => false,
    }
}

pub fn reply(event: Event, _wire_event: &str, answer: &Answer) -> Reply {
    let (context, notice) = context_and_notice(event, answer);
    let mut top = Fields::new();
    let mut specific = Fields::new();
    match event.kind() {
        EventKind::Gate if answer.decision == Some(Decision::Block) => {
            return Reply::exit_2(answer.whole_text());
        }
        EventKind::Gate => {
            specific = fields([
                ("permissionDecision", answer.permission()),
                ("permissionDecisionReason", &answer.reason),
            ]);
        }
        _ if !answer.refuses() => {}
        _ if EVENTS_REFUSED_BY_STATUS.contains(&event) => {
            return Reply::exit_2(answer.whole_text());
        }
        _ if event == Event::PermissionRequest => {
            let decision = json!({ "behavior": "deny", "message": answer.reason });
            specific.insert("decision".to_owned(), decision);
        }
        EventKind::Stop => return Reply::json(blocking(&answer.whole_text()), &notice),
        _ => top = blocking(&answer.reason),
    }
    specific.extend(fields([("additionalContext", context)]));
    top.extend(hook_specific(event.name(), specific));
    Reply::json(top, &notice)
}

/// Where the model can't be given the context, the user is shown it.
fn context_and_notice(event: Event, answer: &Answer) -> (&str, String) {
    if EVENTS_WITH_CONTEXT.contains(&event) {
        return (&answer.context, answer.notice.clone());
    }
    let both = format!("{}\n{}", answer.notice, answer.context);
    ("", both.trim().to_owned())
}
