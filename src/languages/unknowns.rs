//! Stand-ins for the values that are only known when a script runs.
//!
//! In `rm -rf $DIR/build`, the value of `$DIR` becomes one private-use character. The word is then
//! still a string that can be joined, split and matched, and it can be shown as it was written.

use std::collections::BTreeMap;

use crate::text::{UNKNOWN, is_known, is_unknown, shorten};

/// How many characters are kept of how an unknown was written.
const LONGEST_WRITTEN: usize = 400;

/// The unknowns of one script. [`UNKNOWN`] itself has no name, and the others follow it in order.
#[derive(Debug, Default)]
pub struct Unknowns {
    written: Vec<String>,
    characters: BTreeMap<String, char>,
}

impl Unknowns {
    /// The stand-in for the value of `written`, such as `$1`. The same text gets the same one.
    pub fn stand_in(&mut self, written: &str) -> char {
        // Showing the unknowns inside it makes it longer again.
        let written = self.show(&shorten(written, LONGEST_WRITTEN));
        let written = shorten(&written, LONGEST_WRITTEN);
        if let Some(character) = self.characters.get(&written) {
            return *character;
        }
        let Some(next) = char::from_u32(UNKNOWN as u32 + 1 + self.written.len() as u32) else {
            return UNKNOWN;
        };
        self.written.push(written.clone());
        self.characters.insert(written, next);
        next
    }

    /// `text` with each unknown as it was written.
    pub fn show(&self, text: &str) -> String {
        if is_known(text) {
            return text.to_owned();
        }
        let mut shown = String::new();
        for character in text.chars() {
            match (character as usize).checked_sub(UNKNOWN as usize) {
                Some(number) => shown.push_str(self.written(number).unwrap_or("…")),
                None => shown.push(character),
            }
        }
        shown
    }

    fn written(&self, number: usize) -> Option<&str> {
        Some(self.written.get(number.checked_sub(1)?)?)
    }
}

/// A word for another script, in which the unknowns of this one have no names.
pub fn nameless(text: &str) -> String {
    text.replace(is_unknown, UNKNOWN.encode_utf8(&mut [0; 4]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_is_shown_as_it_was_written() {
        let mut unknowns = Unknowns::default();
        let (first, second) = (unknowns.stand_in("$1"), unknowns.stand_in("$(date)"));
        let text = format!("{first}/{second}/{UNKNOWN}");
        assert_eq!(unknowns.show(&text), "$1/$(date)/…");
        assert_eq!(unknowns.stand_in("$1"), first);
    }
}
