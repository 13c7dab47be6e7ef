//! The `[program]` tables, from which grammars are made.

use std::rc::Rc;

use super::Tables;
use crate::rulebook::index::table_describes;
use crate::rulebook::program::{Grammar, Grammars, Program};
use crate::text::braces;
use crate::text::strings::Strings;

impl Grammars for Tables {
    fn grammar(&self, name: &str) -> Option<Rc<Grammar>> {
        let compile = || self.program(name).map(Grammar::new).map(Rc::new);
        self.grammars.get(name, compile)
    }

    fn usual_program(&self, name: &str) -> Option<String> {
        self.program_aliases(name).usual(name).map(str::to_owned)
    }
}

impl Tables {
    /// The sum of all tables that describe a program, with its lists and braces spelt out.
    pub(in crate::rulebook) fn program(&self, name: &str) -> Option<Program> {
        let mut tables = self.index.programs(name);
        for (names, program) in self.files().flat_map(|file| &file.program) {
            let names = braces::expand_glob(&names.to_lowercase()).unwrap_or_default();
            if names.iter().any(|table| table_describes(table, name)) {
                tables.push(program.clone());
            }
        }
        if tables.is_empty() && self.is_implied(name) {
            return Some(Program::default());
        }
        let mut tables = tables.into_iter();
        let mut program = tables.next()?;
        for later in tables {
            program.extend(later);
        }
        for items in program.arrays_mut() {
            self.spell_out_array(items);
        }
        Some(program)
    }

    /// `[program."acme run job"]` implies `acme run`, or nothing would lead to it. That is not so
    /// where `acme` has a use for its operands, which an empty table would hide.
    fn is_implied(&self, subcommand: &str) -> bool {
        let Some((parent, _)) = subcommand.rsplit_once(' ') else {
            return false;
        };
        let start = format!("{subcommand} ");
        let mut tables = self.files().flat_map(|file| file.program.keys());
        let leads_to_a_table = tables.any(|names| {
            let names = braces::expand(&names.to_lowercase()).unwrap_or_default();
            names.iter().any(|name| name.starts_with(&start))
        });
        leads_to_a_table && !self.program(parent).is_some_and(|its| its.uses_arguments())
    }

    /// Does [`Self::spell_out`] to a key of a `[program]` table.
    pub(in crate::rulebook) fn spell_out_array(&self, items: &mut Strings) {
        let is_short_for_more = |item: &String| item.bytes().any(|b| matches!(b, b'@' | b','));
        if items.iter().any(is_short_for_more) {
            items.0 = self.spell_out(items);
        }
    }
}
