//! `qpolicy undo`: lists the kept copies, puts some back, or deletes them.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::output::{FAINT, HEADING, paint};
use super::{Done, output};
use crate::app::undo::Copies;
use crate::app::workspace;
use crate::host::kept::{self, Entry, Item, Thing};
use crate::text::{counted, one_line, shorten};

/// How many files of an entry are named, in a listing or after a restore.
const MOST_LISTED: usize = 5;
const MOST_RESTORED: usize = 20;
/// A week can leave thousands of entries, which would push the newest off the screen.
const MOST_ENTRIES: usize = 10;

/// List the copies that were kept of what the agent deleted or overwrote, or put them back
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  qpolicy undo             list this project's ten newest copies
  qpolicy undo last        put back what the last such call destroyed
  qpolicy undo 3f9c01ab    the same for an id of the list
  qpolicy undo notes.md    put back the newest copy of one file or folder")]
pub struct Options {
    /// `last`, an id or a path. What is in the way is kept first
    #[arg(value_name = "WHAT", conflicts_with_all = ["all", "json", "purge"])]
    wanted: Option<PathBuf>,
    /// List every copy, and not only the ten newest
    #[arg(long, conflicts_with = "purge")]
    all: bool,
    /// List every copy as JSON
    #[arg(long, conflicts_with = "purge")]
    json: bool,
    /// Delete this project's copies
    #[arg(long)]
    purge: bool,
}

pub fn run(options: &Options) -> Done {
    let copies = Copies::of(&workspace::here(None)?.root)?;
    if copies.unreadable > 0 {
        output::warn(&format!(
            "qpolicy: {} of the store can't be read, being damaged or from a later release.",
            counted(copies.unreadable, "manifest")
        ));
    }
    if let Some(wanted) = &options.wanted {
        return restore(&copies, wanted);
    }
    if options.purge {
        kept::purge(&copies.entries)
            .map_err(|error| format!("the copies can't be deleted: {error}"))?;
        say!(
            "Deleted the copies of {}.",
            counted(copies.entries.len(), "call")
        );
    } else if options.json {
        output::json(&Vec::from_iter(
            copies.entries.iter().map(|entry| as_json(&copies, entry)),
        ));
    } else if options.all {
        list(&copies, usize::MAX);
    } else {
        list(&copies, MOST_ENTRIES);
    }
    Ok(0)
}

/// Folders are only worth naming where there is nothing else.
fn worth_naming<'a>(items: impl IntoIterator<Item = &'a Item>) -> Vec<&'a Item> {
    let (folders, others): (Vec<_>, Vec<_>) = items
        .into_iter()
        .partition(|item| matches!(item.thing, Thing::Folder { .. }));
    if others.is_empty() { folders } else { others }
}

fn as_json(copies: &Copies, entry: &Entry) -> serde_json::Value {
    let (mut files, mut branches, mut stashes) = (Vec::new(), Vec::new(), Vec::new());
    for item in worth_naming(&entry.items) {
        match &item.thing {
            Thing::Branch(commits) => branches.push(&commits.name),
            Thing::Stash(commits) => stashes.push(&commits.name),
            _ => files.push(copies.show(item)),
        }
    }
    json!({
        "id": entry.id(),
        "time": entry.time,
        "command": entry.origin.command,
        "files": files,
        "branches": branches,
        "stashes": stashes,
    })
}

fn list(copies: &Copies, most: usize) {
    if copies.entries.is_empty() {
        say!("No copies are kept for {}.", one_line(copies.root.as_str()));
    }
    for entry in copies.entries.iter().take(most) {
        let time = entry.time.strftime(output::TIME).to_string();
        let command = one_line(&shorten(&entry.origin.command, 100));
        say!(
            "{}  {}  {command}",
            paint(HEADING, &entry.id()),
            paint(FAINT, &time)
        );
        let items = worth_naming(&entry.items);
        name_some(copies, &items, MOST_LISTED, "          ");
    }
    if copies.entries.len() > most {
        let earlier = counted(copies.entries.len() - most, "earlier call");
        say!(
            "And the copies of {earlier}: `qpolicy undo --all` lists them, and `qpolicy undo PATH` finds one."
        );
    }
}

fn name_some(copies: &Copies, items: &[&Item], most: usize, lead: &str) {
    for item in items.iter().take(most) {
        say!("{lead}{}", one_line(&copies.show(item)));
    }
    if items.len() > most {
        say!("{lead}{} more", items.len() - most);
    }
}

fn restore(copies: &Copies, wanted: &Path) -> Done {
    let (entry, items) = copies.pick(wanted)?;
    let restored = kept::restore(entry, &items, copies.origin_of_undo(wanted))
        .map_err(|error| format!("the copies can't be put back: {error}"))?;
    say!(
        "From before: {}",
        one_line(&shorten(&entry.origin.command, 200))
    );
    name_some(
        copies,
        &worth_naming(restored.done.iter().copied()),
        MOST_RESTORED,
        "  restored ",
    );
    if restored.unchanged == items.len() {
        say!("All is already as it was then. `qpolicy undo` lists earlier copies.");
    }
    if let Some(displaced) = &restored.displaced {
        say!(
            "What was in the way is kept: qpolicy undo {}",
            displaced.id()
        );
    }
    for (item, error) in &restored.failed {
        let failure = format!("qpolicy: {} is not restored: {error}", copies.show(item));
        output::warn(&one_line(&failure));
    }
    Ok(u8::from(!restored.failed.is_empty()))
}
