//! A call as Claude Code would have sent it, for a validator with `stdin = "payload"`.

use serde_json::{Value, json};

use super::context::Context;
use super::input;
use crate::languages::{Mode, patch};
use crate::rulebook::tool_key;
use crate::text::path::FullPath;

/// One payload, or for a patch one for each file. Of those, `only` picks one.
pub fn payloads(context: &Context, only: Option<&FullPath>) -> Vec<String> {
    let call = context.call;
    let folder = context
        .place
        .root
        .join(call.folder.as_deref().unwrap_or(""));
    let mut payload = call.scalars.clone();
    payload.insert("hook_event_name".to_owned(), call.event.name().into());
    payload.insert("cwd".to_owned(), folder.as_str().into());
    if call.tools.is_empty() {
        return vec![Value::Object(payload).to_string()];
    }
    let mut uses = uses_in_patch(context, &folder);
    let is_wanted = |input: &Value| {
        only.is_some_and(|file| input.get("file_path") == Some(&file.as_str().into()))
    };
    if uses.iter().any(|(_, input)| is_wanted(input)) {
        uses.retain(|(_, input)| is_wanted(input));
    } else if uses.is_empty() {
        uses.push(single_use(context));
    }
    let with_use = |(tool, input): (&str, Value)| {
        payload.insert("tool_name".to_owned(), tool.into());
        payload.insert("tool_input".to_owned(), input);
        json!(payload).to_string()
    };
    uses.into_iter().map(with_use).collect()
}

fn uses_in_patch<'a>(context: &Context, folder: &FullPath) -> Vec<(&'a str, Value)> {
    let mut fields = context.parsed.tool().patch.iter();
    let text = fields.find_map(|field| input::at(&context.call.input, field)?.as_str());
    let mut uses = Vec::new();
    for section in patch::sections(text.unwrap_or("")) {
        let path = folder.join(section.moved_to.unwrap_or(section.file));
        // A file that is moved away has an edit with no text, as one that is deleted has.
        if section.moved_to.is_some() {
            uses.push(edit(&folder.join(section.file), "", ""));
        }
        uses.push(match section.mode {
            Mode::Overwrite => (
                "Write",
                json!({ "file_path": path.as_str(), "content": section.new }),
            ),
            _ => edit(&path, &section.old, &section.new),
        });
    }
    uses
}

fn edit(path: &FullPath, old: &str, new: &str) -> (&'static str, Value) {
    let input = json!({ "file_path": path.as_str(), "old_string": old, "new_string": new });
    ("Edit", input)
}

fn single_use<'a>(context: &Context<'a>) -> (&'a str, Value) {
    let (tool, mut input) = (claudes_name(context), context.call.input.clone());
    if let Some(fields) = input.as_object_mut() {
        if let ("Bash", Some(script)) = (tool, context.parsed.script) {
            fields.insert("command".to_owned(), script.into());
        } else if let ("Read" | "Write" | "Edit", Some(file)) =
            (tool, context.analysis.files.first())
        {
            fields.insert("file_path".to_owned(), file.path.as_str().into());
        }
    }
    (tool, input)
}

/// A `[tool]` table has Claude Code's name, and the other clients' as its aliases.
fn claudes_name<'a>(context: &Context<'a>) -> &'a str {
    let names = &context.call.tools;
    // `MultiEdit` is an alias of `Edit` with fields of its own.
    let kept = names
        .iter()
        .find(|name| name.starts_with("mcp__") || *name == "MultiEdit");
    let of_table = || {
        let key = context.parsed.tool_keys.get(names.len())?;
        context
            .tables
            .tool_names()
            .find(|name| tool_key(name) == *key && !name.contains('*'))
    };
    let own = names.first().map_or("", String::as_str);
    kept.map(String::as_str).or_else(of_table).unwrap_or(own)
}
