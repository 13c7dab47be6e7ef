//! Looks facts up, and tests `when` and `unless` on them.

use super::arguments::Values;
use super::cannot_tell::{self, Doubt, Resolution};
use super::context::Context;
use super::hit::{Certainty, Hit};
use super::input::{NestedJson, as_line, each_scalar};
use super::loss::stake;
use super::routes::inner::Owner;
use super::routes::route::Route;
use super::{branches, history, surroundings, target};
use crate::rulebook::compiled::{
    CompiledRule, Condition, DefaultFact, FactName, FieldGlobs, Lines,
};

/// A rule's free conditions are tested first, and the dear ones only once all else holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    Free,
    /// It may read a file or start a process.
    Dear,
}

#[derive(Clone, Copy)]
enum Truth {
    Yes,
    No,
    CannotTell,
}

/// What it does to the call if a condition holds.
#[derive(Clone, Copy, PartialEq)]
enum IfTrue {
    Loosens,
    Tightens,
}

/// A fact as it is where and when `hit` happens, or `None` if there is no such fact.
pub fn look_up(context: &Context, name: &FactName, hit: &Hit) -> Option<Lines> {
    let command = hit.command;
    // Given lines of `passed` are only what came before, and the script may undo or add to them.
    if *name != FactName::Passed
        && let Some(lines) = context.world.given_fact(name)
    {
        return Some(Lines::Known(lines));
    }
    let analysis = context.analysis;
    let lines = match name {
        FactName::Problem => analysis.problem.iter().map(ToString::to_string).collect(),
        FactName::Unknown => [&analysis.unknown[..], &context.found().unseen].concat(),
        FactName::Unfollowed => unfollowed(context, command, Owner::Team),
        FactName::UnfollowedOwn => unfollowed(context, command, Owner::Agent),
        FactName::Route => Vec::from_iter(context.route.map(Route::describe)),
        FactName::Edited => return Some(history::edited(context, command)),
        FactName::Passed => history::passed(context, command),
        FactName::Unchecked => history::unchecked(context, command),
        FactName::Lost => return Some(stake::lost(context, hit.subject)),
        FactName::Stake => vec![stake::in_words(context, hit.subject)],
        FactName::TooLarge => stake::too_large(context, hit.subject),
        FactName::Input(path) => input_values(context, path),
        FactName::Variable(name) => return Some(surroundings::variable(context, name, hit)),
        FactName::Other(name) => match context.tables.fact(name) {
            Some(fact) => {
                return Some(Values::new(context, hit, None, look_up).declared_fact(name, fact));
            }
            None => match DefaultFact::named(name) {
                Some(fact) => return Some(default_fact(context, fact, hit)),
                None => vec![as_line(context.call.scalars.get(name)?)],
            },
        },
    };
    Some(Lines::Known(lines))
}

fn unfollowed(context: &Context, command: Option<usize>, owner: Owner) -> Vec<String> {
    let all = context.unfollowed.get();
    all.map_or_else(Vec::new, |all| all.lines(command, owner))
}

fn default_fact(context: &Context, fact: DefaultFact, hit: &Hit) -> Lines {
    match fact {
        DefaultFact::Host => surroundings::hosts(context, hit),
        DefaultFact::Branches => branches::branches(context, hit),
        DefaultFact::Target => target::target(context, hit),
        DefaultFact::OutputTo => Lines::Known(surroundings::output_to(context, hit)),
        DefaultFact::Tracked => surroundings::tracked(context, hit),
    }
}

fn input_values(context: &Context, dotted_path: &str) -> Vec<String> {
    let fields = FieldGlobs::new([dotted_path.replace('.', "/")]);
    let (input, mut lines) = (&context.call.input, Vec::new());
    each_scalar(input, Some(&fields), NestedJson::Open, &mut |_, value| {
        lines.push(as_line(value));
    });
    lines
}

/// How surely those of a rule's conditions that have this `cost` hold, if they do.
pub fn conditions_hold(
    context: &Context,
    rule: &CompiledRule,
    hit: &Hit,
    cost: Cost,
) -> Option<Certainty> {
    let (in_when, in_unless) = if rule.is_exception() {
        (IfTrue::Loosens, IfTrue::Tightens)
    } else {
        (IfTrue::Tightens, IfTrue::Loosens)
    };
    let mut certainty = Certainty::Surely;
    for condition in rule.when.iter().filter(|one| cost_of(one) == cost) {
        let doubt = if condition.fact.needs_history() {
            Doubt::LostRecord
        } else {
            Doubt::When
        };
        match (
            truth(context, condition, hit, in_when),
            resolve(doubt, context, rule),
        ) {
            (Truth::Yes, _) => {}
            (Truth::CannotTell, Resolution::Holds(decision)) if decision == rule.decision() => {}
            (Truth::CannotTell, Resolution::Holds(_)) => certainty = Certainty::Maybe,
            _ => return None,
        }
    }
    for condition in rule.unless.iter().filter(|one| cost_of(one) == cost) {
        match truth(context, condition, hit, in_unless) {
            Truth::No => {}
            Truth::CannotTell if resolve(Doubt::Unless, context, rule) != Resolution::Drop => {}
            _ => return None,
        }
    }
    Some(certainty)
}

fn cost_of(condition: &Condition) -> Cost {
    if condition.fact.is_about_script() {
        Cost::Free
    } else {
        Cost::Dear
    }
}

/// Whether the fact lists the places that a call reaches. One good place does not excuse another.
fn lists_places(context: &Context, fact: &FactName) -> bool {
    use DefaultFact::{Branches, Host, Target};
    match fact {
        FactName::Variable(_) => true,
        FactName::Other(name) => {
            matches!(DefaultFact::named(name), Some(Host | Branches | Target))
                && context.tables.fact(name).is_none()
        }
        _ => false,
    }
}

/// Where a yes loosens, every place that the call reaches must match: an exception for the branch
/// `dev` does not cover `git push origin dev main`.
fn truth(context: &Context, condition: &Condition, hit: &Hit, if_true: IfTrue) -> Truth {
    let (lines, otherwise) = match look_up(context, &condition.fact, hit) {
        Some(Lines::Known(lines)) => (lines, Truth::No),
        Some(Lines::CannotTell { beyond }) => (beyond, Truth::CannotTell),
        None => return Truth::No,
    };
    let matches = |line: &String| condition.globs.matches(line);
    if if_true == IfTrue::Loosens && lists_places(context, &condition.fact) {
        return match otherwise {
            _ if !lines.iter().all(matches) => Truth::No,
            Truth::No if !lines.is_empty() => Truth::Yes,
            _ => otherwise,
        };
    }
    if lines.iter().any(matches) {
        Truth::Yes
    } else {
        otherwise
    }
}

fn resolve(doubt: Doubt, context: &Context, rule: &CompiledRule) -> Resolution {
    cannot_tell::resolve(doubt, rule.decision(), context.call.event)
}
