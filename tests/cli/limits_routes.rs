//! Ten times the usual script depth, manifest and workspace are followed to their ends. Past a limit
//! the reply names it: as an ask for the agent's own code, and as a note for what is committed.

use serde_json::json;

use crate::failure::with_time_limit;
use crate::sandbox::{BINARY, Ran, Sandbox, feed};

const DROP: &str = "dropdb shop";

fn capped(sandbox: &Sandbox, script: &str) -> Ran {
    let mut command = sandbox.program("sh");
    command.args(["-c", "ulimit -v 2097152; exec \"$0\" hook", BINARY]);
    // So that the counted limits decide, however slow the machine is.
    command.env("QPOLICY_TEST_TIME_MS", "120000");
    feed(
        command,
        sandbox.bash_payload("PreToolUse", script).as_bytes(),
    )
}

fn commit(sandbox: &Sandbox) {
    sandbox.git("add .");
    sandbox.git("commit -qm all");
}

fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

fn chain(depth: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    for level in 1..depth {
        sandbox.write(&format!("s{level}.sh"), format!("sh s{}.sh", level + 1));
    }
    sandbox.write(&format!("s{depth}.sh"), DROP);
    sandbox
}

fn write_package(sandbox: &Sandbox, number: usize, script: &str) {
    let package = json!({ "name": format!("n{number:04}"), "scripts": { "test": script } });
    sandbox.write(&format!("p/n{number:04}/package.json"), package.to_string());
}

fn workspace(packages: usize, script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", r#"{"workspaces": ["p/*"]}"#);
    for number in 1..packages {
        write_package(&sandbox, number, script);
    }
    write_package(&sandbox, packages, DROP);
    commit(&sandbox);
    sandbox
}

#[test]
fn a_chain_is_followed_to_the_limit() {
    capped(&chain(64), "sh s1.sh").is("ask").says(DROP);
}

#[test]
fn with_no_time_to_spare_a_script_is_not_followed_and_the_reply_says_so() {
    let sandbox = chain(2);
    let payload = sandbox.bash_payload("PreToolUse", "sh s1.sh");
    // No more than what is held back for the rest of the verdict.
    let ran = with_time_limit(&sandbox, 300, &payload);
    ran.is("ask").says("over the limit of processor time");
}

#[test]
fn past_a_limit_own_code_asks_and_committed_code_gets_one_note() {
    let sandbox = chain(65);
    let gap = "s65.sh: over the limit of 64 levels";
    capped(&sandbox, "sh s1.sh").is("ask").says(gap);
    sandbox.git("add .");
    capped(&sandbox, "sh s1.sh").is("ask").says(gap);
    commit(&sandbox);
    capped(&sandbox, "sh s1.sh").is("inform").says(gap);
    capped(&sandbox, "sh s1.sh").is("pass");
}

#[test]
fn changed_code_behind_committed_code_that_is_left_out_asks() {
    let sandbox = Sandbox::new();
    let cases = [
        ("sh a.sh", "a.sh"),
        (r#""$(dirname "$0")/bin/b""#, "bin/b"),
        ("cd tools && python3 c.py", "tools/c.py"),
        (". $ROOT/lib/between", "lib/d.sh"),
        ("make reset", "Makefile"),
    ];
    let calls = cases.map(|(call, _)| call).join("\n");
    let padding = "echo padding\n".repeat(90_000);
    sandbox.write("ci.sh", format!("{padding}lint src/e.py\n{calls}"));
    sandbox.write("lib/between", "./d.sh");
    for file in cases.map(|(_, file)| file) {
        sandbox.write(file, "#!/bin/sh\n");
    }
    commit(&sandbox);
    // Neither is run.
    sandbox.write("src/e.py", "");
    sandbox.write("other.sh", DROP);
    capped(&sandbox, "sh ci.sh").is("inform");
    capped(&sandbox, "echo true > a.sh; sh ci.sh").is("ask");
    for (_, file) in cases {
        sandbox.write(file, "#!/bin/sh\n# changed\n");
        let gap = format!("{file} by way of ci.sh: over the limit of 1 MiB");
        capped(&sandbox, "sh ci.sh").is("ask").says(&gap);
        commit(&sandbox);
    }
}

#[test]
fn a_changed_script_asks_behind_every_kind_of_limit() {
    for (file, text, command) in [
        ("a.sh", "true\n".repeat(7000) + "sh z.sh", "sh a.sh"),
        ("a.sh", "sh b.sh\n".repeat(1000) + "sh z.sh", "sh a.sh"),
        (
            "Makefile",
            format!("a:\n{}\tsh z.sh", "\ttrue\n".repeat(2100)),
            "make",
        ),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text);
        sandbox.write("b.sh", "true");
        commit(&sandbox);
        sandbox.write("z.sh", DROP);
        capped(&sandbox, command).is("ask").says("z.sh by way of");
    }
    let sandbox = chain(67);
    commit(&sandbox);
    sandbox.write("s67.sh", "true");
    capped(&sandbox, "sh s1.sh")
        .is("ask")
        .says("s67.sh by way of s65.sh");
}

#[test]
fn an_exception_for_the_command_lifts_the_ask() {
    let sandbox = Sandbox::with("allow = ['psql -f dump.sql']");
    for name in ["dump.sql", "other.sql", "ignored.sql"] {
        sandbox.write(name, "select 1;\n".repeat(110_000));
    }
    sandbox.write(".gitignore", "ignored.sql");
    capped(&sandbox, "ls; psql -f dump.sql").is("pass");
    capped(&sandbox, "psql -f ignored.sql").is("pass");
    capped(&sandbox, "psql -f dump.sql; psql -f other.sql")
        .is("ask")
        .says("other.sql: over the limit of 1 MiB");
}

#[test]
fn the_last_of_many_scripts_is_found_or_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sh", "true");
    sandbox.write("z.sh", DROP);
    let after = |count| capped(&sandbox, &("sh a.sh; ".repeat(count) + "sh z.sh"));
    after(300).is("ask").says(DROP);
    after(1000).is("ask").says("z.sh: over the limit of 1,000");
}

#[test]
fn the_last_package_of_a_large_workspace_is_found() {
    let sandbox = workspace(500, "rm -rf out && vitest");
    let ran = capped(&sandbox, "pnpm -r test");
    ran.is("ask").says(DROP).omits("delete-files");
}

#[test]
fn past_the_limit_of_a_workspace_only_a_changed_package_asks() {
    let sandbox = workspace(2002, "vitest");
    capped(&sandbox, "pnpm -r test")
        .is("inform")
        .says("p/n2001/package.json and 1 more: over the limit of 2,000 packages");
    capped(&sandbox, "pnpm -F n2002 test").is("ask").says(DROP);
    write_package(&sandbox, 2002, "rm -r data");
    capped(&sandbox, "pnpm -r test").is("ask").says("n2002");
}

fn with_package(glob: &str, folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("pnpm-workspace.yaml", format!("packages:\n  - '{glob}'"));
    let package = json!({ "scripts": { "test": DROP } });
    sandbox.write(&format!("{folder}/package.json"), package.to_string());
    sandbox
}

#[test]
fn a_workspace_glob_finds_a_package_at_any_depth() {
    for (glob, folder, verdict) in [
        ("p/**", "p/a/b/c/d/e/f/g/h", "ask"),
        ("p/**", "p", "ask"),
        ("./**/libs/*", "a/b/c/d/libs/db", "ask"),
        ("*/**/x/**", "p/x/a/b/c/d", "ask"),
        ("{apps,libs}/*", "libs/db", "ask"),
        ("p/**", "p/a/node_modules/b", "pass"),
        ("p/**", "q/a", "pass"),
        ("p/*", "p/a/b", "pass"),
    ] {
        capped(&with_package(glob, folder), "pnpm -r test").is(verdict);
    }
}

#[cfg(unix)]
#[test]
fn a_workspace_glob_follows_a_link_unless_it_leads_back() {
    let sandbox = with_package("p/**", "q/db");
    sandbox.write("p/a/keep", "");
    for (target, link) in [("..", "p/a/up"), ("..", "p/a/up2"), ("../../q", "p/a/q")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    let ran = capped(&sandbox, "pnpm -r test");
    ran.is("ask").says(DROP).omits("over the limit");
}

#[test]
fn past_too_many_folders_in_a_workspace_git_finds_the_packages() {
    let sandbox = with_package("p/**", "q/outside");
    let package = |script| json!({ "scripts": { "test": script } }).to_string();
    sandbox.write("p/z/a/b/package.json", package("true"));
    commit(&sandbox);
    for number in 0..10_000 {
        std::fs::create_dir(sandbox.path(&format!("p/{number}"))).unwrap();
    }
    capped(&sandbox, "pnpm -r test")
        .is("inform")
        .says("pnpm-workspace.yaml: over the limit of 10,000 folders");
    for file in ["p/z/a/b/package.json", "p/z/a/new/package.json"] {
        sandbox.write(file, package(DROP));
        capped(&sandbox, "pnpm -r test").is("ask").says(file);
        sandbox.write(file, package("true"));
    }
}

#[test]
fn a_large_manifest_is_read_to_its_end() {
    let sandbox = Sandbox::new();
    let scripts = numbered(10_000, |n| format!("\"s{n}\": \"true\",\n"));
    let package = format!("{{\"scripts\": {{\n{scripts}\"z\": \"{DROP}\"}}}}");
    sandbox.write("package.json", package);
    let sources = numbered(5000, |n| format!("SOURCES += src/file{n}.c\n"));
    sandbox.write("Makefile", format!("{sources}include m/*.mk"));
    for number in 0..200 {
        sandbox.write(
            &format!("m/{number:03}.mk"),
            format!("t{number}:\n\t{DROP}"),
        );
    }
    let recipes = numbered(1000, |n| format!("t{n}: t{}\n  true\n", n + 1));
    sandbox.write("justfile", format!("{recipes}t1000:\n  {DROP}"));
    capped(&sandbox, "npm run z").says("package.json:10002");
    for command in ["npm run z", "make t199", "just"] {
        capped(&sandbox, command).is("ask").says(DROP);
    }
}

#[test]
fn a_long_value_and_one_for_many_targets_are_filled_in() {
    let sandbox = Sandbox::new();
    let padding = "true; ".repeat(300);
    sandbox.write(
        "justfile",
        format!("v := '{padding}{DROP}'\na:\n  {{{{v}}}}"),
    );
    let targets = numbered(1500, |n| format!("t{n} "));
    sandbox.write("Makefile", format!("{targets}: V = {DROP}\nt1499:\n\t$(V)"));
    for command in ["just", "make t1499"] {
        capped(&sandbox, command).is("ask").says(DROP);
    }
}

#[test]
fn a_variable_that_names_itself_reaches_no_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("Makefile", "A := 1\nA += $(A)\na:\n\techo $(A)");
    capped(&sandbox, "make").is("pass");
}

#[test]
fn each_limit_is_named() {
    let doubling = "A := x\n".to_owned() + &"A := $(A) $(A)\n".repeat(60) + "a:\n\ttrue";
    let targets = numbered(5100, |n| format!("t{n}: t{}\n", n + 1));
    let recipes = numbered(2100, |n| format!("t{n}: t{}\n", n + 1));
    let lines = "a:\n".to_owned() + &"\ttrue\n".repeat(2100);
    let recursion = "sh a.sh x$1; sh a.sh y$1".to_owned();
    let nested = numbered(70, |n| format!("V{n} = $(V{})\n", n + 1)) + "a:\n\t$(V0)";
    let arguments = format!("f = $(70)\na:\n\t$(call f{}{DROP})", ",".repeat(70));
    let long_name = format!("a: {0}\n{0}:\n\t{DROP}", "b".repeat(300));
    for (file, text, command, limit) in [
        ("Makefile", nested, "make", "64 levels of variables"),
        ("Makefile", arguments, "make", "64 arguments"),
        ("Makefile", long_name, "make", "255 bytes"),
        ("Makefile", doubling, "make", "8 MiB of expanded variables"),
        ("Makefile", targets, "make", "5,000 targets"),
        ("Makefile", lines, "make", "2,000 scripts or recipe lines"),
        ("justfile", recipes, "just", "2,000 scripts or recipe lines"),
        ("package.json", " ".repeat(2 << 20), "npm test", "1 MiB"),
        ("a.sh", "true\n".repeat(7000), "sh a.sh", "6,000 commands"),
        ("a.sh", recursion, "sh a.sh", "2,000 scripts in a call"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text);
        capped(&sandbox, command).is("ask").says(limit);
    }
}

#[test]
fn what_bash_runs_before_a_syntax_error_is_judged() {
    let sandbox = Sandbox::new();
    let long = "git reset --hard\necho 'a\n".to_owned() + &"true and more\n".repeat(3000);
    for (script, verdict) in [
        (long.as_str(), "ask"),
        ("cat <<E\na\nE\ngit reset --hard\nfi\n", "ask"),
        ("true\ngit reset --hard\nsh -c fi\n", "ask"),
        ("true\ngit reset --hard; fi\n", "pass"),
        ("git reset --hard\nif then (\n", "ask"),
        ("git reset --hard\nif true; then\n  echo a\n", "ask"),
        ("git reset --hard\necho 'a\nb\n", "ask"),
        ("echo a\nif then (\ngit reset --hard\n", "pass"),
    ] {
        sandbox.write("a.sh", script);
        sandbox.bash("bash a.sh").is(verdict);
    }
}

#[test]
fn each_recipe_of_a_just_module_is_reviewed_by_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("justfile", "mod db");
    let recipes = format!("drop:\n  {DROP}\nclean:\n  rm -r data\n");
    sandbox.write("db/mod.just", &recipes);
    commit(&sandbox);
    sandbox.write("db/mod.just", recipes + "new:\n  rm -r data\n");
    capped(&sandbox, "just db drop").is("ask").says(DROP);
    capped(&sandbox, "just db::clean").is("pass");
    capped(&sandbox, "just db::new")
        .is("ask")
        .says("db/mod.just");
}
