//! A rule's arrays of globs. Letter case is ignored, and a glob that starts with `!` excludes.

use std::cell::OnceCell;

use crate::text::path_glob::{PathGlob, Reach, matches_by_name};
use crate::text::{braces, glob};

#[derive(Debug)]
pub struct Globs<G> {
    included: LazyGlobs<G>,
    excluded: LazyGlobs<G>,
}

/// Items that are turned into globs only when they are first needed. `json-syntax` has dozens of
/// exclusions, and an edit of `a.ts` needs none of them, since `*.json` does not include it.
#[derive(Debug)]
struct LazyGlobs<G> {
    items: Vec<String>,
    read: ReadItem<G>,
    globs: OnceCell<Vec<G>>,
}

/// Adds the globs that one item stands for: two for `*.{sh,bash}`. The item comes without its `!`.
type ReadItem<G> = fn(&str, &mut Vec<G>);

/// Over lines of text: functions and facts.
pub type TextGlobs = Globs<String>;
/// Over paths in a tool's input, such as `pages/0/content`.
pub type FieldGlobs = Globs<FieldGlob>;
/// Over the paths of files.
pub type FileGlobs = Globs<FileGlob>;

/// One glob of an array, without its `!` and with its braces expanded.
pub trait Glob {
    fn read(written: &str) -> Self;
}

impl Glob for String {
    fn read(written: &str) -> Self {
        written.to_lowercase()
    }
}

impl<G: Glob> Globs<G> {
    pub fn new<S: AsRef<str>>(items: impl IntoIterator<Item = S>) -> Self {
        Self::read_each(items, read_with_braces)
    }
}

fn read_with_braces<G: Glob>(item: &str, globs: &mut Vec<G>) {
    if item.contains('{') {
        let choices = braces::expand_glob(item).unwrap_or_default();
        globs.extend(choices.iter().map(|choice| G::read(choice)));
    } else {
        globs.push(G::read(item));
    }
}

impl<G> Globs<G> {
    pub(super) fn read_each<S: AsRef<str>>(
        items: impl IntoIterator<Item = S>,
        read: ReadItem<G>,
    ) -> Self {
        let (mut included, mut excluded) = (Vec::new(), Vec::new());
        for item in items {
            match item.as_ref().strip_prefix('!') {
                Some(glob) => excluded.push(glob.to_owned()),
                None => included.push(item.as_ref().to_owned()),
            }
        }
        Self {
            included: LazyGlobs::new(included, read),
            excluded: LazyGlobs::new(excluded, read),
        }
    }

    pub fn included(&self) -> impl Iterator<Item = &G> {
        self.included.get().iter()
    }

    /// Whether some glob `includes` and no exclusion `excludes`. Exclusions alone include the rest.
    pub fn select(&self, includes: impl Fn(&G) -> bool, excludes: impl Fn(&G) -> bool) -> bool {
        let included = self.included.get();
        let excluded = || self.excluded.get();
        let only_excludes = included.is_empty() && !excluded().is_empty();
        (only_excludes || included.iter().any(includes)) && !excluded().iter().any(excludes)
    }
}

impl<G> LazyGlobs<G> {
    fn new(items: Vec<String>, read: ReadItem<G>) -> Self {
        let globs = OnceCell::new();
        Self { items, read, globs }
    }

    fn get(&self) -> &[G] {
        self.globs.get_or_init(|| {
            let mut globs = Vec::new();
            for item in &self.items {
                (self.read)(item, &mut globs);
            }
            globs
        })
    }
}

impl TextGlobs {
    /// For lines that are paths from the project's root. Each glob also matches what it would
    /// under `writes`, so `db/` is all that is in such a folder, and `Makefile` is at any depth.
    pub fn over_paths(items: Vec<String>) -> Self {
        Self::read_each(items, read_also_as_file_glob)
    }

    pub fn matches(&self, line: &str) -> bool {
        let line = line.to_lowercase();
        self.select(
            |glob| matches_line(glob, &line),
            |glob| matches_line(glob, &line),
        )
    }
}

fn read_also_as_file_glob(item: &str, globs: &mut Vec<String>) {
    let mut as_text: Vec<String> = Vec::new();
    read_with_braces(item, &mut as_text);
    let mut readings = Vec::from_iter(as_text.iter().map(|glob| FileGlob::read(glob)));
    globs.append(&mut as_text);
    readings.retain(|reading| reading.anchor == Anchor::Project);
    for FileGlob { spelt, .. } in readings {
        // Deleting or moving `db` itself changes what is in it.
        globs.extend(spelt.strip_suffix("/**").map(str::to_owned));
        globs.push(spelt);
    }
}

/// A line is often a path, so `**/` may also stand for nothing: `src/**/*.rs` matches `src/a.rs`.
fn matches_line(glob: &str, line: &str) -> bool {
    glob::matches(glob, line)
        || (glob.contains("**/") && glob::matches(&glob.replace("**/", ""), line))
}

/// Selects a field and all that is under it.
#[derive(Debug)]
pub struct FieldGlob(String);

impl Glob for FieldGlob {
    fn read(written: &str) -> Self {
        Self(written.to_lowercase() + "/**")
    }
}

impl FieldGlobs {
    pub fn matches(&self, path: &str) -> bool {
        let path = path.to_lowercase();
        self.select(
            |glob| matches_by_name(&glob.0, &path, Reach::EXACT),
            |glob| matches_by_name(&glob.0, &path, Reach::EXACT),
        )
    }
}

/// The folder that a path in a rulebook starts from.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Anchor {
    /// `/etc/hosts`, or `C:/Windows`
    Root,
    /// `~/.ssh`, or `$HOME/.ssh`
    Home,
    /// `src/main.rs`
    Project,
}

/// The anchor of `path`, and what follows it.
pub fn split_anchor(path: &str) -> (Anchor, &str) {
    for home in ["~", "$HOME", "$home"] {
        if let Some(rest) = path.strip_prefix(home)
            && (rest.is_empty() || rest.starts_with('/'))
        {
            return (Anchor::Home, rest);
        }
    }
    if path.starts_with('/') || starts_with_drive(path) {
        (Anchor::Root, path)
    } else {
        (Anchor::Project, path)
    }
}

/// `C:/`, or a glob for several drives such as `[d-z]:/`.
fn starts_with_drive(path: &str) -> bool {
    path.split_once(':').is_some_and(|(drive, rest)| {
        let is_class = drive.starts_with('[') && drive.ends_with(']');
        (drive.len() == 1 || is_class) && rest.starts_with(['/', '\\'])
    })
}

/// A glob of `writes` or `reads`, over a path from its anchor.
#[derive(Debug)]
pub struct FileGlob {
    pub anchor: Anchor,
    /// In lower case.
    pub glob: PathGlob,
    /// The same in the letter case in which it was written.
    spelt: String,
}

impl FileGlobs {
    /// Over folders and all that is in them. Unlike a file glob, `api` is only the one at the root.
    pub fn of_folders(folders: Vec<String>) -> Self {
        Self::new(folders.iter().map(|item| {
            let (mark, folder) = item
                .strip_prefix('!')
                .map_or(("", &**item), |rest| ("!", rest));
            let is_relative = split_anchor(folder).0 == Anchor::Project;
            let start = if is_relative { "./" } else { "" };
            let folder = folder.trim_end_matches("/**").trim_end_matches('/');
            format!("{mark}{start}{folder}/**")
        }))
    }
}

impl FileGlob {
    /// The path from the anchor that it spells out before any wildcard: `.ssh` for `~/.ssh/**`.
    /// Of a glob for any depth, such as `.env`, it is the one at the top.
    pub fn literal_start(&self) -> Option<&str> {
        let path = self.spelt.trim_start_matches("**/").trim_start_matches('/');
        let literal = match path.split_once(['*', '?', '[', '\\']) {
            Some((before, _)) => before.rsplit_once('/')?.0,
            None => path,
        };
        Some(literal).filter(|literal| !literal.is_empty())
    }
}

impl Glob for FileGlob {
    /// As in `.gitignore`, `db/` is all that is in such a folder, and `*.pem` is at any depth.
    fn read(written: &str) -> Self {
        // After a drive, `\` parts names and escapes nothing.
        if starts_with_drive(written) && written.contains('\\') {
            return Self::read(&written.replace('\\', "/"));
        }
        let (anchor, rest) = split_anchor(written);
        let is_folder = written.len() > 1 && written.ends_with('/');
        let contents = if is_folder { "**" } else { "" };
        let names_a_folder_above = rest.trim_end_matches('/').contains('/');
        let from_project = rest.trim_start_matches("./");
        let spelt = match anchor {
            Anchor::Root | Anchor::Home => [rest, contents].concat(),
            Anchor::Project if rest == "." => String::new(),
            Anchor::Project if names_a_folder_above => [from_project, contents].concat(),
            Anchor::Project => ["**/", from_project, contents].concat(),
        };
        Self {
            anchor,
            glob: PathGlob::new(spelt.to_lowercase()),
            spelt,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_glob_is_read_as_in_gitignore() {
        for (written, anchor, glob) in [
            ("*.pem", Anchor::Project, "**/*.pem"),
            ("db/", Anchor::Project, "**/db/**"),
            ("./src/*.rs", Anchor::Project, "src/*.rs"),
            ("~/.ssh/", Anchor::Home, "/.ssh/**"),
            ("~user", Anchor::Project, "**/~user"),
            (r"D:\Data\*.db", Anchor::Root, "d:/data/*.db"),
            ("/etc/hosts", Anchor::Root, "/etc/hosts"),
        ] {
            let read = FileGlob::read(written);
            assert_eq!((read.anchor, read.glob.as_str()), (anchor, glob));
        }
    }

    #[test]
    fn exclusions_are_read_only_for_what_is_included() {
        let globs = TextGlobs::new(["*.json", "!{bad,broken}*"]);
        assert!(!globs.matches("bad.ts"));
        assert!(globs.excluded.globs.get().is_none());
        assert!(globs.matches("good.json") && !globs.matches("bad.json"));
    }

    #[test]
    fn exclusions_alone_include_the_rest_and_no_glob_includes_nothing() {
        let globs = TextGlobs::new(["!{Main,master}"]);
        assert!(globs.matches("topic") && !globs.matches("MAIN"));
        assert!(!TextGlobs::new([""; 0]).matches("topic"));
    }
}
