//! A rulebook file as people write it. The doc comments here become the JSON Schema.

use std::collections::BTreeMap;
use std::rc::Rc;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::event::Event;
use super::program::{Dialect, Mode, Program};
use super::until::Until;
use super::words::{Decision, Once, Unasked};
use crate::text::strings::{OneOrMany, Strings};

/// A qpolicy rulebook. Keys in a table are AND, items in an array are OR, and the strictest decision wins.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "qpolicy rulebook")]
pub struct File {
    /// The least version of qpolicy that understands this file, such as `"0.2"`.
    pub requires: Option<String>,
    /// Files, folders or globs to load too, from this file's folder. This file can amend, disable or replace their rules.
    pub include: Strings,
    /// Command patterns that are refused.
    pub deny: Strings,
    /// Command patterns that the user must confirm.
    pub ask: Strings,
    /// Exceptions: exact commands that no rule stops.
    pub allow: Strings,
    /// Rule ids or packs to turn on.
    pub enable: Strings,
    /// Rule ids or packs to turn off.
    pub disable: Strings,
    /// With `false`, this file's rules are off until `enable` names the file's stem.
    pub enabled: Option<bool>,
    /// Folders to which all this file's rules are confined, as by their own `within`.
    pub within: Option<Strings>,
    /// This file's rules, and those that it turns on, only journal what they would have done.
    pub trial: bool,
    /// How many times in a row a rule may keep the agent from stopping. The default is 1.
    pub max_blocks: Option<u32>,
    /// What becomes of an `ask` in a client that can't ask. The default is `deny`.
    pub when_cannot_ask: Option<Unasked>,
    /// Rules, by id. A rule replaces an earlier layer's rule of the same id.
    pub rule: BTreeMap<String, Rc<Rule>>,
    /// Changes to some keys of a rule, by id.
    pub amend: BTreeMap<String, Rc<Rule>>,
    /// Named arrays that later files append to. `"@name"` splices one into any array.
    pub list: BTreeMap<String, Strings>,
    /// Program grammars, by program or subcommand.
    pub program: BTreeMap<String, Program>,
    /// Tools, by their name in Claude Code.
    pub tool: BTreeMap<String, Tool>,
    /// Facts for `when`, `unless` and messages, by name.
    pub fact: BTreeMap<String, Fact>,
    /// Commands whose verdict under the whole rulebook `qpolicy lint` checks.
    pub expect: Expect,
}

/// Declares the keys of a rule once, for the type and for amending it.
macro_rules! rule {
    ($($(#[$meta:meta])* $key:ident: $type:ty,)*) => {
        /// When to speak, and what to decide.
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
        #[serde(deny_unknown_fields)]
        pub struct Rule {
            $($(#[$meta])* pub $key: Option<$type>,)*
        }

        impl Rule {
    /// An amendment with nothing but `trial` or `until` can only be meant for the whole rule.
    pub fn changes_more_than_timing(&self) -> bool {
        let keys = toml::Table::try_from(self).unwrap_or_default();
        keys.keys().any(|key| key != "trial" && key != "until")
    }

            /// This rule with each key that `change` has in place of its own.
            pub fn amended(&self, change: &Self) -> Self {
                Self { $($key: change.$key.as_ref().or(self.$key.as_ref()).cloned(),)* }
            }
        }
    };
}

rule! {
    /// With `false`, the rule is off until `enable` names it.
    enabled: bool,
    /// The rule changes no reply, and only journals what it would have done.
    trial: bool,
    /// A date (to its end, in UTC) or a date and time, after which the rule is off.
    until: Until,
    /// Events, by Claude Code's names. The default is `PreToolUse`.
    event: Strings,
    /// Globs over tool names, with `|` between alternatives. `Bash` means every tool that runs a shell command.
    tool: Strings,
    /// Command patterns, matched on every simple command of the script.
    command: Strings,
    /// Regexes, searched in the matched command's text or else in `field`.
    regex: Strings,
    /// Regexes, none of which may be found where `regex` would search. Text that is unknown is not missing.
    missing: Strings,
    /// Regexes over the lines that the call adds to a file. Lines that are removed or merely stay don't count.
    added: Strings,
    /// Regexes over the file on disk: before a call as it is, and after it as it became.
    content: Strings,
    /// Globs over the functions that inline code calls, as in `python -c`.
    calls: Strings,
    /// SQL statements by their first words, such as `drop table` or `delete !where`: in a client, inline code or a tool.
    statement: Strings,
    /// Regexes that must not be left in `field`. Entities are decoded and code is skipped.
    placeholders: Strings,
    /// The rule also holds when the fields, trimmed, total fewer characters than this, or none is found.
    min_length: u32,
    /// Globs over paths in the tool's input, such as `pages/*/content`. Beside `command`, options such as `--message`.
    field: Strings,
    /// Globs over the files that the call writes. One that starts with `!` excludes.
    writes: Strings,
    /// The same, but only for files whose whole contents it replaces, as `>` and `Write` do.
    overwrites: Strings,
    /// The same, but only for files that it deletes.
    deletes: Strings,
    /// Globs over the files that the call reads. One that starts with `!` excludes.
    reads: Strings,
    /// Folder globs, from the project's root. The matched command runs there, or the file is there.
    within: Strings,
    /// Facts, each of which must have a line that matches one of its globs.
    when: BTreeMap<String, Strings>,
    /// Facts, any of which cancels the rule with a line that matches one of its globs.
    unless: BTreeMap<String, Strings>,
    /// A command that makes the rule hold by failing. It is never given to a shell. `{file}` is each file in turn. `{path}`, `{dir}`, `{stem}`, `{command}`, `{match}` and `{FACT}` are filled in too.
    validator: Argv,
    /// What the validator gets on its standard input. The default is nothing.
    stdin: Stdin,
    /// The seconds that the validator may take. The default is 60.
    timeout: f64,
    /// How many of the validator's last lines are passed on. The default is 30.
    tail: u32,
    /// Say the same text only once in a session or a turn. It never lets a gated call through.
    once: Once,
    /// How many times in a row this rule may keep the agent from stopping.
    max_blocks: u32,
    /// The rule also holds inside scripts, package scripts and recipes that are as git holds them. Every rule holds inside the agent's own.
    inside: bool,
    /// Before a call that passes or asks, keep a copy of what it would delete, overwrite or discard. Such a rule needs no decision.
    keep: bool,
    /// What happens when the rule holds.
    decision: Decision,
    /// For `allow`: the rule ids or packs that it lifts. The default is all.
    lifts: Strings,
    /// For `allow`: any further arguments of the command are covered too.
    prefix: bool,
    /// For `allow`: also skip the client's own permission prompt.
    approve: bool,
    /// Why. `{command}`, `{file}`, `{path}`, `{dir}`, `{stem}`, `{match}`, `{output}` and `{FACT}` are filled in.
    message: String,
    /// A command to run instead.
    instead: String,
    /// Examples that the rule must catch.
    #[serde(rename = "match")]
    examples: Examples,
    /// Examples that the rule must let through.
    no_match: Examples,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stdin {
    /// The call as Claude Code would send it to a hook, whichever client it is from.
    Payload,
}

/// What the items of an array are, and so how they are checked.
#[derive(Clone, Copy, PartialEq)]
pub enum ItemKind {
    Pattern,
    Regex,
    Glob,
    Text,
}

impl File {
    /// The three lists of command patterns. Each one's key is the word of its decision.
    pub fn pattern_lists(&self) -> [(Decision, &Strings); 3] {
        [
            (Decision::Deny, &self.deny),
            (Decision::Ask, &self.ask),
            (Decision::Allow, &self.allow),
        ]
    }
}

impl Rule {
    /// A call never needs them.
    pub fn without_examples(&self) -> Self {
        Self {
            examples: None,
            no_match: None,
            ..self.clone()
        }
    }

    /// Whether it keeps copies, and decides nothing.
    pub fn only_keeps(&self) -> bool {
        self.keep.is_some() && self.decision.is_none()
    }

    /// Whether it only holds on inline code. Beside `statement`, a `calls` that only excludes leaves
    /// clients and tools in.
    pub fn needs_inline_code(&self) -> bool {
        let includes = items(&self.calls).iter().any(|call| !call.starts_with('!'));
        self.calls.is_some() && (includes || self.statement.is_none())
    }

    /// The built-in SQL rules were released with regexes. An amendment that replaces those must
    /// not have to match a `statement` as well.
    pub fn search_in_place_of_statements(&mut self) {
        if self.statement.is_some() && !self.needs_inline_code() {
            self.calls = None;
            self.command
                .get_or_insert_with(|| Strings(vec!["@sql-commands".to_owned()]));
        }
        self.statement = None;
    }

    /// The events as they are spelt, with `"A|B"` taken apart.
    pub fn event_names(&self) -> impl Iterator<Item = &str> {
        let default = self.event.is_none().then_some(Event::PreToolUse.name());
        alternatives(&self.event).chain(default)
    }

    /// The events, without any that is misspelt.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.event_names().filter_map(Event::parse)
    }

    /// The globs of `tool`, with `"A|B"` taken apart.
    pub fn tools(&self) -> impl Iterator<Item = &str> {
        alternatives(&self.tool)
    }

    /// The facts of `when` and of `unless`, each with its globs.
    pub fn conditions(&self) -> impl Iterator<Item = (&String, &Strings)> {
        self.when.iter().chain(&self.unless).flatten()
    }

    /// Whether it tests the text of files.
    pub fn has_file_text(&self) -> bool {
        self.added.is_some() || self.content.is_some()
    }

    /// Whether it holds on files, one by one.
    pub fn is_about_files(&self) -> bool {
        self.has_file_text() || self.file_globs().next().is_some()
    }

    /// Whether its `field` names options of its commands, and not fields of the tool's input.
    pub fn searches_options(&self) -> bool {
        self.command.is_some() && items(&self.field).iter().any(|item| item.starts_with('-'))
    }

    /// The keys whose arrays can splice in a list, each with its items.
    pub fn arrays(&self) -> [(&'static str, &[String], ItemKind); 15] {
        [
            ("command", items(&self.command), ItemKind::Pattern),
            ("regex", items(&self.regex), ItemKind::Regex),
            ("missing", items(&self.missing), ItemKind::Regex),
            ("added", items(&self.added), ItemKind::Regex),
            ("content", items(&self.content), ItemKind::Regex),
            ("within", items(&self.within), ItemKind::Glob),
            ("placeholders", items(&self.placeholders), ItemKind::Regex),
            ("tool", items(&self.tool), ItemKind::Glob),
            ("calls", items(&self.calls), ItemKind::Glob),
            ("statement", items(&self.statement), ItemKind::Glob),
            ("field", items(&self.field), ItemKind::Glob),
            ("writes", items(&self.writes), ItemKind::Glob),
            ("overwrites", items(&self.overwrites), ItemKind::Glob),
            ("deletes", items(&self.deletes), ItemKind::Glob),
            ("reads", items(&self.reads), ItemKind::Glob),
        ]
    }

    /// Those of the keys about files that it has, from the mildest access to the gravest.
    pub fn file_globs(&self) -> impl Iterator<Item = (Mode, &Strings)> {
        let keys = [
            (Mode::Read, &self.reads),
            (Mode::Write, &self.writes),
            (Mode::Overwrite, &self.overwrites),
            (Mode::Delete, &self.deletes),
        ];
        keys.into_iter()
            .filter_map(|(mode, globs)| Some((mode, globs.as_ref()?)))
    }
}

/// The items of a key. One that is absent has none.
pub fn items(key: &Option<Strings>) -> &[String] {
    key.as_deref().unwrap_or_default()
}

fn alternatives(key: &Option<Strings>) -> impl Iterator<Item = &str> {
    let items = items(key).iter();
    items.flat_map(|item| item.split('|')).map(str::trim)
}

/// A program and its arguments: an array, or a string that is split into words.
#[derive(Clone, Debug, Default, JsonSchema, PartialEq, Serialize)]
pub struct Argv(#[schemars(with = "Strings")] pub Vec<String>);

impl<'de> Deserialize<'de> for Argv {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        OneOrMany(split_words).read(deserializer).map(Self)
    }
}

fn split_words(text: &str) -> Result<Vec<String>, String> {
    shlex::split(text).ok_or_else(|| "a quote is never closed".to_owned())
}

/// A tool: what other clients call it, and what its input fields mean. Tables of the same name add up.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tool {
    /// Its names in other clients.
    pub aliases: Strings,
    /// The input fields that hold a shell command.
    pub command: Strings,
    /// The input fields that hold SQL.
    pub sql: Strings,
    /// The input fields that name a file that it reads.
    pub reads: Strings,
    /// The input fields that name a file that it writes.
    pub writes: Strings,
    /// The input fields that name a file whose whole contents it replaces.
    pub overwrites: Strings,
    /// The input fields that name a file that it deletes.
    pub deletes: Strings,
    /// Globs over the input fields that hold the text which it puts into the file.
    pub adds: Strings,
    /// The same for the text that this takes the place of.
    pub replaces: Strings,
    /// The input fields that hold a patch in the `*** Begin Patch` format.
    pub patch: Strings,
    /// The input fields that name the folder in which its command runs.
    pub chdir: Strings,
    /// It may be called without a command, and its result says nothing about the command's exit status.
    pub detaches: bool,
    /// The syntax of its command. The default is `bash`.
    pub dialect: Option<Dialect>,
}

impl Tool {
    /// Adds the fields of a later table.
    pub fn extend(&mut self, later: Self) {
        self.command.0.extend(later.command.0);
        self.sql.0.extend(later.sql.0);
        self.reads.0.extend(later.reads.0);
        self.writes.0.extend(later.writes.0);
        self.overwrites.0.extend(later.overwrites.0);
        self.deletes.0.extend(later.deletes.0);
        self.adds.0.extend(later.adds.0);
        self.replaces.0.extend(later.replaces.0);
        self.patch.0.extend(later.patch.0);
        self.chdir.0.extend(later.chdir.0);
        self.detaches |= later.detaches;
        self.dialect = self.dialect.or(later.dialect);
    }

    /// The input fields that name files, by what it does to them.
    pub fn file_fields(&self) -> [(Mode, &Strings); 4] {
        [
            (Mode::Write, &self.writes),
            (Mode::Overwrite, &self.overwrites),
            (Mode::Delete, &self.deletes),
            (Mode::Read, &self.reads),
        ]
    }

    /// The table's own name, and then its aliases.
    pub fn names<'a>(&'a self, own: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::once(own).chain(self.aliases.iter().map(String::as_str))
    }
}

/// Lines of text, computed on demand and once. On failure there are none.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Fact {
    /// A command whose output is the lines. It is never given to a shell. It takes the slots of a validator.
    pub run: Option<Argv>,
    /// A file in the project whose text is the lines. Of several, the first that exists.
    pub file: Option<Strings>,
    /// The seconds that the command may take. The default is 10.
    pub timeout: Option<f64>,
    /// Keep only so many of the first lines.
    pub head: Option<std::num::NonZeroUsize>,
}

/// Commands or tables as in `match`, by the verdict that they must get.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// Calls that nothing may stop.
    pub pass: Option<Examples>,
    /// Calls that must be asked about.
    pub ask: Option<Examples>,
    /// Calls that must be refused.
    pub deny: Option<Examples>,
}

/// One example or an array of them.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(
    untagged,
    expecting = "expected commands, or tables with the keys `command`, `tool`, `input`, `files` and `facts`"
)]
pub enum Examples {
    Many(Vec<Example>),
    One(Example),
}

impl Examples {
    pub fn all(&self) -> &[Example] {
        match self {
            Self::Many(examples) => examples,
            Self::One(example) => std::slice::from_ref(example),
        }
    }
}

/// A command (or, for a rule on prompts, a prompt), or a table.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(untagged)]
pub enum Example {
    Text(String),
    Table(Situation),
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Situation {
    /// A shell command.
    pub command: Option<String>,
    /// The tool's name. The default is the rule's own first tool, or follows from the input.
    pub tool: Option<String>,
    /// The tool's input.
    #[schemars(with = "Option<BTreeMap<String, serde_json::Value>>")]
    pub input: Option<toml::Table>,
    /// The text of files on disk, by their paths from the project's root.
    pub files: Option<BTreeMap<String, String>>,
    /// The lines of facts, such as `branch` or `edited`.
    pub facts: Option<BTreeMap<String, Strings>>,
}
