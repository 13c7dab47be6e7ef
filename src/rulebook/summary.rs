//! The little that must be known of every rule on every call, to pass most of them over.

use serde::{Deserialize, Serialize};

use super::compiled::{FactName, ProgramSet, Slot, Template};
use super::event::{Event, EventKind, Events};
use super::source::Source;
use super::words::Decision;
use super::written;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Summary {
    pub events: Events,
    /// It has command patterns, so it can't hold unless the call runs a program that they name.
    pub has_patterns: bool,
    /// The programs that they may name.
    pub programs: ProgramSet,
    /// What else it can't hold without.
    pub needs: Features,
    /// It rests on what the session has done, so that must be recorded.
    pub needs_history: bool,
}

/// What a call has, or what a rule needs of one.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Features {
    pub writes: bool,
    pub reads: bool,
    /// Something that deletes, overwrites or discards.
    pub destroys: bool,
    /// It is code that a command runs from a file.
    pub is_inside: bool,
    /// Inline code that calls a function.
    pub calls: bool,
    /// Something that may send SQL.
    pub sql: bool,
    /// A line in the fact `problem` or `unknown`.
    pub unreadable: bool,
    /// A tool of an MCP server. Only the index works out that a rule needs one.
    pub mcp: bool,
}

impl Features {
    fn needed_by(rule: &written::Rule) -> Self {
        let names = rule.when.iter().flat_map(|when| when.keys());
        let facts = Vec::from_iter(names.map(|name| FactName::parse(name)));
        Self {
            writes: rule.added.is_some() || rule.file_globs().any(|(mode, _)| mode.is_write()),
            reads: rule.reads.is_some(),
            destroys: needs_loss(rule),
            is_inside: facts.contains(&FactName::Route),
            calls: rule.needs_inline_code(),
            sql: rule.statement.is_some() && rule.command.is_none(),
            unreadable: facts.iter().any(FactName::is_about_script),
            mcp: false,
        }
    }

    pub fn are_all_in(self, call: Self) -> bool {
        (call.writes || !self.writes)
            && (call.reads || !self.reads)
            && (call.destroys || !self.destroys)
            && (call.is_inside || !self.is_inside)
            && (call.calls || !self.calls)
            && (call.sql || !self.sql)
            && (call.unreadable || !self.unreadable)
            && (call.mcp || !self.mcp)
    }
}

impl Summary {
    /// That of an item of `deny`, `ask` or `allow`.
    pub fn of_list_item(pattern: &str) -> Self {
        Self {
            events: Events::from_iter([Event::PreToolUse]),
            has_patterns: true,
            programs: ProgramSet::of_pattern(pattern),
            needs: Features::default(),
            needs_history: false,
        }
    }

    pub fn of(rule: &written::Rule) -> Self {
        let patterns = written::items(&rule.command).iter();
        let events = rule.events().collect();
        Self {
            events,
            has_patterns: rule.command.is_some(),
            programs: patterns.map(|one| ProgramSet::of_pattern(one)).collect(),
            needs: Features::needed_by(rule),
            needs_history: names_history(rule)
                || validates_edits_on_stop(rule)
                || (rule.within.is_some() && has_a_stop(events)),
        }
    }

    /// With the `within` of the file that the rule is in.
    pub fn confined_by(mut self, source: &Source) -> Self {
        self.needs_history |= source.is_confined() && has_a_stop(self.events);
        self
    }
}

/// On a stop, `within` is about the files that the session has edited.
fn has_a_stop(events: Events) -> bool {
    events.contains(Event::Stop) || events.contains(Event::SubagentStop)
}

fn needs_loss(rule: &written::Rule) -> bool {
    let is_about_loss = |(name, _): (&String, _)| FactName::parse(name).is_about_loss();
    let is_exception = rule.decision == Some(Decision::Allow);
    rule.only_keeps()
        || rule.when.iter().flatten().any(is_about_loss)
        || (is_exception && rule.conditions().any(is_about_loss))
}

fn names_history(rule: &written::Rule) -> bool {
    let mut conditions = rule.conditions();
    let words = rule.validator.iter().flat_map(|argv| &argv.0);
    let texts = rule.message.iter().chain(&rule.instead).chain(words);
    let mut slots = texts.flat_map(|text| Template::slots_of(text));
    conditions.any(|(name, _)| FactName::parse(name).needs_history())
        || slots.any(|slot| matches!(slot, Slot::Fact(fact) if fact.needs_history()))
}

/// On a stop, a validator runs where the session has edited, and `{file}` is each such file.
fn validates_edits_on_stop(rule: &written::Rule) -> bool {
    rule.validator.is_some() && rule.events().any(|event| event.kind() == EventKind::Stop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_session_is_recorded_only_for_a_rule_that_rests_on_it() {
        for (keys, expected) in [
            ("unless.passed = 'make test'", true),
            ("message = 'Run {unchecked}.'", true),
            ("event = 'stop'\nvalidator = 'ruff {file}'", true),
            ("event = 'Stop'\nvalidator = 'make test'", true),
            ("event = 'PostToolUse'\nvalidator = 'ruff {file}'", false),
            ("when.branch = 'main'", false),
        ] {
            let summary = Summary::of(&toml::from_str(keys).unwrap());
            assert_eq!(summary.needs_history, expected, "{keys}");
        }
    }
}
