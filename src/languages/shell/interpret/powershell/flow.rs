//! Statements. Every branch is walked, and the states that can reach the same point are merged.

use std::mem;

use super::super::budget::STEP;
use super::super::state::{Outcome, State};
use super::super::walker::Walked;
use super::PowerShell;
use crate::languages::powershell::syntax::tree::{
    Expression, Jump, Labels, Link, Pipeline, Statement, Statements,
};
use crate::languages::powershell::value::{self, Item, Value};
use crate::text::is_known;

/// A loop over more items than this is walked once, with all of them in its variable.
const MOST_PASSES: usize = 32;

impl PowerShell<'_, '_> {
    pub fn statements(&mut self, statements: &[Statement], state: State) -> Walked {
        self.nested(|shell| {
            let mut outcome = Outcome::either(state);
            for statement in statements {
                outcome = match statement {
                    Statement::If {
                        branches,
                        otherwise,
                    } => shell.if_statement(branches, otherwise, outcome)?,
                    _ => {
                        let state = shell.walker.ignore_status(outcome);
                        shell.statement(statement, state)?
                    }
                };
            }
            Ok(outcome)
        })
    }

    fn statement(&mut self, statement: &Statement, state: State) -> Walked {
        match statement {
            Statement::Chain(first, links) if !links.is_empty() => self.chain(first, links, state),
            _ => self.in_rounds(state, |shell, state| {
                shell.statement_in_this_round(statement, state)
            }),
        }
    }

    /// Walks a statement inside another, with no rounds of its own. In `$a = Join-Path $b c`, each
    /// value of `$b` is a round of the whole assignment.
    pub fn statement_in_this_round(&mut self, statement: &Statement, mut state: State) -> Walked {
        self.walker.budget.spend(STEP / 2)?;
        match statement {
            Statement::Chain(only, links) if links.is_empty() => return self.pipeline(only, state),
            Statement::Chain(first, links) => return self.chain(first, links, state),
            Statement::Assign {
                target,
                operator,
                value,
            } => {
                return self.nested(|shell| shell.assign(target, *operator, value, state));
            }
            Statement::If {
                branches,
                otherwise,
            } => {
                return self.if_statement(branches, otherwise, Outcome::either(state));
            }
            Statement::Group(body) => return self.statements(body, state),
            Statement::Try {
                body,
                handlers,
                finally,
            } => return self.try_statement(body, handlers, finally, state),
            Statement::Background(job) => self.in_background(job, &state)?,
            Statement::Loop { start, repeated } => state = self.repeat(start, repeated, state)?,
            Statement::Foreach {
                variable,
                items,
                body,
            } => {
                let items = self.value_of(items, &mut state)?;
                state = self.foreach(variable, items, body, state)?;
            }
            Statement::Switch {
                subject,
                labels,
                arms,
            } => {
                let subject = self.value_of(subject, &mut state)?;
                state = self.switch(subject, *labels, arms, state)?;
            }
            Statement::Function(name, body) => {
                let name = name.rsplit(':').next().unwrap_or(name);
                let block = self.remember(body, &state)?;
                self.set_variable(&format!("function:{name}"), vec![block], &mut state)?;
            }
            Statement::Declaration(code) => {
                for expression in code {
                    self.touch(expression, &mut state)?;
                }
            }
            Statement::Jump(jump, value) => self.jump(*jump, value.as_deref(), &mut state)?,
        }
        Ok(Outcome::either(state))
    }

    /// `a && b || c`
    fn chain(&mut self, first: &Pipeline, links: &[(Link, Pipeline)], state: State) -> Walked {
        let mut outcome = self.pipeline_in_rounds(first, state)?;
        for (link, pipeline) in links {
            let Outcome { ok, failed } = outcome;
            match link {
                Link::And => {
                    outcome = self.pipeline_in_rounds(pipeline, ok)?;
                    outcome.failed = self.walker.merge(failed, outcome.failed);
                }
                Link::Or => {
                    outcome = self.pipeline_in_rounds(pipeline, failed)?;
                    outcome.ok = self.walker.merge(ok, outcome.ok);
                }
            }
        }
        Ok(outcome)
    }

    fn pipeline_in_rounds(&mut self, pipeline: &Pipeline, state: State) -> Walked {
        self.in_rounds(state, |shell, state| shell.pipeline(pipeline, state))
    }

    fn in_background(&mut self, job: &Statement, state: &State) -> Walked<()> {
        let earlier_files = self.walker.found.files.len();
        self.statement(job, state.clone())?;
        self.walker.leave_running(earlier_files);
        Ok(())
    }

    /// `last` is how the statement before has ended, which `if ($?)` asks.
    fn if_statement(
        &mut self,
        branches: &[(Statement, Statements)],
        otherwise: &Statements,
        mut last: Outcome,
    ) -> Walked {
        let mut taken = Vec::new();
        for (condition, body) in branches {
            let tested = match condition.as_expression().and_then(means_success) {
                Some(true) => last,
                Some(false) => last.negated(),
                None => {
                    let state = self.walker.ignore_status(last);
                    let (outcome, _) = self.with_output(None, |shell| {
                        shell.captured(|shell| shell.statement(condition, state))
                    });
                    Outcome::either(self.walker.ignore_status(outcome?))
                }
            };
            taken.push(self.statements(body, tested.ok)?);
            last = Outcome::either(tested.failed);
        }
        let mut outcome = self.statements(otherwise, last.ok)?;
        for branch in taken {
            outcome = self.walker.merge_outcomes(outcome, branch);
        }
        Ok(outcome)
    }

    fn try_statement(
        &mut self,
        body: &Statements,
        handlers: &[Statements],
        finally: &Statements,
        before: State,
    ) -> Walked {
        let mut outcome = self.statements(body, before.clone())?;
        // The body may have stopped anywhere.
        let mut at_end = self.walker.ignore_status(outcome.clone());
        at_end.unreachable = before.unreachable;
        let stopped = self.walker.merge(before, at_end);
        for handler in handlers {
            let handled = self.statements(handler, stopped.clone())?;
            outcome = self.walker.merge_outcomes(outcome, handled);
        }
        if finally.is_empty() {
            return Ok(outcome);
        }
        let state = self.walker.ignore_status(outcome);
        self.statements(finally, state)
    }

    /// A second pass sees what the first has changed, and what that one changes becomes unknown.
    fn repeat(&mut self, start: &Statements, repeated: &Statements, state: State) -> Walked<State> {
        let started = self.statements(start, state)?;
        let mut state = self.walker.ignore_status(started);
        for is_last in [false, true] {
            let after = self.pass(repeated, state.clone())?;
            let changed = after.changed_since(&state);
            let mut merged = self.walker.merge(state.clone(), after);
            if merged.changed_since(&state).is_empty() {
                return Ok(merged);
            }
            if is_last {
                for name in &changed {
                    merged.widen(name);
                }
            }
            state = merged;
        }
        Ok(state)
    }

    fn foreach(
        &mut self,
        variable: &str,
        items: Value,
        body: &Statements,
        before: State,
    ) -> Walked<State> {
        let mut state = before.clone();
        for item in passes(items, body) {
            self.set_variable(variable, item, &mut state)?;
            state = self.pass(body, state)?;
        }
        // There may have been no item.
        (state.proof, state.unreachable) = (before.proof, before.unreachable);
        Ok(state)
    }

    /// In a file, `./dev.ps1 up` does not reach the arm `'nuke'` of `switch ($Task)`.
    fn switch(
        &mut self,
        subject: Value,
        labels: Labels,
        arms: &[(Expression, Statements)],
        mut state: State,
    ) -> Walked<State> {
        let known = match subject.as_slice() {
            [Item::Text(text)]
                if self.walker.is_file && labels == Labels::Text && is_known(text) =>
            {
                Some(text.clone())
            }
            _ => None,
        };
        let fits =
            |label: &Expression| Some(label.as_literal()?.eq_ignore_ascii_case(known.as_ref()?));
        let has_fit = arms.iter().any(|(label, _)| fits(label) == Some(true));
        self.set_variable("_", value::narrowed(subject), &mut state)?;
        for (label, body) in arms {
            let is_default =
                matches!(label, Expression::Bare(word) if word.eq_ignore_ascii_case("default"));
            if fits(label) != Some(false) || (is_default && !has_fit) {
                let label = self.evaluate(label, &mut state)?;
                self.call_blocks_among(&label, None, &state)?;
                let after = self.pass(body, state.clone())?;
                state = self.walker.merge(state, after);
            }
        }
        Ok(state)
    }

    fn pass(&mut self, body: &[Statement], state: State) -> Walked<State> {
        let outcome = self.until_jump(body, state)?;
        Ok(self.walker.ignore_status(outcome))
    }

    /// Walks what `break`, `continue` or `return` can leave.
    pub fn until_jump(&mut self, body: &[Statement], state: State) -> Walked {
        let outer = self.walker.shell.jumps.take();
        let outcome = self.statements(body, state)?;
        Ok(match mem::replace(&mut self.walker.shell.jumps, outer) {
            Some(left) => self.walker.merge_outcomes(outcome, Outcome::either(left)),
            None => outcome,
        })
    }

    fn jump(&mut self, jump: Jump, value: Option<&Statement>, state: &mut State) -> Walked<()> {
        let value = match value {
            Some(value) => self.value_of(value, state)?,
            None => Vec::new(),
        };
        match jump {
            Jump::Leave => {
                self.give(value)?;
                self.walker.jump(state);
            }
            Jump::Exit => self.walker.exit(Some(&value::joined(&value, " ")), state),
            Jump::Throw => state.unreachable = true,
        }
        Ok(())
    }
}

/// The values that a loop's variable takes. With no item there is one too, so that no command is missed.
///
/// If the body chooses, as in `foreach ($f in gci) { if (…) { rm $f } }`, it may mean only some files.
pub fn passes(mut items: Value, body: &[Statement]) -> Vec<Value> {
    if body
        .iter()
        .any(|one| matches!(one, Statement::If { .. } | Statement::Switch { .. }))
    {
        items = value::narrowed(items);
    }
    match items.len() {
        0 => vec![value::unknown()],
        1..=MOST_PASSES => items.into_iter().map(|item| vec![item]).collect(),
        _ => vec![items],
    }
}

/// Whether a condition holds when the last command has succeeded, if that is what it asks.
fn means_success(condition: &Expression) -> Option<bool> {
    match condition {
        Expression::Variable(name) if name == "?" => Some(true),
        Expression::Unary(operator, inner) if operator == "!" || operator == "-not" => {
            means_success(inner).map(|ok| !ok)
        }
        Expression::Operation(left, rest) if is_exit_code(left) => match rest.as_slice() {
            [(operator, Expression::Number(zero))]
                if zero == "0" && (operator == "-eq" || operator == "-ne") =>
            {
                Some(operator == "-eq")
            }
            _ => None,
        },
        other => is_exit_code(other).then_some(false),
    }
}

fn is_exit_code(expression: &Expression) -> bool {
    matches!(expression, Expression::Variable(name) if name.eq_ignore_ascii_case("LASTEXITCODE"))
}
