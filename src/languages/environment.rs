//! What a script has done to the variables that one of its commands is started with.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::rulebook::program::Arg;

/// While a variable of this name is set, nothing is inherited, as after `env -i`.
pub(super) const CLEARED: &str = "%";

/// The elements of an array, or one for a string, or none for a variable that is unset. `None` is
/// a value that is not known, such as whatever the environment holds.
pub type Value = Option<Rc<[Arg]>>;

/// Whether child processes get a variable.
#[derive(Clone, Copy, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub(super) enum Export {
    No,
    /// They do if the shell itself got it.
    #[default]
    AsInherited,
    Yes,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Variable {
    pub values: Vec<Value>,
    pub export: Export,
    /// A `None` among the values may be the script's doing, as after `read`, and not inherited.
    pub is_forgotten: bool,
}

impl Default for Variable {
    fn default() -> Self {
        Self {
            values: vec![None],
            export: Export::AsInherited,
            is_forgotten: false,
        }
    }
}

/// It shares the shell's own table, so a command whose variables nobody asks about copies nothing.
#[derive(Clone, Debug, Default)]
pub struct Environment(pub(super) Rc<BTreeMap<String, Variable>>);

/// One thing that a variable may be for a command.
pub enum Setting<'a> {
    Inherited,
    Unset,
    Unknown,
    Exported(&'a str),
    /// After a plain `A=1;`, the command only gets `A` if the shell has inherited one.
    IfInherited(&'a str),
}

impl Environment {
    pub fn settings(&self, name: &str) -> Vec<Setting<'_>> {
        let untouched = || {
            if self.0.contains_key(CLEARED) {
                Setting::Unset
            } else {
                Setting::Inherited
            }
        };
        let Some(variable) = self.0.get(name) else {
            return vec![untouched()];
        };
        let values = variable.values.iter();
        let settings = values.map(|value| match (value.as_deref(), variable.export) {
            (_, Export::No) | (Some([]), _) => Setting::Unset,
            (None, _) if variable.is_forgotten => Setting::Unknown,
            (None, _) => untouched(),
            (Some([first, ..]), Export::Yes) => Setting::Exported(&first.text),
            (Some([first, ..]), Export::AsInherited) => Setting::IfInherited(&first.text),
        });
        settings.collect()
    }
}
