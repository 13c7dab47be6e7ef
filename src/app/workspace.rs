//! The project that a command is about, and the policy that holds in it.

use std::path::{Path, PathBuf};

use super::{moved, registration};
use crate::client::{self, settings::Entry};
use crate::engine::Place;
use crate::host::project::Project;
use crate::host::rulebook_files;
use crate::host::{folders, trust};
use crate::policy::Policy;
use crate::rulebook::{Layer, Source};
use crate::text::one_line;
use crate::text::path::{FullPath, with_slashes};

/// The project around the working directory.
///
/// Its rulebook is in the folder `policies`, which was typed and so is relative to the working
/// directory. Without one, it is the rulebook that the project's hook is registered with.
pub fn here(policies: Option<&Path>) -> Result<Project, String> {
    let working = std::env::current_dir()
        .map_err(|error| format!("the working directory can't be found: {error}"))?;
    let project = Project::find(&working);
    let Some(given) = policies else {
        let registered = registered_policies(&project.root);
        return Ok(unfenced(with_policies(project, registered.as_deref())));
    };
    if let Err(error) = given.read_dir() {
        return Err(format!("{}: {error}", given.display()));
    }
    // At the root the path stays as it was typed, because messages name files by it.
    let folder = if working == project.root {
        given.to_owned()
    } else {
        working.join(given)
    };
    Ok(unfenced(with_policies(project, Some(&folder))))
}

/// The project around `start`.
///
/// A relative `policies` is from the project's root, because a client starts the hook wherever the
/// agent's shell happens to be.
pub fn around(start: &Path, policies: Option<&Path>) -> Project {
    unfenced(with_policies(Project::find(start), policies))
}

/// The same, but an untrusted rulebook includes nothing from outside its repository.
pub fn around_as_trusted(start: &Path, policies: Option<&Path>) -> Project {
    let mut project = with_policies(Project::find(start), policies);
    project.outer.iter_mut().for_each(trust::unfence_if_trusted);
    trust::unfence_if_trusted(&mut project);
    project
}

fn unfenced(mut project: Project) -> Project {
    project.outer.iter_mut().for_each(Project::unfence);
    project.unfence();
    project
}

fn with_policies(mut project: Project, policies: Option<&Path>) -> Project {
    let Some(given) = policies else {
        return project;
    };
    let folder = project.root.join(given);
    let shown = with_slashes(given);
    let sources = if folder.is_dir() {
        rulebook_files::read_folder(&folder, &shown, Layer::Project)
    } else {
        let missing = Err("there is no such folder".to_owned());
        vec![Source::read(&shown, Layer::Project, missing)]
    };
    project.set_files(sources);
    project.named_folder = Some(folder);
    project
}

/// The folder that the project's hook is registered with, as in `qpolicy hook --policies rules`.
pub fn registered_policies(root: &Path) -> Option<PathBuf> {
    for client in client::ALL {
        let users = client.wiring.files(None);
        let mut files = client.wiring.files(Some(root));
        files.retain(|file| !users.contains(file));
        for file in files.iter().chain(&users) {
            let entries = registration::entries_in(client, file, root);
            if let Some(folder) = entries.iter().find_map(policies_argument) {
                return Some(folder);
            }
        }
    }
    None
}

fn policies_argument(entry: &Entry) -> Option<PathBuf> {
    if entry.is_user_wide() {
        return None;
    }
    let words = shlex::split(&entry.command)?;
    let flag = words.iter().position(|word| word == "--policies")?;
    words.get(flag + 1).map(PathBuf::from)
}

/// The files of every layer, with these as the project's.
pub fn layers(project: Vec<Source>) -> Vec<Source> {
    let mut sources = rulebook_files::upper_layers();
    sources.extend(project);
    sources
}

/// The whole policy, whether or not the project is trusted.
pub fn policy(project: &Project) -> Policy {
    Policy::new(layers(project.clone().into_layers())).without_expired(jiff::Timestamp::now)
}

/// The folders that rules speak of, for a call that is made in `folder`.
pub fn place(project: &Project, folder: Option<&str>) -> Place {
    let (folder, moved) = (folder.map(FullPath::new), moved::all(project));
    let outermost = project.outer.first().unwrap_or(project);
    let place_of = |rulebook: &Project| {
        let mut other_roots = rulebook.roots(folder.as_ref());
        let below = rulebook.root.strip_prefix(&outermost.root);
        Place {
            root: other_roots.remove(0),
            other_roots,
            home: folders::home().map(|home| FullPath::from_os(&home)),
            moved: [moved::other_rulebooks(project, rulebook), moved.clone()].concat(),
            outer: Vec::new(),
            below_outermost: with_slashes(below.unwrap_or(Path::new(""))),
        }
    };
    Place {
        outer: project.outer.iter().map(place_of).collect(),
        ..place_of(project)
    }
}

pub fn working_folder() -> Option<String> {
    Some(std::env::current_dir().ok()?.to_string_lossy().into_owned())
}

/// A path as it is shown: from the project's root, if it is inside.
pub fn shown(path: &Path, root: &Path) -> String {
    one_line(&with_slashes(path.strip_prefix(root).unwrap_or(path)))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_named_rulebook_folder_is_from_the_root_and_a_missing_one_is_broken() {
        let root = tempfile::tempdir().unwrap();
        for folder in [".git", "rules", "src"] {
            fs::create_dir(root.path().join(folder)).unwrap();
        }
        fs::write(root.path().join("rules/team.toml"), "deny = 'acme'").unwrap();

        for (folder, file, errors) in [("rules", "rules/team.toml", 0), ("gone", "gone", 1)] {
            let project = around(&root.path().join("src"), Some(Path::new(folder)));
            let names = project.sources.iter().map(|source| &source.document.name);
            assert_eq!(Vec::from_iter(names), [file]);
            assert_eq!(Policy::new(project.sources).errors.len(), errors);
        }
    }
}
