//! Which shell reads a command, in the clients that have one tool for every shell.

use super::adapter::Client;
use crate::engine::Call;
use crate::rulebook::program::program_name;

/// Has `call` judged as PowerShell, if the client names that as the `program` which runs it.
///
/// This is the client's own shell, such as OpenCode's setting `shell`. A `pwsh` that a command
/// starts is described in `policies/`, as every other program is.
pub fn note(call: &mut Call, program: Option<&str>) {
    if program.is_some_and(is_powershell) {
        call.tools.push("PowerShell".to_owned());
    }
}

/// Whether on Windows the command of `call` may be for bash or for PowerShell. Only Claude Code's
/// own tools tell the two apart, as `Bash` and `PowerShell`.
pub fn varies(call: &Call, client: &Client) -> bool {
    !client.is_default || call.tools.iter().any(|tool| tool.starts_with("mcp__"))
}

fn is_powershell(program: &str) -> bool {
    matches!(&*program_name(program), "pwsh" | "powershell")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_is_known_by_any_path_to_it() {
        for program in ["pwsh", "/usr/bin/pwsh", r"C:\Windows\PowerShell.EXE"] {
            assert!(is_powershell(program), "{program}");
        }
        assert!(!is_powershell(r"C:\powershell\bash.exe"));
    }
}
