//! The packs that `build.rs` has embedded.

use crate::rulebook::Rulebook;
use crate::rulebook::entries::decode;
use crate::rulebook::index::Index;

pub fn built_in_index() -> Index<'static> {
    decode(include_bytes!(concat!(env!("OUT_DIR"), "/packs.bin")))
}

/// The built-in packs with no file over them.
pub fn built_in_rulebook() -> Rulebook {
    Rulebook::new(built_in_index(), Vec::new())
}
