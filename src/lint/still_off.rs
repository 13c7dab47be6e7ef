//! Rules that a file amends or enables, and that do nothing all the same.

use super::linter::Linter;
use crate::rulebook::{Code, Fault};

pub fn check_file(linter: &mut Linter) {
    let file = &linter.source.file;
    for (id, keys) in &file.amend {
        if keys.enabled.is_none() {
            check_is_on(linter, "amend", id);
        }
    }
    for id in file.enable.iter() {
        check_is_on(linter, "enable", id);
    }
}

fn check_is_on(linter: &mut Linter, key: &str, id: &String) {
    let book = &linter.policy.whole;
    let Some(rule) = book.rule(id) else {
        return;
    };
    let is_off_on_purpose = book.tables.files().any(|file| file.disable.contains(id));
    if rule.is_in_force() || is_off_on_purpose || rule.has_expired {
        return;
    }
    let help = if rule.enabled {
        format!("give it a `validator` under `[amend.{id}]`")
    } else {
        format!("add \"{id}\" to `enable`")
    };
    let message = format!("`{id}` is off, so this does nothing");
    let span = linter.source.span(key).at(id);
    linter.report(&span, Fault::new(Code::StillOff, message, help));
}
