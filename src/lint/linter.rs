//! What every check of one file shares.

use super::tools::Tools;
use crate::engine::{BROKEN, Call, Place, SimulatedWorld, Verdict, judge};
use crate::policy::Policy;
use crate::rulebook::event::Event;
use crate::rulebook::{Diagnostic, Fault, Rule, Rulebook, Source, Span, written};

/// Ends a sentence about a program that can't be started, such as "is not installed here".
type WhyNotRunnable<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

/// What is known of the machine. A check that lacks its knowledge is left out.
#[derive(Default)]
pub struct Machine<'a> {
    pub why_not_runnable: Option<WhyNotRunnable<'a>>,
    /// Takes a path from the project's root.
    pub is_folder: Option<&'a dyn Fn(&str) -> bool>,
    /// Whether a command runs a script or a task of the project.
    pub runs_a_file: Option<&'a dyn Fn(&str) -> bool>,
    /// Whether a client sends this event to the hook.
    pub is_registered: Option<&'a dyn Fn(Event) -> bool>,
}

pub struct Linter<'a> {
    pub policy: &'a Policy,
    pub place: &'a Place,
    pub machine: &'a Machine<'a>,
    pub source: &'a Source,
    /// The rulebook as the file's layer sees it.
    pub book: &'a Rulebook,
    pub tools: Tools<'a>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A `[rule]` or `[amend]` table of the file, or an item of one of its top-level lists.
pub struct Entry<'a> {
    /// The rule as it is in the end.
    pub rule: &'a Rule,
    /// The keys that stand here.
    pub keys: &'a written::Rule,
    pub span: Span,
}

impl Linter<'_> {
    pub fn report(&mut self, span: &Span, fault: Fault) {
        self.diagnostics.push(fault.at(span));
    }

    /// The rule of this id, unless it is built in.
    pub fn own_rule(&self, id: &str) -> Option<&Rule> {
        self.book.rule(id).filter(|rule| rule.source().is_some())
    }

    /// The verdict of the whole policy on a shell command, leaving out that a file may be broken.
    pub fn verdict(&self, command: &str) -> Verdict {
        self.verdict_in(&Call::shell(command), &SimulatedWorld::default())
    }

    pub fn verdict_in(&self, call: &Call, world: &SimulatedWorld) -> Verdict {
        let mut verdict = judge(self.policy, call, self.place, world).unwrap_or_default();
        verdict.findings.retain(|finding| finding.rule != BROKEN);
        verdict
    }
}

pub fn deciding_rule(verdict: &Verdict) -> &str {
    let first = verdict.deciding().next();
    first.map_or("", |finding| &finding.rule)
}
