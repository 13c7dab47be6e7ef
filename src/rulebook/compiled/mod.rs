//! A rule as calls are judged by it. Each string of the written form has been read into a type,
//! and each `@list` spliced in, so that nothing after this looks at the spelling of a rulebook.

mod command_words;
mod compile;
mod fact;
mod globs;
mod narrow;
mod pattern;
mod pattern_fault;
mod program_index;
mod programs;
mod regex;
mod rule;
mod template;
mod tool_globs;
mod validator;

pub use command_words::{CommandWords, names_an_option, script_words, slot_in};
pub use compile::compile;
pub use fact::{DefaultFact, FactName, Lines};
pub use globs::{Anchor, FieldGlobs, FileGlob, FileGlobs, TextGlobs, split_anchor};
pub use pattern::{AbsentOption, LazyPattern, PathTarget, Pattern, VITAL, WantedPath};
pub use pattern_fault::pattern_fault;
pub use program_index::{IndexedPrograms, ProgramNames, ProgramSet};
pub use programs::pattern_names_program;
pub use regex::{Haystack, LazyRegex};
pub use rule::{
    CommandScope, CompiledRule, Condition, Effect, FileScope, Lift, Response, Scope, TextTest,
};
pub use template::{PathPart, Slot, Template, pieces};
pub use tool_globs::ToolGlobs;
pub use validator::{Format, Runner, SHELL_CHECKER, Validator, takes_each_file};
