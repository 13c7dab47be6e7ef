//! The tasks that a command runs by name: scripts of `package.json`, Make targets, just recipes and
//! git aliases. Their files are only read. Nothing is run to find out, not even `make -n`.

mod git_alias;
mod just;
mod limit;
mod make;
mod package_json;
mod recipe;
mod workspace;

use std::rc::Rc;

use super::analysis::{Arg, Command};
use crate::rulebook::program::{Grammars, Manifest, ManifestFormat, Usual};
use crate::text::is_known;
use crate::text::path::FullPath;
use limit::MOST_FILES;
pub use limit::{Limit, MOST_TASKS};

pub trait Disk {
    /// With no byte order mark, and with `\n` for each line's end.
    fn read(&self, path: &FullPath) -> Option<String>;

    fn files_matching(&self, glob: &FullPath) -> Vec<FullPath>;

    fn folders_in(&self, _folder: &FullPath) -> Vec<FullPath> {
        Vec::new()
    }

    /// The files of this name at any depth below `folder`, apart from those that git ignores.
    fn unignored_files(&self, _folder: &FullPath, _name: &str) -> Vec<FullPath> {
        Vec::new()
    }

    /// The manifest of the one package that is asked about, if the rest of its workspace does not matter.
    fn only_package(&self) -> Option<&FullPath> {
        None
    }

    /// Takes note that `file`, or the rest of it, is not looked into.
    fn leave_out(&self, _file: &FullPath, _limit: Limit) {}

    fn home(&self) -> Option<&FullPath>;
}

/// One piece of shell that a task runs. A recipe has one for each line.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub name: String,
    /// `None` if it is defined on the command line.
    pub file: Option<FullPath>,
    pub line: usize,
    pub script: String,
    /// All that the task does, by which it is told from the version that git holds.
    pub definition: Rc<str>,
    /// The words that the caller adds to the end of `script`.
    pub arguments: Vec<Arg>,
    pub folder: FullPath,
    /// It is the user's own way of typing a command, and so is no reviewed file.
    pub is_alias: bool,
}

/// What a command asks of its manifest.
struct Request<'a> {
    command: &'a Command,
    manifest: &'a Manifest,
    /// The operands from the first task's name on.
    words: Vec<String>,
    /// Those that pick packages. `*` is every one.
    packages: Vec<String>,
    /// Each of `words` is a task, and none is an argument.
    has_many_tasks: bool,
    disk: &'a dyn Disk,
}

pub fn tasks(command: &Command, grammars: &dyn Grammars, disk: &dyn Disk) -> Vec<Task> {
    let arguments = &command.arguments;
    let Some(grammar) = grammars.grammar(arguments.usual_program()) else {
        return Vec::new();
    };
    let Some(manifest) = &grammar.manifest else {
        return Vec::new();
    };
    let is_given = |option: &String| arguments.options.iter().any(|given| given.is(option));
    if arguments.inert
        || !command.folder.is_known()
        || manifest.unless.iter().any(|option| arguments.has(option))
    {
        return Vec::new();
    }
    let usual = usual_operands(command);
    let Some((mut packages, words)) = after_subcommand(&usual, manifest) else {
        return Vec::new();
    };
    for option in manifest.packages.iter() {
        packages.extend(arguments.values(option).map(str::to_owned));
    }
    let is_for_all = manifest
        .all
        .iter()
        .any(|one| one == "always" || is_given(one) || usual.first() == Some(one));
    if packages.is_empty() && is_for_all {
        packages.push("*".to_owned());
    }
    let request = Request {
        command,
        manifest,
        words,
        packages,
        has_many_tasks: grammar.targets,
        disk,
    };
    let mut tasks = match manifest.format {
        ManifestFormat::PackageJson => package_json::tasks(&request),
        ManifestFormat::Makefile => make::tasks(&request),
        ManifestFormat::Justfile => just::tasks(&request),
        ManifestFormat::GitConfig => git_alias::tasks(&request),
    };
    let rest = tasks.split_off(tasks.len().min(MOST_TASKS));
    let mut files = Vec::from_iter(rest.into_iter().filter_map(|task| task.file));
    files.dedup();
    for file in files {
        disk.leave_out(&file, Limit::Tasks);
    }
    tasks
}

/// What a manifest is called where no option names it. git's settings are no file of the project.
pub fn usual_names(format: ManifestFormat) -> &'static [&'static str] {
    match format {
        ManifestFormat::PackageJson => &[package_json::NAME],
        ManifestFormat::Makefile => &make::NAMES,
        ManifestFormat::Justfile => &just::NAMES,
        ManifestFormat::GitConfig => &[],
    }
}

fn usual_operands(command: &Command) -> Vec<String> {
    let words = Usual::of(&command.arguments, &command.words).words;
    words.into_iter().map(|word| word.text).collect()
}

/// The packages that the subcommand names, and the operands after it.
fn after_subcommand(
    operands: &[String],
    manifest: &Manifest,
) -> Option<(Vec<String>, Vec<String>)> {
    if manifest.after.is_empty() {
        return Some((Vec::new(), operands.to_vec()));
    }
    manifest.after.iter().find_map(|subcommand| {
        let (mut packages, mut rest) = (Vec::new(), operands.iter());
        for wanted in subcommand.split_whitespace() {
            match rest.next()? {
                word if wanted == "*" => packages.push(word.clone()),
                word if word == wanted => {}
                _ => return None,
            }
        }
        Some((packages, rest.cloned().collect()))
    })
}

impl Request<'_> {
    /// The manifest that an option names, or else the first of `names` in one of `folders`.
    fn find_file(
        &self,
        folders: impl Iterator<Item = FullPath>,
        names: &[&str],
    ) -> Option<(FullPath, String)> {
        let read = |path: FullPath| self.disk.read(&path).map(|text| (path, text));
        if let Some(named) = self.values_of_file_option().last() {
            return Some(named)
                .filter(|named| is_known(named))
                .and_then(|named| read(self.command.folder.join(named)));
        }
        folders
            .into_iter()
            .find_map(|folder| names.iter().find_map(|name| read(folder.join(name))))
    }

    fn values_of_file_option(&self) -> impl Iterator<Item = &str> {
        let options = self.manifest.file.iter();
        options.flat_map(|option| self.command.arguments.values(option))
    }

    /// Every word of the command after the first that is `name`, options too.
    fn words_after(&self, name: &str) -> &[Arg] {
        let mut operands = self.command.arguments.operands.iter();
        let own = operands.find(|operand| self.command.word(operand.at) == name);
        let start = own
            .or(self.command.arguments.operands.first())
            .map(|operand| operand.at + 1);
        start
            .and_then(|start| self.command.words.get(start..))
            .unwrap_or(&[])
    }
}

#[cfg(test)]
pub mod testing {
    use super::*;
    use crate::languages::{Start, analyse};
    use crate::rulebook::program::TestGrammars;
    use crate::text::{glob, typed};

    const GRAMMARS: TestGrammars = TestGrammars(
        r#"
        npm = { options = "-w=", manifest = { format = "package.json", after = "run", packages = "-w", all = "-r" } }
        make = { options = "-f=", targets = true, manifest = { format = "makefile", file = "-f" } }
        just = { manifest = { format = "justfile" } }
        git = { options = "-c=", manifest = { format = "git-config", file = "-c" } }
        "#,
    );

    struct Files<'a>(&'a [(&'a str, &'a str)]);

    impl Disk for Files<'_> {
        fn read(&self, path: &FullPath) -> Option<String> {
            let file = self
                .0
                .iter()
                .find(|(name, _)| FullPath::new("/p").join(name) == *path)?;
            Some(file.1.to_owned())
        }

        fn files_matching(&self, wanted: &FullPath) -> Vec<FullPath> {
            let paths = self
                .0
                .iter()
                .map(|(name, _)| FullPath::new("/p").join(name));
            paths
                .filter(|path| glob::matches(wanted.as_str(), path.as_str()))
                .collect()
        }

        fn home(&self) -> Option<&FullPath> {
            None
        }
    }

    /// The shell that `command` comes to in the folder `/p`, which holds `files`.
    pub fn scripts(command: &str, files: &[(&str, &str)]) -> Vec<String> {
        let analysis = analyse(command, &Start::new(&FullPath::new("/p"), None), &GRAMMARS);
        let found = tasks(&analysis.commands[0], &GRAMMARS, &Files(files)).into_iter();
        let shown = found.map(|task| {
            format!(
                "{} {}",
                task.script,
                typed(task.arguments.iter().map(|word| &word.text))
            )
        });
        shown.map(|script| script.trim().to_owned()).collect()
    }
}
