//! The shell script that a task of VS Code runs.

use std::path::Path;

use jsonc_parser::cst::CstRootNode;
use serde_json::Value;

use crate::client::payload::Payload;
use crate::host::files;
use crate::text::quote;

/// The key under which a task has its values for this system.
const SYSTEM: &str = if cfg!(windows) {
    "windows"
} else if cfg!(target_os = "macos") {
    "osx"
} else {
    "linux"
};

/// The script of the task that a call brings with it.
pub fn created(input: &Payload) -> Option<String> {
    command_line(input.get("task")?, workspace(input).unwrap_or("."))
}

/// The script of a task in `.vscode/tasks.json`, with those of the tasks that it depends on.
pub fn configured(input: &Payload, folder: Option<&str>) -> Option<String> {
    let workspace = workspace(input).or(folder)?;
    let text = files::read_text(&Path::new(workspace).join(".vscode/tasks.json"))?;
    let file = CstRootNode::parse(&text, &Default::default()).ok()?;
    let file = file.value()?.to_serde_value()?;
    let tasks = file.get("tasks")?.as_array()?;

    // Each task is taken out as it is reached, so a cycle ends.
    let mut unreached = Vec::from_iter(listed(tasks));
    let mut wanted = vec![input.get("id")?.as_str()?];
    let mut lines = Vec::new();
    while let Some(id) = wanted.pop() {
        for (_, task) in unreached.extract_if(.., |(index, task)| is_called(task, *index, id)) {
            lines.extend(line_in_folder(task, workspace));
            wanted.extend(match task.get("dependsOn") {
                Some(Value::Array(labels)) => labels.iter().filter_map(Value::as_str).collect(),
                other => Vec::from_iter(other.and_then(Value::as_str)),
            });
        }
    }
    lines.reverse();
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn workspace(input: &Payload) -> Option<&str> {
    input.get("workspaceFolder")?.as_str()
}

/// Each task, with its index among those that the model is shown.
fn listed(tasks: &[Value]) -> impl Iterator<Item = (Option<usize>, &Value)> {
    let mut indexes = 0..;
    tasks.iter().map(move |task| {
        let is_shown = task.get("hide").is_none_or(|hide| hide != true);
        let index = if is_shown { indexes.next() } else { None };
        (index, task)
    })
}

/// An id is `build`, `shell: build` or, for a task with no label, `shell: 0`.
fn is_called(task: &Value, index: Option<usize>, id: &str) -> bool {
    let label = id.split_once(": ").map_or(id, |(_, label)| label);
    let mut keys = ["label", "script", "command"].into_iter();
    keys.find_map(|key| task.get(key))
        .is_some_and(|name| name == id || name == label)
        || (task.get("label").is_none() && index.is_some_and(|at| at.to_string() == label))
}

fn setting<'a>(task: &'a Value, pointer: &str) -> Option<&'a Value> {
    let for_system = task.get(SYSTEM).and_then(|own| own.pointer(pointer));
    for_system.or(task.pointer(pointer))
}

fn line_in_folder(task: &Value, workspace: &str) -> Option<String> {
    let line = command_line(task, workspace)?;
    let folder = setting(task, "/options/cwd").or(task.get("path"));
    Some(match folder.and_then(|folder| text_of(folder, workspace)) {
        Some(folder) => format!("cd {}\n{line}\ncd {}", quote(&folder), quote(workspace)),
        None => line,
    })
}

/// A shell gets the command as it is, and only an argument with a space in quotes. A task of the
/// type `process` has no shell.
fn command_line(task: &Value, workspace: &str) -> Option<String> {
    let is_type = |name: &str| task.get("type").is_some_and(|kind| kind == name);
    if is_type("npm")
        && let Some(script) = task.get("script").and_then(Value::as_str)
    {
        return Some(format!("npm run {}", quote(script)));
    }
    let command = text_of(setting(task, "/command")?, workspace)?;
    let is_process = is_type("process");
    let mut words = vec![if is_process { quote(&command) } else { command }];
    let arguments = setting(task, "/args").and_then(Value::as_array);
    for argument in arguments.into_iter().flatten() {
        let word = text_of(argument, workspace).unwrap_or_else(|| argument.to_string());
        let needs_quotes = word.contains(' ') && !word.starts_with(['"', '\'']);
        let is_literal = is_process || needs_quotes || argument.is_object();
        words.push(if is_literal { quote(&word) } else { word });
    }
    Some(words.join(" "))
}

/// A text may also be written as `{"value": "a b", "quoting": "strong"}`.
fn text_of(value: &Value, workspace: &str) -> Option<String> {
    let text = value.get("value").unwrap_or(value).as_str()?;
    let text = text
        .replace("${workspaceFolder}", workspace)
        .replace("${workspaceRoot}", workspace)
        .replace("${userHome}", "${HOME}")
        .replace("${env:", "${");
    Some(text)
}
