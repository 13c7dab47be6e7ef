//! git's aliases, from the command line and from the repository's and the user's settings.

use std::collections::BTreeSet;

use super::{Disk, Limit, MOST_FILES, Request, Task};
use crate::text::path::FullPath;

struct Alias {
    file: Option<FullPath>,
    line: usize,
    value: String,
}

pub fn tasks(request: &Request) -> Vec<Task> {
    // An alias can't take a subcommand's name, so the usual ones need no look at any file.
    let arguments = &request.command.arguments;
    let is_subcommand = arguments.rest().len() < arguments.operands.len();
    let Some(name) = request.words.first().filter(|_| !is_subcommand) else {
        return Vec::new();
    };
    let folder = &request.command.folder;
    let (top, own_settings) = repository(folder, request.disk).unzip();
    let Some(alias) =
        on_command_line(request, name).or_else(|| in_files(own_settings, name, request.disk))
    else {
        return Vec::new();
    };
    // One that starts with `!` is shell, and runs at the top of the checkout.
    let (script, folder) = match alias.value.strip_prefix('!') {
        Some(script) => (script.to_owned(), top.unwrap_or_else(|| folder.clone())),
        None => (format!("git {}", alias.value), folder.clone()),
    };
    vec![Task {
        name: name.clone(),
        file: alias.file,
        line: alias.line,
        definition: script.as_str().into(),
        script,
        arguments: request.words_after(name).to_vec(),
        folder,
        is_alias: true,
    }]
}

fn on_command_line(request: &Request, name: &str) -> Option<Alias> {
    let settings = request
        .values_of_file_option()
        .filter_map(|setting| setting.split_once('='));
    let (_, value) = settings
        .filter(|(key, _)| key.eq_ignore_ascii_case(&format!("alias.{name}")))
        .last()?;
    Some(Alias {
        file: None,
        line: 0,
        value: value.to_owned(),
    })
}

/// The top of the checkout, and the file with its settings.
fn repository(folder: &FullPath, disk: &dyn Disk) -> Option<(FullPath, FullPath)> {
    folder.ancestors().find_map(|top| {
        // In a worktree, `.git` is a file that says `gitdir: /repo/.git/worktrees/fix`.
        let link = disk.read(&top.join(".git")).unwrap_or_default();
        let own = top.join(link.strip_prefix("gitdir:").map_or(".git", str::trim));
        let common = disk.read(&own.join("commondir")).unwrap_or_default();
        let settings = own.join(common.trim()).join("config");
        disk.read(&settings).map(|_| (top, settings))
    })
}

/// The repository's settings outrank the user's, and a file outranks those that it includes.
fn in_files(own_settings: Option<FullPath>, name: &str, disk: &dyn Disk) -> Option<Alias> {
    let of_user = disk
        .home()
        .into_iter()
        .flat_map(|home| [home.join(".config/git/config"), home.join(".gitconfig")]);
    let mut waiting = Vec::from_iter(of_user.chain(own_settings));
    let mut seen = BTreeSet::new();
    while let Some(file) = waiting.pop() {
        if !seen.insert(file.clone()) {
            continue;
        } else if seen.len() > MOST_FILES {
            disk.leave_out(&file, Limit::Files);
            break;
        }
        let text = disk.read(&file).unwrap_or_default();
        let mut found = None;
        for Setting {
            line,
            section,
            key,
            value,
        } in settings(&text)
        {
            if section == Section::Alias && key.eq_ignore_ascii_case(name) {
                let file = Some(file.clone());
                found = Some(Alias { file, line, value });
            } else if section == Section::Include && key.eq_ignore_ascii_case("path") {
                waiting.push(match (value.strip_prefix("~/"), disk.home()) {
                    (Some(rest), Some(home)) => home.join(rest),
                    _ => file.parent().join(&value),
                });
            }
        }
        if found.is_some() {
            return found;
        }
    }
    None
}

struct Setting<'a> {
    line: usize,
    section: Section,
    key: &'a str,
    value: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Alias,
    /// `[include]`, or `[includeIf "…"]` whatever its condition.
    Include,
    Other,
}

impl Section {
    fn named(header: &str) -> Self {
        match header.trim().to_lowercase().as_str() {
            "alias" => Self::Alias,
            name if name.starts_with("include") => Self::Include,
            _ => Self::Other,
        }
    }
}

fn settings(text: &str) -> Vec<Setting<'_>> {
    let (mut all, mut section) = (Vec::new(), Section::Other);
    let mut lines = text.lines().zip(1..);
    while let Some((line, number)) = lines.next() {
        let mut line = line.trim();
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            section = Section::named(header);
            line = rest;
        }
        let Some((key, value)) = line
            .split_once('=')
            .filter(|_| !line.starts_with(['#', ';']))
        else {
            continue;
        };
        let mut value = value.to_owned();
        while value.ends_with('\\') {
            value.pop();
            value += lines.next().map_or("", |(next, _)| next);
        }
        all.push(Setting {
            line: number,
            section,
            key: key.trim(),
            value: decoded(&value),
        });
    }
    all
}

/// A value without its quotes, escapes and comment.
fn decoded(value: &str) -> String {
    let (mut text, mut is_quoted) = (String::new(), false);
    let mut characters = value.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => break,
            '\\' => text.extend(characters.next().map(|next| match next {
                'n' => '\n',
                't' => '\t',
                other => other,
            })),
            _ => text.push(character),
        }
    }
    text.trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::super::testing::scripts;

    #[test]
    fn an_alias_is_found_on_the_command_line_or_in_the_settings() {
        let files = [
            (".git", "gitdir: /main/.git/worktrees/p\n"),
            ("/main/.git/worktrees/p/commondir", "../..\n"),
            (
                "/main/.git/config",
                "[Alias]\n\tRedo = reset \\\n--hard ; why\n[include]\nPath = ../more",
            ),
            (
                "/main/more",
                "[alias] sh = \"!f() { echo \\\"$1\\\"; }; f\"",
            ),
        ];
        assert_eq!(scripts("git redo -q", &files), ["git reset --hard -q"]);
        assert_eq!(scripts("git sh a", &files), ["f() { echo \"$1\"; }; f a"]);
        assert_eq!(scripts("git -c alias.redo=log redo", &files), ["git log"]);
        assert_eq!(scripts("git other", &files), [""; 0]);
    }
}
