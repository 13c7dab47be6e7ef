//! Finds the rulebook files to lint.

mod machine;
mod strays;

use std::path::{Path, PathBuf};

pub use self::machine::OnThisMachine;
pub use self::strays::strays;
use super::pipeline::Pipeline;
use super::workspace;
use crate::host::project::{POLICIES, Project};
use crate::host::rulebook_files;
use crate::rulebook::{Diagnostic, Layer, Source};

pub struct Report {
    /// How many files were linted.
    pub files: usize,
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    pub fn errors(&self) -> usize {
        self.diagnostics.len() - self.warnings()
    }

    pub fn warnings(&self) -> usize {
        let diagnostics = self.diagnostics.iter();
        diagnostics
            .filter(|diagnostic| !diagnostic.is_error())
            .count()
    }
}

/// Lints every layer that is in force. `policies` is the project's folder, if not the usual one.
pub fn every_layer(project: &Project, policies: Option<&Path>) -> Report {
    let pipeline = Pipeline::whole(project);
    let usual_folder = project.root.join(POLICIES);
    let mut diagnostics = OnThisMachine::new(project).lint(&pipeline);
    diagnostics.extend(strays(policies.unwrap_or(&usual_folder), project));
    Report {
        files: pipeline.policy().sources.len(),
        diagnostics,
    }
}

/// Lints these files, and the files in these folders.
pub fn named(project: &Project, paths: &[PathBuf]) -> Report {
    let named = rulebook_files::with_included(paths.iter().flat_map(|path| read(path)).collect());
    let (working, base) = (Path::new(""), &project.root);
    let named_paths = Vec::from_iter(named.iter().map(|source| real_path(source, working)));
    let is_named = |source: &Source| {
        let path = real_path(source, base);
        path.is_some() && named_paths.contains(&path)
    };
    // A file of this project is read together with the others, whose lists and rules it may use. A
    // draft from elsewhere stands alone.
    let mut rulebooks = project.each_as_started_in();
    let home = rulebooks.find(|one| one.sources.iter().any(is_named));
    let mut project = home.unwrap_or_else(|| {
        let mut alone = project.clone();
        alone.sources.clear();
        alone
    });
    project.sources = with_siblings(&named, &named_paths, &project, base);
    let pipeline = Pipeline::new(workspace::policy(&project));
    let mut diagnostics = OnThisMachine::new(&project).lint(&pipeline);
    diagnostics.retain(|diagnostic| named.iter().any(|one| diagnostic.is_in(&one.document)));
    for folder in paths.iter().filter(|path| path.is_dir()) {
        let mut found = strays(folder, &project);
        found.retain(|stray| {
            let path = Path::new(&stray.document.name).canonicalize().ok();
            path.is_none() || !named_paths.contains(&path)
        });
        diagnostics.append(&mut found);
    }
    Report {
        files: named.len(),
        diagnostics,
    }
}

/// Where a file really is, if its name is from `base`.
fn real_path(source: &Source, base: &Path) -> Option<PathBuf> {
    base.join(&source.document.name).canonicalize().ok()
}

fn read(path: &Path) -> Vec<Source> {
    let shown = path.to_string_lossy();
    if path.is_dir() {
        rulebook_files::read_folder(path, &shown, Layer::Project)
    } else {
        vec![rulebook_files::read_file(path, &shown, Layer::Project)]
    }
}

/// The files of `project`, with each named one in place of itself.
fn with_siblings(
    named: &[Source],
    paths: &[Option<PathBuf>],
    project: &Project,
    base: &Path,
) -> Vec<Source> {
    let mut sources = named.to_vec();
    for sibling in &project.sources {
        let path = real_path(sibling, base);
        let same = paths.iter().position(|one| one.is_some() && *one == path);
        match same.and_then(|index| sources.get_mut(index)) {
            Some(source) => source.depth = sibling.depth,
            None => sources.push(sibling.clone()),
        }
    }
    sources.sort_by_key(|source| std::cmp::Reverse(source.depth));
    sources
}
