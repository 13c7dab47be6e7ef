//! A rule file of the plugin hookify, as rules.

use toml_edit::InlineTable;

use super::draft::{Draft, Translation, Translations, call};
use super::front_matter::{self, Keys, RuleFile};
use super::sample;
use crate::rulebook::Decision;

/// The text that a condition is about.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Command,
    Prompt,
    Path,
    NewText,
    /// The new text of a `Write`.
    Content,
    OldText,
}

struct Condition {
    field: Field,
    regex: String,
    /// It holds when the regex is not found.
    is_negated: bool,
}

pub fn translations(text: &str) -> Translations {
    let file = front_matter::parse(text)?;
    let word = |key: &str| file.keys.get(key).map(|value| value.to_lowercase());
    let fields = match word("event").as_deref() {
        Some("bash") => vec![Field::Command],
        Some("file") => vec![Field::NewText],
        Some("prompt") => vec![Field::Prompt],
        Some("all") => vec![Field::Command, Field::NewText, Field::Prompt],
        Some("stop") => {
            return Err("no rule reads the transcript; the pack `workflow` holds a stop until the tests pass".into());
        }
        _ => return Err("its `event` is not bash, file, prompt, stop or all".into()),
    };
    let decision = match word("action").as_deref() {
        Some("block") => Decision::Deny,
        Some("warn") | None => Decision::Inform,
        Some(_) => return Err("its `action` is neither warn nor block".into()),
    };
    let is_enabled = match word("enabled").as_deref() {
        Some("true") | None => true,
        Some("false") => false,
        Some(_) => return Err("its `enabled` is neither true nor false".into()),
    };
    let message = match file.message.as_str() {
        "" => "A rule of this project is about this.",
        message => message,
    };
    let mut rules = Vec::new();
    for conditions in condition_sets(&file, &fields)? {
        let rule = criteria(&conditions)?.with_verdict(decision, message);
        rules.push(if is_enabled {
            rule
        } else {
            rule.with("enabled", false)
        });
    }
    let widened = (rules.len() > 1).then_some("it searches commands, added text and prompts");
    Ok(vec![Translation { rules, widened }])
}

/// Each set becomes one rule. A lone `pattern` is searched in each of `fields`.
fn condition_sets(file: &RuleFile, fields: &[Field]) -> Result<Vec<Vec<Condition>>, String> {
    if !file.conditions.is_empty() {
        let conditions = file.conditions.iter().map(condition);
        return Ok(vec![conditions.collect::<Result<_, _>>()?]);
    }
    let regex = from_python(pattern(&file.keys)?);
    let sets = fields.iter().map(|&field| {
        vec![Condition {
            field,
            regex: regex.clone(),
            is_negated: false,
        }]
    });
    Ok(sets.collect())
}

fn pattern(keys: &Keys) -> Result<&str, &'static str> {
    let pattern = keys.get("pattern").filter(|pattern| !pattern.is_empty());
    pattern.map(String::as_str).ok_or("a `pattern` is missing")
}

fn condition(keys: &Keys) -> Result<Condition, String> {
    let value = |key: &str| keys.get(key).map_or("", String::as_str);
    let field = match value("field") {
        "command" => Field::Command,
        "prompt" | "user_prompt" => Field::Prompt,
        "file_path" => Field::Path,
        "new_text" => Field::NewText,
        "content" => Field::Content,
        "old_text" => Field::OldText,
        other => return Err(format!("no rule reads the field `{other}`")),
    };
    let pattern = pattern(keys)?;
    let text = regex::escape(pattern).replace('@', "[@]");
    let regex = match value("operator") {
        "regex_match" | "" => from_python(pattern),
        "contains" | "not_contains" => text,
        "equals" => format!("^{text}$"),
        "starts_with" => format!("^{text}"),
        "ends_with" => format!("{text}$"),
        other => return Err(format!("hookify describes no operator `{other}`")),
    };
    Ok(Condition {
        field,
        regex,
        is_negated: value("operator") == "not_contains",
    })
}

/// The few escapes that mean something else in Rust. In front, `@` would name a list.
fn from_python(regex: &str) -> String {
    let pieces = regex.split(r"\\").map(|piece| {
        piece
            .replace(r"\Z", r"\z")
            .replace(r"\<", "<")
            .replace(r"\>", ">")
    });
    let regex = Vec::from_iter(pieces).join(r"\\");
    match regex.strip_prefix('@') {
        Some(rest) => format!("[@]{rest}"),
        None => regex,
    }
}

/// One rule for all of `conditions`. It tests new text with `added`, and one other field with `regex`
/// and `missing`. So a path and new text go together, but a path and old text don't.
fn criteria(conditions: &[Condition]) -> Result<Draft, String> {
    let (added, searched): (Vec<_>, Vec<_>) = conditions.iter().partition(|condition| {
        matches!(condition.field, Field::NewText | Field::Content) && !condition.is_negated
    });
    let (missing, found): (Vec<&Condition>, Vec<_>) =
        searched.iter().partition(|condition| condition.is_negated);
    let field = searched.first().map(|condition| condition.field);
    let is_on_file = !matches!(field, Some(Field::Command | Field::Prompt));
    if added.len() > 1
        || found.len() > 1
        || searched.iter().any(|one| Some(one.field) != field)
        || !(is_on_file || added.is_empty())
    {
        return Err("one rule can't hold all its conditions".into());
    }
    let sample_of = |conditions: &[&Condition]| match conditions.first() {
        Some(condition) => sample::matching(&condition.regex),
        None => Ok("x".to_owned()),
    };
    let (text, new_text) = (sample_of(&found)?, sample_of(&added)?);
    let is_write_only = conditions.iter().any(|one| one.field == Field::Content);
    let tools: &[&str] = if is_write_only {
        &["Write"]
    } else {
        &["Edit", "Write"]
    };
    let (mut rule, example) = searching(field, tools, &text, &new_text);
    for (key, conditions) in [("regex", found), ("missing", missing), ("added", added)] {
        if !conditions.is_empty() {
            rule = rule.with_all(
                key,
                &Vec::from_iter(conditions.iter().map(|one| &one.regex)),
            );
        }
    }
    Ok(rule.with_example(example))
}

/// A rule that searches `field`, and a call for its example. The call has `text` in that field, and
/// writes `new_text` if it is one of `tools`, which change files.
fn searching(
    field: Option<Field>,
    tools: &[&str],
    text: &str,
    new_text: &str,
) -> (Draft, InlineTable) {
    let on_file = Draft::default().with_all("tool", tools);
    let write = |path: &str| call("Write", &[("file_path", path), ("content", new_text)]);
    match field {
        Some(Field::Command) => (
            Draft::default().with("tool", "Bash"),
            InlineTable::from_iter([("command", text)]),
        ),
        Some(Field::Prompt) => (
            Draft::default().with("event", "UserPromptSubmit"),
            InlineTable::from_iter([("command", text)]),
        ),
        Some(Field::Path) => (
            on_file.with_all("field", &["file_path", "path"]),
            write(text),
        ),
        Some(Field::OldText) => {
            let input = [
                ("file_path", "x"),
                ("old_string", text),
                ("new_string", new_text),
            ];
            (on_file.with("field", "old_string"), call("Edit", &input))
        }
        Some(Field::NewText) => (
            on_file.with_all("field", &["new_string", "content"]),
            write("x"),
        ),
        Some(Field::Content) => (on_file.with("field", "content"), write("x")),
        None => (on_file, write("x")),
    }
}
