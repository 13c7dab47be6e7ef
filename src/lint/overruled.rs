//! What a file says that something stricter overrules: a deny, or a layer above.

use super::linter::{Entry, Linter, deciding_rule};
use super::other_names::excuse_other_name;
use super::samples::sampled_patterns;
use crate::engine::Outcome;
use crate::rulebook::compiled::Template;
use crate::rulebook::{Code, Decision, Fault, Rule, Span, written};

pub fn check_entry(linter: &mut Linter, entry: &Entry) {
    if let Some(instead) = &entry.keys.instead {
        check_instead(linter, instead, &entry.span.at("instead").at(instead));
    }
    if entry.rule.decision() == Decision::Ask {
        for (span, samples) in sampled_patterns(entry) {
            check_ask(linter, &samples, &span);
        }
    }
}

fn check_instead(linter: &mut Linter, instead: &str, span: &Span) {
    if Template::slots_of(instead).next().is_some() {
        return;
    }
    let mut verdict = linter.verdict(instead);
    // A rule with conditions may well let it pass when the time comes.
    verdict.findings.retain(|finding| {
        let rule = linter.book.rule(&finding.rule);
        rule.is_some_and(|rule| rule.written().conditions().next().is_none())
    });
    if verdict.outcome() == Outcome::Deny {
        let denier = deciding_rule(&verdict);
        let message = format!("`{denier}` denies the alternative that this rule offers");
        let help = "offer a command that passes";
        let fault = Fault::new(Code::InsteadDenied, message, help);
        let fault = excuse_other_name(fault, linter.own_rule(denier), instead);
        linter.report(span, fault);
    }
}

fn check_ask(linter: &mut Linter, samples: &[String], span: &Span) {
    let verdicts: Vec<_> = samples.iter().map(|one| linter.verdict(one)).collect();
    if verdicts.iter().any(|one| one.outcome() != Outcome::Deny) {
        return;
    }
    let denier = verdicts.first().map_or("", deciding_rule);
    // An item of the `deny` list has an id such as `deny:npm publish`.
    let help = if denier.contains(':') {
        "the strictest decision wins; take it off one of the two lists".to_owned()
    } else {
        format!(
            "the strictest decision wins; to be asked, write `[amend.{denier}]` with `decision = \"ask\"`"
        )
    };
    let message = format!("this never asks, as `{denier}` denies it");
    linter.report(span, Fault::new(Code::ShadowedAsk, message, help));
}

/// Attempts to loosen what a layer above has set.
pub fn check_loosening(linter: &mut Linter) {
    let source = linter.source;
    let fixed = rules_set_above(linter);
    for name in source.file.disable.iter() {
        if fixed.iter().any(|rule| rule.is_named(name)) {
            linter.report(&source.span("disable").at(name), overruled(name));
        }
    }
    for (key, tables) in [("amend", &source.file.amend), ("rule", &source.file.rule)] {
        for (id, keys) in tables {
            if fixed
                .iter()
                .any(|rule| rule.id == *id && softens(keys, rule))
            {
                linter.report(&source.span(key).at(id), overruled(id));
            }
        }
    }
}

fn rules_set_above<'a>(linter: &Linter<'a>) -> Vec<&'a Rule> {
    let mut rules = Vec::new();
    for book in &linter.policy.upper {
        if book.lowest_layer() < linter.source.layer {
            let set = book.rules.iter().filter(|rule| book.is_set_by_files(rule));
            rules.extend(
                set.filter(|rule| rule.enabled && !rule.is_exception() && !rule.is_on_trial()),
            );
        }
    }
    rules
}

fn softens(keys: &written::Rule, rule: &Rule) -> bool {
    keys.enabled == Some(false)
        || keys.within.is_some()
        || keys.trial == Some(true)
        || keys.until.is_some()
        || keys.decision.is_some_and(|new| new < rule.decision())
}

fn overruled(name: &str) -> Fault {
    Fault::new(
        Code::Overruled,
        format!("a layer above this one has set `{name}`, so it stays in force"),
        "change it in that layer; `qpolicy rules` shows where",
    )
}
