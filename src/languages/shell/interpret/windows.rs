//! What cmd and PowerShell share: variables such as `%TEMP%`, Windows paths, and redirects.

use std::ops::Range;

use super::budget::STEP;
use super::state::{POSITIONAL, State};
use super::walker::{Walked, Walker};
use crate::languages::analysis::{Access, Mode};
use crate::languages::powershell::paths::{self, Speller};

impl<'a> Walker<'a> {
    /// `%NAME%`, the arguments `%1` and `%~dp0`, and a loop's `%f` or `%%f`.
    pub fn expand_percents(&mut self, word: &str, state: &mut State) -> Walked<String> {
        let (mut expanded, mut rest) = (String::new(), word);
        while let Some((before, after)) = rest.split_once('%') {
            expanded.push_str(before);
            let (value, later) = self.after_percent(after, state);
            let written = after.get(..after.len() - later.len()).unwrap_or("");
            let value = value.unwrap_or_else(|| self.unknown(&format!("%{written}")));
            self.budget.spend(STEP / 8 + value.len())?;
            expanded.push_str(&value);
            rest = later;
        }
        Ok(expanded + rest)
    }

    /// The value of what follows a `%`, if that is known, and the text after it.
    fn after_percent<'t>(&mut self, text: &'t str, state: &mut State) -> (Option<String>, &'t str) {
        if let Some(later) = text.strip_prefix("~dp0") {
            let file = self.pick_text(state, "0");
            return (
                file.map(|file| format!("{}/", paths::split(&file).0)),
                later,
            );
        }
        let end = text.find(['%', ' ', '\\', '/']).unwrap_or(text.len());
        let (name, later) = text.split_at(end);
        let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
        match later.strip_prefix('%') {
            Some(later) if is_name => (self.windows_variable(name, state), later),
            _ => (self.batch_argument(name, state), later),
        }
    }

    fn batch_argument(&mut self, name: &str, state: &mut State) -> Option<String> {
        let number: usize = name.trim_start_matches('~').parse().ok()?;
        let arguments = self.pick(state, POSITIONAL)?;
        Some(arguments.get(number.checked_sub(1)?)?.text.clone())
    }

    /// A variable of the environment. On Windows, its name has no letter case.
    pub fn windows_variable(&mut self, name: &str, state: &mut State) -> Option<String> {
        let name = name.to_ascii_uppercase();
        if name == "CD" {
            return Some(self.pick_folder(state).to_string());
        }
        self.pick_text(state, &name)
            .or_else(|| paths::usual_folder(&name, self.home))
    }

    pub fn speller(&mut self, state: &mut State) -> Speller<'a> {
        Speller {
            home: self.home,
            folder: self.pick_folder(state),
        }
    }

    /// `> nul` throws the output away.
    pub fn record_redirect(
        &mut self,
        file: &str,
        mode: Mode,
        commands: Range<usize>,
        speller: &Speller,
    ) {
        if file.is_empty() || file.eq_ignore_ascii_case("nul") {
            return;
        }
        self.budget
            .charge(speller.folder.as_str().len() + file.len());
        self.record_access(Access {
            path: speller.folder.join(file),
            spelt: speller.folder.spell(file),
            glob: false,
            mode,
            tree: false,
            commands,
            redirect: true,
            copy_of: None,
            background: false,
        });
    }
}
