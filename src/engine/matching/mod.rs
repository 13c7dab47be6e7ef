//! Whether one thing in a rule matches one thing in a call.
//!
//! Rules match *loosely*: order and extras never matter, so `rm -rf` catches `rm -f -v -r x`.
//! Exceptions match *exactly*, since one that is too wide would let the irreparable through.

mod command_text;
pub mod disposable;
pub mod exact;
pub mod files;
pub mod loose;
mod moved;
mod operands;
mod path_word;
mod placeholders;
mod relevant;
pub mod sql;
pub mod text;
mod word_search;

pub use relevant::relevant_patterns;
