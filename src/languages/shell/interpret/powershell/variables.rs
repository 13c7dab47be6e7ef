//! Variables, and assignments to them. In the state, `$Dir` has the name `$dir`.

use std::mem;

use super::super::budget::{ITEM, LOOKUP};
use super::super::state::{self, Outcome, State, scalar};
use super::super::walker::Walked;
use super::PowerShell;
use crate::languages::powershell::syntax::tree::{Expression, Statement, Suffix};
use crate::languages::powershell::value::{self, Found, Item, Shape, Value};

/// After `$a = if (…) { 1 } else { 2 }`, `$a` is one or the other. With more branches than this, it
/// is the list of them all.
const MOST_ALTERNATIVES: usize = 8;

/// `$script:a` and `$using:a` are `$a`.
pub fn key(name: &str) -> String {
    let name = name.to_lowercase();
    match name.split_once(':') {
        Some(("script" | "global" | "local" | "private" | "using" | "variable", own)) => {
            format!("${own}")
        }
        _ if name == "psitem" => "$_".to_owned(),
        _ => format!("${name}"),
    }
}

fn in_environment(name: &str) -> Option<&str> {
    let (drive, own) = name.split_once(':')?;
    drive
        .eq_ignore_ascii_case("env")
        .then(|| own.trim_start_matches(['/', '\\']))
}

impl PowerShell<'_, '_> {
    pub fn variable(&mut self, name: &str, state: &mut State) -> Walked<Value> {
        let known = match in_environment(name) {
            Some(name) => self.walker.windows_variable(name, state).map(value::text),
            None => self
                .stored(name, state)
                .or_else(|| self.automatic(name, state)),
        };
        let value = known.unwrap_or_else(|| self.unknown(&format!("${name}")));
        self.walker.budget.spend(LOOKUP + value::weight(&value))?;
        Ok(value)
    }

    /// What the script has put into a variable, in this round.
    pub fn stored(&mut self, name: &str, state: &mut State) -> Option<Value> {
        let index: usize = self.walker.pick_text(state, &key(name))?.parse().ok()?;
        let value = self.walker.powershell.values.get(index)?;
        // An unknown without a name is shown as the variable.
        (*value != value::unknown()).then(|| value.clone())
    }

    fn automatic(&mut self, name: &str, state: &mut State) -> Option<Value> {
        let home = self.walker.home;
        Some(match key(name).as_str() {
            "$null" => Vec::new(),
            "$true" => vec![Item::Switch(true)],
            "$false" => vec![Item::Switch(false)],
            "$home" => value::text(home?.as_str()),
            "$pwd" => self.location(state),
            "$profile" => value::text(format!(
                "{}/Documents/PowerShell/Microsoft.PowerShell_profile.ps1",
                home?
            )),
            _ => return None,
        })
    }

    pub fn location(&mut self, state: &mut State) -> Value {
        let path = self.walker.pick_folder(state).to_string();
        vec![Item::Files(Found::exactly(path))]
    }

    pub fn set_variable(&mut self, name: &str, value: Value, state: &mut State) -> Walked<()> {
        self.set_alternatives(name, vec![value], state)
    }

    fn set_alternatives(
        &mut self,
        name: &str,
        values: Vec<Value>,
        state: &mut State,
    ) -> Walked<()> {
        self.walker.budget.spend(ITEM * state.size())?;
        if let Some(name) = in_environment(name).map(str::to_ascii_uppercase) {
            let as_text = |value: &Value| match value.as_slice() {
                [] => Some([].into()),
                items => scalar(value::joined(items, " ")),
            };
            state.set_values(&name, values.iter().map(as_text).collect());
            state.export(&name);
        } else if key(name) != "$null" {
            let lower = name.to_lowercase();
            if lower.starts_with("script:") || lower.starts_with("global:") {
                self.walker.powershell.shared.insert(key(name));
            }
            let mut indexes = Vec::new();
            for value in values {
                indexes.push(self.keep(value)?);
            }
            indexes.dedup();
            state.set_values(&key(name), indexes);
        }
        Ok(())
    }

    /// Equal values get one index, so that paths which agree on a variable merge into one.
    fn keep(&mut self, value: Value) -> Walked<state::Value> {
        self.walker.budget.spend(2 * value::weight(&value))?;
        let memory = &mut self.walker.powershell;
        let index = *memory.indexes.entry(value).or_insert_with_key(|value| {
            memory.values.push(value.clone());
            memory.values.len() - 1
        });
        Ok(scalar(index.to_string()))
    }

    /// `$a = …` and `$a += …`, in one round.
    pub fn assign(
        &mut self,
        target: &Expression,
        operator: Option<char>,
        source: &Statement,
        state: State,
    ) -> Walked {
        self.walker.found.assigns = true;
        let (mut outcome, given) =
            self.taking_output(|shell| shell.statement_in_this_round(source, state))?;
        let is_choice = matches!(
            source,
            Statement::If { .. } | Statement::Switch { .. } | Statement::Try { .. }
        );
        let mut values = match source {
            // `$a = $b = 1`
            Statement::Assign { target, .. } => vec![self.evaluate(target, &mut outcome.ok)?],
            _ if is_choice && (2..=MOST_ALTERNATIVES).contains(&given.len()) => given,
            _ => vec![given.concat()],
        };
        let shape = match (operator, source.as_expression()) {
            (Some(_), _) => self.shape_of(target),
            // `[string[]] $a = 'b'`
            _ if matches!(target, Expression::Cast(..)) && self.is_list(target) => Shape::List,
            (None, Some(expression)) => self.shape_of(expression),
            (None, None) => Shape::Single,
        };
        if let Some(operator) = operator {
            let old = self.evaluate(target, &mut outcome.ok)?;
            for value in &mut values {
                *value = match operator {
                    '+' => value::add(old.clone(), mem::take(value), shape),
                    '?' if old.is_empty() => mem::take(value),
                    _ => value::unknown(),
                };
            }
        }
        let (proof, switched) = (outcome.ok.proof, outcome.ok.switched);
        let mut state = self.walker.ignore_status(outcome);
        self.store(target, values, shape, &mut state)?;
        // `$log = cargo test` has succeeded if the command has.
        let mut outcome = Outcome::either(state);
        (outcome.ok.proof, outcome.ok.switched) = (proof, switched);
        Ok(outcome)
    }

    pub fn store(
        &mut self,
        target: &Expression,
        values: Vec<Value>,
        shape: Shape,
        state: &mut State,
    ) -> Walked<()> {
        match target {
            Expression::Variable(name) => {
                let lists = &mut self.walker.powershell.lists;
                if shape == Shape::List || values.iter().any(|value| value.len() != 1) {
                    lists.insert(key(name));
                } else {
                    lists.remove(&key(name));
                }
                self.set_alternatives(name, values, state)
            }
            Expression::Cast(_, inner) => self.store(inner, values, shape, state),
            // `$a, $b = 1, 2`
            Expression::List(targets) => {
                let items = values.concat();
                for (at, target) in targets.iter().enumerate() {
                    let item = items.get(at).filter(|_| items.len() == targets.len());
                    let value = vec![item.cloned().unwrap_or_else(Item::unknown)];
                    self.store(target, vec![value], Shape::Single, state)?;
                }
                Ok(())
            }
            Expression::Access(base, suffixes) => {
                self.store_in(base, suffixes, values.concat(), state)
            }
            other => self.touch(other, state),
        }
    }

    /// `$options.Path = 'a'` and `$options['Path'] = 'a'`. A list that gets an item keeps its old ones too.
    fn store_in(
        &mut self,
        base: &Expression,
        suffixes: &[Suffix],
        new: Value,
        state: &mut State,
    ) -> Walked<()> {
        let (Expression::Variable(name), [Suffix::Member(entry) | Suffix::Index(entry)]) =
            (base, suffixes)
        else {
            return self.access(base, suffixes, state).map(drop);
        };
        let entry = value::joined(&self.evaluate(entry, state)?, " ");
        let mut old = self.variable(name, state)?;
        match old.as_mut_slice() {
            [Item::Table(entries)] => value::set_entry(entries, entry, new),
            [Item::Text(_), _, ..] => old.extend(new),
            _ => return Ok(()),
        }
        self.set_variable(name, old, state)
    }

    pub fn shape_of(&self, expression: &Expression) -> Shape {
        if self.is_list(expression) {
            Shape::List
        } else {
            Shape::Single
        }
    }

    /// Whether it gives a list, even if that has one item.
    pub fn is_list(&self, expression: &Expression) -> bool {
        match expression {
            Expression::List(_) => true,
            Expression::Unary(operator, _) => operator == ",",
            Expression::Variable(name) => self.walker.powershell.lists.contains(&key(name)),
            Expression::Cast(name, _) => {
                let name = name.to_lowercase();
                name == "array" || name.ends_with("[]") || name.contains("list")
            }
            Expression::Operation(first, rest) => {
                self.is_list(first) && rest.iter().all(|(one, _)| one == "+")
            }
            _ => false,
        }
    }
}
