//! What the unit tests of this layer and the fuzzers share.

use crate::engine::Place;
use crate::policy::Policy;
use crate::rulebook::{Layer, Source};
use crate::text::path::FullPath;

pub fn place() -> Place {
    Place {
        root: FullPath::new("/home/dev/project"),
        other_roots: Vec::new(),
        home: Some(FullPath::new("/home/dev")),
        moved: Vec::new(),
        outer: Vec::new(),
        below_outermost: String::new(),
    }
}

/// A project's file with this text.
pub fn source(text: impl AsRef<[u8]>) -> Source {
    let bytes = text.as_ref().to_vec();
    Source::read("policies/team.toml", Layer::Project, Ok(bytes))
}

/// The built-in packs, and a project's file with this text.
pub fn policy(text: &str) -> Policy {
    Policy::new(vec![source(text)])
}
