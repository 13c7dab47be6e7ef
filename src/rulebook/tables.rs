//! All that a rulebook declares beside its rules: lists, facts, tools and programs.
//!
//! Each lookup starts from the built-in packs and lays the files over them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::index::{Index, table_describes};
use super::program::{Aliases, EVERY_PROGRAM, Grammar, Grammars, Program};
use super::source::{Layer, Source, Span};
use super::written::{Fact, File, Tool};
use crate::text::strings::Strings;
use crate::text::{braces, first_word, glob};

pub struct Tables {
    pub index: Index<'static>,
    /// The files that apply, in the order of their layers.
    pub sources: Vec<Rc<Source>>,
    grammars: RefCell<BTreeMap<String, Option<Rc<Grammar>>>>,
    program_aliases: RefCell<BTreeMap<String, Rc<Aliases>>>,
    first_words: RefCell<BTreeMap<String, Rc<[String]>>>,
}

/// One `[tool.NAME]` table.
pub struct ToolTable {
    /// NAME, as a [`tool_key`].
    pub key: String,
    pub tool: Tool,
}

/// The list that an item such as `@vital` names. `@scope/package` is text.
pub fn list_name(item: &str) -> Option<&str> {
    let name = item.strip_prefix('@')?;
    let is_name = name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c));
    is_name.then_some(name)
}

/// A tool's name as it is compared: clients differ in `-` against `_`, and in letter case.
pub fn tool_key(name: &str) -> String {
    name.trim().replace('-', "_").to_lowercase()
}

/// Whether a tool's name, or a glob for one, is that of an MCP server's tool.
pub fn is_mcp(tool: &str) -> bool {
    tool.starts_with("mcp__")
}

impl Tables {
    pub fn new(index: Index<'static>, sources: Vec<Rc<Source>>) -> Self {
        Self {
            index,
            sources,
            grammars: RefCell::default(),
            program_aliases: RefCell::default(),
            first_words: RefCell::default(),
        }
    }

    /// The programs under which a pattern may speak of `program`, if it has several names.
    pub fn aliases_of(&self, program: &str) -> Rc<[String]> {
        self.first_words_like(EVERY_PROGRAM, program)
    }

    /// The first words of every name of what `word` names under the program `owner`. Each rule
    /// about a command asks again, so the answer is kept.
    pub fn first_words_like(&self, owner: &str, word: &str) -> Rc<[String]> {
        let key = [owner, " ", word].concat();
        if let Some(known) = self.first_words.borrow().get(&key) {
            return Rc::clone(known);
        }
        let look_in = |aliases: &Aliases| aliases.first_words_like(word).map(From::from).collect();
        let names: Rc<[String]> = match owner {
            EVERY_PROGRAM => look_in(&self.program_aliases(word)),
            _ => self
                .grammar(owner)
                .map(|its| look_in(&its.aliases))
                .unwrap_or_default(),
        };
        self.first_words.borrow_mut().insert(key, Rc::clone(&names));
        names
    }

    /// Of the aliases in the table `*`, those that have to do with the program `word`. The packs have
    /// too many for every call to decode them all.
    fn program_aliases(&self, word: &str) -> Rc<Aliases> {
        if let Some(known) = self.program_aliases.borrow().get(word) {
            return Rc::clone(known);
        }
        let mut found = self.index.program_aliases(word);
        let of_files = self.grammar(EVERY_PROGRAM).unwrap_or_default();
        for alias in of_files.aliases.iter() {
            if alias.has_first_word(word) || found.contains_key(&alias.usual) {
                let mut of_packs = self.index.program_aliases(first_word(&alias.usual));
                let mut others = of_packs.remove(&alias.usual).unwrap_or_default();
                others.0.extend_from_slice(&alias.others);
                found.insert(alias.usual.clone(), others);
            }
        }
        let found = Rc::new(Aliases::new(found));
        let mut known = self.program_aliases.borrow_mut();
        known.insert(word.to_owned(), Rc::clone(&found));
        found
    }

    pub fn files(&self) -> impl DoubleEndedIterator<Item = &File> {
        self.sources.iter().map(|source| &source.file)
    }

    /// A list's own items, in the order of the layers.
    pub fn list(&self, name: &str) -> Vec<String> {
        let mut all = self.index.list(name);
        for items in self.files().filter_map(|file| file.list.get(name)) {
            all.extend_from_slice(items);
        }
        all
    }

    pub fn list_names(&self) -> impl Iterator<Item = &str> {
        let in_files = self.files().flat_map(|file| file.list.keys());
        self.index.list_names().chain(in_files.map(String::as_str))
    }

    /// Whether a file adds to any list, which the index of the built-in rules could not foresee.
    pub fn files_have_lists(&self) -> bool {
        self.files().any(|file| !file.list.is_empty())
    }

    /// The same for a list of MCP tools.
    pub fn files_add_to_mcp_lists(&self) -> bool {
        let mut names = self.files().flat_map(|file| file.list.keys());
        names.any(|name| {
            let items = self.splice(&[format!("@{name}")]);
            items.iter().any(|item| is_mcp(item))
        })
    }

    /// `items`, with each `@list` replaced by what is on it.
    pub fn splice(&self, items: &[impl AsRef<str>]) -> Vec<String> {
        self.splice_noting(items, &mut BTreeSet::new())
    }

    /// The names of the lists that `items` bring in, directly or through other lists.
    pub fn lists_used_by(&self, items: &[impl AsRef<str>]) -> BTreeSet<String> {
        let mut used = BTreeSet::new();
        self.splice_noting(items, &mut used);
        used
    }

    fn splice_noting(&self, items: &[impl AsRef<str>], used: &mut BTreeSet<String>) -> Vec<String> {
        let mut spliced = Vec::new();
        let mut done = BTreeSet::new();
        // A stack and not recursion, since a file can chain any number of lists.
        let mut pending = Vec::from_iter(items.iter().rev().map(|item| item.as_ref().to_owned()));
        while let Some(item) = pending.pop() {
            // `!@generated` excludes each item of that list.
            let (sign, reference) = match item.strip_prefix('!') {
                Some(reference) => ("!", reference),
                None => ("", item.as_str()),
            };
            let Some(name) = list_name(reference) else {
                spliced.push(item);
                continue;
            };
            // Each list is included once and excluded once, so a cycle ends.
            used.insert(name.to_owned());
            if done.insert(item.clone()) {
                for mut listed in self.list(name).into_iter().rev() {
                    listed.insert_str(0, sign);
                    pending.push(listed);
                }
            }
        }
        spliced
    }

    /// Where a file put `item` on some list.
    pub fn span_of_listed(&self, item: &str) -> Option<Span> {
        for source in &self.sources {
            for (name, items) in &source.file.list {
                if items.iter().any(|other| other == item) {
                    return Some(source.span("list").at(name).at(item));
                }
            }
        }
        None
    }

    /// A declared fact. The last declaration counts.
    pub fn fact(&self, name: &str) -> Option<Fact> {
        for source in self.sources.iter().rev() {
            if let Some(mut fact) = source.file.fact.get(name).cloned() {
                let words = fact.run.iter_mut().map(|argv| &mut argv.0);
                for items in words.chain(fact.file.iter_mut().map(|files| &mut files.0)) {
                    *items = self.splice_known(items, source.layer);
                }
                return Some(fact);
            }
        }
        self.index.fact(name)
    }

    /// Splices in the lists that `layer` knows. Any other `@name` is text, and stays so even if an
    /// untrusted project below declares such a list.
    fn splice_known(&self, items: &[String], layer: Layer) -> Vec<String> {
        let is_known = |name: &str| {
            let mut sources = self.sources.iter().filter(|source| source.layer <= layer);
            sources.any(|source| source.file.list.contains_key(name))
                || self.index.list_names().any(|list| list == name)
        };
        let spliced = items.iter().flat_map(|item| match list_name(item) {
            Some(name) if is_known(name) => self.splice(&[item]),
            _ => vec![item.clone()],
        });
        spliced.collect()
    }

    /// The layer whose declaration of a fact counts.
    pub fn layer_of_fact(&self, name: &str) -> Layer {
        let mut sources = self.sources.iter();
        let last = sources.rfind(|source| source.file.fact.contains_key(name));
        last.map_or(Layer::BuiltIn, |source| source.layer)
    }

    pub fn fact_names(&self) -> impl Iterator<Item = &str> {
        let in_files = self.files().flat_map(|file| file.fact.keys());
        self.index.fact_names().chain(in_files.map(String::as_str))
    }

    /// The names and aliases of all tools.
    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        let built_in = self.index.tool_names().flat_map(|names| names.split(' '));
        let in_files = self.files().flat_map(|file| &file.tool);
        built_in.chain(in_files.flat_map(|(name, tool)| tool.names(name)))
    }

    /// The tables that describe the tool with one of these [keys](tool_key).
    pub fn tools(&self, keys: &[String]) -> Vec<ToolTable> {
        let mut found = self.tools_named(keys, names_tool);
        if self.files().any(|file| !file.tool.is_empty()) {
            // A file may only add an alias, as in `[tool.Bash] aliases = "sh"`. The fields of `sh`
            // are then in the other tables called `Bash`.
            let owners: Vec<_> = found.iter().map(|table| table.key.clone()).collect();
            let mut of_owners = self.tools_named(&owners, |name, key| tool_key(name) == key);
            of_owners.retain(|table| owners.contains(&table.key));
            found.append(&mut of_owners);
        }
        found
    }

    /// The tables whose name, or one of whose aliases, `fits` one of `keys`.
    fn tools_named(&self, keys: &[String], fits: fn(&str, &str) -> bool) -> Vec<ToolTable> {
        let wanted = |name: &str| keys.iter().any(|key| fits(name, key));
        // Most built-in tables are for MCP tools, and most calls are not.
        let has_mcp_key = keys.iter().any(|key| key.starts_with("mcp"));
        let is_wanted = |names: &str| {
            (has_mcp_key || !is_mcp(names)) && names.split_ascii_whitespace().any(wanted)
        };
        let mut found = Vec::new();
        for (names, tool) in self.index.tools(is_wanted) {
            let key = tool_key(names.split(' ').next().unwrap_or(names));
            found.push(ToolTable { key, tool });
        }
        for (name, tool) in self.files().flat_map(|file| &file.tool) {
            if tool.names(name).any(wanted) {
                let (key, tool) = (tool_key(name), tool.clone());
                found.push(ToolTable { key, tool });
            }
        }
        found
    }

    /// The sum of all tables that describe a program, with its lists and braces spelt out.
    pub(super) fn program(&self, name: &str) -> Option<Program> {
        let mut tables = self.index.programs(name);
        for (names, program) in self.files().flat_map(|file| &file.program) {
            let names = braces::expand_glob(&names.to_lowercase()).unwrap_or_default();
            if names.iter().any(|table| table_describes(table, name)) {
                tables.push(program.clone());
            }
        }
        if tables.is_empty() && self.is_implied(name) {
            return Some(Program::default());
        }
        let mut tables = tables.into_iter();
        let mut program = tables.next()?;
        for later in tables {
            program.extend(later);
        }
        for items in program.arrays_mut() {
            self.spell_out_array(items);
        }
        Some(program)
    }

    /// `[program."acme run job"]` implies `acme run`, or nothing would lead to it. That is not so
    /// where `acme` has a use for its operands, which an empty table would hide.
    fn is_implied(&self, subcommand: &str) -> bool {
        let Some((parent, _)) = subcommand.rsplit_once(' ') else {
            return false;
        };
        let start = format!("{subcommand} ");
        let mut tables = self.files().flat_map(|file| file.program.keys());
        let leads_to_a_table = tables.any(|names| {
            let names = braces::expand(&names.to_lowercase()).unwrap_or_default();
            names.iter().any(|name| name.starts_with(&start))
        });
        leads_to_a_table && !self.program(parent).is_some_and(|its| its.uses_arguments())
    }

    /// Does [`Self::spell_out`] to a key of a `[program]` table.
    pub(super) fn spell_out_array(&self, items: &mut Strings) {
        let is_short_for_more = |item: &String| item.bytes().any(|b| matches!(b, b'@' | b','));
        if items.iter().any(is_short_for_more) {
            items.0 = self.spell_out(items);
        }
    }

    /// `items`, with their lists spliced in and their braces expanded.
    pub fn spell_out(&self, items: &[impl AsRef<str>]) -> Vec<String> {
        let items = self.splice(items);
        let choices = items.iter().filter_map(|item| braces::expand_glob(item));
        choices.flatten().collect()
    }
}

/// Whether a table's name, which may be a glob, stands for the tool with this key.
fn names_tool(name: &str, key: &str) -> bool {
    name.eq_ignore_ascii_case(key)
        || (name.bytes().any(|byte| matches!(byte, b'*' | b'-'))
            && glob::matches(&tool_key(name), key))
}

impl Grammars for Tables {
    fn grammar(&self, name: &str) -> Option<Rc<Grammar>> {
        if let Some(known) = self.grammars.borrow().get(name) {
            return known.clone();
        }
        let grammar = self.program(name).map(Grammar::new).map(Rc::new);
        let mut known = self.grammars.borrow_mut();
        known.insert(name.to_owned(), grammar.clone());
        grammar
    }

    fn usual_program(&self, name: &str) -> Option<String> {
        self.program_aliases(name).usual(name).map(str::to_owned)
    }
}

#[cfg(test)]
impl Tables {
    /// The tables of one file, with no built-in packs.
    pub fn of(toml: &str) -> Self {
        use super::source::Document;
        let source = Source::parse(Document::new("team.toml", toml), Layer::Project);
        Self::new(Index::default(), vec![Rc::new(source)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_spliced_in_order_and_a_cycle_ends() {
        let tables = Tables::of("[list]\na = ['1', '@b', '3']\nb = ['2', '@a']");
        assert_eq!(tables.splice(&["@a", "@x/y"]), ["1", "2", "3", "@x/y"]);
        assert_eq!(tables.splice(&["!@a"]), ["!1", "!2", "!3"]);
    }
}
