//! The words in which a script's effects are told. Nothing here reads a script.

use crate::languages::analysis::{Analysis, Arg};
use crate::text::is_known;
use crate::text::path::{FullPath, has_root};

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Files(Files),
    /// What git is told to throw away, in the repository around `folder`.
    Discard {
        folder: FullPath,
        what: Discard,
    },
    /// Something goes, and the words don't say what.
    Unknown,
}

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Fate {
    Deleted,
    Overwritten,
    Discarded,
    /// An earlier step has moved it to where something may then be written.
    Buried,
    /// It is only moved. An undo of anything else may need its place, and so must put it back.
    Moved,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Files {
    pub path: Spelt,
    pub fate: Fate,
    /// All that is in it, if it is a folder.
    pub tree: bool,
    /// If it is a symlink, its target is what goes: `> link` and `cp a link`, but not `rm link`.
    pub follows_link: bool,
    pub filter: Filter,
}

/// A path from the root as the program gets it, since `link/` and `link/..` mean more to the system
/// than their text shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Spelt {
    pub text: String,
    /// It has wildcards that the shell expands.
    pub glob: bool,
}

/// Which of the files under a path are meant.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    All,
    /// Those at any depth whose name matches one of these globs, as in `find -name`.
    Named(Vec<String>),
    /// Those that a copy of this source would land on.
    CopyOf(Source),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub path: Spelt,
    /// Its contents go straight into the destination, as in `cp -r a/. b`.
    pub merges: bool,
    /// The script changes it first, so the disk does not show what it will hold.
    pub is_changed: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Discard {
    /// The changes under `paths`. They take the state of `revision`, if git knows one by that name,
    /// and else that of `otherwise`. In `git checkout a b`, only git can say what `a` is.
    Changes {
        revision: Option<String>,
        otherwise: Base,
        paths: Vec<String>,
    },
    Untracked {
        paths: Vec<String>,
        ignored_too: bool,
    },
    Branches(Vec<String>),
    /// One stash, or with `None` every one.
    Stash(Option<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    Index,
    Head,
}

impl Spelt {
    pub(super) fn new(folder: &FullPath, word: &Arg) -> Self {
        Self {
            text: folder.spell(&word.text),
            glob: word.glob,
        }
    }

    /// The folder or file in which all that it stands for lies.
    pub fn region(&self) -> FullPath {
        let literal = match self.text.split_once(['*', '?', '[']) {
            Some((before, _)) if self.glob => {
                before.rsplit_once('/').map_or("", |(above, _)| above)
            }
            _ => &self.text,
        };
        FullPath::new(literal)
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let (mine, theirs) = (self.region(), other.region());
        mine.is_within(&theirs) || theirs.is_within(&mine)
    }

    /// Whether the files that it stands for can be found. Those of `!(keep)` and `*(.)` can't.
    pub(super) fn is_plain(&self) -> bool {
        let mut openers = ["!(", "@(", "+(", "?(", "*("].into_iter();
        let is_extended = openers.any(|opener| self.text.contains(opener))
            || (self.glob && self.text.ends_with(')'));
        is_known(&self.text) && has_root(&self.text) && !is_extended
    }
}

/// One step of a call, with what it would destroy.
pub struct Step {
    /// `None` for a file tool, and for a redirect with no command.
    pub command: Option<usize>,
    /// The access that it comes from, unless it takes a command's words as a whole.
    pub file: Option<usize>,
    pub effects: Vec<Effect>,
    /// Symlinks that the script moves or copies would change what a later path means. So the effects
    /// are only right if none of these holds any.
    pub needs_no_links_in: Vec<Spelt>,
}

impl Step {
    pub(super) fn new(command: Option<usize>, file: Option<usize>, effects: Vec<Effect>) -> Self {
        Self {
            command,
            file,
            effects,
            needs_no_links_in: Vec::new(),
        }
    }

    /// Whether it is a redirect, and not what the command itself does.
    pub fn is_by_shell(&self, analysis: &Analysis) -> bool {
        let file = self.file.and_then(|at| analysis.files.get(at));
        file.is_some_and(|file| file.redirect)
    }
}
