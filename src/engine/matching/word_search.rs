//! Finds a pattern's words among a command's operands, in order.

use super::operands::is_aside;
use super::path_word::is_same_path;
use crate::engine::context::Context;
use crate::languages::{Arg, Command};
use crate::rulebook::program::Operand;
use crate::text::{glob, is_known};

#[derive(Clone, Copy, PartialEq)]
pub enum Unknowns {
    AreOtherWords,
    /// An unknown word may be nothing at all, or the plain word that is wanted right there.
    MayBeAnything,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    /// The pattern's first operand must be the command's first: `git log push` is no `git push`.
    First,
    Later,
}

pub struct WordSearch<'a> {
    pub context: &'a Context<'a>,
    pub command: &'a Command,
    pub words: &'a [Arg],
    pub unknowns: Unknowns,
}

impl WordSearch<'_> {
    /// Returns how many of `globs` were matched by known words. A lone `*` is no evidence.
    pub fn find(
        &self,
        globs: &[String],
        mut operands: &[Operand],
        position: Position,
    ) -> Option<usize> {
        let Some((glob, later_globs)) = globs.split_first() else {
            return Some(0);
        };
        let mut may_guess = !glob::has_wildcard(glob) && glob.contains(char::is_alphanumeric);
        let mut by_guess = None;
        while let Some((operand, later)) = operands.split_first() {
            operands = later;
            let word = self.words.get(operand.at).map_or("", |word| &word.text);
            if glob::matches(glob, &word.to_lowercase())
                || is_same_path(self.context, self.command, glob, word)
            {
                let of_later = self.find(later_globs, later, Position::Later);
                let known = of_later.map(|known| known + usize::from(glob != "*"));
                return known.or(by_guess);
            }
            let is_open = self.unknowns == Unknowns::MayBeAnything && !is_known(word);
            if is_open && may_guess && glob::could_equal(word, glob) {
                by_guess = self.find(later_globs, later, Position::Later);
                may_guess = false;
            }
            let surely_stands_between = operand.after.is_none() && !is_open && !is_aside(word);
            if surely_stands_between {
                if position == Position::First {
                    break;
                }
                may_guess = false;
            }
        }
        by_guess
    }
}
