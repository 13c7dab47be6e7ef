//! What a call would lose is told, kept, and put back. Commands are really run here, each in the
//! sandbox and on files that the test has made.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::sandbox::Sandbox;

pub const STORE: &str = "~/.local/state/qpolicy/kept";

/// A project with a clean, a changed, an untracked and an ignored file.
pub fn project(rulebook: &str) -> Sandbox {
    let sandbox = Sandbox::with(rulebook);
    sandbox.write(
        "~/.gitconfig",
        "[user]\nname = test\nemail = test@example.com\n",
    );
    sandbox.write(".gitignore", "*.csv\nnode_modules\n");
    sandbox.write("src/clean.txt", "clean");
    sandbox.write("src/changed.txt", "old");
    sandbox.git("add .");
    sandbox.git("commit -qm first");
    sandbox.write("src/changed.txt", "changed");
    sandbox.write("src/notes.md", "notes");
    sandbox.write("src/data.csv", "data");
    sandbox
}

pub fn quiet() -> Sandbox {
    project("enable = 'quiet'")
}

impl Sandbox {
    /// Runs a command that the hook lets pass, and returns what it printed.
    #[track_caller]
    pub fn judge_and_run(&self, command: &str) -> String {
        self.bash(command).is("pass");
        self.really_run(command)
    }

    pub fn really_run(&self, command: &str) -> String {
        let output = self.program("bash").args(["-c", command]).output().unwrap();
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub fn kept_entries(&self) -> usize {
        self.run(&["undo", "--json"])
            .json()
            .as_array()
            .unwrap()
            .len()
    }
}

#[test]
fn an_ask_says_what_is_at_stake() {
    let sandbox = project("");
    sandbox.write("node_modules/a/index.js", "");
    fs::create_dir(sandbox.path("empty")).unwrap();
    for (command, stake) in [
        (
            "rm -r src",
            "Deletes 4 files (21 bytes). git has no copy of src/changed.txt, src/data.csv and \
             src/notes.md. They are kept: qpolicy undo last",
        ),
        ("rm src/clean.txt", "git has a copy of all of it."),
        ("rmdir empty", "only empty folders"),
        ("rm -rf node_modules", "made again by a build"),
        ("rm -f missing", "Nothing that is there now"),
        ("rm \"$FILE\"", "can't be told"),
        ("git checkout -- src", "Discards the changes in 1 file"),
        ("find src -name '*.md' -delete", "Deletes 1 file"),
        (
            "mkdir old && mv src/notes.md old/ && rm -r old",
            "src/notes.md",
        ),
    ] {
        sandbox.bash(command).is("ask").says(stake);
    }
}

#[test]
fn an_overwrite_passes_by_any_route_and_can_be_undone() {
    for command in [
        "echo new > src/notes.md",
        "cp src/clean.txt src/notes.md",
        "mv src/data.csv src/notes.md",
        "mkdir n && echo new > n/notes.md && cp -r n/. src",
        "echo new | tee src/notes.md",
        "truncate -s 1 src/notes.md",
    ] {
        let sandbox = project("");
        sandbox.judge_and_run(command);
        assert_ne!(sandbox.read("src/notes.md"), "notes", "{command}");
        sandbox
            .run(&["undo", "last"])
            .exits(0)
            .says("restored src/notes.md");
        assert_eq!(sandbox.read("src/notes.md"), "notes", "{command}");
        assert_eq!(sandbox.read("src/data.csv"), "data", "{command}");
    }
}

#[test]
fn file_tools_and_patches_are_kept_and_lifted_like_the_shell() {
    let patch = |header: &str| json!({ "command": format!("*** Begin Patch\n*** {header}: src/notes.md\n*** End Patch") });
    for (tool, input) in [
        (
            "Write",
            json!({ "file_path": "src/notes.md", "content": "" }),
        ),
        ("write_file", json!({ "file_path": "src/notes.md" })),
        ("Delete", json!({ "path": "src" })),
        ("apply_patch", patch("Delete File")),
        ("apply_patch", patch("Add File")),
    ] {
        let sandbox = quiet();
        sandbox.tool(tool, input).is("pass");
        fs::remove_file(sandbox.path("src/notes.md")).unwrap();
        sandbox.run(&["undo", "last"]).exits(0);
        assert_eq!(sandbox.read("src/notes.md"), "notes", "{tool}");
    }
}

#[test]
fn nothing_is_stored_for_a_call_that_destroys_nothing_or_is_denied_or_only_checked() {
    let sandbox = quiet();
    sandbox.write("dist/out.js", "built");
    sandbox.expect(&[
        ("echo x > new.txt", "pass"),
        ("echo x >> src/notes.md", "pass"),
        ("mv src/notes.md src/renamed.md", "pass"),
        ("echo x > dist/out.js", "pass"),
        ("git checkout -b other", "pass"),
        ("rm src/notes.md; git reset --hard", "deny"),
    ]);
    sandbox.run(&["check", "rm src/notes.md"]).exits(0);
    assert!(!sandbox.path(STORE).exists());
}

#[test]
fn quiet_lifts_only_where_nothing_is_lost() {
    let sandbox = quiet();
    sandbox.write(".env", "KEY=1");
    sandbox.write("vendor/lib/a", "");
    sandbox.git("init -q vendor/lib");
    sandbox.expect(&[
        ("rm -r src", "pass"),
        ("rm src/*.md", "pass"),
        ("d=$(mktemp -d); touch $d/a; rm -rf \"$d\"", "pass"),
        ("find src -name '*.md' -exec rm {} +", "pass"),
        ("git restore src", "pass"),
        ("rm \"$FILE\"", "ask"),
        ("ls | xargs rm", "ask"),
        ("sudo rm src/notes.md", "ask"),
        ("ssh host 'rm /tmp/a'", "ask"),
        ("rm -r vendor", "ask"),
        ("rm .env", "ask"),
        ("shopt -s dotglob; rm src/*", "ask"),
        ("ln -s src l; rm -r l/", "ask"),
        ("find -L src -delete", "ask"),
        ("git stash && git stash drop", "ask"),
        ("git worktree remove -f ../other", "ask"),
        ("git update-ref -d refs/heads/topic", "ask"),
        ("python3 -c 'import os; os.remove(\"a\")'", "ask"),
        ("rm -rf .", "deny"),
        ("git reset --hard", "deny"),
    ]);
}

#[test]
fn quiet_never_lifts_what_a_team_has_ruled() {
    for (rules, verdict) in [
        ("ask = 'rm src/*'", "ask"),
        ("amend.delete-files.decision = 'deny'", "deny"),
        (
            "rule.delete-files = { command = 'rm', decision = 'ask' }",
            "ask",
        ),
        ("disable = 'undo'", "ask"),
    ] {
        project(&format!("enable = 'quiet'\n{rules}")).expect(&[("rm src/notes.md", verdict)]);
    }
}

#[test]
fn a_team_can_keep_only_some_files_and_rule_on_what_is_lost() {
    let sandbox = project(
        r#"
        disable = ["undo", "delete-files"]
        rule.notes = { deletes = "*.md", keep = true }
        rule.unsaved = { command = "rm", when.lost = "*", decision = "deny", message = "{lost}" }
        "#,
    );
    sandbox.run(&["lint"]).exits(0);
    sandbox.bash("rm src/notes.md src/clean.txt").is("pass");
    sandbox
        .bash("rm src/data.csv")
        .is("deny")
        .says("src/data.csv");
    sandbox.bash("rm $FILE").is("ask");
}

#[test]
fn what_git_tracks_is_kept_even_in_a_scratch_folder() {
    let sandbox = quiet();
    sandbox.write("build/make.sh", "old");
    sandbox.git("add build");
    sandbox.write("build/make.sh", "changed");
    sandbox.write("build/out.o", "built");
    sandbox.judge_and_run("rm -r build");
    sandbox.run(&["undo", "last"]).exits(0);
    assert_eq!(sandbox.read("build/make.sh"), "changed");
    assert!(!sandbox.path("build/out.o").exists());
}

#[test]
fn a_branch_and_a_stash_come_back_after_git_has_collected_its_garbage() {
    let sandbox = quiet();
    sandbox.really_run(
        "git stash -u -m mine; git switch -c side; touch a; git add a; git commit -m a; git switch topic",
    );
    let state = "git rev-parse side 'stash@{0}'; git stash list; git fsck --no-dangling 2>&1";
    let before = sandbox.really_run(state);
    sandbox.judge_and_run("git branch -D side; git stash drop");
    sandbox.really_run("git reflog expire --expire=now --all; git gc --prune=now");
    assert_ne!(sandbox.really_run(state), before);

    sandbox.run(&["undo", "last"]).exits(0).says("branch side");
    assert_eq!(sandbox.really_run(state), before);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a name that is not UTF-8")]
fn bytes_modes_links_and_odd_names_come_back_and_an_undo_can_be_undone() {
    let sandbox = quiet();
    let odd = sandbox
        .path("src")
        .join(std::ffi::OsStr::from_bytes(b"a\n\xff *"));
    fs::write(&odd, b"\0\xfe").unwrap();
    fs::set_permissions(&odd, fs::Permissions::from_mode(0o751)).unwrap();
    sandbox.write("~/outside/big", "not ours");
    symlink("../../outside", sandbox.path("src/link")).unwrap();
    sandbox.judge_and_run("rm -r src");
    sandbox.run(&["undo", "--json"]).omits("big");
    sandbox.write("src/notes.md/inner", "newer");

    sandbox
        .run(&["undo", "last"])
        .exits(0)
        .says("in the way is kept");
    assert_eq!(fs::read(&odd).unwrap(), b"\0\xfe");
    assert_eq!(odd.metadata().unwrap().permissions().mode() & 0o777, 0o751);
    assert_eq!(
        fs::read_link(sandbox.path("src/link")).unwrap().as_os_str(),
        "../../outside"
    );
    assert_eq!(sandbox.read("src/notes.md"), "notes");

    sandbox.run(&["undo", "last"]).exits(0);
    assert_eq!(sandbox.read("src/notes.md/inner"), "newer");
}

#[test]
fn copies_are_picked_by_id_or_path_and_only_in_their_project() {
    let sandbox = quiet();
    sandbox.judge_and_run("rm src/notes.md src/data.csv");
    sandbox.judge_and_run("echo x > src/changed.txt");
    let listed = sandbox.run(&["undo", "--json"]).json();
    assert_eq!(listed[0]["files"], json!(["src/changed.txt"]));

    sandbox.run(&["undo", "src/notes.md"]).exits(0);
    assert!(sandbox.path("src/notes.md").exists() && !sandbox.path("src/data.csv").exists());
    sandbox
        .run(&["undo", listed[1]["id"].as_str().unwrap()])
        .exits(0);
    assert_eq!(sandbox.read("src/data.csv"), "data");
    sandbox.run(&["undo", "nothing"]).exits(1).says("no copy");

    sandbox.git("init -q ../other");
    let mut elsewhere = sandbox.program(crate::sandbox::BINARY);
    elsewhere
        .args(["undo", "last"])
        .current_dir(sandbox.path("~/other"));
    crate::sandbox::feed(elsewhere, b"")
        .exits(1)
        .says("no copies");

    sandbox.bash("qpolicy undo --purge").is("ask");
    sandbox.run(&["undo", "--purge"]).exits(0);
    assert_eq!(sandbox.kept_entries(), 0);
}

#[test]
fn restoring_does_not_write_through_a_link_that_has_replaced_a_folder() {
    let sandbox = quiet();
    sandbox.judge_and_run("rm src/notes.md");
    sandbox.really_run("mv src ../moved; ln -s ../moved src");
    sandbox
        .run(&["undo", "last"])
        .exits(1)
        .says("no longer a folder");
    assert!(!sandbox.path("~/moved/notes.md").exists());
}

#[test]
fn quiet_is_suggested_where_it_would_help() {
    let sandbox = project("");
    let in_codex = |command| {
        let payload = sandbox.bash_payload("PreToolUse", command);
        sandbox.feed(&["hook", "--client", "codex"], payload)
    };
    in_codex("rm src/notes.md").is("deny").says("\"quiet\"");
    in_codex("rm $FILE").is("deny").omits("quiet");
    sandbox.run(&["log", "--stats"]).says("\"quiet\"");
    sandbox
        .run(&["init", "--client", "codex"])
        .says("\"quiet\"");
}

#[test]
fn the_scratch_pack_covers_what_is_really_met() {
    Sandbox::with("enable = 'scratch'").expect(&[
        ("rm -rf packages/ui/dist .DS_Store src/.DS_Store", "pass"),
        ("f=$(mktemp); rm -f \"$f\"", "pass"),
        ("find . -name '*.pyc' -delete", "pass"),
        ("find . -type d -name __pycache__ -exec rm -rf {} +", "pass"),
        (
            r"find . \( -name .DS_Store -o -name '*.pyc' \) -delete",
            "pass",
        ),
        ("find build -type f -delete", "pass"),
        (
            "pwsh -Command 'Remove-Item -Recurse -Force node_modules'",
            "pass",
        ),
        ("f=$(mktemp notes.XXXXXX); rm -f \"$f\"", "ask"),
        ("find . -name '*.py' -delete", "ask"),
        ("find . -name build -exec rm -rf {} +", "ask"),
        ("find . ! -name '*.pyc' -delete", "ask"),
        ("find . -name '*.pyc' -prune -o -delete", "ask"),
        ("find . -name '*.pyc' -exec rm {} notes.md ';'", "ask"),
        ("find . -delete -name '*.pyc'", "ask"),
        (
            "pwsh -Command 'Remove-Item -Recurse node_modules, src'",
            "ask",
        ),
    ]);
}

#[test]
fn a_long_list_shows_the_newest_and_says_how_to_reach_the_rest() {
    let sandbox = quiet();
    for number in 1..=12 {
        sandbox.write(&format!("{number:02}.md"), "text");
        sandbox.judge_and_run(&format!("rm {number:02}.md"));
        if number == 10 {
            sandbox.run(&["undo"]).says("01.md").omits("earlier");
        }
    }
    let newest = sandbox.run(&["undo"]);
    newest.says("12.md").says("03.md").omits("02.md");
    newest.says("2 earlier calls: `qpolicy undo --all`");
    sandbox
        .run(&["undo", "--all"])
        .says("01.md")
        .omits("earlier");
    assert_eq!(sandbox.kept_entries(), 12);
    sandbox.run(&["undo", "01.md"]).says("restored 01.md");
}
