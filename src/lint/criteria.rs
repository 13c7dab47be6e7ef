//! Rules whose criteria fit no call, or every call.

use super::linter::{Entry, Linter};

use crate::rulebook::event::Event;
use crate::rulebook::{Code, Decision, Fault, written};

pub fn check_entry(linter: &mut Linter, Entry { rule, span, .. }: &Entry) {
    let keys = rule.written();
    let mut events = keys.event_names().map(Event::parse);
    let never_has_tool = events.all(|event| event.is_some_and(|event| !event.has_tool()));
    if is_about_tool_calls(keys) && never_has_tool {
        let fault = Fault::new(
            Code::NeverMatches,
            "this event has no tool call for the rule to match",
            "to speak of the files that were edited, use `when.edited`; else name a tool event",
        );
        linter.report(&span.at("event"), fault);
    } else if let Some(fault) = linter.tools.mismatch(rule) {
        linter.report(&span.at("tool"), fault);
    } else if !has_criterion(keys)
        && !linter.source.is_confined()
        && rule.decision() != Decision::Inform
        && rule.is_on(Event::PreToolUse)
    {
        let fault = Fault::new(
            Code::MatchesEverything,
            "this rule has no criterion, so it holds for every call",
            "give it `command`, `writes` or `tool`",
        );
        linter.report(span, fault);
    }
}

fn is_about_tool_calls(keys: &written::Rule) -> bool {
    let about_calls = [&keys.tool, &keys.command, &keys.calls, &keys.statement];
    about_calls.iter().any(|key| key.is_some()) || keys.is_about_files()
}

fn has_criterion(keys: &written::Rule) -> bool {
    is_about_tool_calls(keys)
        || keys.regex.is_some()
        || keys.missing.is_some()
        || keys.within.is_some()
        || keys.placeholders.is_some()
        || keys.min_length.is_some()
        || keys.validator.is_some()
        || keys.conditions().next().is_some()
}
