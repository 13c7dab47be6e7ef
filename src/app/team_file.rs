//! The rulebook file that `init` writes, and the test command that it puts there.

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, TomlError, value};

use crate::text::{quote, without_bom};

pub const SCHEMA_FILE: &str = "rulebook.schema.json";

pub const STARTER: &str = r#"#:schema ./rulebook.schema.json
# Your rules, on top of the built-in ones that `qpolicy rules` lists. Check them with `qpolicy lint`.

deny = []    # commands to refuse, such as "terraform apply"
ask = []     # commands that need your yes, such as "npm publish"
allow = []   # exact exceptions, such as "rm -rf {node_modules,dist}"
enable = []  # packs that are off: "quiet", "branches", "production", "secrets", "workflow", "strict", "scratch"

# A rule with its own words, and examples that `qpolicy lint` runs:
#
# [rule.pr-through-script]
# command = "gh pr create"
# decision = "deny"
# message = "Pull requests are opened after the checks pass."
# instead = "make pr"
# match = ["git push && gh pr create --fill"]
# no_match = ["gh pr list"]
"#;

/// The characters that only a shell gives a meaning to.
const SHELL_SYNTAX: [char; 11] = ['|', '&', ';', '<', '>', '$', '`', '*', '(', '~', '\n'];

/// A typed command as a validator. No shell reads a validator, so `make && make test` and
/// `CI=1 npm test` are handed to one by name.
pub fn argv(command: &str) -> Result<Vec<String>, String> {
    let words = shlex::split(command).unwrap_or_default();
    let Some(program) = words.first() else {
        return Err("the test command is empty, or a quote in it is never closed".to_owned());
    };
    if command.contains(SHELL_SYNTAX) || program.contains('=') {
        return Ok(["sh", "-c", command].map(str::to_owned).to_vec());
    }
    Ok(words)
}

/// `text` with `tests-after-edit` turned on, and all else as it was.
pub fn with_tests(text: &str, argv: &[String]) -> Result<String, String> {
    let mut document: DocumentMut = without_bom(text)
        .parse()
        .map_err(|error: TomlError| format!("it is not valid TOML: {}", error.message()))?;
    let validator = validator_value(argv);
    let amendment = amendment_of(&mut document, "tests-after-edit")?;
    if let Some(old) = amendment.get("validator")
        && old.to_string().trim() == validator.to_string().trim()
    {
        return Ok(text.to_owned());
    }
    amendment.insert("validator", validator);
    let changed = document.to_string();
    // The library ends the lines that it writes with `\n`, whatever the file had.
    if text.contains("\r\n") {
        return Ok(changed.replace("\r\n", "\n").replace('\n', "\r\n"));
    }
    Ok(changed)
}

/// One string reads best. Words that would need quotes inside it go in an array.
fn validator_value(argv: &[String]) -> Item {
    if argv.iter().all(|word| quote(word) == *word) {
        value(argv.join(" "))
    } else {
        value(Array::from_iter(argv))
    }
}

/// The table `[amend.RULE]`, which is added if it is not there.
fn amendment_of<'a>(
    document: &'a mut DocumentMut,
    rule: &str,
) -> Result<&'a mut dyn TableLike, &'static str> {
    // An implicit table gets no `[amend]` line of its own.
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let amendments = document.entry("amend").or_insert(Item::Table(implicit));
    let amendments = amendments
        .as_table_like_mut()
        .ok_or("`amend` is not a table")?;
    let amendment = amendments.entry(rule).or_insert(toml_edit::table());
    amendment
        .as_table_like_mut()
        .ok_or("its amendment is not a table")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_gets_a_shell_only_if_it_needs_one() {
        assert_eq!(argv("pytest -k 'a b'").unwrap(), ["pytest", "-k", "a b"]);
        for command in ["make && make test", "CI=1 npm test"] {
            assert_eq!(argv(command).unwrap(), ["sh", "-c", command]);
        }
        assert!(argv(" ").is_err() && argv("make 'test").is_err());
    }

    #[test]
    fn the_test_command_is_added_once_and_the_rest_of_the_file_stays() {
        let argv = argv("make test").unwrap();
        let old = "deny = []  # ours\r\n";
        let new = format!("{old}\r\n[amend.tests-after-edit]\r\nvalidator = \"make test\"\r\n");
        assert_eq!(with_tests(old, &argv).as_ref(), Ok(&new));
        assert_eq!(with_tests(&new, &argv), Ok(new));
    }
}
