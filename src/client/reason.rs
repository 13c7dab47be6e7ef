//! The words of a refusal.
//!
//! An agent that is given no rule and no alternative tries other spellings until one passes. So a
//! refusal has a headline, a section for each rule, and advice on what to do next.

use crate::engine::{BROKEN, Finding};
use crate::rulebook::Decision;
use crate::rulebook::event::EventKind;
use crate::text::{one_line, printable, shorten};

/// How every refusal begins.
pub const POLICY_DECISION: &str = "qpolicy made a policy decision";
/// The reason of an ask is shown to a person, so the model gets this beside it.
pub const IF_DECLINED: &str = "qpolicy: if this call is not confirmed, don't work around it.";
const BEFORE_STOPPING: &str = "qpolicy has something for you before you stop.";
const UNFINISHED: &str = "the work is not finished.";
const CANNOT_ASK: &str =
    "this call needs the user's confirmation, which this client can't ask for, so it did not run.";
const BLANK_LINE: &str = "\n\n";
const MOST_SECTIONS: usize = 12;
const MOST_MATCHED_CHARACTERS: usize = 4000;

/// How a section introduces its rule.
#[derive(Clone, Copy)]
enum Heading {
    /// With where the rule is defined and what it matched.
    Full,
    /// With its id alone.
    Brief,
}

/// The reason for `decision` in at most `room` characters, with the findings in their order.
pub fn refusal(findings: &[&Finding], kind: EventKind, decision: Decision, room: usize) -> String {
    let (headline, advice) = headline_and_advice(findings, kind, decision);
    let headline = format!("{POLICY_DECISION}: {headline}");
    let room = room.saturating_sub(headline.len() + advice.len() + 2 * BLANK_LINE.len());
    let body = sections(findings, Heading::Full, room);
    [&headline, &body, advice]
        .join(BLANK_LINE)
        .trim_end()
        .to_owned()
}

fn headline_and_advice(
    findings: &[&Finding],
    kind: EventKind,
    decision: Decision,
) -> (&'static str, &'static str) {
    let rules_only_ask = findings
        .iter()
        .all(|finding| finding.decision == Decision::Ask);
    match kind {
        EventKind::Gate if decision == Decision::Ask => ("this call needs confirmation.", ""),
        EventKind::Gate if findings.iter().all(|finding| finding.quiet_would_lift) => (
            CANNOT_ASK,
            "Ask the user to run it themselves. Don't try another spelling or tool. Tell the user \
             that `enable = [\"quiet\"]` in policies/team.toml lets such calls pass, with a copy kept.",
        ),
        EventKind::Gate if findings.iter().all(|finding| finding.rule == BROKEN) => (
            "this call did not run, and no other will until the rulebook is mended.",
            "Only `qpolicy lint`, a look at the rulebook and an edit of the broken file pass.",
        ),
        EventKind::Gate if rules_only_ask => (
            CANNOT_ASK,
            "Ask the user to run it themselves. Don't try another spelling or tool.",
        ),
        EventKind::Gate => (
            "this call is denied.",
            "Don't work around the rule. If it leaves no way, ask the user to do this.",
        ),
        EventKind::After => ("the call ran, and what it left must be mended.", ""),
        EventKind::Stop => (UNFINISHED, ""),
        EventKind::Veto | EventKind::Notice => ("this is refused.", ""),
    }
}

/// What the findings that only inform have to say, in at most `room` characters.
pub fn context(findings: &[&Finding], kind: EventKind, room: usize) -> String {
    let room = room.saturating_sub(BEFORE_STOPPING.len() + BLANK_LINE.len());
    let body = sections(findings, Heading::Brief, room);
    if kind == EventKind::Stop && !body.is_empty() {
        [BEFORE_STOPPING, &body].join(BLANK_LINE)
    } else {
        body
    }
}

/// Whether `text` holds what the agent was told on a stop.
pub fn holds_stop(text: &str) -> bool {
    text.contains(BEFORE_STOPPING) || text.contains(&format!("{POLICY_DECISION}: {UNFINISHED}"))
}

/// Findings that say the same share a section. Each section may take an equal share of the room
/// that those before it have left.
fn sections(findings: &[&Finding], heading: Heading, mut room: usize) -> String {
    let groups: Vec<_> = findings
        .chunk_by(|one, next| say_the_same(one, next))
        .take(MOST_SECTIONS)
        .collect();
    let mut sections = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let Some(finding) = group.first() else {
            continue;
        };
        let heading = match heading {
            Heading::Full => full_heading(finding, group),
            Heading::Brief => one_line(&format!("qpolicy, rule `{}`: ", finding.rule)),
        };
        let share = (room / (groups.len() - index)).saturating_sub(BLANK_LINE.len());
        let section = section(heading, finding, share);
        room = room.saturating_sub(length(&section) + BLANK_LINE.len());
        sections.push(section);
    }
    sections.join(BLANK_LINE)
}

fn say_the_same(one: &Finding, other: &Finding) -> bool {
    one.rule == other.rule && one.message == other.message && one.output == other.output
}

/// The alternative may take a quarter of the room, and a validator's output is sure of a half.
fn section(heading: String, finding: &Finding, room: usize) -> String {
    let instead = match &finding.instead {
        Some(instead) => format!("\nInstead: {}", shorten(&one_line(instead), room / 4)),
        None => String::new(),
    };
    let output = printable(&finding.output);
    let reserved = length(&instead) + length(&output).min(room / 2) + 1;
    let message = heading + &printable(&finding.message);
    let text = shorten(message.trim_end(), room.saturating_sub(reserved)) + &instead;
    if output.is_empty() {
        return text;
    }
    // Of a validator's output, the end matters most.
    let surplus = (length(&text) + 1 + length(&output)).saturating_sub(room);
    let end: String = output.chars().skip(surplus).collect();
    format!("{text}\n{end}")
}

/// A line such as ``Rule `no-force` (policies/git.toml:4) matched: git push -f``.
fn full_heading(finding: &Finding, group: &[&Finding]) -> String {
    let place = match &finding.span {
        Some(span) => format!(" ({span})"),
        None => String::new(),
    };
    let matches: Vec<_> = group.iter().copied().map(what_matched).collect();
    let matched = shorten(&matches.join("; "), MOST_MATCHED_CHARACTERS);
    let verb = if matched.is_empty() {
        ""
    } else if finding.maybe {
        " may match, depending on a value that is only known at run time"
    } else {
        " matched"
    };
    let line = format!("Rule `{}`{place}{verb}: {matched}", finding.rule);
    one_line(line.trim_end()) + "\n"
}

fn what_matched(finding: &Finding) -> String {
    let (subject, found) = (&finding.subject, &finding.found);
    if subject.contains(found) {
        subject.clone()
    } else if subject.is_empty() {
        found.clone()
    } else {
        format!("{subject} ({found})")
    }
}

fn length(text: &str) -> usize {
    text.chars().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn denial(subject: &str) -> Finding {
        Finding {
            subject: subject.to_owned(),
            ..Finding::new("keep", Decision::Deny, "Files stay.".to_owned())
        }
    }

    #[test]
    fn findings_that_say_the_same_share_a_section() {
        assert_eq!(
            sections(&[&denial("rm a"), &denial("rm b")], Heading::Full, 1000),
            "Rule `keep` matched: rm a; rm b\nFiles stay."
        );
    }

    #[test]
    fn a_long_output_loses_its_start() {
        let finding = Finding {
            output: "x".repeat(100) + "2 failed",
            ..denial("")
        };
        assert_eq!(
            section(String::new(), &finding, 24),
            "Files stay.\nxxxx2 failed"
        );
    }
}
