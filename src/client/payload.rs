//! The steps of reading a payload that the clients share.

use serde_json::{Map, Value, json};

use super::events::EventNames;
use super::reason;
use crate::engine::Call;
use crate::rulebook::event::{Event, EventKind};
use crate::text::json;

/// The JSON object that a client sends to the hook.
pub type Payload = Map<String, Value>;

/// Gemini CLI and VS Code call a tool of an MCP server `mcp_SERVER_TOOL`.
pub const MCP_PREFIX: &str = "mcp_";
/// A tool's name is split at no more places than this, so that a long one stays cheap.
const MOST_MCP_NAMES: usize = 16;

/// What an adapter makes of a payload. [`Request`](super::Request) describes the fields.
pub struct Reading {
    pub call: Call,
    pub wire_event: String,
    pub machine_made: bool,
    pub borrowed: bool,
}

impl Reading {
    /// Reads a payload that has Claude Code's keys. One with no event is taken for a tool call.
    pub fn new(mut payload: Payload, wire_event: Option<&str>, events: &EventNames) -> Self {
        let wire_event = wire_event
            .filter(|name| !name.is_empty())
            .unwrap_or(Event::PreToolUse.name());
        let event = events.event(wire_event);
        let input = take_input(&mut payload, event.kind());
        payload.retain(|_, value| !value.is_array() && !value.is_object());
        let stop_was_held = payload.get("stop_hook_active") == Some(&Value::Bool(true));
        let call = Call {
            event,
            tools: Vec::from_iter(tool_name(&payload, &input)),
            input,
            folder: non_empty_text(&payload, "cwd").map(str::to_owned),
            held: u32::from(stop_was_held),
            scalars: payload,
            ..Call::default()
        };
        Self {
            call,
            wire_event: wire_event.to_owned(),
            machine_made: false,
            borrowed: false,
        }
    }
}

/// Takes out the tool's input. A shell command may also stand alone, as in `{"command": "ls"}`.
fn take_input(payload: &mut Payload, kind: EventKind) -> Value {
    if let Some(input) = payload.swap_remove("tool_input") {
        return input;
    }
    match (kind, payload.get("command")) {
        (EventKind::Gate | EventKind::After, Some(command)) => json!({ "command": command }),
        _ => Value::Null,
    }
}

fn tool_name(payload: &Payload, input: &Value) -> Option<String> {
    match non_empty_text(payload, "tool_name") {
        Some(name) => Some(name.to_owned()),
        None if input.get("command").is_some() => Some("Bash".to_owned()),
        None => None,
    }
}

fn non_empty_text<'a>(payload: &'a Payload, key: &str) -> Option<&'a str> {
    payload.get(key)?.as_str().filter(|text| !text.is_empty())
}

/// The value of `inner` in the object at `outer`, unless it is null.
pub fn nested<'a>(payload: &'a Payload, outer: &str, inner: &str) -> Option<&'a Value> {
    payload
        .get(outer)?
        .get(inner)
        .filter(|value| !value.is_null())
}

pub fn has_any_key(payload: &Payload, keys: &[&str]) -> bool {
    keys.iter().any(|key| payload.contains_key(*key))
}

/// Whether a prompt is our own text. Some clients hand the reason for a held stop back as a prompt.
pub fn is_our_own_prompt(call: &Call) -> bool {
    call.event == Event::UserPromptSubmit && call.scalar("prompt").is_some_and(reason::holds_stop)
}

/// Gives keys Claude Code's names, from pairs of the client's name and that one.
pub fn rename_keys(object: &mut Payload, names: &[(&str, &str)]) {
    for (theirs, ours) in names {
        if !object.contains_key(*ours)
            && let Some(value) = object.swap_remove(*theirs)
        {
            object.insert((*ours).to_owned(), value);
        }
    }
}

/// The same for a tool's arguments, where the client's name wins. Given both `file_text` and
/// `content`, Copilot's tool writes the `file_text`, so that is what rules must see.
pub fn replace_keys(object: &mut Payload, names: &[(&str, &str)]) {
    for (theirs, ours) in names {
        if let Some(value) = object.swap_remove(*theirs) {
            object.insert((*ours).to_owned(), value);
        }
    }
}

/// Parses a tool's input that was sent as a string of JSON, such as `"{\"command\": \"ls\"}"`.
pub fn parse_string_input(payload: &mut Payload) {
    if let Some(input) = payload.get_mut("tool_input")
        && let Some(text) = input.as_str()
        && let Ok(object) = json::parse(text)
    {
        *input = Value::Object(object);
    }
}

/// Editors give a path on Windows as it stands in a URI: `/c:/project` is `c:/project`.
pub fn without_slash_before_drive(path: &str) -> &str {
    match path.as_bytes() {
        [b'/', drive, b':'] | [b'/', drive, b':', b'/' | b'\\', ..]
            if drive.is_ascii_alphabetic() =>
        {
            path.get(1..).unwrap_or(path)
        }
        _ => path,
    }
}

/// The rulebook's name for a tool of an MCP server.
pub fn mcp_name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}

/// Every name that `SERVER-TOOL` could stand for, since either part may hold the separator.
pub fn possible_mcp_names(name: &str, separator: char) -> Vec<String> {
    let mut names = Vec::new();
    for (at, _) in name.match_indices(separator).take(MOST_MCP_NAMES) {
        if let (Some(server), Some(tool)) = (name.get(..at), name.get(at + 1..)) {
            names.push(mcp_name(server, tool));
        }
    }
    names
}

/// Gives a call of `mcp_wiki_search` the name `mcp__wiki__search` too.
pub fn add_prefixed_mcp_names(call: &mut Call) {
    let tool = call.tools.first();
    if let Some(name) = tool.and_then(|name| name.strip_prefix(MCP_PREFIX)) {
        call.tools.extend(possible_mcp_names(name, '_'));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn payload(value: Value) -> Payload {
        serde_json::from_value(value).unwrap()
    }

    #[test]
    fn a_command_alone_is_a_call_of_bash() {
        let call = Reading::new(payload(json!({ "command": "ls" })), None, &EventNames::All).call;
        assert_eq!(
            (call.event, call.tools, call.input),
            (
                Event::PreToolUse,
                vec!["Bash".to_owned()],
                json!({ "command": "ls" })
            )
        );
    }

    #[test]
    fn renaming_never_replaces_a_key() {
        let mut object = payload(json!({ "a": 1, "b": 2, "B": 3 }));
        rename_keys(&mut object, &[("a", "A"), ("b", "B")]);
        assert_eq!(object, payload(json!({ "A": 1, "b": 2, "B": 3 })));
    }

    #[test]
    fn an_mcp_name_is_split_at_each_separator() {
        assert_eq!(
            possible_mcp_names("my-wiki-search", '-'),
            ["mcp__my__wiki-search", "mcp__my-wiki__search"]
        );
    }
}
