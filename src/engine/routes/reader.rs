//! The disk from which manifests are read.

use std::cell::{Cell, RefCell};

use super::finder::Finder;
use super::inner::Opened;
use super::limit::{Gap, Limit};
use crate::languages::file_content::Content;
use crate::languages::manifests::{self, Disk};
use crate::text::path::FullPath;

/// The disk as it is by the time one command runs.
pub struct Reader<'a> {
    finder: &'a Finder<'a>,
    command: usize,
    /// A file, and the text that stands in for it.
    pub replaced: Option<(&'a FullPath, &'a str)>,
    /// Past a limit nothing is read, and it only matters whether the command would need a file.
    pub is_closed: bool,
    pub has_read: Cell<bool>,
    pub gaps: RefCell<Vec<Gap>>,
}

impl<'a> Reader<'a> {
    pub fn new(finder: &'a Finder<'a>, command: usize) -> Self {
        Self {
            finder,
            command,
            replaced: None,
            is_closed: false,
            has_read: false.into(),
            gaps: RefCell::default(),
        }
    }

    fn note(&self, file: &FullPath, limit: Limit) {
        let gap = self.finder.gap_in(file, self.command, limit);
        self.gaps.borrow_mut().push(gap);
    }
}

impl Disk for Reader<'_> {
    fn read(&self, path: &FullPath) -> Option<String> {
        self.has_read.set(true);
        if self.is_closed {
            return None;
        }
        if let Some((_, text)) = self.replaced.filter(|(replaced, _)| *replaced == path) {
            return Some(text.to_owned());
        }
        match self.finder.content(path, self.command).0 {
            Content::OnDisk(path) => match self.finder.world.open_script(&path) {
                Opened::Text(text) => Some(text),
                Opened::TooLarge => {
                    self.note(&path, Limit::FileSize);
                    None
                }
                _ => None,
            },
            Content::Written { text, appends } => Some(self.finder.appended(appends, &text)),
            Content::Unknown => None,
        }
    }

    fn files_matching(&self, glob: &FullPath) -> Vec<FullPath> {
        self.finder.world.files_matching(glob)
    }

    fn folders_in(&self, folder: &FullPath) -> Vec<FullPath> {
        self.finder.world.folders_in(folder)
    }

    fn unignored_files(&self, folder: &FullPath, name: &str) -> Vec<FullPath> {
        self.finder.world.unignored_files(folder, name)
    }

    /// To learn what one package used to run, the others need not be read again.
    fn only_package(&self) -> Option<&FullPath> {
        self.replaced.map(|(path, _)| path)
    }

    fn leave_out(&self, file: &FullPath, limit: manifests::Limit) {
        self.note(file, Limit::Manifest(limit));
    }

    fn home(&self) -> Option<&FullPath> {
        self.finder.locations.homes().first()
    }
}
