//! A world with no machine behind it, for examples and for `replay`.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::branches::repository::Repository;
use super::loss::doomed::{Doomed, Unclear};
use super::routes::inner::{Committed, Opened};
use super::world::{History, Validation, ValidatorRun, World};
use crate::languages::effects::{Effect, Spelt};
use crate::rulebook::compiled::{FactName, Lines};
use crate::rulebook::written::Fact;
use crate::text::path::FullPath;
use crate::text::shorten;

type ReadText = Box<dyn Fn(&str) -> Option<String>>;

/// Every file exists, there are no symlinks or worktrees, and the session has just begun.
pub struct SimulatedWorld {
    /// Reads the project's files, from which its test command is known.
    pub read_text: ReadText,
    /// Any other declared fact has no lines.
    pub facts: Vec<(FactName, Vec<String>)>,
    /// The text of files, by their paths from the project's root.
    pub files: BTreeMap<String, String>,
    /// What every validator answers.
    pub validation: Validation,
    /// What a real world would have run or looked up, in words for the user.
    pub not_run: RefCell<BTreeSet<String>>,
}

impl Default for SimulatedWorld {
    fn default() -> Self {
        Self {
            read_text: Box::new(|_| None),
            facts: Vec::new(),
            files: BTreeMap::new(),
            validation: Validation::Passed,
            not_run: RefCell::default(),
        }
    }
}

impl SimulatedWorld {
    fn note(&self, what: String) {
        self.not_run.borrow_mut().insert(what);
    }
}

impl World for SimulatedWorld {
    fn real_path(&self, path: &FullPath) -> FullPath {
        path.clone()
    }

    fn is_link(&self, _path: &FullPath) -> bool {
        false
    }

    fn worktree(&self, _root: &FullPath, _top: &FullPath) -> Option<FullPath> {
        None
    }

    fn is_file(&self, _path: &FullPath) -> bool {
        true
    }

    fn files_matching(&self, glob: &FullPath) -> Vec<FullPath> {
        vec![glob.clone()]
    }

    fn folders_in(&self, _folder: &FullPath) -> Vec<FullPath> {
        Vec::new()
    }

    fn unignored_files(&self, _folder: &FullPath, _name: &str) -> Vec<FullPath> {
        Vec::new()
    }

    fn read_text(&self, path: &str) -> Option<String> {
        (self.read_text)(path)
    }

    fn validate(&self, run: &ValidatorRun) -> Validation {
        self.note(format!(
            "the validator `{}`",
            shorten(&run.argv.join(" "), 80)
        ));
        self.validation.clone()
    }

    fn declared_fact(&self, name: &str, _fact: &Fact, _checkout: &FullPath) -> Lines {
        self.note(format!("the fact `{name}`"));
        Lines::Known(Vec::new())
    }

    fn history(&self) -> Option<History> {
        self.note("the lookup of what the session has edited and passed".to_owned());
        Some(History::default())
    }

    fn doomed(&self, _effect: &Effect, _is_scratch: &dyn Fn(&Path) -> bool) -> Doomed {
        Doomed::unclear(Unclear::Words)
    }

    fn open_script(&self, _path: &FullPath) -> Opened {
        Opened::NotLookedAt
    }

    fn open_text(&self, path: &FullPath) -> Opened {
        let is_meant = |name: &str| {
            path.as_str()
                .ends_with(&format!("/{}", name.trim_start_matches("./")))
        };
        match self.files.iter().find(|(name, _)| is_meant(name)) {
            Some((_, text)) => Opened::Text(text.clone()),
            None => Opened::NotLookedAt,
        }
    }

    fn committed(&self, _path: &FullPath) -> Committed {
        Committed::Absent
    }

    fn may_hold_link(&self, _path: &Spelt) -> bool {
        false
    }

    fn held_by_git(&self, _paths: &[&Path]) -> Option<BTreeSet<PathBuf>> {
        None
    }

    fn can_keep(&self) -> bool {
        false
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.given_fact(&FactName::Variable(name.to_owned()))?.pop()
    }

    fn exists(&self, _path: &FullPath) -> bool {
        false
    }

    fn checkout_around(&self, _folder: &FullPath) -> Option<FullPath> {
        None
    }

    /// An example's fact `branch` says which one is checked out.
    fn repository(&self, _folder: &FullPath) -> Option<Rc<Repository>> {
        self.note("the lookup of the current branch".to_owned());
        let given = self.given_fact(&FactName::parse("branch"));
        let head = given.and_then(|mut lines| lines.pop());
        Some(Rc::new(Repository {
            head,
            ..Repository::default()
        }))
    }

    fn would_track(&self, _path: &FullPath) -> bool {
        true
    }

    fn given_fact(&self, name: &FactName) -> Option<Vec<String>> {
        let (_, lines) = self.facts.iter().find(|(given, _)| given == name)?;
        Some(lines.clone())
    }
}
