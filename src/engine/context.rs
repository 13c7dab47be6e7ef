//! All that the steps of judging look at. It holds things, and does nothing with them.

use std::cell::OnceCell;

use super::call::{Call, Place};
use super::locations::Locations;
use super::loss::notes::Notes;
use super::parsed_call::ParsedCall;
use super::routes::find::Found;
use super::routes::finder::Finder;
use super::routes::gaps::Unfollowed;
use super::routes::route::Route;
use super::world::World;
use crate::languages::{Analysis, Command};
use crate::rulebook::event::EventKind;
use crate::rulebook::{Rulebook, Tables};
use crate::text::path_glob::PathGlobCache;

/// One call under one rulebook.
pub struct Context<'a> {
    pub book: &'a Rulebook,
    pub tables: &'a Tables,
    pub call: &'a Call,
    pub parsed: &'a ParsedCall<'a>,
    pub analysis: &'a Analysis,
    pub place: &'a Place,
    pub world: &'a dyn World,
    pub locations: Locations<'a>,
    pub operand_globs: PathGlobCache,
    pub loss: Notes,
    /// How the agent's command gets here, if this is code that it runs from a file.
    pub route: Option<&'a Route<'a>>,
    /// The same call from the folder of each rulebook above a nested one, the outermost first.
    pub outer: Vec<Context<'a>>,
    /// It is one of those.
    pub is_outer: bool,
    /// It is set once the call has been followed, if that has reached a limit.
    pub unfollowed: OnceCell<Unfollowed>,
    found: OnceCell<Found>,
}

impl<'a> Context<'a> {
    pub fn new(
        book: &'a Rulebook,
        call: &'a Call,
        parsed: &'a ParsedCall<'a>,
        place: &'a Place,
        world: &'a dyn World,
    ) -> Self {
        let from = |outer| Self {
            is_outer: true,
            ..Self::new(book, call, parsed, outer, world)
        };
        Self {
            is_outer: false,
            outer: place.outer.iter().map(from).collect(),
            book,
            tables: &book.tables,
            call,
            parsed,
            analysis: &parsed.analysis,
            place,
            world,
            locations: Locations::new(&parsed.analysis, place, world),
            operand_globs: PathGlobCache::default(),
            loss: Notes::default(),
            route: None,
            unfollowed: OnceCell::new(),
            found: OnceCell::new(),
        }
    }

    pub fn set_route(&mut self, route: &'a Route<'a>) {
        self.route = Some(route);
        for outer in &mut self.outer {
            outer.route = Some(route);
        }
    }

    /// Itself, and the same from each outer rulebook's folder.
    pub fn in_each_folder(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.outer)
    }

    pub fn finder(&self) -> Finder<'_> {
        Finder {
            book: self.book,
            analysis: self.analysis,
            locations: &self.locations,
            world: self.world,
            caller: self.route.map(|route| (route.finder, route.inner.command)),
        }
    }

    /// What the commands run from files. Once they have run, it is too late to matter.
    pub fn found(&self) -> &Found {
        self.found.get_or_init(|| match self.call.kind() {
            EventKind::Gate => self.finder().find(),
            _ => Found::default(),
        })
    }

    pub fn command(&self, index: Option<usize>) -> Option<&'a Command> {
        self.analysis.commands.get(index?)
    }

    /// The index of every command.
    pub fn all_commands(&self) -> Vec<usize> {
        (0..self.analysis.commands.len()).collect()
    }
}
