//! Validators with `stdin = "payload"`.

use serde_json::{Value, json};

use crate::sandbox::{REPOSITORY, Sandbox};

fn with_script(body: &str) -> Sandbox {
    let sandbox = Sandbox::with(
        "rule.old = { tool = '*', validator = './old', stdin = 'payload', decision = 'deny' }",
    );
    sandbox.script("old", body);
    sandbox
}

const RECORD: &str = "cat >> \"$CLAUDE_PROJECT_DIR/seen\"";

fn seen(sandbox: &Sandbox) -> Vec<Value> {
    let lines = sandbox.read("seen");
    lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn every_client_gives_the_script_claudes_names() {
    for (file, tool, field) in [
        ("claude/PreToolUse-Edit", "Edit", "old_string"),
        ("gemini/BeforeTool-replace", "Edit", "old_string"),
        ("gemini/BeforeTool-write_file", "Write", "content"),
        ("gemini/BeforeTool-run_shell_command", "Bash", "command"),
        ("copilot/preToolUse-create", "Write", "content"),
        ("copilot/preToolUse-edit", "Edit", "file_path"),
        ("copilot/preToolUse-bash", "Bash", "command"),
        ("codex/PreToolUse-Bash", "Bash", "command"),
    ] {
        let sandbox = with_script(RECORD);
        let recorded = std::fs::read_to_string(format!("{REPOSITORY}/tests/payloads/{file}.json"));
        sandbox.feed(&["hook"], sandbox.localise(&recorded.unwrap()));
        let payload = &seen(&sandbox)[0];
        assert_eq!(payload["hook_event_name"], "PreToolUse", "{file}");
        assert_eq!(payload["tool_name"], tool, "{file}");
        assert!(payload["tool_input"][field].is_string(), "{file}");
    }
}

#[test]
fn a_patch_is_one_run_for_each_file() {
    let sandbox = with_script(RECORD);
    let patch = "*** Begin Patch\n*** Add File: a\n+one\n*** Update File: b\n@@\n same\n-old\n+new\n*** End Patch";
    sandbox
        .tool("apply_patch", json!({ "command": patch }))
        .is("pass");
    let inputs = Value::from_iter(seen(&sandbox).iter().map(|one| one["tool_input"].clone()));
    let expected = json!([
        { "file_path": sandbox.path("a"), "content": "one\n" },
        { "file_path": sandbox.path("b"), "old_string": "same\nold\n", "new_string": "same\nnew\n" },
    ]);
    assert_eq!(inputs, expected);
}

#[test]
fn a_unified_diff_is_one_run_for_each_file() {
    let sandbox = with_script(RECORD);
    let diff =
        "--- a/b\n+++ b/b\n@@ -1 +1 @@\n-old\n+new\n--- /dev/null\n+++ b/c\n@@ -0,0 +1 @@\n+one\n";
    sandbox
        .tool("apply_patch", json!({ "command": diff }))
        .is("pass");
    let inputs = Value::from_iter(seen(&sandbox).iter().map(|one| one["tool_input"].clone()));
    let expected = json!([
        { "file_path": sandbox.path("b"), "old_string": "old\n", "new_string": "new\n" },
        { "file_path": sandbox.path("c"), "old_string": "", "new_string": "one\n" },
    ]);
    assert_eq!(inputs, expected);
}

#[test]
fn a_script_refuses_by_its_status_or_by_its_reply() {
    let reply = |decision: &str| {
        let own =
            json!({ "permissionDecision": decision, "permissionDecisionReason": "Not today" });
        format!(
            "echo noise >&2; echo '{}'",
            json!({ "hookSpecificOutput": own })
        )
    };
    for (body, verdict) in [
        ("echo 'Not today' >&2; exit 2".to_owned(), "deny"),
        (
            r#"echo '{"decision": "block", "reason": "Not today"}'"#.to_owned(),
            "deny",
        ),
        (reply("deny"), "deny"),
        (reply("ask"), "ask"),
    ] {
        with_script(&body).bash("ls").is(verdict).says("Not today");
    }
    with_script(&reply("allow")).bash("ls").is("pass");
}

#[test]
fn a_script_need_not_read_a_large_input() {
    let input = json!({ "file_path": "a.md", "content": "word ".repeat(100_000) });
    with_script("exit 0").tool("Write", input).is("pass");
}

#[test]
fn what_keeps_a_script_from_starting_is_named_by_lint_and_by_the_hook() {
    for (program, cause) in [
        ("./crlf.sh", "CRLF"),
        ("./plain.sh", "not executable"),
        ("$CLAUDE_PROJECT_DIR/crlf.sh", "no shell expands"),
    ] {
        let sandbox = Sandbox::with(&format!(
            "rule.r = {{ command = 'acme', validator = ['{program}'], decision = 'deny' }}"
        ));
        sandbox.script("crlf.sh", "");
        sandbox.write("crlf.sh", "#!/bin/sh\r\ntrue\r\n");
        sandbox.write("plain.sh", "#!/bin/sh\ntrue\n");
        sandbox.run(&["lint"]).says(cause);
        sandbox.bash("acme").is("ask").says(cause);
    }
}

#[test]
fn a_reply_refuses_behind_a_byte_order_mark_and_with_half_an_emoji() {
    for reply in [
        "\u{feff}{\"decision\": \"block\", \"reason\": \"not today\"}",
        r#"{"decision": "block", "reason": "not today \ud83d"}"#,
    ] {
        let sandbox = with_script("cat reply");
        sandbox.write("reply", reply);
        sandbox.bash("ls").is("deny").says("not today");
    }
}
