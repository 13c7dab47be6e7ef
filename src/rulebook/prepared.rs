//! A team's file in the form that the built-in packs have, from which a call decodes only the few
//! rules that it needs.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::book::Rulebook;
use super::compiled::ProgramNames;
use super::index::{Index, RuleBody, RuleEntry, RuleHead};
use super::source::{Document, Layer, Source};
use super::summary::Summary;
use super::verify::is_sound;
use super::written::{self, File, items};
use crate::text::first_word;

#[derive(Deserialize, Serialize)]
struct Prepared<'a> {
    /// All but the rules that are indexed.
    rest: File,
    /// In the order of their ids.
    #[serde(borrow)]
    indexed: Vec<RuleEntry<'a>>,
}

/// `None` for a file that has a fault, or that holds something which can't be encoded.
///
/// A rule is indexed if it is sound beside the built-in packs alone. More files only make more
/// lists, facts and ids known, so it need not be checked again. The others are on each call.
pub fn encode(source: &Source, built_in: Index<'static>) -> Option<Vec<u8>> {
    if !source.applies() || !source.diagnostics.is_empty() {
        return None;
    }
    let book = Rulebook::new(built_in, vec![Rc::new(source.clone())]);
    let (mut others, mut parts) = (BTreeMap::new(), Vec::new());
    for (id, rule) in &source.file.rule {
        let rule = rule.without_examples();
        // Every call looks at these two keys of every rule.
        let is_timed = rule.trial.is_some() || rule.until.is_some();
        if is_timed || !is_sound(id, &rule, source, &book) {
            others.insert(id.clone(), Rc::new(rule));
            continue;
        }
        let mut programs = ProgramNames::default();
        for pattern in items(&rule.command) {
            programs.add_written(first_word(pattern));
        }
        let head = RuleHead {
            id,
            enabled: rule.enabled != Some(false),
            summary: Summary::of(&rule),
        };
        parts.push((head, RuleBody::encode(programs.indexed(), &rule).ok()?));
    }
    let entries = parts.iter().map(|(head, body)| RuleEntry {
        head: *head,
        body: RuleBody(body),
    });
    let prepared = Prepared {
        rest: File {
            rule: others,
            expect: written::Expect::default(),
            ..source.file.clone()
        },
        indexed: entries.collect(),
    };
    let bytes = postcard::to_allocvec(&prepared).ok()?;
    postcard::from_bytes::<Prepared>(&bytes).ok()?;
    Some(bytes)
}

/// `bytes` are what this very build has encoded of `document`.
pub fn decode(bytes: &'static [u8], document: Rc<Document>, layer: Layer) -> Option<Source> {
    let Prepared { rest, indexed } = postcard::from_bytes(bytes).ok()?;
    Some(Source::prepared(document, layer, rest, indexed))
}
