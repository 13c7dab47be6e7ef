//! Pipelines, their redirects, and whatever else takes a statement's output.

use std::ops::Range;
use std::rc::Rc;

use super::super::state::{Outcome, State};
use super::super::walker::{Context, Walked};
use super::{PowerShell, Ran};
use crate::languages::analysis::{Arg, Input, Mode};
use crate::languages::powershell::syntax::tree::{Stage, StageKind, Statement};
use crate::languages::powershell::value::{self, Item, Value};

/// Whether anything takes what a stage gives.
#[derive(Clone, Copy, PartialEq)]
enum Output {
    Taken,
    /// An expression is then only searched for the commands in it.
    Shown,
}

impl PowerShell<'_, '_> {
    pub fn pipeline(&mut self, stages: &[Stage], mut state: State) -> Walked {
        let first_command = self.walker.found.commands.len();
        let (proof, mut piped) = (state.proof, None::<Value>);
        for (at, stage) in stages.iter().enumerate() {
            let from = first_command..self.walker.found.commands.len();
            let context = Context {
                input: piped.as_deref().map(|items| as_input(items, from)),
                ..self.walker.context.with_wrapper(None)
            };
            if at + 1 == stages.len() {
                let output = match self.walker.powershell.output {
                    Some(_) => Output::Taken,
                    None => Output::Shown,
                };
                let mut ran =
                    self.in_context(context, |shell| shell.stage(stage, piped, output, state))?;
                // `cargo test | Select-Object -Last 5` says nothing of the tests.
                if at > 0 {
                    ran.outcome.failed.proof = proof;
                }
                self.give(ran.value)?;
                return Ok(ran.outcome);
            }
            let ran = self.in_context(context, |shell| {
                shell.captured(|shell| shell.stage(stage, piped, Output::Taken, state))
            })?;
            self.walker.budget.spend(value::weight(&ran.value))?;
            state = self.walker.ignore_status(ran.outcome);
            piped = Some(ran.value);
        }
        Ok(Outcome::either(state))
    }

    fn stage(
        &mut self,
        stage: &Stage,
        piped: Option<Value>,
        output: Output,
        mut state: State,
    ) -> Walked<Ran> {
        let is_diverted = stage.redirects.iter().any(|redirect| redirect.takes_output);
        let mut files = Vec::new();
        for redirect in &stage.redirects {
            let mode = if redirect.appends {
                Mode::Write
            } else {
                Mode::Overwrite
            };
            let target = value::joined(&self.evaluate(&redirect.target, &mut state)?, " ");
            files.push((target, mode, self.walker.speller(&mut state)));
        }
        let (mut ran, first_command) = match &stage.kind {
            StageKind::Call(call) => self.call(call, piped, state)?,
            StageKind::Value(expression) => {
                let mut value = Vec::new();
                if output == Output::Taken || is_diverted {
                    value = self.evaluate(expression, &mut state)?;
                } else {
                    self.touch(expression, &mut state)?;
                }
                let first_command = self.walker.found.commands.len();
                if is_diverted {
                    self.write_output(&value, &state)?;
                }
                (Ran::giving(value, state), first_command)
            }
        };
        for (file, mode, speller) in files {
            let commands = first_command..self.walker.found.commands.len();
            self.walker
                .record_redirect(&speller.path(&file), mode, commands, &speller);
        }
        if is_diverted {
            ran.value.clear();
        }
        Ok(ran)
    }

    /// `'text' > file` is short for `Write-Output 'text' > file`, and a file's text needs a command.
    fn write_output(&mut self, value: &[Item], state: &State) -> Walked {
        let words = [Arg::literal("Write-Output")];
        self.with_input(value, |shell| {
            shell.walker.walk_external(&words, state.clone())
        })
    }

    pub fn in_context<T>(&mut self, context: Context, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.walker.context, context);
        let walked = walk(self);
        self.walker.context = outer;
        walked
    }

    /// Walks a command that writes `items`, as if they were piped into it.
    pub fn with_input<T>(&mut self, items: &[Item], walk: impl FnOnce(&mut Self) -> T) -> T {
        let context = Context {
            input: Some(as_input(items, 0..0)),
            ..self.walker.context.clone()
        };
        self.in_context(context, walk)
    }

    /// Walks commands whose output is not shown.
    pub fn captured<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.walker.output.replace(Input::default());
        let walked = walk(self);
        self.walker.output = outer;
        walked
    }

    /// Also returns what each statement has given.
    pub fn taking_output(
        &mut self,
        walk: impl FnOnce(&mut Self) -> Walked,
    ) -> Walked<(Outcome, Vec<Value>)> {
        let (outcome, given) = self.with_output(Some(Vec::new()), |shell| shell.captured(walk));
        Ok((outcome?, given))
    }

    pub fn value_of(&mut self, statement: &Statement, state: &mut State) -> Walked<Value> {
        self.output_of(std::slice::from_ref(statement), state)
    }

    /// `( … )`
    pub fn output_of(&mut self, statements: &[Statement], state: &mut State) -> Walked<Value> {
        let (outcome, given) = self.taking_output(|shell| match statements {
            [only] => shell.nested(|shell| shell.statement_in_this_round(only, state.clone())),
            _ => shell.statements(statements, state.clone()),
        })?;
        *state = self.walker.ignore_status(outcome);
        match statements {
            [Statement::Assign { target, .. }] => self.evaluate(target, state),
            _ => Ok(given.concat()),
        }
    }
}

/// Items as a program reads them, one a line. What the commands `from` print is left out, as in bash.
fn as_input(items: &[Item], from: Range<usize>) -> Rc<Input> {
    let is_printed =
        |item: &Item| !from.is_empty() && (item.is_opaque() || matches!(item, Item::Files(_)));
    Rc::new(Input {
        text: items
            .iter()
            .filter(|item| !is_printed(item))
            .map(|item| item.text() + "\n")
            .collect(),
        exact: !items.iter().any(is_printed),
        from,
    })
}
