//! The `[fact]` tables.

use super::{Tables, list_name};
use crate::rulebook::source::Layer;
use crate::rulebook::written::Fact;

impl Tables {
    /// A declared fact. The last declaration counts.
    pub fn fact(&self, name: &str) -> Option<Fact> {
        for source in self.sources.iter().rev() {
            if let Some(mut fact) = source.file.fact.get(name).cloned() {
                let words = fact.run.iter_mut().map(|argv| &mut argv.0);
                for items in words.chain(fact.file.iter_mut().map(|files| &mut files.0)) {
                    *items = self.splice_known(items, source.layer);
                }
                return Some(fact);
            }
        }
        self.index.fact(name)
    }

    /// Splices in the lists that `layer` knows. Any other `@name` is text, and stays so even if an
    /// untrusted project below declares such a list.
    fn splice_known(&self, items: &[String], layer: Layer) -> Vec<String> {
        let is_known = |name: &str| {
            let mut sources = self.sources.iter().filter(|source| source.layer <= layer);
            sources.any(|source| source.file.list.contains_key(name))
                || self.index.list_names().any(|list| list == name)
        };
        let spliced = items.iter().flat_map(|item| match list_name(item) {
            Some(name) if is_known(name) => self.splice(&[item]),
            _ => vec![item.clone()],
        });
        spliced.collect()
    }

    /// The layer whose declaration of a fact counts.
    pub fn layer_of_fact(&self, name: &str) -> Layer {
        let mut sources = self.sources.iter();
        let last = sources.rfind(|source| source.file.fact.contains_key(name));
        last.map_or(Layer::BuiltIn, |source| source.layer)
    }

    pub fn fact_names(&self) -> impl Iterator<Item = &str> {
        let in_files = self.files().flat_map(|file| file.fact.keys());
        self.index.fact_names().chain(in_files.map(String::as_str))
    }
}
