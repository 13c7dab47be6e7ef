//! What a git command throws away, as the key `discards` of its grammar says.
//!
//! Only git is asked about these effects, so `--git-dir` and `--work-tree` are spelt here. As items of
//! `discards` they would have to be repeated in the table of every subcommand.

use super::effect::{Base, Discard, Effect};
use crate::languages::analysis::{Analysis, Command};
use crate::rulebook::program::Discarded;

pub fn has_any(command: &Command) -> bool {
    let arguments = &command.arguments;
    !arguments.inert
        && arguments
            .select(&arguments.grammar.discards)
            .next()
            .is_some()
}

pub fn effects(analysis: &Analysis, index: usize) -> Vec<Effect> {
    let Some(command) = analysis.commands.get(index).filter(|one| has_any(one)) else {
        return Vec::new();
    };
    // In `git stash && git stash drop`, what goes is not yet in any stash.
    let mut earlier = analysis.commands.iter().take(index);
    let is_reshuffled = earlier.any(reshuffles);
    // `GIT_DIR=x git clean` is about another repository.
    let is_unclear = !command.is_known() || !command.folder.is_known() || command.assigned;
    let mut effects = Vec::new();
    if is_reshuffled || is_unclear {
        effects.push(Effect::Unknown);
    }
    let arguments = &command.arguments;
    for selector in arguments
        .select(&arguments.grammar.discards)
        .filter(|_| !is_unclear)
    {
        let Some(discards) = read(&selector.target, command) else {
            return vec![Effect::Unknown];
        };
        effects.extend(discards.into_iter().map(|what| Effect::Discard {
            folder: command.folder.clone(),
            what,
        }));
    }
    effects
}

/// Whether it moves work about in the repository, as `git stash` does.
pub fn reshuffles(command: &Command) -> bool {
    let arguments = &command.arguments;
    let mut conditions = arguments.grammar.reshuffles.iter();
    conditions.any(|option| option == "always" || arguments.has(option))
}

/// `None` if the words don't say what goes, or in which repository.
fn read(kind: &Discarded, command: &Command) -> Option<Vec<Discard>> {
    let arguments = &command.arguments;
    if arguments
        .options
        .iter()
        .any(|option| option.is("--git-dir") || option.is("--work-tree"))
    {
        return None;
    }
    let operands = Vec::from_iter(command.operands().map(str::to_owned));
    let first = operands.first().cloned();
    let changes = |revision, otherwise, paths| {
        vec![Discard::Changes {
            revision,
            otherwise,
            paths,
        }]
    };
    Some(match kind {
        Discarded::Changes => changes(first, Base::Index, operands),
        Discarded::Unstaged => changes(None, Base::Index, operands),
        Discarded::Uncommitted => changes(None, Base::Head, operands),
        Discarded::ChangesSince(option) => {
            let source = arguments.values(option).last();
            changes(source.map(str::to_owned), Base::Head, operands)
        }
        Discarded::AllChanges => changes(first, Base::Head, vec![":/".to_owned()]),
        Discarded::Untracked | Discarded::Ignored => vec![Discard::Untracked {
            paths: operands,
            ignored_too: *kind == Discarded::Ignored,
        }],
        Discarded::Branch => vec![Discard::Branches(operands)],
        Discarded::Stash => vec![Discard::Stash(first.or(Some("0".to_owned())))],
        Discarded::Stashes => vec![Discard::Stash(None)],
        Discarded::Unknown => return None,
    })
}
