//! Runs a rule's examples and a file's `[expect]`.

use super::example_call::{call_of, world_of};
use super::linter::{Entry, Linter, deciding_rule};
use super::other_names::excuse_other_name;
use crate::engine::{Outcome, SimulatedWorld, Validation, Verdict, holds};
use crate::rulebook::event::Event;
use crate::rulebook::written::{self, Example, Examples, Situation};
use crate::rulebook::{Code, Fault, Rule, Span};
use crate::text::{quote, shorten};

pub fn check_entry(linter: &mut Linter, Entry { rule, keys, span }: &Entry) {
    for (example, span) in with_spans(&keys.examples, &span.at("match")) {
        if !catches(linter, rule, example) {
            let fault = Fault::new(
                Code::ExampleMissed,
                format!("`{}` misses this example", rule.id),
                "widen the rule or mend the example; `qpolicy check --explain` shows how a command is read",
            );
            linter.report(&span, fault);
        } else if let Example::Text(command) = example
            && searches_whole_script(rule)
        {
            check_respellings(linter, rule, command, &span);
        }
    }
    for (example, span) in with_spans(&keys.no_match, &span.at("no_match")) {
        if catches(linter, rule, example) {
            let fault = Fault::new(
                Code::ExampleNoisy,
                format!("`{}` catches this harmless example", rule.id),
                "narrow the rule, for instance with `!--dry-run` in its pattern or with `unless`",
            );
            let fault = match example {
                Example::Text(command) => excuse_other_name(fault, Some(rule), command),
                Example::Table(_) => fault,
            };
            linter.report(&span, fault);
        }
    }
}

fn with_spans<'a>(examples: &'a Option<Examples>, key: &Span) -> Vec<(&'a Example, Span)> {
    let mut found = Vec::new();
    for (index, example) in examples.iter().flat_map(Examples::all).enumerate() {
        let span = match example {
            Example::Text(text) => key.at(text),
            Example::Table(_) => key.at(&index.to_string()),
        };
        found.push((example, span));
    }
    found
}

fn catches(linter: &Linter, rule: &Rule, example: &Example) -> bool {
    let situation = match example {
        Example::Table(situation) => situation.clone(),
        Example::Text(text) => Situation {
            command: Some(text.clone()),
            ..Situation::default()
        },
    };
    let call = call_of(&situation, rule.written(), &linter.book.tables);
    holds(
        linter.book,
        rule,
        &call,
        linter.place,
        &world_of(&situation),
    )
}

fn searches_whole_script(rule: &Rule) -> bool {
    let keys = rule.written();
    keys.regex.is_some()
        && keys.command.is_none()
        && keys.calls.is_none()
        && keys.statement.is_none()
        && rule.is_on(Event::PreToolUse)
        && !rule.is_exception()
}

/// A regex on the whole script knows nothing of the shell: `^make` misses `sudo make`, and `make`
/// fires on `echo 'make'`.
fn check_respellings(linter: &mut Linter, rule: &Rule, command: &str, span: &Span) {
    let help = "name the program in `command`, which follows wrappers and chains and knows quoted text from code";
    let respellings = [
        format!("sudo {command}"),
        format!("bash -c {}", quote(command)),
        format!("cd . && {command} && true"),
    ];
    for respelt in respellings {
        let shown = shorten(&respelt, 80);
        if !catches(linter, rule, &Example::Text(respelt)) {
            let message = format!("respelt as `{shown}`, it escapes the rule");
            linter.report(span, Fault::new(Code::RegexEscapes, message, help));
            break;
        }
    }
    let quoted = format!("echo {}", quote(command));
    let shown = shorten(&quoted, 80);
    if catches(linter, rule, &Example::Text(quoted)) {
        let message = format!("the rule also fires on mere text: `{shown}`");
        linter.report(span, Fault::new(Code::RegexQuoted, message, help));
    }
}

pub fn check_expectations(linter: &mut Linter) {
    let source = linter.source;
    let expect = &source.file.expect;
    for (expected, examples) in [
        (Outcome::Pass, &expect.pass),
        (Outcome::Ask, &expect.ask),
        (Outcome::Deny, &expect.deny),
    ] {
        let key = source.span("expect").at(expected.word());
        for (example, span) in with_spans(examples, &key) {
            let faults = match example {
                Example::Table(situation) => Vec::from_iter(unmet_in(linter, situation, expected)),
                Example::Text(text) => {
                    let commands = linter.book.tables.splice(&[text]).into_iter();
                    commands
                        .filter_map(|command| unmet_expectation(linter, &command, expected))
                        .collect()
                }
            };
            for fault in faults {
                linter.report(&span, fault);
            }
        }
    }
}

/// As for a plain command, a validator counts as passing.
fn unmet_in(linter: &Linter, situation: &Situation, expected: Outcome) -> Option<Fault> {
    let call = call_of(situation, &written::Rule::default(), &linter.book.tables);
    let world = SimulatedWorld {
        validation: Validation::Passed,
        ..world_of(situation)
    };
    let message = mismatch(&linter.verdict_in(&call, &world), expected)?;
    let help = "mend the rules or the example; `qpolicy check --explain` also takes a payload";
    Some(Fault::new(Code::ExpectFailed, message, help))
}

fn mismatch(verdict: &Verdict, expected: Outcome) -> Option<String> {
    let got = match verdict.outcome() {
        outcome if outcome == expected => return None,
        Outcome::Pass => Outcome::Pass.word().to_owned(),
        outcome => format!("{}, by `{}`", outcome.word(), deciding_rule(verdict)),
    };
    Some(format!(
        "expected {}, but the verdict is {got}",
        expected.word()
    ))
}

fn unmet_expectation(linter: &Linter, command: &str, expected: Outcome) -> Option<Fault> {
    let verdict = linter.verdict(command);
    let shown = quote(&shorten(command, 200));
    let fault = Fault::new(
        Code::ExpectFailed,
        mismatch(&verdict, expected)?,
        format!("see why with: qpolicy check --explain {shown}"),
    );
    let rule = linter.own_rule(deciding_rule(&verdict));
    let stopper = rule.filter(|_| expected == Outcome::Pass);
    Some(excuse_other_name(fault, stopper, command))
}
