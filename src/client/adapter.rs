//! What every client must state about itself.

use serde_json::Value;

use super::answer::Answer;
use super::events::EventNames;
use super::payload::{Payload, Reading};
use super::reply::Reply;
use super::wiring::{ALWAYS_REGISTERED, Wiring};
use crate::host::guard::REFUSING_STATUS;
use crate::policy::Policy;
use crate::rulebook::Decision;
use crate::rulebook::event::Event;

/// One coding agent: what it can do, and how it words its payloads and replies.
pub struct Client {
    /// Its name on the command line and in the journal.
    pub name: &'static str,
    /// Its name in messages.
    pub title: &'static str,
    /// It is assumed when no client is named or recognised.
    pub is_default: bool,
    /// The variable in which it names the folder that it was started in.
    pub project_variable: Option<&'static str>,
    pub wiring: Wiring,
    pub(super) events: EventNames,
    pub(super) asking: Asking,
    pub(super) transcripts: Transcripts,
    /// How much speaks for it as the sender of a payload.
    pub(super) evidence: fn(&Payload) -> Evidence,
    /// Reads one of its payloads, given its own name for the event if that is known.
    pub(super) read: fn(Payload, Option<&str>) -> Reading,
    /// Puts an answer in its words, given the event in our terms and by its own name.
    pub(super) reply: fn(Event, &str, &Answer) -> Reply,
    /// Where its JSON reply holds the decision on a tool call, as a JSON pointer.
    pub(super) decision_pointer: &'static str,
    /// The payload with which it announces a shell command, given the command and the folder.
    pub announce: fn(&str, &str) -> Value,
}

/// When a hook can make a client ask the user before a tool call.
pub enum Asking {
    Always,
    Never,
    /// Only on these events, by the client's own names.
    On(&'static [&'static str]),
}

/// Where in its user folder a client keeps the transcripts that `replay` can read.
pub enum Transcripts {
    Unsupported,
    /// This folder has a subfolder for each project, named after the project's path.
    ByProject(&'static str),
    /// This folder holds those of all projects.
    Together(&'static str),
}

/// How much a payload speaks for one client, from the weakest to the strongest.
///
/// The clients copy each other's formats, so several can see something of their own in one
/// payload. Gemini CLI and Copilot CLI both send `timestamp`, for example.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Evidence {
    None,
    /// The payload has a key that other clients send too.
    SharedKey,
    /// Other clients send each of its keys or values, but not together.
    Combination,
    /// It has a key or an event that no other client has.
    OwnName,
}

impl Client {
    /// Its own names for an event. There are none if it lacks the event.
    pub fn wire_events(&self, event: Event) -> Vec<&'static str> {
        self.events.names_of(event)
    }

    /// The event that one of its own names stands for.
    pub fn event(&self, wire_event: &str) -> Event {
        self.events.event(wire_event)
    }

    /// The events to register, by its own names: the usual ones, and any other that a rule names.
    pub fn events_for(&self, policy: &Policy) -> Vec<&'static str> {
        let mut names = Vec::new();
        for event in ALWAYS_REGISTERED {
            names.extend(self.wire_events(event));
        }
        for &event in Event::ALL {
            if !ALWAYS_REGISTERED.contains(&event) && has_rule_on(policy, event) {
                names.extend(self.wire_events(event));
            }
        }
        names
    }

    pub(super) fn can_ask_on(&self, wire_event: &str) -> bool {
        match self.asking {
            Asking::Always => true,
            Asking::Never => false,
            Asking::On(events) => events.contains(&wire_event),
        }
    }

    /// The decision that it would take from a hook's exit status and output, before a tool call.
    ///
    /// A refusal by exit status is a `Block`. A hook that crashes is refused in the same way.
    pub fn read_decision(&self, status: i32, output: &str) -> Option<Decision> {
        if status == i32::from(REFUSING_STATUS) {
            return Some(Decision::Block);
        }
        if status != 0 {
            return None;
        }
        let reply: Value = serde_json::from_str(output).ok()?;
        match reply.pointer(self.decision_pointer)?.as_str()? {
            "allow" => Some(Decision::Allow),
            "ask" => Some(Decision::Ask),
            "deny" => Some(Decision::Deny),
            _ => None,
        }
    }

    /// The flag that names it, with a space in front. The default client needs none.
    pub fn flag(&self) -> String {
        if self.is_default {
            String::new()
        } else {
            format!(" --client {}", self.name)
        }
    }
}

fn has_rule_on(policy: &Policy, event: Event) -> bool {
    policy
        .books()
        .flat_map(|book| &book.rules)
        .any(|rule| rule.enabled && rule.is_on(event))
}
