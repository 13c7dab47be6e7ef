//! Items of the list `checks` that never count as passed, so that a rule which waits for them
//! refuses for ever.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::linter::Linter;
use crate::engine::{Call, SimulatedWorld, holds};
use crate::rulebook::{Code, Decision, Fault, Rule, written};
use crate::text::glob;
use crate::text::strings::Strings;

/// Stands for the command that waits for the checks, such as `gh pr create`.
const WAITING: &str = "waiting-command";

pub fn check_list(linter: &mut Linter) {
    let (source, tables) = (linter.source, &linter.book.tables);
    let Some(items) = source.file.list.get("checks") else {
        return;
    };
    for item in items.iter() {
        for check in tables.splice(&[item]) {
            // With a class or a choice it is a glob, and not itself a command that would pass.
            let is_glob = check.contains(['[', '{']) && !check.contains('$');
            if !is_glob && stays_unchecked(linter, &check) {
                let fault = Fault::new(
                    Code::UnprovableCheck,
                    format!("`{check}` never counts as passed, even once it has succeeded"),
                    "a check is plain commands joined by `&&`; put a pipe, a redirect or a variable into a script, and name that",
                );
                linter.report(&source.span("list").at("checks").at(item), fault);
            }
        }
    }
}

/// Runs the check in a simulated world, and asks the fact `unchecked` about it afterwards.
fn stays_unchecked(linter: &Linter, check: &str) -> bool {
    let steps = check.split("&&").map(|step| glob::escape(step.trim()));
    let when = [("unchecked".to_owned(), Strings(steps.collect()))];
    let keys = Rc::new(written::Rule {
        command: Some(Strings(vec![WAITING.to_owned()])),
        when: Some(BTreeMap::from(when)),
        decision: Some(Decision::Deny),
        ..written::Rule::default()
    });
    let call = Call::shell(&format!("{{ {check}\n}} && {WAITING}"));
    linter.book.sources().first().is_some_and(|source| {
        let rule = Rule::from_table(WAITING, &keys, source);
        let world = SimulatedWorld::default();
        holds(linter.book, &rule, &call, linter.place, &world)
    })
}
