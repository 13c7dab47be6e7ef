//! The other names of programs and subcommands. All names of one thing lead to its *usual* name:
//! `npm i` to `npm install`, `docker rm` to `docker container rm`, and `python3` to `python`.

use std::collections::BTreeMap;

use crate::text::strings::Strings;
use crate::text::{first_word, glob};

/// The alias of a subcommand that may be left out, as `run` is in `pnpm lint`.
pub const ANY_OTHER_WORD: &str = "*";

/// A table's `aliases`. Both kinds of name leave out the table's own.
#[derive(Debug, Default)]
pub struct Aliases(Vec<Alias>);

#[derive(Debug)]
pub struct Alias {
    pub usual: String,
    /// Globs.
    pub others: Vec<String>,
}

impl Aliases {
    /// Takes the other names of each usual one.
    pub fn new(written: BTreeMap<String, Strings>) -> Self {
        let aliases = written.into_iter().map(|(usual, others)| Alias {
            usual,
            others: others.0,
        });
        Self(aliases.collect())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Alias> {
        self.0.iter()
    }

    pub fn usual(&self, name: &str) -> Option<&str> {
        // A wildcard stays within its word, or `pu*` would take `pub shop` for one name.
        let spaces = |text: &str| text.matches(' ').count();
        let is_it = |other: &String| {
            glob::matches(other, name) && other != ANY_OTHER_WORD && spaces(other) == spaces(name)
        };
        let alias = self.0.iter().find(|alias| alias.others.iter().any(is_it))?;
        Some(&alias.usual)
    }

    /// The subcommand that is meant when the first operand is none.
    pub(super) fn left_out(&self) -> Option<&str> {
        let mut aliases = self.0.iter();
        let alias = aliases.find(|alias| alias.others.iter().any(|name| name == ANY_OTHER_WORD))?;
        Some(&alias.usual)
    }

    /// The first words of all names of the things that have a name which starts with `word`.
    pub fn first_words_like<'a>(&'a self, word: &'a str) -> impl Iterator<Item = &'a str> {
        let aliases = self.0.iter();
        aliases
            .filter(move |alias| alias.has_first_word(word))
            .flat_map(Alias::first_words)
    }
}

impl Alias {
    fn names(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.usual).chain(&self.others)
    }

    fn first_words(&self) -> impl Iterator<Item = &str> {
        self.names().map(|name| first_word(name))
    }

    pub fn has_first_word(&self, word: &str) -> bool {
        self.names()
            .any(|name| glob::may_start_alike(name, word) && glob::matches(first_word(name), word))
    }
}
