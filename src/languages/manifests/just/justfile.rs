//! Reads a justfile into recipes, aliases and variables.

use std::collections::BTreeMap;

use crate::languages::manifests::recipe::Line;
use crate::text::path::FullPath;

pub struct Recipe {
    pub file: FullPath,
    pub parameters: Vec<Parameter>,
    /// Their arguments are as written.
    pub dependencies: Vec<Call>,
    pub body: Vec<Line>,
}

impl Recipe {
    fn add_line(&mut self, number: usize, line: &str) {
        match self.body.last_mut() {
            Some(last) if last.text.ends_with('\\') => {
                last.text.pop();
                last.text.push_str(line);
            }
            _ if line.is_empty() => {}
            _ => self.body.push(Line {
                number,
                text: line.to_owned(),
            }),
        }
    }
}

pub struct Parameter {
    pub name: String,
    pub default: Option<String>,
    /// How many arguments it takes: one, or all further ones.
    pub most_arguments: usize,
}

impl Parameter {
    /// `db`, `db='shop'` or `*flags`.
    fn read(word: &str) -> Self {
        let (name, default) = word.split_once('=').unzip();
        let is_variadic = word.starts_with(['+', '*']);
        Self {
            name: name
                .unwrap_or(word)
                .trim_start_matches(['+', '*', '$'])
                .to_owned(),
            default: default.map(str::to_owned),
            most_arguments: if is_variadic { usize::MAX } else { 1 },
        }
    }
}

pub struct Call {
    pub recipe: String,
    pub arguments: Vec<String>,
}

impl Call {
    /// A dependency: `stop` or `(seed "x")`.
    fn read(word: &str) -> Option<Self> {
        let mut words = words(word.trim_matches(['(', ')'])).into_iter();
        Some(Self {
            recipe: words.next()?,
            arguments: words.collect(),
        })
    }
}

/// `mod db`, or `mod db 'tools/db.just'`.
pub struct ModuleLine {
    pub name: String,
    pub path: Option<String>,
    /// The folder of the file that has the line.
    pub declared_in: FullPath,
}

#[derive(Default)]
pub struct Justfile {
    pub recipes: BTreeMap<String, Recipe>,
    pub first_recipe: Option<String>,
    pub aliases: BTreeMap<String, String>,
    /// Each as it is written.
    pub variables: BTreeMap<String, String>,
    /// Those that are yet to be read.
    pub imports: Vec<FullPath>,
    pub modules: Vec<ModuleLine>,
}

impl Justfile {
    pub fn read(&mut self, file: &FullPath, text: &str) {
        let mut open_recipe = None;
        for (line, number) in text.lines().zip(1..) {
            if !line.is_empty() && !line.starts_with([' ', '\t']) {
                open_recipe = self.read_item(file, line);
            } else if let Some(name) = &open_recipe
                && let Some(recipe) = self.recipes.get_mut(name)
            {
                recipe.add_line(number, line.trim());
            }
        }
    }

    /// Reads a line that is not indented. Returns the name of the recipe that it starts, if any.
    fn read_item(&mut self, file: &FullPath, line: &str) -> Option<String> {
        let words = words(line);
        let words = words.iter().map(String::as_str);
        let words = Vec::from_iter(words.skip_while(|word| *word == "export"));
        match *words {
            ["alias", name, ":", "=", recipe] => {
                self.aliases.insert(name.to_owned(), recipe.to_owned());
            }
            ["import" | "import?", path] => self.imports.push(file.parent().join(unquoted(path)?)),
            ["mod" | "mod?", name, ref path @ ..] if !words.contains(&":") => {
                self.modules.push(ModuleLine {
                    name: name.to_owned(),
                    path: path.first().and_then(|path| unquoted(path)).map(From::from),
                    declared_in: file.parent(),
                });
            }
            [name, ":", "=", ref value @ ..] => {
                self.variables.insert(name.to_owned(), value.join(" "));
            }
            ["set", _, ":", "=", ..] => {}
            // An attribute, such as `[private]`.
            [first, ..] if first.starts_with('[') => {}
            _ => return self.read_header(file, &words),
        }
        None
    }

    /// `reset db='shop' *more: stop (seed "x") && start`
    fn read_header(&mut self, file: &FullPath, header: &[&str]) -> Option<String> {
        let (own, after) = header.split_at_checked(header.iter().position(|word| *word == ":")?)?;
        let (name, parameters) = own.split_first()?;
        let name = name.trim_start_matches('@').to_owned();
        let dependencies = after.iter().skip(1).filter(|word| **word != "&&");
        let recipe = Recipe {
            file: file.clone(),
            parameters: parameters
                .iter()
                .map(|word| Parameter::read(word))
                .collect(),
            dependencies: dependencies.filter_map(|word| Call::read(word)).collect(),
            body: Vec::new(),
        };
        self.first_recipe.get_or_insert_with(|| name.clone());
        self.recipes.insert(name.clone(), recipe);
        Some(name)
    }
}

/// Splits at spaces outside quotes and parentheses.
fn words(text: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), String::new());
    let mut closer = None;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match (closer, character) {
            (None, '#') => break,
            (None, ' ' | '\t') => {
                words.push(std::mem::take(&mut word));
                continue;
            }
            // `db::drop` is one name.
            (None, ':') if characters.next_if_eq(&':').is_some() => word.push(':'),
            (None, ':') => {
                words.extend([std::mem::take(&mut word), ":".to_owned()]);
                continue;
            }
            (None, '(') => closer = Some(')'),
            (None, '"' | '\'' | '`') => closer = Some(character),
            (Some(expected), _) if expected == character => closer = None,
            _ => {}
        }
        word.push(character);
    }
    words.push(word);
    words.retain(|word| !word.is_empty());
    words
}

/// The text of a string in quotes.
pub fn unquoted(text: &str) -> Option<&str> {
    let quote = text
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''))?;
    let inside = text.strip_prefix(quote)?.strip_suffix(quote)?;
    (!inside.contains(quote)).then_some(inside)
}
