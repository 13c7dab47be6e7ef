//! Finds and reads what the commands of one script run.

use super::finder::Finder;
use super::inner::{Inner, Opened, Source};
use super::limit::{Code, Gap, Limit, MOST_BYTES, MOST_FOLLOWED, MOST_PIECES};
use super::reader::Reader;
use crate::languages::Command;
use crate::languages::file_content::Content;
use crate::languages::manifests::{self, Task};
use crate::languages::script_files::{self, ScriptFile};
use crate::rulebook::program::{Dialect, Grammars, program_name};
use crate::text::{one_line, shorten};

#[derive(Default)]
pub struct Found {
    pub inner: Vec<Inner>,
    /// The scripts that run and can't be read, for the fact `unknown`.
    pub unseen: Vec<String>,
    pub gaps: Vec<Gap>,
}

impl Finder<'_> {
    pub fn find(&self) -> Found {
        let (mut found, mut reached) = (Found::default(), None);
        let (mut followed, mut bytes) = (0, 0);
        for (index, command) in self.analysis.commands.iter().enumerate() {
            let files = script_files::run_by(self.analysis, index);
            let mut disk = Reader::new(self, index);
            disk.is_closed = reached.is_some();
            let tasks = manifests::tasks(command, &*self.book.tables, &disk);
            if files.is_empty() && tasks.is_empty() && !disk.has_read.get() {
                continue;
            }
            if let Some(limit) = reached {
                let line = self.analysis.line(command);
                found.gaps.push(Gap {
                    command: index,
                    label: shorten(&line, 100),
                    file: None,
                    code: Code::Text(line),
                    folder: command.folder.clone(),
                    limit,
                });
                continue;
            }
            let earlier = found.inner.len();
            for file in files {
                self.add_file(file, index, command, &mut found);
            }
            let tasks = tasks.into_iter();
            found
                .inner
                .extend(tasks.filter_map(|task| self.of_task(task, index)));
            found.gaps.extend(disk.gaps.take());
            followed += 1;
            let added = found.inner.iter().skip(earlier);
            bytes += added.map(|inner| inner.text.len()).sum::<usize>();
            reached = self.limit_reached(followed, found.inner.len(), bytes);
        }
        found
    }

    fn limit_reached(&self, followed: usize, pieces: usize, bytes: usize) -> Option<Limit> {
        if followed >= MOST_FOLLOWED {
            Some(Limit::Followed)
        } else if pieces > MOST_PIECES {
            Some(Limit::Pieces)
        } else if bytes > MOST_BYTES {
            Some(Limit::Bytes)
        } else {
            (followed > 1 && !self.world.has_time_to_spare()).then_some(Limit::Time)
        }
    }

    fn add_file(&self, file: ScriptFile, index: usize, command: &Command, found: &mut Found) {
        let label = self.locations.show(&file.path);
        let (content, callers_back) = self.content(&file.path, index);
        let (source, opened) = match content {
            Content::Written { text, appends } => (
                Source::Written { callers_back },
                Opened::Text(self.appended(appends, &text)),
            ),
            Content::OnDisk(path) => match self.followable(&path) {
                Some(real) => (Source::File(real.clone()), self.world.open_script(&real)),
                None => return,
            },
            Content::Unknown if !file.path.is_known() => return,
            Content::Unknown => return found.unseen.push(label),
        };
        let text = match opened {
            Opened::Text(text) => text,
            Opened::TooLarge => {
                found
                    .gaps
                    .push(self.gap_in(&file.path, index, Limit::FileSize));
                return found.unseen.push(label);
            }
            Opened::Absent | Opened::Unavailable if file.is_a_guess => return,
            // In `bun install`, the operand is no file at all.
            Opened::Absent | Opened::Unavailable
                if file.interpreter.is_some() && !file.path.name().contains('.') =>
            {
                return;
            }
            Opened::Absent | Opened::Unavailable => return found.unseen.push(label),
            Opened::Binary | Opened::NotLookedAt => return,
        };
        let interpreter = file
            .interpreter
            .as_deref()
            .or(script_files::interpreter_of(&text));
        found.inner.push(Inner {
            command: index,
            label,
            source,
            interpreter: self.unless_shell(interpreter),
            file: Some(file.path),
            text,
            positional: file.arguments,
            folder: command.folder.clone(),
        });
    }

    fn of_task(&self, task: Task, index: usize) -> Option<Inner> {
        let name = shorten(&one_line(&task.name), 100);
        let label = match &task.file {
            Some(file) if !task.is_alias && self.followable(file).is_none() => return None,
            Some(file) => format!("{name} ({}:{})", self.locations.show(file), task.line),
            None => name,
        };
        // The runner puts its arguments after the script's text.
        let added = if task.arguments.is_empty() {
            ""
        } else {
            " \"$@\""
        };
        Some(Inner {
            command: index,
            label,
            file: None,
            text: self.analysis.show(task.script.trim_end()) + added,
            interpreter: self.unless_shell(script_files::interpreter_of(&task.script)),
            positional: task.arguments.clone(),
            folder: task.folder.clone(),
            source: Source::Task(task),
        })
    }

    /// A shell's script is read as it is, and that of any other program is handed to it.
    fn unless_shell(&self, interpreter: Option<&str>) -> Option<String> {
        let grammar = self.book.tables.grammar(&program_name(interpreter?));
        let is_shell = grammar.is_some_and(|grammar| {
            !grammar.evals.is_empty() && grammar.dialect == Dialect::Bash && grammar.code.is_empty()
        });
        interpreter.filter(|_| !is_shell).map(str::to_owned)
    }
}
