//! An entry of Claude Code's `permissions`, which is `Tool` or `Tool(specifier)`, as rules.

use toml_edit::Key;

use super::commands::{self, Shell};
use super::draft::{Draft, Translation, Translations, call, star_glob};
use super::paths;
use crate::rulebook::Decision;
use crate::text::is_name;

/// The list that an entry is in.
#[derive(Clone, Copy, PartialEq)]
pub enum List {
    Deny,
    Ask,
}

impl List {
    fn decision(self) -> Decision {
        match self {
            Self::Deny => Decision::Deny,
            Self::Ask => Decision::Ask,
        }
    }

    pub fn word(self) -> &'static str {
        self.decision().word()
    }
}

/// `tool_fields` are the items of the list `tool-fields`.
pub fn translations(entry: &str, list: List, tool_fields: &[String]) -> Translations {
    let message = match list {
        List::Deny => {
            format!("This project does not allow `{entry}`. Tell the user if it is needed.")
        }
        List::Ask => format!("This project wants the user's yes for `{entry}`."),
    };
    let mut all = criteria(entry.trim(), list, tool_fields)?;
    for rule in all.iter_mut().flat_map(|one| &mut one.rules) {
        *rule = std::mem::take(rule).with_verdict(list.decision(), &message);
    }
    if entry.contains("( ") || entry.ends_with(" )") {
        for one in &mut all {
            one.widened
                .get_or_insert("the spaces just inside its parentheses are dropped");
        }
    }
    Ok(all)
}

fn criteria(entry: &str, list: List, tool_fields: &[String]) -> Translations {
    let (tool, specifier) = split(entry).ok_or("it is neither `Tool` nor `Tool(specifier)`")?;
    let only = |rule: Draft| Ok(vec![rule.into()]);
    let parameter = parameter(tool, specifier, tool_fields);
    match (tool, specifier, parameter) {
        ("Cd", _, _) => Err("it is about the user's `/cd`, which no hook sees".into()),
        // `Bash()` is most likely a typo, and to take it for `Bash` would deny every command.
        (_, "" | ":*", _) => Err("its parentheses name nothing".into()),
        (_, "*", _) | ("WebFetch", "domain:*", _) => only(whole_tool(tool)),
        // `Bash(timeout:*)` is about the program of that name.
        ("Bash", _, None | Some((_, "*"))) => Ok(commands::translations(Shell::Bash, specifier)),
        ("PowerShell", _, _) => Ok(commands::translations(Shell::PowerShell, specifier)),
        (_, _, Some(("command" | "file_path" | "notebook_path" | "url", _)))
            if !tool.starts_with("mcp__") =>
        {
            Err("Claude Code ignores an entry about a tool's main field".into())
        }
        (_, _, Some((name, value))) => only(with_input(tool, name, value)),
        ("Read" | "Edit" | "Write" | "MultiEdit" | "NotebookEdit" | "Glob" | "Grep", _, _) => {
            on_files(tool, specifier, list)
        }
        ("WebFetch", _, _) => on_domain(specifier),
        ("Agent" | "Task", _, _) => only(with_input("Agent", "subagent_type", specifier)),
        ("Skill", _, _) => {
            let name = specifier
                .strip_suffix(" *")
                .or(specifier.strip_suffix(":*"));
            only(with_input(tool, "skill", name.unwrap_or(specifier)))
        }
        _ => Err(format!(
            "Claude Code describes no such specifier for `{tool}`"
        )),
    }
}

/// The field and the value in a specifier such as that of `Agent(model:opus)`.
fn parameter<'a>(
    tool: &str,
    specifier: &'a str,
    tool_fields: &[String],
) -> Option<(&'a str, &'a str)> {
    let (name, value) = specifier.split_once(':')?;
    let name = name.trim();
    let tool = if tool == "Task" { "Agent" } else { tool };
    let mut items = tool_fields.iter().map(|item| item.split(' '));
    let has_field = tool.starts_with("mcp__")
        || items.any(|mut words| words.next() == Some(tool) && words.any(|word| word == name));
    (is_name(name) && has_field).then_some((name, value.trim()))
}

fn split(entry: &str) -> Option<(&str, &str)> {
    let (tool, specifier) = match entry.split_once('(') {
        Some((tool, rest)) => (tool, rest.strip_suffix(')')?.trim()),
        None => (entry, "*"),
    };
    let is_of_name = |one: char| one.is_ascii_alphanumeric() || "_-.*".contains(one);
    (!tool.is_empty() && tool.chars().all(is_of_name)).then_some((tool, specifier))
}

/// `mcp__github` is every tool of that server.
fn tool_glob(tool: &str) -> String {
    match tool.strip_prefix("mcp__") {
        Some(server) if !server.contains("__") && !server.ends_with('*') => format!("{tool}__*"),
        _ => tool.to_owned(),
    }
}

fn whole_tool(tool: &str) -> Draft {
    let glob = tool_glob(tool);
    let example = call(&glob.replace('*', "x"), &[]);
    Draft::default().with("tool", glob).with_example(example)
}

fn with_input(tool: &str, field: &str, value: &str) -> Draft {
    let glob = tool_glob(tool);
    let example = call(
        &glob.replace('*', "x"),
        &[(field, &value.replace('*', "x"))],
    );
    let fact = Key::new(format!("input.{field}"));
    Draft::default()
        .with("tool", glob)
        .with(&format!("when.{fact}"), star_glob(value))
        .with_example(example)
}

fn on_files(tool: &str, specifier: &str, list: List) -> Translations {
    let (key, sample_tool) = match tool {
        "Read" | "Glob" | "Grep" => ("reads", "Read"),
        _ => ("writes", "Write"),
    };
    let widened = (!matches!(tool, "Read" | "Edit"))
        .then_some("Claude Code only heeds a path in `Read` and `Edit`; this holds as they do");
    let mut all = Vec::new();
    for files in paths::files(specifier)? {
        let input = [("file_path", files.sample.as_str())];
        let rule = Draft::default().with_all(key, &files.globs);
        let mut rules = vec![rule.with_example(call(sample_tool, &input))];
        // What Claude Code may not read, its edit tools may not change either.
        if tool == "Read" && list == List::Deny {
            let rule = Draft::default().with_all("tool", &["Edit", "Write"]);
            let rule = rule.with_all("writes", &files.globs);
            rules.push(rule.with_example(call("Write", &input)));
        }
        all.push(Translation { rules, widened });
    }
    Ok(all)
}

fn on_domain(specifier: &str) -> Translations {
    let domain = specifier.strip_prefix("domain:");
    let domain = domain.ok_or("Claude Code only takes `domain:HOST` here")?;
    let domain = domain.trim().trim_end_matches('.');
    let url = format!("https://{}/", domain.replace('*', "x"));
    let rule = Draft::default()
        .with("tool", "WebFetch")
        .with("when.host", star_glob(domain))
        .with_example(call("WebFetch", &[("url", &url)]));
    let has_inner_wildcard = domain.trim_start_matches("*.").contains('*');
    Ok(vec![Translation {
        rules: vec![rule],
        widened: has_inner_wildcard.then_some("its `*` also crosses dots"),
    }])
}
