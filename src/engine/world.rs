//! The one door between the engine and the machine.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use crate::host::session::History;
use crate::host::validator::Validation;
use crate::rulebook::written::Fact;
use crate::shell::Arg;

pub trait World {
    /// `path` with its symlinks resolved, as far as it exists.
    fn real_path(&self, path: &str) -> String;
    /// The regular files that `path` names.
    fn existing(&self, path: &Arg) -> Vec<String>;
    /// The text of a small file in the project.
    fn read(&self, path: &str) -> Option<String>;
    fn validate(&self, argv: &[String], timeout: Duration, tail: usize) -> Validation;
    fn fact(&self, name: &str, fact: &Fact) -> Vec<String>;
    /// What this session has done, or `None` if the record of it is lost.
    fn history(&self) -> Option<History>;
    /// Lines that stand in for a fact of any kind.
    fn given(&self, _name: &str) -> Option<Vec<String>> {
        None
    }
}

/// A world in which nothing runs, for examples, `check` and `replay`.
#[derive(Default)]
pub struct Dry {
    pub facts: BTreeMap<String, Vec<String>>,
    /// What every validator answers. The default is that it was not tried.
    pub validation: Option<Validation>,
    /// How symlinks are resolved. The default is that there are none.
    pub resolve: Option<fn(&str) -> String>,
    /// The facts and validators that were wanted and not run.
    pub skipped: RefCell<BTreeSet<String>>,
}

impl World for Dry {
    fn real_path(&self, path: &str) -> String {
        self.resolve.map_or_else(|| path.to_owned(), |resolve| resolve(path))
    }

    fn existing(&self, path: &Arg) -> Vec<String> {
        vec![path.text.clone()]
    }

    fn read(&self, _path: &str) -> Option<String> {
        None
    }

    fn validate(&self, argv: &[String], _timeout: Duration, _tail: usize) -> Validation {
        self.skipped.borrow_mut().insert(format!("the validator `{}`", crate::text::shorten(&argv.join(" "), 80)));
        self.validation.clone().unwrap_or(Validation::Passed)
    }

    fn fact(&self, name: &str, _fact: &Fact) -> Vec<String> {
        self.skipped.borrow_mut().insert(format!("the fact `{name}`"));
        Vec::new()
    }

    fn history(&self) -> Option<History> {
        Some(History::default())
    }

    fn given(&self, name: &str) -> Option<Vec<String>> {
        self.facts.get(name).cloned()
    }
}
