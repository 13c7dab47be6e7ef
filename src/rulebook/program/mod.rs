//! What is known of a program, and how that sorts the words of a call to it.
//!
//! A `[program.NAME]` table is read into a [`Program`] and compiled into a [`Grammar`]. With the
//! grammars of a program and of its subcommands, [`read_arguments`] sorts a command's words into
//! [`Arguments`]. Patterns are read in the same way, which is why `rm -rf` in a rule matches
//! `rm --force -R` in a command.
//!
//! `build.rs` mounts this module too, so it imports nothing of the crate but `text`.

mod aliases;
mod arguments;
mod connection;
mod declaration;
mod grammar;
mod manifest;
mod mode;
mod option_word;
mod reader;
mod selector;
mod usual;
mod written;

pub use aliases::{ANY_OTHER_WORD, Aliases};
pub use arguments::{Arg, Arguments, Operand, Opt, program_name};
pub use connection::Connection;
#[cfg(test)]
pub use grammar::TestGrammars;
pub use grammar::{EVERY_PROGRAM, Grammar, Grammars, Placeholder};
pub use manifest::{Manifest, ManifestFormat};
pub use mode::Mode;
pub use reader::read_arguments;
pub use selector::{BranchEffect, Condition, Discarded, Files, Place, Selector};
pub use usual::{Usual, Word, usual_line};
pub use written::{Dialect, Program, SqlDialect};
