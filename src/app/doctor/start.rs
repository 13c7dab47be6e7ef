//! How a client starts an entry on this machine.

use std::path::Path;

use crate::app::registration;
use crate::client::settings::Entry;
use crate::client::{Client, Shell};
use crate::host::programs;

pub enum Start {
    /// This text goes to `sh`, which on Windows is Git Bash.
    InShell(String),
    /// A program and its arguments.
    Words(Vec<String>),
}

impl Start {
    pub fn of(entry: &Entry, client: &Client, root: &Path) -> Result<Self, &'static str> {
        const NO_TEXT: &str = "it has no command for this system's shell";
        if client.wiring.takes_plugin {
            let words = without_shell(entry, root).ok_or("its program is not found")?;
            return Ok(Self::Words(words));
        }
        let has = |program| programs::find(program, root).is_some();
        if !cfg!(windows) || (client.wiring.shells.prefers_git_bash && has("bash")) {
            let text = entry.text_for(client, Shell::Posix).ok_or(NO_TEXT)?;
            return Ok(Self::InShell(text));
        }
        let text = entry.text_for(client, Shell::PowerShell).ok_or(NO_TEXT)?;
        let program = if has("pwsh") { "pwsh" } else { "powershell" };
        let words = [program, "-NoProfile", "-NonInteractive", "-Command", &text];
        Ok(Self::Words(words.map(str::to_owned).into()))
    }
}

fn without_shell(entry: &Entry, root: &Path) -> Option<Vec<String>> {
    let mut words = shlex::split(&entry.command)?;
    let program = words.first_mut()?;
    let file = registration::run_by(entry, program, root)?;
    *program = file.to_string_lossy().into_owned();
    Some(words)
}
