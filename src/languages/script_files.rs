//! The files that a command runs, as in `bash tidy.sh`, `./tidy.py` and `psql < reset.sql`.

use super::analysis::{Access, Analysis, Arg, Command, Mode};
use super::powershell::paths::Speller;
use super::shell::syntax::parser;
use super::sql;
use crate::rulebook::program::{Dialect, Place};
use crate::text::path::{self, FullPath};
use crate::text::typed;

pub struct ScriptFile {
    pub path: FullPath,
    /// The command that reads it, without its arguments. `None` if the file is run by itself.
    pub interpreter: Option<String>,
    pub arguments: Vec<Arg>,
    /// It is only one place where the code may be, so its absence means nothing.
    pub is_a_guess: bool,
}

impl ScriptFile {
    /// One that `command` reads, and gives no arguments.
    fn read_by(command: &Command, path: FullPath) -> Self {
        Self {
            path,
            interpreter: Some(reader_of(command)),
            arguments: Vec::new(),
            is_a_guess: false,
        }
    }

    fn named_by(command: &Command, word: &str) -> Self {
        Self::read_by(command, command.folder.join(word))
    }
}

pub fn run_by(analysis: &Analysis, index: usize) -> Vec<ScriptFile> {
    let command = match analysis.commands.get(index) {
        Some(command) if !command.arguments.inert => command,
        _ => return Vec::new(),
    };
    let (arguments, mut files) = (&command.arguments, Vec::new());
    // `sqlite3 app.db '.read a.sql'`
    for text in command.texts_at(&arguments.grammar.sql) {
        files.extend(sql::included_files(text).map(|file| ScriptFile::named_by(command, file)));
    }
    let mut reads_input = false;
    for selector in arguments.select(&arguments.grammar.scripts) {
        match &selector.target {
            Place::Stdin => reads_input = true,
            Place::Option(name) => {
                let values = arguments.values(name).filter(|value| *value != "-");
                files.extend(values.map(|value| ScriptFile::named_by(command, value)));
            }
            Place::Operands => {
                if let Some(first) = arguments.rest().first()
                    && let Some([file, rest @ ..]) = command.words.get(first.at..)
                    && file.text != "-"
                {
                    files.push(ScriptFile {
                        arguments: rest.to_vec(),
                        ..ScriptFile::named_by(command, &file.text)
                    });
                    // In `sh a.sh < b`, the input is data.
                    return files;
                }
            }
        }
    }
    if reads_input {
        let paths = input_files(analysis, index, command).into_iter();
        files.extend(paths.map(|path| ScriptFile::read_by(command, path)));
    }
    files.extend(as_program(analysis, command));
    files.extend(modules(command));
    files
}

/// The command that reads a file which `command` names.
fn reader_of(command: &Command) -> String {
    let arguments = &command.arguments;
    let subcommands = arguments
        .operands
        .iter()
        .take(arguments.operands.len() - arguments.rest().len());
    let names = subcommands.map(|operand| command.word(operand.at));
    typed(std::iter::once(command.program.as_str()).chain(names))
}

/// The file of `./tidy.sh`, which is run by its own name.
fn as_program(analysis: &Analysis, command: &Command) -> Option<ScriptFile> {
    // `bash tidy.sh` also counts `tidy.sh` as a command of its own.
    let wrapper = command
        .wrapper
        .and_then(|wrapper| analysis.commands.get(wrapper));
    let is_named_by_wrapper = wrapper.is_some_and(|wrapper| {
        let mut selected = wrapper.arguments.select(&wrapper.arguments.grammar.scripts);
        selected.any(|selector| selector.target == Place::Operands)
    });
    let own = command.word(0);
    let is_file = own.contains('/') || (windows_dialect(own).is_some() && own.contains('\\'));
    // `pwsh tidy.ps1` and cmd look in the working directory. But `npm.cmd` is seldom there.
    let is_a_guess = !is_file && windows_dialect(own) == Some(Dialect::Cmd);
    if is_named_by_wrapper || !(is_file || windows_dialect(own).is_some()) {
        return None;
    }
    let speller = Speller {
        home: None,
        folder: command.folder.clone(),
    };
    let path = windows_dialect(own).map_or_else(|| own.to_owned(), |_| speller.path(own));
    Some(ScriptFile {
        path: command.folder.join(&path),
        interpreter: None,
        arguments: command.words.get(1..).unwrap_or(&[]).to_vec(),
        is_a_guess,
    })
}

/// The files that `python -m tools.tidy` may mean.
fn modules(command: &Command) -> Vec<ScriptFile> {
    let (arguments, mut files) = (&command.arguments, Vec::new());
    for module in arguments
        .grammar
        .modules
        .iter()
        .flat_map(|option| arguments.values(option))
    {
        for ending in [".py", "/__main__.py"] {
            files.push(ScriptFile {
                is_a_guess: true,
                ..ScriptFile::named_by(command, &(module.replace('.', "/") + ending))
            });
        }
    }
    files
}

/// The start of a `script` that bash runs before it comes to a syntax error, as it reads a file line
/// by line. The command that has the error may have begun some lines earlier.
pub fn lines_before_error(script: &str) -> Option<&str> {
    let length = parser::length_before_fault(script)?;
    script.get(..length).filter(|start| !start.is_empty())
}

/// Windows tells a script's language from the end of its name.
pub fn windows_dialect(file: &str) -> Option<Dialect> {
    match file.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "ps1" => Some(Dialect::PowerShell),
        "bat" | "cmd" => Some(Dialect::Cmd),
        _ => None,
    }
}

/// Those of `psql < a.sql` and of `cat a.sql | psql`.
fn input_files(analysis: &Analysis, index: usize, command: &Command) -> Vec<FullPath> {
    let Some(input) = &command.input else {
        return Vec::new();
    };
    let upstream = analysis.sources(input);
    let is_forwarded = upstream.iter().all(|one| one.arguments.grammar.forwards);
    let feeds = |file: &&Access| {
        let is_redirected = file.redirect && file.commands.contains(&index);
        file.mode == Mode::Read
            && (is_redirected || (is_forwarded && input.from.contains(&file.commands.start)))
    };
    analysis
        .files
        .iter()
        .filter(feeds)
        .map(|file| file.path.clone())
        .collect()
}

/// The command in a `#!` line, such as `python3` in `#!/usr/bin/env -S python3 -u`.
pub fn interpreter_of(text: &str) -> Option<&str> {
    let mut words = text
        .strip_prefix("#!")?
        .lines()
        .next()?
        .split_whitespace()
        .map(path::name);
    words.find(|word| *word != "env" && !word.starts_with('-') && !word.contains('='))
}
