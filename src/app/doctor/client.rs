//! Checks that one client will run the hook, and that the hook then refuses.

use std::collections::BTreeSet;
use std::path::Path;

use super::client_check::ClientCheck;
use super::entries::Entries;
use super::outcome::Outcome;
use super::plugin;
use super::probe::Probe;
use crate::app::pipeline::Pipeline;
use crate::app::registration;
use crate::client::launcher::Origin;
use crate::client::settings::{ClaudePlugin, Entry, Settings, Switches};
use crate::client::{Client, Scope};
use crate::host::project::Project;
use crate::rulebook::event::Event;

/// The hook may itself take most of a second to refuse a call.
const LEAST_TIMEOUT_SECONDS: f64 = 1.0;

pub struct ClientReport {
    pub client: &'static Client,
    /// The scope of the entries that answer, which is where `init` would mend them.
    pub scope: Scope,
    pub checks: Vec<ClientCheck>,
}

pub fn check(client: &'static Client, pipeline: &Pipeline, project: &Project) -> ClientReport {
    let mut checker = Checker {
        client,
        pipeline,
        project,
        checks: Vec::new(),
    };
    let entries = checker.read_entries();
    let scope = checker.check_entries(entries);
    ClientReport {
        client,
        scope,
        checks: checker.checks,
    }
}

struct Checker<'a> {
    client: &'static Client,
    pipeline: &'a Pipeline,
    project: &'a Project,
    checks: Vec<ClientCheck>,
}

impl Checker<'_> {
    fn read_entries(&mut self) -> Entries {
        let root = &self.project.root;
        if self.client.wiring.takes_plugin {
            return plugin::entries(self.client, root, &mut self.checks);
        }
        Entries::of(&self.read_settings(), &Switches::read(self.client, root))
    }

    /// Returns the scope in which `init` would mend what is wrong.
    fn check_entries(&mut self, Entries { running, off }: Entries) -> Scope {
        // The project's entries come first, and the user's leave the answer to them.
        let answering = running.first().map_or(Scope::Project, |(_, scope)| *scope);
        let missing = self.missing_events(&running);
        // A switch is no fault while other entries answer, such as the organisation's.
        if !missing.is_empty() && !off.is_empty() {
            self.checks
                .extend(off.into_iter().map(ClientCheck::HooksOff));
            return answering;
        }
        if running.is_empty() {
            return self.report_unregistered();
        }
        if !missing.is_empty() {
            self.checks.push(ClientCheck::MissingEvents(missing));
        }
        self.check_timeouts(&running);
        self.check_commands(&running, answering);
        self.check_approvals(answering);
        let mut entries = running.iter();
        if entries.any(|(entry, scope)| *scope == Scope::Project && entry.is_outdated()) {
            self.checks.push(ClientCheck::Outdated);
        }
        answering
    }

    fn report_unregistered(&mut self) -> Scope {
        let (check, scope) = match registration::left_behind(self.client) {
            Some((path, variable)) => (ClientCheck::LeftBehind { path, variable }, Scope::User),
            None => (ClientCheck::NotRegistered, Scope::Project),
        };
        self.checks.push(check);
        scope
    }

    /// Checks each settings file, and returns those that can be read.
    fn read_settings(&mut self) -> Vec<(Settings, Scope)> {
        let root = &self.project.root;
        let mut files = registration::settings_files(self.client, root);
        let managed = self.client.wiring.managed(root);
        files.extend(managed.into_iter().map(|path| (path, Scope::User)));
        let plugin = ClaudePlugin::find(self.client, root);
        files.extend(plugin.map(|plugin| (plugin.hooks_file(), Scope::User)));
        let mut readable = Vec::new();
        for (path, scope) in files {
            match Settings::read(self.client, &path) {
                Ok(settings) => {
                    self.check_settings(&settings);
                    readable.push((settings, scope));
                }
                Err(cause) => self.checks.push(ClientCheck::UnreadableSettings(cause)),
            }
        }
        readable
    }

    fn check_settings(&mut self, settings: &Settings) {
        if let Some(refused) = settings.refused_syntax() {
            let path = settings.path.clone();
            self.checks
                .push(ClientCheck::RefusedSyntax { path, refused });
        }
        for fault in settings.faults() {
            let path = settings.path.clone();
            self.checks.push(ClientCheck::SettingsFault { path, fault });
        }
    }

    fn missing_events(&self, entries: &[(Entry, Scope)]) -> Vec<&'static str> {
        let mut missing = self.client.events_for(self.pipeline.policy());
        for (entry, _) in entries {
            if !entry.narrowed || self.client.wiring.has_earlier_matcher(&entry.handler) {
                missing.retain(|event| *event != entry.event);
            }
        }
        missing
    }

    fn check_timeouts(&mut self, entries: &[(Entry, Scope)]) {
        let mut timeouts = entries.iter().filter_map(|(entry, _)| entry.timeout);
        let short = timeouts.find(|seconds| *seconds < LEAST_TIMEOUT_SECONDS);
        self.checks.extend(short.map(ClientCheck::ShortTimeout));
    }

    /// Looks for the program of every entry, and probes those in the scope `answering`. The
    /// others would rightly stay silent.
    fn check_commands(&mut self, entries: &[(Entry, Scope)], answering: Scope) {
        let gates = self.client.wire_events(Event::PreToolUse);
        let mut missing = BTreeSet::new();
        let mut probed = BTreeSet::new();
        // The plugin comes last, and leaves the answer to any other entry.
        let is_plugin = |entry: &Entry| entry.origin() == Origin::Plugin;
        let plugin_answers = entries.iter().all(|(entry, _)| is_plugin(entry));
        for (entry, scope) in entries {
            if let Some(program) = missing_program(entry, &self.project.root) {
                if missing.insert(program.clone()) {
                    self.checks.push(ClientCheck::ProgramNotFound(program));
                }
            } else if *scope == answering
                && is_plugin(entry) == plugin_answers
                && gates.first() == Some(&entry.event.as_str())
                && probed.insert(&entry.command)
            {
                self.checks.push(self.probe(entry));
            }
        }
    }

    fn probe(&self, entry: &Entry) -> ClientCheck {
        let Some(probe) = Probe::find(self.pipeline, self.project) else {
            return ClientCheck::NothingToProbe;
        };
        ClientCheck::Probed {
            hook: entry.command.clone(),
            response: probe.send(entry, self.client, &self.project.root),
            command: probe.command,
        }
    }

    /// What the user must have agreed to: the project's rulebook here, and the hook in the client.
    fn check_approvals(&mut self, answering: Scope) {
        if registration::distrusts(self.client, self.project) {
            self.checks.push(ClientCheck::Distrusted);
        }
        let wiring = &self.client.wiring;
        let needs_approval = answering == Scope::Project || wiring.user_hooks_need_approval;
        let mut outcomes = self.checks.iter().map(ClientCheck::outcome);
        if needs_approval && !outcomes.any(|outcome| outcome == Outcome::Fail) {
            self.checks.push(ClientCheck::NextStep(wiring.next_step));
        }
    }
}

/// The program of a command line such as `RUST_LOG=off qpolicy hook`, if it is surely not there.
fn missing_program(entry: &Entry, root: &Path) -> Option<String> {
    let words = shlex::split(&entry.command).unwrap_or_default();
    let program = words.into_iter().find(|word| !word.contains('='));
    let program = program.unwrap_or_default();
    // Only a shell can find `$HOME/bin/qpolicy`, so that is left to the probe.
    let needs_shell = program.contains(['$', '~']) || entry.origin() == Origin::Plugin;
    (!needs_shell && registration::run_by(entry, &program, root).is_none()).then_some(program)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_only_missing_if_no_shell_could_find_it() {
        let root = tempfile::tempdir().unwrap();
        for (command, expected) in [
            ("A=b ./qpolicy hook", Some("./qpolicy")),
            ("$HOME/bin/qpolicy hook", None),
            ("~/bin/qpolicy hook", None),
        ] {
            assert_eq!(
                missing_program(&Entry::running(command), root.path()).as_deref(),
                expected
            );
        }
    }
}
