//! The compiled form of a `[program.NAME]` table.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::aliases::Aliases;
use super::connection::Connection;
use super::declaration::{Declaration, Takes};
use super::manifest::Manifest;
use super::mode::Mode;
use super::selector::{BranchEffect, Discarded, Files, NextWord, Place, Selector};
use super::written::{Dialect, Program, SqlDialect};
use crate::text::strings::Strings;

/// The table that holds for every program. Its aliases are those of the programs themselves.
pub const EVERY_PROGRAM: &str = "*";

/// A [`Program`] with its options and selectors parsed. Each field means what it means there.
#[derive(Debug, Default)]
pub struct Grammar {
    pub(super) options: Vec<Declaration>,
    /// The options whose value another key speaks of, though `options` does not list them.
    pub(super) implied_options: Vec<Declaration>,
    pub(super) takes_next: Vec<Selector<NextWord>>,
    pub aliases: Aliases,
    pub(super) alone: Vec<Selector<String>>,
    pub kinds: Vec<String>,
    pub targets: bool,
    pub paths: bool,
    pub skip: usize,
    pub runs: Vec<Selector<Place>>,
    pub entrypoint: Vec<String>,
    pub evals: Vec<Selector<Place>>,
    pub code: Vec<Selector<Place>>,
    pub scripts: Vec<Selector<Place>>,
    pub patch: Vec<Selector<Place>>,
    pub modules: Vec<String>,
    pub manifest: Option<Manifest>,
    pub spawns: Vec<String>,
    pub sql: Vec<Selector<Place>>,
    pub sends: Vec<String>,
    pub sql_dialect: Option<SqlDialect>,
    pub reads: Vec<Selector<Files>>,
    writes: Vec<Selector<Files>>,
    pub overwrites: Vec<Selector<Files>>,
    pub deletes: Vec<Selector<Files>>,
    pub discards: Vec<Selector<Discarded>>,
    pub reshuffles: Vec<String>,
    pub branches: Vec<Selector<BranchEffect>>,
    pub urls: Vec<Selector<Files>>,
    pub remotes: Vec<Selector<Files>>,
    pub unsets: Vec<String>,
    pub connects: BTreeMap<String, Connection>,
    pub selects: BTreeMap<String, Strings>,
    pub picks: Vec<String>,
    pub merges: Vec<String>,
    pub temporary: Vec<Selector<Files>>,
    pub trees: bool,
    pub(super) chdir: Vec<String>,
    pub elsewhere: bool,
    pub remote: bool,
    pub detaches: bool,
    pub adds_operands: bool,
    pub replaces: Vec<Placeholder>,
    pub forwards: bool,
    pub(super) inert: Vec<String>,
    pub dialect: Dialect,
}

/// Text that a wrapper replaces in its inner command.
#[derive(Debug, PartialEq)]
pub enum Placeholder {
    /// `{}` in `find -exec rm {} +`.
    Text(String),
    /// The value of `-I` in `xargs -I % rm %`.
    ValueOf(String),
}

impl Grammar {
    /// Compiles a table whose lists and braces have been expanded.
    pub fn new(program: Program) -> Self {
        let options = program.options.0.into_iter().map(Declaration::new);
        let replaces = program.replaces.0.into_iter().map(Placeholder::new);
        let mut grammar = Self {
            options: options.collect(),
            implied_options: Vec::new(),
            takes_next: selectors(&program.takes_next),
            aliases: Aliases::new(program.aliases),
            alone: selectors(&program.alone),
            kinds: program.kinds.0,
            targets: program.targets,
            paths: program.paths,
            skip: program.skip,
            runs: selectors(&program.runs),
            entrypoint: program.entrypoint.0,
            evals: selectors(&program.evals),
            code: selectors(&program.code),
            scripts: selectors(&program.scripts),
            patch: selectors(&program.patch),
            modules: program.modules.0,
            manifest: program.manifest,
            spawns: program.spawns.0,
            sql: selectors(&program.sql),
            sends: program.sends.0,
            sql_dialect: program.sql_dialect,
            reads: selectors(&program.reads),
            writes: selectors(&program.writes),
            overwrites: selectors(&program.overwrites),
            deletes: selectors(&program.deletes),
            discards: selectors(&program.discards),
            reshuffles: program.reshuffles.0,
            branches: selectors(&program.branches),
            urls: selectors(&program.urls),
            remotes: selectors(&program.remotes),
            unsets: program.unsets.0,
            connects: program.connects,
            selects: program.selects,
            picks: program.picks.0,
            merges: program.merges.0,
            temporary: selectors(&program.temporary),
            trees: program.trees,
            chdir: program.chdir.0,
            elsewhere: program.elsewhere,
            remote: program.remote,
            detaches: program.detaches,
            adds_operands: program.adds_operands,
            replaces: replaces.collect(),
            forwards: program.forwards,
            inert: program.inert.0,
            dialect: program.dialect.unwrap_or_default(),
        };
        grammar.implied_options = grammar.undeclared_options_with_values();
        grammar
    }

    /// `writes = "--out"` can only mean that `--out` takes a value.
    fn undeclared_options_with_values(&self) -> Vec<Declaration> {
        let selectors = self
            .files()
            .into_iter()
            .flat_map(|(_, selectors)| selectors);
        let of_files = selectors.filter_map(|selector| match &selector.target {
            Files::ValueOf(name) | Files::IntoFolder(name) => Some(name),
            _ => None,
        });
        let of_placeholders = self.replaces.iter().filter_map(|one| match one {
            Placeholder::ValueOf(name) => Some(name),
            Placeholder::Text(_) => None,
        });
        let of_sql = self.sql.iter().filter_map(|one| match &one.target {
            Place::Option(name) => Some(name),
            _ => None,
        });
        let names = of_files
            .chain(of_sql)
            .chain(of_placeholders)
            .chain(&self.chdir)
            .chain(&self.entrypoint);
        names
            .filter(|name| !self.options.iter().any(|option| option.is_spelt(name)))
            .map(|name| Declaration::new(format!("{name}=")))
            .collect()
    }

    /// Whether each operand stands for itself, as in `make clean deploy` and `cat a b`.
    pub fn has_independent_operands(&self) -> bool {
        let mut selectors = self.reads.iter().chain(&self.writes);
        self.targets
            || selectors.any(|one| one.target == Files::Operands && one.conditions.is_empty())
    }

    /// Whether its operands are paths, or files that it changes.
    pub(super) fn acts_on_operands(&self) -> bool {
        let mut changed = self.writes.iter().chain(&self.overwrites);
        self.paths || changed.any(|one| matches!(one.target, Files::Operands | Files::Rest))
    }

    /// The selectors of its files, by what it does to them.
    pub fn files(&self) -> [(Mode, &[Selector<Files>]); 4] {
        [
            (Mode::Read, &self.reads),
            (Mode::Write, &self.writes),
            (Mode::Overwrite, &self.overwrites),
            (Mode::Delete, &self.deletes),
        ]
    }

    /// Every spelling of the options that take a value.
    pub fn options_with_value(&self) -> impl Iterator<Item = &str> {
        let all = self.options.iter().chain(&self.implied_options);
        all.filter(|option| option.takes != Takes::Nothing)
            .flat_map(Declaration::spellings)
    }

    /// Whether its options ignore case and never cluster, as in `Remove-Item -recurse`.
    pub fn is_windows(&self) -> bool {
        matches!(self.dialect, Dialect::PowerShell | Dialect::Cmd)
    }

    /// The options that an inner command follows, such as `-exec` and `--`.
    pub(super) fn options_before_command(&self) -> impl Iterator<Item = &str> {
        self.runs.iter().filter_map(|runs| match &runs.target {
            Place::Option(name) if runs.conditions.is_empty() => Some(name.as_str()),
            _ => None,
        })
    }
}

fn selectors<Target: for<'a> From<&'a str>>(entries: &[String]) -> Vec<Selector<Target>> {
    entries.iter().map(|entry| Selector::parse(entry)).collect()
}

impl Placeholder {
    fn new(entry: String) -> Self {
        if entry.starts_with('-') {
            Self::ValueOf(entry)
        } else {
            Self::Text(entry)
        }
    }
}

pub trait Grammars {
    /// The grammar of a program, or of a subcommand such as `git push`. The name `*` holds for
    /// every program.
    fn grammar(&self, name: &str) -> Option<Rc<Grammar>>;

    /// The usual name of a program, if `name` is another: `python` for `python3`.
    fn usual_program(&self, name: &str) -> Option<String>;
}

/// The usual name of a program or a subcommand, if `name` is another.
pub(super) fn usual_name(name: &str, grammars: &dyn Grammars) -> Option<String> {
    if !name.contains(' ') {
        return grammars.usual_program(name);
    }
    name.rmatch_indices(' ').find_map(|(space, _)| {
        let (parent, rest) = (name.get(..space)?, name.get(space + 1..)?);
        let grammar = grammars.grammar(parent)?;
        Some(format!("{parent} {}", grammar.aliases.usual(rest)?))
    })
}

/// The grammars of a test, as TOML with one table for each name.
#[cfg(test)]
pub struct TestGrammars(pub &'static str);

#[cfg(test)]
impl Grammars for TestGrammars {
    fn grammar(&self, name: &str) -> Option<Rc<Grammar>> {
        let mut tables: BTreeMap<String, Program> = toml::from_str(self.0).unwrap();
        Some(Rc::new(Grammar::new(tables.remove(name)?)))
    }

    fn usual_program(&self, name: &str) -> Option<String> {
        let every_program = self.grammar(EVERY_PROGRAM)?;
        every_program.aliases.usual(name).map(str::to_owned)
    }
}
