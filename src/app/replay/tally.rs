//! The counts of a replay.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use crate::engine::{Finding, Outcome};
use crate::rulebook::Decision;

/// So many distinct calls are kept of a group, so that memory stays bounded however long the
/// transcripts are.
const MOST_KEPT: usize = 1000;

#[derive(Default)]
pub struct Tally {
    outcomes: BTreeMap<Outcome, usize>,
    groups: BTreeMap<Heading, Group>,
    /// By a rule on trial, and what it would have decided.
    pub trial: BTreeMap<(String, Decision), Group>,
    /// The lines that are not JSON.
    pub unreadable: usize,
    /// The calls that could not be judged, as their input is damaged or was computed by a script.
    pub unreadable_calls: usize,
}

/// What the calls of one group have in common.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Heading {
    /// The verdict under the other rulebook.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Outcome>,
    pub verdict: Outcome,
    pub rule: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Group {
    pub count: usize,
    /// Each distinct call, with how often it was made.
    pub calls: BTreeMap<String, usize>,
    /// When each of them was last made, if the transcript says.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub last_seen: BTreeMap<String, Occasion>,
}

/// The later one is the greater.
#[derive(Debug, Default, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Occasion {
    pub time: Option<Timestamp>,
    pub session: Option<String>,
}

impl Tally {
    pub(super) fn count(&mut self, outcome: Outcome) {
        *self.outcomes.entry(outcome).or_default() += 1;
    }

    pub(super) fn add_to_group(&mut self, heading: Heading, call: String, occasion: Occasion) {
        self.groups.entry(heading).or_default().add(call, occasion);
    }

    pub(super) fn add_to_trial(&mut self, finding: &Finding, call: String, occasion: Occasion) {
        let key = (finding.rule.clone(), finding.decision);
        self.trial.entry(key).or_default().add(call, occasion);
    }

    pub fn calls(&self) -> usize {
        self.outcomes.values().sum()
    }

    pub fn calls_that(&self, outcome: Outcome) -> usize {
        self.outcomes.get(&outcome).copied().unwrap_or(0)
    }

    /// The calls that were stopped or, in a comparison, whose verdict has changed.
    pub fn grouped_calls(&self) -> usize {
        self.groups.values().map(|group| group.count).sum()
    }

    /// Denials first, and then the largest groups.
    pub fn ranked(&self) -> Vec<(&Heading, &Group)> {
        let mut groups: Vec<_> = self.groups.iter().collect();
        groups.sort_by_key(|(heading, group)| {
            (heading.verdict != Outcome::Deny, Reverse(group.count))
        });
        groups
    }
}

impl Group {
    fn add(&mut self, call: String, occasion: Occasion) {
        self.count += 1;
        if self.calls.len() < MOST_KEPT || self.calls.contains_key(&call) {
            if occasion > *self.last_seen.get(&call).unwrap_or(&Occasion::default()) {
                self.last_seen.insert(call.clone(), occasion);
            }
            *self.calls.entry(call).or_default() += 1;
        }
    }

    pub fn commonest_first(&self) -> Vec<(&String, &usize)> {
        let mut calls: Vec<_> = self.calls.iter().collect();
        calls.sort_by_key(|(_, count)| Reverse(**count));
        calls
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_group_goes_on_counting_and_keeps_no_new_call() {
        let heading = Heading {
            against: None,
            verdict: Outcome::Ask,
            rule: "a".to_owned(),
        };
        let mut tally = Tally::default();
        for number in (0..=MOST_KEPT).chain([7]) {
            tally.add_to_group(heading.clone(), format!("rm {number}"), Occasion::default());
        }
        let group = &tally.groups[&heading];
        assert_eq!((group.count, group.calls.len()), (MOST_KEPT + 2, MOST_KEPT));
        assert_eq!(group.commonest_first()[0], (&"rm 7".to_owned(), &2));
    }
}
