//! A program that searches folders and deletes what it finds: `find . -name '*.tmp' -delete`, and
//! the same with `-exec rm {} +`. The key `picks` of its grammar names the options that test names.

use super::effect::{Effect, Fate, Files, Filter, Spelt};
use crate::languages::analysis::{Analysis, Arg, Command};
use crate::rulebook::program::{Condition, Opt};
use crate::text::is_known;

// These are the syntax of find's expressions, which is a small language. `picks` says that a program
// speaks it, and a key for each word would serve no second program.
const PLACEHOLDER: &str = "{}";
const OPERATORS: [&str; 4] = ["(", ")", "!", ","];
const ALTERNATIVE: [&str; 2] = ["-o", "-or"];
const NEGATION: [&str; 2] = ["!", "-not"];
const FOLLOWS_LINKS: [&str; 3] = ["-L", "-H", "-follow"];

/// Whether [`effects`] speaks for what this command deletes.
pub fn covers(analysis: &Analysis, command: &Command) -> bool {
    deletes_by_itself(command) || wrapper_of(analysis, command).is_some()
}

fn deletes_by_itself(command: &Command) -> bool {
    !command.arguments.grammar.picks.is_empty() && is_deleting(command)
}

fn is_deleting(command: &Command) -> bool {
    let arguments = &command.arguments;
    !arguments.inert
        && arguments
            .select(&arguments.grammar.deletes)
            .next()
            .is_some()
}

/// The search whose results `command` deletes, if it deletes nothing else.
pub fn wrapper_of<'a>(analysis: &'a Analysis, command: &Command) -> Option<&'a Command> {
    let wrapper = analysis.commands.get(command.wrapper?)?;
    let mut operands = command.operands();
    let only_results = operands.all(|word| !is_known(word) && analysis.show(word) == PLACEHOLDER);
    (!wrapper.arguments.grammar.picks.is_empty() && only_results && is_deleting(command))
        .then_some(wrapper)
}

pub fn effects(analysis: &Analysis, command: &Command) -> Vec<Effect> {
    let search = match wrapper_of(analysis, command) {
        Some(wrapper) => wrapper,
        None if deletes_by_itself(command) => command,
        None => return Vec::new(),
    };
    let arguments = &search.arguments;
    if !search.is_known() || FOLLOWS_LINKS.iter().any(|option| arguments.has(option)) {
        return vec![Effect::Unknown];
    }
    let mut roots = Vec::from_iter(search.operand_args());
    roots.retain(|word| !OPERATORS.contains(&word.text.as_str()));
    let mut paths = Vec::from_iter(roots.iter().map(|word| Spelt::new(&search.folder, word)));
    if paths.is_empty() {
        paths.push(Spelt::new(&search.folder, &Arg::literal(".")));
    }
    let filter = names(search).map_or(Filter::All, Filter::Named);
    let files = paths.into_iter().map(|path| Files {
        path,
        fate: Fate::Deleted,
        tree: true,
        follows_link: false,
        filter: filter.clone(),
    });
    files.map(Effect::Files).collect()
}

/// Globs of which the name of each result matches one, if the search's words make that sure.
///
/// They do if every alternative before the action has a name that is not negated, as in
/// `-type f ( -name a -o -name b ) -delete`. In `-name a -prune -o -delete`, one has none.
fn names(search: &Command) -> Option<Vec<String>> {
    let arguments = &search.arguments;
    let is_action = |option: &&Opt| {
        arguments
            .inner
            .iter()
            .any(|inner| inner.start == option.at + 1)
            || arguments.grammar.deletes.iter().any(|selector| {
                selector
                    .conditions
                    .contains(&Condition::With(option.name.clone()))
            })
    };
    let action = arguments.options.iter().find(is_action)?.at;
    let is_negated = |at: usize| NEGATION.contains(&search.word(at.saturating_sub(1)));
    let (mut names, mut has_name) = (Vec::new(), false);
    for (at, word) in search.words.iter().enumerate() {
        let text = word.text.as_str();
        let option = arguments.options.iter().find(|option| option.at == at);
        if text == "," || (text == "(" && is_negated(at)) {
            return None;
        } else if option.is_some() && ALTERNATIVE.contains(&text) {
            if !has_name || at > action {
                return None;
            }
            has_name = false;
        } else if let Some(option) = option
            && arguments.grammar.picks.iter().any(|name| option.is(name))
            && at < action
            && !is_negated(at)
        {
            // An unquoted `*.tmp` is expanded by the shell, to names that it matches anyway.
            names.extend(option.value.clone());
            has_name = true;
        }
    }
    has_name.then_some(names)
}
