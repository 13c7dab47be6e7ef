//! Whose a file is that has been left out. There may be thousands, so each counts as a whole.

use super::finder::Finder;
use super::inner::Owner;
use crate::text::path::FullPath;

/// How many changed files git is asked about, since each takes a run of it.
const MOST_ASKED: usize = 20;

#[derive(Clone, Default)]
pub struct Owners {
    asked: usize,
    has_found_own: bool,
}

impl Owners {
    /// By the time that the finder's `command` runs.
    pub fn of(&mut self, file: &FullPath, command: usize, finder: &Finder) -> Owner {
        let owner = self.look_up(file, command, finder);
        self.has_found_own |= owner == Owner::Agent;
        owner
    }

    fn look_up(&mut self, file: &FullPath, command: usize, finder: &Finder) -> Owner {
        let world = finder.world;
        if finder.is_rewritten(file, command) {
            return Owner::Agent;
        }
        if world.is_as_committed(file) {
            return Owner::Team;
        }
        // Such as `~/.gitconfig`, whose gap is still worth a note.
        let Some(real) = finder.followable(file) else {
            return Owner::Team;
        };
        if world.is_as_committed(&real) {
            return Owner::Team;
        }
        self.asked += 1;
        if self.asked > MOST_ASKED {
            // If all those before it were ignored, it is most likely ignored too.
            return if self.has_found_own {
                Owner::Agent
            } else {
                Owner::Team
            };
        }
        if world.checkout_around(&real.parent()).is_some() && !world.would_track(&real) {
            Owner::Other
        } else {
            Owner::Agent
        }
    }
}
