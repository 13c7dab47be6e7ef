//! What the user should know around `init`: how their tests fare, and what is left to do.

use std::path::Path;
use std::time::{Duration, Instant};

use super::ignored::{Ignored, ignored};
use super::install::Plan;
use super::program::is_this_program;
use crate::app::undo;
use crate::client::launcher::{self, PROGRAM};
use crate::client::settings::{Off, Switches};
use crate::client::{Scope, plugin};
use crate::engine::Validation;
use crate::host::project::Project;
use crate::host::{files, validator};
use crate::policy::Policy;
use crate::rulebook::Diagnostic;
use crate::rulebook::compiled::takes_each_file;

/// Tests that take longer are a drag after every edit.
const SLOW: Duration = Duration::from_secs(10);
const TEST_TIMEOUT: Duration = Duration::from_secs(120);
const TEST_LINES: usize = 10;

/// One run of the command that is going to run after each edit.
pub struct TestRun {
    pub validation: Validation,
    pub time: Duration,
}

impl TestRun {
    /// A command such as `pytest {file}` can't run before there is an edit.
    pub fn needs_a_file(argv: &[String]) -> bool {
        takes_each_file(argv)
    }

    pub fn of(argv: &[String], root: &Path) -> Self {
        let started = Instant::now();
        let validation = validator::run(argv, root, TEST_TIMEOUT, TEST_LINES);
        Self {
            validation,
            time: started.elapsed(),
        }
    }

    pub fn is_slow(&self) -> bool {
        self.time > SLOW
    }
}

pub enum Advice<'a> {
    /// A project's settings got this program's full path, which is no use to a colleague.
    NotOnPath,
    /// The user's settings got the copy that this project pins, which goes with the project.
    PinnedForAll,
    /// The settings have a value of the wrong type.
    SettingsFault(String),
    HooksOff(Off),
    Ignored(Ignored),
    BrokenRulebook(&'a Diagnostic),
    /// The project seems to have this test command, and nothing runs it after an edit.
    TestsFound(String),
    /// Every deletion asks, and the pack `quiet` is off.
    Quiet,
    /// A user-wide hook distrusts each project at first.
    ProjectsNeedTrust,
    /// What the client needs before it runs the hook.
    NextStep(&'static str),
}

/// `project` and `policy` are as they are once `plan` has been applied.
pub fn advice<'a>(plan: &Plan, project: &Project, policy: &'a Policy) -> Vec<Advice<'a>> {
    let mut advice = Vec::new();
    if plan.scope == Scope::Project && plan.program != PROGRAM {
        advice.push(Advice::NotOnPath);
    }
    let is_pinned = || launcher::pinned(&project.root).is_some_and(|file| is_this_program(&file));
    if plan.scope == Scope::User && is_pinned() {
        advice.push(Advice::PinnedForAll);
    }
    let off = match &plan.settings {
        Some(settings) => {
            advice.extend(settings.faults().into_iter().map(Advice::SettingsFault));
            let switches = Switches::read(plan.client, &project.root);
            let mut entries = settings.entries().into_iter();
            entries.find_map(|entry| switches.against(settings, &entry))
        }
        None => plugin::off(plan.scope),
    };
    advice.extend(off.map(Advice::HooksOff));
    advice.extend(policy.errors.first().map(Advice::BrokenRulebook));

    if !undo::quiet_would_lift(policy).is_empty() {
        advice.push(Advice::Quiet);
    }
    let wiring = &plan.client.wiring;
    match plan.scope {
        Scope::Project => {
            let ignored = ignored(&[plan.client], project);
            advice.extend(ignored.into_iter().map(Advice::Ignored));
            advice.extend(unused_tests(policy, &plan.project.root).map(Advice::TestsFound));
            advice.push(Advice::NextStep(wiring.next_step));
        }
        Scope::User => {
            advice.push(Advice::ProjectsNeedTrust);
            if wiring.user_hooks_need_approval {
                advice.push(Advice::NextStep(wiring.next_step));
            }
        }
    }
    advice
}

fn unused_tests(policy: &Policy, root: &Path) -> Option<String> {
    let mut rules = policy.whole.rules.iter();
    if rules.any(|rule| rule.id == "tests-after-edit" && rule.is_in_force()) {
        return None;
    }
    let settings = &policy.whole.settings;
    let found = settings.test_command(&|file| files::read_text(&root.join(file)));
    found.map(str::to_owned)
}
