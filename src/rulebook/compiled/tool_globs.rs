//! The globs of a rule's `tool`.
//!
//! The `mcp` pack has a few dozen, whose braces stand for thousands. So the braces of a glob are
//! expanded only for a tool that has a chance of matching it.

use std::cell::OnceCell;

use super::globs::Globs;
use crate::text::{braces, glob};

/// Over [tool keys](crate::rulebook::tool_key).
#[derive(Debug)]
pub struct ToolGlobs(Globs<ToolGlob>);

#[derive(Debug)]
struct ToolGlob {
    written: String,
    choices: OnceCell<Vec<String>>,
}

impl ToolGlobs {
    pub fn new(keys: impl IntoIterator<Item = String>) -> Self {
        Self(Globs::read_each(keys, |written, globs| {
            globs.push(ToolGlob {
                written: written.to_owned(),
                choices: OnceCell::new(),
            });
        }))
    }

    /// With their braces expanded.
    pub fn included(&self) -> impl Iterator<Item = &String> {
        self.0.included().flat_map(ToolGlob::choices)
    }

    /// Matches one tool that has several keys.
    pub fn matches_one_of(&self, keys: &[String]) -> bool {
        let matches = |glob: &ToolGlob| keys.iter().any(|key| glob.matches(key));
        self.0.select(matches, matches)
    }
}

impl ToolGlob {
    fn choices(&self) -> &[String] {
        self.choices
            .get_or_init(|| braces::expand_glob(&self.written).unwrap_or_default())
    }

    fn matches(&self, key: &str) -> bool {
        if !self.written.contains('{') {
            return glob::matches(&self.written, key);
        }
        has_a_chance(&self.written, key) && self.choices().iter().any(|one| glob::matches(one, key))
    }
}

/// `*{delete,drop}_{row,table}` has none unless `text` holds a word from each pair of braces.
fn has_a_chance(glob: &str, text: &str) -> bool {
    let is_nested = glob.split('{').skip(1).any(|rest| !rest.contains('}'));
    if is_nested || glob.contains(['\\', '[']) || glob.contains("..") {
        return true;
    }
    let is_in_text = |choice: &str| choice.split(['*', '?']).all(|piece| text.contains(piece));
    let mut parts = glob.split(['{', '}']);
    parts.all(|part| part.split(',').any(is_in_text))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn braces_stay_as_they_are_for_a_tool_that_has_none_of_their_words() {
        let globs = ToolGlobs::new(["mcp__*__{,*_}{delete,drop}*".to_owned()]);
        let is_expanded = || globs.0.included().any(|one| one.choices.get().is_some());
        assert!(!globs.matches_one_of(&["mcp__db__list_tables".to_owned()]));
        assert!(!is_expanded());
        assert!(globs.matches_one_of(&["mcp__db__drop_table".to_owned()]));
        assert!(is_expanded());
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(20_000))]
        #[test]
        fn whatever_matches_had_a_chance(glob in "[ab*?{{}},,]{0,9}", text in "[ab,]{0,3}") {
            let choices = braces::expand_glob(&glob).unwrap();
            let matches = choices.iter().any(|one| glob::matches(one, &text));
            prop_assert!(!matches || has_a_chance(&glob, &text));
        }
    }
}
