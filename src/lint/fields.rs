//! Fields of a tool's input that a rule names, and that may not be there.

use super::linter::{Entry, Linter};

use crate::rulebook::compiled::{FactName, ToolGlobs};
use crate::rulebook::written::items;
use crate::rulebook::{Code, Fault, Rule, Span, tool_key};
use crate::text::{glob, nearest, suggest};

/// The top-level fields that a rule's calls are known to have.
struct Known {
    names: Vec<String>,
    /// They have no others. Of an MCP tool, that is never known.
    is_complete: bool,
}

pub fn check_entry(linter: &mut Linter, Entry { rule, keys, span }: &Entry) {
    // An example shows that the field is meant.
    if rule.written().examples.is_some() {
        return;
    }
    if rule.written().searches_options() {
        return check_options(linter, rule, items(&keys.field), span);
    }
    let tables = &linter.book.tables;
    let mut paths = Vec::new();
    for item in items(&keys.field) {
        let span = span.at("field").at(item);
        for path in tables.spell_out(&[item]) {
            paths.push((path, span.clone()));
        }
    }
    for (key, conditions) in [("when", &keys.when), ("unless", &keys.unless)] {
        for (name, _) in conditions.iter().flatten() {
            if let FactName::Input(path) = FactName::parse(name) {
                paths.push((path.replace('.', "/"), span.at(key).at(name)));
            }
        }
    }
    for (path, span) in paths {
        if let Some(fault) = Known::of(rule, linter).fault(path.trim_start_matches('!')) {
            linter.report(&span, fault);
        }
    }
}

/// The options that a `field` names must take a value, in some command of the rule.
fn check_options(linter: &mut Linter, rule: &Rule, options: &[String], span: &Span) {
    let tables = &linter.book.tables;
    let patterns = rule.compiled(tables).patterns().iter();
    let variants = patterns.flat_map(|pattern| pattern.variants(tables));
    let grammars = Vec::from_iter(variants.map(|pattern| &pattern.arguments.grammar));
    let names = Vec::from_iter(
        grammars
            .iter()
            .flat_map(|grammar| grammar.options_with_value()),
    );
    // Of a program without a grammar, any option may take the next word.
    if names.is_empty() {
        return;
    }
    for option in options.iter().filter(|option| option.starts_with('-')) {
        if !names.contains(&option.as_str()) {
            let help = suggest(option, names.iter().copied(), "check its name");
            let message =
                format!("this command is not known to have an option `{option}` with a value");
            let fault = unknown_field(message, &help);
            linter.report(&span.at("field").at(option), fault);
        }
    }
}

impl Known {
    fn of(rule: &Rule, linter: &Linter) -> Self {
        if !rule.written().events().any(|event| event.has_tool()) {
            return Self {
                names: FactName::built_in().map(str::to_owned).collect(),
                is_complete: false,
            };
        }
        let tables = &linter.book.tables;
        let listed = tables.list("tool-fields");
        if let Some(globs) = &rule.compiled(tables).tools
            && globs.included().next().is_some()
            && globs
                .included()
                .all(|key| !fields_of(key, &listed).is_empty())
        {
            return Self::of_listed_tools(globs, &listed, linter);
        }
        let published = tables.spell_out(&["@published-text"]);
        let of_tools = listed.iter().flat_map(|item| item.split(' ').skip(1));
        let of_services = published.iter().map(|path| top(path));
        Self {
            names: of_tools.chain(of_services).map(str::to_owned).collect(),
            is_complete: false,
        }
    }

    /// A rule on `Bash` also holds for the other shell tools, so their fields count too.
    fn of_listed_tools(globs: &ToolGlobs, listed: &[String], linter: &Linter) -> Self {
        let mut names = Vec::new();
        for key in globs.included() {
            names.extend(fields_of(key, listed));
        }
        for described in linter.tools.matching(globs) {
            if described.is_shell() {
                names.extend(described.keys.iter().flat_map(|key| fields_of(key, listed)));
                names.extend(described.tool.command.iter().cloned());
            }
        }
        Self {
            names,
            is_complete: true,
        }
    }

    fn fault(&self, path: &str) -> Option<Fault> {
        let wanted = top(path).to_lowercase();
        let names = || self.names.iter().map(String::as_str);
        if names().any(|name| glob::matches(&wanted, &name.to_lowercase())) {
            return None;
        }
        let help = if wanted.contains('.') || wanted == "tool_input" {
            "a path starts inside the tool's input, and has `/` between its keys".to_owned()
        } else if self.is_complete || is_typo(&wanted, nearest(&wanted, names())?) {
            suggest(&wanted, names(), "check its name in the tool's input")
        } else {
            return None;
        };
        let message = format!("no such call is known to have the field `{}`", top(path));
        Some(unknown_field(message, &help))
    }
}

/// `listed` has items such as `Write file_path content`.
fn fields_of(key: &str, listed: &[String]) -> Vec<String> {
    let mut fields = Vec::new();
    for (tool, names) in listed.iter().filter_map(|item| item.split_once(' ')) {
        if tool_key(tool) == key {
            fields.extend(names.split(' ').map(str::to_owned));
        }
    }
    fields
}

fn unknown_field(message: String, help: &str) -> Fault {
    let help = format!("{help} (if it is right, show that with a `match` example)");
    Fault::new(Code::UnknownField, message, help)
}

fn top(path: &str) -> &str {
    path.split('/').next().unwrap_or(path)
}

/// `bdy` is a typo for `body`. `comments` may be a field of its own.
fn is_typo(typed: &str, known: &str) -> bool {
    let known = known.to_lowercase();
    strsim::osa_distance(typed, &known) == 1 && typed.strip_suffix('s') != Some(known.as_str())
}
