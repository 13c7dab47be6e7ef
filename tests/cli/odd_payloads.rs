//! Payloads that are cut, late or huge, and hooks that are misspelt or interrupted.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::sandbox::{BINARY, Sandbox, feed};

/// Puts half of an emoji wherever `json` has `HALF`.
fn cut(json: impl ToString) -> String {
    json.to_string().replace("HALF", r"\ud83d")
}

#[test]
fn half_an_emoji_changes_no_verdict_on_any_event() {
    let sandbox = Sandbox::with(
        r"
        rule.prompt = { event = 'UserPromptSubmit', regex = 'acme', decision = 'block' }
        rule.stop = { event = 'Stop', when.edited = '*.sql', decision = 'block' }
        ",
    );
    let shell = |command| json!({ "tool_input": { "command": command }, "HALF": 1 });
    for (event, fields, expected) in [
        ("PreToolUse", shell("ls HALF"), "pass"),
        ("PreToolUse", shell("git reset --hard # HALF"), "deny"),
        (
            "UserPromptSubmit",
            json!({ "prompt": "acme HALF" }),
            "block",
        ),
        ("PostToolUse", shell("touch HALF.sql"), "pass"),
        ("Stop", json!({ "last_assistant_message": "HALF" }), "block"),
    ] {
        let payload = cut(sandbox.payload(event, fields));
        sandbox.feed(&["hook"], payload).is(expected);
    }
}

#[test]
fn half_an_emoji_is_read_in_nested_json_and_in_transcripts() {
    let sandbox = Sandbox::with(
        "rule.r = { tool = 'Post', when.'input.page.body' = 'acme*', decision = 'deny' }",
    );
    let nested = cut(json!({ "command": "git reset --hard # HALF" }));
    let copilot = json!({ "sessionId": "s", "toolName": "bash", "toolArgs": nested });
    let arguments = ["hook", "--client", "copilot", "--event", "preToolUse"];
    let ran = sandbox.feed(&arguments, copilot.to_string());
    ran.says("git-reset-hard");

    let page = cut(json!({ "body": "acme HALF" }));
    sandbox.tool("Post", json!({ "page": page })).is("deny");

    let call = json!({ "type": "function_call", "name": "shell", "arguments": nested });
    let codex = json!({ "payload": call });
    sandbox.write("calls.jsonl", format!("{nested}\n{codex}"));
    let replayed = sandbox.run(&["replay", "--json", "calls.jsonl"]).json();
    assert_eq!(replayed["deny"], 2);
}

#[test]
fn a_payload_that_starts_late_and_pauses_is_judged() {
    let sandbox = Sandbox::new();
    let mut hook = sandbox.program(BINARY);
    hook.arg("hook")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let mut hook = hook.spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    let payload = sandbox.bash_payload("PreToolUse", "git reset --hard");
    for half in payload.as_bytes().chunks(payload.len() / 2 + 1) {
        std::thread::sleep(Duration::from_secs(3));
        input.write_all(half).unwrap();
    }
    let reply = String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap();
    assert!(reply.contains("git-reset-hard"), "{reply}");
}

#[test]
fn a_wrong_argument_refuses_calls_and_never_a_prompt_or_a_stop() {
    let sandbox = Sandbox::new();
    for (line, cause) in [
        ("hook --client nobody", "nobody"),
        ("hook --client", "--client"),
        ("hook --scope=everyone", "everyone"),
        ("hook extra", "extra"),
        ("--newer hook", "--newer"),
    ] {
        let arguments = Vec::from_iter(line.split(' '));
        for (event, expected) in [
            ("PreToolUse", "exit 2"),
            ("UserPromptSubmit", "notice"),
            ("Stop", "notice"),
        ] {
            let ran = sandbox.feed(&arguments, sandbox.bash_payload(event, "ls"));
            ran.is(expected).says(cause);
        }
    }
    let unnamed_prompt = json!({ "sessionId": "s", "timestamp": 1, "prompt": "Go." }).to_string();
    for wrong in ["--event=promt", "--client=nobody"] {
        sandbox.feed(&["hook", wrong], &unnamed_prompt).is("notice");
    }
    let stop = sandbox.feed(&["hook", "--client=nobody", "--event=Stop"], "{}");
    stop.is("notice");
}

#[test]
fn a_validator_ends_with_the_hook() {
    for signal in ["INT", "HUP", "QUIT", "TERM"] {
        let sandbox =
            Sandbox::with("rule.r = { command = 'acme', validator = './hang', decision = 'deny' }");
        let body = format!("sleep 60 & echo $$,$! > ids; sleep 0.2; kill -{signal} $PPID; wait");
        sandbox.script("hang", &body);
        sandbox.bash("acme").is("exit 2");
        let have_ended = || {
            std::thread::sleep(Duration::from_millis(20));
            let mut ps = sandbox.program("ps");
            ps.args(["-o", "stat=", "-p", sandbox.read("ids").trim()]);
            let states = String::from_utf8(ps.output().unwrap().stdout).unwrap();
            states.lines().all(|state| state.trim().starts_with('Z'))
        };
        assert!((0..250).any(|_| have_ended()), "{signal}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs `ulimit -v`")]
fn a_large_result_needs_little_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", "{");
    let items = format!("[{}1]", r#"{"a":1.5},"#.repeat(1_200_000));
    let fields = json!({ "tool_input": { "command": "echo > a.json" }, "tool_response": "HERE" });
    let payload = sandbox.payload("PostToolUse", fields);
    for result in [
        format!(r#"{{"rows":{items},"note":"\ud83d"}}"#),
        json!({ "stdout": items }).to_string(),
        items,
    ] {
        let mut command = sandbox.program("sh");
        command.args(["-c", "ulimit -v 150000; \"$0\" hook", BINARY]);
        let ran = feed(command, payload.replace("\"HERE\"", &result).as_bytes());
        ran.is("block").says("not valid JSON");
    }
}

#[test]
fn an_argument_that_the_tool_ignores_does_not_hide_the_one_that_it_reads() {
    let sandbox = Sandbox::with("rule.r = { writes = '*.md', added = 'TODO', decision = 'deny' }");
    for (client, tool, input) in [
        (
            "copilot",
            "create",
            json!({ "path": "a.md", "file_text": "TODO", "content": "" }),
        ),
        (
            "copilot",
            "edit",
            json!({ "path": "a.md", "old_str": "a", "new_str": "TODO", "new_string": "" }),
        ),
        (
            "opencode",
            "edit",
            json!({ "filePath": "a.md", "newString": "TODO", "new_string": "" }),
        ),
        (
            "vscode",
            "create_file",
            json!({ "filePath": "a.md", "file_path": "b", "content": "TODO" }),
        ),
    ] {
        let fields = json!({ "tool_name": tool, "tool_input": input });
        let payload = sandbox.payload("PreToolUse", fields);
        sandbox
            .feed(&["hook", "--client", client], payload)
            .is("deny");
    }
}

#[test]
fn byte_order_marks_change_nothing_wherever_a_payload_is_read() {
    let sandbox = Sandbox::new();
    for marks in ["\u{feff}", "\u{feff}\u{feff}"] {
        let payload = marks.to_owned() + &sandbox.bash_payload("PreToolUse", "git reset --hard");
        sandbox.write("payload.json", &payload);
        sandbox.feed(&["hook"], &payload).is("deny");
        sandbox
            .feed(&["check", "-"], &payload)
            .exits(2)
            .says("git-reset-hard");
        sandbox
            .run(&["check", "payload.json"])
            .exits(2)
            .says("git-reset-hard");
        sandbox
            .run(&["replay", "payload.json"])
            .says("0 pass, 0 ask, 1 deny");
    }
}
