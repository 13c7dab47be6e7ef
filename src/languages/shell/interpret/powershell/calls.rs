//! A command as it is written: which function, cmdlet or program it calls, and with which words.

use super::super::budget::STEP;
use super::super::state::{Outcome, State};
use super::super::walker::Walked;
use super::blocks::{Invoked, Scope};
use super::{PowerShell, Ran};
use crate::languages::analysis::{Arg, join_words};
use crate::languages::powershell::binding::{self, Bound, Given};
use crate::languages::powershell::paths::{self, Speller};
use crate::languages::powershell::syntax::tree::{Argument, Call, Expression};
use crate::languages::powershell::value::{self, Item, Value};
use crate::rulebook::program::{Dialect, program_name};
use crate::text::glob;

/// A cmdlet that is being called.
pub struct Cmdlet {
    /// As it was written, which may be an alias.
    pub typed: String,
    /// In lower case.
    pub name: String,
    pub bound: Bound,
    pub piped: Option<Value>,
}

impl PowerShell<'_, '_> {
    /// Also returns the index of its first command, which comes after those among its words.
    pub fn call(
        &mut self,
        call: &Call,
        piped: Option<Value>,
        mut state: State,
    ) -> Walked<(Ran, usize)> {
        // Its name is looked up among the aliases and the grammars several times.
        self.walker.budget.spend(2 * STEP)?;
        let mut target = self.evaluate(&call.name, &mut state)?;
        let mut given = Vec::new();
        for argument in &call.arguments {
            given.extend(self.argument(argument, &mut state)?);
        }
        let first_command = self.walker.found.commands.len();
        let written = value::joined(&target, " ");
        if let Some(aliased) = self.stored(&format!("alias:{written}"), &mut state) {
            target = aliased;
        }
        let name = value::joined(&target, " ");
        let function = self.stored(&format!("function:{name}"), &mut state);
        let ran = match function.as_deref().unwrap_or(&target) {
            [Item::Block(index)] => {
                // A rule may be about a function's name, as about any other command's.
                if function.is_some() {
                    let words = self.program_words(&name, given.clone(), &mut state);
                    self.walker
                        .record_command(&words, self.walker.grammars, &mut state)?;
                }
                let invoked = Invoked {
                    given: Some(given),
                    current: piped,
                    scope: if call.is_sourced {
                        Scope::Callers
                    } else {
                        Scope::Own
                    },
                };
                self.call_block(*index, invoked, state)?
            }
            _ if call.is_sourced && name.to_lowercase().ends_with(".ps1") => {
                given.insert(0, Given::Value(target));
                self.program(".", given, state)?
            }
            _ => self.named_command(&name, given, piped, state)?,
        };
        Ok((ran, first_command))
    }

    fn argument(&mut self, argument: &Argument, state: &mut State) -> Walked<Vec<Given>> {
        Ok(vec![match argument {
            Argument::Named(name, None) => Given::Named(name.clone(), None),
            Argument::Named(name, Some(value)) => {
                Given::Named(name.clone(), Some(self.evaluate(value, state)?))
            }
            Argument::Value(Expression::Bare(word)) => Given::Bare(word.clone()),
            Argument::Value(list @ Expression::List(_)) => {
                Given::Commas(self.evaluate(list, state)?)
            }
            Argument::Value(value) => Given::Value(self.evaluate(value, state)?),
            Argument::Verbatim(text) => {
                let mut given = Vec::new();
                for word in paths::split_command_line(text) {
                    given.push(Given::Bare(self.walker.expand_percents(&word, state)?));
                }
                return Ok(given);
            }
            Argument::Splat(name) => {
                let items = self.variable(name, state)?.into_iter();
                return Ok(items.flat_map(|item| splatted(name, item)).collect());
            }
        }])
    }

    pub fn named_command(
        &mut self,
        written: &str,
        given: Vec<Given>,
        piped: Option<Value>,
        state: State,
    ) -> Walked<Ran> {
        let grammars = self.walker.grammars;
        // `Microsoft.PowerShell.Management\Remove-Item` is that cmdlet, but `.\rm` and `rm.exe` are programs.
        let typed = match written.split_once('\\') {
            Some((module, name))
                if module.starts_with(char::is_alphabetic)
                    && binding::has_cmdlet_verb(&name.to_lowercase()) =>
            {
                name
            }
            _ => written,
        };
        let lower = typed.to_lowercase();
        let Some(name) = binding::cmdlet_named(&lower, grammars)
            .or_else(|| binding::has_cmdlet_verb(&lower).then(|| lower.clone()))
        else {
            return self.program(written, given, state);
        };
        self.walker.budget.spend(STEP / 4 * given.len())?;
        let bound = Bound::new(&name, given.clone(), grammars);
        if name != lower && self.is_meant_as_program(&lower, &name, &bound) {
            return self.program(written, given, state);
        }
        let cmdlet = Cmdlet {
            typed: typed.to_owned(),
            name,
            bound,
            piped,
        };
        self.nested(|shell| shell.cmdlet(cmdlet, state))
    }

    /// `rm` and `curl` are aliases in Windows PowerShell and programs elsewhere. Their words tell which
    /// is meant: `rm -Recurse` or `rm -rf`.
    fn is_meant_as_program(&self, alias: &str, cmdlet: &str, bound: &Bound) -> bool {
        let own = self.walker.grammars.grammar(alias);
        if own.is_none_or(|own| own.dialect == Dialect::PowerShell) {
            return false;
        }
        let mut names = bound
            .entries
            .iter()
            .filter_map(|entry| entry.name.as_ref())
            .peekable();
        let is_plain_download = cmdlet == "invoke-webrequest" && names.peek().is_none();
        let has_letter = names.any(|option| option.name.len() == 2 && !option.is("-Recurse"));
        bound.has_foreign_option || has_letter || is_plain_download
    }

    pub fn program(&mut self, name: &str, given: Vec<Given>, mut state: State) -> Walked<Ran> {
        let takes_script = self.takes_windows_script(name);
        for argument in given.iter().filter(|_| !takes_script) {
            if let Given::Value(items) = argument {
                self.call_blocks_among(items, None, &state)?;
            }
        }
        let words = self.program_words(name, given, &mut state);
        let outcome = self.walker.walk_external(&words, state)?;
        Ok(self.printed_by(&words, outcome))
    }

    fn takes_windows_script(&self, name: &str) -> bool {
        let grammar = self.walker.grammars.grammar(&program_name(name));
        grammar.is_some_and(|grammar| grammar.is_windows() && !grammar.evals.is_empty())
    }

    fn program_words(&mut self, name: &str, given: Vec<Given>, state: &mut State) -> Vec<Arg> {
        let (speller, takes_script) = (self.walker.speller(state), self.takes_windows_script(name));
        // cmd and PowerShell read the paths in their own scripts.
        let spell = |word: &str| {
            if takes_script {
                word.to_owned()
            } else {
                speller.word(word)
            }
        };
        let mut words = vec![Arg::literal(speller.path(name))];
        for argument in given {
            match argument {
                Given::Named(name, None) => words.push(Arg::literal(name)),
                Given::Named(name, Some(value)) => {
                    words.push(joined_by_colon(&name, &value, &speller))
                }
                Given::Bare(word) => words.push(Arg {
                    glob: glob::has_wildcard(&word),
                    text: spell(&word),
                }),
                Given::Commas(items) => {
                    words.push(Arg::literal(spell(&value::joined(&items, ","))))
                }
                Given::Value(items) => words.extend(items.iter().map(|item| match item {
                    // `pwsh -Command { … }`
                    Item::Block(index) if takes_script => {
                        let block = self.claim(*index);
                        Arg::literal(block.as_ref().map_or("", |block| block.text()))
                    }
                    Item::Files(found) => Arg {
                        text: found.word(),
                        glob: found.glob,
                    },
                    _ => Arg::literal(spell(&item.text())),
                })),
            }
        }
        words
    }

    /// The output of a command is not known. It is named after the command and what is piped into
    /// that, so that a rule can tell where `$script` or `$_.Id` comes from.
    pub fn printed_by(&mut self, words: &[Arg], outcome: Outcome) -> Ran {
        if self.walker.output.is_none() {
            return Ran {
                outcome,
                value: value::unknown(),
            };
        }
        let (found, input) = (&self.walker.found, self.walker.context.input.as_ref());
        let first = input.and_then(|input| found.sources(input).first());
        let stages = first
            .map(|command| join_words(&command.words))
            .into_iter()
            .chain([join_words(words)]);
        let value = self.unknown(&format!("$({})", Vec::from_iter(stages).join(" | ")));
        Ran { outcome, value }
    }
}

/// The arguments that one item of the variable in `@name` stands for.
fn splatted(name: &str, item: Item) -> Vec<Given> {
    match item {
        Item::Table(entries) => {
            let entries = entries.into_iter();
            Vec::from_iter(entries.map(|(key, value)| Given::Named(format!("-{key}"), Some(value))))
        }
        // In `function wipe { rm @args }`, a function hands its own switches on.
        Item::Text(word) if name.eq_ignore_ascii_case("args") => vec![Given::from_word(&word)],
        other => vec![Given::Value(vec![other])],
    }
}

/// Such as `-Force:$false`.
pub fn joined_by_colon(name: &str, value: &[Item], speller: &Speller) -> Arg {
    Arg::literal(format!("{name}:{}", attached(value, speller)))
}

/// A parameter's value as one word.
pub fn attached(value: &[Item], speller: &Speller) -> String {
    match value {
        [Item::Switch(on)] => format!("${on}"),
        items => Vec::from_iter(items.iter().map(|item| speller.word(&item.text()))).join(","),
    }
}
