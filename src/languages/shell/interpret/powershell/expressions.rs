//! The values of expressions. Only what can make up a path or a command is worked out.

use super::super::budget::ITEM;
use super::super::state::State;
use super::super::walker::Walked;
use super::PowerShell;
use crate::languages::powershell::syntax::tree::{Expression, Suffix};
use crate::languages::powershell::value::{self, Item, Shape, Value};
use crate::text::UNKNOWN;

impl PowerShell<'_, '_> {
    pub fn evaluate(&mut self, expression: &Expression, state: &mut State) -> Walked<Value> {
        let value = match expression {
            Expression::Bare(text) | Expression::Text(text) => value::text(text),
            Expression::Number(number) => vec![Item::Number(number.clone())],
            Expression::Type(name) => vec![Item::Type(name.clone())],
            Expression::Variable(name) => self.variable(name, state)?,
            Expression::Block(block) => vec![self.remember(block, state)?],
            Expression::Output(statements) => self.output_of(statements, state)?,
            Expression::Access(base, suffixes) => self.access(base, suffixes, state)?,
            Expression::Operation(first, rest) => self.operation(first, rest, state)?,
            Expression::Unary(operator, inner) => self.unary(operator, inner, state)?,
            Expression::Cast(name, inner) => cast(name, self.evaluate(inner, state)?),
            Expression::List(items) => self.evaluate_each(items, state)?.concat(),
            Expression::Joined(parts) => {
                let parts = self.evaluate_each(parts, state)?;
                value::text(String::from_iter(
                    parts.iter().map(|part| value::joined(part, " ")),
                ))
            }
            Expression::Table(written) => {
                let mut entries = Vec::new();
                for (key, source) in written {
                    self.walker.budget.spend(entries.len())?;
                    let key = value::joined(&self.evaluate(key, state)?, " ");
                    value::set_entry(&mut entries, key, self.value_of(source, state)?);
                }
                vec![Item::Table(entries)]
            }
        };
        self.walker.budget.spend(ITEM + value::weight(&value))?;
        Ok(value)
    }

    pub fn evaluate_each(
        &mut self,
        expressions: &[Expression],
        state: &mut State,
    ) -> Walked<Vec<Value>> {
        expressions
            .iter()
            .map(|one| self.evaluate(one, state))
            .collect()
    }

    /// Walks the commands in an expression whose value is not needed. It picks no value that it can
    /// do without, since each would mean another round.
    pub fn touch(&mut self, expression: &Expression, state: &mut State) -> Walked<()> {
        self.walker.budget.spend(ITEM)?;
        match expression {
            Expression::Joined(parts) | Expression::List(parts) => {
                parts.iter().try_for_each(|part| self.touch(part, state))
            }
            Expression::Operation(first, rest) => {
                self.touch(first, state)?;
                rest.iter()
                    .try_for_each(|(_, right)| self.touch(right, state))
            }
            Expression::Output(statements) => match statements.as_slice() {
                [only] if let Some(inner) = only.as_expression() => self.touch(inner, state),
                _ => self.output_of(statements, state).map(drop),
            },
            Expression::Access(base, suffixes)
                if !suffixes.iter().any(|one| matches!(one, Suffix::Method(..))) =>
            {
                self.touch(base, state)?;
                suffixes.iter().try_for_each(|suffix| match suffix {
                    Suffix::Member(inner) | Suffix::Index(inner) | Suffix::Method(inner, _) => {
                        self.touch(inner, state)
                    }
                })
            }
            Expression::Cast(_, inner) => self.touch(inner, state),
            Expression::Variable(_) => Ok(()),
            _ => self.evaluate(expression, state).map(drop),
        }
    }

    fn unary(&mut self, operator: &str, inner: &Expression, state: &mut State) -> Walked<Value> {
        match (operator, inner) {
            (",", _) => return self.evaluate(inner, state),
            ("-join", _) => {
                return Ok(value::text(value::joined(
                    &self.evaluate(inner, state)?,
                    "",
                )));
            }
            ("-", Expression::Number(number)) => {
                return Ok(vec![Item::Number(format!("-{number}"))]);
            }
            ("++" | "--", Expression::Variable(name)) => {
                self.set_variable(name, value::unknown(), state)?
            }
            _ => self.touch(inner, state)?,
        }
        Ok(value::unknown())
    }

    fn operation(
        &mut self,
        first: &Expression,
        rest: &[(String, Expression)],
        state: &mut State,
    ) -> Walked<Value> {
        let is_followed = |(operator, _): &(String, Expression)| {
            matches!(&**operator, "+" | "-f" | "-join" | "-as" | "??")
        };
        if !rest.iter().all(is_followed) {
            return self.other_operation(first, rest, state);
        }
        let (mut left, mut shape) = (self.evaluate(first, state)?, self.shape_of(first));
        for (operator, right) in rest {
            let right = self.evaluate(right, state)?;
            // `-join` and `-f` may repeat one side for each part of the other.
            let repeats = if operator == "+" {
                1
            } else {
                1 + value::weight(&left) / 3
            };
            let copied = repeats.saturating_mul(value::joined(&right, "").len());
            self.walker
                .budget
                .spend(copied.saturating_add(value::weight(&left)))?;
            if operator != "+" {
                shape = Shape::Single;
            }
            left = match operator.as_str() {
                "+" => value::add(left, right, shape),
                "-f" => value::text(format(&value::joined(&left, " "), &right)),
                "-join" => value::text(value::joined(&left, &value::joined(&right, " "))),
                "??" if left.iter().all(Item::is_opaque) => self.one_of([left, right]),
                _ => left,
            };
        }
        Ok(left)
    }

    /// The value of `$a -gt 1` is not known, and that of `$a -gt 1 ? $b : $c` is `$b` or `$c`.
    fn other_operation(
        &mut self,
        first: &Expression,
        rest: &[(String, Expression)],
        state: &mut State,
    ) -> Walked<Value> {
        let (test, choices) = match rest {
            [test @ .., (question, yes), (colon, no)] if question == "?" && colon == ":" => {
                (test, Some([yes, no]))
            }
            _ => (rest, None),
        };
        self.touch(first, state)?;
        for (_, right) in test {
            self.touch(right, state)?;
        }
        let Some([yes, no]) = choices else {
            return Ok(value::unknown());
        };
        let values = [self.evaluate(yes, state)?, self.evaluate(no, state)?];
        Ok(self.one_of(values))
    }

    /// Each of them gets a round.
    fn one_of(&mut self, values: [Value; 2]) -> Value {
        let chosen = self.walker.choices.choose(values.len());
        chosen
            .and_then(|at| values.into_iter().nth(at))
            .unwrap_or_else(value::unknown)
    }
}

fn cast(name: &str, value: Value) -> Value {
    match name.to_lowercase().as_str() {
        "void" => Vec::new(),
        "char" | "char[]" | "byte[]" => value::unknown(),
        _ => value,
    }
}

/// `'{0}/{1}' -f $a, $b`. A slot with a width or a format of its own is not known.
fn format(template: &str, items: &[Item]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let (slot, after) = piece.split_once('}').unwrap_or(("", piece));
        let item = slot.parse().ok().and_then(|at: usize| items.get(at));
        text.push_str(&item.map_or_else(|| UNKNOWN.to_string(), Item::text));
        text.push_str(after);
    }
    text
}
