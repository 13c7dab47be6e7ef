//! Picks the patterns that are worth parsing for a command.

use super::operands::is_aside;
use crate::languages::Command;
use crate::rulebook::Tables;
use crate::rulebook::compiled::{LazyPattern, Pattern};
use crate::rulebook::program::{ANY_OTHER_WORD, Grammars};
use crate::text::{glob, is_known};

pub fn relevant_patterns<'a>(
    patterns: &'a [LazyPattern],
    command: &'a Command,
    tables: &'a Tables,
) -> impl Iterator<Item = &'a Pattern> {
    let mut aliases = tables.aliases_of(&command.program).to_vec();
    let usual = command.arguments.usual_program();
    if usual != command.program {
        aliases.push(usual.to_owned());
    }
    let first_operands = aliases
        .is_empty()
        .then(|| first_operands(command, tables))
        .flatten();
    let may_fit = move |pattern: &&LazyPattern| {
        let fits = |word: &String| pattern.may_have_first_operand(word);
        first_operands
            .as_ref()
            .is_none_or(|words| words.iter().any(fits))
    };
    let is_about = move |pattern: &&LazyPattern| {
        let mut names = aliases.iter().chain([&command.program]);
        !is_known(&command.program) || names.any(|name| pattern.is_about(name, tables))
    };
    patterns
        .iter()
        .filter(is_about)
        .filter(may_fit)
        .flat_map(|pattern| pattern.variants(tables))
}

/// Every word that the first operand of a matching pattern can be, if that is known. For `npm i`,
/// they are `i`, `install`, `add` and so on.
fn first_operands(command: &Command, tables: &Tables) -> Option<Vec<String>> {
    let mut words = vec![plain_operand(command, 0)?.to_owned()];
    let Some(grammar) = tables.grammar(&command.program) else {
        return Some(words);
    };
    if grammar.has_independent_operands() || !grammar.kinds.is_empty() {
        return None;
    }
    // One name may lead to another: `run-script test` is `run test`, which is also `t`.
    let mut done = 0;
    while let Some(word) = words.get(done).cloned() {
        for name in tables.aliases_of_subcommand(&command.program, &word).iter() {
            // `pnpm run lint` is also `pnpm lint`.
            let name = match name.as_str() {
                ANY_OTHER_WORD if command.arguments.operands.len() == 1 => continue,
                ANY_OTHER_WORD => plain_operand(command, 1)?,
                _ if glob::has_wildcard(name) => return None,
                _ => name,
            };
            if !words.iter().any(|known| known == name) {
                words.push(name.to_owned());
            }
        }
        done += 1;
    }
    Some(words)
}

/// An operand that can only be matched by its own text: no path, option's value or unknown.
fn plain_operand(command: &Command, index: usize) -> Option<&str> {
    let operand = command.arguments.operands.get(index)?;
    let word = command.word(operand.at);
    let may_be_a_value = operand.after.is_some();
    let may_be_a_path = command.arguments.is_path(index) || word.contains('/');
    (!may_be_a_value && !may_be_a_path && is_known(word) && !is_aside(word)).then_some(word)
}
