//! `qpolicy log`: what was decided, and which rules interrupt most.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::Done;
use super::output::{self, label, paint};
use crate::app::log::{self, Counts, Found, Query, Statistics};
use crate::app::{undo, workspace};
use crate::host::journal::{Entry, EntryKind};
use crate::rulebook::Decision;
use crate::text::{counted, one_line};

const DECISIONS: [&str; 11] = [
    "allow", "inform", "ask", "deny", "block", "approved", "start", "notice", "error", "trial",
    "lifted",
];
const LONGEST_BAR: usize = 30;

/// Show what was decided in this project
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  qpolicy log --decision deny --since 2h\n  qpolicy log --stats"
)]
pub struct Options {
    /// Draw which rules interrupt most, and suggest exceptions
    #[arg(long)]
    stats: bool,
    /// Print JSON: a line for each entry, or with --stats one object
    #[arg(long)]
    json: bool,
    /// Only this rule
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only this decision
    #[arg(long, ignore_case = true, value_parser = DECISIONS)]
    decision: Option<String>,
    /// Only the session whose id starts with this
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only since then: 30m, 2h, 7d, or a date such as 2026-12-01
    #[arg(long, value_name = "WHEN", value_parser = moment)]
    since: Option<Timestamp>,
    /// Only the last N entries
    #[arg(long, short = 'n', value_name = "N")]
    last: Option<usize>,
    /// Every project
    #[arg(long)]
    all: bool,
}

fn moment(text: &str) -> Result<Timestamp, String> {
    if let Some(span) = span(text)
        && let Ok(moment) = Timestamp::now().checked_sub(span)
    {
        return Ok(moment);
    }
    text.parse()
        .or_else(|_| format!("{text}T00:00:00Z").parse())
        .map_err(|_| "write a span such as 30m, 2h or 7d, or a date such as 2026-12-01".to_owned())
}

/// The library reads `30m` and `2h`. It refuses `7d`, as days differ in length.
fn span(text: &str) -> Option<SignedDuration> {
    match text.strip_suffix('d').map(str::parse::<i32>) {
        Some(Ok(days)) => Some(SignedDuration::from_hours(i64::from(days) * 24)),
        _ => text.parse().ok(),
    }
}

pub fn run(options: &Options) -> Done {
    let query = Query {
        roots: if options.all { None } else { log::roots_here() },
        rule: options.rule.clone(),
        kind: options.decision.as_deref().map(EntryKind::from_word),
        session: options.session.clone(),
        since: options.since,
        last: options.last,
    };
    let found = query.run()?;
    match (options.stats, options.json) {
        (true, true) => show_statistics_json(&Statistics::of(&found.entries)),
        (true, false) => {
            let statistics = Statistics::of(&found.entries);
            show_statistics(&statistics);
            show_trial(&statistics);
        }
        (false, true) => found.entries.iter().for_each(output::json_line),
        (false, false) => show_entries(&found, &query),
    }
    if found.unreadable > 0 {
        let lines = counted(found.unreadable, "line");
        output::warn(&format!(
            "qpolicy: skipped {lines} of the journal that can't be read"
        ));
    }
    Ok(0)
}

fn show_entries(found: &Found, query: &Query) {
    if found.entries.is_empty() && query.roots.is_some() {
        say!("Nothing is logged for this project that fits; --all shows every project.");
    } else if found.entries.is_empty() {
        say!("Nothing is logged.");
    }
    for entry in &found.entries {
        show_entry(entry);
    }
}

fn show_entry(entry: &Entry) {
    let time = entry.time.strftime(output::TIME);
    // An entry without a rule, such as a session's start, shows its event and its client.
    let (cause, fallback) = match &entry.rule {
        Some(rule) => (rule, &entry.event),
        None => (&entry.event, &entry.client),
    };
    let subject = entry.evidence.as_ref().or(entry.tool.as_ref());
    let would = entry
        .would
        .as_ref()
        .map(|would| format!(" (would {})", one_line(would.word())));
    say!(
        "{}  {}  {}{}  {}",
        paint(output::FAINT, &format!("{time}  {:8.8}", entry.session)),
        label(entry.decision.word(), 8),
        one_line(cause),
        would.unwrap_or_default(),
        one_line(subject.unwrap_or(fallback))
    );
}

fn show_statistics_json(statistics: &Statistics) {
    output::json(&json!({
        "rules": statistics.rules,
        "trial": statistics.trial,
        "suggested_allow": Vec::from_iter(statistics.suggestions.keys()),
    }));
}

fn show_statistics(statistics: &Statistics) {
    let rules = statistics.ranked();
    let Some((_, highest)) = rules.first() else {
        return say!("No rule has interrupted anything.");
    };
    let width = output::id_column_width(rules.iter().map(|(rule, _)| **rule));
    for (rule, counts) in &rules {
        let sent_back = match counts.sent_back {
            0 => String::new(),
            times => format!(", {times} sent back for more work"),
        };
        say!(
            "{:width$}  {} {:5}  {} asked ({} approved), {} refused{sent_back}",
            one_line(rule),
            bar(counts, highest),
            counts.interruptions(),
            counts.asked,
            counts.approved,
            counts.refused - counts.sent_back
        );
    }
    suggest_quiet(statistics);
    for (exception, counts) in &statistics.suggestions {
        let times = counts.asked;
        say!("\nApproved all {times} times. To stop being asked, add to policies/team.toml:");
        say!("  {}", output::allow_line(exception));
    }
}

fn show_trial(statistics: &Statistics) {
    if !statistics.trial.is_empty() {
        say!("\nOn trial:");
    }
    for (rule, decisions) in &statistics.trial {
        let counts = decisions
            .iter()
            .map(|(decision, times)| format!("{times} would {decision}"));
        say!(
            "  {}",
            one_line(&format!("{rule}  {}", Vec::from_iter(counts).join(", ")))
        );
    }
}

fn suggest_quiet(statistics: &Statistics) {
    let Ok(project) = workspace::here(None) else {
        return;
    };
    let policy = workspace::policy(&project);
    let mut lifted = undo::quiet_would_lift(&policy);
    lifted.retain(|id| {
        policy
            .whole
            .rule(id)
            .is_some_and(|rule| rule.decision() == Decision::Ask)
    });
    let counts = lifted
        .iter()
        .filter_map(|id| statistics.rules.get(id.as_str()));
    let times: usize = counts.map(Counts::interruptions).sum();
    if times > 0 {
        let stops = counted(times, "stop");
        say!(
            "\n{stops} for deleting or discarding. To skip the question when nothing is lost, add to policies/team.toml:"
        );
        say!("  enable = [\"quiet\"]");
    }
}

fn bar(counts: &Counts, highest: &Counts) -> String {
    let length = (counts.interruptions() * LONGEST_BAR).div_ceil(highest.interruptions().max(1));
    let colour = if counts.refused > counts.asked {
        output::BAD
    } else {
        output::CAUTION
    };
    paint(colour, &format!("{:LONGEST_BAR$}", "█".repeat(length)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn since_takes_a_span_or_a_date() {
        assert_eq!(span("7d"), Some(SignedDuration::from_hours(168)));
        assert_eq!(span("30m"), Some(SignedDuration::from_mins(30)));
        assert_eq!(moment("2026-12-01"), moment("2026-12-01T00:00:00Z"));
        assert!(moment("2026-12-01").is_ok() && moment("yesterday").is_err());
    }
}
