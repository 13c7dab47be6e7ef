//! The files that a script may run, going by its words alone.
//!
//! This is for a script that is past a limit, and so can't be interpreted. Quotes, variables and
//! control flow mean nothing here, which lets it take megabytes of any shell or manifest.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::manifests;
use crate::rulebook::program::{Grammar, Grammars};

/// The first look at the grammars for a word is the dear part.
const MOST_PROGRAMS: usize = 5000;
const BETWEEN_COMMANDS: [char; 5] = ['\n', ';', '&', '|', ','];
const BETWEEN_WORDS: [char; 9] = [' ', '\t', '"', '\'', '`', '(', ')', '<', '='];
const SCRIPT_ENDINGS: [&str; 4] = ["sh", "ps1", "bat", "cmd"];

/// Each path is as it is written.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Mention<'t> {
    /// `tidy.py` in `python3 tidy.py`, any `tidy.sh`, and the `Makefile` of `make`.
    Code(&'t str),
    /// Such as `bin/tidy`, which is only code if it starts with `#!`.
    Path(&'t str),
    /// The operand of `cd`.
    Folder(&'t str),
}

#[derive(Clone, Default)]
pub struct Scanner {
    /// The words that have been tried as programs.
    tried: BTreeSet<String>,
}

impl Scanner {
    pub fn scan<'t>(&mut self, text: &'t str, grammars: &dyn Grammars) -> Vec<Mention<'t>> {
        let mut mentions = Vec::new();
        for command in text.split(BETWEEN_COMMANDS) {
            if !command.trim_start().starts_with('#') {
                self.add_command(command, grammars, &mut mentions);
            }
        }
        mentions
    }

    fn add_command<'t>(
        &mut self,
        command: &'t str,
        grammars: &dyn Grammars,
        mentions: &mut Vec<Mention<'t>>,
    ) {
        let (mut previous, mut follows_runner) = ("", false);
        for word in command.split(BETWEEN_WORDS) {
            if word.is_empty() || word.starts_with('-') {
                continue;
            }
            if matches!(previous, "cd" | "pushd") {
                mentions.push(Mention::Folder(word));
            } else if follows_runner || has_script_ending(word) {
                mentions.push(Mention::Code(word));
            } else if word.contains(['/', '\\']) {
                mentions.push(Mention::Path(word));
            }
            if let Some(grammar) = self.grammar_of(word, grammars) {
                follows_runner |= !grammar.scripts.is_empty();
                if let Some(manifest) = &grammar.manifest {
                    let names = manifests::usual_names(manifest.format).iter();
                    mentions.extend(names.map(|name| Mention::Code(name)));
                }
            }
            previous = word;
        }
    }

    fn grammar_of(&mut self, word: &str, grammars: &dyn Grammars) -> Option<Rc<Grammar>> {
        let is_name = word.starts_with(char::is_lowercase) && !word.contains('/');
        if !is_name && word != "." {
            return None;
        }
        if !self.tried.contains(word) {
            if self.tried.len() >= MOST_PROGRAMS {
                return None;
            }
            self.tried.insert(word.to_owned());
        }
        grammars.grammar(word)
    }
}

fn has_script_ending(word: &str) -> bool {
    let (_, ending) = word.rsplit_once('.').unwrap_or_default();
    SCRIPT_ENDINGS
        .iter()
        .any(|one| one.eq_ignore_ascii_case(ending))
}

/// The part of a path that is spelt out: `lib/a.sh` for `$ROOT/lib/a.sh` and `%~dp0lib\a.sh`.
pub fn after_variables(path: &str) -> String {
    let path = path.replace('\\', "/").replace("%~dp0", "");
    let names = path.split('/').rev();
    let mut plain = Vec::from_iter(names.take_while(|name| !name.contains(['$', '%', '}'])));
    // In `"$(dirname "$0")/a.sh"`, the word is `/a.sh`.
    plain.retain(|name| !name.is_empty());
    plain.reverse();
    plain.join("/")
}

#[cfg(test)]
mod tests {
    use super::Mention::{Code, Folder, Path};
    use super::*;
    use crate::rulebook::program::TestGrammars;

    const GRAMMARS: TestGrammars = TestGrammars(
        r#"
        node = { scripts = "operands" }
        npm = { manifest = { format = "package.json" } }
        "#,
    );

    #[test]
    fn only_what_may_be_run_is_code() {
        let text = "# see a.sh\ncd x && sudo node -r b.js; lint c.js src/d.js | E.PS1\nnpm test";
        let expected = [
            Folder("x"),
            Code("b.js"),
            Path("src/d.js"),
            Code("E.PS1"),
            Code("package.json"),
        ];
        assert_eq!(Scanner::default().scan(text, &GRAMMARS), expected);
    }

    #[test]
    fn variables_are_cut_off_a_path() {
        for path in [
            "${ROOT}/lib/a.sh",
            r"%~dp0lib\a.sh",
            "/lib/a.sh",
            "lib/a.sh",
        ] {
            assert_eq!(after_variables(path), "lib/a.sh");
        }
    }
}
