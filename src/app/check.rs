//! The verdict on one command, path or payload that a person asks about.

use std::path::Path;

use serde_json::{Value, json};

use super::pipeline::Pipeline;
use super::workspace;
use crate::client;
use crate::engine::{Call, Place, Verdict};
use crate::host::project::Project;
use crate::host::{files, stdin};
use crate::text::path::FullPath;
use crate::text::{first_word, is_cmdlet, json};

/// What is done to the file, when the text to check is a path.
#[derive(Clone, Copy, PartialEq)]
pub enum PathAccess {
    /// The text is surely a path, as with `--read`.
    Read,
    Write,
}

pub struct Checked {
    pub call: Call,
    pub place: Place,
    pub verdict: Verdict,
}

/// Judges `text`. Where it can mean two things, the stricter verdict counts.
pub fn check(
    pipeline: &Pipeline,
    project: &Project,
    text: &str,
    access: PathAccess,
) -> Result<Checked, String> {
    let mut strictest: Option<Checked> = None;
    for mut call in meanings(text, access)? {
        call.folder = call.folder.or_else(|| folder_for(text));
        let place = workspace::place(project, call.folder.as_deref());
        let verdict = pipeline.preview(&call, &place)?;
        let is_stricter = strictest
            .as_ref()
            .is_none_or(|earlier| verdict.decision() > earlier.verdict.decision());
        if is_stricter {
            strictest = Some(Checked {
                call,
                place,
                verdict,
            });
        }
    }
    strictest.ok_or_else(|| "there is nothing to check".to_owned())
}

/// Elsewhere than on Windows, a path such as `D:\Data\a` only means something from a drive.
fn folder_for(text: &str) -> Option<String> {
    let path = FullPath::new(text);
    if cfg!(unix) && looks_like_path(text) && path.is_on_windows() {
        return path.ancestors().last().map(|drive| drive.to_string());
    }
    workspace::working_folder()
}

/// The calls that `text` can stand for, the likeliest first. `./deploy.sh` may be a file to write
/// or a program to run.
fn meanings(text: &str, access: PathAccess) -> Result<Vec<Call>, String> {
    if is_json_object(text) {
        return Ok(vec![call_in(text.as_bytes())?]);
    }
    let input = json!({ "file_path": text });
    if access == PathAccess::Read {
        return Ok(vec![Call::tool("Read", input)]);
    }
    if let Some(payload) = recorded_payload(Path::new(text)) {
        return Ok(vec![call_in(&payload)?]);
    }
    if looks_like_path(text) || Path::new(text).is_file() {
        return Ok(vec![Call::tool("Write", input), typed(text)]);
    }
    Ok(vec![typed(text)])
}

fn call_in(payload: &[u8]) -> Result<Call, String> {
    Ok(client::read(payload, None, None)?.call)
}

/// The quote tells an object from a group of commands such as `{ rm a; }`.
fn is_json_object(text: &str) -> bool {
    let start = stdin::without_boms(text.as_bytes()).trim_ascii_start();
    let inside = start.strip_prefix(b"{");
    inside.is_some_and(|inside| inside.trim_ascii_start().starts_with(b"\""))
}

/// The file's bytes if it holds a payload. Other JSON, such as `package.json`, is only a path.
fn recorded_payload(path: &Path) -> Option<Vec<u8>> {
    let bytes = files::read(path, stdin::MOST_BYTES as u64).ok()?;
    let json: Value = json::parse(stdin::without_boms(&bytes)).ok()?;
    let keys = ["hook_event_name", "tool_input", "toolArgs"];
    let is_payload = keys.iter().any(|key| json.get(key).is_some());
    is_payload.then_some(bytes)
}

fn looks_like_path(text: &str) -> bool {
    text.contains(['/', '\\', '.'])
        && !text.contains(char::is_whitespace)
        && !text.contains([';', '|', '&', '<', '>', '$', '`', '('])
}

/// Whether a command of the line starts with a cmdlet. In `pwsh -c 'ls; Get-Date'`, none does.
fn has_cmdlet(line: &str) -> bool {
    let before_quotes = line.split(['"', '\'', '<']).next().unwrap_or(line);
    let mut commands = before_quotes.split(['|', ';', '{', '(']);
    commands.any(|command| is_cmdlet(first_word(command)))
}

/// On Windows, a command that a person types may be in either shell.
fn typed(command: &str) -> Call {
    if has_cmdlet(command) {
        return Call::tool("PowerShell", json!({ "command": command }));
    }
    Call {
        shell_varies: true,
        ..Call::shell(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_as_a_payload_a_path_or_a_command() {
        let payload = r#" { "tool_name": "Grep", "tool_input": {} }"#;
        for (text, access, expected) in [
            (payload, PathAccess::Write, "Grep"),
            (payload, PathAccess::Read, "Grep"),
            ("{ rm a; }", PathAccess::Write, "Bash"),
            ("rm src/a.rs", PathAccess::Write, "Bash"),
            ("./a.sh>out", PathAccess::Write, "Bash"),
            ("./deploy.sh", PathAccess::Write, "Write Bash"),
            ("my notes", PathAccess::Read, "Read"),
        ] {
            let calls = meanings(text, access).unwrap();
            let tools: Vec<_> = calls.iter().map(|call| call.tools[0].as_str()).collect();
            assert_eq!(tools.join(" "), expected, "{text}");
        }
    }
}
