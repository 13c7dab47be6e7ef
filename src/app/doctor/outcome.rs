//! How a check turned out.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Ok,
    /// Something that can't be checked from here.
    Note,
    /// The hook works, but could do more.
    Warn,
    /// The hook does not work, or some rule does not.
    Fail,
}
