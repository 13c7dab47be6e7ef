//! A command whose words are expanded: it is recorded, and followed into whatever it does.

use std::rc::Rc;

use super::budget::{ITEM, STEP};
use super::state::{Outcome, State};
use super::walker::{Context, Walked, Walker};
use crate::languages::analysis::{Arg, Command, Input};
use crate::languages::powershell::binding::has_cmdlet_verb;
use crate::rulebook::program::{Arguments, Grammars, Operand, program_name, read_arguments};
use crate::text::path::FullPath;
use crate::text::{is_known, is_unknown};

/// A command that has been recorded, while it is being followed.
pub struct Invocation<'w> {
    /// Its index among the commands found.
    pub index: usize,
    pub words: &'w [Arg],
    pub arguments: Arguments,
    pub folder: FullPath,
}

impl<'w> Invocation<'w> {
    /// The words from the one with this index on.
    pub fn words_from(&self, at: usize) -> &'w [Arg] {
        self.words.get(at..).unwrap_or(&[])
    }

    /// The operands after the subcommand.
    pub fn operands(&self) -> impl Iterator<Item = &'w Arg> {
        let operands = self.arguments.rest().iter();
        operands.filter_map(|Operand { at, .. }| self.words.get(*at))
    }
}

impl Walker<'_> {
    /// As in the shell, a function comes before a builtin, and a builtin before a program.
    pub fn walk_command(&mut self, words: &[Arg], mut state: State) -> Walked {
        let Some((Arg { text: name, .. }, rest)) = words.split_first() else {
            return Ok(Outcome::either(state));
        };
        if self.skips_cmdlets && self.context.wrapper.is_none() && self.is_only_a_cmdlet(name) {
            self.print_unknown();
            return Ok(Outcome::either(state));
        }
        let invocation = self.record_command(words, self.grammars, &mut state)?;
        if may_hide_a_command(name, rest) {
            self.walk_guessed_command(rest, state.clone())?;
        }
        let mut outcome = if let Some(function) = self.pick_function(name, &mut state) {
            self.call_function(function, Some(Rc::from(rest)), state)?
        } else if let Some(outcome) = self.walk_builtin(name, rest, &state)? {
            outcome
        } else {
            return self.follow(&invocation, state);
        };
        self.add_to_proof(&mut outcome.ok, invocation.index);
        Ok(outcome)
    }

    /// `git-lfs` and `add-apt-repository` are programs, and so is what bash has a function for.
    fn is_only_a_cmdlet(&self, name: &str) -> bool {
        self.functions.is_empty()
            && name.starts_with(char::is_uppercase)
            && has_cmdlet_verb(&name.to_lowercase())
    }

    /// Walks a command of another shell, where bash's functions and builtins mean nothing.
    pub fn walk_external(&mut self, words: &[Arg], mut state: State) -> Walked {
        if words.is_empty() {
            return Ok(Outcome::either(state));
        }
        let invocation = self.record_command(words, self.grammars, &mut state)?;
        self.follow(&invocation, state)
    }

    /// Follows a recorded command into what its grammar says that it does.
    pub fn follow(&mut self, invocation: &Invocation, state: State) -> Walked {
        if invocation.arguments.inert {
            // `cargo test --help` touches nothing, and its success proves nothing.
            self.print_unknown();
            return Ok(Outcome::either(state));
        }
        self.record_files(invocation)?;
        let mut outcome = self.walk_program(invocation, state)?;
        self.add_to_proof(&mut outcome.ok, invocation.index);
        Ok(outcome)
    }

    /// Walks a command that stands among the words of another.
    pub fn walk_nested_command(&mut self, words: &[Arg], state: State) -> Walked {
        self.nested(|walker| walker.walk_command(words, state))
    }

    fn walk_guessed_command(&mut self, words: &[Arg], state: State) -> Walked {
        let context = Context {
            guessed: true,
            ..self.context.clone()
        };
        self.in_child(context, |walker| walker.walk_nested_command(words, state))
    }

    pub fn record_command<'w>(
        &mut self,
        words: &'w [Arg],
        grammars: &dyn Grammars,
        state: &mut State,
    ) -> Walked<Invocation<'w>> {
        let name = words.first().map_or("", |word| &word.text);
        self.budget
            .spend(STEP / 4 + words.iter().map(price_of_word).sum::<usize>())?;
        let program = program_name(name);
        if !is_known(&program) {
            self.found.unknown.push(self.found.show(name));
        }
        let arguments = read_arguments(&program, words, grammars);
        let mut folder = self.pick_folder(state);
        for to in &arguments.chdir {
            folder = folder.join(to);
        }
        self.budget
            .spend(folder.as_str().len() + STEP * arguments.inner.len())?;

        self.found.assigns = self.found.assigns || state.has_assignments(self.home);
        // The command keeps the table of variables alive, which matters once that has been copied.
        let last = self.found.commands.last();
        if last.is_some_and(|last| !Rc::ptr_eq(&last.environment.0, &state.environment().0)) {
            self.budget.charge(ITEM / 4 * state.size());
        }
        let index = self.found.commands.len();
        self.found.commands.push(Command {
            words: words.to_vec(),
            program,
            arguments: arguments.clone(),
            folder: folder.clone(),
            input: self.input_of(words),
            wrapper: self.context.wrapper,
            elsewhere: self.context.elsewhere,
            assigned: self.context.assigned,
            guessed: self.context.guessed,
            calls: Vec::new(),
            literals: Vec::new(),
            proof: state.proof,
            switched: state.switched,
            environment: state.environment(),
            is_captured: self.output.is_some(),
        });
        if arguments.may_switch() {
            let found = &mut self.found;
            let is_same = |other| have_same_words(&found.commands, other, index);
            let shared = found.proofs.find_recent(state.switched, is_same);
            state.switched = shared.unwrap_or_else(|| found.proofs.add(state.switched, index));
        }
        Ok(Invocation {
            index,
            words,
            arguments,
            folder,
        })
    }

    /// Standard input, or else a process substitution, as in `psql -f <(echo 'DROP TABLE t')`.
    fn input_of(&self, words: &[Arg]) -> Option<Rc<Input>> {
        let mut outputs = words
            .iter()
            .filter_map(|word| self.process_outputs.get(&word.text));
        self.context
            .input
            .as_ref()
            .or_else(|| outputs.next())
            .cloned()
    }

    /// Adds a command to those that have surely succeeded in `state`.
    ///
    /// In `cd app; make && deploy`, there is a round of `make` for each folder. They share one
    /// proof, or merging them would lose it. A file touched in between keeps two commands apart.
    fn add_to_proof(&mut self, state: &mut State, command: usize) {
        let found = &mut self.found;
        let last_access = found.files.last().map_or(0, |file| file.commands.start);
        let shared = found.proofs.find_recent(state.proof, |other| {
            other >= last_access && have_same_words(&found.commands, other, command)
        });
        state.proof = shared.unwrap_or_else(|| found.proofs.add(state.proof, command));
    }
}

/// In `$SUDO rm x`, the first word may be a wrapper or nothing at all.
fn may_hide_a_command(name: &str, rest: &[Arg]) -> bool {
    let next = rest.first().map_or("", |word| &word.text);
    name.chars().all(is_unknown) && next.starts_with(char::is_alphabetic)
}

/// A word is copied twice. In one that starts with a dash, each letter may become an option.
fn price_of_word(word: &Arg) -> usize {
    let per_byte = if word.text.starts_with('-') { ITEM } else { 1 };
    2 * ITEM + per_byte * word.text.len()
}

fn have_same_words(commands: &[Command], one: usize, other: usize) -> bool {
    match (commands.get(one), commands.get(other)) {
        (Some(one), Some(other)) => one.words == other.words,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{analysis, commands, files, proven};

    #[test]
    fn an_unknown_program_may_be_a_wrapper() {
        assert_eq!(commands("$SUDO rm x"), ["$SUDO rm x", "rm x"]);
        let found = analysis("$SUDO rm x");
        assert_eq!(found.unknown, ["$SUDO"]);
        assert!(found.commands[1].guessed);
    }

    #[test]
    fn an_inert_command_touches_nothing_and_proves_nothing() {
        assert!(files("rm --help x").is_empty());
        assert!(proven("rm --help x").is_empty());
    }

    #[test]
    fn options_move_one_command_to_another_folder() {
        let found = analysis("git -C a -C ../b status");
        assert_eq!(found.commands[0].folder.as_str(), "/p/b");
    }

    #[test]
    fn rounds_in_different_folders_share_their_proof() {
        assert_eq!(proven("cd app; make && deploy"), ["deploy", "make"]);
    }
}
