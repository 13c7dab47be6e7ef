//! Finds and reads what the commands of one script run.

use std::cell::{Cell, RefCell};

use super::inner::{Inner, Opened, Source};
use super::limit::{Code, Gap, Limit, MOST_BYTES, MOST_FOLLOWED, MOST_PIECES};
use crate::engine::locations::Locations;
use crate::engine::world::World;
use crate::languages::manifests::{self, Disk, Task};
use crate::languages::script_files::{self, Content, ScriptFile};
use crate::languages::{Analysis, Command};
use crate::rulebook::Rulebook;
use crate::rulebook::compiled::{Anchor, FileGlob};
use crate::rulebook::program::{Dialect, Grammars, program_name};
use crate::text::path::FullPath;
use crate::text::path_glob::Reach;
use crate::text::{is_known, one_line, shorten};

#[derive(Default)]
pub struct Found {
    pub inner: Vec<Inner>,
    /// The scripts that run and can't be read, for the fact `unknown`.
    pub unseen: Vec<String>,
    pub gaps: Vec<Gap>,
}

pub struct Finder<'a> {
    pub book: &'a Rulebook,
    pub analysis: &'a Analysis,
    pub locations: &'a Locations<'a>,
    pub world: &'a dyn World,
    /// The script that runs this one from a file, and its command that does.
    pub caller: Option<(&'a Finder<'a>, usize)>,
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

    fn gap_in(&self, file: &FullPath, command: usize, limit: Limit) -> Gap {
        let runner = self.analysis.commands.get(command);
        Gap {
            command,
            label: self.locations.show(file),
            file: Some(file.clone()),
            code: Code::InFile,
            folder: runner.map_or_else(|| file.parent(), |runner| runner.folder.clone()),
            limit,
        }
    }

    /// Whether the call has written to a file by the time `command` runs.
    pub fn is_rewritten(&self, path: &FullPath, command: usize) -> bool {
        !matches!(self.content(path, command).0, Content::OnDisk(same) if same == *path)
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

    /// The real path of a file in the project or in a temporary folder. Any other is not opened.
    pub fn followable(&self, path: &FullPath) -> Option<FullPath> {
        let real = Some(path)
            .filter(|path| is_known(path.as_str()))
            .map(|path| self.locations.real(path))?;
        if let Some(inside) = self.locations.relative(&real) {
            return (!inside.split('/').any(|name| name == "node_modules")).then_some(real);
        }
        // On Windows the temporary folder is in the home folder.
        let mut homes = self.locations.homes().iter();
        let (anchor, text) = match homes.find_map(|home| real.relative_to(home)) {
            Some(from_home) => (Anchor::Home, from_home.to_lowercase()),
            None => (Anchor::Root, real.as_str().to_lowercase()),
        };
        let is_temporary =
            |glob: &FileGlob| glob.anchor == anchor && glob.glob.matches(&text, Reach::EXACT);
        let scratch = self.book.settings.scratch();
        scratch.select(is_temporary, is_temporary).then_some(real)
    }

    /// What a file holds when `command` runs, and how many callers back the script is that wrote it.
    pub fn content(&self, path: &FullPath, command: usize) -> (Content, usize) {
        match (
            script_files::content(self.analysis, path, command),
            self.caller,
        ) {
            (Content::OnDisk(path), Some((caller, command))) => {
                let (content, callers_back) = caller.content(&path, command);
                (content, callers_back + 1)
            }
            (content, _) => (content, 0),
        }
    }

    pub fn appended(&self, to: Option<FullPath>, text: &str) -> String {
        to.and_then(|path| self.read(&path)).unwrap_or_default() + text
    }

    fn read(&self, path: &FullPath) -> Option<String> {
        match self.world.open_script(path) {
            Opened::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// The disk as it is by the time one command runs.
pub struct Reader<'a> {
    finder: &'a Finder<'a>,
    command: usize,
    /// A file, and the text that stands in for it.
    pub replaced: Option<(&'a FullPath, &'a str)>,
    /// Past a limit nothing is read, and it only matters whether the command would need a file.
    is_closed: bool,
    has_read: Cell<bool>,
    gaps: RefCell<Vec<Gap>>,
}

impl<'a> Reader<'a> {
    pub fn new(finder: &'a Finder<'a>, command: usize) -> Self {
        Self {
            finder,
            command,
            replaced: None,
            is_closed: false,
            has_read: false.into(),
            gaps: RefCell::default(),
        }
    }

    fn note(&self, file: &FullPath, limit: Limit) {
        let gap = self.finder.gap_in(file, self.command, limit);
        self.gaps.borrow_mut().push(gap);
    }
}

impl Disk for Reader<'_> {
    fn read(&self, path: &FullPath) -> Option<String> {
        self.has_read.set(true);
        if self.is_closed {
            return None;
        }
        if let Some((_, text)) = self.replaced.filter(|(replaced, _)| *replaced == path) {
            return Some(text.to_owned());
        }
        match self.finder.content(path, self.command).0 {
            Content::OnDisk(path) => match self.finder.world.open_script(&path) {
                Opened::Text(text) => Some(text),
                Opened::TooLarge => {
                    self.note(&path, Limit::FileSize);
                    None
                }
                _ => None,
            },
            Content::Written { text, appends } => Some(self.finder.appended(appends, &text)),
            Content::Unknown => None,
        }
    }

    fn files_matching(&self, glob: &FullPath) -> Vec<FullPath> {
        self.finder.world.files_matching(glob)
    }

    fn packages_matching(&self, glob: &FullPath) -> Vec<FullPath> {
        // To learn what one package used to run, the others need not be read again.
        match self.replaced {
            Some((path, _)) => vec![path.clone()],
            None => self.files_matching(glob),
        }
    }

    fn leave_out(&self, file: &FullPath, limit: manifests::Limit) {
        self.note(file, Limit::Manifest(limit));
    }

    fn home(&self) -> Option<&FullPath> {
        self.finder.locations.homes().first()
    }
}
