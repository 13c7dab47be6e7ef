//! The built-in packs as `build.rs` has prepared them, so that a call parses no built-in TOML and
//! decodes only the [entries](super::entries) that it needs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::compiled::IndexedPrograms;
use super::entries::{Bodies, ByName, Heads, decode, decode_first};
use super::program::Program;
use super::summary::Summary;
use super::written::{self, Fact, Tool};
use crate::text::glob;
use crate::text::strings::Strings;

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Index<'a> {
    /// A [`PackHead`] for each, whose body is the pack's TOML.
    #[serde(borrow)]
    pub(super) packs: Heads<'a>,
    /// Of all packs together.
    pub rule_count: usize,
    pub(super) lists: ByName<'a>,
    pub(super) facts: ByName<'a>,
    /// A head is the tool's name and then its aliases, with spaces between.
    pub(super) tools: Heads<'a>,
    /// The table `*` is without its aliases.
    pub(super) programs: ByName<'a>,
    /// Each of those aliases, under the first word of each of its names.
    pub(super) program_aliases: ByName<'a>,
    /// The programs on the list `sql-clients`, about which every command is asked.
    pub sql_clients: IndexedPrograms<'a>,
    pub(super) bodies: Bodies<'a>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub(super) struct PackHead<'a> {
    pub name: &'a str,
    pub enabled: bool,
    /// A [`RuleHead`] for each.
    pub rules: Heads<'a>,
}

#[derive(Clone, Copy)]
pub struct PackEntry<'a> {
    pub name: &'a str,
    pub enabled: bool,
    /// Its TOML, for the commands that show or check it. As a `str`, each call would verify its UTF-8.
    pub text: &'a [u8],
    rules: Heads<'a>,
    bodies: Bodies<'a>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct RuleEntry<'a> {
    #[serde(borrow)]
    pub head: RuleHead<'a>,
    pub body: RuleBody<'a>,
}

/// Enough of a rule to pass it over.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct RuleHead<'a> {
    pub id: &'a str,
    pub enabled: bool,
    pub summary: Summary,
}

/// The programs that a rule names, and then its written form without the examples.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct RuleBody<'a>(pub(super) &'a [u8]);

impl<'a> Index<'a> {
    pub fn packs(&self) -> impl Iterator<Item = PackEntry<'a>> + use<'a> {
        let bodies = self.bodies;
        let entries = self.packs.read::<PackHead>(bodies);
        entries.map(move |(head, text)| PackEntry {
            name: head.name,
            enabled: head.enabled,
            text,
            rules: head.rules,
            bodies,
        })
    }

    pub fn has_rule(&self, id: &str) -> bool {
        let mut rules = self.packs().flat_map(PackEntry::rules);
        rules.any(|rule| rule.head.id == id)
    }

    /// What all packs put on the list.
    pub fn list(&self, name: &str) -> Vec<String> {
        let parts = self.lists.get(name, self.bodies);
        parts.flat_map(decode::<Vec<String>>).collect()
    }

    pub fn list_names(&self) -> impl Iterator<Item = &'a str> {
        self.lists.names(self.bodies)
    }

    pub fn fact(&self, name: &str) -> Option<Fact> {
        self.facts.get(name, self.bodies).next().map(decode)
    }

    pub fn fact_names(&self) -> impl Iterator<Item = &'a str> {
        self.facts.names(self.bodies)
    }

    /// Of each `[tool]` table, its name and its aliases, with spaces between.
    pub fn tool_names(&self) -> impl Iterator<Item = &'a str> {
        self.tools.read(self.bodies).map(|(names, _)| names)
    }

    /// The `[tool]` tables whose [names](Self::tool_names) are `wanted`.
    pub fn tools(&self, wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'a str, Tool)> {
        let entries = self.tools.read::<&str>(self.bodies);
        let found = entries.filter(move |(names, _)| wanted(names));
        found.map(|(names, body)| (names, decode(body)))
    }

    /// The `[program]` tables that describe `name`.
    pub fn programs(&self, name: &str) -> Vec<Program> {
        self.describing(&self.programs, name).map(decode).collect()
    }

    /// The aliases of programs in which some name starts with the word `word`.
    pub fn program_aliases(&self, word: &str) -> BTreeMap<String, Strings> {
        let bodies = self.describing(&self.program_aliases, word);
        let mut aliases = BTreeMap::new();
        aliases.extend(bodies.map(decode::<(String, Strings)>));
        aliases
    }

    fn describing(&self, entries: &ByName<'a>, name: &str) -> impl Iterator<Item = &'a [u8]> {
        let globs = entries.globs(self.bodies);
        let by_glob = globs.filter_map(|(glob, body)| table_describes(glob, name).then_some(body));
        by_glob.chain(entries.get(name, self.bodies))
    }
}

impl<'a> PackEntry<'a> {
    pub fn rules(self) -> impl Iterator<Item = RuleEntry<'a>> {
        self.rules.read(self.bodies).map(|(head, body)| RuleEntry {
            head,
            body: RuleBody(body),
        })
    }
}

impl<'a> RuleBody<'a> {
    /// Decodes it once too, so that what a call could not read fails here.
    pub(super) fn encode(
        programs: IndexedPrograms,
        rule: &written::Rule,
    ) -> postcard::Result<Vec<u8>> {
        let bytes = postcard::to_allocvec(&(programs, rule))?;
        postcard::from_bytes::<(IndexedPrograms, written::Rule)>(&bytes)?;
        Ok(bytes)
    }

    pub fn programs(self) -> IndexedPrograms<'a> {
        decode(self.0)
    }

    pub fn written(self) -> written::Rule {
        let (_, rest) = decode_first::<IndexedPrograms>(self.0);
        decode(rest)
    }
}

/// Whether the `[program]` table with this name describes `program`. A glob names programs and
/// not their subcommands: `python*` is `python3`, but not `python manage.py`.
pub fn table_describes(table: &str, program: &str) -> bool {
    let has_same_depth = || table.contains(' ') == program.contains(' ');
    table == program || (table != "*" && glob::matches(table, program) && has_same_depth())
}
