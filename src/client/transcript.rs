//! The tool calls in a JSON Lines file: a transcript of Claude Code or Codex, recorded payloads,
//! or cases.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::adapter::Transcripts;
use super::{code_mode, registry, request};
use crate::engine::Call;
use crate::host::stdin::without_boms;
use crate::rulebook::event::EventKind;
use crate::text::{json, typed};

/// Where the clients keep the transcripts that may be about `root`.
pub fn folders(root: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for client in registry::ALL.into_iter().rev() {
        let Some(user_folder) = client.wiring.user_folder() else {
            continue;
        };
        match client.transcripts {
            Transcripts::ByProject(name) => {
                folders.extend(project_folders(&user_folder.join(name), root));
            }
            Transcripts::Together(name) if user_folder.join(name).is_dir() => {
                folders.push(user_folder.join(name));
            }
            Transcripts::Together(_) | Transcripts::Unsupported => {}
        }
    }
    folders
}

/// The folders in `parent` for `root` and what is below it. That of `/src/app` is `-src-app`.
fn project_folders(parent: &Path, root: &Path) -> Vec<PathBuf> {
    let prefix = root
        .to_string_lossy()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let Ok(entries) = parent.read_dir() else {
        return Vec::new();
    };
    entries
        .flatten()
        .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
        .map(|entry| entry.path())
        .collect()
}

/// Reads one file, line by line.
#[derive(Default)]
pub struct Transcript {
    /// The folder that the session began in.
    pub start: Option<String>,
    /// The folder that was named last.
    folder: Option<String>,
    /// The session that was named last.
    pub session: Option<String>,
    /// The time of the last line, if it has one.
    pub time: Option<Timestamp>,
}

/// A call that a line tells of.
pub enum Recorded {
    Call(Call),
    /// It may stand both in its parent's transcript and in its own, with the same `identity`.
    BySubagent {
        call: Call,
        identity: u64,
    },
    /// Its input is damaged, or was computed by a script.
    Unreadable,
}

impl From<Option<Call>> for Recorded {
    fn from(call: Option<Call>) -> Self {
        call.map_or(Self::Unreadable, Self::Call)
    }
}

impl Transcript {
    /// The calls in the next line, or `None` if it is not JSON.
    pub fn calls(&mut self, line: &[u8]) -> Option<Vec<Recorded>> {
        let record = json::parse(without_boms(line)).ok()?;
        if let Some(folder) = folder_of(&record) {
            self.start.get_or_insert_with(|| folder.to_owned());
            self.folder = Some(folder.to_owned());
        }
        if let Some(session) = session_of(&record) {
            self.session = Some(session.to_owned());
        }
        self.time = text(&record, "timestamp").and_then(|time| time.parse().ok());
        let mut calls = calls_in(record, line);
        for recorded in &mut calls {
            if let Recorded::Call(call) | Recorded::BySubagent { call, .. } = recorded {
                call.folder.clone_from(&self.folder);
            }
        }
        Some(calls)
    }
}

fn folder_of(record: &Value) -> Option<&str> {
    record
        .get("cwd")
        .or_else(|| record.get("payload")?.get("cwd"))?
        .as_str()
}

fn session_of(record: &Value) -> Option<&str> {
    match text(record, "type") {
        Some("session_meta") => text(record.get("payload")?, "id"),
        _ => text(record, "sessionId").or(text(record, "session_id")),
    }
}

fn calls_in(mut record: Value, line: &[u8]) -> Vec<Recorded> {
    if let Some(command) = text(&record, "command") {
        return vec![Recorded::Call(Call::shell(command))];
    }
    if record.get("tool_input").is_some() || record.get("toolArgs").is_some() {
        return Vec::from_iter(payload_call(line));
    }
    // Claude Code wraps each record of a subagent in a `progress` record of its parent.
    let is_progress = text(&record, "type") == Some("progress");
    let by_subagent = is_progress || record.get("isSidechain") == Some(&Value::Bool(true));
    for place in ["/message", "/data/message/message", "/data/message"] {
        if let Some(Value::Array(blocks)) = record.pointer_mut(&format!("{place}/content")) {
            blocks.retain(|block| text(block, "type") == Some("tool_use"));
            let read = if by_subagent {
                subagent_call
            } else {
                claude_call
            };
            return blocks.iter_mut().map(read).collect();
        }
    }
    record.get("payload").map(codex_calls).unwrap_or_default()
}

/// The call in a hook's payload, if it was sent before the call.
fn payload_call(line: &[u8]) -> Option<Recorded> {
    match request::read(line, None, None) {
        Ok(request) if request.call.kind() == EventKind::Gate => Some(Recorded::Call(request.call)),
        Ok(_) => None,
        Err(_) => Some(Recorded::Unreadable),
    }
}

/// Reads a block such as `{"type": "tool_use", "name": "Bash", "input": {"command": "ls"}}`.
fn claude_call(block: &mut Value) -> Recorded {
    let input = block.get_mut("input").map(Value::take);
    match (text(block, "name"), input) {
        (Some(name), Some(input)) => Recorded::Call(Call::tool(name, input)),
        _ => Recorded::Unreadable,
    }
}

fn subagent_call(block: &mut Value) -> Recorded {
    let (call, id) = match (claude_call(block), text(block, "id")) {
        (Recorded::Call(call), Some(id)) => (call, id),
        (recorded, _) => return recorded,
    };
    let mut hasher = DefaultHasher::new();
    (id, call.input.to_string()).hash(&mut hasher);
    let identity = hasher.finish();
    Recorded::BySubagent { call, identity }
}

fn codex_calls(item: &Value) -> Vec<Recorded> {
    let input = match (text(item, "type"), text(item, "name"), text(item, "input")) {
        (Some("custom_tool_call"), Some("exec"), Some(script)) => return scripted_calls(script),
        (Some("custom_tool_call"), _, input) => input.map(|input| json!({ "command": input })),
        (Some("function_call"), ..) => {
            text(item, "arguments").and_then(|json| json::parse(json).ok())
        }
        (Some("local_shell_call"), ..) => item.get("action").cloned(),
        _ => return Vec::new(),
    };
    vec![input.map(|input| codex_call(item, input)).into()]
}

fn scripted_calls(script: &str) -> Vec<Recorded> {
    let as_call = |(name, argument): (&str, Value)| match argument {
        // `apply_patch` takes plain text.
        Value::String(text) => Call::tool(name, json!({ "command": text })),
        input => Call::tool(name, input),
    };
    let calls = code_mode::calls(script).into_iter();
    calls.map(|call| call.map(as_call).into()).collect()
}

fn codex_call(item: &Value, mut input: Value) -> Call {
    // Its older shell tools take an argv, such as `["bash", "-lc", "ls"]`.
    if let Some(command) = input.get_mut("command")
        && let Some(words) = command.as_array()
    {
        *command = typed(words.iter().filter_map(Value::as_str)).into();
    }
    let name = text(item, "name").unwrap_or("shell");
    let name = match text(item, "namespace") {
        Some(server) if server.starts_with("mcp__") => {
            format!("{}__{name}", server.trim_end_matches('_'))
        }
        _ => name.to_owned(),
    };
    Call {
        shell_varies: true,
        ..Call::tool(&name, input)
    }
}

fn text<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    object.get(key)?.as_str()
}
