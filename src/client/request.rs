//! A payload, read into the same words for every client.

use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::adapter::Client;
use super::answer::{Answer, Audience};
use super::payload::Payload;
use super::pruned::Pruned;
use super::reply::Reply;
use super::{registry, shell, vscode};
use crate::engine::{Call, Verdict};
use crate::host::folders;
use crate::host::stdin::{MOST_BYTES, without_boms};
use crate::rulebook::event::{Event, EventKind};
use crate::text::json;

/// How far into a payload [`sniff_event`] looks.
const SNIFFED_BYTES: usize = 4096;

/// One event that a client wants an answer to.
pub struct Request {
    pub client: &'static Client,
    pub call: Call,
    /// The event as the client names it.
    pub wire_event: String,
    /// No person and no agent is behind it, so no rule applies.
    pub machine_made: bool,
    /// It came through an entry in Claude Code's settings, which this client also runs.
    pub borrowed: bool,
}

impl Request {
    pub fn session(&self) -> &str {
        self.call.scalar("session_id").unwrap_or("")
    }

    /// The folder that the client was started in, if it says.
    pub fn start_folder(&self) -> Option<PathBuf> {
        folders::from_variable(self.client.project_variable?)
    }

    /// Whether the client can ask the user about this call.
    pub fn can_ask(&self) -> bool {
        self.client.can_ask_on(&self.wire_event)
    }

    /// What to say of a verdict, within what the client can do on this event.
    pub fn answer(&self, verdict: &Verdict) -> Answer {
        let audience = Audience {
            kind: self.call.kind(),
            can_ask: self.can_ask(),
        };
        Answer::new(verdict, audience)
    }

    /// Puts an answer in the client's words.
    pub fn reply(&self, answer: &Answer) -> Reply {
        (self.client.reply)(self.call.event, &self.wire_event, answer)
    }
}

/// Reads a payload. `client` overrides what it shows, and `event_flag` stands in if it names no
/// event.
pub fn read(
    bytes: &[u8],
    client: Option<&'static Client>,
    event_flag: Option<&str>,
) -> Result<Request, String> {
    let payload = parse(bytes)?;
    let named_event = named_event(&payload)?;
    // An entry that names its client is that client's own.
    let may_be_borrowed = client.is_none();
    let client = match client {
        Some(named) => registry::behind(named, &payload),
        None => registry::recognise(&payload),
    };
    let mut reading = (client.read)(payload, named_event.as_deref().or(event_flag));
    vscode::translate(&mut reading.call);
    reading.call.shell_varies = shell::varies(&reading.call, client);
    if let Some(flag) = event_flag
        && reading.wire_event == flag
        && reading.call.event == Event::Unknown
    {
        return Err(format!("`--event {flag}` names no event"));
    }
    if reading.call.kind() == EventKind::Gate && reading.call.tools.is_empty() {
        return Err("the payload names no tool and has no command".to_owned());
    }
    Ok(Request {
        client,
        call: reading.call,
        wire_event: reading.wire_event,
        machine_made: reading.machine_made,
        borrowed: reading.borrowed && may_be_borrowed,
    })
}

fn parse(bytes: &[u8]) -> Result<Payload, String> {
    if bytes.len() > MOST_BYTES {
        return Err("the payload is over the limit of 64 MiB".to_owned());
    }
    let bytes = without_boms(bytes);
    if bytes.trim_ascii().is_empty() {
        return Err(
            "the payload is empty; a hook reads one JSON object from its standard input".to_owned(),
        );
    }
    let invalid = |error| format!("the payload is not valid JSON: {error}");
    if !bytes.trim_ascii_start().starts_with(b"{") {
        json::parse::<IgnoredAny>(bytes).map_err(invalid)?;
        return Err("the payload is not a JSON object".to_owned());
    }
    let Pruned(payload) = json::parse(bytes).map_err(invalid)?;
    Ok(payload)
}

fn named_event(payload: &Payload) -> Result<Option<String>, String> {
    match payload.get("hook_event_name") {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(name)) if name.is_empty() => Ok(None),
        Some(Value::String(name)) => Ok(Some(name.clone())),
        Some(_) => Err("`hook_event_name` is not a string".to_owned()),
    }
}

/// The event of a payload that may not be readable, if its start or `event_flag` names one.
pub fn sniff_event(bytes: &[u8], event_flag: Option<&str>) -> Option<Event> {
    let wire_event = event_name_at_start(bytes).or(event_flag)?;
    registry::ALL
        .into_iter()
        .map(|client| client.event(wire_event))
        .find(|event| *event != Event::Unknown)
}

/// Finds `Stop` in a torn payload such as `{"hook_event_name": "Stop", "cw`.
fn event_name_at_start(bytes: &[u8]) -> Option<&str> {
    let start = bytes.get(..SNIFFED_BYTES).unwrap_or(bytes);
    let text = start.utf8_chunks().next()?.valid();
    let (_, after_key) = text.split_once("\"hook_event_name\"")?;
    after_key.split('"').nth(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rulebook::Decision;

    fn announced(client: &Client) -> Request {
        let payload = (client.announce)("ls", "/project").to_string();
        read(payload.as_bytes(), None, None).unwrap()
    }

    fn reply_to(request: &Request, decision: Option<Decision>) -> (i32, String) {
        let reply = request.reply(&Answer {
            decision,
            reason: "because".to_owned(),
            ..Answer::default()
        });
        let output = reply.json.map_or(reply.stderr, |json| json.to_string());
        (reply.status.into(), output)
    }

    #[test]
    fn each_client_reads_its_own_decisions_back() {
        for client in registry::every() {
            let request = announced(client);
            let mut decisions = vec![None, Some(Decision::Deny)];
            if request.can_ask() {
                decisions.push(Some(Decision::Ask));
            }
            for decision in decisions {
                let (status, output) = reply_to(&request, decision);
                assert_eq!(client.read_decision(status, &output), decision, "{output}");
            }
        }
    }

    #[test]
    fn a_denial_in_another_clients_shape_is_no_decision() {
        let (status, output) = reply_to(&announced(registry::DEFAULT), Some(Decision::Deny));
        let gemini = registry::named("gemini").unwrap();
        assert_eq!(gemini.read_decision(status, &output), None);
    }

    #[test]
    fn a_torn_payload_still_gives_its_event() {
        let torn = br#"{"hook_event_name": "AfterAgent", "cw"#;
        assert_eq!(sniff_event(torn, None), Some(Event::Stop));
        assert_eq!(sniff_event(b"{", Some("agentStop")), Some(Event::Stop));
        assert_eq!(sniff_event(b"{", None), None);
    }
}
