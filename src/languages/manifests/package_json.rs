//! The scripts of `package.json`, in one package or across a workspace.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::workspace::Workspace;
use super::{Disk, Limit, MOST_TASKS, Request, Task};
use crate::languages::analysis::Arg;
use crate::text::path::{self, FullPath};
use crate::text::{glob, json};

pub const NAME: &str = "package.json";
const RUNNER_PREFIXES: [&str; 4] = ["npm:", "pnpm:", "yarn:", "bun:"];

/// The keys that are needed. Passing over the others saves time, since dependencies are most of a
/// manifest. Each takes any value, so that an odd `name` does not hide the scripts.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    name: Value,
    scripts: Value,
    workspaces: Value,
}

impl Keys {
    fn read(text: &str) -> Option<Self> {
        if let Ok(keys) = serde_json::from_str(text) {
            return Some(keys);
        }
        // serde refuses a second `"scripts"`, where npm takes the later one, as a `Value` does.
        serde_json::from_value(json::parse(text).ok()?).ok()
    }
}

struct Package {
    file: FullPath,
    text: String,
    keys: Keys,
    /// The line of each key of `"scripts"`.
    lines: OnceCell<BTreeMap<String, usize>>,
}

impl Package {
    fn read(file: FullPath, disk: &dyn Disk) -> Option<Self> {
        let text = disk.read(&file)?;
        Some(Self {
            file,
            keys: Keys::read(&text)?,
            text,
            lines: OnceCell::new(),
        })
    }

    fn script(&self, name: &str, arguments: &[Arg]) -> Option<Task> {
        let script = self.keys.scripts.get(name)?.as_str()?;
        Some(Task {
            name: name.to_owned(),
            file: Some(self.file.clone()),
            line: self.line_of(name),
            script: script.to_owned(),
            definition: script.into(),
            arguments: arguments.to_vec(),
            folder: self.file.parent(),
            is_alias: false,
        })
    }

    fn line_of(&self, script: &str) -> usize {
        let lines = self.lines.get_or_init(|| lines_of_scripts(&self.text));
        lines.get(script).copied().unwrap_or(1)
    }

    /// `run-s 'db:*'` runs each script that its glob matches, and so does `concurrently 'npm:db:*'`.
    fn names_matching(&self, word: &str) -> Vec<String> {
        let mut runners = RUNNER_PREFIXES.iter();
        let wanted = runners
            .find_map(|prefix| word.strip_prefix(prefix))
            .unwrap_or(word);
        let scripts = self.keys.scripts.as_object();
        let names = scripts.into_iter().flat_map(|scripts| scripts.keys());
        names
            .filter(|name| glob::matches(wanted, name))
            .cloned()
            .collect()
    }

    /// Whether a filter such as `@shop/*`, `./packages/db` or `web...` picks it.
    fn is_picked_by(&self, filter: &str, from: &FullPath) -> bool {
        // What has changed since a commit, and all but some packages, may be any package.
        if filter.starts_with('!') || filter.contains('[') {
            return true;
        }
        let filter = filter
            .trim_start_matches("...")
            .trim_end_matches("...")
            .trim_matches(['^', '{', '}']);
        let name = self.keys.name.as_str().unwrap_or("");
        let (folder, wanted) = (self.file.parent(), from.join(filter));
        glob::matches(filter, name)
            || filter == path::name(name)
            || folder.is_within(&wanted)
            || glob::matches(wanted.as_str(), folder.as_str())
    }
}

/// Found by the text, since a parsed value does not know its place. It only serves a message.
fn lines_of_scripts(text: &str) -> BTreeMap<String, usize> {
    let (mut keys, lines) = (BTreeMap::new(), text.lines().zip(1..));
    for (line, number) in lines.skip_while(|(line, _)| !line.contains("\"scripts\"")) {
        if line.trim_start().starts_with('}') {
            break;
        }
        let before_colons = line.split_inclusive("\":");
        for piece in before_colons.filter_map(|piece| piece.strip_suffix("\":")) {
            let key = piece.rsplit('"').next().unwrap_or(piece);
            keys.entry(key.to_owned()).or_insert(number);
        }
    }
    keys
}

pub fn tasks(request: &Request) -> Vec<Task> {
    let Some(first) = request.words.first() else {
        return Vec::new();
    };
    let mut tasks = commands_among_words(request);
    let mut options = request.manifest.alone.iter();
    let is_alone = options.any(|option| request.command.arguments.has(option));
    for package in packages(request) {
        let (names, arguments) = if request.has_many_tasks {
            let names = request
                .words
                .iter()
                .flat_map(|word| package.names_matching(word));
            (names.collect(), Vec::new())
        } else {
            (vec![first.clone()], arguments(request, first))
        };
        for name in &names {
            if tasks.len() >= MOST_TASKS {
                request.disk.leave_out(&package.file, Limit::Tasks);
                break;
            }
            if let Some(own) = package.script(name, &arguments) {
                let beside = |prefix| package.script(&format!("{prefix}{name}"), &[]);
                tasks.extend(beside("pre").filter(|_| !is_alone));
                tasks.push(own);
                tasks.extend(beside("post").filter(|_| !is_alone));
            }
        }
    }
    tasks
}

/// In `concurrently 'npm run api' vite`, a word with a space is a command of its own.
fn commands_among_words(request: &Request) -> Vec<Task> {
    let words = request.words.iter();
    let scripts = words.filter(|word| request.has_many_tasks && word.contains(' '));
    let tasks = scripts.map(|script| Task {
        name: script.clone(),
        file: None,
        line: 0,
        script: script.clone(),
        definition: script.as_str().into(),
        arguments: Vec::new(),
        folder: request.command.folder.clone(),
        is_alias: false,
    });
    tasks.collect()
}

/// npm takes the options before a `--` for its own. The others hand on all that follows the name.
fn arguments(request: &Request, name: &str) -> Vec<Arg> {
    let command = request.command;
    let after = request.words_after(name);
    match after.iter().position(|word| word.text == "--") {
        Some(separator) => after.iter().skip(separator + 1).cloned().collect(),
        None if !command.arguments.inner.is_empty() => after.to_vec(),
        None => request.words.iter().skip(1).map(Arg::literal).collect(),
    }
}

/// The nearest package, or those of the workspace that the command picks.
fn packages(request: &Request) -> Vec<Package> {
    let (from, disk, filters) = (&request.command.folder, request.disk, &request.packages);
    if !filters.is_empty()
        && let Some(workspace) = from
            .ancestors()
            .find_map(|folder| workspace_at(&folder, disk))
    {
        let mut members = members(&workspace, request);
        members.retain(|member| {
            filters
                .iter()
                .any(|filter| member.is_picked_by(filter, from))
        });
        return members;
    }
    let mut upward = from.ancestors();
    Vec::from_iter(upward.find_map(|folder| Package::read(folder.join(NAME), disk)))
}

fn workspace_at(folder: &FullPath, disk: &dyn Disk) -> Option<Workspace> {
    let file = folder.join("pnpm-workspace.yaml");
    if let Some(yaml) = disk.read(&file) {
        return Some(Workspace::from_yaml(file, &yaml));
    }
    let package = Package::read(folder.join(NAME), disk)?;
    Workspace::from_json(package.file, &package.keys.workspaces)
}

fn members(workspace: &Workspace, request: &Request) -> Vec<Package> {
    let disk = request.disk;
    let mut files = match disk.only_package() {
        Some(only) => vec![only.clone()],
        None => workspace.files_named(NAME, disk),
    };
    // In a workspace that is too large, a filter still finds the package whose folder it names.
    if files.len() > MOST_TASKS {
        files.sort_by_cached_key(|file| {
            let (folder, mut filters) = (file.parent(), request.packages.iter());
            !filters.any(|filter| path::name(filter) == folder.name())
        });
        for file in files.split_off(MOST_TASKS) {
            disk.leave_out(&file, Limit::Packages);
        }
    }
    Vec::from_iter(
        files
            .into_iter()
            .filter_map(|file| Package::read(file, disk)),
    )
}

#[cfg(test)]
mod tests {
    use super::super::testing::scripts;

    #[test]
    fn a_script_comes_with_its_pre_and_post_and_gets_the_arguments() {
        let json = r#"{"scripts": {"prea": "before", "a": "own", "posta": "after", "preb": "x"}}"#;
        let files = [("package.json", json)];
        assert_eq!(
            scripts("npm run a -- -v", &files),
            ["before", "own -v", "after"]
        );
        assert_eq!(scripts("npm run b", &files), [""; 0]);
    }

    #[test]
    fn a_repeated_key_or_an_odd_value_hides_no_script() {
        for json in [
            r#"{"scripts": {"a": "old"}, "scripts": {"a": "own"}}"#,
            r#"{"name": 1, "workspaces": null, "scripts": {"a": "own", "b": []}}"#,
        ] {
            assert_eq!(scripts("npm run a", &[("package.json", json)]), ["own"]);
        }
    }

    #[test]
    fn packages_are_picked_by_name_or_folder() {
        let files = [
            (
                "pnpm-workspace.yaml",
                "packages:\n  - 'libs/*' # ours\ncatalog:\n  - x\n",
            ),
            (
                "libs/db/package.json",
                r#"{"name": "@s/data", "scripts": {"a": "db"}}"#,
            ),
            (
                "libs/ui/package.json",
                r#"{"name": "@s/ui", "scripts": {"a": "ui"}}"#,
            ),
        ];
        for filter in ["@s/data", "data...", "./libs/db", "'@s/d*'"] {
            assert_eq!(scripts(&format!("npm run a -w {filter}"), &files), ["db"]);
        }
        assert_eq!(scripts("npm run a -r", &files), ["db", "ui"]);
    }
}
