//! Finds what a project has to import.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;
use sha2::{Digest, Sha256};

use super::draft::Translations;
use super::hookify;
use super::permissions::{self, List};
use crate::client::{self, settings::Settings};
use crate::host::files;

pub const SETTINGS: &str = ".claude/settings.json";
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";
const MOST_RULE_BYTES: u64 = 1 << 20;
/// Each entry is linted, which takes up to a few milliseconds.
const MOST_ENTRIES: usize = 2000;
const MOST_ID_WORDS: usize = 6;

pub enum Entry {
    Permission(List, Value),
    /// A rule file, by its name in `.claude`.
    Hookify(String),
}

/// The denials come first, and an entry that stands twice counts once.
pub fn all(root: &Path) -> Result<Vec<Entry>, String> {
    let mut entries = permissions_in(&root.join(SETTINGS))?;
    let children = root.join(".claude").read_dir().into_iter().flatten();
    let names = children.flatten().map(|child| child.file_name());
    let mut names = Vec::from_iter(names.map(|name| name.to_string_lossy().into_owned()));
    names.retain(|name| name.starts_with("hookify.") && name.ends_with(".local.md"));
    names.sort();
    entries.extend(names.into_iter().map(Entry::Hookify));
    Ok(entries)
}

pub fn permissions_in(path: &Path) -> Result<Vec<Entry>, String> {
    let settings = Settings::read(client::DEFAULT, path)?;
    let wrong = |key: &str, kind: &str| format!("{}: `{key}` is not {kind}", path.display());
    let permissions = match settings.permissions() {
        None | Some(Value::Null) => return Ok(Vec::new()),
        Some(Value::Object(permissions)) => permissions,
        Some(_) => return Err(wrong("permissions", "an object")),
    };
    let mut entries = Vec::new();
    for list in [List::Deny, List::Ask] {
        let items = match permissions.get(list.word()) {
            None | Some(Value::Null) => continue,
            Some(Value::Array(items)) => items,
            Some(_) => return Err(wrong(&format!("permissions.{}", list.word()), "an array")),
        };
        if items.len() > MOST_ENTRIES {
            let key = format!("permissions.{}", list.word());
            return Err(wrong(&key, "within the limit of 2,000 entries"));
        }
        let mut seen = HashSet::new();
        for item in items {
            if seen.insert(item) {
                entries.push(Entry::Permission(list, item.clone()));
            }
        }
    }
    Ok(entries)
}

impl Entry {
    /// Such as `deny Bash(rm:*)`.
    pub fn title(&self) -> String {
        match self {
            Self::Permission(list, Value::String(text)) => format!("{} {text}", list.word()),
            Self::Permission(list, other) => format!("{} {other}", list.word()),
            Self::Hookify(name) => name.clone(),
        }
    }

    /// The id of its first rule. It is the same in every run, and the digest tells `rm -rf /` from
    /// `rm -rf ~`.
    pub fn id(&self) -> String {
        let title = self.title();
        let words = title.trim_end_matches(".local.md");
        let words = words.split(|character: char| !character.is_ascii_alphanumeric());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()).take(MOST_ID_WORDS));
        let digest = Sha256::digest(&title);
        let digest = String::from_iter(digest.iter().take(3).map(|byte| format!("{byte:02x}")));
        format!("imported-{}-{digest}", words.join("-").to_lowercase())
    }

    pub fn translations(&self, root: &Path, tool_fields: &[String]) -> Translations {
        match self {
            Self::Permission(list, Value::String(text)) => {
                permissions::translations(text, *list, tool_fields)
            }
            Self::Permission(..) => Err("it is not a string".into()),
            Self::Hookify(name) => {
                let text = files::read_utf8(&root.join(".claude").join(name), MOST_RULE_BYTES);
                hookify::translations(&text.map_err(|error| format!("it can't be read: {error}"))?)
            }
        }
    }
}
