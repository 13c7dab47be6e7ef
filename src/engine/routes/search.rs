//! Looks behind committed code that a limit has left out, for code of the agent's own.
//!
//! A committed `ci.sh` of 2 MiB is not followed. But if it has the line `sh tidy.sh`, then a changed
//! `tidy.sh` would run without anyone having seen it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::finder::Finder;
use super::inner::{Opened, Owner};
use super::limit::{Code, Gap};
use super::owners::Owners;
use crate::languages::file_content::Content;
use crate::languages::mentions::{self, Mention, Scanner};
use crate::text::path::{FullPath, has_root};

/// It is shared by a whole call, and so are its limits.
#[derive(Clone)]
pub struct Search {
    /// By the index of the agent's command, the files that have been searched for it.
    searched: BTreeSet<(usize, FullPath)>,
    scanner: Scanner,
    bytes_to_search: usize,
    bytes_to_read: usize,
    words_to_look_up: usize,
}

impl Default for Search {
    /// This much fits into the time that is kept in reserve when following ends.
    fn default() -> Self {
        Self {
            searched: BTreeSet::new(),
            scanner: Scanner::default(),
            bytes_to_search: 4 << 20,
            bytes_to_read: 32 << 20,
            words_to_look_up: 5000,
        }
    }
}

/// Code that is yet to be searched.
struct Unsearched {
    text: String,
    /// The folder of its file, if it has one.
    folder: Option<FullPath>,
}

impl Search {
    /// A file of the agent's own that `gap` names, or that the committed code which it names does.
    pub fn own_code_behind(
        &mut self,
        command: usize,
        gap: &Gap,
        finder: &Finder,
        owners: &mut Owners,
    ) -> Option<FullPath> {
        let text = match &gap.code {
            Code::Text(text) => text.clone(),
            Code::InFile => self.read(gap.file.as_ref()?, gap, finder)?,
        };
        let folder = gap.file.as_ref().map(FullPath::parent);
        let mut waiting = vec![Unsearched { text, folder }];
        while let Some(code) = waiting.pop() {
            for (mention, path) in self.mentioned(&code, gap, finder) {
                let key = (command, path.clone());
                if self.searched.contains(&key) {
                    continue;
                }
                let Some(text) = self.read(&path, gap, finder) else {
                    continue;
                };
                if matches!(mention, Mention::Path(_)) && !text.starts_with("#!") {
                    continue;
                }
                self.searched.insert(key);
                match owners.of(&path, gap.command, finder) {
                    Owner::Agent => return Some(path),
                    Owner::Team => waiting.push(Unsearched {
                        text,
                        folder: Some(path.parent()),
                    }),
                    Owner::Other => {}
                }
            }
        }
        None
    }

    /// Each file that exists where a word of `code` may point. A path may start in the working
    /// directory, after the last `cd`, beside the script, or at the project's root.
    fn mentioned<'t>(
        &mut self,
        code: &'t Unsearched,
        gap: &Gap,
        finder: &Finder,
    ) -> Vec<(Mention<'t>, FullPath)> {
        let Some(bytes_left) = self.bytes_to_search.checked_sub(code.text.len()) else {
            return Vec::new();
        };
        self.bytes_to_search = bytes_left;
        let (mut moved_to, mut words) = (Rc::new(gap.folder.clone()), Vec::new());
        for mention in self.scanner.scan(&code.text, &*finder.book.tables) {
            match mention {
                Mention::Folder(to) => {
                    moved_to = Rc::new(gap.folder.join(&mentions::after_variables(to)))
                }
                Mention::Code(written) | Mention::Path(written) => {
                    words.push((mention, written, Rc::clone(&moved_to)));
                }
            }
        }
        // Thousands of `cp a/1 b/1` must not use up the looks before `sh tidy.sh` has had one.
        words.sort_by_key(|(mention, ..)| matches!(mention, Mention::Path(_)));
        let root = finder.locations.checkout_of(&gap.folder);
        let (mut files, mut tried) = (Vec::new(), BTreeSet::new());
        for (mention, written, moved_to) in words {
            if self.words_to_look_up == 0 {
                break;
            }
            if !tried.insert((mention, Rc::clone(&moved_to))) {
                continue;
            }
            self.words_to_look_up -= 1;
            let relative = mentions::after_variables(written);
            let folders = [&gap.folder, &*moved_to]
                .into_iter()
                .chain(&code.folder)
                .chain(&root);
            let mut paths = BTreeSet::from_iter(folders.map(|folder| folder.join(&relative)));
            paths.extend(has_root(written).then(|| gap.folder.join(written)));
            for path in paths {
                if finder.world.exists(&path) || finder.is_rewritten(&path, gap.command) {
                    files.push((mention, path));
                }
            }
        }
        files
    }

    /// `None` for what is no code of the project. One that is too large is as if empty.
    fn read(&mut self, path: &FullPath, gap: &Gap, finder: &Finder) -> Option<String> {
        // Even an empty file costs some system calls.
        self.bytes_to_read = self.bytes_to_read.checked_sub(4096)?;
        let text = match finder.content(path, gap.command).0 {
            Content::Written { text, appends } => finder.appended(appends, &text),
            Content::Unknown => return None,
            Content::OnDisk(path) => match finder.world.open_text(&finder.followable(&path)?) {
                Opened::Text(text) => text,
                Opened::TooLarge => String::new(),
                _ => return None,
            },
        };
        self.bytes_to_read = self.bytes_to_read.saturating_sub(text.len());
        Some(text)
    }
}
