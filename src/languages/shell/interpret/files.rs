//! The files that a command reads and writes, as the selectors of its grammar pick them.

use std::path::Path;

use super::budget::LOOKUP;
use super::command::Invocation;
use super::walker::{Walked, Walker};
use crate::languages::analysis::{Access, Arg, Mode};
use crate::languages::patch;
use crate::rulebook::program::Files;
use crate::text::path;

/// Names that the shell and the system give to streams. Nothing is stored there.
const STREAMS: [&str; 6] = [
    "/dev/null",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/tty",
    "/dev/fd",
];

const FRESH_NAME: &str = "tmp.XXXXXXXXXX";

/// A path that a selector picks, as it was written.
struct Selected {
    word: Arg,
    extent: Extent,
    copy_of: Option<String>,
}

/// How much is meant if a path turns out to be a folder.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// All that is in it, as with `out` in `rm -r out`.
    Tree,
    /// The path alone, as with `out` in `cp a out`, which leaves the rest of `out` as it is.
    Itself,
}

impl Selected {
    fn new(word: Arg, extent: Extent) -> Self {
        Self {
            word,
            extent,
            copy_of: None,
        }
    }

    fn copied_from(mut self, source: &Arg) -> Self {
        self.copy_of = Some(source.text.clone());
        self
    }
}

impl Walker<'_> {
    pub fn record_access(&mut self, access: Access) {
        let mut streams = STREAMS.iter();
        let is_stream = streams.any(|stream| path::within(stream, access.path.as_str()).is_some())
            || (access.path.is_on_windows() && access.path.name().eq_ignore_ascii_case("nul"));
        if !is_stream {
            self.found.files.push(access);
        }
    }

    /// Notes that the accesses from the index `first` on are those of a job in the background.
    pub fn leave_running(&mut self, first: usize) {
        for file in self.found.files.iter_mut().skip(first) {
            file.background = true;
        }
    }

    pub fn record_files(&mut self, invocation: &Invocation) -> Walked<()> {
        for (mode, selectors) in invocation.arguments.grammar.files() {
            for selector in invocation.arguments.select(selectors) {
                for selected in select_paths(&selector.target, invocation) {
                    self.record_file(selected, mode, invocation)?;
                }
            }
        }
        let command = self.found.commands.get(invocation.index);
        let patches = command.map(patch::given_to).unwrap_or_default();
        let patched = patches.into_iter().flat_map(patch::files);
        for (word, mode) in Vec::from_iter(patched.map(|(file, mode)| (Arg::literal(file), mode))) {
            self.record_file(Selected::new(word, Extent::Itself), mode, invocation)?;
        }
        Ok(())
    }

    /// What `mktemp` prints. The name is made up, and stands for any that is not yet taken.
    pub fn fresh_path(&self, invocation: &Invocation) -> Option<String> {
        let selectors = &invocation.arguments.grammar.temporary;
        if selectors.is_empty() {
            return None;
        }
        for selector in invocation.arguments.select(selectors) {
            if let Some(chosen) = select_paths(&selector.target, invocation).pop() {
                return Some(match selector.target {
                    Files::ValueOf(_) => format!("{}/{FRESH_NAME}", chosen.word.text),
                    _ => chosen.word.text,
                });
            }
        }
        Some(format!("/tmp/{FRESH_NAME}"))
    }

    fn record_file(&mut self, selected: Selected, mode: Mode, by: &Invocation) -> Walked<()> {
        let Selected {
            word,
            extent,
            copy_of,
        } = selected;
        self.budget
            .spend(LOOKUP + by.folder.as_str().len() + word.text.len())?;
        // Neither operand of `diff - <(ls)` is a file.
        if word.text == "-" || self.process_outputs.contains_key(&word.text) {
            return Ok(());
        }
        self.record_access(Access {
            path: by.folder.join(&word.text),
            spelt: by.folder.spell(&word.text),
            glob: word.glob,
            mode,
            tree: extent == Extent::Tree && mode.is_write() && by.arguments.grammar.trees,
            commands: by.index..by.index + 1,
            redirect: false,
            copy_of: copy_of.map(|source| by.folder.join(&source)),
            background: false,
        });
        Ok(())
    }
}

fn select_paths(files: &Files, invocation: &Invocation) -> Vec<Selected> {
    // An empty word names no file. It is the suffix in `sed -i '' s/a/b/ file`.
    let operands = Vec::from_iter(invocation.operands().filter(|word| !word.text.is_empty()));
    match (files, operands.as_slice()) {
        (Files::Operands, all) => trees(all),
        (Files::First, [first, ..]) => trees(&[first]),
        (Files::Rest, [_, rest @ ..]) => trees(rest),
        (Files::Sources, [sources @ .., _]) => trees(sources),
        (Files::Destination, [sources @ .., last]) if !sources.is_empty() => copies(sources, last),
        (Files::First | Files::Rest | Files::Sources | Files::Destination, _) => Vec::new(),
        (Files::AfterPrefix(prefix), all) => {
            literal_trees(all.iter().filter_map(|word| word.text.strip_prefix(prefix)))
        }
        (Files::ValueOf(option), _) => literal_trees(invocation.arguments.values(option)),
        (Files::IntoFolder(option), all) => invocation
            .arguments
            .values(option)
            .flat_map(|folder| copies(all, &Arg::literal(format!("{folder}/"))))
            .collect(),
    }
}

fn trees(words: &[&Arg]) -> Vec<Selected> {
    Vec::from_iter(
        words
            .iter()
            .map(|&word| Selected::new(word.clone(), Extent::Tree)),
    )
}

fn literal_trees<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<Selected> {
    Vec::from_iter(paths.map(|path| Selected::new(Arg::literal(path), Extent::Tree)))
}

/// What a copy or a move writes.
///
/// `cp a b` writes either `b` or `b/a`, and only the disk knows which. Both are reported, unless
/// the name tells, as it does in `cp a b.txt`.
fn copies(sources: &[&Arg], destination: &Arg) -> Vec<Selected> {
    let mut itself = Selected::new(destination.clone(), Extent::Itself);
    if let [only] = sources {
        itself = itself.copied_from(only);
    }
    if matches!(sources, [only] if !only.glob) && looks_like_a_file(&destination.text) {
        return vec![itself];
    }
    let mut written = Vec::new();
    for source in sources {
        let name = path::name(&source.text);
        if matches!(name, "" | "." | "..") {
            continue;
        }
        let inside = Arg {
            text: format!("{}/{name}", destination.text),
            glob: source.glob,
        };
        // In `cp src/* out`, the wildcard is about what is in `src`, not about all that is in
        // `out`.
        let extent = if source.glob {
            Extent::Itself
        } else {
            Extent::Tree
        };
        written.push(Selected::new(inside, extent).copied_from(source));
    }
    written.push(itself);
    written
}

/// An extension of one letter does not count, since `conf.d` is a folder.
fn looks_like_a_file(path: &str) -> bool {
    let extension = Path::new(path).extension().unwrap_or_default();
    !path.ends_with('/') && extension.len() > 1
}

#[cfg(test)]
mod tests {
    use super::super::testing::{analysis, files};

    #[test]
    fn a_destination_may_be_a_folder_unless_its_name_tells() {
        assert_eq!(files("cp x/a b.d"), ["write /p/b.d/a", "write /p/b.d"]);
        assert_eq!(files("cp x/a b.txt"), ["write /p/b.txt"]);
        assert_eq!(
            files("cp -t b.txt a"),
            ["write /p/b.txt/a", "write /p/b.txt"]
        );
    }

    #[test]
    fn a_copy_does_not_replace_all_of_its_destination() {
        let trees = analysis("cp a b").files.into_iter().map(|file| file.tree);
        assert_eq!(Vec::from_iter(trees), [true, false]);
    }

    #[test]
    fn a_prefix_selects_the_rest_of_its_operand() {
        assert_eq!(files("dd if=a of=/b bs=1"), ["read /p/a", "write /b"]);
    }

    #[test]
    fn streams_are_not_files() {
        assert!(files("cat - '' /dev/fd/3 <(ls)").is_empty());
    }
}
