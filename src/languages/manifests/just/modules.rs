//! A justfile with all that it imports, and with its modules. After `mod db`, the recipe `drop` in
//! `db.just` is called `db::drop`.

use std::collections::{BTreeMap, BTreeSet};

use super::NAMES;
use super::justfile::{Justfile, ModuleLine, Recipe};
use crate::languages::manifests::{Disk, Limit, MOST_FILES};
use crate::text::path::FullPath;

pub const SEPARATOR: &str = "::";
/// A module may name its own file, and is then read again and again.
const MOST_BYTES: usize = 4 << 20;

/// It has recipes, aliases and variables of its own.
pub struct Module {
    /// What the full names of its recipes start with, such as `db::`. The justfile's own is empty.
    pub prefix: String,
    /// Where its recipes run.
    pub folder: FullPath,
    pub justfile: Justfile,
}

/// By their prefixes.
pub struct Modules(BTreeMap<String, Module>);

impl Modules {
    pub fn read(file: FullPath, text: String, disk: &dyn Disk) -> Self {
        let mut reader = Reader {
            disk,
            files: 0,
            bytes: 0,
        };
        let mut modules = BTreeMap::new();
        let mut waiting = vec![(String::new(), file, text)];
        while let Some((prefix, file, text)) = waiting.pop() {
            let justfile = reader.with_imports(&file, &text);
            for line in &justfile.modules {
                if let Some((file, text)) = reader.first_of(&places_of(line)) {
                    waiting.push(([&prefix, &line.name, SEPARATOR].concat(), file, text));
                }
            }
            let module = Module {
                prefix: prefix.clone(),
                folder: file.parent(),
                justfile,
            };
            modules.insert(prefix, module);
        }
        Self(modules)
    }

    pub fn with_prefix(&self, prefix: &str) -> Option<&Module> {
        self.0.get(prefix)
    }

    /// The recipe that a full name or an alias stands for, with its module and its own name.
    pub fn recipe(&self, full_name: &str) -> Option<(&Module, &str, &Recipe)> {
        let (prefix, name) = split(full_name);
        let target = self.0.get(prefix)?.justfile.aliases.get(name);
        let full_name = [prefix, target.map_or(name, String::as_str)].concat();
        let (prefix, name) = split(&full_name);
        let module = self.0.get(prefix)?;
        let (name, recipe) = module.justfile.recipes.get_key_value(name)?;
        Some((module, name, recipe))
    }

    /// As `just db::name=shop` does.
    pub fn assign(&mut self, full_name: &str, value: &str) {
        let (prefix, name) = split(full_name);
        if let Some(module) = self.0.get_mut(prefix) {
            let variables = &mut module.justfile.variables;
            variables.insert(name.to_owned(), format!("'{value}'"));
        }
    }
}

/// `db::drop` is `db::` and `drop`.
fn split(full_name: &str) -> (&str, &str) {
    let start = full_name.rfind(SEPARATOR).map(|at| at + SEPARATOR.len());
    let parts = start.and_then(|start| full_name.split_at_checked(start));
    parts.unwrap_or(("", full_name))
}

/// The files in which just looks for a module.
fn places_of(line: &ModuleLine) -> Vec<FullPath> {
    let (file, folder) = match &line.path {
        Some(path) => (path.clone(), path),
        None => (format!("{}.just", line.name), &line.name),
    };
    let folder = line.declared_in.join(folder);
    let mut places = vec![line.declared_in.join(&file), folder.join("mod.just")];
    places.extend(NAMES.map(|name| folder.join(name)));
    places
}

/// Counts what has been read against the limits.
struct Reader<'a> {
    disk: &'a dyn Disk,
    files: usize,
    bytes: usize,
}

impl Reader<'_> {
    fn with_imports(&mut self, file: &FullPath, text: &str) -> Justfile {
        let mut justfile = Justfile::default();
        justfile.read(file, text);
        let mut seen = BTreeSet::from([file.clone()]);
        while let Some(import) = justfile.imports.pop() {
            if seen.insert(import.clone())
                && let Some((file, text)) = self.first_of(&[import])
            {
                justfile.read(&file, &text);
            }
        }
        justfile
    }

    fn first_of(&mut self, places: &[FullPath]) -> Option<(FullPath, String)> {
        self.files += 1;
        // By now enough have been named, and each takes some system calls to find.
        if self.files > 2 * MOST_FILES {
            return None;
        }
        if self.files > MOST_FILES || self.bytes > MOST_BYTES {
            let found = places.iter().flat_map(|one| self.disk.files_matching(one));
            for file in found.take(1) {
                self.disk.leave_out(&file, Limit::Files);
            }
            return None;
        }
        let read = |file: &FullPath| Some((file.clone(), self.disk.read(file)?));
        let (file, text) = places.iter().find_map(read)?;
        self.bytes += text.len();
        Some((file, text))
    }
}
