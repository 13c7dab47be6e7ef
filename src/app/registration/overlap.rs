//! Of two entries that fire for one event, only one should answer. This file decides which.
//!
//! The hook may be in the project's settings, in the user's and in Claude Code's plugin, and some
//! clients also run the entries that were written for Claude Code. The first of these answers that
//! the client really runs: the project's entry for the client itself, the user's, the plugin's.

use std::path::{Path, PathBuf};

use super::program::{run_by, seems_to_be_qpolicy};
use crate::client::launcher::Origin;
use crate::client::settings::{Entry, Settings, Switches};
use crate::client::{Client, Request, Scope};
use crate::host::started::Started;
use crate::rulebook::event::Event;

/// With less time than this, a client may give up on an entry before it answers.
const LEAST_TIMEOUT_SECONDS: f64 = 5.0;

/// Whether another entry surely answers this event. In any doubt both do, as silence would be
/// worse than an echo.
///
/// `origin` is that of the running entry, and `start` is where the client was started.
pub fn is_redundant(request: &Request, origin: Origin, start: &Path, root: &Path) -> bool {
    let client = request.client;
    let needs_trust = client.wiring.project_hooks_need_trust;
    let others = Others {
        client,
        event: registered_event(request),
        // Claude Code only reads the settings of the folder that it was started in.
        start: if needs_trust { root } else { start },
        root,
        started: Started {
            session: request.session(),
            root,
        },
    };
    let is_starting = others.event == Event::SessionStart;
    if is_starting && !request.borrowed {
        others.started.note(origin.name());
    }
    // Under `claude --setting-sources user`, the project's entry is in its file and never runs. It
    // then has no mark from the session's start, while this entry has one. During the start itself
    // the entries run side by side, so a missing mark proves nothing yet.
    let may_be_loaded =
        |other| is_starting || others.has_started(other) || !others.has_started(origin);
    let answers = |other| others.is_live(other) && may_be_loaded(other);
    match origin {
        Origin::Project => request.borrowed && others.is_live(Origin::Project),
        // No file says whether such a client trusts the project and so runs its hooks.
        _ if needs_trust => others.has_started(Origin::Project) && others.is_live(Origin::Project),
        Origin::User => answers(Origin::Project),
        Origin::Plugin => answers(Origin::Project) || answers(Origin::User),
    }
}

/// The event that the running entry is registered for. Some clients report a failed call on the
/// same event as any other.
fn registered_event(request: &Request) -> Event {
    match request.call.event {
        Event::PostToolUseFailure => request.client.event(&request.wire_event),
        event => event,
    }
}

/// The entries that a client may run on one event, beside the one that is running.
struct Others<'a> {
    client: &'static Client,
    event: Event,
    start: &'a Path,
    root: &'a Path,
    started: Started<'a>,
}

impl Others<'_> {
    fn has_started(&self, origin: Origin) -> bool {
        self.started.has(origin.name())
    }

    /// Whether the settings have the client run an entry of this `origin`.
    fn is_live(&self, origin: Origin) -> bool {
        let files = self.files(origin);
        let mut readable = files
            .iter()
            .flat_map(|file| Settings::read(self.client, file));
        readable.any(|settings| self.is_live_in(&settings, origin))
    }

    fn files(&self, origin: Origin) -> Vec<PathBuf> {
        if origin != Origin::Project {
            let managed = self.client.wiring.managed(self.root);
            return [Scope::User.files(self.client, self.root), managed].concat();
        }
        let mut files = Scope::Project.files(self.client, self.start);
        // From a subfolder, Claude Code still reads the repository's `settings.local.json`.
        if self.start != self.root && self.has_started(origin) {
            files.extend(
                Scope::Project
                    .files(self.client, self.root)
                    .into_iter()
                    .skip(1),
            );
        }
        files
    }

    fn is_live_in(&self, settings: &Settings, origin: Origin) -> bool {
        let entries = settings.entries();
        if entries.is_empty()
            || !settings.faults().is_empty()
            || settings.refused_syntax().is_some()
        {
            return false;
        }
        let switches = Switches::read(self.client, self.root);
        let runs = |entry: &Entry| {
            self.is_as_init_wrote_it(entry, origin) && switches.against(settings, entry).is_none()
        };
        let wire_events = self.client.wire_events(self.event);
        for wire_event in &wire_events {
            let mut on_event = entries.iter().filter(|entry| entry.event == *wire_event);
            if !on_event.any(runs) {
                return false;
            }
        }
        !wire_events.is_empty()
    }

    /// Whether an entry runs qpolicy for every call. One that was changed, say to
    /// `qpolicy hook --policies none`, must not silence the user's own hook.
    fn is_as_init_wrote_it(&self, entry: &Entry, origin: Origin) -> bool {
        let words = shlex::split(&entry.command).unwrap_or_default();
        let Some((program, arguments)) = words.split_first() else {
            return false;
        };
        let arguments = arguments.join(" ");
        let event_flag = format!(" --event {}", entry.event);
        let arguments = arguments.strip_suffix(&event_flag).unwrap_or(&arguments);

        let handler = &entry.handler;
        let is_command = handler.get("type").is_none_or(|kind| kind == "command");
        let is_qpolicy = |file: PathBuf| {
            origin == Origin::User
                || seems_to_be_qpolicy(&file, self.root)
                || self.has_started(origin)
        };
        let scope = match origin {
            Origin::User => Scope::User,
            Origin::Project | Origin::Plugin => Scope::Project,
        };
        arguments == self.client.arguments(scope)
            && is_command
            && handler.get("args").is_none()
            && entry
                .timeout
                .is_none_or(|seconds| seconds >= LEAST_TIMEOUT_SECONDS)
            && !entry.narrowed
            && !entry.has_other_script(self.client)
            && run_by(entry, program, self.start).is_some_and(is_qpolicy)
    }
}
