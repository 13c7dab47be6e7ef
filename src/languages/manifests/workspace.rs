//! The packages of a workspace, as the globs in its `package.json` or `pnpm-workspace.yaml` give them.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Disk, Limit};
use crate::text::path::FullPath;
use crate::text::path_glob::{Reach, matches_by_name};
use crate::text::{braces, glob};

/// How many folders are listed for all the `**` of one workspace.
const MOST_FOLDERS: usize = 10_000;

pub struct Workspace {
    /// The file that has the globs.
    file: FullPath,
    globs: Vec<String>,
}

impl Workspace {
    pub fn from_yaml(file: FullPath, yaml: &str) -> Self {
        Self {
            file,
            globs: listed_packages(yaml),
        }
    }

    /// `workspaces` is an array, or an object with one under `packages`.
    pub fn from_json(file: FullPath, workspaces: &Value) -> Option<Self> {
        let items = workspaces
            .get("packages")
            .unwrap_or(workspaces)
            .as_array()?;
        let globs = items.iter().filter_map(Value::as_str).map(str::to_owned);
        Some(Self {
            file,
            globs: globs.collect(),
        })
    }

    /// The file of this name in each package. One that a `!` glob excludes still counts.
    pub fn files_named(&self, name: &str, disk: &dyn Disk) -> Vec<FullPath> {
        let mut walk = Walk { disk, listed: 0 };
        let (root, mut files) = (self.file.parent(), BTreeSet::new());
        let mut globs = Vec::new();
        let mut is_cut_short = false;
        for written in self.globs.iter().filter(|glob| !glob.starts_with('!')) {
            let choices = braces::expand_glob(written);
            is_cut_short |= choices.is_none();
            globs.extend(choices.unwrap_or_default());
        }
        for glob in &globs {
            // The disk can expand any other wildcard by itself.
            let folders = if glob.contains("**") {
                walk.folders_matching(&root, glob)
            } else {
                vec![root.join(glob)]
            };
            for folder in folders {
                files.extend(disk.files_matching(&folder.join(name)));
            }
        }
        if walk.listed > MOST_FOLDERS {
            // Else a `target` folder full of build output would hide the packages that lie deeper.
            let listed = disk.unignored_files(&root, name).into_iter();
            files.extend(listed.filter(|file| is_in_a_package(file, &root, &globs)));
            is_cut_short = true;
        }
        if is_cut_short {
            disk.leave_out(&self.file, Limit::Folders);
        }
        files.retain(|file| !file.as_str().contains("/node_modules/"));
        files.into_iter().collect()
    }
}

fn is_in_a_package(file: &FullPath, root: &FullPath, globs: &[String]) -> bool {
    let folder = file.parent();
    let mut from_root = globs.iter().map(|glob| root.join_glob(glob));
    from_root.any(|glob| matches_by_name(&glob, folder.as_str(), Reach::EXACT))
}

struct Walk<'a> {
    disk: &'a dyn Disk,
    /// How many folders it has been asked to list.
    listed: usize,
}

impl Walk<'_> {
    fn folders_matching(&mut self, root: &FullPath, glob: &str) -> Vec<FullPath> {
        let mut folders = vec![root.clone()];
        for name in glob.split('/').filter(|name| !name.is_empty()) {
            folders = if name == "**" {
                self.with_all_below(folders)
            } else if glob::has_wildcard(name) {
                Vec::from_iter(
                    folders
                        .iter()
                        .flat_map(|folder| self.folders_in(folder, name)),
                )
            } else {
                Vec::from_iter(folders.iter().map(|folder| folder.join(name)))
            };
        }
        folders
    }

    /// It goes level by level, so that the limit leaves out only the deepest folders.
    fn with_all_below(&mut self, mut folders: Vec<FullPath>) -> Vec<FullPath> {
        let mut done = 0;
        while let Some(folder) = folders.get(done) {
            let inside = self.folders_in(folder, "*");
            folders.extend(inside);
            done += 1;
        }
        folders
    }

    fn folders_in(&mut self, folder: &FullPath, pattern: &str) -> Vec<FullPath> {
        self.listed += 1;
        if self.listed > MOST_FOLDERS {
            return Vec::new();
        }
        let mut inside = self.disk.folders_in(folder);
        inside
            .retain(|one| one.name() != "node_modules" && glob::matches_name(pattern, one.name()));
        inside
    }
}

/// The items of the key `packages`, as `- a` lines or as `[a, b]`.
fn listed_packages(yaml: &str) -> Vec<String> {
    let mut lines = yaml
        .lines()
        .skip_while(|line| !line.starts_with("packages:"));
    let first = lines.next().unwrap_or("").trim_start_matches("packages:");
    let below = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    let mut globs = Vec::new();
    for line in std::iter::once(first).chain(below) {
        let line = line.split('#').next().unwrap_or("");
        for item in split_outside_braces(line) {
            let item = item
                .trim()
                .trim_start_matches("- ")
                .trim_matches([' ', '[', ']', '"', '\'']);
            globs.extend((!item.is_empty()).then(|| item.to_owned()));
        }
    }
    globs
}

/// The comma in `{apps,libs}/*` separates no items.
fn split_outside_braces(line: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    line.split(move |character| {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    })
}
