//! Looks up what an effect would destroy, on the disk and in git. It changes nothing.

mod discards;
mod expand;

mod held;
pub mod last_commit;
mod walk;

pub use discards::doomed_by_git;
pub use held::held_by_git;
pub use walk::{all_at, doomed_files, may_hold_link};
