//! Checks that the rulebook loads, and that its rules can do their work on this machine.

use std::path::Path;

use super::outcome::Outcome;
use crate::app::lint::{self, OnThisMachine};
use crate::app::pipeline::Pipeline;
use crate::host::programs;
use crate::host::project::{POLICIES, Project};
use crate::rulebook::compiled::Runner;
use crate::rulebook::{Code, Diagnostic, Rule};

const MOST_DIAGNOSTICS: usize = 20;

pub enum RulebookCheck {
    /// What `lint` would report.
    Diagnostic(Diagnostic),
    /// A built-in rule checks nothing, as the program of its validator is not installed.
    ValidatorNotInstalled { rule: String, program: String },
    /// Nothing is wrong, and this many rules are in force from this many files.
    Loaded { rules: usize, files: usize },
}

impl RulebookCheck {
    pub fn outcome(&self) -> Outcome {
        match self {
            Self::Diagnostic(diagnostic) if leaves_a_rule_off(diagnostic) => Outcome::Fail,
            Self::Diagnostic(_) | Self::ValidatorNotInstalled { .. } => Outcome::Warn,
            Self::Loaded { .. } => Outcome::Ok,
        }
    }
}

/// Two of lint's warnings count too, as each means that a rule which the team wrote does nothing.
fn leaves_a_rule_off(diagnostic: &Diagnostic) -> bool {
    diagnostic.is_error() || matches!(diagnostic.code, Code::MissingValidator | Code::IgnoredFile)
}

pub fn check(pipeline: &Pipeline, project: &Project) -> Vec<RulebookCheck> {
    let root = &project.root;
    let mut diagnostics = OnThisMachine::new(project).lint(pipeline);
    diagnostics.extend(lint::strays(&root.join(POLICIES), project));
    // The check of each client has already named its missing events.
    diagnostics.retain(|diagnostic| diagnostic.code != Code::UnregisteredEvent);
    diagnostics.truncate(MOST_DIAGNOSTICS);
    let is_sound = !diagnostics.iter().any(leaves_a_rule_off);

    let mut checks: Vec<_> = diagnostics
        .into_iter()
        .map(RulebookCheck::Diagnostic)
        .collect();
    let rules = pipeline.policy().rules_in_force();
    for rule in &rules {
        checks.extend(check_built_in_validator(rule, root));
    }
    if is_sound {
        checks.push(RulebookCheck::Loaded {
            rules: rules.len(),
            files: pipeline.policy().sources.len(),
        });
    }
    checks
}

/// Lint only looks at the rules that a file defines or amends.
fn check_built_in_validator(rule: &Rule, root: &Path) -> Option<RulebookCheck> {
    if rule.source().is_some() || !rule.amended_in.is_empty() {
        return None;
    }
    let program = Runner::needed_program(rule.written().validator.as_ref()?.0.first()?)?;
    if programs::find(program, root).is_some() {
        return None;
    }
    Some(RulebookCheck::ValidatorNotInstalled {
        rule: rule.id.to_string(),
        program: program.to_owned(),
    })
}
