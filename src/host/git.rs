//! Asks git, in such a way that it writes nothing and runs nothing that the repository names.
//!
//! So only its plumbing is used. `git status` would run the filters of `.gitattributes`.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::deadline::Deadline;
use super::guard::RunningChild;
use super::sys;
use crate::engine::{MOST_KEPT_BYTES, Unclear};

/// No file monitor, no hook, and no fetch of an object that a partial clone lacks.
const SETTINGS: [&str; 3] = [
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "protocol.allow=never",
];

pub struct Git<'a> {
    pub folder: &'a Path,
    pub deadline: &'a Deadline,
}

/// A ref or a stash.
pub struct NamedCommit {
    /// A ref's full name, such as `refs/heads/main`, or a stash's message.
    pub name: String,
    pub commit: String,
}

/// So that code which works on both files and git can pass either's failure on.
impl From<Unclear> for io::Error {
    fn from(unclear: Unclear) -> Self {
        Self::other(unclear)
    }
}

/// Whether `git add` in `root` would leave `path` out. It is for commands that a person runs, who can
/// wait longer than a call.
pub fn ignores(root: &Path, path: &Path) -> bool {
    let deadline = &Deadline::after(Duration::from_secs(10));
    Git {
        folder: root,
        deadline,
    }
    .ignores(path)
}

impl Git<'_> {
    /// What git prints, if it succeeds in time.
    pub fn run<S: AsRef<OsStr>>(&self, arguments: &[S]) -> Result<Vec<u8>, Unclear> {
        self.run_with_input(arguments, &[])
    }

    /// git must read all of `input` before it prints much.
    pub fn run_with_input<S: AsRef<OsStr>>(
        &self,
        arguments: &[S],
        input: &[u8],
    ) -> Result<Vec<u8>, Unclear> {
        self.deadline.left().ok_or(Unclear::Git)?;
        let mut command = Command::new("git");
        for setting in SETTINGS {
            command.args(["-c", setting]);
        }
        command
            .args(arguments)
            .current_dir(self.folder)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = sys::process::spawn_group(&mut command).map_err(|_| Unclear::Git)?;
        let _running = RunningChild::new(child.id());
        let output = self.talk_to(&mut child, input);
        if output.is_none() {
            sys::process::end_group(child.id());
        }
        let succeeded = child.wait().is_ok_and(|status| status.success());
        output.filter(|_| succeeded).ok_or(Unclear::Git)
    }

    fn talk_to(&self, child: &mut Child, input: &[u8]) -> Option<Vec<u8>> {
        child.stdin.take()?.write_all(input).ok()?;
        let mut stdout = child.stdout.take()?;
        let (mut output, mut buffer) = (Vec::new(), vec![0; 64 << 10]);
        while output.len() as u64 <= MOST_KEPT_BYTES {
            if sys::streams::wait_for_input(&stdout, self.deadline.left()?) {
                match stdout.read(&mut buffer).ok()? {
                    0 => return Some(output),
                    count => output.extend(buffer.get(..count)?),
                }
            }
        }
        None
    }

    pub fn lines(&self, arguments: &[&str]) -> Result<Vec<String>, Unclear> {
        let output = self.run(arguments)?;
        Ok(String::from_utf8_lossy(&output)
            .lines()
            .map(str::to_owned)
            .collect())
    }

    /// The paths that a command lists with `-z`, from the top of the checkout.
    pub fn paths<S: AsRef<OsStr>>(&self, arguments: &[S]) -> Result<Vec<PathBuf>, Unclear> {
        let output = self.run(arguments)?;
        let names = output
            .split(|byte| *byte == 0)
            .filter(|name| !name.is_empty());
        Ok(names.map(sys::files::path_from_bytes).collect())
    }

    /// A tracked file is never ignored, and without git or a repository nothing is.
    pub fn ignores(&self, path: &Path) -> bool {
        let [check, quiet, dashes] = ["check-ignore", "--quiet", "--"].map(OsStr::new);
        self.run(&[check, quiet, dashes, path.as_os_str()]).is_ok()
    }

    pub fn refs(&self) -> Result<Vec<NamedCommit>, Unclear> {
        self.named_commits(&["for-each-ref", "--format=%(objectname) %(refname)"])
    }

    /// The newest first.
    pub fn stashes(&self) -> Result<Vec<NamedCommit>, Unclear> {
        self.named_commits(&[
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--format=%H %gs",
            "--ignore-missing",
            "refs/stash",
            "--",
        ])
    }

    /// Runs a command that prints a commit and then a name on each line.
    fn named_commits(&self, arguments: &[&str]) -> Result<Vec<NamedCommit>, Unclear> {
        let mut found = Vec::new();
        for line in self.lines(arguments)? {
            if let Some((commit, name)) = line.split_once(' ') {
                let (commit, name) = (commit.to_owned(), name.to_owned());
                found.push(NamedCommit { name, commit });
            }
        }
        Ok(found)
    }
}

impl NamedCommit {
    /// `main` for `refs/heads/main`.
    pub fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }
}
