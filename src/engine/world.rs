//! The one door between the engine and the machine.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::branches::repository::Repository;
use super::loss::doomed::Doomed;
use super::routes::inner::{Committed, Opened};
use crate::languages::effects::{Effect, Spelt};
use crate::rulebook::compiled::{FactName, Lines};
use crate::rulebook::written::Fact;
use crate::text::path::FullPath;

pub trait World {
    /// `path` with its symlinks resolved, as far as it exists.
    fn real_path(&self, path: &FullPath) -> FullPath;

    fn is_link(&self, path: &FullPath) -> bool;

    /// The counterpart of the project's `root`, if `top` is another checkout of its repository.
    fn worktree(&self, root: &FullPath, top: &FullPath) -> Option<FullPath>;

    fn is_file(&self, path: &FullPath) -> bool;

    /// The regular files that the shell would expand `glob` to.
    fn files_matching(&self, glob: &FullPath) -> Vec<FullPath>;

    /// The folders that are directly in `folder`, with the symlinks to folders that do not lead back.
    fn folders_in(&self, folder: &FullPath) -> Vec<FullPath>;

    /// The files of this name at any depth below `folder`, apart from those that git ignores.
    fn unignored_files(&self, folder: &FullPath, name: &str) -> Vec<FullPath>;

    /// The text of a small file, by its path from the project's root.
    fn read_text(&self, path: &str) -> Option<String>;

    fn validate(&self, run: &ValidatorRun) -> Validation;

    /// Works out a `[fact.NAME]` table, in one of the project's checkouts.
    fn declared_fact(&self, name: &str, fact: &Fact, checkout: &FullPath) -> Lines;

    /// What this session has done, or `None` if the record of it is lost.
    fn history(&self) -> Option<History>;

    /// Adds to the session's record at once, if there is one.
    fn note(&self, _step: &Step) {}
    /// What `effect` would destroy now. A path that `is_scratch` is left out, unless git tracks it.
    fn doomed(&self, effect: &Effect, is_scratch: &dyn Fn(&Path) -> bool) -> Doomed;

    fn open_script(&self, path: &FullPath) -> Opened;

    /// The same for a file whose text a rule searches, which may be larger.
    fn open_text(&self, path: &FullPath) -> Opened;

    /// Whether more files can be followed before the hook's time runs out, which would refuse the call.
    fn has_time_to_spare(&self) -> bool {
        true
    }

    fn committed(&self, path: &FullPath) -> Committed;

    /// Whether the file on disk is as the last commit has it. It is cheap for thousands of files.
    fn is_as_committed(&self, _path: &FullPath) -> bool {
        false
    }

    fn may_hold_link(&self, path: &Spelt) -> bool;

    /// Those of `paths` that git holds as they are now, or `None` if git can't say.
    fn held_by_git(&self, paths: &[&Path]) -> Option<BTreeSet<PathBuf>>;

    /// Whether copies that are planned are going to be made.
    fn can_keep(&self) -> bool;

    /// A variable of the hook's own environment.
    fn variable(&self, name: &str) -> Option<String>;

    /// Whether a file or a folder is there now.
    fn exists(&self, path: &FullPath) -> bool;

    /// The top of the git checkout that holds `folder`.
    fn checkout_around(&self, folder: &FullPath) -> Option<FullPath>;

    /// That checkout, or `None` if git can't say.
    fn repository(&self, folder: &FullPath) -> Option<Rc<Repository>>;

    /// Whether `git add` would take a file at `path`.
    fn would_track(&self, path: &FullPath) -> bool;

    /// Lines that stand in for a fact of any kind, as an example's `facts` do.
    fn given_fact(&self, _name: &FactName) -> Option<Vec<String>> {
        None
    }
}

/// What a session has done, as it is stored.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct History {
    /// Paths from the project's root.
    pub edited: BTreeSet<String>,
    /// Where those were edited. Release 0.1.0 did not note that.
    pub edits: BTreeSet<Edit>,
    /// Each is the root of a checkout, a line break, and a command.
    pub passed: BTreeSet<String>,
    /// Edits may be missing, since the record was once damaged or could not be written.
    pub incomplete: bool,
}

#[derive(Clone, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Edit {
    /// The project's root in the checkout that holds the file.
    pub checkout: String,
    /// From that root.
    pub file: String,
    /// The subagent that made it, or else empty.
    pub agent: String,
}

/// What a session does, as far as its [`History`] is concerned. Commands are in their stored form.
pub enum Step<'a> {
    Start {
        id: RunId<'a>,
        commands: Vec<String>,
    },
    End {
        id: RunId<'a>,
        edits: Vec<Edit>,
        /// The checks that have succeeded, after those edits.
        passed: Vec<String>,
        /// Its other checks. One that passed earlier may have failed now.
        unproven: Vec<String>,
    },
}

/// What ties the end of a run to its start.
#[derive(Clone, Copy)]
pub enum RunId<'a> {
    /// The id that the client gives a call.
    Call(&'a str),
    /// For a client that gives none.
    Script { agent: &'a str, script: &'a str },
    /// A validator that this hook runs itself.
    ThisHook,
}

pub struct ValidatorRun<'a> {
    pub argv: &'a [String],
    /// Its standard input. With one, it may also answer as a hook of Claude Code does.
    pub payload: Option<&'a str>,
    pub folder: &'a FullPath,
    pub timeout: Duration,
    /// How many of its last lines to keep.
    pub tail: usize,
    /// A background job may still be writing its file.
    pub unfinished: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Validation {
    Passed,
    /// With the end of its output.
    Failed(String),
    /// A hook script leaves it to the user, for this reason.
    Asks(String),
    /// With the cause.
    NotRun(String),
}
