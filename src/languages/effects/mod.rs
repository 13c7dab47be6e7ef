//! What a script would destroy, as far as its words tell.
//!
//! An [`Effect`] is a question for the disk or for git: "all under `old`", or "the changes in
//! `src`". They are worked out only for a call whose loss a rule wants to know or to keep.

mod discards;
mod effect;
mod search;
mod transfers;

use super::analysis::{Access, Analysis, Mode};
pub use effect::{Base, Discard, Effect, Fate, Files, Filter, Source, Spelt, Step};

/// Builtins after which a wildcard may match other names, as with `shopt -s dotglob`.
const GLOB_SETTERS: [&str; 2] = ["shopt", "setopt"];

/// Whether [`steps`] could find anything. It costs next to nothing.
pub fn may_destroy(analysis: &Analysis) -> bool {
    analysis.files.iter().any(destroys) || analysis.commands.iter().any(discards::has_any)
}

/// Whether the script puts files somewhere else, or moves work about in git.
pub fn moves_anything(analysis: &Analysis) -> bool {
    let mut commands = analysis.commands.iter();
    commands.any(|command| transfers::is_transfer(command) || discards::reshuffles(command))
}

fn destroys(access: &Access) -> bool {
    matches!(access.mode, Mode::Overwrite | Mode::Delete)
}

pub fn steps(analysis: &Analysis) -> Vec<Step> {
    let mut steps = Vec::new();
    for (index, access) in analysis.files.iter().enumerate() {
        let command = access.commands.clone().next();
        let by = command
            .filter(|_| !access.redirect)
            .and_then(|at| analysis.commands.get(at));
        if destroys(access)
            && by.is_none_or(|by| !transfers::is_transfer(by) && !search::covers(analysis, by))
        {
            steps.push(Step::new(command, Some(index), vec![of_access(access)]));
        }
    }
    for (index, command) in analysis.commands.iter().enumerate() {
        let mut effects = discards::effects(analysis, index);
        effects.extend(search::effects(analysis, command));
        effects.extend(transfers::effects(analysis, index));
        if !effects.is_empty() {
            steps.push(Step::new(Some(index), None, effects));
        }
    }
    let earlier = transfers::Earlier::of(analysis);
    let globs_differ = analysis
        .commands
        .iter()
        .any(|one| GLOB_SETTERS.contains(&&*one.program));
    for step in &mut steps {
        earlier.add_to(step);
        for effect in &mut step.effects {
            // The words of `rm "$x"` don't say which files go.
            if let Effect::Files(Files { path, .. }) = effect
                && (!path.is_plain() || (path.glob && globs_differ))
            {
                *effect = Effect::Unknown;
            }
        }
        // What is found on this machine is still worth keeping: `sudo rm a` deletes just that.
        if may_destroy_more(step, analysis) {
            step.effects.push(Effect::Unknown);
        }
    }
    steps
}

fn of_access(access: &Access) -> Effect {
    let is_deleted = access.mode == Mode::Delete;
    Effect::Files(Files {
        path: Spelt {
            text: access.spelt.clone(),
            glob: access.glob,
        },
        fate: if is_deleted {
            Fate::Deleted
        } else {
            Fate::Overwritten
        },
        // A file tool that deletes may be given a folder.
        tree: access.tree || (is_deleted && access.commands.is_empty()),
        follows_link: !is_deleted,
        filter: Filter::All,
    })
}

/// Whether the step's effects may not be all, as when it runs elsewhere or is only a guess.
fn may_destroy_more(step: &Step, analysis: &Analysis) -> bool {
    if analysis.problem.is_some() {
        return true;
    }
    let Some(command) = step.command.and_then(|at| analysis.commands.get(at)) else {
        return false;
    };
    let outermost = search::wrapper_of(analysis, command).unwrap_or(command);
    command.guessed || (outermost.elsewhere && !step.is_by_shell(analysis))
}
