//! Each client's own ways of not running the hook: `doctor` names them, and no entry leaves its
//! answer to one that does not run.

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Ran, Sandbox, feed};

const OFF: &str = r#"{"disableAllHooks": true}"#;
const ON: &str = r#"{"disableAllHooks": false}"#;
const MANAGED: &str = "~/system/etc/claude-code/managed-settings.json";

fn registered(client: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "--client", client]).exits(0);
    sandbox
}

fn run_with(sandbox: &Sandbox, variable: (&str, &str), arguments: &[&str], input: &str) -> Ran {
    let mut command = sandbox.program(BINARY);
    command
        .env(variable.0, sandbox.localise(variable.1))
        .args(arguments);
    feed(command, input.as_bytes())
}

fn change(sandbox: &Sandbox, file: &str, change: impl FnOnce(&mut Value)) {
    let mut json = serde_json::from_str(&sandbox.read(file)).unwrap();
    change(&mut json);
    sandbox.write(file, json.to_string());
}

#[test]
fn a_switch_is_named_with_its_file_by_doctor_and_init() {
    let hooks_off = "[features]\nhooks = false";
    let gemini_off = "// ours\n{\"hooksConfig\": {\"enabled\": false}}";
    let gemini_one = json!({ "hooksConfig": { "disabled": ["qpolicy"] } }).to_string();
    let codex_one =
        "hooks.state.'/home/dev/project/.codex/hooks.json:pre_tool_use:0:0'.enabled = false";
    for (client, file, text, key) in [
        (
            "copilot",
            ".github/copilot/settings.json",
            OFF,
            "disableAllHooks",
        ),
        (
            "copilot",
            ".github/copilot/settings.local.json",
            OFF,
            "disableAllHooks",
        ),
        ("copilot", ".claude/settings.json", OFF, "disableAllHooks"),
        (
            "claude",
            "~/.claude/settings.json",
            r#"{"env": {"CLAUDE_CODE_SIMPLE": "1"}}"#,
            "env.CLAUDE_CODE_SIMPLE",
        ),
        ("codex", "~/.codex/config.toml", hooks_off, "features.hooks"),
        (
            "codex",
            ".codex/config.toml",
            "features = { hooks = false }\r\n",
            "features.hooks",
        ),
        (
            "codex",
            "~/.codex/config.toml",
            "features.codex_hooks = false",
            "features.codex_hooks",
        ),
        ("codex", "~/.codex/config.toml", codex_one, "hooks.state"),
        (
            "codex",
            "~/system/etc/codex/requirements.toml",
            "allow_managed_hooks_only = true",
            "allow_managed_hooks_only",
        ),
        (
            "gemini",
            "~/.gemini/settings.json",
            gemini_off,
            "hooksConfig.enabled",
        ),
        (
            "gemini",
            "~/system/etc/gemini-cli/settings.json",
            gemini_off,
            "hooksConfig.enabled",
        ),
        (
            "gemini",
            "~/.gemini/settings.json",
            &gemini_one,
            "hooksConfig.disabled",
        ),
        (
            "claude",
            MANAGED,
            r#"{"allowManagedHooksOnly": true}"#,
            "allowManagedHooksOnly",
        ),
        (
            "claude",
            MANAGED,
            r#"{"strictPluginOnlyCustomization": ["hooks"]}"#,
            "strictPluginOnlyCustomization",
        ),
        (
            "claude",
            "~/system/etc/claude-code/managed-settings.d/a.json",
            OFF,
            "disableAllHooks",
        ),
    ] {
        let sandbox = registered(client);
        sandbox.write(file, sandbox.localise(text));
        let finding = format!(
            "{}: `{key}` turns the hook off",
            file.trim_start_matches('~')
        );
        sandbox
            .run(&["doctor"])
            .exits(1)
            .says(&finding)
            .omits("set up and works");
        sandbox.run(&["init", "--client", client]).says(&finding);
    }
}

#[test]
fn a_switch_that_the_client_does_not_heed_is_no_fault() {
    for (client, files) in [
        (
            "claude",
            &[
                ("~/.claude/settings.json", OFF),
                (".claude/settings.local.json", ON),
            ][..],
        ),
        (
            "claude",
            &[(
                ".claude/settings.local.json",
                r#"{"allowManagedHooksOnly": true}"#,
            )],
        ),
        (
            "claude",
            &[(MANAGED, r#"{"strictPluginOnlyCustomization": ["mcp"]}"#)],
        ),
        (
            "copilot",
            &[
                (".claude/settings.json", OFF),
                (".github/copilot/settings.json", ON),
            ],
        ),
        ("copilot", &[(".github/hooks/other.json", OFF)]),
        (
            "codex",
            &[
                ("~/.codex/config.toml", "features.hooks = false"),
                (".codex/config.toml", "features.hooks = true"),
            ],
        ),
        (
            "gemini",
            &[(
                "~/.gemini/settings.json",
                r#"{"hooksConfig": {"disabled": ["other"]}}"#,
            )],
        ),
    ] {
        let sandbox = registered(client);
        for (file, text) in files {
            sandbox.write(file, text);
        }
        sandbox.run(&["doctor"]).exits(0).says("set up and works");
    }
}

#[test]
fn what_weakens_an_entry_in_its_own_file_is_named() {
    let copilot = ".github/hooks/qpolicy.json";
    for (client, file, object, key, value, finding) in [
        (
            "copilot",
            copilot,
            "",
            "disableAllHooks",
            json!(true),
            "`disableAllHooks`",
        ),
        ("copilot", copilot, "", "version", json!(2), "`version`"),
        (
            "copilot",
            copilot,
            "/hooks/preToolUse/0",
            "matcher",
            json!("view"),
            "every call of preToolUse",
        ),
        // Gemini CLI counts in milliseconds.
        (
            "gemini",
            ".gemini/settings.json",
            "/hooks/BeforeTool/0/hooks/0",
            "timeout",
            json!(30),
            "only 0.03 s",
        ),
    ] {
        let sandbox = registered(client);
        change(&sandbox, file, |json| {
            json.pointer_mut(object).unwrap()[key] = value
        });
        sandbox.run(&["doctor"]).exits(1).says(finding);
    }
}

#[test]
fn a_variable_that_turns_hooks_off_is_named() {
    let sandbox = registered("claude");
    for name in ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"] {
        run_with(&sandbox, (name, "1"), &["doctor"], "")
            .exits(1)
            .says(name);
        run_with(&sandbox, (name, "0"), &["doctor"], "").exits(0);
    }
}

#[test]
fn a_variable_that_moves_the_users_settings_is_named_and_followed() {
    for (client, name, file) in [
        ("claude", "CLAUDE_CONFIG_DIR", "~/moved/settings.json"),
        ("codex", "CODEX_HOME", "~/moved/hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", "~/moved/.gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "~/moved/hooks/qpolicy.json"),
    ] {
        let sandbox = Sandbox::new();
        let init = ["init", "--user", "--client", client];
        let moved =
            |arguments: &[&str]| run_with(&sandbox, (name, "/home/dev/moved"), arguments, "");
        sandbox.run(&init).exits(0);
        moved(&["doctor"]).exits(1).says(name).says("--user`");
        moved(&init).exits(0);
        assert!(sandbox.path(file).exists());
        moved(&["doctor"]).exits(0);
    }
}

#[test]
fn the_organisations_entry_answers_when_only_it_runs() {
    let sandbox = registered("claude");
    sandbox.run(&["init", "--user"]).exits(0);
    sandbox.run(&["trust", "--yes"]);
    sandbox.write(MANAGED, sandbox.read("~/.claude/settings.json"));
    let reset = sandbox.bash_payload("PreToolUse", "git reset --hard");
    sandbox
        .feed(&["hook", "--scope", "user"], &reset)
        .is("pass");
    change(&sandbox, MANAGED, |json| {
        json["allowManagedHooksOnly"] = true.into()
    });
    sandbox
        .feed(&["hook", "--scope", "user"], &reset)
        .is("deny");
    sandbox
        .run(&["doctor"])
        .exits(0)
        .says("--scope user` refused");
}

#[test]
fn claudes_entry_is_only_silent_when_copilot_surely_sent_the_call() {
    let sandbox = registered("copilot");
    sandbox.run(&["init"]).exits(0);
    let payload = |key: &str| {
        json!({
            "hook_event_name": "PreToolUse",
            "timestamp": "2026-01-01T00:00:00Z",
            "cwd": sandbox.root,
            "tool_name": "Bash",
            "tool_input": { "command": "git reset --hard" },
            key: "a",
        })
        .to_string()
    };
    let under_copilot = |arguments: &[&str], key| {
        run_with(&sandbox, ("COPILOT_CLI", "1"), arguments, &payload(key))
    };
    under_copilot(&["hook"], "session_id").is("pass");
    under_copilot(&["hook", "--client", "copilot"], "session_id").is("deny");
    sandbox.feed(&["hook"], payload("session_id")).is("deny");
    for key in ["prompt_id", "permission_mode", "tool_use_id"] {
        under_copilot(&["hook"], key).is("deny");
    }
    change(&sandbox, ".github/hooks/qpolicy.json", |json| {
        json["disableAllHooks"] = true.into()
    });
    under_copilot(&["hook"], "session_id").is("deny");
}

#[test]
fn a_state_folder_that_cannot_be_written_fails() {
    let sandbox = registered("claude");
    // Permissions would not hold root back, and a file in the way does.
    sandbox.write("~/.local/state", "");
    sandbox
        .run(&["doctor"])
        .exits(1)
        .says(".local/state/qpolicy can't be written");
}

#[test]
fn what_git_ignores_is_warned_of_until_it_is_tracked() {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", ".claude\n*.toml\n");
    for command in ["init", "doctor"] {
        let ran = sandbox.run(&[command]);
        ran.exits(0)
            .says(".claude/settings.json is ignored by git, so teammates");
        ran.says("policies/team.toml is ignored by git");
    }
    sandbox.write(
        ".claude/settings.local.json",
        sandbox.read(".claude/settings.json"),
    );
    sandbox.git("add --force .claude/settings.json policies");
    sandbox.run(&["doctor"]).exits(0).omits("ignored");
}
