//! Where the walk starts: a script's text, from the client or from a command such as `eval`.

use std::borrow::Cow;

use super::budget::STEP;
use super::redirects::exact_input;
use super::state::{FOLDER, POSITIONAL, State, scalar};
use super::walker::{Walked, Walker};
use crate::languages::analysis::{Analysis, Arg, Start};
use crate::languages::shell::syntax::parser;
use crate::languages::unknowns::nameless;
use crate::languages::{MOST_BYTES, Unreadable, fish, script_files};
use crate::rulebook::program::{Dialect, Grammars};
use crate::text::path::FullPath;

/// Finds the commands that `script` could run, and the files that they touch.
pub fn analyse(script: &str, start: &Start, grammars: &dyn Grammars) -> Analysis {
    let mut walker = Walker::new(start.home, grammars);
    walker.found.problem = walker.walk_whole_script(script, start).err();
    walker.found
}

impl Walker<'_> {
    pub fn walk_whole_script(&mut self, script: &str, start: &Start) -> Walked<()> {
        if script.len() > MOST_BYTES {
            return Err(Unreadable::TooLong);
        }
        if script.contains('\0') {
            return Err(Unreadable::Nul);
        }
        let state = self.starting_state(start);
        let outcome = self.in_new_shell(|walker| match start.file {
            Some(file) => {
                // With a `#!` line, the script is that line's program and the file is its input.
                let own_text = start.input.unwrap_or(script);
                walker.budget.spend(STEP + 4 * script.len())?;
                match script_files::windows_dialect(file.as_str()) {
                    Some(Dialect::Cmd) => walker.walk_cmd(own_text, state),
                    Some(_) => walker.walk_powershell_file(own_text, start, state),
                    None => walker.walk_file(&parser::parse(script, 0)?, state),
                }
            }
            None => walker.walk_script(script, start.dialect, state),
        })?;
        if !outcome.ok.unreachable {
            self.found.proof = outcome.ok.proof;
        }
        for value in outcome.ok.values(FOLDER).iter().flatten() {
            if let Some(folder) = value.first() {
                self.found.ends_in.push(FullPath::new(&folder.text));
            }
        }
        // What a file does not call, nothing will, unless the file is sourced or calls what is unknown.
        if self.is_file && !start.is_sourced && self.found.unknown.is_empty() {
            return Ok(());
        }
        self.walk_uncalled_blocks()?;
        self.walk_uncalled_functions()
    }

    fn starting_state(&mut self, start: &Start) -> State {
        let mut state = State::new(start.folder, self.home);
        if let Some(file) = start.file {
            state.set("0", scalar(file.as_str()));
            state.set("BASH_SOURCE", scalar(file.as_str()));
        }
        if let Some(words) = start.positional {
            let words = words.iter().map(|word| Arg {
                text: nameless(&word.text),
                glob: word.glob,
            });
            state.set(POSITIONAL, Some(words.collect()));
        }
        self.is_file = start.file.is_some();
        self.context.elsewhere = start.elsewhere;
        self.context.input = start.input.map(|text| exact_input(text.to_owned()));
        state
    }

    pub fn walk_script(&mut self, text: &str, dialect: Dialect, state: State) -> Walked {
        self.budget.spend(STEP + 4 * text.len())?;
        let list = match dialect {
            Dialect::Bash => parser::parse(&without_crlf(text), 0)?,
            Dialect::Fish => parser::parse(&fish::to_bash(&without_crlf(text)), 0)?,
            Dialect::PowerShell => return self.walk_powershell(text, state),
            Dialect::Cmd => return self.nested(|walker| walker.walk_cmd(text, state)),
        };
        self.walk_list(&list, state)
    }
}

/// To bash, a backslash before CRLF escapes the CR, and the line still ends. So that backslash goes
/// too, or the next command would be read as more words of this one.
pub fn without_crlf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        Cow::Owned(text.replace("\\\r\n", "\n").replace("\r\n", "\n"))
    } else {
        Cow::Borrowed(text)
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{analysis, commands, files};
    use super::*;

    #[test]
    fn the_command_in_the_overview_is_found_in_each_folder() {
        let script = r#"cd /srv || cd /tmp; sudo -u app rm -rf "$1"/cache > log"#;
        let expected = [
            "write $1/cache",
            "write /p/log",
            "write $1/cache",
            "write /srv/log",
            "write $1/cache",
            "write /tmp/log",
        ];
        assert_eq!(files(script), expected);
    }

    #[test]
    fn a_backslash_before_crlf_does_not_join_lines() {
        assert_eq!(commands("a \\\r\nb\r\n"), ["a", "b"]);
    }

    #[test]
    fn what_was_found_before_a_limit_is_kept() {
        let found = analysis(&format!("first; a=x; {}", "a=$a$a; ".repeat(64)));
        assert_eq!(found.problem, Some(Unreadable::TooBig));
        assert_eq!(found.commands[0].program, "first");
    }
}
