//! The other names of programs and subcommands, as all layers together have them.

use std::rc::Rc;

use super::Tables;
use crate::rulebook::program::{Aliases, EVERY_PROGRAM, Grammars};
use crate::text::first_word;

impl Tables {
    /// The programs under which a pattern may speak of `program`, if it has several names.
    pub fn aliases_of(&self, program: &str) -> Rc<[String]> {
        self.program_names.get(program, || {
            let aliases = self.program_aliases(program);
            aliases.first_words_like(program).map(From::from).collect()
        })
    }

    /// `word` itself, and each word with which the same subcommand may start: for `npm` and `i`,
    /// they are `i`, `install`, `add` and so on.
    pub fn names_of_subcommand(&self, program: &str, word: &str) -> Rc<[String]> {
        let key = [program, " ", word].concat();
        self.subcommand_names.get(&key, || {
            let grammar = self.grammar(program).unwrap_or_default();
            let (mut names, mut done) = (vec![word], 0);
            // One name may lead to another: `run-script test` is `run test`, which is also `t`.
            while let Some(&name) = names.get(done) {
                for other in grammar.aliases.first_words_like(name) {
                    if !names.contains(&other) {
                        names.push(other);
                    }
                }
                done += 1;
            }
            names.into_iter().map(From::from).collect()
        })
    }

    /// Of the aliases in the table `*`, those that have to do with `program`. The packs have too
    /// many for every call to decode them all.
    pub(super) fn program_aliases(&self, program: &str) -> Rc<Aliases> {
        self.program_aliases.get(program, || {
            let mut found = self.index.program_aliases(program);
            let of_files = self.grammar(EVERY_PROGRAM).unwrap_or_default();
            for alias in of_files.aliases.iter() {
                if alias.has_first_word(program) || found.contains_key(&alias.usual) {
                    let mut of_packs = self.index.program_aliases(first_word(&alias.usual));
                    let mut others = of_packs.remove(&alias.usual).unwrap_or_default();
                    others.0.extend_from_slice(&alias.others);
                    found.insert(alias.usual.clone(), others);
                }
            }
            Rc::new(Aliases::new(found))
        })
    }
}
