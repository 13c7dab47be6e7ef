//! Script blocks and functions. A body is walked at each call, with that call's arguments.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::super::budget::ITEM;
use super::super::state::State;
use super::super::walker::Walked;
use super::{PowerShell, Ran, flow};
use crate::languages::powershell::binding::Given;
use crate::languages::powershell::syntax::tree::{Block, Parameter};
use crate::languages::powershell::value::{self, Item, Value};

pub struct KnownBlock {
    block: Rc<Block>,
    progress: Progress,
}

enum Progress {
    /// With the state to walk it in, if that stays so.
    NeverCalled(State),
    Running,
    Returned,
}

/// How a block is called.
#[derive(Default)]
pub struct Invoked {
    /// `None` if the arguments are not known.
    pub given: Option<Vec<Given>>,
    /// `$_`
    pub current: Option<Value>,
    pub scope: Scope,
}

/// Where a block sets its variables.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Scope {
    #[default]
    Own,
    /// They are still set afterwards, as after `. { … }` and `ForEach-Object`.
    Callers,
}

impl Invoked {
    pub fn with(given: Vec<Given>) -> Self {
        Self {
            given: Some(given),
            ..Self::default()
        }
    }

    pub fn in_same_scope() -> Self {
        Self {
            scope: Scope::Callers,
            ..Self::default()
        }
    }
}

impl PowerShell<'_, '_> {
    /// A block that is met again, as in a loop, is the same one.
    pub fn remember(&mut self, block: &Rc<Block>, state: &State) -> Walked<Item> {
        let blocks = &mut self.walker.powershell.blocks;
        self.walker.budget.spend(ITEM + blocks.len())?;
        let known = blocks
            .iter()
            .rposition(|known| Rc::ptr_eq(&known.block, block));
        if known.is_none() {
            blocks.push(KnownBlock {
                block: Rc::clone(block),
                progress: Progress::NeverCalled(state.clone()),
            });
        }
        Ok(Item::Block(known.unwrap_or(blocks.len() - 1)))
    }

    /// The block as it is written, for a caller that will see to its commands.
    pub fn claim(&mut self, index: usize) -> Option<Rc<Block>> {
        let known = self.walker.powershell.blocks.get_mut(index)?;
        if matches!(known.progress, Progress::NeverCalled(_)) {
            known.progress = Progress::Returned;
        }
        Some(Rc::clone(&known.block))
    }

    /// Recursion is not followed.
    pub fn call_block(&mut self, index: usize, invoked: Invoked, state: State) -> Walked<Ran> {
        let block = match self.walker.powershell.blocks.get(index) {
            Some(known) if !matches!(known.progress, Progress::Running) => Rc::clone(&known.block),
            _ => return Ok(Ran::giving(value::unknown(), state)),
        };
        self.set_progress(index, Progress::Running);
        let ran = self.run_body(&block, invoked, state);
        self.set_progress(index, Progress::Returned);
        ran
    }

    fn set_progress(&mut self, index: usize, progress: Progress) {
        if let Some(known) = self.walker.powershell.blocks.get_mut(index) {
            known.progress = progress;
        }
    }

    /// What the body gives is only worked out if something takes it.
    pub fn run_body(&mut self, block: &Block, invoked: Invoked, state: State) -> Walked<Ran> {
        let output = self.walker.output.is_some().then(Vec::new);
        let (outcome, given) = self.with_output(output, |shell| shell.body(block, invoked, state));
        Ok(Ran {
            outcome: outcome?,
            value: given.concat(),
        })
    }

    pub fn body(&mut self, block: &Block, invoked: Invoked, caller: State) -> Walked {
        let mut state = caller.clone();
        let mut own = Vec::new();
        if let Some(current) = &invoked.current {
            self.set_variable("_", current.clone(), &mut state)?;
            own.push("$_".to_owned());
        }
        let scope = invoked.scope;
        if invoked.given.is_some() || !block.parameters.is_empty() {
            self.bind(&block.parameters, invoked, &mut state)?;
        }
        let mut outcome = self.until_jump(&block.body, state)?;
        if scope == Scope::Own {
            self.walker.budget.spend(ITEM * outcome.ok.size())?;
            own.extend(outcome.ok.changed_since(&caller));
            own.retain(|name| {
                name.starts_with('$') && !self.walker.powershell.shared.contains(name)
            });
        }
        for name in own {
            outcome.restore(&name, &caller);
        }
        Ok(outcome)
    }

    /// Gives each parameter its argument, by name and then by position. The rest are `$args`.
    fn bind(
        &mut self,
        parameters: &[Parameter],
        invoked: Invoked,
        state: &mut State,
    ) -> Walked<()> {
        let given = invoked.given.unwrap_or_default();
        self.walker
            .budget
            .spend(ITEM * parameters.len() * given.len())?;
        let mut sorted = SortedArguments::new(parameters, given);
        let mut positional = sorted.positional.into_iter();
        for (at, parameter) in parameters.iter().enumerate() {
            let mut value = sorted.named.remove(&at);
            if value.is_none() && !parameter.is_switch {
                value = positional.next();
            }
            let value = match (value, &parameter.default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.evaluate(default, state)?,
                (None, None) if parameter.is_switch => vec![Item::Switch(false)],
                (None, None) if invoked.current.is_some() => self.variable("_", state)?,
                (None, None) => value::unknown(),
            };
            self.set_variable(&parameter.name, value, state)?;
        }
        sorted.undeclared.extend(positional.flatten());
        self.set_variable("args", sorted.undeclared, state)
    }

    /// `ForEach-Object { … }`, or `ForEach-Object Name` for a member of each item.
    pub fn for_each(
        &mut self,
        arguments: &[Item],
        input: Value,
        state: &mut State,
    ) -> Walked<Value> {
        let (proof, mut given) = (state.proof, Vec::new());
        for argument in arguments {
            let Item::Block(index) = argument else {
                continue;
            };
            let block = self.claim(*index);
            let body = block.as_ref().map_or(&[][..], |block| &block.body);
            for item in flow::passes(input.clone(), body) {
                let invoked = Invoked {
                    current: Some(item),
                    ..Invoked::in_same_scope()
                };
                let ran = self.call_block(*index, invoked, state.clone())?;
                *state = self.walker.ignore_status(ran.outcome);
                given.extend(ran.value);
            }
        }
        // There may have been no item.
        state.proof = proof;
        match arguments {
            [Item::Text(name), rest @ ..]
                if matches!(&*name.to_lowercase(), "delete" | "kill" | "terminate") =>
            {
                let arguments = Vec::from_iter(rest.iter().map(|item| vec![item.clone()]));
                self.method(input, name, arguments, state)
            }
            [Item::Text(name)] => Ok(self.member(&input, name, state)),
            _ => Ok(given),
        }
    }

    /// Whatever is handed a block may call it, as `Measure-Command` and `Sort-Object` do.
    pub fn call_blocks_among(
        &mut self,
        items: &[Item],
        input: Option<&Value>,
        state: &State,
    ) -> Walked<()> {
        for item in items {
            match item {
                Item::Block(index) => {
                    let current = input.cloned().map_or_else(value::unknown, value::narrowed);
                    let invoked = Invoked {
                        current: Some(current),
                        ..Invoked::default()
                    };
                    self.call_block(*index, invoked, state.clone())?;
                }
                // `Select-Object @{ Name = 'a'; Expression = { … } }`
                Item::Table(entries) => {
                    for (_, value) in entries {
                        self.call_blocks_among(value, input, state)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn uncalled_blocks(&mut self) -> Walked<()> {
        // A block may hold more blocks, so the list can grow on the way.
        let mut index = 0;
        while let Some(known) = self.walker.powershell.blocks.get(index) {
            if let Progress::NeverCalled(state) = &known.progress {
                self.call_block(index, Invoked::default(), state.clone())?;
            }
            index += 1;
        }
        Ok(())
    }
}

/// The arguments of a call to a block.
#[derive(Default)]
struct SortedArguments {
    /// By the index of their parameter.
    named: BTreeMap<usize, Value>,
    positional: Vec<Value>,
    /// Names that no parameter has.
    undeclared: Value,
}

impl SortedArguments {
    fn new(parameters: &[Parameter], given: Vec<Given>) -> Self {
        let (mut sorted, mut given) = (Self::default(), given.into_iter());
        while let Some(argument) = given.next() {
            match argument {
                Given::Named(name, attached)
                    if let Some((at, parameter)) = parameter_named(parameters, &name) =>
                {
                    let value = match attached {
                        None if parameter.is_switch => Some(vec![Item::Switch(true)]),
                        None => given.next().map(Given::into_value),
                        attached => attached,
                    };
                    sorted.named.extend(value.map(|value| (at, value)));
                }
                Given::Named(..) if !parameters.is_empty() => {
                    sorted.undeclared.extend(argument.into_value());
                }
                _ => sorted.positional.push(argument.into_value()),
            }
        }
        sorted
    }
}

/// The parameter with this name, or else the first that starts so.
fn parameter_named<'p>(
    parameters: &'p [Parameter],
    written: &str,
) -> Option<(usize, &'p Parameter)> {
    let name = written.trim_start_matches('-').to_lowercase();
    let starts_so = |(_, one): &(usize, &Parameter)| {
        !name.is_empty() && one.name.to_lowercase().starts_with(&name)
    };
    parameters
        .iter()
        .enumerate()
        .filter(starts_so)
        .min_by_key(|(_, one)| one.name.len())
}
