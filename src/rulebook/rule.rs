//! A rule as it stands in a rulebook: where it comes from, and whether it is on.
//!
//! A call looks at every rule and gets far with very few, so a rule has three forms, each made
//! only when a call needs it: its [`Summary`], its written form and its [`CompiledRule`].

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use super::compiled::{CompiledRule, FileGlobs, compile, pattern_names_program};
use super::event::Event;
use super::index::{PackEntry, RuleBody, RuleEntry};
use super::source::{Document, Layer, Source, Span};
use super::summary::Summary;
use super::tables::Tables;
use super::until::Until;
use super::words::Decision;
use super::written::{self, items};
use crate::text::strings::Strings;

pub struct Rule {
    pub id: Cow<'static, str>,
    origin: Origin,
    /// The files that amend it, in order.
    pub amended_in: Vec<Rc<Source>>,
    /// The last layer to have defined, amended or enabled it.
    pub set_by: Layer,
    pub enabled: bool,
    /// It was off, and only a file that is on trial has turned it on.
    enabled_on_trial: bool,
    /// It is off because its `until` has passed.
    pub has_expired: bool,
    pub summary: Summary,
    written: OnceCell<Rc<written::Rule>>,
    compiled: OnceCell<Box<CompiledRule>>,
}

enum Origin {
    BuiltIn(Rc<BuiltInPack>, RuleBody<'static>),
    /// A `[rule.ID]` table.
    Table(Rc<Source>),
    /// The same in a file that was [prepared](super::prepared).
    IndexedTable(Rc<Source>, RuleBody<'static>),
    /// An item of `deny`, `ask` or `allow`.
    ListItem(Rc<Source>, Decision),
}

struct BuiltInPack {
    entry: PackEntry<'static>,
    document: OnceCell<Rc<Document>>,
}

impl BuiltInPack {
    fn document(&self) -> &Rc<Document> {
        self.document.get_or_init(|| {
            let name = format!("built-in/{}.toml", self.entry.name);
            Document::new(name, String::from_utf8_lossy(self.entry.text))
        })
    }
}

impl Rule {
    pub fn all_of_pack(entry: PackEntry<'static>) -> impl Iterator<Item = Self> {
        let document = OnceCell::new();
        let pack = Rc::new(BuiltInPack { entry, document });
        entry.rules().map(move |rule| Self::built_in(&pack, rule))
    }

    fn built_in(pack: &Rc<BuiltInPack>, RuleEntry { head, body }: RuleEntry<'static>) -> Self {
        let origin = Origin::BuiltIn(Rc::clone(pack), body);
        let mut rule = Self::new(head.id.into(), origin, head.summary);
        rule.enabled &= head.enabled;
        rule
    }

    pub fn from_table(id: &str, written: &Rc<written::Rule>, source: &Rc<Source>) -> Self {
        let origin = Origin::Table(Rc::clone(source));
        let summary = Summary::of(written).confined_by(source);
        let mut rule = Self::new(id.to_owned().into(), origin, summary);
        rule.enabled &= written.enabled != Some(false);
        rule.written = Rc::clone(written).into();
        rule
    }

    pub fn from_entry(RuleEntry { head, body }: RuleEntry<'static>, source: &Rc<Source>) -> Self {
        let origin = Origin::IndexedTable(Rc::clone(source), body);
        let mut rule = Self::new(head.id.into(), origin, head.summary.confined_by(source));
        rule.enabled &= head.enabled;
        rule
    }

    pub fn from_list_item(decision: Decision, pattern: &str, source: &Rc<Source>) -> Self {
        let id = [decision.word(), ":", pattern].concat();
        let origin = Origin::ListItem(Rc::clone(source), decision);
        Self::new(id.into(), origin, Summary::of_list_item(pattern))
    }

    /// It is on if its pack or file is.
    fn new(id: Cow<'static, str>, origin: Origin, summary: Summary) -> Self {
        let (set_by, enabled) = match &origin {
            Origin::BuiltIn(pack, _) => (Layer::BuiltIn, pack.entry.enabled),
            Origin::Table(source)
            | Origin::IndexedTable(source, _)
            | Origin::ListItem(source, _) => (source.layer, source.file.enabled != Some(false)),
        };
        Self {
            id,
            origin,
            amended_in: Vec::new(),
            set_by,
            enabled,
            enabled_on_trial: false,
            has_expired: false,
            summary,
            written: OnceCell::new(),
            compiled: OnceCell::new(),
        }
    }

    pub fn amend(&mut self, change: &written::Rule, source: &Rc<Source>) {
        let mut amended = self.written().amended(change);
        if self.source().is_none() && change.regex.is_some() && change.statement.is_none() {
            amended.search_in_place_of_statements();
        }
        let summary = Summary::of(&amended);
        self.summary = self
            .source()
            .map_or(summary, |own| summary.confined_by(own));
        self.written = Rc::new(amended).into();
        match change.enabled {
            Some(true) => self.turn_on(source),
            Some(false) => self.enabled = false,
            None => {}
        }
        self.set_by = source.layer;
        self.amended_in.push(Rc::clone(source));
    }

    /// A file on trial leaves a rule that is on already as it is.
    pub fn turn_on(&mut self, source: &Source) {
        if !(source.file.trial && self.enabled) {
            self.enabled = true;
            self.enabled_on_trial = source.file.trial;
            self.set_by = source.layer;
        }
    }

    /// Whether it only journals what it would have done. Its own `trial` outranks its file's.
    pub fn is_on_trial(&self) -> bool {
        let of_file = self.enabled_on_trial || self.source().is_some_and(|its| its.file.trial);
        let own = self.written.get().and_then(|keys| keys.trial);
        own.unwrap_or(of_file)
    }

    /// No indexed rule has one unless it is amended, so none is decoded to find out.
    pub fn until(&self) -> Option<&Until> {
        self.written.get()?.until.as_ref()
    }

    /// For an item of a top-level list, that list's decision and the pattern.
    pub fn listed(&self) -> Option<(Decision, &str)> {
        let Origin::ListItem(_, decision) = self.origin else {
            return None;
        };
        let (_, pattern) = self.id.split_once(':')?;
        Some((decision, pattern))
    }

    /// Its keys, with all amendments applied.
    pub fn written(&self) -> &written::Rule {
        self.written.get_or_init(|| {
            Rc::new(match (&self.origin, self.listed()) {
                (Origin::BuiltIn(_, body) | Origin::IndexedTable(_, body), _) => body.written(),
                (_, Some((decision, pattern))) => written_for_list_item(decision, pattern),
                // A table has had its written form from the start.
                (_, None) => written::Rule::default(),
            })
        })
    }

    /// `tables` are those of the rulebook that the rule is in.
    pub fn compiled(&self, tables: &Tables) -> &CompiledRule {
        self.compiled.get_or_init(|| {
            let mut compiled = compile(self.written(), tables);
            let of_file = self
                .source()
                .into_iter()
                .flat_map(|source| source.confinements());
            let of_file = of_file.map(|folders| FileGlobs::of_folders(tables.splice(folders)));
            compiled.within.extend(of_file);
            Box::new(compiled)
        })
    }

    /// One that only keeps copies has none, and stops as little as one that informs.
    pub fn decision(&self) -> Decision {
        self.written().decision.unwrap_or(Decision::Inform)
    }

    pub fn is_exception(&self) -> bool {
        self.decision() == Decision::Allow
    }

    pub fn is_on(&self, event: Event) -> bool {
        self.summary.events.contains(event)
    }

    /// It is enabled, and is not one that waits for a team to fill in its `validator = []`.
    pub fn is_in_force(&self) -> bool {
        let validator = || self.written().validator.as_ref();
        self.enabled && validator().is_none_or(|argv| !argv.0.is_empty())
    }

    /// Whether one of its patterns may be about `program`. No pattern is parsed to find out.
    pub fn is_about(&self, program: &str, tables: &Tables) -> bool {
        if self.amended_in.is_empty() {
            if let Origin::BuiltIn(_, body) = &self.origin {
                return body.programs().built_in_may_name(program, tables);
            }
            if let Origin::IndexedTable(_, body) = &self.origin {
                return body.programs().of_team_may_name(program, tables);
            }
            if let Some((_, pattern)) = self.listed() {
                return pattern_names_program(pattern, program, tables);
            }
        }
        let mut patterns = items(&self.written().command).iter();
        patterns.any(|pattern| pattern_names_program(pattern, program, tables))
    }

    /// The file that defines it, unless it is built in.
    pub fn source(&self) -> Option<&Rc<Source>> {
        match &self.origin {
            Origin::BuiltIn(..) => None,
            Origin::Table(source)
            | Origin::IndexedTable(source, _)
            | Origin::ListItem(source, _) => Some(source),
        }
    }

    pub fn pack(&self) -> &str {
        match &self.origin {
            Origin::BuiltIn(pack, _) => pack.entry.name,
            Origin::Table(source)
            | Origin::IndexedTable(source, _)
            | Origin::ListItem(source, _) => source.pack(),
        }
    }

    pub fn is_named(&self, id_or_pack: &str) -> bool {
        self.id == id_or_pack || self.is_in_pack(id_or_pack)
    }

    pub fn is_in_pack(&self, name: &str) -> bool {
        match self.source() {
            Some(_) => self.pack() == name,
            None => is_of_family(self.pack(), name),
        }
    }

    /// Where it is defined.
    pub fn span(&self) -> Span {
        let top = match &self.origin {
            Origin::BuiltIn(pack, _) => pack.document().top(),
            Origin::Table(source)
            | Origin::IndexedTable(source, _)
            | Origin::ListItem(source, _) => source.document.top(),
        };
        match self.listed() {
            Some((decision, pattern)) => top.at(decision.word()).at(pattern),
            None => top.at("rule").at(&self.id),
        }
    }

    /// Where a file last amends it, or else defines it. `None` for a rule as it is built in.
    pub fn span_in_files(&self) -> Option<Span> {
        match self.amended_in.last() {
            Some(source) => Some(source.span("amend").at(&self.id)),
            None => self.source().map(|_| self.span()),
        }
    }
}

/// A built-in pack may be split by family, and `cloud` then also names `cloud-aws`.
pub fn is_of_family(pack: &str, name: &str) -> bool {
    let rest = pack.strip_prefix(name);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

fn written_for_list_item(decision: Decision, pattern: &str) -> written::Rule {
    let message = match decision {
        Decision::Deny => "This command is on the team's NO list.",
        Decision::Ask => "This command is on the team's ASK list.",
        _ => "This command is one of the team's exceptions.",
    };
    written::Rule {
        command: Some(Strings(vec![pattern.to_owned()])),
        decision: Some(decision),
        message: Some(message.to_owned()),
        ..written::Rule::default()
    }
}
