//! One rulebook's rules on one script: the call's own, or one that it runs from a file.

use std::cmp::Reverse;

use super::broken::Faults;
use super::call::Call;
use super::candidates::{Candidate, candidates};
use super::context::Context;
use super::criteria;
use super::exceptions::{self, Exception};
use super::facts::{self, Cost};
use super::findings::{Failure, Standing, show_subject, with_route};
use super::hit::{Certainty, Hit};
use super::loss::keeping;
use super::matching::text::BadRegex;
use super::nesting;
use super::parsed_call::ParsedCall;
use super::recording::Recorder;
use super::routes::inner::Inner;
use super::routes::limit::{Gap, Limit};
use super::routes::route::Route;
use super::routes::spent::Spent;
use super::validators::{self, Job};
use super::verdict::{Finding, Followed, Lifted, Verdict};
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
        // What is kept is not lost, so these go before any rule that asks what is.
        for candidate in &candidates {
            if candidate.rule.compiled(context.tables).keeps
                && !candidate.rule.is_on_trial()
                && context.call.kind() == EventKind::Gate
            {
                let hits = self.admitted_hits(candidate);
                context
                    .in_each_folder()
                    .for_each(|one| keeping::keep(one, &hits));
            }
        }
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
        for gap in &context.found().gaps {
            self.note(gap);
        }
        for inner in &context.found().inner {
            if let Err(limit) = self.follow(inner, &exceptions) {
                self.note(&Gap::of(inner, limit));
            }
        }
        if context.route.is_none() {
            self.report_gaps(&exceptions);
        }
    }

    fn note(&self, gap: &Gap) {
        let mut unfollowed = self.spent.unfollowed.borrow_mut();
        unfollowed.add(gap, self.context.route, &self.context.finder());
    }

    /// The rules on what was not followed come last, since only now is that known.
    fn report_gaps(&mut self, exceptions: &[Exception]) {
        let (context, unfollowed) = (self.context, self.spent.unfollowed.take());
        let commands = unfollowed.commands();
        if commands.is_empty() {
            return;
        }
        // Nobody knows all that the call runs, so the client's own prompt stays.
        self.verdict.approved_by = None;
        for one in context.in_each_folder() {
            one.unfollowed.get_or_init(|| unfollowed.clone());
        }
        for candidate in candidates(context) {
            let (rule, compiled) = (candidate.rule, candidate.rule.compiled(context.tables));
            if let Effect::Respond(response) = &compiled.effect
                && compiled.when.iter().any(|one| one.fact.is_about_limits())
                && self.answers_for(rule)
            {
                let mut hits = self.hits(&candidate);
                // With a hit for each command, an exception can name the one that it means.
                if let Some(whole) = hits.pop_if(|hit| hit.command.is_none()) {
                    let on =
                        |index: &usize| Hit::on_command(*index, whole.certainty, String::new());
                    hits.extend(commands.iter().map(on));
                }
                hits.retain(|hit| {
                    facts::conditions_hold(context, compiled, hit, Cost::Free).is_some()
                });
                let hits = self.without_lifted(exceptions, rule, hits);
                self.respond(rule, response, hits);
            }
        }
    }

    /// Judges what a command runs from a file. `exceptions` are those that hold on this script.
    fn follow(&mut self, inner: &Inner, exceptions: &[Exception]) -> Result<(), Limit> {
        let outer = self.context;
        // In `npx tsx a.ts`, an exception may name either command.
        let wrapper_of = |index: &usize| outer.command(Some(*index))?.wrapper;
        let lifter = |rule: &Rule| {
            let mut commands = std::iter::successors(Some(inner.command), wrapper_of);
            commands.find_map(|index| {
                let hit = Hit::on_command(index, Certainty::Surely, String::new());
                Some(
                    exceptions::lifter(outer, exceptions, rule, &hit)?
                        .id
                        .to_string(),
                )
            })
        };
        let finder = outer.finder();
        let route = Route::new(outer.route, &finder, inner, &lifter);
        if route.is_a_circle() {
            return Ok(());
        } else if route.is_too_deep() {
            return Err(Limit::Depth);
        }
        self.spent.admit(inner, outer.world)?;
        let caller = outer.command(Some(inner.command));
        let parsed = ParsedCall::inside(inner, caller, outer.place, outer.tables);
        self.spent.add(&parsed.analysis)?;
        let call = Call {
            scalars: outer.call.scalars.clone(),
            ..Call::shell(parsed.script.unwrap_or(""))
        };
        let mut context = Context::new(outer.book, &call, &parsed, outer.place, outer.world);
        context.set_route(&route);
        let (mut jobs, position) = (Vec::new(), self.verdict.followed.len());
        let mut round = Round {
            context: &context,
            is_whole: self.is_whole,
            verdict: self.verdict,
            jobs: &mut jobs,
            faults: &mut Faults::default(),
            spent: self.spent,
        };
        round.apply_rules();
        validators::run(jobs, &Recorder::default(), self.verdict);
        for one in context.in_each_folder() {
            self.verdict.to_keep.extend(keeping::plan(one).kept.clone());
        }
        drop(context);
        if self.is_whole {
            let (route, analysis) = (route.describe(), parsed.analysis);
            // Before whatever it runs in its turn.
            self.verdict
                .followed
                .insert(position, Followed { route, analysis });
        }
        Ok(())
    }

    /// Inside a file, not every rule holds.
    fn is_admitted(&self, rule: &Rule, hit: &Hit) -> bool {
        let program = self
            .context
            .command(hit.command)
            .map(|command| command.program.as_str());
        // `tool $ARGS` in a reviewed script is no sign of `tool delete`.
        let is_a_guess = hit.certainty == Certainty::Maybe
            && self
                .context
                .command(hit.command)
                .is_some_and(|one| !one.is_known());
        self.context.route.is_none_or(|route| {
            route.admits(rule, program) && (!is_a_guess || route.is_agents_own())
        })
    }

    fn admitted_hits(&mut self, candidate: &Candidate<'a>) -> Vec<Hit> {
        let mut hits = self.hits(candidate);
        hits.retain(|hit| self.is_admitted(candidate.rule, hit));
        hits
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
