//! `trial` and `until`: rules that have ended, and live rules that go off with them.

use super::linter::{Entry, Linter};
use crate::policy::built_in_rulebook;
use crate::rulebook::{Code, Fault, Rule};

pub fn check_entry(linter: &mut Linter, entry: &Entry) {
    check_expired(linter, entry);
    check_turns_off(linter, entry);
}

fn check_expired(linter: &mut Linter, Entry { rule, keys, span }: &Entry) {
    if let Some(until) = &keys.until
        && rule.has_expired
    {
        let message = format!("`{}` is off, as it ended with {}", rule.id, until.as_str());
        let fault = Fault::new(Code::Expired, message, "remove it, or give a later date");
        linter.report(&span.at("until"), fault);
    }
}

/// `[amend.git-clean]` with a new `message` and `trial = true` seems to try out the message. It puts
/// all of `git-clean` on trial, so that rule stops nothing.
fn check_turns_off(linter: &mut Linter, Entry { rule, keys, span }: &Entry) {
    let id = &rule.id;
    let amendment = linter.source.file.amend.get(&**id);
    let is_amendment = amendment.is_some_and(|change| std::ptr::eq(&**change, *keys));
    let (key, effect) = if rule.is_on_trial() && (!is_amendment || keys.trial == Some(true)) {
        ("trial", "stops nothing during the trial")
    } else if keys.until.is_some() && !rule.has_expired && !is_amendment {
        ("until", "is off altogether after that time")
    } else {
        return;
    };
    let takes_a_live_rule_along = if is_amendment {
        keys.changes_more_than_timing()
            && (rule.source().is_some() || is_live_built_in(linter, rule))
    } else {
        is_live_built_in(linter, rule)
    };
    if takes_a_live_rule_along {
        let fault = Fault::new(
            Code::TurnsOff,
            format!("`{key}` is about the whole rule, so `{id}`, which was in force, {effect}"),
            "leave that rule as it is, and write a rule or an exception with an id of its own",
        );
        linter.report(&span.at(key), fault);
    }
}

/// Whether a built-in rule of this id is on by default, or is turned on by another file.
fn is_live_built_in(linter: &Linter, rule: &Rule) -> bool {
    let built_in = built_in_rulebook();
    built_in.rule(&rule.id).is_some_and(|original| {
        let mut others = linter.book.tables.files();
        original.enabled
            || others.any(|file| {
                !std::ptr::eq(file, &linter.source.file)
                    && !file.trial
                    && file.enable.iter().any(|name| original.is_named(name))
            })
    })
}

pub fn check_ended_amendments(linter: &mut Linter) {
    let source = linter.source;
    for id in &source.ended_amendments {
        let message = format!("this amendment has ended, so `{id}` is as it was before");
        let fault = Fault::new(Code::Expired, message, "remove it, or give a later date");
        linter.report(&source.span("amend").at(id).at("until"), fault);
    }
}

/// What a file on trial does to the rules in force, at once.
pub fn check_file(linter: &mut Linter) {
    let (source, book) = (linter.source, linter.book);
    if !source.file.trial {
        return;
    }
    let mut live = Vec::new();
    for name in source.file.disable.iter() {
        live.push(source.span("disable").at(name));
    }
    for (id, keys) in &source.file.amend {
        let is_live = |rule: &Rule| rule.enabled && !rule.is_on_trial();
        if keys.trial.is_none()
            && (keys.enabled == Some(false) || book.rule(id).is_some_and(is_live))
        {
            live.push(source.span("amend").at(id));
        }
    }
    let built_in = built_in_rulebook();
    for name in source.file.list.keys() {
        if built_in.tables.list_names().any(|list| list == name) {
            live.push(source.span("list").at(name));
        }
    }
    for span in live {
        let fault = Fault::new(
            Code::NotOnTrial,
            "this takes effect at once, although the file is on trial",
            "`trial` covers the file's own rules and those that it turns on; move this to another file",
        );
        linter.report(&span, fault);
    }
}
