//! Words that look like a slot, a list or shell syntax, in places that take them as they stand.

use super::linter::{Entry, Linter};
use super::names::is_meant_as_file;
use crate::rulebook::compiled::{Validator, names_an_option, pieces, script_words, slot_in};
use crate::rulebook::written::{Argv, items};
use crate::rulebook::{Code, Fault, Span, list_name};
use crate::text::is_name;

pub fn check_entry(linter: &mut Linter, Entry { rule, keys, span }: &Entry) {
    if let Some(Argv(words)) = &keys.validator {
        check_command(linter, words, &span.at("validator"));
    }
    let validator = rule.compiled(&linter.book.tables).validator.as_ref();
    if keys.stdin.is_some() && validator.is_none_or(Validator::is_built_in) {
        let message = "`stdin` does nothing without a program as `validator`";
        let fault = Fault::new(Code::IdleKey, message, "name the script in `validator`");
        linter.report(&span.at("stdin"), fault);
    }
}

/// The words of a validator or of a fact's `run`.
fn check_command(linter: &mut Linter, words: &[String], span: &Span) {
    let tables = &linter.book.tables;
    let scripts = script_words(words, tables);
    for (at, word) in words.iter().enumerate() {
        let span = span.at(word);
        let mut before = String::new();
        for (text, name) in pieces(word) {
            before.push_str(text);
            // Braces in curl's `%{url}` and in git's `^{tree}` are not ours.
            let Some(name) = name.filter(|_| !text.ends_with(['%', '^'])) else {
                continue;
            };
            let slot = slot_in(word, name, tables);
            let is_code = scripts.contains(&at);
            if slot.is_some() && is_code {
                linter.report(&span, slot_in_script(name));
            } else if slot.is_some() && (at == 0 || names_an_option(&before)) {
                let message =
                    format!("`{{{name}}}` would let a call choose the program or an option");
                let help = format!(
                    "give it a word of its own after the program, or write `--name={{{name}}}`"
                );
                linter.report(&span, Fault::new(Code::MisplacedSlot, message, help));
            } else if slot.is_none() && !is_code && !word.contains(' ') && !is_meant_as_file(word) {
                let help =
                    "the slots are {command}, {match}, {file}, {path}, {dir}, {stem} and the facts";
                report(linter, word, &span, help);
            }
            before.push_str(name);
        }
        // `names.rs` reports `$FILE`, with the better help.
        if !is_meant_as_file(word) {
            check_shell_syntax(linter, word, &span);
        }
    }
}

fn slot_in_script(name: &str) -> Fault {
    let help = format!("pass it as an argument: sh -c '... \"$1\"' sh {{{name}}}");
    if name == "file" {
        return Fault::new(
            Code::MisplacedSlot,
            "in a script, a file's name would be run as code",
            help,
        );
    }
    let message = format!(
        "`{{{name}}}` is not filled in inside a script, where a call's text would be run as code"
    );
    Fault::new(Code::TakenAsText, message, help)
}

pub fn check_facts(linter: &mut Linter) {
    let (source, tables) = (linter.source, &linter.book.tables);
    for (name, fact) in &source.file.fact {
        let span = source.span("fact").at(name);
        if let Some(Argv(words)) = &fact.run {
            check_command(linter, words, &span.at("run"));
        }
        for file in items(&fact.file) {
            let names_unknown_list =
                list_name(file).is_some_and(|name| !tables.list_names().any(|list| list == name));
            let help = if names_unknown_list {
                "no list has this name; declare it under `[list]`"
            } else if file.contains(['*', '{', '$']) || file.starts_with("~/") {
                "name each file by its path from the project's root"
            } else {
                continue;
            };
            report(linter, file, &span.at("file").at(file), help);
        }
    }
}

pub fn check_tools(linter: &mut Linter) {
    let source = linter.source;
    for (name, tool) in &source.file.tool {
        let files = tool
            .file_fields()
            .map(|(mode, fields)| (mode.key(), fields));
        let others = [
            ("aliases", &tool.aliases),
            ("command", &tool.command),
            ("patch", &tool.patch),
            ("chdir", &tool.chdir),
        ];
        for (key, names) in files.into_iter().chain(others) {
            for item in names.iter() {
                if list_name(item).is_some() || (key != "aliases" && item.contains('*')) {
                    let span = source.span("tool").at(name).at(key).at(item);
                    report(linter, item, &span, "spell out each name");
                }
            }
        }
    }
}

/// Words such as `$HOME` and `2>log`. They get no `needs-shell` error, as a program may mean them.
fn check_shell_syntax(linter: &mut Linter, word: &str, span: &Span) {
    let variable = word.strip_prefix('$').map(|rest| {
        let name = rest.split('/').next().unwrap_or(rest);
        name.trim_matches(['{', '}'])
    });
    let starts = ["$(", "~/", ">/", "2>", "&>"];
    let ends_command = word.len() > 1 && word.ends_with(';') && !word.contains(' ');
    if variable.is_some_and(is_name)
        || starts.iter().any(|start| word.starts_with(start))
        || matches!(word, "<" | "&")
        || ends_command
    {
        let help = "no shell reads this; write [\"sh\", \"-c\", \"...\"], and pass a file as a further word";
        report(linter, word, span, help);
    }
}

fn report(linter: &mut Linter, word: &str, span: &Span, help: &str) {
    let message = format!("`{word}` is taken as it stands");
    linter.report(span, Fault::new(Code::TakenAsText, message, help));
}
