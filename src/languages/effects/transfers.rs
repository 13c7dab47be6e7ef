//! Programs that put files somewhere, such as `mv`, `cp` and `ln`: what they overwrite, and what
//! they mean for later steps. In `mv notes old/ && rm -r old`, the notes are deleted.

use super::effect::{Discard, Effect, Fate, Files, Filter, Source, Spelt, Step};
use crate::languages::analysis::{Analysis, Arg, Command, Mode};
use crate::rulebook::program::Files as Selection;
use crate::text::{glob, path};

/// Every later step is compared with each, so beyond this many the work is not done.
const MOST_TRANSFERS: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Move,
    Copy,
    /// Its sources are neither read nor changed, as with `ln`.
    Link,
}

struct Transfer {
    command: usize,
    kind: Kind,
    sources: Vec<Spelt>,
    destination: Spelt,
    /// The destination is not taken as a folder to put the sources in, as with `-T`.
    merges: bool,
    /// The sources whose contents may go straight into the destination. Given `cp -R a/ b`, macOS
    /// copies `a/x` to `b/x`, and Linux to `b/a/x`.
    may_merge: Vec<Spelt>,
}

pub fn is_transfer(command: &Command) -> bool {
    sources_and_destination(command).is_some()
}

fn sources_and_destination(command: &Command) -> Option<(Vec<&Arg>, Arg)> {
    let arguments = &command.arguments;
    let mut operands = Vec::from_iter(command.operand_args());
    let mut selected = arguments
        .select(&arguments.grammar.overwrites)
        .filter(|_| !arguments.inert);
    let destination = selected.find_map(|selector| match &selector.target {
        Selection::Destination => operands.pop().cloned(),
        Selection::IntoFolder(option) => arguments.values(option).last().map(Arg::literal),
        _ => None,
    })?;
    // In `mv *.txt`, and in `ln -s ../a`, a lone word is a source too.
    if operands.is_empty() && !destination.glob {
        return None;
    }
    Some((operands, destination))
}

impl Transfer {
    fn of(analysis: &Analysis, index: usize) -> Option<Self> {
        let command = analysis.commands.get(index)?;
        let (sources, destination) = sources_and_destination(command)?;
        let arguments = &command.arguments;
        let selects = |mode| {
            let mut keys = arguments.grammar.files().into_iter();
            keys.any(|(key, selectors)| key == mode && arguments.select(selectors).next().is_some())
        };
        let spelt = |word: &Arg| Spelt::new(&command.folder, word);
        let may_merge = |word: &&&Arg| {
            let merges = arguments.grammar.merges.iter();
            let mut globs = merges.filter(|item| !item.starts_with('-'));
            globs.any(|item| glob::matches(item, &word.text))
        };
        Some(Self {
            command: index,
            may_merge: sources
                .iter()
                .filter(may_merge)
                .map(|word| spelt(word))
                .collect(),
            kind: match (selects(Mode::Write), selects(Mode::Read)) {
                (true, _) => Kind::Move,
                (false, true) => Kind::Copy,
                (false, false) => Kind::Link,
            },
            sources: sources.into_iter().map(spelt).collect(),
            destination: spelt(&destination),
            merges: arguments
                .grammar
                .merges
                .iter()
                .any(|option| arguments.has(option)),
        })
    }

    fn sources_as(&self, fate: Fate) -> impl Iterator<Item = Effect> {
        self.sources.iter().map(move |path| {
            Effect::Files(Files {
                path: path.clone(),
                fate,
                tree: true,
                follows_link: false,
                filter: Filter::All,
            })
        })
    }

    /// What becomes of the files that it has put in place, if `effect` then reaches them.
    fn fate_under(&self, effect: &Effect) -> Option<Fate> {
        let files = match effect {
            Effect::Files(files) if files.fate != Fate::Moved => files,
            Effect::Discard {
                what: Discard::Changes { .. } | Discard::Untracked { .. },
                ..
            } => return Some(Fate::Discarded),
            _ => return None,
        };
        let is_reached = !self.destination.is_plain() || self.destination.overlaps(&files.path);
        if !is_reached || self.only_shares_folder_with(files) {
            return None;
        }
        Some(match files.fate {
            Fate::Overwritten => Fate::Buried,
            fate => fate,
        })
    }

    /// As in `mv a old/; mv b old/`.
    fn only_shares_folder_with(&self, later: &Files) -> bool {
        let Filter::CopyOf(source) = &later.filter else {
            return false;
        };
        let differs =
            |own: &Spelt| !own.glob && path::name(&own.text) != path::name(&source.path.text);
        later.path == self.destination
            && later.path.text.ends_with('/')
            && !(source.path.glob || source.merges || self.merges)
            && self.may_merge.is_empty()
            && self.sources.iter().all(differs)
    }
}

pub fn effects(analysis: &Analysis, index: usize) -> Vec<Effect> {
    let Some(transfer) = Transfer::of(analysis, index) else {
        return Vec::new();
    };
    if transfer.destination.glob || !transfer.sources.iter().all(Spelt::is_plain) {
        // Whatever `cp "$x" notes.txt` copies, the file that it names is still worth keeping.
        return vec![Effect::Unknown, overwritten(&transfer, Filter::All)];
    }
    let mut effects = Vec::new();
    for path in &transfer.sources {
        let source = Source {
            path: path.clone(),
            merges: transfer.merges || path.text.ends_with("/."),
            is_changed: is_changed_before(analysis, index, path),
        };
        if !source.merges && transfer.may_merge.contains(path) {
            let merged = Source {
                merges: true,
                ..source.clone()
            };
            effects.push(overwritten(&transfer, Filter::CopyOf(merged)));
        }
        effects.push(overwritten(&transfer, Filter::CopyOf(source)));
    }
    if transfer.kind == Kind::Move {
        effects.extend(transfer.sources_as(Fate::Moved));
    }
    effects
}

fn overwritten(transfer: &Transfer, filter: Filter) -> Effect {
    Effect::Files(Files {
        path: transfer.destination.clone(),
        fate: Fate::Overwritten,
        tree: false,
        follows_link: transfer.kind == Kind::Copy,
        filter,
    })
}

fn is_changed_before(analysis: &Analysis, command: usize, source: &Spelt) -> bool {
    let region = source.region();
    let mut earlier = analysis
        .files
        .iter()
        .filter(|file| file.commands.start <= command && file.commands != (command..command + 1));
    earlier.any(|file| {
        file.mode.is_write() && (file.path.is_within(&region) || region.is_within(&file.path))
    })
}

/// The transfers of a script, for the steps that come after them.
pub struct Earlier(Vec<Transfer>);

impl Earlier {
    pub fn of(analysis: &Analysis) -> Self {
        let all = (0..analysis.commands.len()).filter_map(|index| Transfer::of(analysis, index));
        Self(all.collect())
    }

    /// Adds to a step what earlier ones have moved into its way.
    pub fn add_to(&self, step: &mut Step) {
        if self.0.len() > MOST_TRANSFERS {
            return step.effects.push(Effect::Unknown);
        }
        let end = step.command.unwrap_or(usize::MAX);
        // From the latest back, so that `mv a b; mv b c; rm c` reaches `a`.
        for transfer in self.0.iter().rev().filter(|one| one.command < end) {
            let fates = step
                .effects
                .iter()
                .filter_map(|effect| transfer.fate_under(effect));
            let Some(fate) = fates.min() else {
                continue;
            };
            match transfer.kind {
                Kind::Move => step.effects.extend(transfer.sources_as(fate)),
                Kind::Copy => {}
                Kind::Link => step.effects.push(Effect::Unknown),
            }
            step.needs_no_links_in
                .extend(transfer.sources.iter().cloned());
        }
    }
}
