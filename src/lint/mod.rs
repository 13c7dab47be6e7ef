//! Every check on a rulebook: the faults that the hook itself notices, and those that it takes
//! judging some calls to find. No process starts.

mod checks;
mod conflicts;
mod criteria;
mod declarations;
mod example_call;
mod examples;
mod fields;
mod file_globs;
mod glob_typos;
mod idle_exceptions;
mod idle_keys;
mod linter;
mod names;
mod other_names;
mod overruled;
mod patterns;
mod regexes;
mod run;
mod samples;
mod still_off;
mod temporary;
mod tools;
mod within;
mod words;

pub use linter::Machine;
pub use run::lint;
