//! One rulebook's rules on one script: the call's own, or one that it runs from a file.

mod following;

use std::cmp::Reverse;

use super::broken::Faults;
use super::candidates::{Candidate, candidates};
use super::context::Context;
use super::criteria;
use super::exceptions::{self, Exception};
use super::findings::{Failure, Standing, show_subject, with_route};
use super::hit::{Certainty, Hit};
use super::loss::keeping;
use super::matching::text::BadRegex;
use super::nesting;
use super::routes::spent::Spent;
use super::validators::{self, Job};
use super::verdict::{Finding, Lifted, Verdict};
use crate::rulebook::compiled::{Effect, Response};
use crate::rulebook::event::EventKind;
use crate::rulebook::{Decision, Rule};

/// More findings of one rule say nothing new, and would not fit in a reply.
const MOST_FINDINGS: usize = 8;

/// The judging of the call by one of the policy's rulebooks.
pub struct Round<'a, 'r> {
    pub context: &'a Context<'a>,
    pub is_whole: bool,
    pub verdict: &'r mut Verdict,
    pub jobs: &'r mut Vec<Job<'a>>,
    pub faults: &'r mut Faults<'a>,
    pub spent: &'r Spent,
}

impl<'a> Round<'a, '_> {
    /// An upper layer defends only the rules that it has set. The project may turn off the others.
    fn answers_for(&self, rule: &Rule) -> bool {
        self.is_whole || self.context.book.is_set_by_files(rule)
    }

    pub fn apply_rules(&mut self) {
        let context = self.context;
        let candidates = candidates(context);
        // What is kept is not lost, so this goes before any rule that asks what is.
        self.plan_copies(&candidates);
        let (mut exceptions, mut holding) = (Vec::new(), Vec::new());
        for candidate in candidates {
            let rule = candidate.rule;
            match &rule.compiled(context.tables).effect {
                Effect::Lift(lift) => {
                    let hits = self.hits(&candidate);
                    exceptions.push(Exception {
                        rule,
                        lift,
                        covered: hits.iter().map(|hit| hit.subject).collect(),
                        rests_on_loss: rule.compiled(context.tables).rests_on_loss(),
                    });
                }
                Effect::Nothing => {}
                Effect::Respond(response) => {
                    if self.answers_for(rule) && !self.has_held_enough(response) {
                        holding.push((rule, response, self.hits(&candidate)));
                    }
                }
            }
        }
        let (on_trial, exceptions): (Vec<_>, Vec<_>) = exceptions
            .into_iter()
            .partition(|one| one.rule.is_on_trial());
        for (rule, response, hits) in holding {
            let mut hits = self.without_lifted(&exceptions, rule, hits);
            self.try_exceptions(&on_trial, rule, &mut hits);
            self.respond(rule, response, hits);
        }
        if context.call.kind() == EventKind::Gate && context.route.is_none() {
            let approver = exceptions::approver(context, &exceptions);
            self.verdict.approved_by = approver.map(|rule| rule.id.to_string());
        }
        self.follow_all(&exceptions);
    }

    /// Applies the rules with `keep`.
    fn plan_copies(&mut self, candidates: &[Candidate<'a>]) {
        let context = self.context;
        for candidate in candidates {
            if candidate.rule.compiled(context.tables).keeps
                && !candidate.rule.is_on_trial()
                && context.call.kind() == EventKind::Gate
            {
                let mut hits = self.hits(candidate);
                hits.retain(|hit| self.is_admitted(candidate.rule, hit));
                for one in context.in_each_folder() {
                    keeping::keep(one, &hits);
                }
            }
        }
    }

    /// Inside a file, not every rule holds.
    fn is_admitted(&self, rule: &Rule, hit: &Hit) -> bool {
        let Some(route) = self.context.route else {
            return true;
        };
        let command = self.context.command(hit.command);
        let program = command.map(|command| command.program.as_str());
        // `tool $ARGS` in a reviewed script is no sign of `tool delete`.
        let is_a_guess =
            hit.certainty == Certainty::Maybe && command.is_some_and(|one| !one.is_known());
        route.admits(rule, program) && (!is_a_guess || route.is_agents_own())
    }

    /// A rule that an agent can't satisfy must not keep it from stopping for ever.
    fn has_held_enough(&self, response: &Response) -> bool {
        let (call, settings) = (self.context.call, &self.context.book.settings);
        let most = response.max_blocks.unwrap_or(settings.max_blocks);
        call.kind() == EventKind::Stop && call.held >= most
    }

    fn hits(&mut self, Candidate { rule, commands }: &Candidate<'a>) -> Vec<Hit> {
        let context = nesting::home(self.context, rule);
        match criteria::hits(context, rule.compiled(context.tables), commands) {
            Ok(hits) => hits,
            Err(BadRegex(cause)) => {
                if !rule.is_on_trial() {
                    self.faults.add_bad_regex(rule, &cause);
                }
                Vec::new()
            }
        }
    }

    fn without_lifted(
        &mut self,
        exceptions: &[Exception],
        rule: &Rule,
        hits: Vec<Hit>,
    ) -> Vec<Hit> {
        let mut standing = Vec::new();
        let context = self.context;
        for hit in hits {
            if !self.is_admitted(rule, &hit) {
                continue;
            }
            let own = exceptions::lifter(context, exceptions, rule, &hit);
            let own = own.map(|exception| exception.id.to_string());
            let of_caller = context.route.and_then(|route| route.lifted_by(rule));
            // The client's own prompt is then the only one that is left.
            if of_caller.is_some() && own.is_none() && !rule.is_on_trial() {
                self.verdict.approved_by = None;
            }
            match own.or(of_caller) {
                Some(by) => self.verdict.lifted.push(Lifted {
                    rule: rule.id.to_string(),
                    subject: with_route(context, show_subject(context, &hit)),
                    by,
                }),
                None => standing.push(hit),
            }
        }
        standing
    }

    /// Notes what the exceptions on trial would lift. They only do lift a rule that is on trial too.
    fn try_exceptions(&mut self, on_trial: &[Exception], rule: &Rule, hits: &mut Vec<Hit>) {
        let context = self.context;
        hits.retain(|hit| {
            let Some(exception) = exceptions::lifter(context, on_trial, rule, hit) else {
                return true;
            };
            let message = format!("It would lift `{}`.", rule.id);
            self.verdict.trial.push(Finding {
                span: exception.span_in_files(),
                subject: with_route(context, show_subject(context, hit)),
                ..Finding::new(&exception.id, Decision::Allow, message)
            });
            !rule.is_on_trial()
        });
    }

    fn respond(&mut self, rule: &'a Rule, response: &'a Response, mut hits: Vec<Hit>) {
        let context = nesting::home(self.context, rule);
        let findings = if rule.is_on_trial() {
            &mut self.verdict.trial
        } else {
            &mut self.verdict.findings
        };
        hits.sort_by_key(|hit| Reverse(hit.certainty));
        let hits = hits.into_iter().map(|hit| Standing {
            context,
            rule,
            response,
            hit,
        });
        if let Some(validator) = &rule.compiled(context.tables).validator {
            let hits = Vec::from_iter(hits);
            let unknown_files = validators::unknown_files(validator, &hits);
            findings.extend(unknown_files);
            self.jobs.extend(validators::jobs(validator, hits));
            return;
        }
        for hit in hits.take(MOST_FINDINGS) {
            findings.extend(hit.finding(Failure::default()));
        }
    }
}
