//! From a rule's keys to what they mean together.

use std::collections::BTreeMap;

use super::fact::FactName;
use super::globs::{FieldGlobs, FileGlobs, TextGlobs};
use super::pattern::LazyPattern;
use super::regex::LazyRegex;
use super::rule::{
    CommandScope, CompiledRule, Condition, Effect, FileScope, Lift, Response, Scope, TextTest,
};
use super::template::Template;
use super::tool_globs::ToolGlobs;
use super::validator::Validator;
use crate::rulebook::program::Mode;
use crate::rulebook::tables::{Tables, tool_key};
use crate::rulebook::words::Decision;
use crate::rulebook::written::Rule;
use crate::text::strings::Strings;

/// This can't fail. A faulty item matches nothing, and `verify` reports it.
pub fn compile(rule: &Rule, tables: &Tables) -> CompiledRule {
    let mut regexes = regexes(&rule.regex, tables);
    // Beside `command` or `calls`, `regex` searches each command. Else it searches the call.
    let has_commands = rule.command.is_some() || rule.calls.is_some() || rule.statement.is_some();
    let commands = has_commands.then(|| CommandScope {
        patterns: each(&rule.command, tables, LazyPattern::new),
        calls: spliced(&rule.calls, tables).map(TextGlobs::new),
        regexes: regexes.take_if(|_| !rule.searches_options()),
        statements: rule.statement.as_ref().map(|items| tables.spell_out(items)),
    });
    let mut text_tests = Vec::from_iter(regexes.map(TextTest::Regex));
    text_tests.extend(self::regexes(&rule.missing, tables).map(TextTest::Missing));
    if rule.placeholders.is_some() || rule.min_length.is_some() {
        text_tests.push(TextTest::Unfinished {
            placeholders: self::regexes(&rule.placeholders, tables).unwrap_or_default(),
            min_length: rule.min_length,
        });
    }
    let fields = spliced(&rule.field, tables);
    let (options, fields) = match rule.searches_options() {
        true => (fields.unwrap_or_default(), None),
        false => (Vec::new(), fields.map(FieldGlobs::new)),
    };
    CompiledRule {
        tools: rule.tool.as_ref().map(|_| tools(rule, tables)),
        scope: scope(rule, commands, tables),
        within: Vec::from_iter(spliced(&rule.within, tables).map(FileGlobs::of_folders)),
        fields,
        options,
        text_tests,
        when: conditions(&rule.when, tables),
        unless: conditions(&rule.unless, tables),
        validator: Validator::of(rule, tables),
        effect: effect(rule),
        keeps: rule.keep == Some(true),
    }
}

fn spliced(key: &Option<Strings>, tables: &Tables) -> Option<Vec<String>> {
    Some(tables.splice(key.as_ref()?))
}

fn each<T>(key: &Option<Strings>, tables: &Tables, read: fn(String) -> T) -> Option<Vec<T>> {
    Some(spliced(key, tables)?.into_iter().map(read).collect())
}

fn regexes(key: &Option<Strings>, tables: &Tables) -> Option<Vec<LazyRegex>> {
    each(key, tables, LazyRegex::new)
}

/// In a file, `^` and `$` are the ends of a line.
fn line_regexes(key: &Option<Strings>, tables: &Tables) -> Option<Vec<LazyRegex>> {
    each(key, tables, |source| {
        LazyRegex::new(format!("(?m){source}"))
    })
}

fn tools(rule: &Rule, tables: &Tables) -> ToolGlobs {
    // `|` may stand both around a list and inside its items: `"Bash|@editors"`, `"Edit|Write"`.
    let items = tables.splice(&Vec::from_iter(rule.tools()));
    ToolGlobs::new(items.iter().flat_map(|item| item.split('|')).map(tool_key))
}

fn scope(rule: &Rule, commands: Option<CommandScope>, tables: &Tables) -> Scope {
    let mut accesses = Vec::new();
    for (mode, globs) in rule.file_globs() {
        accesses.push((mode, FileGlobs::new(tables.splice(globs))));
    }
    if accesses.is_empty() && rule.has_file_text() {
        accesses.push((Mode::Write, FileGlobs::new(["/**"])));
    }
    if accesses.is_empty() {
        return commands.map_or(Scope::Call, Scope::Commands);
    }
    Scope::Files(FileScope {
        by: commands,
        accesses,
        added: line_regexes(&rule.added, tables),
        content: line_regexes(&rule.content, tables),
    })
}

fn conditions(key: &Option<BTreeMap<String, Strings>>, tables: &Tables) -> Vec<Condition> {
    let mut conditions = Vec::new();
    for (name, globs) in key.iter().flatten() {
        let fact = FactName::parse(name);
        let globs = match fact {
            FactName::Edited => TextGlobs::over_paths(tables.splice(globs)),
            _ => TextGlobs::new(tables.splice(globs)),
        };
        conditions.push(Condition { fact, globs });
    }
    conditions
}

fn effect(rule: &Rule) -> Effect {
    if rule.only_keeps() {
        return Effect::Nothing;
    }
    let decision = rule.decision.unwrap_or(Decision::Ask);
    if decision == Decision::Allow {
        return Effect::Lift(Lift {
            only: rule.lifts.as_ref().map(|names| names.to_vec()),
            prefix: rule.prefix == Some(true),
            approve: rule.approve == Some(true),
        });
    }
    // An amendment takes a built-in rule's `instead` away by setting it to "".
    let instead = rule.instead.as_deref().filter(|text| !text.is_empty());
    Effect::Respond(Response {
        decision,
        message: Template::new(rule.message.as_deref().unwrap_or("").trim()),
        instead: instead.map(Template::new),
        once: rule.once,
        max_blocks: rule.max_blocks,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compiled(keys: &str) -> CompiledRule {
        compile(&toml::from_str(keys).unwrap(), &Tables::of(""))
    }

    #[test]
    fn a_regex_searches_each_command_only_beside_a_pattern() {
        let alone = compiled("regex = 'x'");
        assert!(matches!(alone.scope, Scope::Call));
        assert!(matches!(alone.text_tests[..], [TextTest::Regex(_)]));

        let beside = compiled("regex = 'x'\ncommand = 'psql'");
        assert!(beside.command_scope().unwrap().regexes.is_some());
        assert!(beside.text_tests.is_empty());
    }

    #[test]
    fn a_pattern_beside_a_file_glob_says_whose_files_count() {
        let rule = compiled("command = 'cp'\nwrites = '.env'");
        assert!(matches!(rule.scope, Scope::Files(_)));
        assert_eq!(rule.patterns().len(), 1);
    }
}
