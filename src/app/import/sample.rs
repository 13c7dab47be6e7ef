//! A text that a regex matches, to serve as a rule's example.

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

/// What is tried first for a class, so that the example is readable.
const LIKELY: [char; 5] = ['x', 'X', '1', ' ', '-'];
const MOST_BYTES: usize = 4096;

/// Anchors and word boundaries are not heeded, so the caller must try the result.
pub fn matching(regex: &str) -> Result<String, String> {
    let tree = regex_syntax::parse(regex).map_err(|error| match error {
        regex_syntax::Error::Parse(error) => format!("its regex can't be used: {}", error.kind()),
        error => format!("its regex can't be used: {error}"),
    })?;
    let mut text = String::new();
    push(&tree, &mut text);
    Ok(text)
}

fn push(tree: &Hir, text: &mut String) {
    match tree.kind() {
        HirKind::Empty | HirKind::Look(_) | HirKind::Class(Class::Bytes(_)) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(Class::Unicode(class)) => {
            let likely = LIKELY.into_iter().find(|one| holds(class, *one));
            text.extend(likely.or(class.ranges().first().map(|range| range.start())));
        }
        HirKind::Repetition(repetition) => {
            // Between two words, as in `\bgit\b.*\bpush`, an empty `.*` would join them.
            let is_gap = matches!(repetition.sub.kind(), HirKind::Class(Class::Unicode(class))
                if holds(class, ' '));
            if is_gap && repetition.min == 0 && repetition.max != Some(0) && !text.is_empty() {
                text.push(' ');
            }
            for _ in 0..repetition.min {
                let before = text.len();
                push(&repetition.sub, text);
                if text.len() == before || text.len() > MOST_BYTES {
                    break;
                }
            }
        }
        HirKind::Capture(capture) => push(&capture.sub, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| push(part, text)),
        HirKind::Alternation(choices) => choices.iter().take(1).for_each(|one| push(one, text)),
    }
}

fn holds(class: &ClassUnicode, character: char) -> bool {
    let mut ranges = class.iter();
    ranges.any(|range| (range.start()..=range.end()).contains(&character))
}
