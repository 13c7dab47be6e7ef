//! Makes up commands for a pattern, to see what the rest of the rulebook says about them.

use super::linter::Entry;
use crate::rulebook::Span;
use crate::rulebook::event::Event;
use crate::rulebook::written::items;
use crate::text::{braces, quote, split_pattern};

const MOST_SAMPLES: usize = 16;

/// Where each pattern of an entry is, with its samples. Only a rule that decides on calls now has
/// any.
pub fn sampled_patterns(Entry { rule, keys, span }: &Entry) -> Vec<(Span, Vec<String>)> {
    let mut sampled = Vec::new();
    if !rule.enabled || rule.is_on_trial() || !rule.is_on(Event::PreToolUse) {
        return sampled;
    }
    for pattern in items(&keys.command) {
        let span = match rule.listed() {
            Some(_) => span.clone(),
            None => span.at("command").at(pattern),
        };
        let samples = samples(pattern);
        if !samples.is_empty() {
            sampled.push((span, samples));
        }
    }
    sampled
}

/// The plainest commands that a pattern matches. One with a class or a list gets none.
fn samples(pattern: &str) -> Vec<String> {
    let words = split_pattern(pattern).unwrap_or_default();
    if words.is_empty() || pattern.contains(['[', '@']) {
        return Vec::new();
    }
    let mut commands = vec![String::new()];
    for word in words.iter().filter(|word| !word.starts_with('!')) {
        let concrete = word.replace("**", "x").replace(['*', '?'], "x");
        let choices = braces::expand(&concrete).unwrap_or_default();
        commands = commands
            .iter()
            .flat_map(|command| choices.iter().map(move |word| with_word(command, word)))
            .take(MOST_SAMPLES)
            .collect();
    }
    commands
}

fn with_word(command: &str, word: &str) -> String {
    // In quotes, `~` would not be the home folder.
    if word.starts_with('~') {
        format!("{command} {word}")
    } else {
        format!("{command} {}", quote(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_has_no_wildcard_choice_or_negation() {
        assert_eq!(samples("rm {a,~/*} !-i"), [" rm a", " rm ~/x"]);
        assert_eq!(samples("rm @vital"), [""; 0]);
    }
}
