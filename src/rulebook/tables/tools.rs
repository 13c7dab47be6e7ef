//! The `[tool]` tables, which say what each field of a tool's input is.

use super::Tables;
use crate::rulebook::written::Tool;
use crate::text::glob;

/// One `[tool.NAME]` table.
pub struct ToolTable {
    /// NAME, as a [`tool_key`].
    pub key: String,
    pub tool: Tool,
}

/// A tool's name as it is compared: clients differ in `-` against `_`, and in letter case.
pub fn tool_key(name: &str) -> String {
    name.trim().replace('-', "_").to_lowercase()
}

/// Whether a tool's name, or a glob for one, is that of an MCP server's tool.
pub fn is_mcp(tool: &str) -> bool {
    tool.starts_with("mcp__")
}

impl Tables {
    /// The names and aliases of all tools.
    pub fn tool_names(&self) -> impl Iterator<Item = &str> {
        let built_in = self.index.tool_names().flat_map(|names| names.split(' '));
        let in_files = self.files().flat_map(|file| &file.tool);
        built_in.chain(in_files.flat_map(|(name, tool)| tool.names(name)))
    }

    /// The tables that describe the tool with one of these [keys](tool_key).
    pub fn tools(&self, keys: &[String]) -> Vec<ToolTable> {
        let mut found = self.tools_named(keys, names_tool);
        if self.files().any(|file| !file.tool.is_empty()) {
            // A file may only add an alias, as in `[tool.Bash] aliases = "sh"`. The fields of `sh`
            // are then in the other tables called `Bash`.
            let owners: Vec<_> = found.iter().map(|table| table.key.clone()).collect();
            let mut of_owners = self.tools_named(&owners, |name, key| tool_key(name) == key);
            of_owners.retain(|table| owners.contains(&table.key));
            found.append(&mut of_owners);
        }
        found
    }

    /// The tables whose name, or one of whose aliases, `fits` one of `keys`.
    fn tools_named(&self, keys: &[String], fits: fn(&str, &str) -> bool) -> Vec<ToolTable> {
        let wanted = |name: &str| keys.iter().any(|key| fits(name, key));
        // Most built-in tables are for MCP tools, and most calls are not.
        let has_mcp_key = keys.iter().any(|key| key.starts_with("mcp"));
        let is_wanted = |names: &str| {
            (has_mcp_key || !is_mcp(names)) && names.split_ascii_whitespace().any(wanted)
        };
        let mut found = Vec::new();
        for (names, tool) in self.index.tools(is_wanted) {
            let key = tool_key(names.split(' ').next().unwrap_or(names));
            found.push(ToolTable { key, tool });
        }
        for (name, tool) in self.files().flat_map(|file| &file.tool) {
            if tool.names(name).any(wanted) {
                let (key, tool) = (tool_key(name), tool.clone());
                found.push(ToolTable { key, tool });
            }
        }
        found
    }
}

/// Whether a table's name, which may be a glob, stands for the tool with this key.
fn names_tool(name: &str, key: &str) -> bool {
    name.eq_ignore_ascii_case(key)
        || (name.bytes().any(|byte| matches!(byte, b'*' | b'-'))
            && glob::matches(&tool_key(name), key))
}
