//! Whether the tools that a rule names can do what its other keys speak of.

use crate::rulebook::compiled::ToolGlobs;
use crate::rulebook::written::Tool;
use crate::rulebook::{Code, Fault, Rule, Tables, tool_key};
use crate::text::glob;

/// One tool, as a call of it would be read.
pub struct Described {
    /// The names of the tables that describe it, as tool keys.
    pub keys: Vec<String>,
    pub tool: Tool,
}

/// The tools with a `[tool]` table that `globs` can match.
pub fn described(globs: &ToolGlobs, tables: &Tables) -> Vec<Described> {
    let mut found = Vec::new();
    let names = tables.tool_names().map(tool_key);
    for name in names.chain(globs.included().cloned()) {
        let (mut keys, mut tool) = (Vec::new(), Tool::default());
        for table in tables.tools(std::slice::from_ref(&name)) {
            keys.push(table.key);
            tool.extend(table.tool);
        }
        // `mcp__*__run` and `mcp__box__*` may well name the same tool.
        let may_overlap =
            glob::has_wildcard(&name) && globs.included().any(|one| glob::has_wildcard(one));
        let shell = (!tool.command.is_empty()).then(|| "bash".to_owned());
        let all_names = Vec::from_iter(keys.iter().cloned().chain(shell).chain([name]));
        if !keys.is_empty() && (may_overlap || globs.matches_one_of(&all_names)) {
            found.push(Described { keys, tool });
        }
    }
    found
}

/// Whether the rule is tried on shell commands.
pub fn takes_shell(rule: &Rule, tables: &Tables) -> bool {
    let globs = rule.compiled(tables).tools.as_ref();
    globs.is_none_or(|globs| {
        let tools = described(globs, tables);
        tools.iter().any(|one| !one.tool.command.is_empty())
    })
}

pub fn mismatch(rule: &Rule, tables: &Tables) -> Option<Fault> {
    let compiled = rule.compiled(tables);
    let globs = compiled.tools.as_ref()?;
    if takes_shell(rule, tables) {
        return None;
    }
    let keys = rule.written();
    if keys.statement.is_some() && keys.command.is_none() && !keys.needs_inline_code() {
        let sends_sql = described(globs, tables)
            .iter()
            .any(|one| !one.tool.sql.is_empty());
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
    let tools = described(globs, tables);
    let (mode, _) = rule.written().file_globs().find(|(wanted, _)| {
        !tools.iter().any(|Described { tool, .. }| {
            let mut fields = tool.file_fields().into_iter();
            fields.any(|(mode, fields)| wanted.includes(mode) && !fields.is_empty())
                || (wanted.is_write() && !tool.patch.is_empty())
        })
    })?;
    let key = mode.key();
    Some(Fault::new(
        Code::NeverMatches,
        format!("this tool is not known to name a file for `{key}` to match"),
        format!("leave out `tool`, or name the file's field as `{key}` under `[tool.NAME]`"),
    ))
}
