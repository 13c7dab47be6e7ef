//! Puts the input of VS Code's tools in the forms that the `[tool]` tables describe.

use serde_json::Value;

use super::tasks;
use crate::client::payload::{self, Payload};
use crate::engine::Call;

/// The tools that give a command to the terminal's shell.
const RUNNING: [&str; 4] = [
    "run_in_terminal",
    "send_to_terminal",
    "create_and_run_task",
    "run_task",
];

/// The other tools whose input is translated.
const OTHERS: [&str; 9] = [
    "create_file",
    "replace_string_in_file",
    "multi_replace_string_in_file",
    "insert_edit_into_file",
    "edit_notebook_file",
    "apply_patch",
    "read_file",
    "view_image",
    "fetch_webpage",
];

/// Its names for the arguments of its tools, each with Claude Code's.
const ARGUMENT_KEYS: [(&str, &str); 5] = [
    ("filePath", "file_path"),
    ("oldString", "old_string"),
    ("newString", "new_string"),
    ("code", "new_string"),
    ("urls", "url"),
];
const NOTEBOOK_KEYS: [(&str, &str); 4] = [
    ("file_path", "notebook_path"),
    ("newCode", "new_source"),
    ("cellId", "cell_id"),
    ("editType", "edit_mode"),
];

pub fn is_own(tool: &str) -> bool {
    RUNNING.contains(&tool) || OTHERS.contains(&tool)
}

/// It goes by the tool's name alone, so that it also holds where the client is not recognised.
pub fn translate(call: &mut Call) {
    let (Some(tool), Some(input)) = (call.tools.first(), call.input.as_object_mut()) else {
        return;
    };
    if !is_own(tool) {
        return;
    }
    if let Some(Value::String(file)) = input.get_mut("filePath") {
        *file = path_of(file);
    }
    payload::replace_keys(input, &ARGUMENT_KEYS);
    let command = match tool.as_str() {
        "edit_notebook_file" => return translate_notebook(input),
        "apply_patch" => input.swap_remove("input").as_ref().and_then(with_paths),
        "multi_replace_string_in_file" => as_patch(input),
        "create_and_run_task" => tasks::created(input),
        "run_task" => tasks::configured(input, call.folder.as_deref()),
        _ => None,
    };
    input.extend(command.map(|text| ("command".to_owned(), text.into())));
}

/// A cell's code may come as a list of lines.
fn translate_notebook(input: &mut Payload) {
    payload::replace_keys(input, &NOTEBOOK_KEYS);
    if let Some(source) = input.get_mut("new_source")
        && let Some(lines) = source.as_array()
    {
        let lines = Vec::from_iter(lines.iter().filter_map(Value::as_str));
        *source = lines.join("\n").into();
    }
}

/// Replacements in several files, as the patch that makes them. So each text stays with its file.
fn as_patch(input: &Payload) -> Option<String> {
    let mut patch = "*** Begin Patch\n".to_owned();
    for replacement in input.get("replacements")?.as_array()? {
        let text = |key| replacement.get(key).and_then(Value::as_str).unwrap_or("");
        patch.extend(["*** Update File: ", &path_of(text("filePath")), "\n@@\n"]);
        for (sign, key) in [("-", "oldString"), ("+", "newString")] {
            patch.extend(text(key).lines().flat_map(|line| [sign, line, "\n"]));
        }
    }
    Some(patch + "*** End Patch\n")
}

/// A patch, with a path for each URI in its headers.
fn with_paths(patch: &Value) -> Option<String> {
    let mut text = String::new();
    for line in patch.as_str()?.lines() {
        match line.split_once(": ") {
            Some((header, file)) if header.starts_with("*** ") => {
                text.extend([header, ": ", &path_of(file), "\n"]);
            }
            _ => text.extend([line, "\n"]),
        }
    }
    Some(text)
}

/// Each tool also takes a URI for a file: `file:///a%20b` is `/a b`.
fn path_of(file: &str) -> String {
    let Some((scheme, rest)) = file.split_once(':') else {
        return file.to_owned();
    };
    if !["file", "vscode-remote", "vscode-notebook-cell"].contains(&scheme) {
        return file.to_owned();
    }
    let path = match rest.strip_prefix("//") {
        Some(from_host) => from_host.trim_start_matches(|letter| letter != '/'),
        None => rest,
    };
    let path = percent_decoded(path.split(['#', '?']).next().unwrap_or(path));
    payload::without_slash_before_drive(&path).to_owned()
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2).unwrap_or(("", piece));
        match u8::from_str_radix(digits, 16) {
            Ok(byte) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            Err(_) => bytes.extend("%".bytes().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uri_is_read_as_its_path() {
        for (file, path) in [
            ("file:///a%20b/%2Eenv", "/a b/.env"),
            ("file:///c%3A/a", "c:/a"),
            ("vscode-remote://wsl%2Bdebian/a/100%", "/a/100%"),
            ("vscode-notebook-cell:/a.ipynb#W0", "/a.ipynb"),
            (r"C:\a%20b", r"C:\a%20b"),
        ] {
            assert_eq!(path_of(file), path);
        }
    }
}
