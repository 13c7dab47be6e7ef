//! Runs a registered command as its client would, on a call that the rulebook denies.
//!
//! The denied command is only text in a payload. Nothing ever runs it.

use std::io;
use std::path::Path;
use std::time::Duration;

use super::start::Start;
use crate::app::pipeline::Pipeline;
use crate::app::workspace;
use crate::client::Client;
use crate::client::launcher::PLUGIN_VARIABLE;
use crate::client::settings::{ClaudePlugin, Entry};
use crate::engine::{Call, Outcome, Verdict};
use crate::host::folders::STATE_VARIABLE;
use crate::host::process::{self, Finished};
use crate::host::project::Project;
use crate::rulebook::Decision;

const TIMEOUT: Duration = Duration::from_secs(10);

/// A shell command that the rulebook denies.
pub struct Probe {
    pub command: String,
    pub verdict: Verdict,
}

/// What a registered command did with a probe.
#[derive(Debug, PartialEq)]
pub enum Response {
    Refused,
    TimedOut,
    Silence,
    /// It printed this, which is no refusal.
    Other(String),
    /// It could not be run, for this cause.
    NotRun(String),
}

impl Probe {
    /// The first denied command of the list `probes`, or else of the team's own lists.
    pub fn find(pipeline: &Pipeline, project: &Project) -> Option<Self> {
        let book = &pipeline.policy().whole;
        let mut commands = book.settings.probes().to_vec();
        for rule in &book.rules {
            if let Some((_, pattern)) = rule.listed() {
                commands.push(pattern.to_owned());
            }
        }
        let place = workspace::place(project, None);
        for command in commands {
            if let Ok(verdict) = pipeline.simulate(&Call::shell(&command), &place)
                && verdict.outcome() == Outcome::Deny
            {
                return Some(Self { command, verdict });
            }
        }
        None
    }

    /// Announces the command to `entry`, which is from the settings of `client`.
    pub(super) fn send(&self, entry: &Entry, client: &'static Client, root: &Path) -> Response {
        let Finished { status, output } = match self.run(entry, client, root) {
            Ok(finished) => finished,
            Err(error) => return Response::NotRun(error.to_string()),
        };
        let Some(status) = status else {
            return Response::TimedOut;
        };
        let code = status.code();
        match code.and_then(|code| client.read_decision(code, &output)) {
            // A crash, a bad flag or a missing binary refuses too, but names no rule.
            Some(Decision::Deny | Decision::Block) if self.is_rule_named_in(&output) => {
                Response::Refused
            }
            _ if output.trim().is_empty() => Response::Silence,
            _ => Response::Other(output.trim().to_owned()),
        }
    }

    fn run(&self, entry: &Entry, client: &'static Client, root: &Path) -> io::Result<Finished> {
        let scratch = tempfile::tempdir()?;
        let payload = (client.announce)(&self.command, &root.to_string_lossy());
        let payload_file = scratch.path().join("payload.json");
        std::fs::write(&payload_file, payload.to_string())?;
        // In the real journal, the probe would pass for a sign that a client runs the hook.
        let mut variables = vec![(STATE_VARIABLE, scratch.path())];
        if let Some(name) = client.project_variable {
            variables.push((name, root));
        }
        let plugin = ClaudePlugin::find(client, root);
        if let Some(plugin) = &plugin {
            variables.push((PLUGIN_VARIABLE, &plugin.folder));
        }
        let input = &payload_file;
        match Start::of(entry, client, root).map_err(io::Error::other)? {
            Start::InShell(text) => process::run_in_shell(&text, &variables, input, root, TIMEOUT),
            Start::Words(words) => {
                process::run_with_input(&words, &variables, input, root, TIMEOUT)
            }
        }
    }

    fn is_rule_named_in(&self, output: &str) -> bool {
        let mut findings = self.verdict.deciding();
        findings.any(|finding| output.contains(&format!("`{}`", finding.rule)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::app::testing;
    use crate::client;

    #[test]
    fn only_a_denial_or_an_exit_that_names_the_rule_is_a_refusal() {
        let root = tempfile::tempdir().unwrap();
        let pipeline = Pipeline::new(testing::policy(
            "rule.no-acme = { command = 'acme', decision = 'deny' }",
        ));
        let verdict = pipeline.simulate(&Call::shell("acme"), &testing::place());
        let probe = Probe {
            command: "acme".to_owned(),
            verdict: verdict.unwrap(),
        };
        let denial = r#"{"hookSpecificOutput":{"permissionDecision":"deny"},"why":"WHY"}"#;
        let by_rule = format!("echo '{}'", denial.replace("WHY", "`no-acme`"));
        for (hook, expected) in [
            (by_rule.as_str(), Response::Refused),
            (&format!("echo '{denial}'"), Response::Other(denial.into())),
            ("echo '`no-acme`' >&2; exit 2", Response::Refused),
            ("echo usage >&2; exit 2", Response::Other("usage".into())),
            ("echo '`no-acme`'", Response::Other("`no-acme`".into())),
            ("true", Response::Silence),
        ] {
            let response = probe.send(&Entry::running(hook), client::DEFAULT, root.path());
            assert_eq!(response, expected, "{hook}");
        }
    }
}
