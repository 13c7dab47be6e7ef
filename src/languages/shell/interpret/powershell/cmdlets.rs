//! The cmdlets that change what later commands mean, or whose output is known.

use super::super::command::Invocation;
use super::super::state::State;
use super::super::walker::Walked;
use super::calls::{self, Cmdlet};
use super::finding::Finds;
use super::{PowerShell, Ran, items};
use crate::languages::analysis::Arg;
use crate::languages::powershell::binding::{Bound, Entry, LITERAL_PATH, PATH, WithAlias};
use crate::languages::powershell::listing;
use crate::languages::powershell::paths::{self, Speller, Store};
use crate::languages::powershell::value::{self, Item, Value};
use crate::text::is_known;

impl PowerShell<'_, '_> {
    pub fn cmdlet(&mut self, mut cmdlet: Cmdlet, mut state: State) -> Walked<Ran> {
        let grammar = self
            .walker
            .grammars
            .grammar(&cmdlet.name)
            .unwrap_or_default();
        if items::takes_paths(&grammar) {
            return self.item_cmdlet(cmdlet, &grammar, state);
        }
        let words = words(
            &cmdlet.typed,
            &cmdlet.bound.entries,
            &self.walker.speller(&mut state),
        );
        let arguments = Vec::from_iter(cmdlet.bound.values().cloned());
        match cmdlet.name.as_str() {
            "invoke-expression" => return self.invoke_expression(cmdlet, &words, state),
            "start-process" => return self.start_process(cmdlet, &words, state),
            "invoke-command" | "start-job" | "start-threadjob" => {
                return self.invoke_command(cmdlet, &words, state);
            }
            "write-output" if cmdlet.piped.is_none() => {
                let outcome =
                    self.with_input(&arguments, |shell| shell.run(&cmdlet, &words, state))?;
                return Ok(Ran {
                    outcome,
                    value: arguments,
                });
            }
            _ => {}
        }
        let outcome = self.run(&cmdlet, &words, state.clone())?;
        let known = match cmdlet.name.as_str() {
            "set-location" | "push-location" | "pop-location" => {
                return self.change_location(cmdlet, state);
            }
            "foreach-object" => {
                Some(self.for_each(&arguments, cmdlet.piped.unwrap_or_default(), &mut state)?)
            }
            _ => {
                self.call_blocks_among(&arguments, cmdlet.piped.as_ref(), &state)?;
                self.known_output(&mut cmdlet, &mut state)?
            }
        };
        Ok(match known {
            Some(value) => Ran::giving(value, state),
            None => self.printed_by(&words, outcome),
        })
    }

    /// Records a cmdlet under the name that was typed, and follows it by the cmdlet's own grammar.
    pub fn run(&mut self, cmdlet: &Cmdlet, words: &[Arg], mut state: State) -> Walked {
        let invocation = self.record(cmdlet, words, &mut state)?;
        self.walker.follow(&invocation, state)
    }

    pub fn record<'w>(
        &mut self,
        cmdlet: &Cmdlet,
        words: &'w [Arg],
        state: &mut State,
    ) -> Walked<Invocation<'w>> {
        let grammars = WithAlias {
            grammars: self.walker.grammars,
            alias: &cmdlet.typed.to_lowercase(),
            cmdlet: &cmdlet.name,
        };
        self.walker.record_command(words, &grammars, state)
    }

    /// What a cmdlet gives to the next stage, or `None` if only running it would tell.
    fn known_output(&mut self, cmdlet: &mut Cmdlet, state: &mut State) -> Walked<Option<Value>> {
        let (bound, piped) = (&mut cmdlet.bound, cmdlet.piped.take());
        Ok(match cmdlet.name.as_str() {
            "get-location" => Some(self.location(state)),
            "get-childitem" => self.find_items(bound, piped, Finds::Children, state)?,
            "get-item" | "resolve-path" | "convert-path" => {
                self.find_items(bound, piped, Finds::Itself, state)?
            }
            "join-path" => Some(self.join_path(bound, piped)?),
            "split-path" => bound
                .take(PATH)
                .or(piped)
                .and_then(|whole| split_path(&whole, bound)),
            "where-object" => self.where_object(bound, piped)?,
            "select-object" => match bound.named(&["-ExpandProperty"]) {
                Some(name) => {
                    let items = listing::filtered(piped.unwrap_or_default(), None);
                    Some(self.member(&items, &value::joined(name, " "), state))
                }
                None => piped.map(|items| listing::filtered(items, None)),
            },
            "sort-object" | "out-string" | "write-output" => piped,
            "out-null" | "write-host" => Some(Vec::new()),
            "get-command" => bound.take(&["-Name"]),
            "new-temporaryfile" => self.fresh_file().map(value::text),
            "new-object" => self.new_object(bound, state)?,
            "set-variable" | "new-variable" => Some(self.define("", bound, piped, state)?),
            "set-alias" | "new-alias" => Some(self.define("alias:", bound, piped, state)?),
            _ => None,
        })
    }

    fn join_path(&mut self, bound: &mut Bound, piped: Option<Value>) -> Walked<Value> {
        let folders = bound.take(PATH).or(piped).unwrap_or_default();
        let names = [
            bound.take(&["-ChildPath"]).unwrap_or_default(),
            bound.values().cloned().collect(),
        ]
        .concat();
        self.walker
            .budget
            .spend(folders.len().saturating_mul(value::weight(&names)))?;
        let join = |folder: &Item| {
            names
                .iter()
                .fold(folder.text(), |all, name| paths::join(&all, &name.text()))
        };
        Ok(folders.iter().map(join).map(Item::Text).collect())
    }

    fn where_object(&mut self, bound: &mut Bound, piped: Option<Value>) -> Walked<Option<Value>> {
        let names = self.names_passed_by(bound);
        let count = names.as_ref().map_or(0, Vec::len);
        self.walker
            .budget
            .spend(count.saturating_mul(piped.as_deref().map_or(0, value::weight)))?;
        Ok(piped.map(|items| listing::filtered(items, names)))
    }

    /// `New-Object IO.FileInfo a` is `[IO.FileInfo]::new('a')`.
    fn new_object(&mut self, bound: &mut Bound, state: &mut State) -> Walked<Option<Value>> {
        let class = bound.take_text(&["-TypeName"]);
        let items = bound.take(&["-ArgumentList"]).unwrap_or_default();
        let arguments = Vec::from_iter(items.into_iter().map(|one| vec![one]));
        self.static_method(&class, "new", &arguments, state)
    }

    /// `Set-Variable a 1` and `Set-Alias a b`, which give nothing. An alias is kept as `$alias:a`.
    fn define(
        &mut self,
        drive: &str,
        bound: &mut Bound,
        piped: Option<Value>,
        state: &mut State,
    ) -> Walked<Value> {
        let name = bound.take_text(&["-Name"]);
        let value = bound.take(&["-Value"]).or(piped).unwrap_or_default();
        self.walker.found.assigns = true;
        self.set_variable(&format!("{drive}{name}"), value, state)?;
        Ok(Vec::new())
    }

    /// The names that `Where-Object { $_.Name -like 'a*' }` or `Where-Object Name -like 'a*'` passes.
    fn names_passed_by(&mut self, bound: &mut Bound) -> Option<Vec<String>> {
        let operator = ["-eq", "-like", "-in"]
            .into_iter()
            .find(|operator| bound.has(&[operator]));
        match bound.take(&["-FilterScript", "-Property"])?.as_slice() {
            [Item::Block(index)] => listing::names_by_block(&self.claim(*index)?.body),
            [Item::Text(property)] => {
                let values = Vec::from_iter(bound.take(&["-Value"])?.iter().map(Item::text));
                listing::names_by_test(property, operator?, &values)
            }
            _ => None,
        }
    }

    /// As in bash, it may fail and leave the shell where it was, unless an error ends the script.
    fn change_location(&mut self, mut cmdlet: Cmdlet, mut state: State) -> Walked<Ran> {
        let action = cmdlet.bound.named(&["-ErrorAction", "-ea"]).cloned();
        let action = action.or_else(|| self.stored("ErrorActionPreference", &mut state));
        let is_literal = cmdlet.bound.has(LITERAL_PATH);
        let speller = self.walker.speller(&mut state);
        let to = cmdlet.bound.take(PATH).or(cmdlet.piped).map(|to| {
            let text = speller.path(&value::joined(&to, " "));
            // A wildcard makes the folder unknown, which that of the registry is too.
            let glob = (!is_literal && text.contains(['*', '?']))
                || paths::store_of(&text) != Store::Files;
            Arg { text, glob }
        });
        let mut outcome = match cmdlet.name.as_str() {
            "set-location" => self.walker.cd(to.as_slice(), &state)?,
            "push-location" => self
                .walker
                .pushd(&[to.unwrap_or_else(|| Arg::literal("."))], &state)?,
            _ => self.walker.popd(&state)?,
        };
        outcome.failed.unreachable |=
            action.is_some_and(|one| value::joined(&one, " ").eq_ignore_ascii_case("stop"));
        Ok(Ran {
            outcome,
            value: Vec::new(),
        })
    }
}

fn split_path(whole: &[Item], bound: &Bound) -> Option<Value> {
    let is_leaf = bound.has(&["-Leaf"]);
    if bound.has(&[
        "-Qualifier",
        "-NoQualifier",
        "-LeafBase",
        "-Extension",
        "-IsAbsolute",
    ]) {
        return None;
    }
    let part = |item: &Item| {
        let text = item.text();
        let (folder, name) = paths::split(&text);
        // An unknown name may be any number of names.
        is_known(name).then(|| Item::Text(if is_leaf { name } else { folder }.to_owned()))
    };
    whole.iter().map(part).collect()
}

/// A cmdlet's arguments as words that its grammar reads in the same way.
pub fn words(name: &str, entries: &[Entry], speller: &Speller) -> Vec<Arg> {
    let mut words = vec![Arg::literal(name)];
    for entry in entries {
        let name = entry.name.as_ref().map(|option| option.name.as_str());
        match (name, entry.value.as_deref()) {
            (Some(name), Some(off @ [Item::Switch(false)])) => {
                words.push(calls::joined_by_colon(name, off, speller));
            }
            (_, Some(items)) if entry.has_operands() => {
                words.extend(name.map(Arg::literal));
                words.extend(
                    items
                        .iter()
                        .map(|item| Arg::literal(speller.word(&item.text()))),
                );
            }
            (_, value) => {
                words.extend(name.map(Arg::literal));
                words.extend(value.map(|items| Arg::literal(calls::attached(items, speller))));
            }
        }
    }
    words
}
