//! Turns Claude Code's permissions and hookify's rule files into `imported.toml`.
//!
//! Each *entry* has some *translations*, and the first that lints clean is taken. Rules are only
//! ever appended, so an edit by hand stays, and so does a rule whose entry has left the settings.

mod commands;
mod draft;
mod entries;
mod front_matter;
mod hookify;
mod linter;
mod paths;
mod permissions;
mod sample;

use std::path::{Path, PathBuf};

use self::draft::Translations;
pub use self::entries::{LOCAL_SETTINGS, SETTINGS};
use self::linter::Linter;
use super::workspace;
use crate::host::files;
use crate::host::project::{POLICIES, Project};
use crate::host::trust::{self, Trust};
use crate::rulebook::{Code, Diagnostic};
use crate::text::{as_clean, without_bom};

const FILE: &str = "imported.toml";
const MOST_BYTES: u64 = 8 << 20;
const HEADER: &str = "\
# From Claude Code's permissions and hookify's rules. Edit it freely: `qpolicy import` only appends.
# It would bring a deleted rule back, so turn one off with `enabled = false`.
";

/// What an import would do.
pub struct Plan {
    pub path: PathBuf,
    pub items: Vec<Item>,
    /// How many entries the user's private settings have. They don't belong in a shared file.
    pub private_entries: usize,
    /// The project is trusted, and a change of its rulebook ends that.
    pub is_trusted: bool,
    /// The file's new text, if it changes.
    text: Option<String>,
}

pub struct Item {
    pub title: String,
    pub fate: Fate,
    /// Its rules, if they are to be appended.
    toml: String,
}

pub enum Fate {
    Carried,
    Widened(&'static str),
    NotCarried(String),
    /// The file has its rule already.
    Present,
    /// The file has its rule, and that or the entry has been edited since.
    Differs {
        id: String,
    },
}

/// Whether a first import would find anything.
pub fn is_due(project: &Project) -> bool {
    !path_in(project).exists() && entries::all(&project.root).is_ok_and(|all| !all.is_empty())
}

fn path_in(project: &Project) -> PathBuf {
    let usual = project.root.join(POLICIES);
    project.named_folder.clone().unwrap_or(usual).join(FILE)
}

impl Plan {
    pub fn new(project: &Project) -> Result<Self, String> {
        let root = &project.root;
        let path = path_in(project);
        let mut names = project.sources.iter().map(|source| &source.document.name);
        let name = names.find(|name| Path::new(name).ends_with(FILE)).cloned();
        let name = name.unwrap_or_else(|| workspace::shown(&path, root));
        let (old, old_rules) = read(&path).map_err(|cause| format!("{name}: {cause}"))?;
        let linter = Linter::new(project, &name, without_bom(&old));
        let tool_fields = workspace::policy(project).whole.tables.list("tool-fields");

        let mut items = Vec::new();
        for entry in entries::all(root)? {
            let id = entry.id();
            let (fate, toml) = first_clean(entry.translations(root, &tool_fields), &id, &linter);
            let mut item = Item {
                title: entry.title(),
                fate,
                toml,
            };
            if let Some(old_rule) = old_rules.get(&id) {
                item.yield_to(old_rule, id);
            }
            items.push(item);
        }
        let start = if old.is_empty() {
            HEADER
        } else {
            without_bom(&old)
        };
        let added = clean_together(&mut items, start, &linter)?;
        let text = match old.as_str() {
            _ if added.is_empty() => None,
            "" => Some(format!("{HEADER}{added}")),
            _ if old.contains("\r\n") => Some(old + &added.replace('\n', "\r\n")),
            _ => Some(old + &added),
        };
        let private = entries::permissions_in(&root.join(LOCAL_SETTINGS));
        Ok(Self {
            path,
            items,
            private_entries: private.map_or(0, |entries| entries.len()),
            is_trusted: project.has_rulebook() && trust::of(project) == Trust::Trusted,
            text,
        })
    }

    pub fn changes_file(&self) -> bool {
        self.text.is_some()
    }

    pub fn apply(&self) -> Result<(), String> {
        let Some(text) = &self.text else {
            return Ok(());
        };
        files::write_atomically(&self.path, text)
            .map_err(|error| format!("{}: {error}", self.path.display()))
    }
}

impl Item {
    /// The file has a rule with this id already, and that one stays.
    fn yield_to(&mut self, old_rule: &toml::Value, id: String) {
        let is_same = rules_in(&self.toml).is_ok_and(|rules| rules.get(&id) == Some(old_rule));
        self.fate = if is_same {
            Fate::Present
        } else {
            Fate::Differs { id }
        };
        self.toml.clear();
    }
}

/// The file's text and its rules. One that is missing is empty.
fn read(path: &Path) -> Result<(String, toml::Table), String> {
    let text = files::read_utf8_or_empty(path, MOST_BYTES)?;
    let rules = rules_in(&text)?;
    Ok((text, rules))
}

fn rules_in(text: &str) -> Result<toml::Table, String> {
    let file = as_clean(text.to_owned()).parse::<toml::Table>();
    let mut file = file.map_err(|error| format!("it is not valid TOML: {}", error.message()))?;
    match file.remove("rule") {
        Some(toml::Value::Table(rules)) => Ok(rules),
        _ => Ok(toml::Table::new()),
    }
}

/// What becomes of an entry, and its rules as TOML.
fn first_clean(translations: Translations, id: &str, linter: &Linter) -> (Fate, String) {
    let mut cause = translations.as_ref().err().cloned();
    for translation in translations.unwrap_or_default() {
        let mut toml = String::new();
        for (rule, number) in translation.rules.iter().zip(1..) {
            toml.push('\n');
            toml += &match number {
                1 => rule.toml(id),
                _ => rule.toml(&format!("{id}-{number}")),
            };
        }
        let faults = linter.faults(&toml);
        let Some(fault) = faults.first() else {
            return (
                translation.widened.map_or(Fate::Carried, Fate::Widened),
                toml,
            );
        };
        cause.get_or_insert(describe(fault));
        // Other words for the same rule would only hide its clash with another.
        if matches!(
            fault.code,
            Code::ShadowedAsk | Code::ExpectFailed | Code::InsteadDenied
        ) {
            cause = Some(describe(fault));
            break;
        }
    }
    (Fate::NotCarried(cause.unwrap_or_default()), String::new())
}

/// The text to append to `start`. Rules that are sound alone can still clash, as an ask under a
/// deny does, and such an item is dropped.
fn clean_together(items: &mut [Item], start: &str, linter: &Linter) -> Result<String, String> {
    loop {
        let added = String::from_iter(items.iter().map(|item| item.toml.as_str()));
        let faults = linter.faults(&format!("{start}{added}"));
        let Some(first) = faults.first() else {
            return Ok(added);
        };
        let mut end = start.len();
        let mut has_dropped = false;
        for item in items.iter_mut() {
            let bytes = end..end + item.toml.len();
            end = bytes.end;
            let mut own = faults
                .iter()
                .filter(|fault| fault.document.name == linter.name);
            if let Some(fault) = own.find(|fault| bytes.contains(&fault.range.start)) {
                item.fate = Fate::NotCarried(describe(fault));
                item.toml.clear();
                has_dropped = true;
            }
        }
        if !has_dropped {
            let (file, line) = (&first.document.name, first.line());
            return Err(format!(
                "{file}:{line}: with the new rules, {}",
                describe(first)
            ));
        }
    }
}

fn describe(fault: &Diagnostic) -> String {
    format!("{} ({})", fault.message, fault.code.name())
}
