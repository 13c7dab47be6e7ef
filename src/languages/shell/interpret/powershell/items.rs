//! The cmdlets that read, write and delete files.
//!
//! Their paths may be named, positional or piped in, in any order. Here they become operands, the
//! destination last, and the cmdlet's grammar says the rest.

use super::super::budget::STEP;
use super::super::state::{Outcome, State};
use super::super::walker::Walked;
use super::calls::Cmdlet;
use super::finding::{Wildcards, as_found, in_full, selection};
use super::{PowerShell, Ran, cmdlets};
use crate::languages::analysis::{Access, Arg, Mode};
use crate::languages::powershell::binding::{self, Entry, PATH};
use crate::languages::powershell::paths::{self, Speller, Store};
use crate::languages::powershell::value::{self, Found, Item, Value};
use crate::rulebook::program::{Files, Grammar};
use crate::text::{UNKNOWN, glob};

/// The parameter that a cmdlet's other positional value belongs to.
const POSITIONAL: [(&str, &str); 6] = [
    ("set-content", "-Value"),
    ("add-content", "-Value"),
    ("out-file", "-Encoding"),
    ("export-csv", "-Delimiter"),
    ("expand-archive", "-DestinationPath"),
    ("compress-archive", "-DestinationPath"),
];

/// Whether a cmdlet's operands are paths.
pub fn takes_paths(grammar: &Grammar) -> bool {
    let mut selectors = grammar
        .files()
        .into_iter()
        .flat_map(|(_, selectors)| selectors);
    selectors.any(|selector| !matches!(selector.target, Files::ValueOf(_)))
}

/// Whether its last path is where a copy or a move goes.
pub fn takes_destination(grammar: &Grammar) -> bool {
    let mut selectors = grammar.overwrites.iter();
    selectors.any(|selector| selector.target == Files::Destination)
}

/// The paths that a cmdlet was given, taken out of its other arguments.
struct Operands {
    found: Vec<Found>,
    /// Where among the other arguments they stood.
    at: usize,
    /// The parameter that they came after, such as `-LiteralPath`.
    parameter: Option<String>,
    /// The words that say where a copy or a move goes.
    destination: Vec<Arg>,
}

impl Operands {
    fn held_by(&self, store: Store) -> Vec<&Found> {
        let all = self.found.iter();
        all.filter(|one| paths::store_of(&one.path) == store)
            .collect()
    }

    /// The words of a command called `name` that does to `paths` what `cmdlet` does.
    fn words(&self, name: &str, cmdlet: &Cmdlet, paths: &[&Found], speller: &Speller) -> Vec<Arg> {
        let entries = &cmdlet.bound.entries;
        let (before, after) = entries.split_at(self.at.min(entries.len()));
        let mut words = cmdlets::words(name, before, speller);
        words.extend(self.parameter.iter().map(Arg::literal));
        words.extend(paths.iter().map(|one| Arg {
            text: one.path.clone(),
            glob: one.glob,
        }));
        words.extend(self.destination.iter().cloned());
        words.extend(cmdlets::words(name, after, speller).into_iter().skip(1));
        words
    }
}

impl PowerShell<'_, '_> {
    pub fn item_cmdlet(
        &mut self,
        mut cmdlet: Cmdlet,
        grammar: &Grammar,
        mut state: State,
    ) -> Walked<Ran> {
        let speller = self.walker.speller(&mut state);
        let arguments = Vec::from_iter(cmdlet.bound.values().cloned());
        self.call_blocks_among(&arguments, cmdlet.piped.as_ref(), &state)?;
        if cmdlet.name == "select-string" {
            self.name_positional(&mut cmdlet, "-Pattern");
        }
        let operands = self.take_operands(&mut cmdlet, grammar, &speller)?;
        if !grammar.deletes.is_empty() {
            self.recurse_as_listed(&mut cmdlet, &operands.found);
        }
        self.run_outside_files(&cmdlet, grammar, &operands, &speller, &mut state)?;

        let files = operands.held_by(Store::Files);
        // `Remove-Item a, b` is one command, but a cmdlet that takes one path is one for each.
        let groups = match files.len() {
            0 if operands.found.is_empty() => vec![&files[..]],
            all => Vec::from_iter(files.chunks(if grammar.paths { all.max(1) } else { 1 })),
        };
        let (mut outcome, mut words) = (Outcome::either(state.clone()), Vec::new());
        for group in groups {
            words = operands.words(&cmdlet.typed, &cmdlet, group, &speller);
            outcome = self.run_on_files(&cmdlet, &words, group, state.clone())?;
        }
        Ok(match (cmdlet.name.as_str(), cmdlet.piped) {
            ("tee-object", Some(value)) => Ran { outcome, value },
            ("new-item", _) => Ran {
                outcome,
                value: files.iter().map(|one| in_full(one, &speller)).collect(),
            },
            _ => self.printed_by(&words, outcome),
        })
    }

    /// `Get-ChildItem -Recurse | Remove-Item` reaches as deep as `Remove-Item -Recurse` does.
    fn recurse_as_listed(&self, cmdlet: &mut Cmdlet, found: &[Found]) {
        let is_deep = |one: &Found| !one.is_narrowed && one.path.ends_with("/**/*");
        if found.iter().any(is_deep) && !cmdlet.bound.has(&["-Recurse"]) {
            let name = binding::read_parameter(&cmdlet.name, "-Recurse", self.walker.grammars);
            cmdlet.bound.entries.push(Entry {
                name: Some(name),
                value: None,
            });
        }
    }

    /// Records what is done to the paths that name no file, such as `Env:A` and `HKCU:\Software`.
    fn run_outside_files(
        &mut self,
        cmdlet: &Cmdlet,
        grammar: &Grammar,
        operands: &Operands,
        speller: &Speller,
        state: &mut State,
    ) -> Walked<()> {
        let grammars = self.walker.grammars;
        // The alias is spelt out, or `rm Env:A` would meet the rules on `rm`.
        for one in operands.held_by(Store::Session) {
            let words = operands.words(&cmdlet.name, cmdlet, &[one], speller);
            self.walker.record_command(&words, grammars, state)?;
            self.change_session(cmdlet, grammar, &one.path, state)?;
        }
        let deletes = !grammar.deletes.is_empty() && !cmdlet.bound.has(&["-WhatIf", "-wi"]);
        for one in operands.held_by(Store::Registry) {
            let words = if deletes {
                ["reg", "delete", &one.path].map(Arg::literal).to_vec()
            } else {
                operands.words(&cmdlet.name, cmdlet, &[one], speller)
            };
            self.walker.record_command(&words, grammars, state)?;
        }
        Ok(())
    }

    fn take_operands(
        &mut self,
        cmdlet: &mut Cmdlet,
        grammar: &Grammar,
        speller: &Speller,
    ) -> Walked<Operands> {
        let bound = &cmdlet.bound;
        let (wildcards, at) = (Wildcards::of(bound), bound.position(PATH));
        let parameter = at.and_then(|at| Some(bound.entries.get(at)?.name.as_ref()?.name.clone()));
        let items = self.take_paths(cmdlet, grammar);
        let bound = &cmdlet.bound;
        let mut found = as_found(&items, wildcards, speller);
        let selection = selection(bound, bound.named(&["-Filter"]).cloned());
        if !grammar.deletes.is_empty() && (selection.is_narrowed || !selection.names.is_empty()) {
            found = self.select(&selection, &found)?;
        }
        self.walker.budget.spend(4 * STEP * found.len())?;
        let destination = take_destination(cmdlet, grammar, &mut found, speller);
        Ok(Operands {
            found,
            at: at.unwrap_or(0),
            parameter,
            destination,
        })
    }

    /// The paths as they are written: named, positional or piped in.
    fn take_paths(&self, cmdlet: &mut Cmdlet, grammar: &Grammar) -> Value {
        let mut items = match (cmdlet.bound.take(PATH), cmdlet.piped.clone()) {
            (Some(items), _) => items,
            (None, Some(piped)) if grammar.paths => piped,
            // What is piped into `Select-String` is text to search, unless it is a file.
            (None, Some(piped)) if !grammar.reads.is_empty() => piped
                .into_iter()
                .filter(|item| matches!(item, Item::Files(_)))
                .collect(),
            _ => Vec::new(),
        };
        if let Some((_, name)) = POSITIONAL.iter().find(|(own, _)| *own == cmdlet.name) {
            self.name_positional(cmdlet, name);
        }
        let bound = &mut cmdlet.bound;
        while let Some(more) = bound.take(&[]) {
            items.extend(more);
        }
        // `New-Item logs -Name a.txt` makes `logs/a.txt`.
        if let Some(name) = bound
            .named(&["-Name"])
            .filter(|_| cmdlet.name == "new-item")
        {
            let folder = if items.is_empty() {
                ".".to_owned()
            } else {
                value::joined(&items, " ")
            };
            items = value::text(paths::join(&folder, &value::joined(name, " ")));
        }
        items
    }

    /// Makes `Set-Content a text` into `Set-Content a -Value text`, so that `text` is taken for no path.
    fn name_positional(&self, cmdlet: &mut Cmdlet, name: &str) {
        let bound = &mut cmdlet.bound;
        if let Some(entry) = bound
            .position(&[name])
            .and_then(|at| bound.entries.get_mut(at))
        {
            entry.name.get_or_insert_with(|| {
                binding::read_parameter(&cmdlet.name, name, self.walker.grammars)
            });
        }
    }

    fn run_on_files(
        &mut self,
        cmdlet: &Cmdlet,
        words: &[Arg],
        files: &[&Found],
        mut state: State,
    ) -> Walked {
        let speller = self.walker.speller(&mut state);
        let command = self.walker.found.commands.len();
        let first_access = self.walker.found.files.len();
        let outcome = match cmdlet.bound.named(&["-Value", "-InputObject"]) {
            Some(text) => self.with_input(text, |shell| shell.run(cmdlet, words, state)),
            None => self.run(cmdlet, words, state),
        }?;
        // After `gci | where { … } | rm`, the access stays `./*`, so that each of those files is kept.
        // The word becomes an unknown name, so that no rule takes it for `rm ./*`.
        let recorded = self
            .walker
            .found
            .commands
            .get_mut(command)
            .map(|command| &mut command.words);
        let mut words = recorded.into_iter().flatten();
        for found in files {
            if let Some(word) = words.find(|word| word.text == found.path) {
                word.text = found.word();
            }
        }
        let accesses = self.walker.found.files.split_off(first_access);
        let corrected = accesses
            .into_iter()
            .flat_map(|access| corrected(access, cmdlet, &speller));
        self.walker.found.files.extend(corrected);
        Ok(outcome)
    }

    /// `Set-Item Env:A 1` and `Remove-Item Env:A`.
    fn change_session(
        &mut self,
        cmdlet: &Cmdlet,
        grammar: &Grammar,
        name: &str,
        state: &mut State,
    ) -> Walked<()> {
        if !grammar.reads.is_empty() {
            return Ok(());
        }
        self.walker.found.assigns = true;
        self.set_variable(
            name,
            cmdlet.bound.named(&["-Value"]).cloned().unwrap_or_default(),
            state,
        )
    }
}

/// The last words of a copy or a move. A new name is one in the same folder.
fn take_destination(
    cmdlet: &mut Cmdlet,
    grammar: &Grammar,
    found: &mut Vec<Found>,
    speller: &Speller,
) -> Vec<Arg> {
    if !takes_destination(grammar) {
        return Vec::new();
    }
    let entries = &mut cmdlet.bound.entries;
    let named = entries
        .iter()
        .position(|entry| entry.is(&["-Destination", "-NewName"]));
    let (flag, path) = match named.map(|at| entries.remove(at)) {
        Some(Entry { name, value }) => (
            name,
            speller.path(&value::joined(&value.unwrap_or_default(), " ")),
        ),
        None if cmdlet.piped.is_none() && found.len() > 1 => {
            (None, found.pop().map(|last| last.path).unwrap_or_default())
        }
        None => (None, ".".to_owned()),
    };
    let path = match found.as_slice() {
        _ if cmdlet.name != "rename-item" || path.contains('/') => path,
        [only] if paths::split(&only.path).0.is_empty() => path,
        [only] if !only.glob => paths::join(paths::split(&only.path).0, &path),
        _ => paths::join(&UNKNOWN.to_string(), &path),
    };
    flag.map(|option| option.name)
        .into_iter()
        .chain([path])
        .map(Arg::literal)
        .collect()
}

/// An access with what a grammar can't say of it: `New-Item -ItemType Directory` writes no file, and
/// `Out-File -NoClobber` overwrites none.
fn corrected(mut access: Access, cmdlet: &Cmdlet, speller: &Speller) -> Vec<Access> {
    let bound = &cmdlet.bound;
    let is_new_item = cmdlet.name == "new-item";
    let kind = bound
        .named(&["-ItemType", "-Type"])
        .map(|kind| value::joined(kind, " "));
    if is_new_item && kind.is_some_and(|kind| kind.starts_with(['d', 'D'])) {
        return Vec::new();
    }
    if access.mode == Mode::Overwrite
        && (bound.has(&["-NoClobber"]) || (is_new_item && !bound.has(&["-Force"])))
    {
        access.mode = Mode::Write;
    }
    let Some(folder) = access
        .spelt
        .strip_suffix("/*")
        .filter(|_| access.glob && access.mode == Mode::Delete)
    else {
        return vec![access];
    };
    // In PowerShell `*` also matches `.env`, and `Get-ChildItem a` gives `a` itself if that is a
    // file. The folder as a whole stands for both, but the working directory may hold a hidden `.git`.
    let listed = folder.trim_end_matches("/**");
    let is_here = speller.folder.join(listed) == speller.folder;
    let spelt = if is_here {
        format!("{folder}/.[!g]*")
    } else {
        listed.to_owned()
    };
    let rest = Access {
        path: speller.folder.join(&spelt),
        glob: glob::has_wildcard(&spelt),
        spelt,
        ..access.clone()
    };
    vec![access, rest]
}
