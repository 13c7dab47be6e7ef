//! The words of a validator or of a fact's `run`, and how text from a call gets into them.
//!
//! A value stays inside its word. It never names the program, becomes an option or an `@file`, or
//! goes into a script.

use std::collections::BTreeSet;

use super::fact::FactName;
use super::template::{PathPart, Slot, pieces};
use crate::rulebook::program::{Arg, Arguments, Opt, Place, program_name, read_arguments};
use crate::rulebook::tables::Tables;

pub const FILE_SLOT: &str = "{file}";

#[derive(Debug)]
pub struct CommandWords(Vec<Vec<Piece>>);

#[derive(Debug)]
enum Piece {
    Text(String),
    Slot { name: String, slot: Slot },
}

impl CommandWords {
    pub fn new(words: &[String], tables: &Tables) -> Self {
        let may_have_slots = words
            .iter()
            .any(|word| word.replace(FILE_SLOT, "").contains('{'));
        let scripts = if may_have_slots {
            script_words(words, tables)
        } else {
            Vec::new()
        };
        let words = words.iter().enumerate();
        Self(
            words
                .map(|(at, word)| read(word, !scripts.contains(&at), tables))
                .collect(),
        )
    }

    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        self.0.iter().flatten().filter_map(|piece| match piece {
            Piece::Slot { slot, .. } => Some(slot),
            Piece::Text(_) => None,
        })
    }

    /// The words to run, or why there are none.
    pub fn fill(&self, value: impl Fn(&Slot) -> Option<String>) -> Result<Vec<String>, String> {
        let mut argv = Vec::new();
        for pieces in &self.0 {
            if argv.is_empty()
                && let Some(name) = pieces.iter().find_map(Piece::name_of_untrusted_slot)
            {
                return Err(format!("`{{{name}}}` would name the program"));
            }
            argv.push(fill_word(pieces, &value)?);
        }
        Ok(argv)
    }
}

impl Piece {
    /// Any slot but `{file}`, which starts with a `/` and so may stand anywhere.
    fn name_of_untrusted_slot(&self) -> Option<&str> {
        match self {
            Self::Slot { name, slot } if *slot != Slot::File => Some(name),
            _ => None,
        }
    }
}

fn fill_word(pieces: &[Piece], value: impl Fn(&Slot) -> Option<String>) -> Result<String, String> {
    let mut word = String::new();
    for piece in pieces {
        let (name, slot) = match piece {
            Piece::Text(text) => {
                word.push_str(text);
                continue;
            }
            Piece::Slot { name, slot } => (name, slot),
        };
        let text = value(slot).ok_or_else(|| format!("`{{{name}}}` is not known"))?;
        let is_path = matches!(slot, Slot::Path(PathPart::Whole | PathPart::Folder));
        // With an empty value, `{name}-x` starts with a dash too.
        let may_lead = text.starts_with(['-', '@']) || (text.is_empty() && pieces.len() > 1);
        if word.is_empty() && is_path && text.starts_with(['-', '@', '+']) {
            word.push_str("./");
        } else if *slot != Slot::File && (names_an_option(&word) || (word.is_empty() && may_lead)) {
            return Err(format!("`{{{name}}}` could be taken for an option"));
        }
        word.push_str(&text);
    }
    Ok(word)
}

/// Whether text that follows `start` is part of an option's name, as after `--` and not `--name=`.
pub fn names_an_option(start: &str) -> bool {
    start == "-" || (start.starts_with("--") && !start.contains('='))
}

fn read(word: &str, takes_slots: bool, tables: &Tables) -> Vec<Piece> {
    let mut found = Vec::new();
    for (index, part) in word.split(FILE_SLOT).enumerate() {
        if index > 0 {
            found.push(Piece::Slot {
                name: "file".to_owned(),
                slot: Slot::File,
            });
        }
        for (text, name) in pieces(part) {
            if !text.is_empty() {
                found.push(Piece::Text(text.to_owned()));
            }
            let Some(name) = name else { continue };
            // curl's `%{url}` and git's `^{tree}` are not ours.
            let may_be_ours = takes_slots && !text.ends_with(['%', '^']);
            found.push(match slot_in(word, name, tables).filter(|_| may_be_ours) {
                Some(slot) => Piece::Slot {
                    name: name.to_owned(),
                    slot,
                },
                None => Piece::Text(format!("{{{name}}}")),
            });
        }
    }
    found
}

/// The slot that `{name}` is in `word`. In awk's `{print}` and jq's `.[] | {message}` it is none.
pub fn slot_in(word: &str, name: &str, tables: &Tables) -> Option<Slot> {
    let slot = Slot::parse(name).among(tables);
    let is_slot = match &slot {
        Slot::Output => false,
        Slot::Fact(FactName::Other(name)) if tables.fact_names().any(|fact| fact == name) => true,
        Slot::Fact(_) if word.contains(char::is_whitespace) => false,
        Slot::Fact(FactName::Other(name)) => FactName::built_in().any(|fact| fact == name),
        _ => true,
    };
    is_slot.then_some(slot)
}

/// The indexes of the words that are run as code, such as the last of `env A=b sh -c 'ls'`.
pub fn script_words(words: &[String], tables: &Tables) -> Vec<usize> {
    let mut scripts = Vec::new();
    let mut starts = BTreeSet::from([0]);
    while let Some(start) = starts.pop_first() {
        let own = Vec::from_iter(words.iter().skip(start).map(Arg::literal));
        let Some(program) = own.first() else { continue };
        let arguments = read_arguments(&program_name(&program.text), &own, tables);
        let found = own_script_words(&arguments, &own);
        if found.is_empty() {
            let inner = arguments.inner.iter().filter(|inner| inner.start > 0);
            starts.extend(inner.map(|inner| start + inner.start));
        }
        scripts.extend(found.into_iter().map(|at| start + at));
    }
    scripts
}

/// The same for one program, and not for the command that it wraps.
fn own_script_words(arguments: &Arguments, words: &[Arg]) -> Vec<usize> {
    let grammar = &arguments.grammar;
    let operands = arguments.rest().iter().skip(grammar.skip);
    let operands = Vec::from_iter(operands.map(|operand| operand.at));
    let mut found = Vec::new();
    // A shell's script may be all the operands, as with `ssh`. Other code is one word.
    for (selectors, most) in [(&grammar.evals, usize::MAX), (&grammar.code, 1)] {
        for selector in arguments.select(selectors) {
            match &selector.target {
                Place::Stdin => {}
                Place::Operands => found.extend(operands.iter().take(most)),
                Place::Option(name) => {
                    let given = arguments.given(name);
                    found.extend(given.filter_map(|one| word_of_value(one, words, &operands)));
                }
            }
        }
    }
    found
}

/// The index of the word that holds an option's value. In `sh -c -e 'ls'` it is the next operand.
fn word_of_value(option: &Opt, words: &[Arg], operands: &[usize]) -> Option<usize> {
    let Some(value) = &option.value else {
        return operands.iter().copied().find(|at| *at > option.at);
    };
    let mut later = words.iter().skip(option.at);
    Some(option.at + later.position(|word| word.text.ends_with(value))?)
}
