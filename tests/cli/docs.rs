//! The docs and the schema are held to the product.

use std::fmt::Write;
use std::fs;

use toml::{Table, Value};

use crate::sandbox::{BINARY, REPOSITORY, Sandbox, feed};

pub fn page(name: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/{name}")).unwrap()
}

pub fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

fn names(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(format!("{REPOSITORY}/{folder}")).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()))
        .collect();
    names.sort();
    names
}

pub fn assert_current(name: &str, generated: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(format!("{REPOSITORY}/{name}"), generated).unwrap();
    }
    assert!(
        page(name) == generated,
        "{name} is out of date; run `INSTA_UPDATE=always cargo test`"
    );
}

/// The block's commands, each followed by what it really prints.
fn transcript(sandbox: &Sandbox, block: &str) -> String {
    let mut transcript = String::new();
    // `init` prints a command of its own after an empty line. That one is not the reader's.
    let typed = block.split("\n\n$ ").next().unwrap();
    for line in typed.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let mut shell = sandbox.program("bash");
        shell.args(["-c", &format!("exec 2>&1; {line}")]);
        let printed = feed(shell, b"").stdout;
        write!(transcript, "$ {line}\n{printed}").unwrap();
    }
    transcript.replace(&sandbox.localise("/home/dev"), "/home/dev")
}

/// Follows a page from the top: `apply` gets each `toml` block, and each `console` block is typed.
pub fn with_real_output(page: &str, sandbox: &Sandbox, apply: fn(&Sandbox, &str)) -> String {
    fs::create_dir_all(sandbox.path("~/bin")).unwrap();
    std::os::unix::fs::symlink(BINARY, sandbox.path("~/bin/qpolicy")).unwrap();
    let mut followed = Vec::new();
    for part in page.split("```") {
        if let Some(block) = part.strip_prefix("toml\n") {
            apply(sandbox, block);
        }
        followed.push(match part.strip_prefix("console\n") {
            Some(block) => format!("console\n{}", transcript(sandbox, block)),
            None => part.to_owned(),
        });
    }
    followed.join("```")
}

/// The pages on which each `toml` block is a whole rulebook. The guide's build on each other.
fn pages_with_whole_rulebooks() -> Vec<String> {
    let mut names = names("docs");
    names.retain(|name| name != "docs/guide.md");
    names.push("README.md".to_owned());
    names
}

#[test]
fn the_docs_show_what_their_commands_print() {
    for name in pages_with_whole_rulebooks() {
        let followed = with_real_output(&page(&name), &Sandbox::new(), |sandbox, rulebook| {
            sandbox.write("policies/team.toml", rulebook);
        });
        assert_current(&name, &followed);
    }
}

#[test]
fn the_toml_in_the_docs_lints_clean() {
    let pages: Vec<_> = pages_with_whole_rulebooks()
        .iter()
        .map(|name| page(name))
        .collect();
    let rulebooks: Vec<_> = pages.iter().flat_map(|page| blocks(page, "toml")).collect();
    assert!(rulebooks.len() > 15);
    for rulebook in rulebooks {
        let sandbox = Sandbox::with(rulebook);
        // The folders and files that the examples speak of.
        for path in [
            "packages/web/rules.toml",
            "packages/api/rules.toml",
            "shared-policies/a.toml",
        ] {
            sandbox.write(path, "");
        }
        let report = sandbox.run(&["lint", "--json"]).json();
        assert!(
            report["problems"]
                .as_array()
                .unwrap()
                .iter()
                .all(|problem| problem["code"] == "missing-validator"),
            "{rulebook}{report}"
        );
    }
}

#[test]
fn the_starter_file_still_lints_clean_with_its_example_uncommented() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init"]);
    let starter = sandbox.read("policies/team.toml");
    sandbox.write(
        "policies/team.toml",
        starter.split_once("\n#\n").unwrap().1.replace("# ", ""),
    );
    sandbox.run(&["lint"]).says("no problems");
    sandbox.bash("gh pr create").is("deny");
}

#[test]
fn the_readmes_refusal_is_real() {
    let readme = page("README.md");
    let command = blocks(&readme, "sh")[0].split('\'').nth(1).unwrap();
    assert_eq!(
        Sandbox::new().run(&["check", command]).stdout,
        blocks(&readme, "text")[0]
    );
}

#[test]
fn the_readmes_ask_names_the_file_and_its_undo_brings_it_back() {
    let sandbox = Sandbox::new();
    let followed = with_real_output(&page("README.md"), &sandbox, |_, _| {});
    let shown = blocks(&followed, "console").concat();
    assert!(shown.contains("\nask     delete-files"), "{shown}");
    assert!(shown.contains("git has no copy of notes.md"), "{shown}");
    assert!(shown.contains("restored notes.md"), "{shown}");
    assert_eq!(sandbox.read("notes.md"), "hello\n");
}

#[test]
fn the_schema_is_current_and_the_reference_has_each_of_its_keys() {
    let ran = Sandbox::new().run(&["schema"]);
    assert_current("schema/rulebook.schema.json", &ran.stdout);
    let schema = ran.json();
    let reference = ["rules", "facts", "programs", "routes"]
        .map(|name| page(&format!("docs/{name}.md")))
        .concat();
    let tables = schema["definitions"]
        .as_object()
        .unwrap()
        .values()
        .chain([&schema]);
    for key in tables
        .filter_map(|table| table["properties"].as_object())
        .flat_map(|keys| keys.keys())
    {
        assert!(
            reference.contains(&format!("`{key}")) || reference.contains(&format!("`[{key}")),
            "{key}"
        );
    }
}

/// The first example, on one line of a table.
fn example(examples: &Value) -> String {
    let shown = match &examples[0] {
        Value::Table(table) => table
            .values()
            .map(|value| {
                value
                    .as_str()
                    .map_or_else(|| value.to_string(), str::to_owned)
            })
            .collect::<Vec<_>>()
            .join(" "),
        text => text.as_str().unwrap().to_owned(),
    };
    format!("`{}`", shown.replace('|', "\\|").replace('\n', " ⏎ "))
}

#[test]
fn the_page_of_default_rules_is_current() {
    let mut page = "# Default rules\n\n\
        The built-in rules come in *packs*, and this page is generated from them. Each rule is shown with one call\n\
        that it catches and a similar one that it lets through. A pack with no rules only describes programs or tools.\n\n\
        `qpolicy rules NAME` prints a rule or a pack in full. You can turn one off with `disable`, change a rule with\n\
        `[amend.ID]`, or add to one of a pack's lists. The [rule reference](rules.md) explains how.\n"
        .to_owned();
    for name in names("policies") {
        let text = self::page(&name);
        let pack: Table = text.parse().unwrap();
        let state = if pack.contains_key("enabled") {
            " (off until enabled)"
        } else {
            ""
        };
        let title = name
            .trim_start_matches("policies/")
            .trim_end_matches(".toml");
        writeln!(
            page,
            "\n## `{title}`{state}\n\n{}",
            text.lines().next().unwrap().trim_start_matches("# ")
        )
        .unwrap();
        if let Some(rules) = pack.get("rule").and_then(Value::as_table) {
            page.push_str(
                "\n| Rule | Decision | Catches | Lets through |\n| --- | --- | --- | --- |\n",
            );
            for (id, rule) in rules {
                writeln!(
                    page,
                    "| `{id}` | {} | {} | {} |",
                    rule.get("decision")
                        .map_or("keep", |word| word.as_str().unwrap()),
                    example(&rule["match"]),
                    example(&rule["no_match"])
                )
                .unwrap();
            }
        }
        if let Some(lists) = pack.get("list").and_then(Value::as_table) {
            writeln!(
                page,
                "\nLists: {}.",
                lists
                    .keys()
                    .map(|list| format!("`{list}`"))
                    .collect::<Vec<_>>()
                    .join(", ")
            )
            .unwrap();
        }
    }
    assert_current("docs/default-rules.md", &page);
}
