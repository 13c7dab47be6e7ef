//! Whether a hit lies in the folders of a rule's `within`.
//!
//! For a rule it is enough that any part does. For an exception every part must, so that
//! `cd sandbox && rm -r ../src` is not in `sandbox`.

use super::context::Context;
use super::history;
use super::hit::{Certainty, Hit, Subject};
use super::matching::files::{FileMatcher, Strictness};
use crate::languages::Command;
use crate::rulebook::compiled::{CompiledRule, FileGlobs};
use crate::rulebook::event::EventKind;
use crate::text::is_known;
use crate::text::path::FullPath;

pub fn holds(context: &Context, rule: &CompiledRule, hit: &Hit) -> Option<Certainty> {
    let mut certainty = Certainty::Surely;
    for folders in &rule.within {
        let parts = parts(context, rule, folders, hit);
        if !rule.is_exception() {
            let surest = parts.into_iter().flatten().max()?;
            certainty = certainty.min(surest);
        } else if parts.is_empty() || parts.iter().any(|part| *part != Some(Certainty::Surely)) {
            return None;
        }
    }
    Some(certainty)
}

/// Whether a file that is known to exist is in the rule's folders.
pub fn holds_for_file(context: &Context, rule: &CompiledRule, file: &FullPath) -> bool {
    let mut all = rule.within.iter();
    all.all(|folders| FileMatcher::new(context, folders, Strictness::Exact).includes_file(file))
}

/// For each command and file of the hit, how surely it is in `folders`. `None` is outside them.
fn parts(
    context: &Context,
    rule: &CompiledRule,
    folders: &FileGlobs,
    hit: &Hit,
) -> Vec<Option<Certainty>> {
    let strictness = if rule.is_exception() {
        Strictness::Exact
    } else {
        Strictness::Loose
    };
    let matcher = FileMatcher::new(context, folders, strictness);
    let judged = |path: &FullPath, is_included: bool| {
        if path.is_known() {
            is_included.then_some(Certainty::Surely)
        } else {
            Some(Certainty::Maybe)
        }
    };
    let mut parts = Vec::new();
    for (index, file) in context.analysis.files.iter().enumerate() {
        let belongs = match hit.subject {
            Subject::Call => true,
            Subject::Command(command) => file.commands.contains(&command) && !file.redirect,
            Subject::File(own) => own == index,
        };
        if belongs {
            parts.push(judged(&file.path, matcher.includes(index)));
        }
    }
    let places = match hit.subject {
        Subject::File(_) => Vec::new(),
        Subject::Command(index) => {
            Vec::from_iter(context.command(Some(index)).map(|one| one.folder.clone()))
        }
        Subject::Call => places_of_call(context),
    };
    for place in &places {
        parts.push(judged(place, matcher.includes_file(place)));
    }
    if let Subject::Command(index) = hit.subject
        && !rule.is_exception()
    {
        let named = paths_among_words(context, index);
        let is_named = named.iter().any(|path| matcher.includes_file(path));
        parts.push(is_named.then_some(Certainty::Surely));
    }
    parts
}

/// What looks like a path among the words of a command and its wrappers, though no grammar says
/// so: `packages/api/schema.prisma` in `prisma db push --schema=packages/api/schema.prisma`.
fn paths_among_words(context: &Context, index: usize) -> Vec<FullPath> {
    let wrapper_of = |command: &&Command| context.command(command.wrapper);
    let mut paths = Vec::new();
    for command in std::iter::successors(context.command(Some(index)), wrapper_of) {
        for word in command.words.iter().skip(1) {
            let value = word
                .text
                .split_once('=')
                .map_or(&*word.text, |(_, value)| value);
            if value.contains(['/', '\\'])
                && !value.contains(char::is_whitespace)
                && is_known(value)
            {
                paths.push(command.folder.join(value));
            }
        }
    }
    paths
}

/// Where a call happens, apart from the files that it names.
fn places_of_call(context: &Context) -> Vec<FullPath> {
    let analysis = context.analysis;
    if !analysis.commands.is_empty() || !analysis.files.is_empty() {
        return Vec::from_iter(analysis.commands.iter().map(|one| one.folder.clone()));
    }
    let mut places = vec![context.parsed.folder.clone()];
    if context.call.kind() == EventKind::Stop {
        for (checkout, files) in history::edited_by_checkout(context) {
            places.extend(files.iter().map(|file| checkout.join(file)));
        }
    }
    places
}
