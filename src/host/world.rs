//! The real machine, as the engine sees it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::deadline::Deadline;
use super::guard::{self, Paused};
use super::loss::{self, last_commit::LastCommits};
use super::session::Session;
use super::{facts, files, globs, repository, scripts, validator, worktrees};
use crate::engine::{
    Committed, Doomed, History, Opened, Repository, Step, Unclear, Validation, ValidatorRun, World,
};
use crate::languages::effects::{Effect, Spelt};
use crate::rulebook::compiled::Lines;
use crate::rulebook::written::Fact;
use crate::text::path::FullPath;

/// After git has been asked for so many files, it is quicker to have it list them all.
const MOST_SINGLE_FILES: usize = 4;
/// The processor time that is held back for the rest of the verdict.
const TIME_TO_FINISH: Duration = Duration::from_millis(300);

/// What the world may do to answer the engine.
#[derive(Clone, Copy)]
pub enum Permission<'a> {
    /// Run validators and compute facts, for a call that an agent really makes in `session`.
    RunPrograms {
        session: &'a Session,
        /// For all programs together, counted from the start of the first.
        time_limit: Duration,
    },
    /// Only look at the project's files. `stand_in` answers for validators, declared facts and
    /// the session's history.
    LookOnly { stand_in: &'a dyn World },
    /// The same, but declared facts are computed.
    ComputeFacts {
        stand_in: &'a dyn World,
        time_limit: Duration,
    },
}

pub struct RealWorld<'a> {
    root: &'a Path,
    permission: Permission<'a>,
    first_program_started: OnceCell<Instant>,
    history: OnceCell<Option<History>>,
    /// For finding out what the call would destroy.
    looking: Deadline,
    /// Whether git holds each file that it has been asked about.
    held: RefCell<BTreeMap<PathBuf, bool>>,
    committed: RefCell<BTreeMap<FullPath, Committed>>,
    last_commits: RefCell<LastCommits>,
    repositories: RefCell<BTreeMap<FullPath, Option<Rc<Repository>>>>,
    can_keep: bool,
    /// Several rules and layers may consult one fact, and its program runs only once.
    computed_facts: RefCell<Vec<ComputedFact>>,
}

struct ComputedFact {
    fact: Fact,
    checkout: FullPath,
    lines: Lines,
}

impl<'a> RealWorld<'a> {
    pub fn new(root: &'a Path, permission: Permission<'a>) -> Self {
        Self {
            root,
            permission,
            first_program_started: OnceCell::new(),
            history: OnceCell::new(),
            looking: Deadline::of_a_call(),
            held: RefCell::default(),
            committed: RefCell::default(),
            last_commits: RefCell::default(),
            repositories: RefCell::default(),
            can_keep: true,
            computed_facts: RefCell::default(),
        }
    }

    /// From now on, a verdict counts on no copy.
    pub fn give_up_keeping(&mut self) {
        self.can_keep = false;
        self.looking = Deadline::of_a_call();
    }

    fn time_left(&self, time_limit: Duration) -> Duration {
        let started = self.first_program_started.get_or_init(Instant::now);
        time_limit.saturating_sub(started.elapsed())
    }

    fn fact_lines(&self, fact: &Fact, checkout: &FullPath, time_limit: Duration) -> Lines {
        for computed in self.computed_facts.borrow().iter() {
            if computed.fact == *fact && computed.checkout == *checkout {
                return computed.lines.clone();
            }
        }
        let lines = facts::compute(fact, checkout, self.time_left(time_limit));
        self.computed_facts.borrow_mut().push(ComputedFact {
            fact: fact.clone(),
            checkout: checkout.clone(),
            lines: lines.clone(),
        });
        lines
    }
}

impl World for RealWorld<'_> {
    fn real_path(&self, path: &FullPath) -> FullPath {
        files::real_path(path)
    }

    fn is_link(&self, path: &FullPath) -> bool {
        Path::new(path.as_str()).is_symlink()
    }

    fn worktree(&self, root: &FullPath, top: &FullPath) -> Option<FullPath> {
        worktrees::counterpart(root, top)
    }

    fn read_text(&self, path: &str) -> Option<String> {
        files::read_text(&self.root.join(path))
    }

    fn is_file(&self, path: &FullPath) -> bool {
        match self.permission {
            Permission::RunPrograms { .. } => files::is_file(path),
            // The call has not run, so the files that a validator would get may not be there yet.
            Permission::LookOnly { stand_in } | Permission::ComputeFacts { stand_in, .. } => {
                stand_in.is_file(path)
            }
        }
    }

    fn files_matching(&self, glob: &FullPath) -> Vec<FullPath> {
        globs::matching(glob)
    }

    fn folders_in(&self, folder: &FullPath) -> Vec<FullPath> {
        files::folders_in(folder)
    }

    fn unignored_files(&self, folder: &FullPath, name: &str) -> Vec<FullPath> {
        scripts::unignored_files(folder.as_ref(), name, &Deadline::of_a_call())
    }

    fn validate(&self, run: &ValidatorRun) -> Validation {
        match self.permission {
            Permission::RunPrograms { time_limit, .. } => {
                let timeout = run.timeout.min(self.time_left(time_limit));
                validator::validate(run, timeout)
            }
            Permission::LookOnly { stand_in } | Permission::ComputeFacts { stand_in, .. } => {
                stand_in.validate(run)
            }
        }
    }

    fn declared_fact(&self, name: &str, fact: &Fact, checkout: &FullPath) -> Lines {
        match self.permission {
            Permission::RunPrograms { time_limit, .. }
            | Permission::ComputeFacts { time_limit, .. } => {
                self.fact_lines(fact, checkout, time_limit)
            }
            Permission::LookOnly { stand_in } => stand_in.declared_fact(name, fact, checkout),
        }
    }

    fn note(&self, step: &Step) {
        if let Permission::RunPrograms { session, .. } = self.permission {
            session.note(step);
        }
    }

    fn doomed(&self, effect: &Effect, is_scratch: &dyn Fn(&Path) -> bool) -> Doomed {
        let _paused = Paused::new();
        match effect {
            Effect::Files(files) => loss::doomed_files(files, is_scratch, &self.looking),
            Effect::Discard { folder, what } => {
                loss::doomed_by_git(folder.as_ref(), what, is_scratch, &self.looking)
            }
            Effect::Unknown => Doomed::unclear(Unclear::Words),
        }
    }

    fn open_script(&self, path: &FullPath) -> Opened {
        scripts::open(path.as_ref(), scripts::MOST_SCRIPT_BYTES)
    }

    fn open_text(&self, path: &FullPath) -> Opened {
        scripts::open(path.as_ref(), scripts::MOST_SEARCHED_BYTES)
    }

    fn has_time_to_spare(&self) -> bool {
        guard::time_left().is_none_or(|left| left > TIME_TO_FINISH)
    }

    fn committed(&self, path: &FullPath) -> Committed {
        let mut known = self.committed.borrow_mut();
        let is_one_of_many = known.len() >= MOST_SINGLE_FILES;
        let ask = || {
            if is_one_of_many
                && self.is_as_committed(path)
                && let Opened::Text(text) = self.open_script(path)
            {
                return Committed::Text(text);
            }
            scripts::committed(path.as_ref(), &Deadline::of_a_call())
        };
        known.entry(path.clone()).or_insert_with(ask).clone()
    }

    fn is_as_committed(&self, path: &FullPath) -> bool {
        let _paused = Paused::new();
        self.last_commits.borrow_mut().holds(path.as_ref())
    }

    fn may_hold_link(&self, path: &Spelt) -> bool {
        let _paused = Paused::new();
        loss::may_hold_link(path, &self.looking)
    }

    fn held_by_git(&self, paths: &[&Path]) -> Option<BTreeSet<PathBuf>> {
        let mut known = self.held.borrow_mut();
        let mut new = paths.to_vec();
        new.retain(|path| !known.contains_key(*path));
        let held = loss::held_by_git(&new, &self.looking).ok()?;
        for path in new {
            known.insert(path.to_owned(), held.contains(path));
        }
        let held = paths.iter().filter(|path| known.get(**path) == Some(&true));
        Some(held.map(PathBuf::from).collect())
    }

    fn variable(&self, name: &str) -> Option<String> {
        Some(std::env::var_os(name)?.to_string_lossy().into_owned())
    }

    fn exists(&self, path: &FullPath) -> bool {
        Path::new(path.as_str()).exists()
    }

    fn checkout_around(&self, folder: &FullPath) -> Option<FullPath> {
        worktrees::checkout_around(files::real_path(folder).as_ref()).map(FullPath::from_os)
    }

    fn repository(&self, folder: &FullPath) -> Option<Rc<Repository>> {
        let _paused = Paused::new();
        let mut known = self.repositories.borrow_mut();
        let ask = || repository::read(files::real_path(folder).as_ref()).map(Rc::new);
        known.entry(folder.clone()).or_insert_with(ask).clone()
    }

    fn would_track(&self, path: &FullPath) -> bool {
        let _paused = Paused::new();
        repository::would_track(files::real_path(path).as_ref())
    }

    fn can_keep(&self) -> bool {
        self.can_keep
    }

    fn history(&self) -> Option<History> {
        match self.permission {
            Permission::RunPrograms { session, .. } => {
                self.history.get_or_init(|| session.history()).clone()
            }
            Permission::LookOnly { stand_in } | Permission::ComputeFacts { stand_in, .. } => {
                stand_in.history()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::engine::SimulatedWorld;

    fn fact(text: &str) -> Fact {
        toml::from_str(text).unwrap()
    }

    fn running(session: &Session) -> Permission<'_> {
        Permission::RunPrograms {
            session,
            time_limit: Duration::from_secs(60),
        }
    }

    #[test]
    fn a_world_that_only_looks_reads_files_and_starts_no_program() {
        let project = tempfile::tempdir().unwrap();
        fs::write(project.path().join("Makefile"), "test:").unwrap();
        let stand_in = &SimulatedWorld::default();
        let world = RealWorld::new(project.path(), Permission::LookOnly { stand_in });

        assert_eq!(world.read_text("Makefile").as_deref(), Some("test:"));
        let checkout = FullPath::from_os(project.path());
        let lines = world.declared_fact("f", &fact("run = 'touch ran'"), &checkout);
        assert_eq!(lines, Lines::Known(Vec::new()));
        assert!(!project.path().join("ran").exists());
    }

    #[test]
    fn the_program_of_a_fact_runs_once() {
        let project = tempfile::tempdir().unwrap();
        let session = Session::new("s1", String::new());
        let world = RealWorld::new(project.path(), running(&session));
        let counting = fact("run = ['sh', '-c', 'echo \"ran \" >> runs; cat runs']");

        let checkout = FullPath::from_os(project.path());
        for name in ["one", "other"] {
            let lines = world.declared_fact(name, &counting, &checkout);
            assert_eq!(lines.into_known(), ["ran"]);
        }
    }
}
