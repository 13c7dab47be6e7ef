//! `qpolicy rules`: what is in force and where it comes from, or the TOML of one rule or pack.

use std::path::Path;

use super::output::{self, label, paint};
use super::{Done, unloaded};
use crate::app::rules::{self, Off};
use crate::app::workspace;
use crate::policy::Policy;
use crate::rulebook::{Decision, Rule};
use crate::text::{one_line, printable};

/// List the rules in force and where each comes from. With a name, print its TOML
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  qpolicy rules\n  qpolicy rules git-clean >> policies/team.toml\n  qpolicy rules workflow"
)]
pub struct Options {
    /// A rule id, or a pack
    #[arg(value_name = "ID_OR_PACK")]
    name: Option<String>,
}

pub fn run(options: &Options, policies: Option<&Path>) -> Done {
    let project = workspace::here(policies)?;
    let policy = workspace::policy(&project);
    if let Some(name) = &options.name {
        output::put(&printable(&rules::toml_of(name, &policy)?));
    } else {
        show_in_force(&policy);
        show_off(&policy);
    }
    unloaded::warn(&project);
    if let Some(error) = policy.errors.first() {
        output::warn(&format!(
            "qpolicy: a rulebook file is broken, so some rules may be off. {error}. \
             Run `qpolicy lint`."
        ));
    }
    Ok(0)
}

fn show_in_force(policy: &Policy) {
    let rules = policy.rules_in_force();
    let width = output::id_column_width(rules.iter().map(|rule| &*rule.id));
    let heading = format!("{:width$}  {:8}  {:18}  FROM", "RULE", "DECISION", "EVENT");
    say!("{}", paint(output::HEADING, &heading));
    for rule in rules {
        // A rule that only keeps copies decides nothing.
        let decision = rule.written().decision.map_or("keep", Decision::word);
        say!(
            "{:width$}  {}  {:18}  {}",
            one_line(&rule.id),
            label(decision, 8),
            one_line(&events_of(rule)),
            one_line(&rules::origin(rule))
        );
    }
}

/// The rule's first event, with a `+` if it has more.
fn events_of(rule: &Rule) -> String {
    let mut events = rule.written().event_names();
    let first = events.next().unwrap_or("");
    let more = if events.next().is_some() { "+" } else { "" };
    format!("{first}{more}")
}

fn show_off(policy: &Policy) {
    let mut names = Vec::new();
    for off in rules::off(policy) {
        names.push(match off {
            Off::Pack(pack) => format!("{pack} (pack)"),
            Off::Rule(id) => id,
        });
    }
    if !names.is_empty() {
        say!("\nOff: {}", one_line(&names.join(", ")));
    }
}
