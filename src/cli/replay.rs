//! `qpolicy replay`: past calls through the rulebook, running nothing.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::json;

use super::Done;
use super::output::{self, paint};
use crate::app::pipeline::Pipeline;
use crate::app::replay::tally::{Group, Heading, Occasion, Tally};
use crate::app::replay::{Replay, Selection};
use crate::app::workspace;
use crate::engine::Outcome;
use crate::host::Stream;
use crate::rulebook::{Decision, Layer};
use crate::text::{counted, one_line};

/// How many calls are shown under one rule.
const MOST_SHOWN: usize = 5;
/// A review of a changed rulebook needs to see every change.
const MOST_CHANGES_SHOWN: usize = 50;
const REDRAW_AFTER: Duration = Duration::from_millis(100);
const CLEAR_LINE: &str = "\r\x1b[K";

/// Run past calls through the rulebook, running nothing, and show what would be asked or denied
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qpolicy replay                                this project's Claude Code and Codex transcripts
  qpolicy replay cases.jsonl                    lines such as {\"command\": \"rm x\"}
  qpolicy replay --against ../main/policies     only what changes from that rulebook to this one")]
pub struct Options {
    /// Transcripts, case files, or folders of them [default: this project's transcripts]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Show only the verdicts that differ under the rulebook in this folder
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options, policies: Option<&Path>) -> Done {
    let project = workspace::here(policies)?;
    let pipeline = Pipeline::whole(&project);
    let place = workspace::place(&project, None);
    let against = match &options.against {
        Some(folder) => Some(Pipeline::whole(&workspace::here(Some(folder))?)),
        None => None,
    };
    let selection = match options.paths.as_slice() {
        [] => Selection::ThisProject,
        paths => Selection::Paths(paths),
    };
    let mut replay = Replay::new(&pipeline, against.as_ref(), &place, selection)?;
    if let (Some(folder), Some(against)) = (&options.against, &against) {
        warn_if_empty(folder, against);
    }
    replay_files(&mut replay)?;

    let tally = replay.tally();
    if tally.calls() + tally.unreadable_calls == 0 && tally.unreadable > 0 {
        let lines = counted(tally.unreadable, "line");
        return Err(format!(
            "no call was found, and {lines} could not be read as JSON Lines"
        ));
    }
    if options.json {
        show_json(&replay);
    } else {
        show(&replay, options.against.as_deref());
    }
    Ok(0)
}

fn warn_if_empty(folder: &Path, against: &Pipeline) {
    let sources = &against.policy().sources;
    if sources.iter().all(|source| source.layer < Layer::Project) {
        output::warn(&format!(
            "qpolicy: {} holds no .toml file, so it stands for the defaults",
            folder.display()
        ));
    }
}

fn replay_files(replay: &mut Replay) -> Result<(), String> {
    let files = replay.files()?;
    let mut progress = Progress::new(files.len());
    for (index, file) in files.iter().enumerate() {
        replay
            .file(file, |tally| progress.draw(index + 1, tally))
            .map_err(|error| format!("{}: {error}", file.display()))?;
    }
    progress.clear();
    Ok(())
}

/// A line on the standard error that redraws itself.
struct Progress {
    files: usize,
    /// `None` when there is no terminal to draw on.
    last_drawn: Option<Instant>,
}

impl Progress {
    fn new(files: usize) -> Self {
        let last_drawn = io::stderr().is_terminal().then(Instant::now);
        Self { files, last_drawn }
    }

    fn draw(&mut self, file: usize, tally: &Tally) {
        if let Some(last_drawn) = &mut self.last_drawn
            && last_drawn.elapsed() > REDRAW_AFTER
        {
            *last_drawn = Instant::now();
            let calls = counted(tally.calls(), "call");
            let line = format!("{CLEAR_LINE}file {file} of {}, {calls}", self.files);
            let _ = Stream::Stderr.send(&line);
        }
    }

    fn clear(&self) {
        if self.last_drawn.is_some() {
            let _ = Stream::Stderr.send(CLEAR_LINE);
        }
    }
}

/// One item of `rules` in the JSON.
#[derive(Serialize)]
struct RuleJson<'a> {
    #[serde(flatten)]
    heading: &'a Heading,
    #[serde(flatten)]
    group: &'a Group,
}

/// One item of `trial` in the JSON.
#[derive(Serialize)]
struct TrialJson<'a> {
    rule: &'a str,
    would: Decision,
    #[serde(flatten)]
    group: &'a Group,
}

fn show_json(replay: &Replay) {
    let tally = replay.tally();
    let mut rules = Vec::new();
    for (heading, group) in tally.ranked() {
        rules.push(RuleJson { heading, group });
    }
    let mut trial = Vec::new();
    for ((rule, would), group) in &tally.trial {
        trial.push(TrialJson {
            rule,
            would: *would,
            group,
        });
    }
    output::json(&json!({
        "calls": tally.calls(),
        "pass": tally.calls_that(Outcome::Pass),
        "ask": tally.calls_that(Outcome::Ask),
        "deny": tally.calls_that(Outcome::Deny),
        "unreadable_lines": tally.unreadable,
        "unreadable_calls": tally.unreadable_calls,
        "not_run": replay.not_run(),
        "rules": rules,
        "trial": trial,
    }));
}

fn show(replay: &Replay, against: Option<&Path>) {
    let tally = replay.tally();
    let most_shown = match against {
        Some(_) => MOST_CHANGES_SHOWN,
        None => MOST_SHOWN,
    };
    for (heading, group) in tally.ranked() {
        show_group(heading, group, most_shown);
    }
    for ((rule, would), group) in &tally.trial {
        let rule = paint(output::HEADING, rule);
        say!("trial, would {}  {rule}  ({})", would.word(), group.count);
        show_calls(group, most_shown);
    }
    say!(
        "{}: {} pass, {} ask, {} deny.",
        counted(tally.calls(), "call"),
        tally.calls_that(Outcome::Pass),
        tally.calls_that(Outcome::Ask),
        tally.calls_that(Outcome::Deny)
    );
    if let Some(folder) = against {
        let changed = counted(tally.grouped_calls(), "verdict");
        let folder = one_line(&folder.to_string_lossy());
        say!("{changed} changed from {folder} to this rulebook.");
    }
    if tally.unreadable_calls > 0 {
        let calls = counted(tally.unreadable_calls, "call");
        say!("Skipped, as the input is damaged or was computed by a script: {calls}.");
    } else if tally.calls() == 0 {
        say!("No line held a tool call or a case such as {{\"command\": \"rm a\"}}.");
    }
    if tally.unreadable > 0 {
        let lines = counted(tally.unreadable, "line");
        say!("Skipped, as not JSON: {lines}.");
    }
    for what in replay.not_run() {
        say!("Not run: {}.", one_line(&what));
    }
}

fn show_group(heading: &Heading, group: &Group, most_shown: usize) {
    let verdict = match heading.against {
        Some(before) => format!("{} -> {}", painted(before), painted(heading.verdict)),
        None => painted(heading.verdict),
    };
    let rule = paint(output::HEADING, &heading.rule);
    say!("{verdict}  {rule}  ({})", group.count);
    show_calls(group, most_shown);
}

fn show_calls(group: &Group, most_shown: usize) {
    for (call, count) in group.commonest_first().into_iter().take(most_shown) {
        let last_seen = group.last_seen.get(call).map(last_seen).unwrap_or_default();
        say!("  {count:4}x {}{last_seen}", one_line(call));
    }
    let left_out = group.calls.len().saturating_sub(most_shown);
    if left_out > 0 {
        say!("        and {left_out} more; --json has them");
    }
}

/// Such as `  (2026-12-01 09:30:00Z, session 5f2c9a1e-77b0)`.
fn last_seen(occasion: &Occasion) -> String {
    let time = occasion
        .time
        .map(|time| time.strftime(output::TIME).to_string());
    let session = occasion.session.as_ref().map(|id| format!("session {id}"));
    let parts = Vec::from_iter(time.into_iter().chain(session));
    paint(output::FAINT, &format!("  ({})", parts.join(", ")))
}

fn painted(outcome: Outcome) -> String {
    paint(output::style_of(outcome.word()), outcome.word())
}
