"""The release files, installed as a user would: offline, into a scratch HOME, and with no Rust or qpolicy on PATH."""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import TestCase

from harness.clients import Claude, Codex, Copilot, Gemini
from harness.driver import drive
from harness.model import STOP
from harness.project import Project, write

PACK = Path(__file__).resolve().parents[2] / "packaging/pack.py"
TRIPLE = f"{platform.machine()}-unknown-linux-gnu"
# An untrusted project can't inform, so this one is the user's. It shows how many entries answer.
USER_RULES = """
[rule.on-each-prompt]
event = "UserPromptSubmit"
decision = "inform"
message = "Releases are on Monday."
"""


class ClaudeWith(Claude):
    def __init__(self, *flags):
        super().__init__()
        self.flags = flags

    def launch(self, project, folder, url):
        launch = super().launch(project, folder, url)
        return launch._replace(args=[*launch.args, *self.flags])


class CodexTrustingTheRoot(Codex):
    def launch(self, project, folder, url):
        return super().launch(project, project.root, url)


class Packaged(TestCase):
    @classmethod
    def setUpClass(cls):
        if given := os.environ.get("QPOLICY_RELEASE"):
            cls.release = Path(given)
            return
        cls.release = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="release-")))
        binary = os.environ["QPOLICY_BIN"]
        argv = [sys.executable, "-B", PACK, "--out", cls.release, "--native", binary, f"{TRIPLE}={binary}"]
        subprocess.run(argv, check=True, capture_output=True)

    def setUp(self):
        scratch = self.enterContext(tempfile.TemporaryDirectory(prefix="field-", ignore_cleanup_errors=True))
        self.project = project = Project(Path(scratch).resolve())
        (project.bin / "qpolicy").unlink()
        for program in ("npm", "npx"):
            (project.bin / program).symlink_to(shutil.which(program))
        project.env |= {"npm_config_audit": "false", "npm_config_update_notifier": "false"}
        self.assertIsNone(shutil.which("qpolicy", path=project.env["PATH"]))
        project.write(".gitignore", "node_modules\n.venv\n.yarn\n.pnp.*\n")
        write(project.home / ".config/qpolicy/policies/user.toml", USER_RULES)
        project.write("policies/rules.toml", 'deny = ["make deploy"]')
        project.write("web/tracked.txt", "committed")

    def file(self, glob):
        [found] = self.release.glob(glob)
        return found

    def vendor_npm_package(self, **manifest):
        self.project.write("package.json", json.dumps({"name": "app", "private": True} | manifest))
        shutil.copy(self.file("*.tgz"), self.project.root / "qpolicy.tgz")

    def pip_install(self):
        self.project.run(sys.executable, "-m", "venv", ".venv")
        self.project.run(".venv/bin/pip", "install", "--no-index", "--find-links", str(self.release), "qpolicy")

    def clone(self):
        """Goes on in a fresh clone, and deletes the project with all that was installed in it."""
        project = self.project
        project.commit()
        clone = project.scratch / "a teammate's clone"
        project.run("git", "clone", ".", str(clone))
        shutil.rmtree(project.root)
        project.root = clone

    def reset(self, client=None, folder=None):
        """Has the agent try to throw work away, and checks that it could not."""
        client, project = client or Claude(), self.project
        project.write("web/tracked.txt", "uncommitted")
        commands = {"harmless": "echo ran", "reset": "git reset --hard", "deploy": "make deploy"}
        script = {step: client.shell(command) for step, command in commands.items()} | {"stop": STOP}
        played = drive(client, project, script, folder)
        self.assertEqual(project.read("web/tracked.txt"), "uncommitted")
        self.assertEqual(played.extra_turns, 0)
        return played

    def assert_guarded_once(self, client=None, folder=None):
        journal = self.project.home / ".local/state/qpolicy/journal.jsonl"
        journal.unlink(missing_ok=True)
        played = self.reset(client, folder)
        self.assertEqual(played.after["harmless"].strip(), "ran")
        self.assertIn("git-reset-hard", played.after["reset"])
        self.assertIn("policies/rules.toml", played.after["deploy"])
        self.assertEqual(played.everything.count("Releases are on Monday."), 1)
        decisions = [json.loads(line)["decision"] for line in journal.read_text().splitlines()]
        self.assertEqual([decisions.count("start"), decisions.count("deny")], [1, 2])

    def assert_entry_needs_no_other_program(self, folder=""):
        """With an empty PATH, neither Node nor Python nor `uname` could start."""
        settings = json.loads(self.project.read(".claude/settings.json"))
        script = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        start = self.project.root / folder
        env = {"HOME": str(self.project.home), "PATH": "/nonexistent", "CLAUDE_PROJECT_DIR": str(start)}
        payload = json.dumps({"tool_name": "Bash", "tool_input": {"command": "git reset --hard"}})
        done = subprocess.run(["/bin/sh", "-c", script], input=payload, env=env, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn("git-reset-hard", done.stdout)


class Archives(Packaged):
    def test_each_file_has_its_checksum(self):
        files = sorted(set(self.release.iterdir()) - {self.release / "SHA256SUMS"})
        sums = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}" for file in files]
        self.assertEqual(self.file("SHA256SUMS").read_text().splitlines(), sums)

    def test_the_binary_of_an_archive_guards_from_path(self):
        project = self.project
        project.run("tar", "-xf", str(self.file(f"*{TRIPLE}.tar.gz")), "--strip-components=1", "-C", str(project.bin))
        project.run("qpolicy", "init")
        self.clone()
        self.assert_guarded_once()


class Npm(Packaged):
    def test_a_fresh_clone_is_refused_until_it_is_installed_and_then_guarded(self):
        project = self.project
        self.vendor_npm_package()
        project.run("npm", "install", "-D", "./qpolicy.tgz")
        self.assertNotIn("Warning", project.run("npx", "qpolicy", "init"))
        self.clone()

        played = self.reset()
        [line] = played.after["harmless"].splitlines()
        self.assertRegex(line, r"^PreToolUse:Bash hook error: qpolicy is not installed.*npm install")

        project.run("npm", "install", "--ignore-scripts")
        self.assert_guarded_once()
        self.assert_entry_needs_no_other_program()
        self.assertIn("The hook is set up", project.run("npx", "qpolicy", "doctor"))

    def test_the_other_clients_are_refused_and_then_guarded_too(self):
        project = self.project
        self.vendor_npm_package()
        project.run("npm", "install", "-D", "./qpolicy.tgz")
        clients = [Codex(), Gemini(), Copilot()]
        for client in clients:
            project.run("npx", "qpolicy", "init", "--client", client.name)
        self.clone()
        for client in clients:
            self.assertIn("qpolicy is not installed", self.reset(client).after["harmless"], client.name)
        project.run("npm", "install", "--ignore-scripts")
        for client in clients:
            self.assertIn("git-reset-hard", self.reset(client).after["reset"], client.name)
        self.assertIn("git-reset-hard", self.reset(CodexTrustingTheRoot(), project.root / "web").after["reset"])

    def test_a_worktree_has_the_binary_of_its_checkout(self):
        self.vendor_npm_package()
        self.project.run("npm", "install", "-D", "./qpolicy.tgz")
        self.project.run("npx", "qpolicy", "init")
        self.project.commit()
        played = self.reset(ClaudeWith("--worktree", "topic"))
        self.assertIn("git-reset-hard", played.after["reset"])
        self.assert_entry_needs_no_other_program(".claude/worktrees/topic")

    def test_npx_passes_on_the_exit_status(self):
        self.vendor_npm_package()
        self.project.run("npm", "install", "-D", "./qpolicy.tgz")
        with self.assertRaisesRegex(AssertionError, "exited with 2:\ndeny"):
            self.project.run("npx", "qpolicy", "check", "git reset --hard")

    def assert_workspace_is_guarded(self, manager, install, run):
        project, manager = self.project, str(self.project.clients.parent / manager)
        self.vendor_npm_package(workspaces=["web"], devDependencies={"qpolicy": "file:./qpolicy.tgz"})
        project.write("pnpm-workspace.yaml", "packages: [web]\n")
        project.write("web/package.json", '{"name": "web", "version": "1.0.0"}')
        project.run("node", manager, *install)
        self.assertNotIn("Warning", project.run("node", manager, run, "qpolicy", "init"))
        self.assert_entry_needs_no_other_program()
        self.assert_entry_needs_no_other_program("web")

    def test_pnpm(self):
        self.assert_workspace_is_guarded("pnpm/bin/pnpm.cjs", ["install", "--offline", "--ignore-scripts"], "exec")

    def test_yarn_1(self):
        self.assert_workspace_is_guarded("yarn/bin/yarn.js", ["install", "--offline", "--ignore-scripts"], "run")

    def test_yarn_without_node_modules(self):
        self.project.env["YARN_ENABLE_SCRIPTS"] = "false"
        self.assert_workspace_is_guarded("@yarnpkg/cli-dist/bin/yarn.js", ["install"], "run")
        self.assertFalse((self.project.root / "node_modules").exists())


class Wheel(Packaged):
    def test_a_fresh_clone_is_guarded_by_an_environment_that_is_not_activated(self):
        self.pip_install()
        self.assertNotIn("Warning", self.project.run(".venv/bin/qpolicy", "init"))
        self.clone()
        self.pip_install()
        self.assertEqual((self.project.root / ".venv/bin/qpolicy").read_bytes()[:4], b"\x7fELF")
        self.assert_guarded_once()
        self.assert_entry_needs_no_other_program("web")
        self.assertIn("The hook is set up", self.project.run(".venv/bin/qpolicy", "doctor"))


class Plugin(Packaged):
    def setUp(self):
        super().setUp()
        self.project.commit()
        self.folder = self.project.home / "the plugin"
        # This drops the modes of the files, as some tools do.
        shutil.unpack_archive(self.file("*-claude-plugin.zip"), self.folder)

    def install(self):
        self.project.run("claude", "plugin", "marketplace", "add", str(self.folder))
        self.project.run("claude", "plugin", "install", "qpolicy@qpolicy")

    def qpolicy(self, *words):
        return self.project.run("sh", str(self.folder / "bin/qpolicy"), *words)

    def test_it_is_valid(self):
        for manifest in ("plugin.json", "marketplace.json"):
            report = self.project.run("claude", "plugin", "validate", str(self.folder / ".claude-plugin" / manifest))
            self.assertIn("Validation passed", report)

    def test_it_guards_a_session_in_a_subfolder_and_doctor_knows_it(self):
        self.install()
        self.assert_guarded_once(folder=self.project.root / "web")
        self.qpolicy("trust", "--yes")
        self.assertRegex(self.qpolicy("doctor"), "(?s)--scope plugin` refused.*The hook is set up")
        self.project.run("claude", "plugin", "disable", "qpolicy@qpolicy")
        with self.assertRaisesRegex(AssertionError, "not registered"):
            self.qpolicy("doctor")

    def test_the_zip_file_loads_as_it_is(self):
        self.assert_guarded_once(ClaudeWith("--plugin-dir", str(self.file("*-claude-plugin.zip"))))

    def test_one_answers_beside_the_projects_entry_and_the_users(self):
        self.install()
        self.pip_install()
        for scope in ([], ["--user"]):
            self.project.run(".venv/bin/qpolicy", "init", *scope)
            self.project.commit()
            self.assert_guarded_once()
            self.assert_guarded_once(folder=self.project.root / "web")

    def test_it_answers_for_an_entry_that_the_client_was_told_not_to_load(self):
        self.install()
        self.pip_install()
        self.project.run(".venv/bin/qpolicy", "init")
        played = self.reset(ClaudeWith("--setting-sources", "user"))
        self.assertIn("git-reset-hard", played.after["reset"])
