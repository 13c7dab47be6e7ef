//! What a call runs and a limit has kept from being judged: the facts `unfollowed` and
//! `unfollowed_own`.

use std::collections::BTreeMap;

use super::finder::Finder;
use super::inner::Owner;
use super::limit::Gap;
use super::owners::Owners;
use super::route::Route;
use super::search::Search;

/// The gaps of a call, summed up for each of the agent's commands and each limit.
#[derive(Clone, Default)]
pub struct Unfollowed {
    /// By the command, whose the code is, and the limit in words.
    groups: BTreeMap<(usize, Owner, String), Group>,
    owners: Owners,
    search: Search,
}

#[derive(Clone)]
struct Group {
    first_label: String,
    others: usize,
}

impl Unfollowed {
    /// `route` leads to the script that has the gap, unless that is the agent's command itself.
    pub fn add(&mut self, gap: &Gap, route: Option<&Route>, finder: &Finder) {
        if route.is_some_and(Route::is_foreign) {
            return;
        }
        let command = route.map_or(gap.command, Route::first_command);
        let mut owner = match &gap.file {
            Some(file) => self.owners.of(file, gap.command, finder),
            None => route.map_or(Owner::Agent, Route::owner),
        };
        let mut label = gap.label.clone();
        if owner == Owner::Other {
            return;
        }
        if owner == Owner::Team
            && let Some(own) = self
                .search
                .own_code_behind(command, gap, finder, &mut self.owners)
        {
            owner = Owner::Agent;
            label = format!("{} by way of {label}", finder.locations.show(&own));
        }
        let group = self.groups.entry((command, owner, gap.limit.to_string()));
        group.and_modify(|one| one.others += 1).or_insert(Group {
            first_label: label,
            others: 0,
        });
    }

    pub fn commands(&self) -> Vec<usize> {
        let mut commands = Vec::from_iter(self.groups.keys().map(|(command, ..)| *command));
        commands.dedup();
        commands
    }

    /// For one command, or for all. Such as `a.sh and 3 more: over the limit of 64 levels`.
    pub fn lines(&self, command: Option<usize>, wanted_owner: Owner) -> Vec<String> {
        let mut lines = Vec::new();
        for ((index, owner, limit), group) in &self.groups {
            if *owner == wanted_owner && command.is_none_or(|wanted| wanted == *index) {
                let more = match group.others {
                    0 => String::new(),
                    count => format!(" and {count} more"),
                };
                let label = &group.first_label;
                lines.push(format!("{label}{more}: over the limit of {limit}"));
            }
        }
        lines
    }
}
