//! What a rulebook says about qpolicy itself: two top-level keys, and the lists that qpolicy reads.
//!
//! They are lists so that every layer can add to them. `docs/rules.md` describes each.

use std::cell::OnceCell;
use std::rc::Rc;

use super::compiled::{FileGlobs, LazyPattern, LazyRegex, TextGlobs, VITAL};
use super::tables::Tables;
use super::words::Unasked;

pub const SQL_CLIENTS: &str = "@sql-clients";

pub struct Settings {
    pub max_blocks: u32,
    pub when_cannot_ask: Unasked,
    tables: Rc<Tables>,
    // Few calls need a list, so each is read on first use.
    checks: OnceCell<Vec<String>>,
    default_checks: OnceCell<Vec<String>>,
    test_commands: OnceCell<Vec<TestCommand>>,
    vital: OnceCell<Vec<String>>,
    scratch: OnceCell<FileGlobs>,
    redact: OnceCell<Vec<LazyRegex>>,
    input_writers: OnceCell<Vec<String>>,
    probes: OnceCell<Vec<String>>,
    other_tools: OnceCell<Vec<String>>,
    mending_commands: OnceCell<Vec<LazyPattern>>,
    sql_clients: OnceCell<Vec<LazyPattern>>,
    sql_filters: OnceCell<Vec<LazyPattern>>,
    sql_calls: OnceCell<TextGlobs>,
}

impl Settings {
    pub fn new(tables: Rc<Tables>) -> Self {
        let max_blocks = tables.files().rev().find_map(|file| file.max_blocks);
        let when_cannot_ask = tables.files().rev().find_map(|file| file.when_cannot_ask);
        Self {
            max_blocks: max_blocks.unwrap_or(1),
            when_cannot_ask: when_cannot_ask.unwrap_or(Unasked::Deny),
            tables,
            checks: OnceCell::new(),
            default_checks: OnceCell::new(),
            test_commands: OnceCell::new(),
            vital: OnceCell::new(),
            scratch: OnceCell::new(),
            redact: OnceCell::new(),
            input_writers: OnceCell::new(),
            probes: OnceCell::new(),
            other_tools: OnceCell::new(),
            mending_commands: OnceCell::new(),
            sql_clients: OnceCell::new(),
            sql_filters: OnceCell::new(),
            sql_calls: OnceCell::new(),
        }
    }

    /// The commands that the fact `unchecked` wants to have passed.
    pub fn checks(&self) -> &[String] {
        self.checks
            .get_or_init(|| self.tables.splice(&self.tables.list("checks")))
    }

    /// The checks of a project that names none, and whose test command is not recognised.
    pub fn default_checks(&self) -> &[String] {
        self.default_checks
            .get_or_init(|| self.tables.list("default-checks"))
    }

    /// The project's test command. `read` gives the text of a file, by its path from the root.
    pub fn test_command(&self, read: &dyn Fn(&str) -> Option<String>) -> Option<&str> {
        let found = self
            .test_commands()
            .iter()
            .find(|test| read(&test.file).is_some_and(|text| test.fits(&text)))?;
        Some(&found.command)
    }

    /// Every command that [`Self::test_command`] could give.
    pub fn possible_test_commands(&self) -> impl Iterator<Item = &String> {
        self.test_commands().iter().map(|test| &test.command)
    }

    fn test_commands(&self) -> &[TestCommand] {
        self.test_commands.get_or_init(|| {
            let items = self.tables.list("test-commands");
            let commands = items.iter().filter_map(|item| TestCommand::parse(item));
            commands.collect()
        })
    }

    /// The paths that only an exception which names them can cover.
    pub fn vital(&self) -> &[String] {
        self.vital.get_or_init(|| self.tables.splice(&[VITAL]))
    }

    /// The paths that are not worth keeping, unless git tracks them.
    pub fn scratch(&self) -> &FileGlobs {
        self.scratch.get_or_init(|| {
            // These are paths as in a pattern, where `out` is only the one at the root.
            let from_root = |item: &String| match item.starts_with(['/', '~', '$', '!'])
                || item.contains('/')
            {
                true => item.clone(),
                false => format!("./{item}"),
            };
            FileGlobs::new(self.tables.splice(&["@scratch"]).iter().map(from_root))
        })
    }

    /// What the journal never stores.
    pub fn redact(&self) -> &[LazyRegex] {
        self.redact.get_or_init(|| {
            let sources = self.tables.splice(&["@redact"]);
            sources.into_iter().map(LazyRegex::new).collect()
        })
    }

    /// The programs that store their input, which the journal takes for a file's contents.
    pub fn input_writers(&self) -> &[String] {
        self.input_writers
            .get_or_init(|| self.tables.list("input-writers"))
    }

    /// The commands with which `init` and `doctor` show a refusal.
    pub fn probes(&self) -> &[String] {
        self.probes.get_or_init(|| self.tables.list("probes"))
    }

    /// The commands with which a broken rulebook may be looked at and edited.
    pub fn mending_commands(&self) -> &[LazyPattern] {
        self.mending_commands.get_or_init(|| {
            let patterns = self.tables.list("mending-commands");
            patterns.into_iter().map(LazyPattern::new).collect()
        })
    }

    /// The commands that take SQL, though no grammar may say where.
    pub fn sql_clients(&self) -> &[LazyPattern] {
        self.sql_clients.get_or_init(|| self.patterns(SQL_CLIENTS))
    }

    /// The commands whose words name what they leave out of their output.
    pub fn sql_filters(&self) -> &[LazyPattern] {
        self.sql_filters
            .get_or_init(|| self.patterns("@sql-filters"))
    }

    /// The functions of inline code whose first argument is SQL.
    pub fn sql_calls(&self) -> &TextGlobs {
        self.sql_calls
            .get_or_init(|| TextGlobs::new(self.tables.splice(&["@sql-calls"])))
    }

    fn patterns(&self, list: &str) -> Vec<LazyPattern> {
        let patterns = self.tables.splice(&[list]);
        patterns.into_iter().map(LazyPattern::new).collect()
    }

    /// The tools that `lint` knows although they have no `[tool]` table.
    pub fn other_tools(&self) -> &[String] {
        self.other_tools
            .get_or_init(|| self.tables.list("other-tools"))
    }
}

/// An item of `test-commands`, such as `npm test | package.json | "test" | !no test specified`.
struct TestCommand {
    command: String,
    file: String,
    /// What the file must hold.
    present: Vec<String>,
    /// What it must not hold.
    absent: Vec<String>,
}

impl TestCommand {
    fn parse(item: &str) -> Option<Self> {
        let mut parts = item.split(" | ");
        let mut test = Self {
            command: parts.next()?.to_owned(),
            file: parts.next()?.to_owned(),
            present: Vec::new(),
            absent: Vec::new(),
        };
        for text in parts {
            match text.strip_prefix('!') {
                Some(text) => test.absent.push(text.to_owned()),
                None => test.present.push(text.to_owned()),
            }
        }
        Some(test)
    }

    fn fits(&self, text: &str) -> bool {
        // So that "\ntest:" also finds a target on the first line.
        let text = format!("\n{text}");
        self.present.iter().all(|part| text.contains(part))
            && !self.absent.iter().any(|part| text.contains(part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_test_command_whose_file_fits_is_the_projects() {
        let list = r#"list.test-commands = ["a | f | \ntest: | !todo", "b | f"]"#;
        let settings = Settings::new(Rc::new(Tables::of(list)));
        for (text, expected) in [
            (Some("test: x"), Some("a")),
            (Some("test: todo"), Some("b")),
            (None, None),
        ] {
            assert_eq!(settings.test_command(&|_| text.map(String::from)), expected);
        }
    }
}
