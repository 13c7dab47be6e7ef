//! From a file's bytes to its written form.

use std::rc::Rc;

use super::diagnostic::{Code, Diagnostic, Fault};
use super::document::{Document, Span};
use super::layer::Layer;
use super::recover::{Recovered, Status, recover};
use super::requires;
use crate::rulebook::index::RuleEntry;
use crate::rulebook::written::File;
use crate::text::path::FullPath;
use crate::text::strings::Strings;
use crate::text::{as_clean, path};

pub const MOST_BYTES: u64 = 8 << 20;

/// One rulebook file, as far as it could be read.
#[derive(Clone, Debug)]
pub struct Source {
    pub document: Rc<Document>,
    pub layer: Layer,
    pub file: File,
    /// The rules that are left out of `file`, if it was decoded from its prepared form.
    pub indexed: Rc<Vec<RuleEntry<'static>>>,
    /// What went wrong in reading it. `verify` finds the rest.
    pub diagnostics: Vec<Diagnostic>,
    /// How many `include`s lead to it, by the longest way. The deepest files are laid first.
    pub depth: usize,
    /// Where its `include` takes files from.
    pub included: Vec<IncludedPaths>,
    /// The `within` of the files that include it. Each must hold.
    pub inherited_within: Vec<Strings>,
    /// The ids of its amendments whose `until` has passed. They are no longer in `file`.
    pub ended_amendments: Vec<String>,
    status: Status,
    damaged: Vec<(String, String)>,
}

/// The files that a glob matches below a folder, also those that are yet to be made.
#[derive(Clone, Debug)]
pub struct IncludedPaths {
    pub folder: FullPath,
    pub glob: String,
}

impl Source {
    /// Reads a file's bytes, or records why they could not be had.
    pub fn read(name: &str, layer: Layer, bytes: Result<Vec<u8>, String>) -> Self {
        Self::read_with(name, layer, bytes, |document| Self::parse(document, layer))
    }

    /// The same, with `load` in the place of [`Self::parse`].
    pub fn read_with(
        name: &str,
        layer: Layer,
        bytes: Result<Vec<u8>, String>,
        load: impl FnOnce(Rc<Document>) -> Self,
    ) -> Self {
        match text_of(bytes) {
            Ok(text) => load(Document::new(name, text)),
            Err(fault) => {
                let mut source = Self::parse(Document::new(name, ""), layer);
                source.diagnostics.push(fault.at(&source.document.top()));
                source
            }
        }
    }

    pub fn parse(document: Rc<Document>, layer: Layer) -> Self {
        let mut read = match toml::from_str(&document.text) {
            Ok(file) => Recovered::sound(file),
            Err(_) => recover(&document),
        };
        if let Some(fault) = read.file.requires.as_deref().and_then(requires::fault) {
            if fault.code == Code::NeedsNewer {
                read.diagnostics.retain(|one| one.code == Code::Syntax);
            }
            read.diagnostics
                .push(fault.at(&document.top().at("requires")));
        }
        Self::new(document, layer, read)
    }

    pub fn prepared(
        document: Rc<Document>,
        layer: Layer,
        rest: File,
        indexed: Vec<RuleEntry<'static>>,
    ) -> Self {
        Self {
            indexed: Rc::new(indexed),
            ..Self::new(document, layer, Recovered::sound(rest))
        }
    }

    fn new(document: Rc<Document>, layer: Layer, read: Recovered) -> Self {
        Self {
            indexed: Rc::default(),
            depth: 0,
            ended_amendments: Vec::new(),
            inherited_within: Vec::new(),
            included: Vec::new(),
            document,
            layer,
            file: read.file,
            diagnostics: read.diagnostics,
            status: read.status,
            damaged: read.damaged,
        }
    }

    /// The same file, as if it said only what `reduce` leaves of it.
    pub fn reduced_by(mut self, reduce: impl FnOnce(&File) -> File) -> Self {
        for entry in std::mem::take(&mut self.indexed).iter() {
            let rule = Rc::new(entry.body.written());
            self.file.rule.insert(entry.head.id.to_owned(), rule);
        }
        let file = reduce(&self.file);
        Self { file, ..self }
    }

    /// The ids of its `[rule]` tables.
    pub fn rule_ids(&self) -> impl Iterator<Item = &str> {
        let indexed = self.indexed.iter().map(|entry| entry.head.id);
        self.file.rule.keys().map(String::as_str).chain(indexed)
    }

    pub fn has_rule(&self, id: &str) -> bool {
        self.file.rule.contains_key(id) || self.has_indexed(id)
    }

    pub fn has_indexed(&self, id: &str) -> bool {
        let found = self
            .indexed
            .binary_search_by_key(&id, |entry| entry.head.id);
        found.is_ok()
    }

    /// Whether what is sound in it takes effect.
    pub fn applies(&self) -> bool {
        self.status == Status::Rulebook
    }

    /// Whether it is written for a newer qpolicy, so that what looks like a fault may be none.
    pub fn needs_newer(&self) -> bool {
        let mut diagnostics = self.diagnostics.iter();
        diagnostics.any(|one| one.code == Code::NeedsNewer)
    }

    /// Whether it is laid over the rules in the same step as `other`, so that neither overrides.
    pub fn is_peer_of(&self, other: &Self) -> bool {
        self.layer == other.layer && self.depth == other.depth
    }

    /// Each `within` that confines all its rules.
    pub fn confinements(&self) -> impl Iterator<Item = &Strings> {
        self.inherited_within.iter().chain(&self.file.within)
    }

    pub fn is_confined(&self) -> bool {
        self.confinements().next().is_some()
    }

    /// Whether it belongs to another tool.
    pub fn is_foreign(&self) -> bool {
        self.status == Status::Foreign
    }

    /// Whether it holds nothing but comments and blank lines.
    pub fn is_blank(&self) -> bool {
        let mut lines = self.document.text.lines().map(str::trim_start);
        self.diagnostics.is_empty() && lines.all(|line| line.is_empty() || line.starts_with('#'))
    }

    /// Whether a key of the table `[KIND.NAME]` was dropped. Such a rule or amendment is checked
    /// but never applied, because without that key it could match too much.
    pub fn is_damaged(&self, kind: &str, name: &str) -> bool {
        self.damaged
            .iter()
            .any(|table| table.0 == kind && table.1 == name)
    }

    /// The file's stem, by which `enable` and `disable` name all its rules.
    pub fn pack(&self) -> &str {
        let name = path::name(&self.document.name);
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// Where a top-level key is.
    pub fn span(&self, key: &str) -> Span {
        self.document.top().at(key)
    }
}

fn text_of(bytes: Result<Vec<u8>, String>) -> Result<String, Fault> {
    let bytes = bytes.map_err(|cause| {
        Fault::new(
            Code::UnreadableFile,
            format!("the file can't be read: {cause}"),
            "check that it exists and that you may read it",
        )
    })?;
    match String::from_utf8(bytes) {
        Ok(text) if text.len() as u64 > MOST_BYTES => Err(Fault::new(
            Code::TooLarge,
            "the file is over the limit of 8 MiB",
            "split it",
        )),
        // UTF-16 without a byte order mark is valid UTF-8, with a NUL beside each letter.
        Ok(text) if !text.contains('\0') => Ok(as_clean(text)),
        _ => Err(Fault::new(
            Code::NotUtf8,
            "the file is not UTF-8 text",
            "save it as UTF-8, not as UTF-16 or in a code page",
        )),
    }
}
