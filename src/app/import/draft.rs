//! Rules that are not yet checked or named, and their TOML.

use toml_edit::{Array, InlineTable, Value};

use crate::rulebook::Decision;
use crate::rulebook::compiled::Template;
use crate::text::glob;

/// The keys of one rule, in the order in which they are written.
#[derive(Clone, Default)]
pub struct Draft(Vec<(String, Value)>);

/// The rules that together say what one entry said.
pub struct Translation {
    pub rules: Vec<Draft>,
    /// How they catch more than the entry did, if they do.
    pub widened: Option<&'static str>,
}

/// The ways to say an entry, the best first, or why there is none.
pub type Translations = Result<Vec<Translation>, String>;

impl Draft {
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.push((key.to_owned(), value.into()));
        self
    }

    pub fn with_all<S: AsRef<str>>(self, key: &str, items: &[S]) -> Self {
        match items {
            [only] => self.with(key, only.as_ref()),
            _ => self.with(key, Array::from_iter(items.iter().map(AsRef::as_ref))),
        }
    }

    pub fn with_example(self, example: impl Into<Value>) -> Self {
        self.with("match", Array::from_iter([example.into()]))
    }

    pub fn with_verdict(self, decision: Decision, message: &str) -> Self {
        self.with("decision", decision.word())
            .with("message", without_slots(message))
    }

    pub fn toml(&self, id: &str) -> String {
        let mut text = format!("[rule.{id}]\n");
        for (key, value) in &self.0 {
            text += &format!("{key} = {value}\n");
        }
        text
    }
}

impl From<Draft> for Translation {
    fn from(rule: Draft) -> Self {
        Self {
            rules: vec![rule],
            widened: None,
        }
    }
}

/// An example that is a call of a tool.
pub fn call(tool: &str, input: &[(&str, &str)]) -> InlineTable {
    let mut example = InlineTable::from_iter([("tool", tool)]);
    if !input.is_empty() {
        let input = InlineTable::from_iter(input.iter().copied());
        example.insert("input", input.into());
    }
    example
}

/// The glob for a text in which only `*` is special. In front, `!` would exclude and `@` would
/// name a list.
pub fn star_glob(text: &str) -> String {
    let glob = Vec::from_iter(text.split('*').map(glob::escape)).join("*");
    if glob.starts_with(['!', '@']) {
        return format!("\\{glob}");
    }
    glob
}

/// A message would fill in `{file}`, and leaves `{ file }` as it is.
fn without_slots(message: &str) -> String {
    let spaced = |piece: &str| {
        Template::slots_of(piece).next()?;
        let (text, name) = piece.strip_suffix('}')?.rsplit_once('{')?;
        Some(format!("{text}{{ {name} }}"))
    };
    let pieces = message.split_inclusive('}');
    String::from_iter(pieces.map(|piece| spaced(piece).unwrap_or_else(|| piece.to_owned())))
}
