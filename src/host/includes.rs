//! Follows `include`, from the files of one rulebook folder to all the files of their layer.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use super::{files, folders, rulebook_cache, worktrees};
use crate::rulebook::{Code, Fault, IncludedPaths, MOST_BYTES, Source};
use crate::text::path::{FullPath, with_slashes};
use crate::text::path_glob::{PathGlob, Reach};
use crate::text::strings::Strings;
use crate::text::{braces, glob};

const MOST_FILES: usize = 200;
const MOST_DEPTH: usize = 8;
/// How many names are looked at to expand the folders and globs of one layer.
const MOST_NAMES: usize = 10_000;

/// The files of one layer.
pub struct Included {
    /// What is included comes before what includes it.
    pub sources: Vec<Source>,
    /// Something was left unread because it is outside the fence.
    pub was_fenced: bool,
}

/// How the files of a layer are named and where they may be.
pub struct Setting<'a> {
    /// The folder that relative names of files start from.
    pub base: &'a FullPath,
    /// The root of the layer's project, and the way to it from `base`, such as `../`.
    pub project: Option<(&'a FullPath, &'a str)>,
    /// The folder outside of which nothing is read, with its symlinks resolved.
    pub fence: Option<&'a FullPath>,
}

pub fn are_in(sources: &[Source]) -> bool {
    let mut applying = sources.iter().filter(|source| source.applies());
    applying.any(|source| !source.file.include.is_empty())
}

pub fn follow(sources: Vec<Source>, setting: &Setting) -> Included {
    let nodes = sources.into_iter().map(|source| Node {
        real: files::real_path(&setting.base.join(&source.document.name)),
        source,
        includes: Vec::new(),
        inherits_trial: false,
        is_reached: true,
    });
    let mut walk = Walk {
        setting,
        nodes: nodes.collect(),
        open: Vec::new(),
        finished: Vec::new(),
        files_left: MOST_FILES,
        bytes_left: MOST_BYTES,
        names_left: MOST_NAMES,
        was_fenced: false,
    };
    for index in 0..walk.nodes.len() {
        walk.visit(index);
    }
    walk.into_included()
}

struct Node {
    source: Source,
    real: FullPath,
    includes: Vec<usize>,
    /// Its `inherited_within` is set, by the first file that includes it. For a file of the rulebook's
    /// own folder that is so from the start, and it inherits none.
    is_reached: bool,
    /// Every file that includes it is on trial.
    inherits_trial: bool,
}

impl Node {
    /// A file that is reached in two ways holds wherever either would have it hold.
    fn inherit(&mut self, within: &[Strings], on_trial: bool) {
        self.inherits_trial = on_trial && (self.inherits_trial || !self.is_reached);
        let known = &mut self.source.inherited_within;
        if !std::mem::replace(&mut self.is_reached, true) {
            *known = within.to_vec();
            return;
        }
        // A path must be in every list. So for the ways `[a], [b]` and `[c]`, the lists are
        // `[a, c], [b, c]`.
        let pairs = known
            .iter()
            .flat_map(|one| within.iter().map(move |other| (one, other)));
        let either = pairs.map(|(one, other)| {
            let added = other.iter().filter(|glob| !one.contains(glob));
            Strings(one.iter().chain(added).cloned().collect())
        });
        *known = either.take(MOST_FILES).collect();
    }
}

struct Walk<'a> {
    setting: &'a Setting<'a>,
    nodes: Vec<Node>,
    /// The chain of files that leads to the one being read.
    open: Vec<usize>,
    /// Each file comes after all that it includes.
    finished: Vec<usize>,
    files_left: usize,
    bytes_left: u64,
    names_left: usize,
    was_fenced: bool,
}

impl Walk<'_> {
    fn visit(&mut self, index: usize) {
        let Some(node) = self.nodes.get(index) else {
            return;
        };
        if self.finished.contains(&index) {
            return;
        }
        let (folder, source) = (node.real.parent(), &node.source);
        let items = source.file.include.iter().filter(|_| source.applies());
        let items = Vec::from_iter(items.cloned());
        self.open.push(index);
        for item in items {
            for fault in self.include(index, &folder, &item) {
                if let Some(Node { source, .. }) = self.nodes.get_mut(index) {
                    let span = source.span("include").at(&item);
                    source.diagnostics.push(fault.at(&span));
                }
            }
        }
        self.open.pop();
        self.finished.push(index);
    }

    /// Loads what one item of `include` names. A file with a fault does not stop the others.
    fn include(&mut self, index: usize, folder: &FullPath, item: &str) -> Vec<Fault> {
        let mut faults = Vec::new();
        for choice in braces::expand_glob(item).unwrap_or_else(|| vec![item.to_owned()]) {
            match self.files_named(index, folder, &choice) {
                Ok(paths) => {
                    faults.extend(paths.iter().filter_map(|path| self.load(index, path).err()));
                }
                Err(fault) => faults.push(fault),
            }
        }
        faults
    }

    fn files_named(
        &mut self,
        index: usize,
        folder: &FullPath,
        item: &str,
    ) -> Result<Vec<FullPath>, Fault> {
        let (start, pattern) = split_at_wildcard(folder, item)?;
        let real = self.inside_fence(&start)?;
        let pattern = pattern.or_else(|| is_folder(&real).then(|| "*.toml".to_owned()));
        let Some(pattern) = pattern else {
            self.protect_file(index, &start);
            return Ok(vec![start]);
        };
        let mut paths = self.matching(&start, &pattern, item)?;
        self.protect(index, start, pattern);
        // `include = "*.toml"` means the others.
        let own = self.nodes.get(index).map(|node| &node.real);
        paths.retain(|path| Some(&files::real_path(path)) != own);
        if paths.is_empty() {
            return Err(missing(format!("`{item}` has no `.toml` file to include")));
        }
        Ok(paths)
    }

    /// The rulebook files below `start` that `pattern` matches, by name.
    fn matching(
        &mut self,
        start: &FullPath,
        pattern: &str,
        item: &str,
    ) -> Result<Vec<FullPath>, Fault> {
        let mut found = Vec::new();
        let whole = PathGlob::new(pattern);
        let mut pending = vec![start.clone()];
        while let Some(folder) = pending.pop() {
            let entries = match fs::read_dir(self.inside_fence(&folder)?) {
                Ok(entries) => entries,
                Err(error) => return Err(self.unreadable(&folder, &error)),
            };
            for entry in entries.flatten() {
                self.names_left = self.names_left.checked_sub(1).ok_or_else(|| {
                    too_much(format!("`{item}` searches over {MOST_NAMES} names"))
                })?;
                let path = folder.join(&entry.file_name().to_string_lossy());
                let rest = path.relative_to(start).unwrap_or("");
                if path.name().starts_with('.') {
                    continue;
                }
                if is_toml(&path) {
                    let spellings = [rest.to_owned(), rest.to_lowercase()];
                    let is_meant = spellings.iter().any(|one| whole.matches(one, Reach::EXACT));
                    found.extend(is_meant.then_some(path));
                } else if may_lead_to_match(pattern, rest) && is_folder(&path) {
                    // As in a shell, `**` does not follow a link, which may lead in a circle.
                    let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                    pending.extend((!is_link || !pattern.contains("**")).then_some(path));
                }
            }
        }
        found.sort();
        Ok(found)
    }

    fn load(&mut self, includer: usize, path: &FullPath) -> Result<(), Fault> {
        let real = self.inside_fence(path)?;
        if real != *path {
            self.protect_file(includer, &real);
        }
        let index = match self.nodes.iter().position(|node| node.real == real) {
            Some(known) if self.open.contains(&known) => return Err(self.cycle(known)),
            Some(known) => known,
            None => {
                let source = self.read(includer, path)?;
                self.nodes.push(Node {
                    source,
                    real,
                    includes: Vec::new(),
                    inherits_trial: false,
                    is_reached: false,
                });
                self.nodes.len() - 1
            }
        };
        if let Some(node) = self.nodes.get_mut(includer) {
            node.includes.push(index);
        }
        self.visit(index);
        Ok(())
    }

    fn read(&mut self, includer: usize, path: &FullPath) -> Result<Source, Fault> {
        let name = self.name_of(path);
        if self.open.len() > MOST_DEPTH {
            return Err(too_much(format!(
                "`{name}` is included more than {MOST_DEPTH} levels deep"
            )));
        }
        self.files_left = self
            .files_left
            .checked_sub(1)
            .ok_or_else(|| too_much(format!("more than {MOST_FILES} files are included")))?;
        // Lint shows the faulty lines of a file, and those of `.env` are not for showing.
        if !is_toml(path) && files::is_file(path) {
            return Err(missing(format!("`{name}` is not a `.toml` file")));
        }
        let bytes = files::read(path.as_ref(), self.bytes_left)
            .map_err(|error| self.unreadable(path, &error))?;
        let left = self.bytes_left.checked_sub(bytes.len() as u64);
        self.bytes_left = left
            .ok_or_else(|| too_much(format!("with `{name}`, the included files are over 8 MiB")))?;
        let layer = self.nodes.get(includer).map(|node| node.source.layer);
        let layer = layer.ok_or_else(|| missing(format!("nothing includes `{name}`")))?;
        Ok(rulebook_cache::read(&name, layer, Ok(bytes)))
    }

    /// `path` with its symlinks resolved, if it may be read.
    fn inside_fence(&mut self, path: &FullPath) -> Result<FullPath, Fault> {
        let real = files::real_path(path);
        if self.setting.fence.is_none_or(|fence| real.is_within(fence)) {
            return Ok(real);
        }
        self.was_fenced = true;
        let name = self.name_of(path);
        Err(Fault::new(
            Code::IncludeOutside,
            format!("`{name}` is outside this untrusted project, so it is not read"),
            "review it with `qpolicy trust`",
        ))
    }

    fn name_of(&self, path: &FullPath) -> String {
        let in_project = self.setting.project.and_then(|(root, way_up)| {
            let from_root = path.relative_to(root).map(str::to_owned).or_else(|| {
                // The same in every checkout, so that trust holds in a worktree.
                let top = worktrees::checkout_around(root.as_ref())?;
                let top = FullPath::from_os(top);
                let levels = root.relative_to(&top)?.split('/').count();
                Some("../".repeat(levels) + path.relative_to(&top)?)
            });
            Some(format!("{way_up}{}", from_root?))
        });
        in_project.unwrap_or_else(|| path.to_string())
    }

    fn protect_file(&mut self, index: usize, file: &FullPath) {
        self.protect(index, file.parent(), glob::escape(file.name()));
    }

    /// Notes the files as a part of the rulebook, so that an edit of them asks as one of `policies/` does.
    fn protect(&mut self, index: usize, folder: FullPath, glob: String) {
        if let Some(node) = self.nodes.get_mut(index) {
            node.source.included.push(IncludedPaths { folder, glob });
        }
    }

    fn unreadable(&self, path: &FullPath, error: &std::io::Error) -> Fault {
        let name = self.name_of(path);
        missing(match error.kind() {
            std::io::ErrorKind::NotFound => format!("the included `{name}` does not exist"),
            _ => format!("the included `{name}` can't be read: {error}"),
        })
    }

    fn cycle(&self, first: usize) -> Fault {
        let chain = self.open.iter().skip_while(|index| **index != first);
        let nodes = chain.chain([&first]).filter_map(|at| self.nodes.get(*at));
        let names = Vec::from_iter(nodes.map(|node| node.source.document.name.as_str()));
        Fault::new(
            Code::IncludeCycle,
            format!("the includes go in a circle: {}", names.join(" > ")),
            "remove one of them",
        )
    }

    fn into_included(mut self) -> Included {
        for index in self.finished.iter().rev() {
            let Some(Node {
                source,
                includes,
                inherits_trial,
                ..
            }) = self.nodes.get_mut(*index)
            else {
                continue;
            };
            source.file.trial |= *inherits_trial;
            let on_trial = source.file.trial;
            let (depth, includes) = (source.depth + 1, includes.clone());
            let within = Vec::from_iter(source.confinements().cloned());
            for included in includes {
                if let Some(node) = self.nodes.get_mut(included) {
                    node.source.depth = node.source.depth.max(depth);
                    node.inherit(&within, on_trial);
                }
            }
        }
        let mut sources = Vec::from_iter(self.nodes.into_iter().map(|node| node.source));
        sources.sort_by_cached_key(|one| (Reverse(one.depth), one.document.name.clone()));
        Included {
            sources,
            was_fenced: self.was_fenced,
        }
    }
}

/// `../teams/*/a.toml` is the folder `../teams` and the pattern `*/a.toml`.
fn split_at_wildcard(folder: &FullPath, item: &str) -> Result<(FullPath, Option<String>), Fault> {
    if item.trim().is_empty() || item.contains("://") {
        return Err(missing(format!(
            "`{item}` is not a path, and nothing is fetched"
        )));
    }
    let item = &with_slashes(Path::new(item));
    let (from, path) = match item.strip_prefix("~/") {
        Some(rest) => {
            let home = folders::home().ok_or_else(|| missing("HOME is not set".to_owned()))?;
            (FullPath::from_os(&home), rest)
        }
        None => (folder.clone(), item.as_str()),
    };
    let mut names = path.split_inclusive('/').peekable();
    let literal = std::iter::from_fn(|| names.next_if(|name| !glob::has_wildcard(name)));
    let start = from.join(&String::from_iter(literal));
    let mut pattern = String::from_iter(names).trim_end_matches('/').to_owned();
    if pattern.is_empty() {
        return Ok((start, None));
    }
    // `teams/*/policies` and `teams/**` name folders, and `teams/*` the files in one.
    let last = pattern.rsplit('/').next().unwrap_or("");
    if item.ends_with('/') || last == "**" || !last.contains(['.', '*']) {
        pattern += "/*.toml";
    } else if last.ends_with('*') {
        pattern += ".toml";
    }
    Ok((start, Some(pattern)))
}

/// Whether something below the folder `path` could match `pattern`.
fn may_lead_to_match(pattern: &str, path: &str) -> bool {
    let mut parts = pattern.split('/');
    for name in path.split('/') {
        match parts.next() {
            Some("**") => return true,
            Some(part) if glob::matches_name(part, name) => {}
            _ => return false,
        }
    }
    parts.next().is_some()
}

fn is_folder(path: &FullPath) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.is_dir())
}

fn is_toml(path: &FullPath) -> bool {
    path.name().to_lowercase().ends_with(".toml")
}

fn missing(message: String) -> Fault {
    let help = "the path is from this file's folder; \
        if it is in a submodule or a package, check that out or install it";
    Fault::new(Code::BadInclude, message, help)
}

fn too_much(message: String) -> Fault {
    Fault::new(
        Code::TooLarge,
        message,
        "include less, or name it more closely",
    )
}
