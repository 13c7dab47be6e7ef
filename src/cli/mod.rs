//! The command line: one file for each subcommand, and all printing.

#[macro_use]
mod output;

mod check;
mod completions;
mod doctor;
mod explain;
mod hook;
mod import;
mod init;
mod lint;
mod log;
mod replay;
mod rules;
mod trust;
mod undo;
mod uninstall;
mod unloaded;

use std::ffi::OsStr;
use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Parser, Subcommand};

use crate::app::schema;
use crate::client::{self, Client};
use crate::host::guard;

/// An exit status, or what went wrong.
type Done = Result<u8, String>;

/// One hook for every event of a coding agent, driven by a TOML rulebook.
#[derive(Parser)]
#[command(
    name = "qpolicy",
    version,
    after_help = "\
Examples:
  qpolicy init                       guard this project in Claude Code
  qpolicy check 'git reset --hard'   see a verdict; nothing runs
  qpolicy lint                       check policies/*.toml
  qpolicy doctor                     check that the hook works"
)]
struct Cli {
    /// Read the project's rulebook from this folder, not from policies/
    #[arg(long, global = true, value_name = "DIR")]
    policies: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Options),
    Uninstall(uninstall::Options),
    Import(import::Options),
    Check(check::Options),
    Lint(lint::Options),
    Rules(rules::Options),
    Log(log::Options),
    Undo(undo::Options),
    Replay(replay::Options),
    Doctor(doctor::Options),
    Trust(trust::Options),
    Hook(hook::Options),
    /// Print the JSON Schema of a rulebook file
    #[command(after_help = "Example:\n  qpolicy schema > policies/rulebook.schema.json")]
    Schema,
    Completions(completions::Options),
    /// Print the manual page
    #[command(hide = true)]
    Man,
}

impl Command {
    fn run(&self, policies: Option<&Path>) -> Done {
        match self {
            Self::Init(options) => init::run(options, policies),
            Self::Uninstall(options) => uninstall::run(options),
            Self::Import(options) => import::run(options, policies),
            Self::Check(options) => check::run(options, policies),
            Self::Lint(options) => lint::run(options, policies),
            Self::Rules(options) => rules::run(options, policies),
            Self::Log(options) => log::run(options),
            Self::Undo(options) => undo::run(options),
            Self::Replay(options) => replay::run(options, policies),
            Self::Doctor(options) => doctor::run(options, policies),
            Self::Trust(options) => trust::run(options, policies),
            Self::Hook(options) => Ok(hook::run(options, policies)),
            Self::Schema => {
                output::put(&schema::text());
                Ok(0)
            }
            Self::Completions(options) => completions::run(options),
            Self::Man => completions::manual(),
        }
    }

    /// The exit status when the command could not do its work.
    fn failure_status(&self) -> u8 {
        match self {
            // For `check`, 1 and 2 are verdicts.
            Self::Check(_) => 3,
            _ => 1,
        }
    }
}

/// Runs the command line and returns its exit status.
pub fn run(words: &[&OsStr]) -> u8 {
    guard::start();
    // Building the full parser costs more than a whole call, so the commands that `init`
    // registers go around it.
    if let Some(options) = hook::Options::as_registered(words) {
        return hook::run(&options, None);
    }
    let Cli { policies, command } = match Cli::try_parse_from(words) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && is_run_as_hook(words) => {
            return hook::run_misspelt(words, &error);
        }
        // This is also how `--help` and `--version` arrive.
        Err(error) => {
            let _ = error.print();
            // Without the Rust runtime, nothing flushes the standard output at exit.
            output::flush();
            return error.exit_code() as u8;
        }
    };
    let done = command.run(policies.as_deref());
    match done.and_then(|status| output::finish().map(|()| status)) {
        Ok(status) => status,
        Err(cause) => {
            output::warn(&format!("qpolicy: {cause}"));
            command.failure_status()
        }
    }
}

/// Whether a client is behind a command line that can't be parsed.
fn is_run_as_hook(words: &[&OsStr]) -> bool {
    let mut words = words.iter().skip(1).filter_map(|word| word.to_str());
    words.find(|word| Command::has_subcommand(word)) == Some("hook") && !stdin().is_terminal()
}

/// Reads the value of `--client`. The help lists the default client first.
fn client_parser() -> impl TypedValueParser<Value = &'static Client> {
    PossibleValuesParser::new(client::every().map(|client| client.name))
        .map(|name| client::named(&name).unwrap_or(client::DEFAULT))
}
