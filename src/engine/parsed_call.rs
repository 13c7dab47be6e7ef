//! A call as one rulebook reads it: which tool it is, what it runs, and which files it touches.

use serde_json::Value;

use super::call::{Call, Place};
use super::input;
use super::routes::inner::Inner;
use crate::languages::script_files::{lines_before_error, windows_dialect};
use crate::languages::{
    Access, Analysis, Command, Mode, Start, analyse, analyse_either, effects, patch,
};
use crate::rulebook::event::Event;
use crate::rulebook::program::Dialect;
use crate::rulebook::written::Tool;
use crate::rulebook::{Features, Tables, tool_key};
use crate::text::path::FullPath;

pub struct ParsedCall<'a> {
    /// Every name by which a rule's `tool` may know it, as [`tool_key`]s.
    pub tool_keys: Vec<String>,
    pub script: Option<&'a str>,
    /// The SQL in the tool's input.
    pub sql: Vec<&'a str>,
    /// The script's commands and files, and also the files of a file tool.
    pub analysis: Analysis,
    /// Where the call starts.
    pub folder: FullPath,
    /// The sum of the `[tool]` tables that describe it.
    tool: Tool,
    in_background: bool,
}

impl<'a> ParsedCall<'a> {
    pub fn new(call: &'a Call, place: &Place, tables: &Tables) -> Self {
        let mut tool_keys: Vec<_> = call.tools.iter().map(|name| tool_key(name)).collect();
        let mut tool = Tool::default();
        for table in tables.tools(&tool_keys) {
            tool_keys.push(table.key);
            tool.extend(table.tool);
        }
        let mut command_fields = tool.command.iter();
        let script = command_fields.find_map(|field| input::at(&call.input, field)?.as_str());
        if script.is_some() {
            // In a rule, `Bash` means every tool that runs a shell command.
            tool_keys.push("bash".to_owned());
        }

        let mut folder = place.working_folder(call.folder.as_deref());
        if let Some(chosen) = strings_in(call, &tool.chdir).first() {
            folder = folder.join(chosen);
        }
        let reader = ScriptReader {
            place,
            tables,
            dialect: match tool.dialect {
                None if call.shell_varies && folder.is_on_windows() => None,
                dialect => Some(dialect.unwrap_or_default()),
            },
        };
        let mut analysis = match script {
            None => Analysis::default(),
            Some(script) if call.folder_follows => reader.read_ending_in(script, &folder),
            Some(script) => reader.read(script, &folder),
        };
        // A file tool that has failed has touched nothing.
        if call.event != Event::PostToolUseFailure {
            for (file, mode) in named_files(call, &tool) {
                analysis.files.push(access(file, mode, &folder, place));
            }
        }
        Self {
            tool_keys,
            script,
            sql: strings_in(call, &tool.sql),
            analysis,
            folder,
            tool,
            in_background: call.in_background
                || call.input.get("run_in_background") == Some(&Value::Bool(true)),
        }
    }

    /// What another script runs from a file, as a shell call of its own.
    pub fn inside(
        inner: &'a Inner,
        caller: Option<&Command>,
        place: &Place,
        tables: &Tables,
    ) -> Self {
        let script = inner.interpreter.as_ref().unwrap_or(&inner.text);
        let start = Start {
            file: inner.file.as_ref(),
            positional: Some(&inner.positional),
            input: inner.interpreter.as_ref().map(|_| inner.text.as_str()),
            elsewhere: caller.is_some_and(|command| command.elsewhere),
            is_sourced: caller.is_some_and(|command| matches!(&*command.program, "source" | ".")),
            ..Start::new(&inner.folder, place.home.as_ref())
        };
        let mut analysis = analyse(script, &start, tables);
        let file = inner.file.as_ref();
        let is_bash = file.is_none_or(|file| windows_dialect(file.as_str()).is_none());
        let mut problems = analysis.problem.iter();
        if is_bash
            && inner.interpreter.is_none()
            && problems.any(|problem| problem.is_syntax_error())
            && let Some(before) = lines_before_error(script)
        {
            analysis = analyse(before, &start, tables);
        }
        Self {
            tool_keys: vec!["bash".to_owned()],
            script: Some(script),
            analysis,
            folder: inner.folder.clone(),
            tool: Tool::default(),
            sql: Vec::new(),
            in_background: false,
        }
    }

    pub fn tool(&self) -> &Tool {
        &self.tool
    }

    /// Whether the tool needs a command, and the call has none.
    pub fn lacks_command(&self) -> bool {
        self.script.is_none() && !self.tool.command.is_empty() && !self.tool.detaches
    }

    pub fn only_reads(&self) -> bool {
        let tool = &self.tool;
        let mut fields = tool.file_fields().into_iter();
        fields.all(|(mode, fields)| fields.is_empty() == mode.is_write())
            && tool.command.is_empty()
            && tool.patch.is_empty()
    }

    /// Whether the call's result says nothing about how its command ended.
    pub fn is_detached(&self) -> bool {
        self.tool.detaches || self.in_background
    }

    pub fn has_access(&self, mode: Mode) -> bool {
        self.analysis
            .files
            .iter()
            .any(|file| mode.includes(file.mode))
    }

    pub fn features(&self, tables: &Tables) -> Features {
        let analysis = &self.analysis;
        let is_mcp = self.tool_keys.iter().any(|key| key.starts_with("mcp"));
        Features {
            writes: self.has_access(Mode::Write),
            reads: self.has_access(Mode::Read),
            destroys: effects::may_destroy(analysis),
            is_inside: false,
            calls: analysis.commands.iter().any(|one| !one.calls.is_empty()),
            // That takes the rulebook's patterns, so `candidates` finds it out.
            sql: false,
            unreadable: analysis.problem.is_some() || !analysis.unknown.is_empty(),
            // A file may have added any tool to a list that the index knew as all MCP.
            mcp: is_mcp || tables.files_add_to_mcp_lists(),
        }
    }
}

struct ScriptReader<'a> {
    place: &'a Place,
    tables: &'a Tables,
    /// `None` if it may be bash or PowerShell.
    dialect: Option<Dialect>,
}

impl ScriptReader<'_> {
    fn read(&self, script: &str, folder: &FullPath) -> Analysis {
        let start = Start {
            dialect: self.dialect.unwrap_or_default(),
            ..Start::new(folder, self.place.home.as_ref())
        };
        match self.dialect {
            Some(_) => analyse(script, &start, self.tables),
            None => analyse_either(script, &start, self.tables),
        }
    }

    /// After `cd src && sed -i s/a/b/ x.json`, a client may report `src` as the folder. The script
    /// then began wherever it must have in order to end there.
    fn read_ending_in(&self, script: &str, end: &FullPath) -> Analysis {
        let unmoved = self.read(script, end);
        if unmoved.ends_in.contains(end) {
            return unmoved;
        }
        let above = end.ancestors().skip(1);
        for start in above.take_while(|start| self.place.relative(start).is_some()) {
            let moved = self.read(script, &start);
            if moved.ends_in.contains(end) {
                return moved;
            }
        }
        unmoved
    }
}

fn strings_in<'a>(call: &'a Call, fields: &[String]) -> Vec<&'a str> {
    let mut strings = Vec::new();
    for field in fields {
        strings.extend(input::strings_at(&call.input, field));
    }
    strings.dedup();
    strings
}

/// The files that a file tool or a patch names.
fn named_files<'a>(call: &'a Call, tool: &Tool) -> Vec<(&'a str, Mode)> {
    let mut files = Vec::new();
    for (mode, fields) in tool.file_fields() {
        let named = strings_in(call, fields).into_iter();
        files.extend(named.map(|file| (file, mode)));
    }
    for text in strings_in(call, &tool.patch) {
        files.extend(patch::files(text));
    }
    files
}

fn access(file: &str, mode: Mode, folder: &FullPath, place: &Place) -> Access {
    let path = match (
        file.strip_prefix("~/").or(file.strip_prefix("~\\")),
        &place.home,
    ) {
        (Some(rest), Some(home)) => home.join(rest),
        (Some(rest), None) => FullPath::unknown().join(rest),
        (None, _) => folder.join(file),
    };
    Access {
        spelt: path.to_string(),
        path,
        glob: false,
        mode,
        tree: false,
        commands: 0..0,
        redirect: false,
        copy_of: None,
        background: false,
    }
}
