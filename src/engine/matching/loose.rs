//! Whether a rule's pattern matches a command.

use super::operands::{
    full_globs, has_absent_operand, paths_of, real_paths_of, value_of, with_home,
};
use super::path_word::is_same_path;
use super::word_search::{Position, Unknowns, WordSearch};
use crate::engine::context::Context;
use crate::engine::hit::Certainty;
use crate::languages::{Arg, Command};
use crate::rulebook::compiled::{AbsentOption, Pattern, WantedPath};
use crate::rulebook::program::{Arguments, Operand, Opt, Usual, Word, read_arguments};
use crate::text::path_glob::Reach;
use crate::text::{glob, is_known, path};

/// How many known words must agree with a pattern before an unknown one may complete it.
/// `$G reset --hard` has two for `git reset --hard`. `git $X` has one, and points at no rule.
const LEAST_EVIDENCE: usize = 2;

pub fn matches(context: &Context, pattern: &Pattern, command: &Command) -> Option<Certainty> {
    let as_typed = matches_as_typed(context, pattern, command);
    let has_aliases = pattern.arguments.is_respelt() || command.arguments.is_respelt();
    if as_typed == Some(Certainty::Surely) || !has_aliases {
        return as_typed;
    }
    as_typed.max(matches_by_usual_names(context, pattern, command))
}

fn matches_by_usual_names(
    context: &Context,
    pattern: &Pattern,
    command: &Command,
) -> Option<Certainty> {
    let arguments = &command.arguments;
    // `python !python3` leaves that name alone.
    let mut spared = pattern.absent_operands.iter();
    if pattern.usual.program != arguments.usual_program()
        || spared.any(|name| glob::matches(name, &command.program))
    {
        return None;
    }
    let usual = Usual::of(arguments, &command.words);
    if pattern.usual.words.len() < usual.least_words {
        return None;
    }
    let (mut words, mut operands) = (Vec::new(), Vec::new());
    for (at, Word { text, after }) in usual.words.into_iter().enumerate() {
        words.push(Arg::literal(text));
        operands.push(Operand { at, after });
    }
    let mut evidence = Evidence::default();
    evidence.add(Certainty::Surely);
    let given = Given {
        context,
        command,
        arguments,
        operands: &operands,
        words: &words,
    };
    given.agrees(pattern, &pattern.usual.words, evidence)
}

fn matches_as_typed(context: &Context, pattern: &Pattern, command: &Command) -> Option<Certainty> {
    let mut evidence = Evidence::default();
    let read_as_program;
    let arguments = if glob::matches(&pattern.program, &command.program) {
        evidence.add(Certainty::Surely);
        &command.arguments
    } else if !is_known(&command.program) && glob::could_equal(&command.program, &pattern.program) {
        evidence.add(Certainty::Maybe);
        evidence.known += usize::from(is_hinted(context, command, &pattern.program));
        if evidence.known + most_evidence(pattern, command) < LEAST_EVIDENCE.min(pattern.size()) {
            return None;
        }
        read_as_program = read_arguments(&pattern.program, &command.words, context.tables);
        &read_as_program
    } else {
        return None;
    };
    let given = Given {
        context,
        command,
        arguments,
        operands: &arguments.operands,
        words: &command.words,
    };
    given.agrees(pattern, &pattern.words, evidence)
}

/// How well a command agrees with a pattern so far.
#[derive(Default)]
struct Evidence {
    /// The parts of the pattern that known words have matched.
    known: usize,
    /// Some part is matched only if an unknown word turns out so.
    needs_unknown: bool,
}

impl Evidence {
    fn add(&mut self, certainty: Certainty) {
        match certainty {
            Certainty::Surely => self.known += 1,
            Certainty::Maybe => self.needs_unknown = true,
        }
    }
}

/// How many parts of the pattern known words could match at best. An unknown program meets every
/// pattern, and to read its words by each one's grammar would take too long.
fn most_evidence(pattern: &Pattern, command: &Command) -> usize {
    let words = command.words.get(1..).unwrap_or(&[]);
    let could_be_there = |wanted: &&Word| {
        let is_plain = wanted
            .text
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'-');
        !is_plain
            || words
                .iter()
                .any(|word| word.text.to_lowercase().contains(&wanted.text))
    };
    let has_option = words
        .iter()
        .any(|word| word.text.starts_with(['-', '/', '+']));
    let options = if has_option {
        pattern.arguments.options.len()
    } else {
        0
    };
    options + pattern.paths.len() + pattern.words.iter().filter(could_be_there).count()
}

/// `$(which git)` and `$GIT` are unknown, but say what they are.
fn is_hinted(context: &Context, command: &Command, program: &str) -> bool {
    let written = context.analysis.show(&command.program).to_lowercase();
    let mut words = written.split(|c: char| !c.is_alphanumeric());
    words.any(|word| word == program)
}

/// A command, read as a call of the pattern's program.
struct Given<'a> {
    context: &'a Context<'a>,
    command: &'a Command,
    arguments: &'a Arguments,
    /// Its operands, as typed or under their usual names.
    operands: &'a [Operand],
    /// The words that those stand among.
    words: &'a [Arg],
}

impl Given<'_> {
    /// Whether all but the program agrees. `words` are the pattern's.
    fn agrees(
        &self,
        pattern: &Pattern,
        words: &[Word],
        mut evidence: Evidence,
    ) -> Option<Certainty> {
        if self.is_ruled_out(pattern) {
            return None;
        }
        for wanted in &pattern.arguments.options {
            evidence.add(self.has_option(wanted, wanted.value.as_deref())?);
        }
        for wanted in &pattern.arguments.switched_off {
            self.arguments
                .switched_off
                .iter()
                .find(|given| given.same_as(wanted))?;
        }
        for wanted in &pattern.paths {
            evidence.add(self.has_path(wanted)?);
        }
        self.has_words(pattern, words, &mut evidence)?;

        if !evidence.needs_unknown && !self.command.guessed {
            return Some(Certainty::Surely);
        }
        let is_enough =
            !evidence.needs_unknown || evidence.known >= LEAST_EVIDENCE.min(pattern.size());
        is_enough.then_some(Certainty::Maybe)
    }

    fn is_ruled_out(&self, pattern: &Pattern) -> bool {
        let mut absent_options = pattern.absent_options.iter();
        self.arguments.inert
            || absent_options.any(|absent| self.has_absent_option(absent))
            || has_absent_operand(pattern, self.command, self.arguments)
    }

    /// Only an option that is surely there, and not `--dry-run=false`, takes a command off the hook.
    fn has_absent_option(&self, absent: &AbsentOption) -> bool {
        let mut options = self.arguments.options.iter();
        options.any(|option| {
            let value = option.value.as_deref().unwrap_or("");
            let value_agrees = match &absent.value {
                Some(glob) => glob::matches(glob, value),
                None => value != "false",
            };
            !option.doubtful && option.is(&absent.name) && value_agrees
        })
    }

    fn has_option(&self, wanted: &Opt, value_glob: Option<&str>) -> Option<Certainty> {
        let options = self.arguments.options.iter();
        options
            .filter(|given| given.same_as(wanted))
            .filter_map(|given| match value_glob {
                Some(glob) => self.value_matches(glob, value_of(given, self.command)),
                None => Some(Certainty::Surely),
            })
            .max()
    }

    fn value_matches(&self, glob: &str, value: &str) -> Option<Certainty> {
        let with_home = with_home(glob, self.context.place);
        if glob::matches(glob, value) || is_same_path(self.context, self.command, &with_home, value)
        {
            return Some(Certainty::Surely);
        }
        (!is_known(value) && glob::could_equal(value, glob)).then_some(Certainty::Maybe)
    }

    fn has_path(&self, wanted: &WantedPath) -> Option<Certainty> {
        let mut globs = full_globs(wanted, &self.context.locations.anchors(self.command));
        for glob in &mut globs {
            *glob = glob.to_lowercase();
        }
        let mut best = None;
        for (index, operand) in self.arguments.operands.iter().enumerate() {
            // `@vital` also works for a program that has no grammar. Any operand may then be a path.
            let may_be_path = self.arguments.is_path(index) || !self.arguments.grammar.paths;
            if let Some(word) = self.command.words.get(operand.at)
                && may_be_path
                && !word.text.is_empty()
            {
                best = best.max(self.path_matches(&globs, word));
            }
        }
        best
    }

    fn path_matches(&self, globs: &[String], word: &Arg) -> Option<Certainty> {
        let reach = Reach {
            wildcards: word.glob,
            tree: false,
        };
        let cache = &self.context.operand_globs;
        let mut best = None;
        let folder = &self.command.folder;
        let mut paths = paths_of(word, folder);
        paths.extend(real_paths_of(word, folder, &self.context.locations));
        paths.dedup();
        for path in paths {
            let has_root = path.root() != path::Root::Unknown;
            let path = path.as_str().to_lowercase();
            if has_root && globs.iter().any(|glob| cache.matches(glob, &path, reach)) {
                return Some(Certainty::Surely);
            }
            // `$DIR/.git` points at a repository. `$DIR` alone points at nothing.
            let points = !is_known(&path) && is_known(path::name(&path));
            if points && globs.iter().any(|glob| glob::could_equal(&path, glob)) {
                best = Some(Certainty::Maybe);
            }
        }
        best
    }

    fn has_words(&self, pattern: &Pattern, words: &[Word], evidence: &mut Evidence) -> Option<()> {
        let mut globs = Vec::new();
        for (index, wanted) in words.iter().enumerate() {
            let is_a_value = index > 0 && self.is_name_in_a_value(wanted);
            if !is_a_value && !self.has_as_value(pattern, wanted) {
                globs.push(with_home(&wanted.text, self.context.place).to_lowercase());
            }
        }
        let position = if self.arguments.grammar.has_independent_operands() {
            Position::Later
        } else {
            Position::First
        };
        for unknowns in [Unknowns::AreOtherWords, Unknowns::MayBeAnything] {
            let search = WordSearch {
                context: self.context,
                command: self.command,
                words: self.words,
                unknowns,
            };
            if let Some(known) = search.find(&globs, self.operands, position) {
                evidence.known += known;
                evidence.needs_unknown |= unknowns == Unknowns::MayBeAnything;
                return Some(());
            }
        }
        None
    }

    /// Whoever writes `kubectl apply *prod*` means `-f prod.yml` too, whether or not a grammar knows
    /// that `-f` takes a value. A plain word is not meant so: `git commit -m main` is not on `main`.
    fn is_name_in_a_value(&self, wanted: &Word) -> bool {
        let glob = &wanted.text;
        if !glob.contains(['*', '?', '.', '/']) || !glob.contains(char::is_alphanumeric) {
            return false;
        }
        let options = self.arguments.options.iter();
        let mut values = options.filter_map(|option| option.value.as_deref());
        values.any(|value| {
            !value.contains(char::is_whitespace)
                && glob::matches(&glob.to_lowercase(), &value.to_lowercase())
        })
    }

    /// In the pattern `acme --env prod`, `prod` may be the option's value, as in `acme --env=prod`.
    fn has_as_value(&self, pattern: &Pattern, wanted: &Word) -> bool {
        let options = &pattern.arguments.options;
        let Some(option) = wanted.after.and_then(|index| options.get(index)) else {
            return false;
        };
        self.has_option(option, Some(&wanted.text)) == Some(Certainty::Surely)
    }
}
