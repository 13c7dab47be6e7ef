//! A command in its place: what it inherits and what ran before it, also in the scripts that call its own.

use super::context::Context;
use super::routes::route::Route;
use super::world::World;
use crate::languages::environment::Setting;
use crate::languages::{Analysis, Command};
use crate::rulebook::compiled::Lines;
use crate::text::{is_known, is_name, is_unknown};

/// How many variables one value is followed through, as in `A=$B; export C=$A`.
const MOST_HOPS: usize = 4;

/// Each value that something may have. Text that is only known at run time is `None`.
pub type Values = Vec<Option<String>>;

pub fn as_lines(values: Values) -> Lines {
    let is_complete = values.iter().all(Option::is_some);
    let mut lines = Vec::from_iter(values.into_iter().flatten());
    lines.sort();
    lines.dedup();
    if is_complete {
        Lines::Known(lines)
    } else {
        Lines::CannotTell { beyond: lines }
    }
}

#[derive(Clone, Copy)]
pub struct Situated<'a> {
    pub analysis: &'a Analysis,
    pub command: &'a Command,
    index: usize,
    route: Option<&'a Route<'a>>,
    pub world: &'a dyn World,
}

/// A command that changes the branch or a setting before another runs.
pub struct Switch<'a> {
    pub step: Situated<'a>,
    /// It runs on every way there. Whether it succeeds is not asked.
    pub is_sure: bool,
}

impl<'a> Situated<'a> {
    pub fn of(context: &'a Context<'a>, index: Option<usize>) -> Option<Self> {
        Some(Self {
            analysis: context.analysis,
            command: context.command(index)?,
            index: index?,
            route: context.route,
            world: context.world,
        })
    }

    fn at(self, index: usize) -> Option<Self> {
        let command = self.analysis.commands.get(index)?;
        Some(Self {
            command,
            index,
            ..self
        })
    }

    /// The command that runs this one's script from a file.
    pub fn caller(self) -> Option<Self> {
        let route = self.route?;
        let outer = Self {
            analysis: route.finder.analysis,
            route: route.before,
            ..self
        };
        outer.at(route.inner.command)
    }

    /// From the earliest on.
    pub fn switches_before(self) -> Vec<Switch<'a>> {
        let mut switches = self.caller().map(Self::switches_before).unwrap_or_default();
        let sure = self.analysis.proven(self.command.switched);
        let sure = Vec::from_iter(sure.filter_map(|index| self.at(index)));
        for step in (0..self.index).filter_map(|index| self.at(index)) {
            if step.command.arguments.may_switch()
                && step.command.elsewhere == self.command.elsewhere
            {
                // A command that may run in several folders is proven once for all of them.
                let is_sure = sure
                    .iter()
                    .any(|one| one.command.words == step.command.words);
                switches.push(Switch { step, is_sure });
            }
        }
        switches
    }

    /// The values of a variable in its environment. There are none if it is unset.
    pub fn variable(self, name: &str) -> Values {
        self.variable_within(name, MOST_HOPS)
    }

    fn variable_within(self, name: &str, hops: usize) -> Values {
        let mut values = Values::new();
        for setting in self.command.environment.settings(name) {
            match setting {
                Setting::Unset => {}
                Setting::Unknown => values.push(None),
                Setting::Inherited => values.extend(self.inherited(name, hops)),
                Setting::IfInherited(_) if self.inherited(name, hops).is_empty() => {}
                Setting::Exported(text) | Setting::IfInherited(text) => {
                    values.push(self.filled_within(text, hops));
                }
            }
        }
        values
    }

    fn inherited(self, name: &str, hops: usize) -> Values {
        let wrapper = self.command.wrapper.and_then(|index| self.at(index));
        match wrapper.or(self.caller()) {
            _ if self.command.elsewhere => vec![None],
            Some(parent) => parent.variable_within(name, hops),
            None => Vec::from_iter(self.world.variable(name).map(Some)),
        }
    }

    /// `text` with each `$NAME` in it replaced by the one value that the script has inherited.
    pub fn filled(self, text: &str) -> Option<String> {
        self.filled_within(text, MOST_HOPS)
    }

    fn filled_within(self, text: &str, hops: usize) -> Option<String> {
        if is_known(text) {
            return Some(text.to_owned());
        }
        let mut filled = String::new();
        for character in text.chars() {
            if !is_unknown(character) {
                filled.push(character);
                continue;
            }
            let written = self.analysis.show(&character.to_string());
            let name = written.strip_prefix('$')?.trim_matches(['{', '}']);
            let settings = self.command.environment.settings(name);
            if !is_name(name) || !matches!(settings.as_slice(), [Setting::Inherited]) {
                return None;
            }
            match self.inherited(name, hops.checked_sub(1)?).as_slice() {
                [Some(value)] => filled.push_str(value),
                _ => return None,
            }
        }
        Some(filled)
    }
}
