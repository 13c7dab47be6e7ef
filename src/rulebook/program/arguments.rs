//! A command's words, sorted into options and operands.

use std::ops::Range;
use std::rc::Rc;

use super::declaration::Declaration;
use super::grammar::Grammar;
use super::selector::{Condition, Selector};

/// A word after expansion. Each stretch that is only known at run time is one private-use
/// character.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arg {
    pub text: String,
    /// It has an unquoted wildcard.
    pub glob: bool,
}

impl Arg {
    pub fn literal(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            glob: false,
        }
    }
}

/// One use of an option. `-rf` is two of them.
#[derive(Clone, Debug, Default)]
pub struct Opt {
    /// The name as it was typed, with its dashes.
    pub name: String,
    pub value: Option<String>,
    /// The index of its word.
    pub at: usize,
    /// It may really be the value of an undeclared option before it in a cluster. If nothing is
    /// known of `-o`, then the `-n` in `-on` is doubtful.
    pub doubtful: bool,
    pub(super) declaration: Option<Declaration>,
}

impl Opt {
    /// Whether `name` is one of its spellings.
    pub fn is(&self, name: &str) -> bool {
        match &self.declaration {
            Some(declaration) => self.name == name || declaration.is_spelt(name),
            None => self.name == name,
        }
    }

    /// Whether both are uses of one option, however they are spelt.
    pub fn same_as(&self, other: &Self) -> bool {
        match (&self.declaration, &other.declaration) {
            (Some(mine), Some(theirs)) => mine.is_same_option(theirs),
            _ => self.is(&other.name) || other.is(&self.name),
        }
    }

    /// Whether a grammar lists it. If none does, nobody knows whether it takes a value.
    pub fn is_declared(&self) -> bool {
        self.declaration.is_some()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// The index of its word.
    pub at: usize,
    /// The undeclared option whose value it may really be, as `prod` in `deploy --env prod`. It is
    /// an index into [`Arguments::options`].
    pub after: Option<usize>,
}

/// What the program and its subcommands are called.
#[derive(Clone, Debug, Default)]
pub(super) struct Name {
    /// With each alias replaced: `docker container rm` for `docker rm`.
    pub usual: String,
    /// The indexes of the words that name subcommands.
    pub at: Vec<usize>,
    /// As in [`Usual`](super::Usual).
    pub least_words: usize,
    /// The usual name is not the one that was typed.
    pub is_alias: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub(super) name: Name,
    pub options: Vec<Opt>,
    /// The flags that are given as in `--force=false`.
    pub switched_off: Vec<Opt>,
    /// The names of subcommands are among them.
    pub operands: Vec<Operand>,
    /// The grammar of the innermost subcommand that has one.
    pub grammar: Rc<Grammar>,
    /// The words that may be an inner command. `sudo --odd a b` has two readings, `a b` and `b`.
    pub inner: Vec<Range<usize>>,
    /// With the options given, nothing runs.
    pub inert: bool,
    /// How many operands it took to name the innermost subcommand.
    pub(super) depth: usize,
    /// The index of the first word that surely belongs to an inner command.
    pub(super) own_until: Option<usize>,
    /// The folders that its options move to, in order: `a` and `b` in `git -C a -C b status`.
    pub chdir: Vec<String>,
}

impl Arguments {
    /// `python` for `python3`.
    pub fn usual_program(&self) -> &str {
        self.name.usual.split(' ').next().unwrap_or("")
    }

    /// Whether its [usual form](super::Usual) may differ from what was typed.
    pub fn is_respelt(&self) -> bool {
        self.name.is_alias || !self.grammar.kinds.is_empty()
    }

    /// The program's own options, leaving out those of a command that it runs.
    pub(super) fn own_options(&self) -> impl Iterator<Item = &Opt> {
        let end = self.own_until.unwrap_or(usize::MAX);
        self.options.iter().filter(move |option| option.at < end)
    }

    /// The program's own uses of an option.
    pub fn given<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Opt> {
        self.own_options().filter(move |option| option.is(name))
    }

    /// The values of the program's own uses of an option.
    pub fn values<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.given(name)
            .filter_map(|option| option.value.as_deref())
    }

    pub fn has(&self, name: &str) -> bool {
        self.given(name).next().is_some()
    }

    /// Whether it may change the branch or a setting for the commands after it.
    pub fn may_switch(&self) -> bool {
        let mut effects = self.grammar.branches.iter();
        !self.inert
            && (!self.grammar.selects.is_empty() || effects.any(|one| one.target.switches()))
    }

    /// The operands after the subcommand.
    pub fn rest(&self) -> &[Operand] {
        self.operands.get(self.depth..).unwrap_or(&[])
    }

    /// Whether the operand with this index is a path.
    pub fn is_path(&self, index: usize) -> bool {
        self.grammar.paths && index >= self.depth.saturating_add(self.grammar.skip)
    }

    /// Those of `selectors` whose conditions these arguments meet.
    pub fn select<'a, Target>(
        &'a self,
        selectors: &'a [Selector<Target>],
    ) -> impl Iterator<Item = &'a Selector<Target>> {
        selectors
            .iter()
            .filter(|selector| self.meets(&selector.conditions))
    }

    fn meets(&self, conditions: &[Condition]) -> bool {
        conditions.iter().all(|condition| match condition {
            Condition::With(option) => self.has(option),
            Condition::Without(option) => !self.has(option),
        })
    }
}

/// A program's name without its folder, `.exe` or `@version`.
///
/// It is in lower case, since most desktop disks ignore case and `RM` runs `rm` there.
pub fn program_name(word: &str) -> String {
    let file = word.rsplit(['/', '\\']).next().unwrap_or(word);
    // To zsh, `=rm` is the full path of `rm`.
    let file = file.trim_start_matches('=');
    let unversioned = match file.rsplit_once('@') {
        Some((name, _version)) if !name.is_empty() => name,
        _ => file,
    };
    let mut name = unversioned.to_ascii_lowercase();
    for ending in [".exe", ".cmd", ".bat", ".ps1"] {
        while name.ends_with(ending) {
            name.truncate(name.len() - ending.len());
        }
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_call_a_program_has_one_name() {
        for word in [
            "rm",
            "/bin/rm",
            r"C:\bin\RM.EXE",
            "=rm",
            "rm@1.2",
            "rm.cmd",
            "rm.exe.exe",
            "rm.ps1",
        ] {
            assert_eq!(program_name(word), "rm");
        }
    }
}
