//! Clients run the call when a hook crashes, so every failure must end in an answer.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{BINARY, Sandbox, feed};

#[test]
fn a_payload_that_cannot_be_read_is_refused_with_its_cause() {
    let sandbox = Sandbox::new();
    let nested = "[".repeat(100_000);
    for (payload, cause) in [
        (&b" \n"[..], "empty"),
        (b"{\"tool_input\":", "not valid JSON"),
        (b"\xff\xfe{", "not valid JSON"),
        (nested.as_bytes(), "not valid JSON"),
        (
            br#"{"tool_name":"Bash","tool_input":{"command":["git","clean","-f"]}}"#,
            "has no command",
        ),
        (b"[]", "not a JSON object"),
        (b"{}", "names no tool"),
        (br#"{"hook_event_name":3}"#, "not a string"),
        (br#"{"tool_name":"Bash","tool_input":{}}"#, "has no command"),
        (
            br#"{"tool_name":"Bash","tool_input":{"command":7}}"#,
            "has no command",
        ),
    ] {
        sandbox.feed(&["hook"], payload).is("exit 2").says(cause);
    }
}

#[test]
fn a_payload_typed_by_hand_is_understood() {
    let sandbox = Sandbox::with("[rule.r]\nevent = 'Stop'\ndecision = 'block'");
    sandbox
        .feed(
            &["hook"],
            "\u{feff}{\"tool_input\":{\"command\":\"rm -rf x\"}}\r\n",
        )
        .is("ask");
    sandbox.feed(&["hook", "--event=Stop"], "{}").is("block");
    sandbox
        .feed(&["hook", "--event", "PreToolUes"], "{}")
        .is("exit 2")
        .says("names no event");
}

#[test]
fn what_is_unknown_is_met_with_silence() {
    let sandbox = Sandbox::new();
    sandbox
        .event("SomethingNew", json!({ "extra": [1] }))
        .is("pass");
    sandbox
        .tool("NewTool", json!({ "text": "rm -rf /" }))
        .is("pass");
}

#[test]
fn a_failure_never_drops_a_prompt_or_traps_a_stop() {
    let sandbox = Sandbox::with("deny = [");
    sandbox
        .feed(
            &["hook"],
            r#"{"hook_event_name":"UserPromptSubmit","prompt":"#,
        )
        .is("notice");
    sandbox.feed(&["hook", "--event", "Stop"], "").is("notice");
    sandbox
        .prompt("Go on.")
        .is("notice")
        .says("policies/team.toml:1");
    sandbox.stop().is("notice");
}

#[test]
fn a_broken_file_makes_calls_ask_and_leaves_the_others_in_force() {
    for broken in [
        "deny = [",
        "\ndenny = ['a']",
        "enable = 'strikt'",
        "[rule.a]\nregex = '('\ndecision = 'ask'",
        "list.a = '@a'",
    ] {
        let sandbox = Sandbox::with(broken);
        sandbox.write("policies/other.toml", "deny = 'acme'");
        sandbox.bash("ls").is("ask").says(&format!(
            "policies/team.toml:{}",
            if broken.contains('\n') { 2 } else { 1 }
        ));
        sandbox.expect(&[("acme", "deny"), ("git reset --hard", "deny")]);
        sandbox.tool("Read", json!({ "file_path": "a" })).is("pass");
    }
}

#[test]
fn another_tools_file_is_skipped_with_one_notice() {
    let sandbox = Sandbox::with("[server]\nport = 80");
    sandbox.bash("ls").is("notice").says("skipped");
    sandbox.bash("ls").is("pass");
}

#[test]
fn a_validator_that_cannot_run_asks_before_and_tells_after() {
    let sandbox = Sandbox::with(
        r"
        [rule.r]
        event = ['PreToolUse', 'PostToolUse']
        command = 'acme'
        validator = 'no-such-program'
        decision = 'deny'
        ",
    );
    sandbox.bash("acme").is("ask").says("could not start");
    sandbox.after("acme").is("inform").says("did not run");
}

#[test]
fn what_hangs_is_ended_with_its_process_group() {
    let sandbox = Sandbox::with(
        r"
        fact.slow = { run = './hang', timeout = 1 }

        [rule.r]
        command = 'acme'
        unless.slow = '*'
        validator = './hang'
        timeout = 1
        decision = 'deny'
        ",
    );
    sandbox.script(
        "hang",
        "sleep 300 & echo $! >> children; echo partial; wait",
    );
    sandbox.bash("acme").is("ask").says("timed out");
    let children = sandbox.read("children");
    assert_eq!(children.lines().count(), 2);
    for child in children.lines() {
        let state = sandbox
            .program("ps")
            .args(["-o", "stat=", "-p", child])
            .output()
            .unwrap()
            .stdout;
        assert!(
            matches!(state.trim_ascii().first(), None | Some(b'Z')),
            "{child} is still running"
        );
    }
}

fn through_shell(sandbox: &Sandbox, script: &str, payload: &str) -> crate::sandbox::Ran {
    let mut command = sandbox.program("sh");
    command.args(["-c", script, BINARY]);
    feed(command, payload.as_bytes())
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs `ulimit -v`")]
fn a_flood_of_output_costs_bounded_memory() {
    let sandbox = Sandbox::with(
        r"
        [rule.r]
        command = 'acme'
        validator = ['sh', '-c', 'yes | head -c 600000000; echo the end; false']
        decision = 'deny'
        ",
    );
    through_shell(
        &sandbox,
        "ulimit -v 200000; \"$0\" hook",
        &sandbox.bash_payload("PreToolUse", "acme"),
    )
    .is("deny")
    .says("the end");
}

#[test]
fn the_verdict_stands_on_a_hostile_machine() {
    let sandbox = Sandbox::with("enable = 'workflow'");
    sandbox.write("~/file", "");
    for (setting, verdict) in [
        ("unset HOME CLAUDE_PROJECT_DIR; \"$0\" hook", "deny"),
        ("XDG_STATE_HOME=$HOME/file \"$0\" hook", "deny"),
        ("ulimit -f 0; \"$0\" hook", "deny"),
        (
            "mkdir gone; cd gone; rmdir ../gone; unset CLAUDE_PROJECT_DIR; \"$0\" hook",
            "deny",
        ),
        (
            "mkdir gone; cd gone; rmdir ../gone; env -u PWD -u CLAUDE_PROJECT_DIR \"$0\" hook",
            "deny",
        ),
        ("\"$0\" hook 2>&-", "deny"),
        ("\"$0\" hook >&-", "exit 2"),
        ("\"$0\" hook <&-", "exit 2"),
    ] {
        for command in ["git reset --hard", "gh pr create"] {
            through_shell(
                &sandbox,
                setting,
                &sandbox.bash_payload("PreToolUse", command),
            )
            .is(verdict);
        }
    }
}

#[test]
fn a_standard_input_that_never_closes_gets_its_answer() {
    let sandbox = Sandbox::new();
    for (payload, status) in [
        (sandbox.bash_payload("PreToolUse", "git reset --hard"), 0),
        ("{\"tool_".to_owned(), 2),
    ] {
        let mut child = sandbox
            .program(BINARY)
            .arg("hook")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut open = child.stdin.take().unwrap();
        open.write_all(payload.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (output.status.code(), output.stdout.is_empty()),
            (Some(status), status == 2)
        );
    }
}

#[test]
fn a_crash_refuses_a_call_and_lets_a_stop_go() {
    for (event, verdict) in [("PreToolUse", "exit 2"), ("Stop", "notice")] {
        let sandbox = Sandbox::with(&format!(
            r"
            [rule.r]
            event = '{event}'
            validator = ['sh', '-c', 'kill -SEGV $PPID; sleep 5']
            decision = 'block'
            "
        ));
        sandbox
            .feed(&["hook"], sandbox.bash_payload(event, "ls"))
            .is(verdict)
            .says("internal failure");
    }
}

pub fn with_time_limit(sandbox: &Sandbox, milliseconds: u32, payload: &str) -> crate::sandbox::Ran {
    let mut command = sandbox.program(BINARY);
    command
        .arg("hook")
        .env("QPOLICY_TEST_TIME_MS", milliseconds.to_string());
    feed(command, payload.as_bytes())
}

/// Rules that take far more than a millisecond to load on any machine.
fn many_rules() -> String {
    let mut rulebook = String::new();
    for n in 0..3000 {
        rulebook += &format!("[rule.r{n}]\nregex = 'acme{n}[a-z]+'\ndecision = 'deny'\n");
    }
    rulebook
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release has fixed limits")]
fn running_out_of_time_refuses_a_call_and_lets_a_prompt_or_a_stop_go() {
    let sandbox = Sandbox::with(&many_rules());
    sandbox.bash("ls").is("pass");
    for (event, verdict, cause) in [
        ("PreToolUse", "exit 2", "took too long"),
        ("PostToolUse", "exit 2", "took too long"),
        ("UserPromptSubmit", "notice", "time limit"),
        ("Stop", "notice", "time limit"),
    ] {
        // From the cache, the rules would load in time.
        let _ = std::fs::remove_dir_all(sandbox.path("~/.local/state/qpolicy/cache"));
        with_time_limit(&sandbox, 1, &sandbox.bash_payload(event, "ls"))
            .is(verdict)
            .says(cause);
    }
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release has fixed limits")]
fn waiting_for_a_validator_does_not_count_against_the_time_limit() {
    let sandbox = Sandbox::with(
        r"
        [rule.r]
        command = 'acme'
        validator = 'sleep 1'
        decision = 'deny'
        ",
    );
    with_time_limit(&sandbox, 500, &sandbox.bash_payload("PreToolUse", "acme")).is("pass");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    for arguments in [
        &["rules"][..],
        &["schema"],
        &["completions", "zsh"],
        &["--help"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox
            .program(BINARY)
            .args(arguments)
            .stdout(writer)
            .output()
            .unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}
