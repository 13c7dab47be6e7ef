//! `[list]`, and the `@name` by which an array brings a list in.

use std::collections::BTreeSet;

use super::{Tables, is_mcp};
use crate::rulebook::source::Span;
use crate::text::braces;

/// The list that an item such as `@vital` names. `@scope/package` is text.
pub fn list_name(item: &str) -> Option<&str> {
    let name = item.strip_prefix('@')?;
    let is_name = name.starts_with(char::is_alphabetic)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c));
    is_name.then_some(name)
}

impl Tables {
    /// A list's own items, in the order of the layers.
    pub fn list(&self, name: &str) -> Vec<String> {
        let mut all = self.index.list(name);
        for items in self.files().filter_map(|file| file.list.get(name)) {
            all.extend_from_slice(items);
        }
        all
    }

    pub fn list_names(&self) -> impl Iterator<Item = &str> {
        let in_files = self.files().flat_map(|file| file.list.keys());
        self.index.list_names().chain(in_files.map(String::as_str))
    }

    /// Whether a file adds to any list, which the index of the built-in rules could not foresee.
    pub fn files_have_lists(&self) -> bool {
        self.files().any(|file| !file.list.is_empty())
    }

    /// The same for a list of MCP tools.
    pub fn files_add_to_mcp_lists(&self) -> bool {
        let mut names = self.files().flat_map(|file| file.list.keys());
        names.any(|name| {
            let items = self.splice(&[format!("@{name}")]);
            items.iter().any(|item| is_mcp(item))
        })
    }

    /// `items`, with each `@list` replaced by what is on it.
    pub fn splice(&self, items: &[impl AsRef<str>]) -> Vec<String> {
        self.splice_noting(items, &mut BTreeSet::new())
    }

    /// `items`, with their lists spliced in and their braces expanded.
    pub fn spell_out(&self, items: &[impl AsRef<str>]) -> Vec<String> {
        let items = self.splice(items);
        let choices = items.iter().filter_map(|item| braces::expand_glob(item));
        choices.flatten().collect()
    }

    /// The names of the lists that `items` bring in, directly or through other lists.
    pub fn lists_used_by(&self, items: &[impl AsRef<str>]) -> BTreeSet<String> {
        let mut used = BTreeSet::new();
        self.splice_noting(items, &mut used);
        used
    }

    fn splice_noting(&self, items: &[impl AsRef<str>], used: &mut BTreeSet<String>) -> Vec<String> {
        let mut spliced = Vec::new();
        let mut done = BTreeSet::new();
        // A stack and not recursion, since a file can chain any number of lists.
        let mut pending = Vec::from_iter(items.iter().rev().map(|item| item.as_ref().to_owned()));
        while let Some(item) = pending.pop() {
            // `!@generated` excludes each item of that list.
            let (sign, reference) = match item.strip_prefix('!') {
                Some(reference) => ("!", reference),
                None => ("", item.as_str()),
            };
            let Some(name) = list_name(reference) else {
                spliced.push(item);
                continue;
            };
            // Each list is included once and excluded once, so a cycle ends.
            used.insert(name.to_owned());
            if done.insert(item.clone()) {
                for mut listed in self.list(name).into_iter().rev() {
                    listed.insert_str(0, sign);
                    pending.push(listed);
                }
            }
        }
        spliced
    }

    /// Where a file put `item` on some list.
    pub fn span_of_listed(&self, item: &str) -> Option<Span> {
        for source in &self.sources {
            for (name, items) in &source.file.list {
                if items.iter().any(|other| other == item) {
                    return Some(source.span("list").at(name).at(item));
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_spliced_in_order_and_a_cycle_ends() {
        let tables = Tables::of("[list]\na = ['1', '@b', '3']\nb = ['2', '@a']");
        assert_eq!(tables.splice(&["@a", "@x/y"]), ["1", "2", "3", "@x/y"]);
        assert_eq!(tables.splice(&["!@a"]), ["!1", "!2", "!3"]);
    }
}
