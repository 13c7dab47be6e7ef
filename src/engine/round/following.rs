//! The part of a round that goes into what a script runs from files, with a round for each.

use super::Round;
use crate::engine::broken::Faults;
use crate::engine::call::Call;
use crate::engine::candidates::candidates;
use crate::engine::context::Context;
use crate::engine::exceptions::{self, Exception};
use crate::engine::facts::{self, Cost};
use crate::engine::hit::{Certainty, Hit};
use crate::engine::loss::keeping;
use crate::engine::parsed_call::ParsedCall;
use crate::engine::recording::Recorder;
use crate::engine::routes::inner::Inner;
use crate::engine::routes::limit::{Gap, Limit};
use crate::engine::routes::route::Route;
use crate::engine::validators;
use crate::engine::verdict::Followed;
use crate::rulebook::Rule;
use crate::rulebook::compiled::Effect;

impl Round<'_, '_> {
    /// `exceptions` are those that hold on this script.
    pub(super) fn follow_all(&mut self, exceptions: &[Exception]) {
        let context = self.context;
        for gap in &context.found().gaps {
            self.note(gap);
        }
        for inner in &context.found().inner {
            if let Err(limit) = self.follow(inner, exceptions) {
                self.note(&Gap::of(inner, limit));
            }
        }
        if context.route.is_none() {
            self.report_gaps(exceptions);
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

    /// Judges what a command runs from a file.
    fn follow(&mut self, inner: &Inner, exceptions: &[Exception]) -> Result<(), Limit> {
        let outer = self.context;
        let lifter = |rule: &Rule| lifter_of(outer, inner.command, exceptions, rule);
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
}

/// The id of the exception for `command` that lifts `rule`. In `npx tsx a.ts`, one may name either
/// command.
fn lifter_of(
    context: &Context,
    command: usize,
    exceptions: &[Exception],
    rule: &Rule,
) -> Option<String> {
    let wrapper_of = |index: &usize| context.command(Some(*index))?.wrapper;
    let lifter = std::iter::successors(Some(command), wrapper_of).find_map(|index| {
        let hit = Hit::on_command(index, Certainty::Surely, String::new());
        exceptions::lifter(context, exceptions, rule, &hit)
    });
    Some(lifter?.id.to_string())
}
