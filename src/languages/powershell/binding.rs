//! Which cmdlet a name stands for, and which parameter each of its arguments belongs to.

use std::rc::Rc;

use super::value::{self, Item, Value};
use crate::rulebook::program::{
    Arg, Dialect, EVERY_PROGRAM, Grammar, Grammars, Opt, read_arguments,
};

/// The grammar whose `aliases` are those of the cmdlets.
const ALIASES: &str = "get-alias";
pub const PATH: &[&str] = &["-Path", "-LiteralPath", "-FilePath", "-PSPath", "-LP"];
pub const LITERAL_PATH: &[&str] = &["-LiteralPath", "-PSPath", "-LP"];
/// A grammar declares these and [`PATH`] as flags, so that their values count as operands.
const OTHER_OPERANDS: &[&str] = &["-Destination", "-NewName", "-Uri"];
/// No grammar declares these, since `-v` and `-d` are short for a cmdlet's own parameters first.
const COMMON_SWITCHES: [&str; 2] = ["-verbose", "-debug"];
/// The verbs that tell a cmdlet from a program with a dash in its name, such as `ssh-keygen`.
const VERBS: &str = "add clear compare compress convert convertfrom convertto copy expand export \
    foreach format get group import invoke join measure move new out pop push read remove rename \
    resolve restart select set sort split start stop tee test wait where write";

/// One argument of a call, with its variables worked out.
#[derive(Clone, Debug)]
pub enum Given {
    /// `-Force`, or `-Force:$false`.
    Named(String, Option<Value>),
    /// A word without quotes, such as `*.rs` or `--force`.
    Bare(String),
    /// `a,b`, which a program gets as one word.
    Commas(Value),
    Value(Value),
}

impl Given {
    /// A word that reaches a script from another process, where `-Name:$false` is only text.
    pub fn from_word(word: &str) -> Self {
        let (name, attached) = word
            .split_once(':')
            .map_or((word, None), |(name, rest)| (name, Some(rest)));
        if !name
            .strip_prefix('-')
            .is_some_and(|name| name.starts_with(char::is_alphabetic))
        {
            return Self::Value(value::text(word));
        }
        Self::Named(
            name.to_owned(),
            attached.map(|text| match text {
                "$false" => vec![Item::Switch(false)],
                _ => value::text(text),
            }),
        )
    }

    pub fn into_value(self) -> Value {
        match self {
            Self::Named(name, attached) => {
                [value::text(name), attached.unwrap_or_default()].concat()
            }
            Self::Bare(word) => value::text(word),
            Self::Commas(value) | Self::Value(value) => value,
        }
    }
}

/// Whether `name`, in lower case, is a cmdlet's though no grammar says so, as `get-date` is.
pub fn has_cmdlet_verb(name: &str) -> bool {
    let (verb, noun) = name.split_once('-').unwrap_or(("", ""));
    VERBS.split(' ').any(|known| known == verb)
        && noun.chars().all(|one| one.is_ascii_alphanumeric())
}

/// The cmdlet that `name` is or is short for, both in lower case.
pub fn cmdlet_named(name: &str, grammars: &dyn Grammars) -> Option<String> {
    let is_declared = |name: &str| {
        name.contains('-')
            && grammars
                .grammar(name)
                .is_some_and(|one| one.dialect == Dialect::PowerShell)
    };
    match name {
        // In a grammar, these two would be wildcards or an operator.
        "%" => Some("foreach-object".to_owned()),
        "?" => Some("where-object".to_owned()),
        _ if is_declared(name) => Some(name.to_owned()),
        _ => {
            let table = grammars.grammar(ALIASES)?;
            let usual = table.aliases.first_words_like(name).next();
            usual.map(str::to_owned)
        }
    }
}

/// The grammars as PowerShell sees them for one call: there `rm` is another name of `Remove-Item`.
pub struct WithAlias<'a> {
    pub grammars: &'a dyn Grammars,
    pub alias: &'a str,
    pub cmdlet: &'a str,
}

impl Grammars for WithAlias<'_> {
    fn grammar(&self, name: &str) -> Option<Rc<Grammar>> {
        if self.alias == self.cmdlet {
            return self.grammars.grammar(name);
        }
        // A cmdlet takes `--help` for an operand.
        if name == EVERY_PROGRAM {
            return None;
        }
        let is_hidden = name.split(' ').next() == Some(self.alias);
        self.grammars.grammar(name).filter(|_| !is_hidden)
    }

    fn usual_program(&self, name: &str) -> Option<String> {
        if self.alias == self.cmdlet {
            return self.grammars.usual_program(name);
        }
        (name == self.alias).then(|| self.cmdlet.to_owned())
    }
}

/// A switch, a parameter with its value, or a value that is bound by its position.
#[derive(Clone, Debug)]
pub struct Entry {
    pub name: Option<Opt>,
    pub value: Option<Value>,
}

impl Entry {
    pub fn is(&self, names: &[&str]) -> bool {
        self.name
            .as_ref()
            .is_some_and(|own| names.iter().any(|name| own.is(name)))
    }

    /// Whether its value follows as operands, and not as the one value of an option.
    pub fn has_operands(&self) -> bool {
        self.name.is_none() || self.is(PATH) || self.is(OTHER_OPERANDS)
    }
}

/// A cmdlet's arguments in the order in which they were written.
#[derive(Clone, Debug, Default)]
pub struct Bound {
    pub entries: Vec<Entry>,
    /// It has a word that only a program of the same name would take, as in `rm -rf` and `rd /s`.
    pub has_foreign_option: bool,
}

impl Bound {
    pub fn new(cmdlet: &str, given: Vec<Given>, grammars: &dyn Grammars) -> Self {
        let (mut bound, mut given) = (Self::default(), given.into_iter().peekable());
        while let Some(argument) = given.next() {
            let Given::Named(name, attached) = argument else {
                bound.has_foreign_option |=
                    matches!(&argument, Given::Bare(word) if is_foreign_option(word));
                bound.entries.push(Entry {
                    name: None,
                    value: Some(argument.into_value()),
                });
                continue;
            };
            if name == "--" {
                continue;
            }
            let option = read_parameter(cmdlet, &name, grammars);
            let is_declared = option.is_declared();
            bound.has_foreign_option |=
                !is_declared && !COMMON_SWITCHES.contains(&&*name.to_lowercase());
            let takes_value = option.value.is_some();
            let mut entry = Entry {
                name: Some(option),
                value: attached,
            };
            if takes_value || entry.has_operands() {
                let is_value = |next: &Given| !matches!(next, Given::Named(..));
                let next = || given.next_if(is_value).map(Given::into_value);
                entry.value = Some(entry.value.or_else(next).unwrap_or_default());
            } else if let Some(attached) = entry.value.take() {
                // Where `-WhatIf:$dry` is not known, the cmdlet may well run.
                let is_on = value::truth(&attached).unwrap_or(!entry.is(&["-WhatIf", "-wi"]));
                entry.value = (!is_on).then(|| vec![Item::Switch(false)]);
            }
            bound.entries.push(entry);
        }
        bound
    }

    /// Whether one of these is given, and not as `-Force:$false`.
    pub fn has(&self, names: &[&str]) -> bool {
        let is_off = |entry: &Entry| entry.value.as_deref() == Some(&[Item::Switch(false)]);
        self.entries
            .iter()
            .any(|entry| entry.is(names) && !is_off(entry))
    }

    pub fn named(&self, names: &[&str]) -> Option<&Value> {
        self.entries
            .iter()
            .find(|entry| entry.is(names))?
            .value
            .as_ref()
    }

    /// The index of the parameter with one of these names, or else of the first value without one.
    pub fn position(&self, names: &[&str]) -> Option<usize> {
        let by_name = self.entries.iter().position(|entry| entry.is(names));
        by_name.or_else(|| self.entries.iter().position(|entry| entry.name.is_none()))
    }

    /// Takes out what [`Self::position`] finds. Asked in the order of the positions, it binds as
    /// PowerShell does.
    pub fn take(&mut self, names: &[&str]) -> Option<Value> {
        self.entries.remove(self.position(names)?).value
    }

    /// The same as one text, which is empty if there is none.
    pub fn take_text(&mut self, names: &[&str]) -> String {
        value::joined(&self.take(names).unwrap_or_default(), " ")
    }

    pub fn values(&self) -> impl Iterator<Item = &Item> {
        self.entries
            .iter()
            .filter_map(|entry| entry.value.as_ref())
            .flatten()
    }
}

/// Reads a parameter's name, or the start of it, by the cmdlet's grammar. It has a value if it takes one.
pub fn read_parameter(cmdlet: &str, name: &str, grammars: &dyn Grammars) -> Opt {
    let words = [cmdlet, name, "value"].map(Arg::literal);
    let mut option = read_arguments(cmdlet, &words, grammars)
        .options
        .into_iter()
        .next()
        .unwrap_or_default();
    if !option.is_declared() {
        option.value = None;
    }
    option.name = name.to_owned();
    option
}

fn is_foreign_option(word: &str) -> bool {
    word.starts_with('-')
        || matches!(
            word.as_bytes(),
            [b'/', _] | [b'/', b's' | b'S' | b'q' | b'Q', b'/', _]
        )
}
