//! What an expression or a pipeline gives, as far as it is known.

use crate::text::path;
use crate::text::{UNKNOWN, is_unknown};

/// PowerShell hardly tells one item from a list of one, or `$null` from an empty list.
pub type Value = Vec<Item>;

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Item {
    /// An object of which nothing is known is a text that is one unknown.
    Text(String),
    Number(String),
    Switch(bool),
    /// No table is among its values, so that no value is deep.
    Table(Vec<(String, Value)>),
    /// An index into the interpreter's script blocks.
    Block(usize),
    Type(String),
    Files(Found),
}

/// What `Get-Item` or `Get-ChildItem` finds.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Found {
    pub path: String,
    pub glob: bool,
    /// Only some of what `path` stands for is meant, by a test that is not followed.
    pub is_narrowed: bool,
}

impl Found {
    /// One file or folder, whatever characters its name has.
    pub fn exactly(path: String) -> Self {
        Self {
            path,
            glob: false,
            is_narrowed: false,
        }
    }

    /// The path as a command's word. `Get-ChildItem | Where-Object { … }` is not all of `./*`.
    pub fn word(&self) -> String {
        let name = path::name(&self.path);
        match self.path.strip_suffix(name) {
            Some(folder) if self.is_narrowed && name == "*" => format!("{folder}{UNKNOWN}"),
            _ => self.path.clone(),
        }
    }
}

impl Item {
    pub fn unknown() -> Self {
        Self::Text(UNKNOWN.to_string())
    }

    /// As in a string.
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) | Self::Number(text) => text.clone(),
            Self::Switch(true) => "True".to_owned(),
            Self::Switch(false) => "False".to_owned(),
            Self::Files(found) => found.word(),
            Self::Table(_) | Self::Block(_) | Self::Type(_) => UNKNOWN.to_string(),
        }
    }

    /// Whether nothing at all is known of it.
    pub fn is_opaque(&self) -> bool {
        matches!(self, Self::Text(text) if !text.is_empty() && text.chars().all(is_unknown))
    }

    /// The same, of which some files may be left out.
    pub fn narrowed(mut self) -> Self {
        if let Self::Files(found) = &mut self {
            found.is_narrowed |= found.glob;
        }
        self
    }
}

pub fn text(text: impl Into<String>) -> Value {
    vec![Item::Text(text.into())]
}

pub fn unknown() -> Value {
    vec![Item::unknown()]
}

pub fn narrowed(value: Value) -> Value {
    value.into_iter().map(Item::narrowed).collect()
}

pub fn joined(value: &[Item], separator: &str) -> String {
    Vec::from_iter(value.iter().map(Item::text)).join(separator)
}

/// What a [`Value`] of one item does not show: `'a' + 'b'` is `'ab'`, and `@('a') + 'b'` has two items.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Single,
    List,
}

/// `left + right`, where `left` has this shape.
pub fn add(mut left: Value, right: Value, shape: Shape) -> Value {
    if shape == Shape::List {
        return [left, right].concat();
    }
    match (left.as_mut_slice(), right.as_slice()) {
        ([Item::Table(entries)], [Item::Table(more)]) => entries.extend_from_slice(more),
        // After `$count += 1` in a loop, it stays one unknown and does not grow by a `1` each pass.
        ([Item::Number(_)], _) => return unknown(),
        ([only], [Item::Number(_)]) if only.is_opaque() => return unknown(),
        ([only], _) => return text(only.text() + &joined(&right, " ")),
        _ => left.extend(right),
    }
    left
}

/// Whether it is true, if that is known.
pub fn truth(value: &[Item]) -> Option<bool> {
    match value {
        [] => Some(false),
        [Item::Switch(on)] => Some(*on),
        [Item::Number(number)] => Some(number != "0"),
        _ => None,
    }
}

/// Gives `key` a value, in place of any that it had.
pub fn set_entry(entries: &mut Vec<(String, Value)>, key: String, value: Value) {
    let flat = |item| match item {
        Item::Table(_) => Item::unknown(),
        other => other,
    };
    let value = value.into_iter().map(flat).collect();
    match entries
        .iter_mut()
        .find(|(own, _)| own.eq_ignore_ascii_case(&key))
    {
        Some(entry) => entry.1 = value,
        None => entries.push((key, value)),
    }
}

/// About what it costs to copy.
pub fn weight(value: &[Item]) -> usize {
    let of_item = |item: &Item| match item {
        Item::Text(text) | Item::Number(text) | Item::Type(text) => text.len(),
        Item::Files(found) => found.path.len(),
        Item::Table(entries) => entries
            .iter()
            .map(|(key, value)| 64 + key.len() + weight(value))
            .sum(),
        Item::Switch(_) | Item::Block(_) => 0,
    };
    value.iter().map(|item| 64 + of_item(item)).sum()
}
