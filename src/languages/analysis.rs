//! What is found in a script: the commands that it could run, and the files that they touch.
//!
//! Commands refer to each other, and files to commands, by index into [`Analysis::commands`].

use std::ops::Range;
use std::rc::Rc;

use super::Unreadable;
use super::environment::Environment;
use super::inline::Literal;
use super::proof::{Proof, Proofs};
use super::unknowns::Unknowns;
pub use crate::rulebook::program::{Arg, Mode};
use crate::rulebook::program::{Arguments, Dialect, Place, Selector};
use crate::text::path::FullPath;
use crate::text::{glob, is_known, is_unknown, quote};

/// Where a script starts, and what it is written in.
pub struct Start<'a> {
    pub folder: &'a FullPath,
    pub home: Option<&'a FullPath>,
    pub dialect: Dialect,
    /// The rest is for a script that another one runs from a file. This is `$0`.
    pub file: Option<&'a FullPath>,
    pub positional: Option<&'a [Arg]>,
    pub input: Option<&'a str>,
    pub elsewhere: bool,
    /// Its functions outlive it.
    pub is_sourced: bool,
}

impl<'a> Start<'a> {
    /// For bash, as a client runs it.
    pub fn new(folder: &'a FullPath, home: Option<&'a FullPath>) -> Self {
        Self {
            folder,
            home,
            dialect: Dialect::Bash,
            file: None,
            positional: None,
            input: None,
            elsewhere: false,
            is_sourced: false,
        }
    }
}

/// What arrives on a command's standard input.
#[derive(Clone, Debug, Default)]
pub struct Input {
    /// As much of it as is known.
    pub text: String,
    /// The commands whose output it is.
    pub from: Range<usize>,
    /// `text` is all of it, as after `echo x |` and not after `curl x |`.
    pub exact: bool,
}

/// A simple command that could run, with its words expanded.
#[derive(Debug)]
pub struct Command {
    pub words: Vec<Arg>,
    /// The bare name of its first word: `rm` for `/bin/rm`.
    pub program: String,
    pub arguments: Arguments,
    /// The folder that it works in, after any option such as `git -C`.
    pub folder: FullPath,
    pub input: Option<Rc<Input>>,
    /// The wrapper among whose words it stands, as `rm x` does among those of `sudo rm x`.
    pub wrapper: Option<usize>,
    /// A wrapper changes who runs it, or where.
    pub elsewhere: bool,
    /// Variables are set for it alone, as in `CI=1 make`.
    pub assigned: bool,
    /// It was read out of inline code or follows an unknown program, so it may not be a command at
    /// all.
    pub guessed: bool,
    /// The functions that its inline code calls.
    pub calls: Vec<String>,
    /// The texts that it gives to them.
    pub literals: Vec<Literal>,
    /// What has surely succeeded by the time it runs.
    pub proof: Proof,
    /// The commands that change a branch or a setting, and have surely been tried by then.
    pub switched: Proof,
    pub environment: Environment,
    /// A pipe or a substitution takes its output.
    pub is_captured: bool,
}

impl Command {
    /// The word with this index, or an empty one.
    pub fn word(&self, at: usize) -> &str {
        self.words.get(at).map_or("", |word| &word.text)
    }

    /// The operands after the subcommand: `origin` and `main` in `git push -f origin main`.
    pub fn operands(&self) -> impl ExactSizeIterator<Item = &str> {
        let operands = self.arguments.rest().iter();
        operands.map(|operand| self.word(operand.at))
    }

    /// Like [`Self::operands`], for a caller that must know which of them are globs.
    pub fn operand_args(&self) -> impl Iterator<Item = &Arg> {
        let operands = self.arguments.rest().iter();
        operands.filter_map(|operand| self.words.get(operand.at))
    }

    /// The texts that a key of its grammar points at, such as `sql` or `patch`.
    pub fn texts_at<'a>(&'a self, selectors: &'a [Selector<Place>]) -> Vec<&'a str> {
        let mut texts = Vec::new();
        for selector in self.arguments.select(selectors) {
            match &selector.target {
                Place::Option(name) => texts.extend(self.arguments.values(name)),
                Place::Operands => texts.extend(self.operands()),
                Place::Stdin => texts.extend(self.input.iter().map(|input| input.text.as_str())),
            }
        }
        texts
    }

    /// Whether all its words are known before it runs.
    pub fn is_known(&self) -> bool {
        self.words.iter().all(|word| is_known(&word.text))
    }
}

/// A read or a write of a file.
#[derive(Clone, Debug)]
pub struct Access {
    pub path: FullPath,
    /// The same, as [`FullPath::spell`] gives it.
    pub spelt: String,
    /// The path has wildcards that the shell expands.
    pub glob: bool,
    pub mode: Mode,
    /// It may be a folder, with all that is in it.
    pub tree: bool,
    /// The commands that do it or, for a redirect, that run under it.
    pub commands: Range<usize>,
    /// The shell opens it, as in `> out.txt`.
    pub redirect: bool,
    /// The file whose text it gets, as `b` gets that of `a` in `mv a b`.
    pub copy_of: Option<FullPath>,
    /// It may go on after the script has ended, as in `make > log &`.
    pub background: bool,
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// A wrapper comes before the commands that it runs.
    pub commands: Vec<Command>,
    pub files: Vec<Access>,
    /// Where each program or script comes from that runs without being known: `$CMD` in `$CMD x`,
    /// and `curl x` in `curl x | sh`.
    pub unknown: Vec<String>,
    /// Why the script was not followed to its end. What was found before that is kept.
    pub problem: Option<Unreadable>,
    /// What has surely succeeded if the whole script has.
    pub proof: Proof,
    /// Where the shell may be after the script has succeeded.
    pub ends_in: Vec<FullPath>,
    /// It sets a variable, which can change what a later command does.
    pub assigns: bool,
    pub(super) proofs: Proofs,
    pub(super) unknowns: Unknowns,
}

impl Analysis {
    /// `text` with each unknown as it was written.
    pub fn show(&self, text: &str) -> String {
        self.unknowns.show(text)
    }

    /// The command as one could type it.
    pub fn line(&self, command: &Command) -> String {
        let mut typed = Vec::new();
        for word in &command.words {
            let shown = self.show(&word.text);
            typed.push(if needs_quotes(word) {
                quote(&shown)
            } else {
                shown
            });
        }
        typed.join(" ")
    }

    /// The command's words, without quotes.
    pub fn words(&self, command: &Command) -> String {
        self.show(&join_words(&command.words))
    }

    /// The command's words, its input, and the same of what is piped into it, a line each.
    pub fn text(&self, command: &Command) -> String {
        let upstream = match &command.input {
            Some(input) => self.sources(input),
            None => &[],
        };
        let mut lines = Vec::new();
        for command in std::iter::once(command).chain(upstream) {
            lines.push(self.words(command));
            if let Some(input) = &command.input
                && !input.text.is_empty()
            {
                lines.push(self.show(&input.text));
            }
        }
        lines.join("\n")
    }

    /// The commands whose output `input` is.
    pub(super) fn sources(&self, input: &Input) -> &[Command] {
        self.commands.get(input.from.clone()).unwrap_or(&[])
    }

    /// The indexes of the commands that `proof` vouches for, the latest first.
    pub fn proven(&self, proof: Proof) -> impl Iterator<Item = usize> {
        self.proofs.commands(proof)
    }
}

/// The words with a space between each two.
pub(super) fn join_words(words: &[Arg]) -> String {
    Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" ")
}

/// Unknowns and live wildcards call for no quotes, since `'$DIR/*'` would mean something else.
fn needs_quotes(word: &Arg) -> bool {
    let plain = word.text.replace(
        |character| is_unknown(character) || (word.glob && is_wildcard(character)),
        "x",
    );
    quote(&plain) != plain
}

fn is_wildcard(character: char) -> bool {
    glob::has_wildcard(character.encode_utf8(&mut [0; 4]))
}
