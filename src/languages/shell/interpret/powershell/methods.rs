//! Calls of .NET methods. One that has a grammar becomes a command: `[IO.File]::Delete('a')` is
//! `IO.File::Delete a`.

use super::super::state::{FOLDER, State};
use super::super::walker::Walked;
use super::blocks::Invoked;
use super::{PowerShell, items};
use crate::languages::analysis::Arg;
use crate::languages::powershell::binding::Given;
use crate::languages::powershell::value::{self, Found, Item, Value};
use crate::languages::powershell::{listing, paths, syntax};
use crate::text::is_known;
use crate::text::path::FullPath;

/// The folder that the process started in. .NET takes paths from there, whatever `Set-Location` does.
pub const PROCESS_FOLDER: &str = "$.";

impl PowerShell<'_, '_> {
    pub fn method(
        &mut self,
        object: Value,
        name: &str,
        arguments: Vec<Value>,
        state: &mut State,
    ) -> Walked<Value> {
        // It may do anything, so no exception for the script's commands approves all of the script.
        self.walker.found.assigns = true;
        let texts = as_texts(&arguments);
        let known = match (object.as_slice(), name.to_lowercase().as_str()) {
            ([Item::Type(class)], _) => self.static_method(class, name, &arguments, state)?,
            ([Item::Block(index)], "invoke" | "invokereturnasis") => {
                let invoked = Invoked::with(arguments.iter().cloned().map(Given::Value).collect());
                Some(self.call_block(*index, invoked, state.clone())?.value)
            }
            (_, "foreach") => Some(self.for_each(&arguments.concat(), object.clone(), state)?),
            (_, "where") => {
                self.call_blocks_among(&arguments.concat(), Some(&object), state)?;
                Some(listing::filtered(object.clone(), None))
            }
            (_, "delete" | "moveto" | "copyto" | "kill" | "terminate" | "downloadfile") => {
                self.acting_method(&object, name, &arguments, state)?;
                None
            }
            ([Item::Block(_)], "getnewclosure") | (_, "tostring" | "toarray")
                if texts.is_empty() =>
            {
                Some(object.clone())
            }
            ([only @ (Item::Text(_) | Item::Files(_))], method) if !only.is_opaque() => {
                let text = only.text();
                let longest = texts.iter().map(String::len).max().unwrap_or(0);
                self.walker
                    .budget
                    .spend(text.len().saturating_mul(1 + longest))?;
                text_method(&text, method, &texts)
            }
            _ => None,
        };
        if let Some(known) = known {
            return Ok(known);
        }
        self.call_blocks_among(&arguments.concat(), None, state)?;
        let object = match object.as_slice() {
            [Item::Type(class)] => format!("[{class}]::"),
            other => value::joined(other, " ") + ".",
        };
        Ok(self.unknown(&format!("{object}{name}({})", texts.join(", "))))
    }

    /// A method that does what a cmdlet or a static method does: `$file.Delete()` is `Remove-Item $file`.
    fn acting_method(
        &mut self,
        object: &[Item],
        name: &str,
        arguments: &[Value],
        state: &mut State,
    ) -> Walked<()> {
        let (first, second) = (arguments.first().cloned(), arguments.get(1).cloned());
        let named = |name: &str, value: Value| Given::Named(name.to_owned(), Some(value));
        let with_object = [&[object.to_vec()], arguments].concat();
        let is_file = matches!(object, [Item::Files(_), ..]);
        let (cmdlet, given) = match (name.to_lowercase().as_str(), first.zip(second)) {
            ("kill" | "terminate", _) => {
                ("Stop-Process", vec![named("-InputObject", object.to_vec())])
            }
            ("downloadfile", Some((url, file))) => (
                "Invoke-WebRequest",
                vec![Given::Value(url), named("-OutFile", file)],
            ),
            ("delete", _) => {
                // `$folder.Delete($true)` takes all that is in it.
                let mut given = vec![Given::Value(object.to_vec())];
                if !arguments.is_empty() {
                    given.push(named("-Recurse", arguments.concat()));
                }
                ("Remove-Item", given)
            }
            ("moveto", _) if is_file => {
                return self.static_command("IO.File::Move", &with_object, state);
            }
            ("copyto", _) if is_file => {
                return self.static_command("IO.File::Copy", &with_object, state);
            }
            _ => return Ok(()),
        };
        self.named_command(cmdlet, given, None, state.clone())
            .map(drop)
    }

    pub fn static_method(
        &mut self,
        class: &str,
        name: &str,
        arguments: &[Value],
        state: &mut State,
    ) -> Walked<Option<Value>> {
        let class = match class.split_once('.') {
            Some((first, rest)) if first.eq_ignore_ascii_case("system") => rest,
            _ => class,
        };
        let full = format!("{class}::{name}");
        let (lower, texts) = (full.to_lowercase(), as_texts(arguments));
        if let Some(text) = self.static_text(&lower, &texts, state) {
            return Ok(Some(value::text(text)));
        }
        match (lower.as_str(), texts.as_slice()) {
            ("io.fileinfo::new" | "io.directoryinfo::new", [path]) => {
                let path = self.path_of_process(path, state).to_string();
                return Ok(Some(vec![Item::Files(Found::exactly(path))]));
            }
            ("scriptblock::create" | "management.automation.scriptblock::create", [script]) => {
                self.walker.budget.spend(4 * script.len())?;
                return Ok(Some(vec![self.remember(&syntax::parse(script)?, state)?]));
            }
            ("diagnostics.process::start", _) => {
                let given = arguments.iter().take(2).cloned().map(Given::Value);
                self.named_command("Start-Process", given.collect(), None, state.clone())?;
            }
            _ if self.walker.grammars.grammar(&lower).is_some() => {
                self.static_command(&full, arguments, state)?;
            }
            _ => {}
        }
        Ok(None)
    }

    /// The result of a static method that only works out a path or reads a variable, if it is known.
    fn static_text(
        &mut self,
        method: &str,
        arguments: &[String],
        state: &mut State,
    ) -> Option<String> {
        let home = self.walker.home;
        match (method, arguments) {
            ("io.path::combine" | "io.path::join", _) => arguments
                .iter()
                .cloned()
                .reduce(|all, next| combine(&all, &next)),
            ("io.path::getdirectoryname", [path]) if is_known(path) => {
                Some(paths::split(path).0.to_owned())
            }
            ("io.path::getfullpath", [path]) => Some(self.path_of_process(path, state).to_string()),
            ("io.path::gettemppath", []) => Some(paths::usual_folder("TEMP", home)? + "/"),
            ("io.path::gettempfilename", []) => self.fresh_file(),
            ("io.directory::getcurrentdirectory", []) => {
                Some(self.path_of_process(".", state).to_string())
            }
            ("environment::getfolderpath", [folder]) => special_folder(folder, home),
            ("environment::getenvironmentvariable", [name]) => {
                self.walker.windows_variable(name, state)
            }
            _ => None,
        }
    }

    /// Its first argument is a path. The second is another, or the text to write, or whether to recurse.
    fn static_command(&mut self, name: &str, arguments: &[Value], state: &mut State) -> Walked<()> {
        let grammar = self
            .walker
            .grammars
            .grammar(&name.to_lowercase())
            .unwrap_or_default();
        let path_count = if items::takes_destination(&grammar) {
            2
        } else {
            1
        };
        let mut words = vec![Arg::literal(name)];
        for item in arguments.iter().take(path_count).flatten() {
            words.push(Arg {
                text: self.path_of_process(&item.text(), state).to_string(),
                glob: matches!(item, Item::Files(found) if found.glob),
            });
        }
        let second = arguments.get(1).map_or(&[][..], Vec::as_slice);
        if !grammar.deletes.is_empty() && value::truth(second) != Some(false) {
            words.push(Arg::literal("-Recurse"));
        }
        let written = if grammar.forwards { second } else { &[] };
        self.with_input(written, |shell| {
            shell.walker.walk_external(&words, state.clone())
        })
        .map(drop)
    }

    pub fn process_folder(&mut self, state: &mut State) -> Value {
        value::text(self.path_of_process(".", state).as_str())
    }

    fn path_of_process(&mut self, path: &str, state: &mut State) -> FullPath {
        let folder = self
            .walker
            .pick_text(state, PROCESS_FOLDER)
            .or_else(|| self.walker.pick_text(state, FOLDER));
        let folder = folder
            .filter(|folder| is_known(folder))
            .map_or_else(FullPath::unknown, |one| FullPath::new(&one));
        // `~` means nothing to .NET.
        let speller = paths::Speller { home: None, folder };
        speller.folder.join(&speller.path(path))
    }

    /// The name is made up, and stands for any that is not yet taken.
    pub fn fresh_file(&self) -> Option<String> {
        paths::usual_folder("TEMP", self.walker.home).map(|folder| folder + "/tmpXXXXXX.tmp")
    }
}

fn as_texts(arguments: &[Value]) -> Vec<String> {
    Vec::from_iter(arguments.iter().map(|one| value::joined(one, " ")))
}

/// Unlike `Join-Path`, it starts afresh at a path from a root.
fn combine(folder: &str, next: &str) -> String {
    if next.starts_with(['/', '\\']) || next.get(1..2) == Some(":") {
        next.to_owned()
    } else {
        paths::join(folder, next)
    }
}

fn special_folder(name: &str, home: Option<&FullPath>) -> Option<String> {
    match name.to_lowercase().as_str() {
        "userprofile" => paths::usual_folder("USERPROFILE", home),
        "applicationdata" => paths::usual_folder("APPDATA", home),
        "localapplicationdata" => paths::usual_folder("LOCALAPPDATA", home),
        "windows" => paths::usual_folder("WINDIR", home),
        _ => None,
    }
}

fn text_method(text: &str, method: &str, arguments: &[String]) -> Option<Value> {
    if !arguments.iter().all(|argument| is_known(argument)) {
        return None;
    }
    let listed = arguments.concat();
    let is_trimmed = |one: char| {
        if listed.is_empty() {
            one.is_whitespace()
        } else {
            listed.contains(one)
        }
    };
    Some(value::text(match (method, arguments) {
        ("trim", _) => text.trim_matches(is_trimmed).to_owned(),
        ("trimend", _) => text.trim_end_matches(is_trimmed).to_owned(),
        ("trimstart", _) => text.trim_start_matches(is_trimmed).to_owned(),
        ("tolower" | "tolowerinvariant", []) => text.to_lowercase(),
        ("replace", [old, new]) if !old.is_empty() => text.replace(old, new),
        _ => return None,
    }))
}
