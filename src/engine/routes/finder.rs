//! One script in its place, and the files as they are by the time each of its commands runs.

use super::inner::Opened;
use super::limit::{Code, Gap, Limit};
use crate::engine::locations::Locations;
use crate::engine::world::World;
use crate::languages::Analysis;
use crate::languages::file_content::{self, Content};
use crate::rulebook::Rulebook;
use crate::rulebook::compiled::{Anchor, FileGlob};
use crate::text::is_known;
use crate::text::path::FullPath;
use crate::text::path_glob::Reach;

pub struct Finder<'a> {
    pub book: &'a Rulebook,
    pub analysis: &'a Analysis,
    pub locations: &'a Locations<'a>,
    pub world: &'a dyn World,
    /// The script that runs this one from a file, and its command that does.
    pub caller: Option<(&'a Finder<'a>, usize)>,
}

impl Finder<'_> {
    pub fn gap_in(&self, file: &FullPath, command: usize, limit: Limit) -> Gap {
        let runner = self.analysis.commands.get(command);
        Gap {
            command,
            label: self.locations.show(file),
            file: Some(file.clone()),
            code: Code::InFile,
            folder: runner.map_or_else(|| file.parent(), |runner| runner.folder.clone()),
            limit,
        }
    }

    /// Whether the call has written to a file by the time `command` runs.
    pub fn is_rewritten(&self, path: &FullPath, command: usize) -> bool {
        !matches!(self.content(path, command).0, Content::OnDisk(same) if same == *path)
    }

    /// The real path of a file in the project or in a temporary folder. Any other is not opened.
    pub fn followable(&self, path: &FullPath) -> Option<FullPath> {
        if !is_known(path.as_str()) {
            return None;
        }
        let real = self.locations.real(path);
        if let Some(inside) = self.locations.relative(&real) {
            return (!inside.split('/').any(|name| name == "node_modules")).then_some(real);
        }
        // On Windows the temporary folder is in the home folder.
        let mut homes = self.locations.homes().iter();
        let (anchor, text) = match homes.find_map(|home| real.relative_to(home)) {
            Some(from_home) => (Anchor::Home, from_home.to_lowercase()),
            None => (Anchor::Root, real.as_str().to_lowercase()),
        };
        let is_temporary =
            |glob: &FileGlob| glob.anchor == anchor && glob.glob.matches(&text, Reach::EXACT);
        let scratch = self.book.settings.scratch();
        scratch.select(is_temporary, is_temporary).then_some(real)
    }

    /// What a file holds when `command` runs, and how many callers back the script is that wrote it.
    pub fn content(&self, path: &FullPath, command: usize) -> (Content, usize) {
        let own = file_content::before(self.analysis, path, command);
        match (own, self.caller) {
            (Content::OnDisk(path), Some((caller, command))) => {
                let (content, callers_back) = caller.content(&path, command);
                (content, callers_back + 1)
            }
            (content, _) => (content, 0),
        }
    }

    pub fn appended(&self, to: Option<FullPath>, text: &str) -> String {
        match to.map(|path| self.world.open_script(&path)) {
            Some(Opened::Text(before)) => before + text,
            _ => text.to_owned(),
        }
    }
}
