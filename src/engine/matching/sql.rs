//! Finds the SQL that a command or a tool sends, and tries a rule's `statement` on it.

use super::{loose, relevant_patterns};
use crate::engine::context::Context;
use crate::engine::hit::Certainty;
use crate::languages::Command;
use crate::languages::sql::{self, Statement};
use crate::rulebook::Tables;
use crate::rulebook::compiled::{CommandScope, LazyPattern};
use crate::rulebook::program::Place;
use crate::text::is_known;

/// To SQLite and DuckDB, a database that ends with the process.
const IN_MEMORY: &str = ":memory:";

/// Whether the call may send any. No SQL is read to find out.
pub fn is_present(context: &Context) -> bool {
    let sends = |command: &Command| {
        !command.literals.is_empty() || client_certainty(context, command).is_some()
    };
    !context.parsed.sql.is_empty() || context.analysis.commands.iter().any(sends)
}

/// The first statement of the tool's input that the rule is about.
pub fn in_tool(context: &Context, scope: &CommandScope) -> Option<String> {
    if scope.patterns.is_some() || scope.needs_inline_code() {
        return None;
    }
    let texts = context.parsed.sql.iter();
    first_match(scope, texts.flat_map(|text| sql::read(text, None)))
}

/// The same for a command, and how sure it is that the command sends it.
pub fn in_command(
    context: &Context,
    scope: &CommandScope,
    command: &Command,
) -> Option<(Certainty, String)> {
    if let Some(found) = first_match(scope, of_inline_code(context, scope, command)) {
        // Only the name of a function says that its argument is SQL.
        let certainty = if scope.needs_inline_code() {
            Certainty::Surely
        } else {
            Certainty::Maybe
        };
        return Some((certainty, found));
    }
    let certainty = match scope.patterns {
        _ if scope.needs_inline_code() => return None,
        // The rule itself says that this is a client.
        Some(_) => Certainty::Surely,
        None => client_certainty(context, command)?,
    };
    Some((certainty, first_match(scope, of_client(context, command))?))
}

fn first_match(scope: &CommandScope, all: impl IntoIterator<Item = Statement>) -> Option<String> {
    let patterns = scope.statements.as_ref()?;
    let is_wanted = |one: &Statement| patterns.iter().any(|pattern| one.matches(pattern));
    Some(all.into_iter().find(is_wanted)?.to_string())
}

fn client_certainty(context: &Context, command: &Command) -> Option<Certainty> {
    let grammar = &command.arguments.grammar;
    if grammar.sql.is_empty() && grammar.sends.is_empty() {
        if !may_be_a_listed_client(command, context.tables) {
            return None;
        }
        return is_listed(context, context.book.settings.sql_clients(), command);
    }
    (!command.arguments.inert).then_some(if command.guessed {
        Certainty::Maybe
    } else {
        Certainty::Surely
    })
}

/// A quick look that spares most calls from reading the list.
fn may_be_a_listed_client(command: &Command, tables: &Tables) -> bool {
    let aliases = tables.aliases_of(&command.program);
    let own_names = [&command.program, command.arguments.usual_program()];
    let mut names = aliases.iter().map(String::as_str).chain(own_names);
    !is_known(&command.program)
        || names.any(|name| tables.index.sql_clients.built_in_may_name(name, tables))
}

fn is_listed(context: &Context, list: &[LazyPattern], command: &Command) -> Option<Certainty> {
    let patterns = relevant_patterns(list, command, context.tables);
    let matches = patterns.filter_map(|pattern| loose::matches(context, pattern, command));
    matches.max()
}

fn of_inline_code(context: &Context, scope: &CommandScope, command: &Command) -> Vec<Statement> {
    let mut statements = Vec::new();
    for literal in &command.literals {
        let is_allowed = |call| scope.calls.as_ref().is_none_or(|globs| globs.matches(call));
        let takes_sql =
            scope.needs_inline_code() || context.book.settings.sql_calls().matches(&literal.call);
        if takes_sql && is_allowed(&literal.call) && sql::starts_as_sql(&literal.text) {
            statements.extend(sql::read(&literal.text, None));
        }
    }
    statements
}

fn of_client(context: &Context, command: &Command) -> Vec<Statement> {
    let (arguments, grammar) = (&command.arguments, &command.arguments.grammar);
    let mut texts = Vec::from_iter(grammar.sends.iter().filter_map(|item| sent(item, command)));
    if grammar.sql.is_empty() && grammar.sends.is_empty() {
        texts.extend(any_word(command));
        texts.extend(operands(command));
        texts.extend(input(context, command));
    }
    for selector in arguments.select(&grammar.sql) {
        match &selector.target {
            Place::Option(name) => texts.extend(arguments.values(name).flat_map(items)),
            Place::Operands => texts.extend(operands(command)),
            Place::Stdin => texts.extend(input(context, command)),
        }
    }
    let read = |text: &String| sql::read(text, grammar.sql_dialect);
    let mut statements = Vec::from_iter(texts.iter().flat_map(read));
    let database = arguments.rest().first().map(|first| command.word(first.at));
    if database == Some(IN_MEMORY) && !statements.iter().any(Statement::opens_database) {
        statements.clear();
    }
    statements
}

/// The statement in an item of `sends`. `drop: DROP DATABASE` takes the operand `drop`.
fn sent(item: &str, command: &Command) -> Option<String> {
    let Some((needed, statement)) = item.split_once(": ") else {
        return Some(item.to_owned());
    };
    let mut operands = command.arguments.rest().iter();
    let is_given = operands.any(|operand| command.word(operand.at).eq_ignore_ascii_case(needed));
    is_given.then(|| statement.to_owned())
}

/// A value, or each string of one that is a JSON array, as cloud clients take a batch.
fn items(value: &str) -> Vec<String> {
    serde_json::from_str(value).unwrap_or_else(|_| vec![value.to_owned()])
}

/// Each operand, and the lone words together, as in `bq query DROP TABLE a`.
fn operands(command: &Command) -> Vec<String> {
    let operands = command.arguments.rest().iter();
    let (mut texts, lone): (Vec<_>, Vec<_>) = operands
        .map(|operand| command.word(operand.at).to_owned())
        .partition(|word| word.contains(char::is_whitespace));
    texts.push(lone.join(" "));
    // SQL that opens with a comment looks like an option.
    let words = command.words.iter().map(|word| &word.text);
    texts.extend(words.filter(|word| word.starts_with("-- ")).cloned());
    texts
}

/// With no grammar, any word may be SQL, also the value in `--run=SQL` and `-eSQL`.
fn any_word(command: &Command) -> impl Iterator<Item = String> {
    command.words.iter().skip(1).filter_map(|word| {
        let text = word.text.as_str();
        let value = match text.strip_prefix('-') {
            Some(long) if long.starts_with('-') => long.split_once('=')?.1,
            Some(short) => short.get(1..)?,
            None => text,
        };
        Some(value.to_owned())
    })
}

/// Its input. Where that is not all known, also what the commands that make it are given, as in
/// `ls | sed 's/^/DROP TABLE /' | mysql`.
fn input(context: &Context, command: &Command) -> Vec<String> {
    let Some(input) = &command.input else {
        return Vec::new();
    };
    let mut texts = vec![input.text.clone()];
    let makers = context.analysis.commands.get(input.from.clone());
    for maker in makers.filter(|_| !input.exact).unwrap_or(&[]) {
        texts.extend(maker.input.iter().map(|its| its.text.clone()));
        if is_listed(context, context.book.settings.sql_filters(), maker).is_none() {
            let unseen = any_word(maker).filter(|word| !input.text.contains(word.as_str()));
            // The SQL is likely in a string of the maker's own language.
            texts.extend(unseen.map(|word| word.replace(['"', '\''], " ? ")));
        }
    }
    texts
}
