//! A `regex` with no `command` beside it. That of a deny searches the script as it was typed, and
//! that of an exception the words of each command.

use super::linter::{Entry, Linter};

use crate::rulebook::event::Event;
use crate::rulebook::written::items;
use crate::rulebook::{Code, Fault};

pub fn check_entry(linter: &mut Linter, Entry { rule, keys, span }: &Entry) {
    let tables = &linter.book.tables;
    let compiled = rule.compiled(tables);
    let searches_script = keys.regex.is_some()
        && rule.is_on(Event::PreToolUse)
        && !rule.written().is_about_files()
        && compiled.command_scope().is_none()
        && compiled.fields.iter().all(|globs| globs.matches("command"))
        && linter.tools.include_a_shell(rule);
    // Examples are run, which tells more than a look at the regex.
    if !searches_script || rule.written().examples.is_some() {
        return;
    }
    for item in items(&keys.regex) {
        let regexes = tables.splice(&[item]);
        let mut regexes = regexes.iter().map(|regex| without_classes(regex));
        let fault = if rule.is_exception() {
            regexes.find_map(|regex| shell_syntax(&regex))
        } else {
            regexes.find_map(|regex| anchor(&regex))
        };
        if let Some(fault) = fault {
            linter.report(&span.at("regex").at(item), fault);
        }
    }
}

/// In `[^;&]`, no character means what it does outside.
fn without_classes(regex: &str) -> String {
    let mut pieces = regex.split('[');
    let start = pieces.next();
    let rest = pieces.map(|piece| piece.split_once(']').map_or(piece, |(_, after)| after));
    start.into_iter().chain(rest).collect()
}

/// `^make` misses `cd . && make`.
fn anchor(regex: &str) -> Option<Fault> {
    // `(^|;)` and `(\s|$)` allow for more than the two ends.
    let starts = regex.trim_start_matches("(?i)").starts_with('^');
    let ends = regex.ends_with('$') && !regex.ends_with(r"\$");
    (starts || ends).then(|| {
        Fault::new(
            Code::RegexEscapes,
            "`^` and `$` are the ends of the whole script here, so `cd . && ... && true` escapes the rule",
            "name the program in `command`; `regex` then searches each such command",
        )
    })
}

/// `ls && make` never matches, as the regex gets `ls` and `make` one at a time.
fn shell_syntax(regex: &str) -> Option<Fault> {
    let mut marks = ["\"", "'", r"\|", "&&", ";", " > "].into_iter();
    let is_needed = |mark: &&str| regex.contains(mark) && !regex.contains(&format!("{mark}?"));
    let mark = marks.find(is_needed)?;
    Some(Fault::new(
        Code::NeverMatches,
        format!("an exception's regex sees the words of one command, without the shell's `{mark}`"),
        "leave out quotes, operators and redirects; if it is part of a word, show that with a `match` example",
    ))
}
