//! What goes into the journal. A failure to write it changes no verdict.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;

use super::redact::Redactor;
use crate::client::{Answer, Request};
use crate::engine::{Call, Finding, Verdict};
use crate::host::journal::{self, Entry, EntryKind};
use crate::policy::Policy;
use crate::rulebook::Decision;
use crate::rulebook::event::{Event, EventKind};
use crate::text::shorten;

/// The characters of evidence that an entry keeps.
const LONGEST_EVIDENCE: usize = 300;
/// The same for the names that a client sends.
const LONGEST_ID: usize = 100;
const LONGEST_TOOL: usize = 200;
/// So much of a command tells one call from another.
const LONGEST_KEY: usize = 1000;
const MOST_OTHER_RULES: usize = 20;

/// Records a payload that could not be judged.
pub fn failure(cause: &str, event: Option<Event>) {
    // The rulebooks may not have been found yet, so only the built-in forms are known.
    let built_in = Policy::new(Vec::new());
    let _ = journal::append(&Entry {
        evidence: Some(Redactor::new(&built_in).redact(cause, LONGEST_EVIDENCE)),
        ..new_entry(event.map_or("", Event::name), EntryKind::Error)
    });
}

/// Records what a call shows and what it was answered. A silent pass leaves nothing,
/// unless a rule on trial or an exception with `until` had a part in it.
pub fn answer(request: &Request, verdict: &Verdict, answer: &Answer, policy: &Policy, root: &Path) {
    if request.call.event == Event::SessionStart {
        let _ = journal::append(&entry_about(request, root, EntryKind::Start));
    }
    // No client says how the user answered an ask. That the call has run shows that it was a yes.
    if request.call.kind() == EventKind::After
        && let Some(ask) = journal::take_ask(&call_key(request))
    {
        let _ = journal::append(&Entry {
            rule: ask.rule,
            evidence: ask.evidence,
            exception: ask.exception,
            ..entry_about(request, root, EntryKind::Approved)
        });
    }
    temporary_rules(request, verdict, policy, root);
    let Some(kind) = kind_of(answer) else {
        return;
    };
    let mut entry = entry_about(request, root, kind);
    add_grounds(&mut entry, &request.call, verdict, answer, policy);
    let _ = journal::append(&entry);
    if entry.decision == EntryKind::Ask {
        let _ = journal::note_ask(&call_key(request), &entry);
    }
}

/// Records what each rule on trial would have done, and what each exception with `until` has lifted.
fn temporary_rules(request: &Request, verdict: &Verdict, policy: &Policy, root: &Path) {
    let entry = |kind, finding: &Finding| {
        let text = evidence(Some(finding), &request.call, verdict, policy);
        let secrets = Redactor::new(policy).secrets(verdict, &[text]);
        Entry {
            rule: Some(finding.rule.clone()),
            evidence: (!text.is_empty()).then(|| secrets.hide(text, LONGEST_EVIDENCE)),
            ..entry_about(request, root, kind)
        }
    };
    for finding in verdict.trial_by_rule() {
        let _ = journal::append(&Entry {
            would: Some(finding.decision.into()),
            ..entry(EntryKind::Trial, finding)
        });
    }
    let mut recorded = BTreeSet::new();
    for lifted in &verdict.lifted {
        let mut exceptions = policy.books().filter_map(|book| book.rule(&lifted.by));
        if recorded.insert(&lifted.by) && exceptions.any(|rule| rule.until().is_some()) {
            let finding = Finding {
                subject: lifted.subject.clone(),
                ..Finding::new(&lifted.by, Decision::Allow, String::new())
            };
            let its_own = verdict.lifted.iter().filter(|other| other.by == lifted.by);
            let rules = BTreeSet::from_iter(its_own.map(|other| other.rule.clone()));
            let _ = journal::append(&Entry {
                also: rules.into_iter().take(MOST_OTHER_RULES).collect(),
                ..entry(EntryKind::Lifted, &finding)
            });
        }
    }
}

fn new_entry(event: &str, kind: EntryKind) -> Entry {
    let milliseconds = Timestamp::now().as_millisecond();
    Entry {
        version: journal::VERSION,
        time: Timestamp::from_millisecond(milliseconds).unwrap_or_default(),
        event: shorten(event, LONGEST_ID),
        decision: kind,
        ..Entry::default()
    }
}

fn entry_about(request: &Request, root: &Path, kind: EntryKind) -> Entry {
    Entry {
        session: shorten(request.session(), LONGEST_ID),
        project: root.to_string_lossy().into_owned(),
        client: request.client.name.to_owned(),
        tool: request
            .call
            .tools
            .first()
            .map(|tool| shorten(tool, LONGEST_TOOL)),
        ..new_entry(request.call.event.name(), kind)
    }
}

/// What is the same in the payloads before and after one call.
fn call_key(request: &Request) -> String {
    let call = &request.call;
    let subject = call.input.get("command").or(call.input.get("file_path"));
    let subject = subject.and_then(|text| text.as_str()).unwrap_or("");
    let id = call.scalar("tool_use_id").unwrap_or("");
    [request.session(), id, &shorten(subject, LONGEST_KEY)].join("\n")
}

/// `None` is silence.
fn kind_of(answer: &Answer) -> Option<EntryKind> {
    match answer.decision {
        Some(decision) => Some(decision.into()),
        None if !answer.context.is_empty() => Some(EntryKind::Inform),
        None if !answer.notice.is_empty() => Some(EntryKind::Notice),
        None => None,
    }
}

/// Adds the rules behind an answer, what they matched, and the exception that would lift them.
fn add_grounds(
    entry: &mut Entry,
    call: &Call,
    verdict: &Verdict,
    answer: &Answer,
    policy: &Policy,
) {
    // When the call goes on, only advice was heard. An ask may have been waived by a client that
    // can't ask.
    let mut heard: Vec<_> = verdict.findings.iter().collect();
    if answer.decision <= Some(Decision::Inform) {
        heard.retain(|finding| finding.decision == Decision::Inform);
    }
    let leading = match entry.decision {
        EntryKind::Allow => None,
        _ => heard.first().copied(),
    };
    entry.rule = match leading {
        Some(finding) => Some(finding.rule.clone()),
        None => verdict.approved_by.clone(),
    };
    entry.also = other_rules(&heard, entry.rule.as_ref());

    let evidence = match entry.decision {
        EntryKind::Notice => &answer.notice,
        _ => evidence(leading, call, verdict, policy),
    };
    if evidence.is_empty() {
        return;
    }
    let secrets = Redactor::new(policy).secrets(verdict, &[evidence]);
    entry.evidence = Some(secrets.hide(evidence, LONGEST_EVIDENCE));

    // An exception is only worth suggesting if it lifts every finding. One with a secret in it is
    // left out, as it would match nothing once it is redacted.
    if let Some(exception) = leading.and_then(|finding| finding.exception.as_ref())
        && heard
            .iter()
            .all(|finding| finding.exception.as_ref() == Some(exception))
        && secrets.hide(exception, LONGEST_EVIDENCE) == *exception
    {
        entry.exception = Some(exception.clone());
    }
}

fn other_rules(findings: &[&Finding], leading: Option<&String>) -> Vec<String> {
    let mut rules = Vec::new();
    for finding in findings {
        if Some(&finding.rule) != leading {
            rules.push(finding.rule.clone());
        }
    }
    rules.truncate(MOST_OTHER_RULES);
    rules.dedup();
    rules
}

/// The command or the path that a finding is about, and never the contents of a file.
///
/// So it is not what a regex found, and only a first line: a later one may be a heredoc's.
fn evidence<'a>(
    finding: Option<&'a Finding>,
    call: &'a Call,
    verdict: &'a Verdict,
    policy: &Policy,
) -> &'a str {
    let subject = finding.map_or("", |finding| finding.subject.as_str());
    let text = if subject.is_empty() || call.tools.iter().any(|tool| tool == subject) {
        subject_of_call(call, verdict, policy).unwrap_or("")
    } else {
        subject
    };
    text.trim().lines().next().unwrap_or("")
}

/// A tool that is neither a shell nor a file tool has none, whatever its fields are called.
fn subject_of_call<'a>(call: &'a Call, verdict: &'a Verdict, policy: &Policy) -> Option<&'a str> {
    let has_files = verdict.analyses.iter().any(|one| !one.files.is_empty());
    match verdict.script.as_deref() {
        // In `echo "$notes" > plan.md` the words are what the file will hold.
        Some(script) if may_write(script, policy) => script.split_whitespace().next(),
        Some(script) => Some(script),
        None if has_files => call.input.get("file_path")?.as_str(),
        None => None,
    }
}

fn may_write(script: &str, policy: &Policy) -> bool {
    let without_harmless = script.replace("2>&1", "").replace(">/dev/null", "");
    if without_harmless.contains(['>', '<']) {
        return true;
    }
    let writers = policy.whole.settings.input_writers();
    writers
        .iter()
        .any(|program| script.contains(&format!("{program} ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::app::pipeline::Pipeline;
    use crate::app::testing;

    #[test]
    fn evidence_never_holds_the_contents_of_a_file() {
        let pipeline = Pipeline::new(testing::policy(""));
        let write = json!({ "file_path": "plan.md", "content": "private" });
        for (call, expected) in [
            (Call::shell("make test 2>&1"), "make test 2>&1"),
            (Call::shell("echo private > plan.md"), "echo"),
            (
                Call::shell("git commit -m 'a\nprivate'"),
                "git commit -m 'a",
            ),
            (Call::tool("Write", write), "plan.md"),
            (Call::tool("mcp__a__b", json!({ "command": "private" })), ""),
        ] {
            let verdict = pipeline.simulate(&call, &testing::place()).unwrap();
            assert_eq!(evidence(None, &call, &verdict, pipeline.policy()), expected);
        }
    }

    /// The rule, the other rules and the exception in the entry of an ask by these rules.
    fn grounds(rules: &[(&str, &str)]) -> (Option<String>, Vec<String>, Option<String>) {
        let mut verdict = Verdict::default();
        for (rule, exception) in rules {
            let mut finding = Finding::new(rule, Decision::Ask, String::new());
            finding.subject = (*exception).to_owned();
            finding.exception = Some((*exception).to_owned());
            verdict.findings.push(finding);
        }
        let answer = Answer {
            decision: Some(Decision::Ask),
            ..Answer::default()
        };
        let policy = testing::policy("list.redact = ['acme-[0-9]+']");
        let mut entry = new_entry("PreToolUse", EntryKind::Ask);
        add_grounds(&mut entry, &Call::shell("x"), &verdict, &answer, &policy);
        (entry.rule, entry.also, entry.exception)
    }

    #[test]
    fn an_exception_is_recorded_if_it_lifts_every_finding_and_holds_no_secret() {
        let (first, second) = (Some("first".to_owned()), vec!["second".to_owned()]);
        assert_eq!(
            grounds(&[("first", "rm a"), ("second", "rm a")]),
            (first.clone(), second.clone(), Some("rm a".to_owned()))
        );
        assert_eq!(
            grounds(&[("first", "rm a"), ("second", "rm b")]),
            (first.clone(), second, None)
        );
        assert_eq!(grounds(&[("first", "rm acme-1")]), (first, vec![], None));
    }
}
