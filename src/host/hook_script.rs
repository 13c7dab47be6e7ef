//! Runs a validator that was written as a hook of Claude Code, and reads its reply.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use super::process::{self, Finished};
use super::stdin::without_boms;
use crate::engine::Validation;
use crate::text::json;

const MOST_ERROR_BYTES: u64 = 64 << 10;

/// Returns how it ended, with its standard output, and the end of its standard error.
pub fn run(
    argv: &[String],
    payload: &str,
    folder: &Path,
    timeout: Duration,
) -> io::Result<(Finished, String)> {
    // Files with no name, and not pipes, so that a script which never reads holds nothing up.
    let (mut input, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    writeln!(input, "{payload}")?;
    input.rewind()?;
    let finished = process::run_as_hook(argv, folder, timeout, input, errors.try_clone()?)?;
    let start = errors.metadata()?.len().saturating_sub(MOST_ERROR_BYTES);
    errors.seek(SeekFrom::Start(start))?;
    let mut end = Vec::new();
    errors.take(MOST_ERROR_BYTES).read_to_end(&mut end)?;
    Ok((finished, String::from_utf8_lossy(&end).into_owned()))
}

/// What a script that has exited with 0 says by its output.
pub fn read_reply(output: &str) -> Validation {
    let reply: Value = json::parse(without_boms(output.as_bytes())).unwrap_or_default();
    let text = |pointer: &str| reply.pointer(pointer).and_then(Value::as_str);
    let reason = |pointer: &str| text(pointer).unwrap_or("(no reason given)").to_owned();
    if reply.get("continue") == Some(&Value::Bool(false)) {
        return Validation::Failed(reason("/stopReason"));
    }
    let mut validation = Validation::Passed;
    for (decision, why) in [
        (
            "/hookSpecificOutput/permissionDecision",
            "/hookSpecificOutput/permissionDecisionReason",
        ),
        (
            "/hookSpecificOutput/decision/behavior",
            "/hookSpecificOutput/decision/message",
        ),
        ("/permissionDecision", "/permissionDecisionReason"),
        ("/decision", "/reason"),
    ] {
        match text(decision) {
            Some("deny" | "block") => return Validation::Failed(reason(why)),
            Some("ask") => validation = Validation::Asks(reason(why)),
            _ => {}
        }
    }
    validation
}
