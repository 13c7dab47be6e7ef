//! Judges past calls again, running nothing, and counts what would be asked or denied.

pub mod tally;

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use self::tally::{Heading, Occasion, Tally};
use super::pipeline::Pipeline;
use super::redact::Redactor;
use crate::client::transcript::{self, Recorded, Transcript};
use crate::engine::{Call, Finding, Outcome, Place, Verdict};
use crate::text::path::FullPath;
use crate::text::shorten;

/// How many folders deep transcripts are looked for. It also ends a loop of symlinks.
const MOST_DEPTH: usize = 8;
/// Of a longer script, only the command that matched is shown.
const LONGEST_SCRIPT: usize = 200;
const LONGEST_SHOWN: usize = 300;
const LONGEST_FOUND: usize = 100;
const LONGEST_SESSION: usize = 100;

/// Which transcripts are replayed.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    /// Those that the clients keep. Sessions of other projects are passed over.
    ThisProject,
    /// These files, and the files in these folders, whatever project they are from.
    Paths(&'a [PathBuf]),
}

pub struct Replay<'a> {
    pipeline: &'a Pipeline,
    /// With another rulebook to compare with, only the verdicts that differ are grouped.
    against: Option<&'a Pipeline>,
    place: &'a Place,
    selection: Selection<'a>,
    redactor: Redactor<'a>,
    /// The identities of the subagents' calls so far.
    subagent_calls: BTreeSet<u64>,
    tally: Tally,
}

impl<'a> Replay<'a> {
    /// Fails if either rulebook is broken.
    pub fn new(
        pipeline: &'a Pipeline,
        against: Option<&'a Pipeline>,
        place: &'a Place,
        selection: Selection<'a>,
    ) -> Result<Self, String> {
        for pipeline in [Some(pipeline), against].into_iter().flatten() {
            if let Some(error) = pipeline.policy().errors.first() {
                return Err(format!(
                    "a rulebook file is broken, so every call would ask. {error}. \
                     Run `qpolicy lint`"
                ));
            }
        }
        Ok(Self {
            pipeline,
            against,
            place,
            selection,
            redactor: Redactor::new(pipeline.policy()),
            subagent_calls: BTreeSet::new(),
            tally: Tally::default(),
        })
    }

    /// The files of the selection. Fails if there is none.
    pub fn files(&self) -> Result<Vec<PathBuf>, String> {
        let (starts, searched) = match self.selection {
            Selection::ThisProject => {
                let root = self.place.root.as_ref();
                (transcript::folders(root), "for this project")
            }
            Selection::Paths(paths) => (paths.to_vec(), "there"),
        };
        let mut files = Vec::new();
        for start in starts {
            collect_files(start, MOST_DEPTH, &mut files);
        }
        if files.is_empty() {
            return Err(format!(
                "no transcript was found {searched}; name a .jsonl file or a folder of them"
            ));
        }
        Ok(files)
    }

    /// Replays one file. `after_line` hears of the counts so far.
    pub fn file(&mut self, path: &Path, after_line: impl FnMut(&Tally)) -> io::Result<()> {
        self.lines(BufReader::new(File::open(path)?), after_line)
    }

    pub fn tally(&self) -> &Tally {
        &self.tally
    }

    /// What either rulebook wanted to run.
    pub fn not_run(&self) -> BTreeSet<String> {
        let mut not_run = BTreeSet::from_iter(self.pipeline.not_run());
        if let Some(against) = self.against {
            not_run.extend(against.not_run());
        }
        let redact = |what: &String| self.redactor.redact(what, LONGEST_SHOWN);
        not_run.iter().map(redact).collect()
    }

    fn lines(&mut self, text: impl BufRead, mut after_line: impl FnMut(&Tally)) -> io::Result<()> {
        let mut transcript = Transcript::default();
        let mut elsewhere = None;
        for line in text.split(b'\n') {
            let line = line?;
            if line.trim_ascii().is_empty() {
                continue;
            }
            let Some(calls) = transcript.calls(&line) else {
                self.tally.unreadable += 1;
                continue;
            };
            if elsewhere.is_none() {
                elsewhere = self.other_checkout(&transcript);
            }
            if elsewhere.is_some() && matches!(self.selection, Selection::ThisProject) {
                break;
            }
            let place = elsewhere.as_ref().unwrap_or(self.place);
            for recorded in &calls {
                match recorded {
                    Recorded::Call(call) => self.call(call, place, &transcript),
                    Recorded::BySubagent { call, identity } => {
                        if self.subagent_calls.insert(*identity) {
                            self.call(call, place, &transcript);
                        }
                    }
                    Recorded::Unreadable => self.tally.unreadable_calls += 1,
                }
            }
            after_line(&self.tally);
        }
        Ok(())
    }

    /// A session that began outside this project is judged with that folder as its project.
    fn other_checkout(&self, transcript: &Transcript) -> Option<Place> {
        let start = FullPath::new(transcript.start.as_ref()?);
        let outermost = self.place.outer.first().unwrap_or(self.place);
        outermost.relative(&start).is_none().then(|| Place {
            root: start,
            other_roots: Vec::new(),
            home: self.place.home.clone(),
            moved: self.place.moved.clone(),
            outer: Vec::new(),
            below_outermost: String::new(),
        })
    }

    fn call(&mut self, call: &Call, place: &Place, transcript: &Transcript) {
        let Ok(verdict) = self.pipeline.simulate(call, place) else {
            self.tally.unreadable_calls += 1;
            return;
        };
        let other = self
            .against
            .and_then(|against| against.simulate(call, place).ok());
        let outcome = verdict.outcome();
        let against = other.as_ref().map(Verdict::outcome);
        self.tally.count(outcome);
        let session = transcript.session.as_deref();
        let occasion = || Occasion {
            time: transcript.time,
            session: session.map(|id| shorten(id, LONGEST_SESSION)),
        };
        for finding in verdict.trial_by_rule() {
            let shown = self.shown(call, &verdict, finding);
            self.tally.add_to_trial(finding, shown, occasion());
        }
        if outcome == against.unwrap_or(Outcome::Pass) {
            return;
        }
        // A call that passes now is filed under the rule that used to stop it.
        let stricter = match &other {
            Some(other) if other.decision() > verdict.decision() => other,
            _ => &verdict,
        };
        if let Some(finding) = stricter.deciding().next() {
            let heading = Heading {
                against,
                verdict: outcome,
                rule: finding.rule.clone(),
            };
            let shown = self.shown(call, stricter, finding);
            self.tally.add_to_group(heading, shown, occasion());
        }
    }

    fn shown(&self, call: &Call, verdict: &Verdict, finding: &Finding) -> String {
        let only_names_tool = finding.subject.is_empty() || call.tools.contains(&finding.subject);
        let (text, found) = match verdict.script.as_deref() {
            Some(script) if script.len() <= LONGEST_SCRIPT => (script, ""),
            Some(script) if only_names_tool => (script, finding.found.as_str()),
            Some(_) => (finding.subject.as_str(), finding.found.as_str()),
            // What was found in any other call may be the contents of a file.
            None => (finding.subject.as_str(), ""),
        };
        let secrets = self.redactor.secrets(verdict, &[text, found]);
        let shown = secrets.hide(text, LONGEST_SHOWN);
        let found = secrets.hide_excerpt(found, LONGEST_FOUND);
        if shown.contains(&found) {
            return shown;
        }
        // The match is in a heredoc, in a pipe, or past the cut.
        format!("{} ({found})", shorten(&shown, LONGEST_SCRIPT))
    }
}

/// A path that is no folder is taken as it is, so that opening a missing file reports it.
fn collect_files(path: PathBuf, depth: usize, files: &mut Vec<PathBuf>) {
    let Ok(entries) = path.read_dir() else {
        files.push(path);
        return;
    };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        let extension = path.extension().unwrap_or_default();
        let is_wanted = if path.is_dir() {
            depth > 0
        } else {
            extension.eq_ignore_ascii_case("jsonl")
        };
        if is_wanted {
            collect_files(path, depth.saturating_sub(1), files);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::app::testing;

    /// The number of calls, the number of unreadable lines, and the groups.
    fn replay(rulebook: &str, against: Option<&str>, selection: Selection, lines: &str) -> Value {
        let pipeline = Pipeline::new(testing::policy(rulebook));
        let against = against.map(|text| Pipeline::new(testing::policy(text)));
        let place = testing::place();
        let mut replay = Replay::new(&pipeline, against.as_ref(), &place, selection).unwrap();
        replay.lines(lines.as_bytes(), |_| {}).unwrap();
        let tally = replay.tally();
        json!([tally.calls(), tally.unreadable, tally.ranked()])
    }

    #[test]
    fn a_comparison_lists_only_changes_and_names_the_stricter_rule() {
        let lines = r#"{"command": "acme"}

            not JSON
            {"command": "rm a"}"#;
        let heading = json!({ "against": "deny", "verdict": "pass", "rule": "deny:acme" });
        assert_eq!(
            replay("", Some("deny = 'acme'"), Selection::ThisProject, lines),
            json!([2, 1, [[heading, { "count": 1, "calls": { "acme": 1 } }]]])
        );
    }

    #[test]
    fn a_session_of_another_project_counts_only_when_it_is_named() {
        let line = r#"{"cwd": "/srv/other", "command": "ls"}"#;
        let unnamed = replay("", None, Selection::ThisProject, line);
        let named = replay("", None, Selection::Paths(&[]), line);
        assert_eq!((unnamed, named), (json!([0, 0, []]), json!([1, 0, []])));
    }
}
