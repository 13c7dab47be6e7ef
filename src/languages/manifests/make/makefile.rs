//! Reads a Makefile, and the files that it includes, into rules and variables.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::variables::{Local, Operator, Variables, split_reference};
use crate::languages::manifests::recipe::Line;
use crate::languages::manifests::{Disk, Limit, MOST_FILES};
use crate::text::is_name;
use crate::text::path::FullPath;

/// A longer chain of files that each include the next would not fit on the stack.
const MOST_NESTED_FILES: usize = 64;
const MOST_INCLUDED_BYTES: usize = 4 << 20;
const CONDITIONALS: [&str; 6] = ["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"];
const MODIFIERS: [&str; 3] = ["export ", "override ", "private "];

pub struct Rule {
    pub file: FullPath,
    pub prerequisites: Vec<String>,
    pub recipe: Vec<Line>,
}

pub struct Makefile<'a> {
    disk: &'a dyn Disk,
    pub folder: &'a FullPath,
    files_read: usize,
    bytes_read: usize,
    /// The files that are being read, each included by the one before.
    open_files: Vec<FullPath>,
    pub variables: Variables,
    rules: Vec<Rule>,
    /// Each target's rules, by their indexes.
    pub targets: BTreeMap<String, Vec<usize>>,
    /// Values that hold for one target, as in `reset: DB = shop`.
    pub own_values: BTreeMap<String, Vec<Rc<Local>>>,
    first_target: Option<String>,
}

impl<'a> Makefile<'a> {
    pub fn new(disk: &'a dyn Disk, folder: &'a FullPath) -> Self {
        Self {
            disk,
            folder,
            files_read: 0,
            bytes_read: 0,
            open_files: Vec::new(),
            variables: Variables::new(),
            rules: Vec::new(),
            targets: BTreeMap::new(),
            own_values: BTreeMap::new(),
            first_target: None,
        }
    }

    /// What a bare `make` builds.
    pub fn default_goal(&self) -> Option<String> {
        let chosen = self.variables.get(".DEFAULT_GOAL");
        chosen.or_else(|| self.first_target.clone())
    }

    pub fn rules_of(&self, target: &str) -> Vec<&Rule> {
        let indexes = self.targets.get(target).into_iter().flatten();
        indexes.filter_map(|index| self.rules.get(*index)).collect()
    }

    pub fn read(&mut self, file: &FullPath, text: &str) {
        self.files_read += 1;
        self.bytes_read += text.len();
        self.open_files.push(file.clone());
        let mut open_rule = None;
        let mut lines = logical_lines(text).into_iter();
        while let Some(Line { number, text }) = lines.next() {
            if let Some(Rule { recipe, .. }) =
                open_rule.and_then(|index: usize| self.rules.get_mut(index))
                && let Some(command) = text.strip_prefix('\t')
            {
                recipe.push(Line {
                    number,
                    text: command.to_owned(),
                });
                continue;
            }
            let code = split_outside(&text, '#')
                .map_or(text.as_str(), |(code, _)| code)
                .trim();
            let (word, rest) = code.split_once([' ', '\t', '(']).unwrap_or((code, ""));
            if code.is_empty() || CONDITIONALS.contains(&word) {
                continue;
            }
            open_rule = None;
            if word == "define" {
                self.define(rest, &mut lines);
            } else if let Some(assignment) = Assignment::read(code) {
                let name = self.variables.expand(assignment.name, &[]);
                self.variables
                    .assign(&name, assignment.operator, assignment.value);
            } else if matches!(word, "include" | "-include" | "sinclude") {
                self.include(rest);
            } else {
                open_rule = self.read_rule(file, number, code);
            }
        }
        self.open_files.pop();
    }

    /// Reads the lines from `define NAME` to `endef`. `header` is what follows `define`.
    fn define(&mut self, header: &str, lines: &mut impl Iterator<Item = Line>) {
        let name = header.split([' ', '=', ':']).next().unwrap_or("");
        let body = lines
            .map(|line| line.text)
            .take_while(|line| line.trim() != "endef");
        let body = Vec::from_iter(body).join("\n");
        self.variables.assign(name, Operator::Deferred, &body);
    }

    fn include(&mut self, names: &str) {
        let names = self.variables.expand(names, &[]).replace("${PWD}", ".");
        for name in names.split_whitespace().filter(|name| !name.contains('$')) {
            for file in self.disk.files_matching(&self.folder.join(name)) {
                // A compiler's lists of headers come by the thousand, and hold no recipes.
                if self.open_files.contains(&file) || file.name().ends_with(".d") && self.is_full()
                {
                    continue;
                }
                if self.is_full() {
                    return self.disk.leave_out(&file, Limit::Files);
                }
                if let Some(text) = self.disk.read(&file) {
                    self.read(&file, &text);
                }
            }
        }
    }

    fn is_full(&self) -> bool {
        self.files_read > MOST_FILES
            || self.bytes_read > MOST_INCLUDED_BYTES
            || self.open_files.len() > MOST_NESTED_FILES
    }

    /// Returns the index of the rule, to which the recipe lines that follow belong.
    fn read_rule(&mut self, file: &FullPath, number: usize, line: &str) -> Option<usize> {
        let (targets, rest) = split_outside(line, ':')?;
        let targets = self.variables.expand(targets, &[]);
        let rest = rest.trim_start_matches(':');
        // `clean: ; rm -r out` has its recipe on the same line.
        let (prerequisites, command) = split_outside(rest, ';').unzip();
        let prerequisites = prerequisites.unwrap_or(rest);
        if let Some(assignment) = Assignment::read(prerequisites)
            && is_name(assignment.name)
        {
            self.assign_for_targets(&targets, &assignment);
            return None;
        }
        let prerequisites = self.variables.expand(prerequisites, &[]);
        let prerequisites = prerequisites.split_whitespace().filter(|word| *word != "|");
        let first_line = command.map(|text| Line {
            number,
            text: text.to_owned(),
        });
        let index = self.rules.len();
        self.rules.push(Rule {
            file: file.clone(),
            prerequisites: prerequisites.map(str::to_owned).collect(),
            recipe: Vec::from_iter(first_line),
        });
        for target in targets.split_whitespace() {
            self.targets
                .entry(target.to_owned())
                .or_default()
                .push(index);
            if self.first_target.is_none() && !target.starts_with('.') && !target.contains('%') {
                self.first_target = Some(target.to_owned());
            }
        }
        Some(index)
    }

    /// `reset seed: DB = shop`
    fn assign_for_targets(&mut self, targets: &str, assignment: &Assignment) {
        let local = Local::new(
            assignment.name,
            self.variables.expand(assignment.value, &[]),
        );
        for target in targets.split_whitespace() {
            let own = self.own_values.entry(target.to_owned()).or_default();
            own.push(Rc::clone(&local));
        }
    }
}

/// `A := b`
struct Assignment<'t> {
    name: &'t str,
    operator: Operator,
    value: &'t str,
}

impl<'t> Assignment<'t> {
    fn read(mut line: &'t str) -> Option<Self> {
        for modifier in MODIFIERS {
            line = line.trim_start().trim_start_matches(modifier);
        }
        let (left, value) = split_outside(line, '=')?;
        let name = left.trim_end_matches([':', '?', '+', '!']);
        // `reset: DB = shop` is a rule's line.
        if split_outside(name, ':').is_some() {
            return None;
        }
        let operator = match left.get(name.len()..)? {
            ":" | "::" => Operator::Immediate,
            "?" => Operator::IfUnset,
            "+" => Operator::Append,
            "!" => Operator::Shell,
            _ => Operator::Deferred,
        };
        Some(Self {
            name: name.trim(),
            operator,
            value: value.trim(),
        })
    }
}

/// The lines with those that end in a backslash joined, each with the number of its first.
fn logical_lines(text: &str) -> Vec<Line> {
    let mut lines: Vec<Line> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        match lines.last_mut() {
            Some(last) if last.text.ends_with('\\') => {
                last.text.pop();
                last.text.push(' ');
                last.text.push_str(line.trim_start());
            }
            _ => lines.push(Line {
                number,
                text: line.to_owned(),
            }),
        }
    }
    lines
}

/// Splits at the first `sign` that is outside every `$(…)`.
fn split_outside(text: &str, sign: char) -> Option<(&str, &str)> {
    let mut rest = text;
    loop {
        let mut characters = rest.chars();
        let character = characters.next()?;
        let after = characters.as_str();
        if character == sign {
            return Some((text.get(..text.len() - rest.len())?, after));
        }
        rest = match character {
            '$' => split_reference(after).1,
            _ => after,
        };
    }
}
