//! `qpolicy check`: the verdict on one call, running nothing.

use std::path::Path;

use serde_json::{Value, json};

use super::output::{self, labelled, paint};
use super::{Done, explain, unloaded};
use crate::app::check::{self, PathAccess};
use crate::app::explain::Explanation;
use crate::app::pipeline::Pipeline;
use crate::app::{rules, workspace};
use crate::engine::{Finding, Outcome, Verdict};
use crate::host::stdin;
use crate::policy::Policy;
use crate::text::{one_line, printable, typed};

/// Show the verdict on a command, a file or a payload, running nothing. Exit 0 pass, 1 ask, 2 deny
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qpolicy check 'cd app && git clean -fd'
  qpolicy check --explain 'rm -rf node_modules src'
  qpolicy check .env             a path is judged as a write to it
  qpolicy check payload.json     a file that holds a payload; - is stdin")]
pub struct Options {
    /// A shell command in quotes, a path, or a hook payload
    #[arg(required = true, value_name = "COMMAND")]
    words: Vec<String>,
    /// Also show the commands found, their words, and each rule's file and line
    #[arg(long)]
    explain: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Judge the path as a read
    #[arg(long)]
    read: bool,
    /// Compute declared facts as the hook would, which runs their programs
    #[arg(long)]
    live: bool,
}

/// How much is printed of a finding.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Brief,
    /// Also where a built-in rule is defined, and the exception that would lift it.
    Full,
}

pub fn run(options: &Options, policies: Option<&Path>) -> Done {
    let project = workspace::here(policies)?;
    let pipeline = if options.live {
        Pipeline::live(&project)
    } else {
        Pipeline::whole(&project)
    };
    let access = if options.read {
        PathAccess::Read
    } else {
        PathAccess::Write
    };
    let checked = check::check(&pipeline, &project, &text_of(&options.words)?, access)?;
    let explanation = options.explain.then(|| {
        pipeline
            .explain(&checked.call, &checked.place)
            .with_routes_of(&checked.verdict)
    });
    if options.json {
        output::json(&as_json(&checked.verdict, explanation.as_ref(), &pipeline));
    } else {
        show_report(&checked.verdict, explanation.as_ref(), &pipeline);
    }
    unloaded::warn(&project);
    Ok(match checked.verdict.outcome() {
        Outcome::Pass => 0,
        Outcome::Ask => 1,
        Outcome::Deny => 2,
    })
}

fn text_of(words: &[String]) -> Result<String, String> {
    match words {
        [dash] if dash == "-" => {
            let bytes = stdin::read().map_err(|error| error.to_string())?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        }
        [only] => Ok(only.clone()),
        words => Ok(typed(words)),
    }
}

fn show_report(verdict: &Verdict, explanation: Option<&Explanation>, pipeline: &Pipeline) {
    if let Some(explanation) = explanation {
        explain::show(explanation);
        show_verdict(verdict, pipeline.policy(), Detail::Full);
    } else {
        show(verdict, pipeline.policy());
    }
    for what in pipeline.not_run() {
        say!("{}", labelled("not run", &what));
    }
}

/// Prints a verdict as a plain `check` does.
pub fn show(verdict: &Verdict, policy: &Policy) {
    show_verdict(verdict, policy, Detail::Brief);
}

fn show_verdict(verdict: &Verdict, policy: &Policy, detail: Detail) {
    if verdict.outcome() == Outcome::Pass {
        let cause = match &verdict.approved_by {
            Some(rule) => format!("approved by {rule}"),
            None => "no rule stops it".to_owned(),
        };
        say!("{}", labelled("pass", &cause));
    }
    for finding in &verdict.findings {
        show_finding(finding, policy, detail);
    }
    for finding in &verdict.trial {
        let (rule, decision) = (&finding.rule, finding.decision.word());
        let line = format!("{rule} would {decision}: {}", finding.subject);
        let source = bracketed(source_of(finding, policy));
        say!("{}{source}", labelled("trial", &line));
    }
    for lifted in &verdict.lifted {
        let line = format!("{}: {}, by {}", lifted.rule, lifted.subject, lifted.by);
        let source = bracketed(rules::location(&lifted.by, policy));
        say!("{}{source}", labelled("lifted", &line));
    }
    for notice in &verdict.notices {
        say!("{}", labelled("notice", notice));
    }
}

fn show_finding(finding: &Finding, policy: &Policy, detail: Detail) {
    let maybe = if finding.maybe { " (maybe)" } else { "" };
    let mut heading = format!("{}{maybe}: {}", finding.rule, finding.subject);
    if !finding.subject.contains(&finding.found) {
        heading += &format!(" ({})", finding.found);
    }
    let source = match detail {
        Detail::Brief => finding.span.as_ref().map(ToString::to_string),
        Detail::Full => source_of(finding, policy),
    };
    let line = labelled(finding.decision.word(), heading.trim_end());
    say!("{line}{}", bracketed(source));
    for line in printable(&finding.message).lines() {
        say!("        {line}");
    }
    if let Some(instead) = &finding.instead {
        say!("        Instead: {}", one_line(instead));
    }
    if detail == Detail::Full
        && let Some(exception) = &finding.exception
    {
        let line = output::allow_line(exception);
        say!("        To let exactly this pass: {line}");
    }
}

fn bracketed(source: Option<String>) -> String {
    match source {
        Some(source) => paint(output::FAINT, &format!("  ({source})")),
        None => String::new(),
    }
}

/// The file and line of a finding's rule, also when it is built in.
fn source_of(finding: &Finding, policy: &Policy) -> Option<String> {
    match &finding.span {
        Some(span) => Some(span.to_string()),
        None => rules::location(&finding.rule, policy),
    }
}

fn as_json(verdict: &Verdict, explanation: Option<&Explanation>, pipeline: &Pipeline) -> Value {
    let policy = pipeline.policy();
    let finding_as_json = |finding: &Finding| {
        json!({
            "rule": finding.rule,
            "decision": finding.decision,
            "matched": finding.subject,
            "maybe": finding.maybe,
            "message": finding.message,
            "instead": finding.instead,
            "source": source_of(finding, policy),
        })
    };
    let mut lifts = Vec::new();
    for lifted in &verdict.lifted {
        lifts.push(json!({
            "rule": lifted.rule,
            "matched": lifted.subject,
            "by": &*lifted.by,
            "source": rules::location(&lifted.by, policy),
        }));
    }
    let mut report = json!({
        "verdict": verdict.outcome(),
        "findings": Vec::from_iter(verdict.findings.iter().map(finding_as_json)),
        "trial": Vec::from_iter(verdict.trial.iter().map(finding_as_json)),
        "lifted": lifts,
        "not_run": pipeline.not_run(),
    });
    if let (Some(explanation), Some(report)) = (explanation, report.as_object_mut()) {
        report.insert("commands".to_owned(), json!(explanation.commands));
        report.insert("files".to_owned(), json!(explanation.files));
        report.insert("followed".to_owned(), json!(explanation.followed));
    }
    report
}
