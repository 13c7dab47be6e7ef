//! Globs over plain text, such as a word of a command or a line of a fact. For paths, see
//! [`path_glob`](super::path_glob).
//!
//! A call tries hundreds of these once each, so they are matched directly, with nothing to compile.
//! Braces are expanded beforehand. Only `*` matches an unknown, so a match holds whatever the
//! unknown turns out to be: `+*` matches `+$BRANCH`, and `m???` does not match `m$X`.

use std::fmt;

use globset::{ErrorKind, GlobBuilder};

use super::braces;
use super::unknown::is_unknown;

pub fn has_wildcard(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}

/// The glob that matches exactly `text`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if matches!(character, '*' | '?' | '[' | '{' | '}' | '\\') {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

/// Most globs that a call tries differ from the text in their first letter.
#[inline]
pub fn may_start_alike(glob: &str, text: &str) -> bool {
    match (glob.as_bytes().first(), text.as_bytes().first()) {
        (Some(wanted), Some(given)) => wanted == given || !wanted.is_ascii_alphanumeric(),
        _ => true,
    }
}

/// Those that start alike, as all for MCP tools do, mostly differ in their last.
fn may_end_alike(glob: &str, text: &str) -> bool {
    let wanted = glob.bytes().next_back().filter(u8::is_ascii_alphanumeric);
    wanted.is_none() || wanted == text.bytes().next_back()
}

/// Whether `glob` matches all of `text`. Here `*` also crosses `/`.
#[inline]
pub fn matches(glob: &str, text: &str) -> bool {
    may_start_alike(glob, text) && may_end_alike(glob, text) && matches_in_full(glob, text)
}

fn matches_in_full(mut glob: &str, mut text: &str) -> bool {
    // What follows the last `*`, and where in the text that was last tried.
    let mut last_star = None;
    loop {
        if let Some(after_star) = glob.strip_prefix('*') {
            if after_star.is_empty() {
                return true;
            }
            glob = after_star;
            last_star = Some((glob, text));
            continue;
        }
        let Some((character, later_text)) = split_first(text) else {
            return glob.is_empty();
        };
        if let Some(later_glob) = take(glob, character) {
            (glob, text) = (later_glob, later_text);
            continue;
        }
        // A mismatch: let the last `*` take one more character, and try again from there.
        let Some((after_star, tried_at)) = last_star else {
            return false;
        };
        glob = after_star;
        text = split_first(tried_at).map_or("", |(_, rest)| rest);
        last_star = Some((glob, text));
    }
}

/// Whether some value of the unknowns in `text` makes it equal to `literal`, as `gi$X` can be `git`.
pub fn could_equal(text: &str, literal: &str) -> bool {
    matches(&escape(text).replace(is_unknown, "*"), literal)
}

/// Matches one file name as the shell does, where a wildcard never stands for a leading dot.
pub fn matches_name(glob: &str, name: &str) -> bool {
    (glob.starts_with('.') || !name.starts_with('.')) && matches(glob, name)
}

fn split_first(text: &str) -> Option<(char, &str)> {
    let mut characters = text.chars();
    Some((characters.next()?, characters.as_str()))
}

/// What is left of `glob` once its first element has matched `character`.
fn take(glob: &str, character: char) -> Option<&str> {
    let (first, rest) = split_first(glob)?;
    let (matched, rest) = match first {
        '?' => (true, rest),
        '\\' => {
            let (escaped, rest) = split_first(rest).unwrap_or(('\\', ""));
            (escaped == character, rest)
        }
        '[' => match split_class(rest) {
            Some((members, rest)) => (class_holds(members, character), rest),
            None => (character == '[', rest),
        },
        literal => (literal == character, rest),
    };
    (matched && !is_unknown(character)).then_some(rest)
}

/// Splits the text after a `[` into the members of the class and what follows its `]`.
/// The first member may itself be a `]`, as in `[]]`.
fn split_class(text: &str) -> Option<(&str, &str)> {
    let first_member = usize::from(text.starts_with(['!', '^']));
    let (end, _) = text
        .char_indices()
        .skip(first_member + 1)
        .find(|(_, character)| *character == ']')?;
    Some((text.get(..end)?, text.get(end + 1..)?))
}

fn class_holds(members: &str, character: char) -> bool {
    match members.strip_prefix(['!', '^']) {
        Some(excluded) => !is_among(excluded, character),
        None => is_among(members, character),
    }
}

fn is_among(mut members: &str, character: char) -> bool {
    while let Some((low, rest)) = split_first(members) {
        let range_end = rest.strip_prefix('-').and_then(split_first);
        let (high, rest) = range_end.unwrap_or((low, rest));
        if (low..=high).contains(&character) {
            return true;
        }
        members = rest;
    }
    false
}

/// Why a glob can't be what its author meant.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum GlobFault {
    UnclosedClass,
    UnclosedBrace,
    UnopenedBrace,
    TooManyChoices,
}

impl fmt::Display for GlobFault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::UnclosedClass => "a `[` is never closed",
            Self::UnclosedBrace => "a `{` is never closed",
            Self::UnopenedBrace => "a `}` closes nothing",
            Self::TooManyChoices => "its braces give over 4,096 choices",
        })
    }
}

pub fn fault(glob: &str) -> Option<GlobFault> {
    if !glob.contains(['[', '{', '}']) {
        return None;
    }
    match globset_error(glob) {
        Some(ErrorKind::UnclosedClass) => Some(GlobFault::UnclosedClass),
        Some(ErrorKind::UnclosedAlternates) => Some(GlobFault::UnclosedBrace),
        Some(ErrorKind::UnopenedAlternates) => Some(GlobFault::UnopenedBrace),
        _ if braces::expand(glob).is_none() => Some(GlobFault::TooManyChoices),
        // The rest of what globset refuses has a meaning here: a final `\` is a backslash, and
        // `[z-a]` matches nothing.
        _ => None,
    }
}

fn globset_error(glob: &str) -> Option<ErrorKind> {
    let error = GlobBuilder::new(glob)
        .backslash_escape(true)
        .build()
        .err()?;
    Some(error.kind().clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_matches_the_whole_text_whatever_its_unknowns_are() {
        for (glob, text, expected) in [
            ("+*", "+refs/heads/a", true),
            ("a*b*c", "abbcbc", true),
            ("a*b", "abc", false),
            ("[!a-c]?", "dé", true),
            ("[]]", "]", true),
            ("[a-]", "-", true),
            (r"\*", "a", false),
            ("+*", "+\u{100001}", true),
            ("?", "\u{100001}", false),
        ] {
            assert_eq!(matches(glob, text), expected, "{glob} on {text}");
        }
    }

    #[test]
    fn each_fault_is_told_from_its_nearest_sound_glob() {
        for (glob, expected) in [
            ("[a", Some(GlobFault::UnclosedClass)),
            ("[[]a", None),
            ("{a,b", Some(GlobFault::UnclosedBrace)),
            (r"\{a,b", None),
            ("a}", Some(GlobFault::UnopenedBrace)),
            ("{a,{b,c}}", None),
            ("{}", None),
            (&"{a,b}".repeat(13), Some(GlobFault::TooManyChoices)),
        ] {
            assert_eq!(fault(glob), expected, "{glob}");
        }
    }
}
