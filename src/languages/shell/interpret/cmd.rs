//! Follows a script of cmd from one command to the next: its folder, its variables and its files.

use std::rc::Rc;

use super::budget::STEP;
use super::state::{Outcome, State, scalar};
use super::walker::{Context, Walked, Walker};
use crate::languages::analysis::{Arg, Input, Mode};
use crate::languages::cmd::{self, Line, Link};
use crate::languages::powershell::listing::any_if_all;
use crate::languages::powershell::paths::{self, Speller};
use crate::rulebook::program::{Dialect, program_name};
use crate::text::without_bom;

impl Walker<'_> {
    pub fn walk_cmd(&mut self, text: &str, state: State) -> Walked {
        self.print_unknown();
        let proof_before = state.proof;
        let mut outcome = Outcome::either(state);
        let mut pipeline_start = self.found.commands.len();
        for line in cmd::split(without_bom(text)) {
            self.budget.spend(STEP)?;
            let next_command = self.found.commands.len();
            if line.link != Link::Pipe {
                pipeline_start = next_command;
            }
            let input = Input {
                from: pipeline_start..next_command,
                ..Input::default()
            };
            let has_input = line.link == Link::Pipe
                || line.redirects.iter().any(|(mode, _)| *mode == Mode::Read);
            let context = Context {
                input: has_input.then(|| Rc::new(input)),
                ..self.context.clone()
            };
            let (state, skipped) = match line.link {
                Link::And => (outcome.ok, Some(outcome.failed)),
                _ => (self.ignore_status(outcome), None),
            };
            outcome = self.in_context(context, |walker| {
                walker.in_rounds(state, |walker, state| walker.walk_cmd_line(&line, state))
            })?;
            outcome.failed = self.merge_if_any(outcome.failed, skipped);
        }
        // Its conditions and jumps are not followed, so none of its commands has surely run.
        let mut state = self.ignore_status(outcome);
        state.proof = proof_before;
        Ok(Outcome::either(state))
    }

    fn walk_cmd_line(&mut self, line: &Line, mut state: State) -> Walked {
        let (first, speller) = (self.found.commands.len(), self.speller(&mut state));
        let mut words = Vec::new();
        for word in line.command() {
            words.push(self.expand_percents(word, &mut state)?);
        }
        let outcome = self.walk_cmd_command(&words, &speller, state.clone())?;
        for (mode, file) in &line.redirects {
            let file = speller.path(&self.expand_percents(file, &mut state)?);
            self.record_redirect(&file, *mode, first..self.found.commands.len(), &speller);
        }
        Ok(outcome)
    }

    fn walk_cmd_command(
        &mut self,
        words: &[String],
        speller: &Speller,
        mut state: State,
    ) -> Walked {
        let Some((name, rest)) = words.split_first() else {
            return Ok(Outcome::either(state));
        };
        let program = program_name(name);
        // `cd /d My Files` needs no quotes.
        let operands = rest.iter().skip_while(|word| is_switch(word));
        let folder = Vec::from_iter(operands.map(String::as_str)).join(" ");
        let folder = [Arg::literal(speller.path(&folder))];
        match program.as_str() {
            "cd" | "chdir" if rest.is_empty() => return Ok(Outcome::either(state)),
            "cd" | "chdir" => return self.cd(&folder, &state),
            "pushd" => return self.pushd(&folder, &state),
            "popd" => return self.popd(&state),
            "set" if let Some((name, value)) = rest.join(" ").split_once('=') => {
                // With `/a` or `/p`, the value is worked out or typed in.
                let (switches, name) = name.rsplit_once(' ').unwrap_or(("", name));
                let name = name.to_ascii_uppercase();
                state.set(&name, scalar(value).filter(|_| switches.is_empty()));
                state.export(&name);
                return Ok(Outcome::either(state));
            }
            "start" => {
                // A title may come first, and is often empty.
                let command = rest
                    .iter()
                    .skip_while(|word| word.is_empty() || is_switch(word));
                let command = Vec::from_iter(command.cloned());
                return self.nested(|walker| walker.walk_cmd_command(&command, speller, state));
            }
            _ => {}
        }
        let words = self.cmd_words(name, rest, speller);
        self.walk_external(&words, state)
    }

    /// A command's words as its grammar and the rules read them, with `/` in paths.
    fn cmd_words(&self, name: &str, rest: &[String], speller: &Speller) -> Vec<Arg> {
        let program = program_name(name);
        let grammar = self.grammars.grammar(&program).unwrap_or_default();
        let is_builtin = grammar.dialect == Dialect::Cmd || program == "rmdir";
        // `del /s *.bak` looks in every folder below.
        let searches = matches!(&*program, "del" | "erase")
            && rest.iter().any(|one| one.eq_ignore_ascii_case("/s"));
        let mut spelt = vec![Arg::literal(speller.word(name))];
        for word in rest {
            let text = match word {
                _ if !grammar.evals.is_empty() && grammar.is_windows() => word.clone(),
                _ if is_builtin => speller.path(word),
                _ => speller.word(word),
            };
            let glob = text.contains(['*', '?']) && !is_switch(word);
            let text = match paths::split(&text) {
                ("", name) if glob && searches => format!("**/{}", any_if_all(name)),
                (above, name) if glob && searches => {
                    paths::join(above, &format!("**/{}", any_if_all(name)))
                }
                _ if is_builtin => text.replace("*.*", "*"),
                _ => text,
            };
            spelt.push(Arg { text, glob });
        }
        spelt
    }
}

/// `/s` is a switch, and `/tmp/a` is a path.
fn is_switch(word: &str) -> bool {
    word.starts_with('/') && !word.trim_start_matches('/').contains('/')
}

#[cfg(test)]
mod tests {
    use super::super::testing::{files, proven, shown};

    #[test]
    fn the_folder_is_followed_from_one_command_to_the_next() {
        assert_eq!(
            files(r"cmd /c 'cd /d C:\a && dir > out 2> nul'"),
            ["write /c/a/out"]
        );
    }

    #[test]
    fn variables_are_expanded_or_unknown() {
        let script = r"cmd /c 'set a=x& show %A%\y %UserProfile% %other%'";
        assert_eq!(shown(script), ["x/y /home/me %other%"]);
    }

    #[test]
    fn a_script_proves_none_of_its_commands() {
        assert_eq!(proven("cmd /c make"), ["cmd"]);
    }
}
