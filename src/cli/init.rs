//! `qpolicy init`: registers the hook and writes a first rulebook.

use std::path::Path;

use super::{Done, check, client_parser, doctor, output};
use crate::app::doctor::probe::Probe;
use crate::app::pipeline::Pipeline;
use crate::app::registration::advice::{Advice, TestRun, advice};
use crate::app::registration::install::{Plan, Wanted};
use crate::app::{import, workspace};
use crate::client::{Client, Scope};
use crate::engine::Validation;
use crate::host::project::Project;
use crate::text::{one_line, printable, quote, typed};

/// Register the hook with a client, and write policies/team.toml
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qpolicy init
  qpolicy init --tests 'npm test'
  qpolicy init --user --client codex")]
pub struct Options {
    /// For all your projects, in your own settings
    #[arg(long)]
    user: bool,
    /// The client
    #[arg(long, value_name = "NAME", default_value = "claude", value_parser = client_parser(), ignore_case = true)]
    client: &'static Client,
    /// Run this command after each edit, and have the agent mend what fails
    #[arg(long, value_name = "CMD", conflicts_with = "user")]
    tests: Option<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(options: &Options, policies: Option<&Path>) -> Done {
    let plan = Plan::new(&Wanted {
        client: options.client,
        scope: Scope::from_user_flag(options.user),
        tests: options.tests.as_deref(),
        policies,
    })?;
    let root = &plan.project.root;
    let title = options.client.title;
    let command = one_line(&plan.command);
    if options.dry_run {
        for change in &plan.changes {
            say!("Would write {}", workspace::shown(&change.path, root));
        }
        say!("{title} would run `{command}`. Nothing was changed.");
        return Ok(0);
    }

    if let Some(argv) = &plan.tests {
        try_tests(argv, root);
    }
    let project = plan.apply(|path| say!("Wrote {}", workspace::shown(path, root)))?;
    if plan.changes.is_empty() {
        say!("Nothing to change: {title} runs `{command}`.");
    } else {
        say!("{title} runs `{command}`.");
    }

    let pipeline = Pipeline::whole(&project);
    for advice in advice(&plan, &project, pipeline.policy()) {
        say!("{}", one_line(&describe(&advice, options.client, root)));
    }
    if !options.user && import::is_due(&project) {
        say!(
            "To turn Claude Code's deny and ask lists or hookify's rules into rules: qpolicy import"
        );
    }
    show_refusal(&pipeline, &project);
    Ok(0)
}

fn try_tests(argv: &[String], root: &Path) {
    let command = one_line(&typed(argv));
    if TestRun::needs_a_file(argv) {
        say!("`{command}` needs a file, so it was not tried.");
        return;
    }
    say!("Running `{command}` once...");
    output::flush();
    let run = TestRun::of(argv, root);
    match &run.validation {
        Validation::Passed => say!("It passes, in {:.1} s.", run.time.as_secs_f64()),
        Validation::Failed(output) | Validation::Asks(output) => say!(
            "{}\nWarning: the tests already fail (red), \
             so every edit will be blocked until they pass.",
            printable(output)
        ),
        Validation::NotRun(cause) => say!("Warning: the tests did not run: {}.", one_line(cause)),
    }
    if run.is_slow() {
        say!(
            "Warning: at {} s they are slow for running after every edit. \
             Consider a quicker subset.",
            run.time.as_secs()
        );
    }
}

fn describe(advice: &Advice, client: &Client, root: &Path) -> String {
    const MAY_NOT_RUN: &str = "so the hook may not run. `qpolicy doctor` has the fix.";
    match advice {
        Advice::NotOnPath => {
            "Warning: this `qpolicy` is not on PATH or pinned in the project, so its \
            full path was registered. Before sharing the file, install it and run `init` again."
                .to_owned()
        }
        Advice::PinnedForAll => "Warning: all your projects now run this project's copy of \
            `qpolicy`. Install one outside it, and run `init --user` with that."
            .to_owned(),
        Advice::SettingsFault(fault) => format!("Warning: {fault}, {MAY_NOT_RUN}"),
        Advice::HooksOff(off) => format!("Warning: {}.", doctor::describe_off(off, root)),
        Advice::Ignored(ignored) => {
            format!("Warning: {}.", doctor::describe_ignored(ignored, root))
        }
        Advice::BrokenRulebook(error) => format!("Warning: {error}. Run `qpolicy lint`."),
        Advice::TestsFound(tests) => format!(
            "To run the tests after each edit: qpolicy init{} --tests {}",
            client.flag(),
            quote(tests)
        ),
        Advice::ProjectsNeedTrust => "A project's own rulebook can only tighten the rules \
            until you run `qpolicy trust` in it."
            .to_owned(),
        Advice::Quiet => "A deletion asks, and a copy is kept for `qpolicy undo`. To skip the \
            question when nothing is lost, add to the rulebook: enable = [\"quiet\"]"
            .to_owned(),
        Advice::NextStep(step) => (*step).to_owned(),
    }
}

/// Shows one denial, so that the user sees at once what the hook does.
fn show_refusal(pipeline: &Pipeline, project: &Project) {
    let Some(probe) = Probe::find(pipeline, project) else {
        say!("Warning: this rulebook denies none of the usual commands.");
        return;
    };
    say!("\n$ qpolicy check {}", one_line(&quote(&probe.command)));
    check::show(&probe.verdict, pipeline.policy());
}
