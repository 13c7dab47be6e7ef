//! Finds the project, with its rulebook and those above it in its repository.

use std::path::{Path, PathBuf};

use super::includes::{self, Setting};
use super::rulebook_files::read_folder;
use super::{files, worktrees};
use crate::rulebook::{Layer, Source};
use crate::text::path::FullPath;

/// The folder of a project's rulebook, from its root.
pub const POLICIES: &str = "policies";

#[derive(Clone)]
pub struct Project {
    pub root: PathBuf,
    /// Its own rulebook files, and those that they include.
    pub sources: Vec<Source>,
    /// The folder that they are in, if `--policies` names one.
    pub named_folder: Option<PathBuf>,
    /// The rulebooks above it in its repository, the outermost first.
    pub outer: Vec<Project>,
    /// What the names of an outer rulebook's files start with, such as `../`.
    pub way_up: String,
    /// It includes something outside the repository, which has not been read.
    pub is_fenced: bool,
    /// The files before `include` was followed, if any has that key.
    listed: Vec<Source>,
}

impl Project {
    /// The nearest folder from `start` upward with a rulebook or a `.git`, or else `start` itself.
    ///
    /// A rulebook that says nothing gives way to one above it, so that a stray `svc/policies/a.toml`
    /// does not turn the repository's rules off.
    pub fn find(start: &Path) -> Self {
        let mut blank = None;
        for folder in start.ancestors() {
            let mut project = Self::at(folder, "");
            if project.says_something() {
                project.outer = rulebooks_above(folder);
                return project;
            }
            if worktrees::is_checkout(folder) {
                return blank.unwrap_or(project);
            }
            if blank.is_none() && project.has_rulebook() {
                blank = Some(project);
            }
        }
        blank.unwrap_or_else(|| Self::without_rulebook(start))
    }

    fn without_rulebook(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            sources: Vec::new(),
            named_folder: None,
            outer: Vec::new(),
            way_up: String::new(),
            is_fenced: false,
            listed: Vec::new(),
        }
    }

    fn at(root: &Path, way_up: &str) -> Self {
        let mut project = Self::without_rulebook(root);
        way_up.clone_into(&mut project.way_up);
        let shown = [way_up, POLICIES].concat();
        project.set_files(read_folder(&root.join(POLICIES), &shown, Layer::Project));
        project
    }

    /// Makes these its rulebook, with what they include from inside the repository.
    pub fn set_files(&mut self, sources: Vec<Source>) {
        (self.listed, self.is_fenced) = (Vec::new(), false);
        if !includes::are_in(&sources) {
            self.sources = sources;
            return;
        }
        self.listed = sources;
        let top = worktrees::checkout_around(&self.root).unwrap_or(&self.root);
        self.follow_includes(Some(&files::real_path(&FullPath::from_os(top))));
    }

    /// Also reads what it includes from outside the repository.
    pub fn unfence(&mut self) {
        if self.is_fenced {
            self.follow_includes(None);
        }
    }

    /// As it is with nothing read from outside the repository, if it includes anything.
    pub fn fenced(&self) -> Option<Self> {
        (!self.listed.is_empty()).then(|| {
            let mut fenced = self.clone();
            fenced.set_files(self.listed.clone());
            fenced
        })
    }

    fn follow_includes(&mut self, fence: Option<&FullPath>) {
        let root = FullPath::from_os(&self.root);
        // Any folder so far below the root will do, as each name starts by going up from it.
        let base = root.join(&self.way_up.replace("..", POLICIES));
        let setting = Setting {
            base: &base,
            project: Some((&files::real_path(&root), &self.way_up)),
            fence,
        };
        let included = includes::follow(self.listed.clone(), &setting);
        (self.sources, self.is_fenced) = (included.sources, included.was_fenced);
    }

    /// The outer rulebooks, and then itself.
    pub fn rulebooks(&self) -> impl Iterator<Item = &Self> {
        self.outer.iter().chain([self])
    }

    /// Each of [`Self::rulebooks`] as it is for a client that starts in its folder.
    pub fn each_as_started_in(&self) -> impl Iterator<Item = Self> {
        self.rulebooks().enumerate().map(|(above, rulebook)| Self {
            outer: self.outer.iter().take(above).cloned().collect(),
            ..rulebook.clone()
        })
    }

    /// The files of all its rulebooks, each rulebook in a layer of its own.
    pub fn into_layers(self) -> Vec<Source> {
        if self.outer.is_empty() {
            return self.sources;
        }
        let rulebooks = self.outer.into_iter().map(|outer| outer.sources);
        let mut all = Vec::new();
        for (above, sources) in rulebooks.chain([self.sources]).enumerate() {
            for mut source in sources {
                source.layer = Layer::of_project(above);
                all.push(source);
            }
        }
        all
    }

    fn says_something(&self) -> bool {
        let mut sources = self.sources.iter();
        sources.any(|source| !source.is_foreign() && !source.is_blank())
    }

    pub fn has_rulebook(&self) -> bool {
        self.sources.iter().any(|source| !source.is_foreign())
    }

    /// The project by every path that it goes by, led by the worktree that `folder` is in.
    pub fn roots(&self, folder: Option<&FullPath>) -> Vec<FullPath> {
        let written = FullPath::from_os(&self.root);
        let real = files::real_path(&written);
        let mut roots = Vec::new();
        if let Some(folder) = folder.filter(|folder| **folder != written) {
            roots.extend(worktrees::counterpart_around(
                &real,
                &files::real_path(folder),
            ));
        }
        let main_checkout = worktrees::in_main_checkout(&real);
        roots.extend(
            [Some(real), main_checkout, Some(written)]
                .into_iter()
                .flatten(),
        );
        // A client on Windows may start a Linux build of the hook, to which its folder is no path.
        if !cfg!(windows) {
            roots.extend(folder.filter(|folder| folder.is_on_windows()).cloned());
        }
        roots.dedup();
        roots
    }
}

/// The rulebooks from the root of the repository down to the folder above `root`.
fn rulebooks_above(root: &Path) -> Vec<Project> {
    let Some(top) = worktrees::checkout_around(root) else {
        return Vec::new();
    };
    let folders = root.ancestors().enumerate().skip(1);
    let inside = folders.take_while(|(_, folder)| folder.starts_with(top));
    let projects = inside.map(|(levels, folder)| Project::at(folder, &"../".repeat(levels)));
    let mut outer = Vec::from_iter(projects.filter(Project::says_something));
    outer.reverse();
    outer
}
