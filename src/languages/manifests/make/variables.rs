//! Make's variables, and their expansion into shell.
//!
//! What only make could work out, such as `$(wildcard *.o)`, becomes a shell variable that is never
//! set, and so an unknown word.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::languages::manifests::limit::{Limit, MOST_EXPANDED_BYTES};
use crate::text::is_name;

const UNKNOWN: &str = "${MAKE_FUNCTION}";
const MOST_DEPTH: usize = 64;
const MOST_ARGUMENTS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    /// `=`, whose value is expanded each time that it is used.
    Deferred,
    /// `:=`
    Immediate,
    /// `?=`
    IfUnset,
    /// `+=`
    Append,
    /// `!=`
    Shell,
}

/// A value that holds in one expansion only, such as `@` in a recipe and `1` in a `call`.
pub struct Local {
    name: String,
    value: String,
}

impl Local {
    pub fn new(name: impl Into<String>, value: impl Into<String>) -> Rc<Self> {
        Rc::new(Self {
            name: name.into(),
            value: value.into(),
        })
    }
}

type Locals<'a> = &'a [Rc<Local>];

#[derive(Default)]
pub struct Variables {
    values: BTreeMap<String, String>,
    /// Those of the command line, which no file changes.
    fixed: BTreeSet<String>,
    /// Those that are being expanded, each within the one before.
    open: RefCell<Vec<String>>,
    work: Cell<usize>,
    reached: Cell<Option<Limit>>,
}

impl Variables {
    pub fn new() -> Self {
        let mut variables = Self::default();
        for (name, value) in [("MAKE", "make"), ("RM", "rm -f"), ("CURDIR", "$${PWD}")] {
            variables.values.insert(name.to_owned(), value.to_owned());
        }
        variables
    }

    pub fn fix(&mut self, name: &str, value: &str) {
        self.values.insert(name.to_owned(), value.to_owned());
        self.fixed.insert(name.to_owned());
    }

    pub fn assign(&mut self, name: &str, operator: Operator, value: &str) {
        if self.fixed.contains(name) {
            return;
        }
        let value = match (operator, self.values.get_mut(name)) {
            (Operator::IfUnset, Some(_)) => return,
            (Operator::Append, Some(old)) => {
                old.push(' ');
                return old.push_str(value);
            }
            (Operator::Shell, _) => format!("$(shell {value})"),
            (Operator::Immediate, _) => self.expand(value, &[]).replace('$', "$$"),
            _ => value.to_owned(),
        };
        self.values.insert(name.to_owned(), value);
    }

    pub fn get(&self, name: &str) -> Option<String> {
        Some(self.expand(self.values.get(name)?, &[]))
    }

    pub fn expand(&self, text: &str, locals: Locals) -> String {
        self.expand_at(text, locals, 0)
    }

    /// The limit at which an expansion was given up, if one was.
    pub fn limit_reached(&self) -> Option<Limit> {
        self.reached.get()
    }

    fn give_up(&self, limit: Limit) -> String {
        self.reached.set(Some(limit));
        UNKNOWN.to_owned()
    }

    /// Returns whether there was room for that much.
    fn spend(&self, work: usize) -> bool {
        self.work.set(self.work.get().saturating_add(work));
        self.work.get() <= MOST_EXPANDED_BYTES
    }

    fn expand_at(&self, text: &str, locals: Locals, depth: usize) -> String {
        if !self.spend(text.len() + 16) {
            return self.give_up(Limit::Expansion);
        }
        if depth > MOST_DEPTH {
            return self.give_up(Limit::Variables);
        }
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded.push_str(before);
            let (reference, after) = split_reference(after);
            match reference {
                "$" => expanded.push('$'),
                _ => expanded += &self.value_of(reference, locals, depth + 1),
            }
            rest = after;
        }
        expanded + rest
    }

    fn value_of(&self, reference: &str, locals: Locals, depth: usize) -> String {
        let expand = |text: &str| self.expand_at(text, locals, depth);
        match reference.split_once([' ', '\t']) {
            // An assignment such as `V := $(shell git describe)` is only judged where it is used.
            Some(("shell", command)) => format!("$({})", expand(command)),
            Some(("strip", text)) => expand(text).trim().to_owned(),
            Some(("info" | "warning" | "error" | "eval", _)) => String::new(),
            Some(("call", arguments)) => self.call(&expand(arguments), locals, depth),
            Some(_) => UNKNOWN.to_owned(),
            None => self.variable(expand(reference), locals, depth),
        }
    }

    /// `$(call drop,shop)` is the variable `drop`, with `shop` for its `$(1)`.
    fn call(&self, arguments: &str, outer: Locals, depth: usize) -> String {
        let name = arguments.split(',').next().unwrap_or("");
        let Some(body) = self.values.get(name.trim()) else {
            return UNKNOWN.to_owned();
        };
        let mut locals = Vec::new();
        for (number, argument) in (0..=MOST_ARGUMENTS).zip(arguments.split(',')) {
            locals.push(Local::new(number.to_string(), argument));
        }
        locals.extend_from_slice(outer);
        self.expand_at(body, &locals, depth)
    }

    fn variable(&self, name: String, locals: Locals, depth: usize) -> String {
        if !self.spend(locals.len()) {
            return self.give_up(Limit::Expansion);
        }
        if let Some(local) = locals.iter().find(|local| local.name == name) {
            if !self.spend(local.value.len()) {
                return self.give_up(Limit::Expansion);
            }
            return local.value.clone();
        }
        match self.values.get(&name) {
            // After `A += $(A)`, it names itself. That is a circle, and no limit.
            Some(_) if self.open.borrow().contains(&name) => UNKNOWN.to_owned(),
            Some(value) => {
                self.open.borrow_mut().push(name);
                let expanded = self.expand_at(value, locals, depth);
                self.open.borrow_mut().pop();
                expanded
            }
            // It may be in the environment.
            None if is_name(&name) => format!("${{{name}}}"),
            None if name
                .parse()
                .is_ok_and(|number: usize| number > MOST_ARGUMENTS) =>
            {
                self.give_up(Limit::Variables)
            }
            None => UNKNOWN.to_owned(),
        }
    }
}

/// Splits what follows a `$` into the reference, without its brackets, and the rest.
pub fn split_reference(text: &str) -> (&str, &str) {
    let (open, close) = match text.chars().next() {
        Some('(') => ('(', ')'),
        Some('{') => ('{', '}'),
        other => {
            return text
                .split_at_checked(other.map_or(0, char::len_utf8))
                .unwrap_or((text, ""));
        }
    };
    let mut depth = 0_usize;
    for (at, character) in text.char_indices() {
        depth += usize::from(character == open);
        depth -= usize::from(character == close);
        if depth == 0 {
            return (
                text.get(1..at).unwrap_or(""),
                text.get(at + 1..).unwrap_or(""),
            );
        }
    }
    (text.get(1..).unwrap_or(""), "")
}
