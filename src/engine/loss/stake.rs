//! The facts `lost`, `stake` and `too_large`.

use super::doomed::{Doomed, DoomedFile, DoomedRef, FileKind, RefKind, Unclear};
use super::{keeping, survey};
use crate::engine::context::Context;
use crate::engine::hit::Subject;
use crate::languages::effects::Fate;
use crate::rulebook::compiled::Lines;
use crate::text::path::FullPath;
use crate::text::{counted, in_bytes, one_line, shorten};

const MOST_NAMES: usize = 5;
const LONGEST_NAME: usize = 100;
const UNDO: &str = "qpolicy undo last";

/// What one subject puts at risk.
struct Stake {
    doomed: Doomed,
    /// The names of the files and refs that git has no other copy of.
    unsaved: Vec<String>,
    /// Those of them that are not kept either.
    lost: Vec<String>,
    is_any_kept: bool,
}

impl Stake {
    fn of(context: &Context, subject: Subject) -> Self {
        let mut doomed = survey::doomed_by(context, survey::steps_of(context, subject));
        let plan = keeping::plan(context);
        let (mut unsaved, mut lost) = (Vec::new(), Vec::new());
        let files = Vec::from_iter(doomed.files.iter().filter(|file| file.counts()));
        let is_worth_asking = !matches!(doomed.doubt, Some(Unclear::TooMany | Unclear::Repository));
        let not_in_git = is_worth_asking
            .then(|| survey::unsaved(context, &files))
            .flatten();
        for file in not_in_git.iter().flatten() {
            unsaved.push(name_of(context, file));
            lost.extend((!plan.keeps(file)).then(|| name_of(context, file)));
        }
        let is_kept = |one: &DoomedRef| plan.kept.refs.iter().any(|kept| kept.commit == one.commit);
        for one in doomed.refs.iter().filter(|one| one.only_here > 0) {
            unsaved.push(one.name.clone());
            lost.extend((!is_kept(one)).then(|| one.name.clone()));
        }
        let is_any_kept =
            files.iter().any(|file| plan.keeps(file)) || doomed.refs.iter().any(is_kept);
        if not_in_git.is_none() {
            doomed.doubt = doomed.doubt.or(Some(Unclear::Git));
        }
        Self {
            doomed,
            unsaved,
            lost,
            is_any_kept,
        }
    }
}

pub fn lost(context: &Context, subject: Subject) -> Lines {
    let stake = Stake::of(context, subject);
    match stake.doomed.doubt {
        None => Lines::Known(stake.lost),
        Some(_) => Lines::CannotTell { beyond: stake.lost },
    }
}

pub fn too_large(context: &Context, subject: Subject) -> Vec<String> {
    let plan = keeping::plan(context);
    if plan.too_large.is_empty() {
        return Vec::new();
    }
    let doomed = survey::doomed_by(context, survey::steps_of(context, subject));
    let overwritten = doomed
        .files
        .iter()
        .filter(|file| file.fate == Fate::Overwritten);
    overwritten
        .filter(|file| plan.too_large.contains(&file.path))
        .map(|file| name_of(context, file))
        .collect()
}

/// Such as `Deletes 14 files (2.1 MB). git has no copy of a.csv and b.csv. They are kept: …`.
pub fn in_words(context: &Context, subject: Subject) -> String {
    if survey::steps_of(context, subject).is_empty() {
        return "What this would lose can't be told, so no copy is kept.".to_owned();
    }
    let stake = Stake::of(context, subject);
    let doomed = &stake.doomed;
    if let Some(why) = doomed.doubt {
        let copies = if stake.is_any_kept {
            format!("What could be found is kept: {UNDO}")
        } else {
            "No copy is kept.".to_owned()
        };
        return format!("What this would lose can't be told, because {why}. {copies}");
    }
    let mut sentences = what_goes(doomed);
    if sentences.is_empty() {
        return nothing_goes(doomed).to_owned();
    }
    let (unsaved, lost) = (stake.unsaved.len(), stake.lost.len());
    if unsaved == 0 {
        sentences.push("git has a copy of all of it.".to_owned());
    } else if doomed.refs.is_empty() {
        sentences.push(format!("git has no copy of {}.", listed(&stake.unsaved)));
    }
    sentences.extend(match (unsaved, lost) {
        (0, _) => None,
        (1, 0) => Some(format!("It is kept: {UNDO}")),
        (_, 0) => Some(format!("They are kept: {UNDO}")),
        _ if lost == unsaved => Some("No copy is kept, so there is no undo.".to_owned()),
        _ => Some(format!(
            "There is no undo for {}. The rest is kept: {UNDO}",
            listed(&stake.lost)
        )),
    });
    sentences.join(" ")
}

fn what_goes(doomed: &Doomed) -> Vec<String> {
    let mut sentences = Vec::new();
    for (fate, verb) in [
        (Fate::Deleted, "Deletes"),
        (Fate::Overwritten, "Overwrites"),
        (Fate::Discarded, "Discards the changes in"),
    ] {
        let files = Vec::from_iter(
            doomed
                .files
                .iter()
                .filter(|file| file.counts() && file.fate == fate),
        );
        if !files.is_empty() {
            let size = in_bytes(
                files
                    .iter()
                    .map(|file| file.size)
                    .fold(0, u64::saturating_add),
            );
            sentences.push(format!("{verb} {} ({size}).", counted(files.len(), "file")));
        }
    }
    for one in doomed.refs.iter().take(MOST_NAMES) {
        let name = shorten(&one_line(&one.name), LONGEST_NAME);
        sentences.push(match one.kind {
            RefKind::Stash => format!("Drops the stash \"{name}\"."),
            RefKind::Branch => {
                let commits = counted(one.only_here, "commit");
                format!("Deletes the branch {name}, with {commits} on no other.")
            }
        });
    }
    sentences
}

fn nothing_goes(doomed: &Doomed) -> &'static str {
    if doomed.has_scratch {
        "Deletes only what is temporary, or is made again by a build."
    } else if doomed
        .files
        .iter()
        .any(|file| file.kind == FileKind::Folder)
    {
        "Deletes only empty folders."
    } else {
        "Nothing that is there now would be lost."
    }
}

fn listed(names: &[String]) -> String {
    let shown = names.iter().take(MOST_NAMES);
    let mut shown = Vec::from_iter(shown.map(|name| shorten(&one_line(name), LONGEST_NAME)));
    if names.len() > MOST_NAMES {
        shown.push(format!("{} more", names.len() - MOST_NAMES));
    }
    match shown.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

fn name_of(context: &Context, file: &DoomedFile) -> String {
    context.locations.show(&FullPath::from_os(&file.path))
}
