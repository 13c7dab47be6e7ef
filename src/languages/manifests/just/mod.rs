//! The recipes that just would run, with those that they depend on.

mod justfile;
mod modules;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::limit::MOST_EXPANDED_BYTES;
use super::recipe::{ExpandedRecipe, Line, Shells};
use super::{Limit, MOST_TASKS, Request, Task};
use justfile::{Call, Recipe, unquoted};
use modules::{Module, Modules, SEPARATOR};

pub const NAMES: [&str; 4] = ["justfile", "Justfile", ".justfile", "JUSTFILE"];
/// A value that only just could work out becomes a shell variable that is never set.
const UNKNOWN: &str = "${JUST_EXPRESSION}";

/// What the expressions of one recipe can name.
struct Scope<'a> {
    module: &'a Module,
    parameters: BTreeMap<&'a str, String>,
}

pub fn tasks(request: &Request) -> Vec<Task> {
    let mut words = words(request);
    let mut assignments = Vec::new();
    while let Some((name, value)) = words.front().and_then(|word| word.split_once('=')) {
        assignments.push((name, value));
        words.pop_front();
    }
    // `just api/test` is `cd api && just test`.
    let mut folder = request.command.folder.clone();
    if let Some((start, name)) = words.front().and_then(|word| word.rsplit_once('/')) {
        folder = folder.join(&format!("{start}/"));
        words.pop_front();
        if !name.is_empty() {
            words.push_front(name);
        }
    }
    let Some((file, text)) = request.find_file(folder.ancestors(), &NAMES) else {
        return Vec::new();
    };
    let mut modules = Modules::read(file.clone(), text, request.disk);
    for (name, value) in assignments {
        modules.assign(name, value);
    }
    let mut plan = Plan {
        modules: &modules,
        tasks: Vec::new(),
        bytes: 0,
    };
    if let Err(limit) = plan.add_calls(calls(words, &modules)) {
        request.disk.leave_out(&file, limit);
    }
    plan.tasks
}

/// From the first operand on. Options after that are arguments too.
fn words<'a>(request: &'a Request) -> VecDeque<&'a str> {
    let Some(first) = request.words.first() else {
        return VecDeque::new();
    };
    let later = request.words_after(first).iter().map(|word| &word.text);
    [first]
        .into_iter()
        .chain(later)
        .map(String::as_str)
        .collect()
}

/// The calls in `just reset a seed`. Each recipe takes as many of the words after it as it has
/// parameters.
fn calls(words: VecDeque<&str>, modules: &Modules) -> VecDeque<Call> {
    let (mut calls, mut words) = (VecDeque::new(), words.into_iter());
    while let Some(name) = next_name(&mut words, modules) {
        let mut arguments = Vec::new();
        if let Some((_, _, recipe)) = modules.recipe(&name) {
            for parameter in &recipe.parameters {
                let taken = words.by_ref().take(parameter.most_arguments);
                arguments.extend(taken.map(str::to_owned));
            }
        }
        calls.push_back(Call {
            recipe: name,
            arguments,
        });
        if words.len() == 0 {
            break;
        }
    }
    calls
}

/// `db drop` is `db::drop`. Where the words end before a recipe is named, it is the module's first.
fn next_name<'a>(words: &mut impl Iterator<Item = &'a str>, modules: &Modules) -> Option<String> {
    let mut module = modules.with_prefix("")?;
    for word in words {
        let name = [&module.prefix, word].concat();
        match modules.with_prefix(&[&name, SEPARATOR].concat()) {
            Some(inner) => module = inner,
            None => return Some(name),
        }
    }
    Some(module.prefix.clone() + module.justfile.first_recipe.as_ref()?)
}

/// The way from the calls through their dependencies.
struct Plan<'a> {
    modules: &'a Modules,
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
            let Some((module, name, recipe)) = self.modules.recipe(&call.recipe) else {
                continue;
            };
            let full_name = [&module.prefix, name].concat();
            if !seen.insert((full_name.clone(), call.arguments.clone())) {
                continue;
            }
            let scope = self.bind(module, recipe, &call.arguments)?;
            for dependency in &recipe.dependencies {
                self.spend(size_of::<Call>() + module.prefix.len())?;
                let written = dependency.arguments.iter();
                let arguments = written.map(|argument| self.value(argument, &scope));
                waiting.push_back(Call {
                    recipe: module.prefix.clone() + &dependency.recipe,
                    arguments: arguments.collect::<Result<_, _>>()?,
                });
            }
            self.add_recipe(&full_name, recipe, &scope)?;
        }
        Ok(())
    }

    fn add_recipe(&mut self, name: &str, recipe: &Recipe, scope: &Scope) -> Result<(), Limit> {
        let mut lines = Vec::new();
        for line in &recipe.body {
            lines.push(Line {
                number: line.number,
                text: self.filled(&line.text, scope)?,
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
            folder: &scope.module.folder,
            lines,
        };
        for mut task in expanded.into_tasks(shells) {
            task.script = task.script.trim_start_matches(['@', '-']).to_owned();
            self.tasks.push(task);
        }
        Ok(())
    }

    fn bind(
        &mut self,
        module: &'a Module,
        recipe: &'a Recipe,
        arguments: &[String],
    ) -> Result<Scope<'a>, Limit> {
        let mut scope = Scope {
            module,
            parameters: BTreeMap::new(),
        };
        let mut rest = arguments.iter().map(String::as_str);
        for parameter in &recipe.parameters {
            let given = Vec::from_iter(rest.by_ref().take(parameter.most_arguments));
            let value = match &parameter.default {
                Some(default) if given.is_empty() => self.value(default, &scope)?,
                _ => given.join(" "),
            };
            scope.parameters.insert(&parameter.name, value);
        }
        Ok(scope)
    }

    /// That of a parameter, a variable or a string.
    fn value(&mut self, expression: &str, scope: &Scope) -> Result<String, Limit> {
        let expression = expression.trim();
        let variable = scope.module.justfile.variables.get(expression);
        let value = match scope.parameters.get(expression) {
            Some(value) => value,
            None => unquoted(variable.map_or(expression, String::as_str)).unwrap_or(UNKNOWN),
        };
        self.spend(value.len())?;
        Ok(value.to_owned())
    }

    /// `line` with the value of each `{{ … }}` in its place.
    fn filled(&mut self, line: &str, scope: &Scope) -> Result<String, Limit> {
        self.spend(line.len())?;
        let (mut filled, mut rest) = (String::new(), line);
        while let Some((before, after)) = rest.split_once("{{")
            && let Some((expression, after)) = after.split_once("}}")
        {
            filled.push_str(before);
            filled.push_str(&self.value(expression, scope)?);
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

    #[test]
    fn a_recipe_is_found_in_a_module_and_in_another_folder() {
        let top = "mod db\nmod? gone\nmod o 'db/x'\nalias d := db::drop\nv := 'top'\n\
            top: (db::drop 'z')\n  top {{v}}\nmod a:\n  not a module";
        let db = "mod x\nv := 'own'\nfirst:\n  first {{v}}\ndrop a='1':\n  drop {{a}}";
        let files = [
            ("justfile", top),
            ("db/mod.just", db),
            ("db/x/justfile", "y:\n  y"),
        ];
        for (words, expected) in [
            ("db", &["first own"][..]),
            ("db drop 2 top", &["drop 2", "top top", "drop z"]),
            ("db::drop 2", &["drop 2"]),
            ("d 3", &["drop 3"]),
            ("db x y", &["y"]),
            ("db x", &["y"]),
            ("o", &["y"]),
            ("v=1 db", &["first own"]),
            ("db::v=1 db", &["first 1"]),
            ("db/x/", &["y"]),
            ("db/x/y", &["y"]),
            ("mod 1", &["not a module"]),
            ("gone", &[]),
        ] {
            let found = scripts(&format!("just {words}"), &files);
            assert_eq!(found, expected, "{words}");
        }
    }

    #[test]
    fn a_module_that_names_its_own_file_comes_to_an_end() {
        let files = [("justfile", "mod a 'justfile'\nmod b 'justfile'\nx:\n  x")];
        assert_eq!(scripts("just x", &files), ["x"]);
    }
}
