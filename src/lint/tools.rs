//! Whether the tools that a rule names can do what its other keys speak of.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::rulebook::compiled::ToolGlobs;
use crate::rulebook::program::Mode;
use crate::rulebook::written::Tool;
use crate::rulebook::{Code, Fault, Rule, Tables, tool_key};
use crate::text::glob;

/// One tool, as a call of it would be read.
pub struct Described {
    /// Its name as a tool key. It may be a glob, such as `mcp__*__run`.
    name: String,
    /// The names of the tables that describe it, as tool keys.
    pub keys: Vec<String>,
    pub tool: Tool,
}

impl Described {
    /// There is none for a tool without a `[tool]` table.
    fn of(name: String, tables: &Tables) -> Option<Rc<Self>> {
        let (mut keys, mut tool) = (Vec::new(), Tool::default());
        for table in tables.tools(std::slice::from_ref(&name)) {
            keys.push(table.key);
            tool.extend(table.tool);
        }
        (!keys.is_empty()).then(|| Rc::new(Self { name, keys, tool }))
    }

    pub fn is_shell(&self) -> bool {
        !self.tool.command.is_empty()
    }

    fn may_be_named_by(&self, globs: &ToolGlobs) -> bool {
        // `mcp__*__run` and `mcp__box__*` may well name the same tool.
        if glob::has_wildcard(&self.name) && globs.included().any(|one| glob::has_wildcard(one)) {
            return true;
        }
        let mut names = self.keys.clone();
        names.extend(self.is_shell().then(|| "bash".to_owned()));
        names.push(self.name.clone());
        globs.matches_one_of(&names)
    }

    fn names_a_file_for(&self, wanted: Mode) -> bool {
        let mut fields = self.tool.file_fields().into_iter();
        fields.any(|(mode, fields)| wanted.includes(mode) && !fields.is_empty())
            || (wanted.is_write() && !self.tool.patch.is_empty())
    }
}

/// The tools that one rulebook describes.
pub struct Tools<'a> {
    tables: &'a Tables,
    /// Looking them all up takes milliseconds, so it is not done again for each rule.
    all: OnceCell<Vec<Rc<Described>>>,
}

impl<'a> Tools<'a> {
    pub fn new(tables: &'a Tables) -> Self {
        let all = OnceCell::new();
        Self { tables, all }
    }

    /// Those that `globs` can match.
    pub fn matching(&self, globs: &ToolGlobs) -> Vec<Rc<Described>> {
        let describe = |name| Described::of(name, self.tables);
        let all = self.all.get_or_init(|| {
            let names = self.tables.tool_names().map(tool_key);
            names.filter_map(describe).collect()
        });
        // `mcp__box__run` has no table of its own, and may fit that of `mcp__*__run`.
        let named = globs.included().cloned().filter_map(describe);
        let tools = all.iter().cloned().chain(named);
        tools.filter(|tool| tool.may_be_named_by(globs)).collect()
    }

    /// Whether `rule` is tried on shell commands.
    pub fn include_a_shell(&self, rule: &Rule) -> bool {
        let globs = rule.compiled(self.tables).tools.as_ref();
        globs.is_none_or(|globs| self.matching(globs).iter().any(|tool| tool.is_shell()))
    }

    /// The fault of a rule such as `{ tool = "Read", command = "cat" }`.
    pub fn mismatch(&self, rule: &Rule) -> Option<Fault> {
        let compiled = rule.compiled(self.tables);
        let tools = self.matching(compiled.tools.as_ref()?);
        if tools.iter().any(|tool| tool.is_shell()) {
            return None;
        }
        let keys = rule.written();
        if keys.statement.is_some() && keys.command.is_none() && !keys.needs_inline_code() {
            let sends_sql = tools.iter().any(|one| !one.tool.sql.is_empty());
            return (!sends_sql).then(|| {
                Fault::new(
                    Code::NeverMatches,
                    "this tool is not known to take SQL for `statement` to match",
                    "name the field that holds it as `sql` under `[tool.NAME]`",
                )
            });
        }
        if compiled.command_scope().is_some() {
            return Some(Fault::new(
                Code::NeverMatches,
                "this tool runs no command for `command` or `calls` to match",
                "for a file tool, use `writes`; if it does run one, name that field as `command` under `[tool.NAME]`",
            ));
        }
        let mut modes = keys.file_globs().map(|(mode, _)| mode);
        let mode = modes.find(|mode| !tools.iter().any(|tool| tool.names_a_file_for(*mode)))?;
        let key = mode.key();
        Some(Fault::new(
            Code::NeverMatches,
            format!("this tool is not known to name a file for `{key}` to match"),
            format!("leave out `tool`, or name the file's field as `{key}` under `[tool.NAME]`"),
        ))
    }
}
