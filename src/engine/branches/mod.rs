//! The fact `branches`: those that a git command would commit on or push to.
//!
//! The key `branches` of a grammar says what a command does. Which branch that comes to hangs on
//! refspecs and on git's settings, which no key can express. So those are read here, with the few
//! options that stand in for them: `-c`, `--repo` and `--git-dir`.

mod head;
mod push;
pub mod repository;

use super::context::Context;
use super::hit::Hit;
use super::situated::{Situated, as_lines};
use crate::rulebook::compiled::Lines;
use crate::rulebook::program::BranchEffect;
use head::Checkout;
use push::IfNoRefspec;

pub fn branches(context: &Context, hit: &Hit) -> Lines {
    let mut names = Vec::new();
    if let Some(step) = Situated::of(context, hit.command)
        && let arguments = &step.command.arguments
        && let Some(selector) = arguments.select(&arguments.grammar.branches).next()
    {
        let checkout = Checkout::at(step);
        names = match &selector.target {
            BranchEffect::Commits => checkout.heads,
            BranchEffect::Merges => {
                let mut heads = checkout.heads.clone();
                heads.retain(|head| {
                    !head
                        .as_ref()
                        .is_some_and(|head| catches_up(step, &checkout, head))
                });
                heads
            }
            BranchEffect::Pushes => push::destinations(step, &checkout, IfNoRefspec::AsConfigured),
            BranchEffect::PushesNamed => push::destinations(step, &checkout, IfNoRefspec::Nothing),
            BranchEffect::PushesAll => checkout.local_branches(),
            _ => Vec::new(),
        };
    }
    as_lines(names)
}

/// `git merge origin/main` on `main` adds no work of the agent's.
fn catches_up(step: Situated, checkout: &Checkout, head: &str) -> bool {
    let [operand] = step.command.arguments.rest() else {
        return false;
    };
    let word = step.command.word(operand.at);
    let is_remote = checkout.has(&format!("refs/remotes/{word}"));
    matches!(word, "@{u}" | "@{upstream}")
        || (is_remote && word.split_once('/').is_some_and(|(_, name)| name == head))
}
