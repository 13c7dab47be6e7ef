//! `qpolicy doctor`: prints each check, and how to mend what has failed.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::output::{self, paint};
use super::{Done, client_parser};
use crate::app::doctor::probe::Response;
use crate::app::doctor::{self, ClientCheck, ClientReport, Outcome, RulebookCheck};
use crate::app::registration::Ignored;
use crate::app::workspace;
use crate::client::settings::Off;
use crate::client::{Client, Scope};
use crate::host::journal;
use crate::text::{counted, one_line, shorten};

/// How much is shown of a reply that is no refusal.
const MOST_CHARACTERS: usize = 300;

/// Check that the hook works, by running it as the client would. Exit 1 if it does not
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  qpolicy doctor\n  qpolicy doctor --client codex")]
pub struct Options {
    /// Only this client [default: each that has the hook]
    #[arg(long, value_name = "NAME", value_parser = client_parser(), ignore_case = true)]
    client: Option<&'static Client>,
}

pub fn run(options: &Options, policies: Option<&Path>) -> Done {
    let project = workspace::here(policies)?;
    let report = doctor::examine(&project, options.client);
    for client in &report.clients {
        for check in &client.checks {
            let text = describe_client_check(check, client.client.title, &project.root);
            show(check.outcome(), &text);
            if let Some(fix) = fix_for(check, client) {
                show_fix(&fix);
            }
        }
    }
    for check in &report.rulebook {
        show_rulebook_check(check);
    }
    if let Some(cause) = &report.unwritable_state {
        let text = format!("the hook can't keep its journal or remember a session: {cause}");
        show(Outcome::Fail, &text);
        show_fix("make that writable, or set XDG_STATE_HOME to a folder that is");
    }
    for ignored in &report.ignored {
        show(Outcome::Warn, &describe_ignored(ignored, &project.root));
    }
    show_last_heard(report.last_heard.as_ref());

    let failures = report.failures();
    if failures == 0 {
        say!("\nThe hook is set up and works.");
        Ok(0)
    } else {
        say!("\n{} to fix.", counted(failures, "problem"));
        Ok(1)
    }
}

fn show(outcome: Outcome, text: &str) {
    let (style, label) = match outcome {
        Outcome::Ok => (output::GOOD, "ok  "),
        Outcome::Note => (output::FAINT, "note"),
        Outcome::Warn => (output::CAUTION, "warn"),
        Outcome::Fail => (output::BAD, "FAIL"),
    };
    say!("{} {}", paint(style, label), one_line(text));
}

fn show_fix(fix: &str) {
    say!("     fix: {}", one_line(fix));
}

fn describe_client_check(check: &ClientCheck, title: &str, root: &Path) -> String {
    match check {
        ClientCheck::UnreadableSettings(cause) => format!("{title}: {cause}"),
        ClientCheck::SettingsFault { path, fault } => {
            let file = workspace::shown(path, root);
            format!("{title}: {file}: {fault}, which makes the client drop the file")
        }
        ClientCheck::RefusedSyntax { path, refused } => {
            format!("{}: {refused}", workspace::shown(path, root))
        }
        ClientCheck::ChangedPlugin { path, .. } => format!(
            "{title}: {} was edited, or written by another version of qpolicy",
            workspace::shown(path, root)
        ),
        ClientCheck::HooksOff(off) => format!("{title}: {}", describe_off(off, root)),
        ClientCheck::LeftBehind { path, variable } => format!(
            "{title}: {variable} is set, so the hook in {} is not registered where the client looks",
            workspace::shown(path, root)
        ),
        ClientCheck::ShortTimeout(seconds) => {
            format!("{title}: the client gives the hook only {seconds} s to answer")
        }
        ClientCheck::NotRegistered => format!("{title}: the hook is not registered"),
        ClientCheck::MissingEvents(events) => {
            let events = events.join(", ");
            format!("{title}: the hook is not registered for every call of {events}")
        }
        ClientCheck::ProgramNotFound(program) => {
            format!("{title}: the registered program `{program}` is not found")
        }
        ClientCheck::NothingToProbe => format!(
            "{title}: the rulebook denies none of the usual commands, so no refusal can be shown"
        ),
        ClientCheck::Probed {
            hook,
            command,
            response,
        } => format!("{title}: `{hook}` {}", describe_response(response, command)),
        ClientCheck::Distrusted => format!(
            "{title}: this project is not trusted as it is now, \
             so only its ask and deny rules apply"
        ),
        ClientCheck::Outdated => format!(
            "{title}: the entry only looks on PATH or at one path; after `qpolicy init` for this \
             client, it also finds a copy that the project pins, and runs on Windows"
        ),
        ClientCheck::NextStep(step) => (*step).to_owned(),
    }
}

pub(super) fn describe_off(off: &Off, root: &Path) -> String {
    match off {
        Off::Key { path, key } => {
            format!(
                "{}: `{key}` turns the hook off",
                workspace::shown(path, root)
            )
        }
        Off::Variable(name) => format!("the variable {name} turns the hook off"),
    }
}

pub(super) fn describe_ignored(ignored: &Ignored, root: &Path) -> String {
    let (path, what) = match ignored {
        Ignored::Settings(path) => (path, "the hook"),
        Ignored::Rulebook(path) => (path, "its rules"),
    };
    let file = workspace::shown(path, root);
    format!(
        "{file} is ignored by git, so teammates won't get {what}; `git check-ignore -v` shows why"
    )
}

fn describe_response(response: &Response, command: &str) -> String {
    let instead = match response {
        Response::Refused => return format!("refused `{command}`"),
        Response::TimedOut => "it timed out".to_owned(),
        Response::Silence => "it said nothing".to_owned(),
        Response::Other(output) => format!("it said: {}", shorten(output, MOST_CHARACTERS)),
        Response::NotRun(cause) => cause.clone(),
    };
    format!("did not refuse `{command}`; {instead}")
}

fn fix_for(check: &ClientCheck, report: &ClientReport) -> Option<String> {
    let scope = match check {
        ClientCheck::ChangedPlugin { scope, .. } => *scope,
        _ => report.scope,
    };
    let init = match scope {
        Scope::Project => format!("qpolicy init{}", report.client.flag()),
        Scope::User => format!("qpolicy init{} --user", report.client.flag()),
    };
    let fix = match check {
        ClientCheck::NextStep(_)
        | ClientCheck::Outdated
        | ClientCheck::Probed {
            response: Response::Refused,
            ..
        } => return None,
        ClientCheck::UnreadableSettings(_) => "mend the file; the client may skip all of it",
        ClientCheck::SettingsFault { .. } => "give it a value of that type",
        ClientCheck::RefusedSyntax { .. } => {
            "take that out; until then the client reads none of the file"
        }
        ClientCheck::HooksOff(Off::Key { .. }) => "turn the hook on there, or remove that key",
        ClientCheck::HooksOff(Off::Variable(_)) => "unset it",
        ClientCheck::NotRegistered
        | ClientCheck::ChangedPlugin { .. }
        | ClientCheck::LeftBehind { .. }
        | ClientCheck::ShortTimeout(_)
        | ClientCheck::MissingEvents(_)
        | ClientCheck::Probed { .. } => &format!("run `{init}`"),
        ClientCheck::ProgramNotFound(_) => &format!(
            "install the project's dev dependencies or qpolicy itself, or run `{init}` to register this one"
        ),
        ClientCheck::NothingToProbe => "take `destructive` or `core` out of `disable`",
        ClientCheck::Distrusted => "review it with `qpolicy trust`",
    };
    Some(fix.to_owned())
}

fn show_rulebook_check(check: &RulebookCheck) {
    let text = match check {
        RulebookCheck::Diagnostic(diagnostic) => diagnostic.to_string(),
        RulebookCheck::ValidatorNotInstalled { rule, program } => format!(
            "`{program}` is not installed, so `{rule}` checks nothing; \
             install it, or add \"{rule}\" to `disable`"
        ),
        RulebookCheck::Loaded { rules, files } => format!(
            "{} in force, from the built-in packs and {}",
            counted(*rules, "rule"),
            counted(*files, "file")
        ),
    };
    show(check.outcome(), &text);
    if let RulebookCheck::Diagnostic(diagnostic) = check
        && check.outcome() == Outcome::Fail
    {
        show_fix(&format!("{} (`qpolicy lint` shows it)", diagnostic.help));
    }
}

fn show_last_heard(entry: Option<&journal::Entry>) {
    let Some(entry) = entry else {
        show(
            Outcome::Note,
            "the hook was never heard from in this project; start a session, and run this again",
        );
        return;
    };
    let ago = SignedDuration::from_secs(Timestamp::now().duration_since(entry.time).as_secs());
    let time = entry.time.strftime(output::TIME);
    let (client, event) = (&entry.client, &entry.event);
    let text = format!("last heard from {ago:#} ago, at {time} ({client}, {event})");
    show(Outcome::Ok, &text);
}
