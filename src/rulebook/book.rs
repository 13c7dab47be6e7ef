//! The built-in packs with some files laid over them.

use std::rc::Rc;

use super::compiled::ProgramSet;
use super::index::Index;
use super::layering::lay_over;
use super::memo::Memo;
use super::rule::Rule;
use super::settings::Settings;
use super::source::{Layer, Source};
use super::tables::Tables;

pub struct Rulebook {
    /// Also those that are off.
    pub rules: Vec<Rule>,
    pub tables: Rc<Tables>,
    pub settings: Settings,
    rules_by_program: Memo<Rc<[usize]>>,
}

impl Rulebook {
    /// `sources` come in the order of their layers.
    pub fn new(index: Index<'static>, sources: Vec<Rc<Source>>) -> Self {
        // Growing would move the rules again and again, each time to pages that are new.
        let in_files = sources.iter().map(|source| source.rule_ids().count());
        let mut rules = Vec::with_capacity(index.rule_count + in_files.sum::<usize>());
        rules.extend(index.packs().flat_map(Rule::all_of_pack));
        for layer in sources.chunk_by(|one, next| one.is_peer_of(next)) {
            lay_over(&mut rules, layer);
        }
        let tables = Rc::new(Tables::new(index, sources));
        Self {
            rules,
            settings: Settings::new(Rc::clone(&tables)),
            tables,
            rules_by_program: Memo::default(),
        }
    }

    pub fn sources(&self) -> &[Rc<Source>] {
        &self.tables.sources
    }

    /// The last layer that has a file in it.
    pub fn lowest_layer(&self) -> Layer {
        let last = self.sources().last();
        last.map_or(Layer::BuiltIn, |source| source.layer)
    }

    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.rules.iter().find(|rule| rule.id == id)
    }

    /// The names of the built-in packs, and the stems of the files.
    pub fn packs(&self) -> impl Iterator<Item = &str> {
        let built_in = self.tables.index.packs().map(|pack| pack.name);
        built_in.chain(self.sources().iter().map(|source| source.pack()))
    }

    /// The indexes of the enabled rules that have a pattern about `program`.
    pub fn rules_about(&self, program: &str) -> Rc<[usize]> {
        let find = || self.find_rules_about(program).into();
        self.rules_by_program.get(program, find)
    }

    fn find_rules_about(&self, program: &str) -> Vec<usize> {
        let aliases = self.tables.aliases_of(program);
        let names = || aliases.iter().map(String::as_str).chain([program]);
        let listed = self.tables.files_have_lists().then_some(ProgramSet::LISTED);
        let sets = names().map(|name| ProgramSet::of(name.as_bytes()));
        let wanted = ProgramSet::from_iter(sets.chain(listed));
        let mut about = Vec::new();
        for (index, rule) in self.rules.iter().enumerate() {
            if rule.enabled
                && rule.summary.programs.meets(wanted)
                && names().any(|name| rule.is_about(name, &self.tables))
            {
                about.push(index);
            }
        }
        about
    }

    /// Whether a file has had a say in `rule`, be it only by adding to a list that the rule uses,
    /// or by declaring one of its facts.
    pub fn is_set_by_files(&self, rule: &Rule) -> bool {
        rule.set_by > Layer::BuiltIn || self.last_to_supply(rule).is_some()
    }

    /// The lowest layer that has had a say in `rule`, in any of those ways.
    pub fn last_to_set(&self, rule: &Rule) -> Layer {
        let supplier = self.last_to_supply(rule);
        supplier.map_or(rule.set_by, |layer| layer.max(rule.set_by))
    }

    /// The lowest layer that adds to a list of `rule`, or declares one of its facts.
    fn last_to_supply(&self, rule: &Rule) -> Option<Layer> {
        let mut files = self.tables.files();
        if files.all(|file| file.list.is_empty() && file.fact.is_empty()) {
            return None;
        }
        let written = rule.written();
        let of_keys = written.arrays().into_iter().flat_map(|(_, items, _)| items);
        let of_facts = written.conditions().flat_map(|(_, globs)| globs.iter());
        let items = of_keys.chain(of_facts);
        let words: Vec<_> = items.flat_map(|item| item.split([' ', '|'])).collect();
        let lists = self.tables.lists_used_by(&words);
        let supplier = self.sources().iter().rfind(|source| {
            let mut facts = written.conditions();
            source.file.list.keys().any(|name| lists.contains(name))
                || facts.any(|(name, _)| source.file.fact.contains_key(name))
        });
        supplier.map(|source| source.layer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::rulebook::source::Document;

    /// The ids of the enabled rules, where the user has one file and the project another.
    fn enabled(user: &str, project: &str) -> Vec<String> {
        let sources = vec![
            Source::parse(Document::new("mine.toml", user), Layer::User).into(),
            Source::parse(Document::new("team.toml", project), Layer::Project).into(),
        ];
        let mut rules = Rulebook::new(Index::default(), sources).rules;
        rules.retain(|rule| rule.enabled);
        rules.iter().map(|rule| rule.id.to_string()).collect()
    }

    #[test]
    fn an_id_outranks_its_pack_and_enable_outranks_disable() {
        let user = "rule.a.decision = 'ask'\nrule.b = { decision = 'ask', enabled = false }";
        for (project, expected) in [
            ("", &["a"][..]),
            ("disable = 'mine'", &[]),
            ("disable = 'mine'\nenable = 'b'", &["b"]),
            ("disable = 'a'\nenable = 'mine'", &[]),
            ("disable = 'a'\nenable = 'a'", &["a"]),
        ] {
            assert_eq!(enabled(user, project), expected, "{project}");
        }
    }
}
