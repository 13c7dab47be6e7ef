//! The way from the agent's command to one piece of code, and whose that code is.

use std::cell::OnceCell;

use super::finder::Finder;
use super::inner::{Committed, Inner, Owner, Source};
use super::limit::MOST_DEPTH;
use super::reader::Reader;
use crate::languages::effects;
use crate::languages::manifests::{self, Disk, Task};
use crate::rulebook::Rule;
use crate::text::path::FullPath;
use crate::text::shorten;

pub struct Route<'a> {
    pub before: Option<&'a Route<'a>>,
    /// It has the script whose command runs `inner`.
    pub finder: &'a Finder<'a>,
    pub inner: &'a Inner,
    /// The exception for that command which lifts a rule, if there is one.
    pub lifter: &'a dyn Fn(&Rule) -> Option<String>,
    /// It takes a run of git, so it is only worked out once a rule holds.
    owner: OnceCell<Owner>,
}

impl<'a> Route<'a> {
    pub fn new(
        before: Option<&'a Route<'a>>,
        finder: &'a Finder<'a>,
        inner: &'a Inner,
        lifter: &'a dyn Fn(&Rule) -> Option<String>,
    ) -> Self {
        Self {
            before,
            finder,
            inner,
            lifter,
            owner: OnceCell::new(),
        }
    }

    /// From this step back to the first.
    fn steps(&self) -> impl Iterator<Item = &Route<'a>> {
        std::iter::successors(Some(self), |route| route.before)
    }

    fn first_step(&self) -> &Route<'a> {
        self.steps().last().unwrap_or(self)
    }

    pub fn is_too_deep(&self) -> bool {
        self.steps().count() > MOST_DEPTH
    }

    /// The index of the agent's command, with which it starts.
    pub fn first_command(&self) -> usize {
        self.first_step().inner.command
    }

    /// Whether it leads through a file in which no rule holds.
    pub fn is_foreign(&self) -> bool {
        self.steps().any(|step| step.owner() == Owner::Other)
    }

    /// Whether it has come round to where it was.
    pub fn is_a_circle(&self) -> bool {
        let own = self.inner;
        let is_same = |other: &Inner| {
            other.text == own.text
                && other.folder == own.folder
                && other.positional == own.positional
        };
        self.steps().skip(1).any(|step| is_same(step.inner))
    }

    /// Whether `rule` holds here on a command of `program`.
    pub fn admits(&self, rule: &Rule, program: Option<&str>) -> bool {
        !self.is_foreign()
            && (self.is_agents_own()
                || rule.written().inside == Some(true)
                || self.is_added_by_caller(rule, program))
    }

    /// In `npm run with-env -- rm -r data`, the deletion is the caller's and not the script's.
    fn is_added_by_caller(&self, rule: &Rule, program: Option<&str>) -> bool {
        let mut words = self.inner.positional.iter();
        matches!(self.inner.source, Source::Task(_))
            && words.any(|word| Some(word.text.as_str()) == program)
            && self
                .before
                .is_none_or(|before| before.admits(rule, program))
    }

    pub fn is_agents_own(&self) -> bool {
        self.owner() == Owner::Agent
    }

    pub fn lifted_by(&self, rule: &Rule) -> Option<String> {
        self.steps().find_map(|step| (step.lifter)(rule))
    }

    /// Whether a script on the way moves files, so that the disk may not show what is lost here.
    pub fn follows_moves(&self) -> bool {
        self.steps()
            .any(|step| effects::moves_anything(step.finder.analysis))
    }

    /// Such as `npm run e2e > db:reset (package.json:8)`.
    pub fn describe(&self) -> String {
        let first = self.first_step();
        let analysis = first.finder.analysis;
        let command = analysis.commands.get(first.inner.command);
        let mut parts = Vec::from_iter(self.steps().map(|step| step.inner.label.clone()));
        // The first step's name is in the command, and its place only matters if the route ends there.
        if parts.len() > 1 {
            parts.pop();
        }
        parts.extend(command.map(|command| shorten(&analysis.line(command), 120)));
        parts.reverse();
        parts.join(" > ")
    }

    pub fn owner(&self) -> Owner {
        *self.owner.get_or_init(|| match &self.inner.source {
            Source::Written { callers_back } => {
                let writer = self.steps().nth(callers_back + 1);
                writer.map_or(Owner::Agent, Route::owner)
            }
            Source::File(path) => {
                self.owner_of_file(path, |committed| committed == self.inner.text)
            }
            Source::Task(task) => match task.file.as_ref().filter(|_| !task.is_alias) {
                Some(path) => {
                    self.owner_of_file(path, |committed| self.has_task(path, committed, task))
                }
                None => self.before.map_or(Owner::Agent, Route::owner),
            },
        })
    }

    fn owner_of_file(&self, path: &FullPath, is_unchanged: impl Fn(&str) -> bool) -> Owner {
        let real = self.finder.locations.real(path);
        match self.finder.world.committed(&real) {
            Committed::Text(text) if is_unchanged(&text) => Owner::Team,
            Committed::Ignored => Owner::Other,
            Committed::Text(_) | Committed::Absent => Owner::Agent,
        }
    }

    /// Whether the same command would come to `task`, were the manifest as it is `committed`.
    fn has_task(&self, path: &FullPath, committed: &str, task: &Task) -> bool {
        let finder = self.finder;
        let mut disk = Reader::new(finder, self.inner.command);
        if disk.read(path).as_deref() == Some(committed) {
            return true;
        }
        disk.replaced = Some((path, committed));
        let command = finder.analysis.commands.get(self.inner.command);
        let tasks = command.map(|command| manifests::tasks(command, &*finder.book.tables, &disk));
        let is_same = |other: &Task| {
            (&other.name, &other.file, &other.definition)
                == (&task.name, &task.file, &task.definition)
        };
        tasks.unwrap_or_default().iter().any(is_same)
    }
}
