//! All that a rulebook declares beside its rules: lists, facts, tools and programs.
//!
//! Each lookup starts from the built-in packs and lays the files over them.

mod aliases;
mod facts;
mod lists;
mod programs;
mod tools;

use std::rc::Rc;

pub use lists::list_name;
pub use tools::{is_mcp, tool_key};

use super::index::Index;
use super::memo::Memo;
use super::program::{Aliases, Grammar};
use super::source::Source;
use super::written::File;

pub struct Tables {
    pub index: Index<'static>,
    /// The files that apply, in the order of their layers.
    pub sources: Vec<Rc<Source>>,
    grammars: Memo<Option<Rc<Grammar>>>,
    program_aliases: Memo<Rc<Aliases>>,
    program_names: Memo<Rc<[String]>>,
    subcommand_names: Memo<Rc<[String]>>,
}

impl Tables {
    pub fn new(index: Index<'static>, sources: Vec<Rc<Source>>) -> Self {
        Self {
            index,
            sources,
            grammars: Memo::default(),
            program_aliases: Memo::default(),
            program_names: Memo::default(),
            subcommand_names: Memo::default(),
        }
    }

    pub fn files(&self) -> impl DoubleEndedIterator<Item = &File> {
        self.sources.iter().map(|source| &source.file)
    }
}

#[cfg(test)]
impl Tables {
    /// The tables of one file, with no built-in packs.
    pub fn of(toml: &str) -> Self {
        use super::source::{Document, Layer};
        let source = Source::parse(Document::new("team.toml", toml), Layer::Project);
        Self::new(Index::default(), vec![Rc::new(source)])
    }
}
