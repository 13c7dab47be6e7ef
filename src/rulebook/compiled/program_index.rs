//! Two short forms of the programs that a rule names, by which a call passes over nearly every rule.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::programs::{pattern_names_program, plain_names};
use crate::rulebook::entries::hash;
use crate::rulebook::tables::Tables;
use crate::text::{first_word, glob};

/// Some programs, as one bit for the hash of each. Two sets with no bit in common have no program in
/// common, and so a call passes over nearly every rule in one step.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct ProgramSet(u64);

impl ProgramSet {
    const ALL: Self = Self(u64::MAX);
    /// It stands for whatever files have added to lists.
    pub const LISTED: Self = Self(1);

    pub fn of(program: &[u8]) -> Self {
        Self(2 << (hash(program) % 63))
    }

    /// Those that a pattern may be about.
    pub fn of_pattern(pattern: &str) -> Self {
        match plain_names(first_word(pattern)) {
            Some(names) => names.map(Self::of).collect(),
            None => Self::ALL,
        }
    }

    /// The same for one word of a built-in rule's `programs`.
    pub fn of_indexed(word: &str) -> Self {
        if word.starts_with('@') {
            Self::LISTED
        } else if word.contains('*') {
            Self::ALL
        } else {
            Self::of(word.as_bytes())
        }
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<Self> for ProgramSet {
    fn from_iter<I: IntoIterator<Item = Self>>(sets: I) -> Self {
        Self(sets.into_iter().fold(0, |all, set| all | set.0))
    }
}

/// The programs that the patterns of an indexed rule name.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct IndexedPrograms<'a> {
    /// Four bytes of hash for each name. Some rules have hundreds.
    hashes: &'a [u8],
    /// The other first words, such as globs and lists, with spaces between.
    others: &'a str,
}

/// What an [`IndexedPrograms`] borrows.
#[derive(Default)]
pub struct ProgramNames {
    hashes: Vec<u8>,
    others: String,
}

impl ProgramNames {
    /// Adds the first word of a team's pattern.
    pub fn add_written(&mut self, word: &str) {
        match plain_names(word) {
            Some(names) => names.for_each(|name| self.hashes.extend(hash(name).to_le_bytes())),
            None => self.others.extend([word, " "]),
        }
    }

    /// The names, globs and lists of a built-in rule, whose braces have been expanded.
    pub fn of_expanded(words: &BTreeSet<String>) -> Self {
        let mut names = Self::default();
        for word in words {
            if word.starts_with('@') || word.contains('*') {
                names.others.extend([word, " "]);
            } else {
                names.hashes.extend(hash(word.as_bytes()).to_le_bytes());
            }
        }
        names
    }

    pub fn indexed(&self) -> IndexedPrograms<'_> {
        IndexedPrograms {
            hashes: &self.hashes,
            others: &self.others,
        }
    }
}

impl IndexedPrograms<'_> {
    pub fn of_team_may_name(&self, program: &str, tables: &Tables) -> bool {
        let mut others = self.others.split_ascii_whitespace();
        self.has_name(program) || others.any(|word| pattern_names_program(word, program, tables))
    }

    /// What the built-in lists hold is among the names, so a list only counts for what files add.
    pub fn built_in_may_name(&self, program: &str, tables: &Tables) -> bool {
        let names_it = |word: &str| match word.starts_with('@') {
            true => tables.files_have_lists() && pattern_names_program(word, program, tables),
            false => glob::matches(word, program),
        };
        self.has_name(program) || self.others.split_ascii_whitespace().any(names_it)
    }

    fn has_name(&self, program: &str) -> bool {
        let wanted = hash(program.as_bytes()).to_le_bytes();
        self.hashes.as_chunks().0.contains(&wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_form_misses_a_program_that_a_pattern_names() {
        let tables = Tables::of("list.runners = ['npm run']");
        for word in ["npm", "./bin/NPM.exe", "{pnpm,npm}", "np*", "@runners"] {
            assert!(ProgramSet::of_pattern(word).meets(ProgramSet::of(b"npm")));
            let mut names = ProgramNames::default();
            names.add_written(word);
            assert!(names.indexed().of_team_may_name("npm", &tables), "{word}");
            assert!(!names.indexed().of_team_may_name("git", &tables), "{word}");
        }
    }
}
