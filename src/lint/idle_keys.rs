//! Keys that do nothing beside the rule's other keys.

use super::linter::{Entry, Linter};
use crate::rulebook::event::EventKind;
use crate::rulebook::{Code, Decision, Fault, Rule, written};

pub fn check_entry(linter: &mut Linter, entry: &Entry) {
    check_exception_keys(linter, entry);
    check_field(linter, entry);
    check_keys_that_need_another(linter, entry);
    check_keys_that_need_an_event(linter, entry);
}

fn check_exception_keys(linter: &mut Linter, entry: &Entry) {
    let Entry { rule, keys, .. } = entry;
    if !rule.is_exception() {
        return;
    }
    if keys.approve == Some(true) && !is_on(rule, EventKind::Gate) {
        let cause = "only `PreToolUse` can approve a call";
        let help = "leave out `event`; a call that is approved then raises no permission request";
        report(linter, entry, "approve", cause, help);
    }
    if keys.statement.is_some() {
        let cause = "an exception that has it never holds";
        let help = "name the whole command in `command`, and leave `statement` out";
        report(linter, entry, "statement", cause, help);
    }
}

fn check_field(linter: &mut Linter, entry: &Entry) {
    let all = entry.rule.written();
    let Some(fields) = &entry.keys.field else {
        return;
    };
    if all.placeholders.is_some() || all.min_length.is_some() {
        return;
    }
    let cause = if all.regex.is_none() && all.missing.is_none() {
        "no `regex`, `missing`, `placeholders` or `min_length` looks at it"
    } else if searches_the_command(all) && fields.0 != ["command"] {
        "beside `command` or `calls`, `regex` searches the command"
    } else {
        return;
    };
    let help = "to test a field's value, write `when.\"input.FIELD\"`";
    report(linter, entry, "field", cause, help);
}

fn searches_the_command(keys: &written::Rule) -> bool {
    (keys.command.is_some() || keys.calls.is_some() || keys.statement.is_some())
        && !keys.searches_options()
}

fn check_keys_that_need_another(linter: &mut Linter, entry: &Entry) {
    let (keys, all) = (entry.keys, entry.rule.written());
    if keys.prefix == Some(true) && all.command.is_none() {
        let cause = "the rule has no `command`";
        report(linter, entry, "prefix", cause, "remove it");
    }
    let writes = all.writes.is_some() || all.overwrites.is_some();
    if keys.added.is_some() && !writes && all.file_globs().next().is_some() {
        let cause = "nothing is added to a file that is read or deleted";
        report(linter, entry, "added", cause, "use `writes`, or `content`");
    }
    for (key, is_given) in [
        ("timeout", keys.timeout.is_some()),
        ("tail", keys.tail.is_some()),
    ] {
        if is_given && all.validator.is_none() {
            let cause = "the rule has no `validator`";
            report(linter, entry, key, cause, "remove it");
        }
    }
}

fn check_keys_that_need_an_event(linter: &mut Linter, entry: &Entry) {
    let Entry { rule, keys, .. } = entry;
    if keys.max_blocks.is_some() && !is_on(rule, EventKind::Stop) {
        let cause = "it counts only stops that are held";
        report(linter, entry, "max_blocks", cause, "remove it");
    }
    let may_go_unsaid = rule.decision() == Decision::Inform
        || is_on(rule, EventKind::After)
        || is_on(rule, EventKind::Stop);
    if keys.once.is_some() && !may_go_unsaid {
        let cause = "a call or a prompt is judged every time";
        let help = "remove it, or use `decision = \"inform\"`";
        report(linter, entry, "once", cause, help);
    }
}

fn is_on(rule: &Rule, kind: EventKind) -> bool {
    rule.written().events().any(|event| event.kind() == kind)
}

fn report(linter: &mut Linter, entry: &Entry, key: &str, cause: &str, help: &str) {
    let message = format!("`{key}` does nothing here: {cause}");
    let fault = Fault::new(Code::IdleKey, message, help);
    linter.report(&entry.span.at(key), fault);
}
