//! Follows a PowerShell script as the rest of the interpreter follows bash, and with the same
//! [`Walker`]: every branch is taken, and a statement is walked once for each value that it may use.
//!
//! ```powershell
//! $old = Join-Path $HOME logs; gci $old *.bak | rm -fo
//! ```
//!
//! 1. [`flow`] walks the two statements, and [`variables`] keeps `$old` in the state.
//! 2. [`pipelines`] hands what each stage gives to the next, and [`expressions`] works out the words.
//! 3. [`calls`] finds that `gci` is short for a cmdlet, and neither one of the script's [`blocks`] nor
//!    a program. [`cmdlets`] has [`finding`] work out its files: `~/logs/*.bak`.
//! 4. [`items`] makes those the operands of `rm -fo`. From there on it is a command like any
//!    other, whose grammar says that it deletes them.

mod blocks;
mod calls;
mod cmdlets;
mod expressions;
mod finding;
mod flow;
mod items;
mod launchers;
mod members;
mod methods;
mod pipelines;
mod variables;

use std::collections::{BTreeMap, BTreeSet};

use super::budget::LOOKUP;
use super::state::{FOLDER, Outcome, State};
use super::walker::{Walked, Walker};
use crate::languages::analysis::Start;
use crate::languages::powershell::binding::Given;
use crate::languages::powershell::syntax;
use crate::languages::powershell::value::{self, Found, Item, Value};
use crate::languages::unknowns::nameless;
use blocks::{Invoked, KnownBlock};

/// A state only holds text, so it holds the indexes of what is kept here.
#[derive(Default)]
pub struct Memory {
    values: Vec<Value>,
    indexes: BTreeMap<Value, usize>,
    blocks: Vec<KnownBlock>,
    /// The variables that were last given a list. To such a one, `+= 'a'` adds an item and not text.
    lists: BTreeSet<String>,
    /// The variables that are set as `$script:a`, and so outlive a function.
    shared: BTreeSet<String>,
    /// What each statement has given, while something takes that.
    output: Option<Vec<Value>>,
}

/// The walker, with the methods that read PowerShell.
struct PowerShell<'w, 'a> {
    walker: &'w mut Walker<'a>,
}

/// How a stage of a pipeline has ended, and what it has given.
struct Ran {
    outcome: Outcome,
    value: Value,
}

impl Ran {
    /// A stage that gives `value`, and may succeed or fail.
    fn giving(value: Value, state: State) -> Self {
        Self {
            outcome: Outcome::either(state),
            value,
        }
    }
}

impl Walker<'_> {
    /// Walks the script of a new PowerShell process.
    pub fn walk_powershell(&mut self, text: &str, state: State) -> Walked {
        PowerShell { walker: self }.process(text, None, state)
    }

    pub fn walk_powershell_file(&mut self, text: &str, start: &Start, mut state: State) -> Walked {
        let mut shell = PowerShell { walker: self };
        if let Some(file) = start.file {
            let found = Found::exactly(file.to_string());
            shell.set_variable(
                "PSScriptRoot",
                value::text(file.parent().as_str()),
                &mut state,
            )?;
            shell.set_variable("PSCommandPath", value::text(file.as_str()), &mut state)?;
            shell.set_variable("MyInvocation", vec![Item::Files(found)], &mut state)?;
        }
        let words = start.positional.unwrap_or(&[]).iter();
        let given = words
            .map(|word| Given::from_word(&nameless(&word.text)))
            .collect();
        shell.process(text, Some(given), state)
    }

    /// What this script never calls, a later one in the same shell may.
    pub fn walk_uncalled_blocks(&mut self) -> Walked<()> {
        PowerShell { walker: self }.uncalled_blocks()
    }
}

impl<'a> PowerShell<'_, 'a> {
    fn process(&mut self, text: &str, given: Option<Vec<Given>>, mut state: State) -> Walked {
        self.walker.print_unknown();
        let script = syntax::parse(text)?;
        let folder = state.values(FOLDER).to_vec();
        state.set_values(methods::PROCESS_FOLDER, folder);
        let invoked = Invoked {
            given,
            ..Invoked::in_same_scope()
        };
        self.with_output(None, |shell| shell.body(&script, invoked, state))
            .0
    }

    fn in_rounds(
        &mut self,
        state: State,
        round: impl Fn(&mut PowerShell<'_, 'a>, State) -> Walked,
    ) -> Walked {
        self.walker.in_rounds(state, |walker, state| {
            round(&mut PowerShell { walker }, state)
        })
    }

    fn nested<T>(&mut self, walk: impl FnOnce(&mut PowerShell<'_, 'a>) -> Walked<T>) -> Walked<T> {
        self.walker
            .nested(|walker| walk(&mut PowerShell { walker }))
    }

    /// Walks with `output` in place of what takes the statements' output now, and gives it back.
    fn with_output<T>(
        &mut self,
        output: Option<Vec<Value>>,
        walk: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<Value>) {
        let outer = std::mem::replace(&mut self.walker.powershell.output, output);
        let walked = walk(self);
        let own = std::mem::replace(&mut self.walker.powershell.output, outer);
        (walked, own.unwrap_or_default())
    }

    fn give(&mut self, value: Value) -> Walked<()> {
        self.walker.budget.spend(value::weight(&value))?;
        if let Some(output) = self
            .walker
            .powershell
            .output
            .as_mut()
            .filter(|_| !value.is_empty())
        {
            output.push(value);
        }
        Ok(())
    }

    /// A value that only exists at run time, shown as `written`.
    fn unknown(&mut self, written: &str) -> Value {
        self.walker.budget.charge(LOOKUP + written.len());
        value::text(self.walker.unknown(written))
    }
}
