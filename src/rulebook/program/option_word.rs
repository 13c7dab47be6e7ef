//! Reads one word that holds options, such as `--force`, `-rf` or `/S`.

use std::rc::Rc;

use super::arguments::Opt;
use super::declaration::{Declaration, Takes};
use super::grammar::Grammar;

/// The options that are declared at one point of a command.
pub struct Declared<'a> {
    /// The grammars of the program and of its subcommands so far, outermost first.
    pub levels: &'a [Rc<Grammar>],
    /// Names ignore case, `:` attaches a value, and letters don't cluster.
    pub windows: bool,
}

/// What one word of options says.
pub enum OptionWord {
    One(Opt),
    /// Several letters, as in `-rf`. [`Declared::first_letter`] reads them.
    Cluster,
    /// `--no-force`, which cancels the earlier uses of the declared option `--force`.
    Negation(Opt, Declaration),
    /// `--force=false` or `-Force:$false`, which is as good as not given.
    SwitchedOff(Opt),
}

impl Declared<'_> {
    /// Whether `word` holds options. `/S` and `+x` only do if they are declared.
    pub fn is_option(&self, word: &str) -> bool {
        match word.as_bytes() {
            [b'-', _, ..] => true,
            [b'/' | b'+', _, ..] => self.exactly(self.without_value(word)).is_some(),
            _ => false,
        }
    }

    /// On Windows, `/R:1` is the switch `/R`. But `/r:/notes` is a path, as in a `file:` URL.
    fn without_value<'w>(&self, word: &'w str) -> &'w str {
        match word.split_once(':') {
            Some((name, value)) if self.windows && !value.starts_with(['/', '\\']) => name,
            _ => word,
        }
    }

    /// Reads the word with the index `at`. A value in the next word is left to the caller.
    pub fn read(&self, word: &str, at: usize) -> OptionWord {
        let marks: &[char] = if self.windows { &['=', ':'] } else { &['='] };
        let (name, value) = match word.split_once(marks) {
            Some((name, value)) => (name, Some(value)),
            None => (word, None),
        };
        let declaration = self.exactly(name).or_else(|| self.abbreviated(name));
        let option = Opt {
            name: name.to_owned(),
            value: value.map(str::to_owned),
            at,
            doubtful: false,
            declaration: declaration.cloned(),
        };
        let is_false = matches!(value, Some("false" | "$false"));
        match declaration {
            Some(flag) if is_false && flag.takes != Takes::Value => OptionWord::SwitchedOff(option),
            Some(_) => OptionWord::One(option),
            None if self.is_cluster(name) => OptionWord::Cluster,
            None => match self.negated(name) {
                Some(cancelled) => OptionWord::Negation(option, cancelled.clone()),
                None => OptionWord::One(option),
            },
        }
    }

    /// Reads the first of a cluster's letters, and returns it with the letters that are left.
    ///
    /// A letter that takes a value takes the rest of the word, so `-mfix` is `-m fix`.
    pub fn first_letter<'w>(&self, letters: &'w str, at: usize) -> Option<(Opt, &'w str)> {
        let rest = letters.strip_prefix(|c: char| c.is_ascii_alphanumeric() || c == '?')?;
        let name = format!("-{}", letters.get(..1)?);
        let declaration = self.exactly(&name);
        let takes_rest = match declaration {
            Some(declaration) => declaration.takes != Takes::Nothing,
            None => rest.starts_with('='),
        };
        let mut option = Opt {
            name,
            at,
            declaration: declaration.cloned(),
            ..Opt::default()
        };
        if !takes_rest || rest.is_empty() {
            return Some((option, rest));
        }
        option.value = Some(rest.strip_prefix('=').unwrap_or(rest).to_owned());
        Some((option, ""))
    }

    /// Every declaration, those of the innermost subcommand first.
    fn all(&self) -> impl Iterator<Item = &Declaration> {
        let levels = self.levels.iter().rev();
        let listed = levels.clone().flat_map(|level| &level.options);
        listed.chain(levels.flat_map(|level| &level.implied_options))
    }

    fn exactly(&self, name: &str) -> Option<&Declaration> {
        if !self.windows {
            return self.all().find(|declaration| declaration.is_spelt(name));
        }
        // Git Bash doubles the slash of a Windows switch: `rd //s`.
        let name = match name.strip_prefix('/') {
            Some(switch) if switch.starts_with('/') => switch,
            _ => name,
        };
        self.all().find(|declaration| {
            let mut spellings = declaration.spellings();
            spellings.any(|spelling| spelling.eq_ignore_ascii_case(name))
        })
    }

    /// The only option that starts with `name`, as `--recursive` does with `--rec`.
    fn abbreviated(&self, name: &str) -> Option<&Declaration> {
        if !self.windows && !name.starts_with("--") {
            return None;
        }
        let mut candidates = self.all().filter(|declaration| {
            let mut spellings = declaration.spellings();
            spellings.any(|spelling| self.starts_with(spelling, name))
        });
        let first = candidates.next()?;
        candidates
            .all(|other| other.is_same_option(first))
            .then_some(first)
    }

    fn starts_with(&self, spelling: &str, prefix: &str) -> bool {
        match spelling.get(..prefix.len()) {
            Some(start) if self.windows => start.eq_ignore_ascii_case(prefix),
            start => start == Some(prefix),
        }
    }

    /// The declaration of `--force`, given `--no-force`.
    fn negated(&self, name: &str) -> Option<&Declaration> {
        self.exactly(&format!("--{}", name.strip_prefix("--no-")?))
    }

    /// Whether an undeclared name is several one-letter options, as `-rf` is and `-15` is not.
    fn is_cluster(&self, name: &str) -> bool {
        let letters = name.get(1..).unwrap_or("");
        let is_number = letters.bytes().all(|byte| byte.is_ascii_digit());
        if self.windows || letters.starts_with('-') || is_number {
            return false;
        }
        if self.all().any(Declaration::has_one_dash_word) {
            // A program that has `-name` may well have `-newer` too.
            return letters.chars().all(|letter| self.has_letter(letter));
        }
        // `-auto-approve` is one option, but `-mfix-it` is `-m` with its value.
        letters.starts_with(|letter| self.has_letter(letter)) || !letters.contains('-')
    }

    fn has_letter(&self, letter: char) -> bool {
        self.exactly(&format!("-{letter}")).is_some()
    }
}
