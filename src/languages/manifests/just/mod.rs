//! The recipes that just would run, with those that they depend on.

mod justfile;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::limit::MOST_EXPANDED_BYTES;
use super::recipe::{ExpandedRecipe, Line, Shells};
use super::{Disk, Limit, MOST_FILES, MOST_TASKS, Request, Task};
use crate::text::path::FullPath;
use justfile::{Call, Justfile, Recipe, unquoted};

pub const NAMES: [&str; 4] = ["justfile", "Justfile", ".justfile", "JUSTFILE"];
/// A value that only just could work out becomes a shell variable that is never set.
const UNKNOWN: &str = "${JUST_EXPRESSION}";

/// The value of each of a recipe's parameters.
type Parameters<'a> = BTreeMap<&'a str, String>;

pub fn tasks(request: &Request) -> Vec<Task> {
    let Some((file, text)) = request.find_file(request.command.folder.ancestors(), &NAMES) else {
        return Vec::new();
    };
    let mut justfile = read_with_imports(&file, &text, request.disk);
    let calls = calls(request, &mut justfile);
    let mut plan = Plan {
        justfile: &justfile,
        folder: file.parent(),
        tasks: Vec::new(),
        bytes: 0,
    };
    if let Err(limit) = plan.add_calls(calls) {
        request.disk.leave_out(&file, limit);
    }
    plan.tasks
}

fn read_with_imports(file: &FullPath, text: &str, disk: &dyn Disk) -> Justfile {
    let mut justfile = Justfile::default();
    justfile.read(file, text);
    let mut seen = BTreeSet::from([file.clone()]);
    while let Some(import) = justfile.imports.pop() {
        if seen.len() > MOST_FILES {
            disk.leave_out(&import, Limit::Files);
            break;
        }
        if seen.insert(import.clone())
            && let Some(text) = disk.read(&import)
        {
            justfile.read(&import, &text);
        }
    }
    justfile
}

/// The calls in `just db=shop reset a seed`. Each recipe takes as many of the words after it as it
/// has parameters. The assignments go into `justfile`.
fn calls(request: &Request, justfile: &mut Justfile) -> VecDeque<Call> {
    let mut words = Vec::new();
    if let Some(first) = request.words.first() {
        // Options after the first recipe's name are arguments too.
        words.push(first);
        words.extend(request.words_after(first).iter().map(|word| &word.text));
    }
    let mut words = words.into_iter().peekable();
    while let Some((name, value)) = words.peek().and_then(|word| word.split_once('=')) {
        justfile
            .variables
            .insert(name.to_owned(), format!("'{value}'"));
        words.next();
    }
    let mut calls = VecDeque::new();
    while let Some(name) = words.next() {
        let name = justfile.aliases.get(name).unwrap_or(name);
        let mut arguments = Vec::new();
        if let Some(recipe) = justfile.recipes.get(name) {
            for parameter in &recipe.parameters {
                arguments.extend(words.by_ref().take(parameter.most_arguments).cloned());
            }
        }
        calls.push_back(Call {
            recipe: name.clone(),
            arguments,
        });
    }
    if calls.is_empty()
        && let Some(first) = &justfile.first_recipe
    {
        calls.push_back(Call {
            recipe: first.clone(),
            arguments: Vec::new(),
        });
    }
    calls
}

/// The way from the calls through their dependencies.
struct Plan<'a> {
    justfile: &'a Justfile,
    folder: FullPath,
    tasks: Vec<Task>,
    /// How much text has been made so far.
    bytes: usize,
}

impl<'a> Plan<'a> {
    fn add_calls(&mut self, mut waiting: VecDeque<Call>) -> Result<(), Limit> {
        let mut seen = BTreeSet::new();
        while let Some(call) = waiting.pop_front() {
            if seen.len() > MOST_TASKS || self.tasks.len() >= MOST_TASKS {
                return Err(Limit::Tasks);
            }
            let Some(recipe) = self.justfile.recipes.get(&call.recipe) else {
                continue;
            };
            if !seen.insert(call.clone()) {
                continue;
            }
            let parameters = self.bind(recipe, &call.arguments)?;
            for dependency in &recipe.dependencies {
                self.spend(size_of::<Call>())?;
                let written = dependency.arguments.iter();
                let arguments = written.map(|argument| self.value(argument, &parameters));
                waiting.push_back(Call {
                    recipe: dependency.recipe.clone(),
                    arguments: arguments.collect::<Result<_, _>>()?,
                });
            }
            self.add_recipe(&call.recipe, recipe, &parameters)?;
        }
        Ok(())
    }

    fn add_recipe(
        &mut self,
        name: &str,
        recipe: &Recipe,
        parameters: &Parameters,
    ) -> Result<(), Limit> {
        let mut lines = Vec::new();
        for line in &recipe.body {
            lines.push(Line {
                number: line.number,
                text: self.filled(&line.text, parameters)?,
            });
        }
        // A recipe that starts like a script file is run as one.
        let shells = match lines.first() {
            Some(first) if first.text.starts_with("#!") => Shells::OneForAll,
            _ => Shells::OneForEachLine,
        };
        let expanded = ExpandedRecipe {
            name,
            file: &recipe.file,
            folder: &self.folder,
            lines,
        };
        for mut task in expanded.into_tasks(shells) {
            task.script = task.script.trim_start_matches(['@', '-']).to_owned();
            self.tasks.push(task);
        }
        Ok(())
    }

    fn bind(&mut self, recipe: &'a Recipe, arguments: &[String]) -> Result<Parameters<'a>, Limit> {
        let (mut values, mut rest) = (Parameters::new(), arguments.iter().map(String::as_str));
        for parameter in &recipe.parameters {
            let given = Vec::from_iter(rest.by_ref().take(parameter.most_arguments));
            let value = match &parameter.default {
                Some(default) if given.is_empty() => self.value(default, &values)?,
                _ => given.join(" "),
            };
            values.insert(&parameter.name, value);
        }
        Ok(values)
    }

    /// That of a parameter, a variable or a string.
    fn value(&mut self, expression: &str, parameters: &Parameters) -> Result<String, Limit> {
        let expression = expression.trim();
        let variable = self.justfile.variables.get(expression);
        let value = match parameters.get(expression) {
            Some(value) => value,
            None => unquoted(variable.map_or(expression, String::as_str)).unwrap_or(UNKNOWN),
        };
        self.spend(value.len())?;
        Ok(value.to_owned())
    }

    /// `line` with the value of each `{{ … }}` in its place.
    fn filled(&mut self, line: &str, parameters: &Parameters) -> Result<String, Limit> {
        self.spend(line.len())?;
        let (mut filled, mut rest) = (String::new(), line);
        while let Some((before, after)) = rest.split_once("{{")
            && let Some((expression, after)) = after.split_once("}}")
        {
            filled.push_str(before);
            filled.push_str(&self.value(expression, parameters)?);
            rest = after;
        }
        Ok(filled + rest)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Limit> {
        self.bytes += bytes;
        if self.bytes > MOST_EXPANDED_BYTES {
            return Err(Limit::Expansion);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::scripts;

    const JUSTFILE: &str = "\
set shell := [\"bash\", \"-c\"]
export db := 'shop' # ours
alias r := reset

[group('a')]
first:
    @one \\
      more

reset name=db *flags: first (seed name) && first
    dropdb {{name}} {{ flags }} {{ uuid() }}

seed which:
    #!/bin/sh
    load {{which}}
";

    #[test]
    fn a_recipe_gets_its_arguments_and_comes_with_its_dependencies() {
        let of = |command| scripts(command, &[("../justfile", JUSTFILE)]);
        assert_eq!(of("just"), ["one more"]);
        let expected = [
            "dropdb shop  ${JUST_EXPRESSION}",
            "one more",
            "#!/bin/sh\nload shop",
        ];
        assert_eq!(of("just r"), expected);
        assert!(of("just db=x first reset")[1].starts_with("dropdb x"));
        assert!(of("just reset a -v c")[0].starts_with("dropdb a -v c"));
    }
}
