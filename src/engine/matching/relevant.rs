//! Picks the patterns that are worth parsing for a command.

use std::rc::Rc;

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
fn first_operands(command: &Command, tables: &Tables) -> Option<Rc<[String]>> {
    if let Some(grammar) = tables.grammar(&command.program)
        && (grammar.has_independent_operands() || !grammar.kinds.is_empty())
    {
        return None;
    }
    let names_of_operand = |index| {
        let names = tables.names_of_subcommand(&command.program, plain_operand(command, index)?);
        let is_glob = |name: &String| name != ANY_OTHER_WORD && glob::has_wildcard(name);
        (!names.iter().any(is_glob)).then_some(names)
    };
    let first = names_of_operand(0)?;
    // `pnpm run lint` is also `pnpm lint`.
    let may_be_left_out = first.iter().any(|name| name == ANY_OTHER_WORD);
    if may_be_left_out && command.arguments.operands.len() > 1 {
        return Some([first, names_of_operand(1)?].concat().into());
    }
    Some(first)
}

/// An operand that can only be matched by its own text: no path, option's value or unknown.
fn plain_operand(command: &Command, index: usize) -> Option<&str> {
    let operand = command.arguments.operands.get(index)?;
    let word = command.word(operand.at);
    let may_be_a_value = operand.after.is_some();
    let may_be_a_path = command.arguments.is_path(index) || word.contains('/');
    (!may_be_a_value && !may_be_a_path && is_known(word) && !is_aside(word)).then_some(word)
}
