//! Follows a command into what it runs: script files, package scripts, recipes and aliases.
//!
//! Each such piece is judged like a call of its own. Whose it is decides which rules hold there:
//!
//! | It is | Rules |
//! | --- | --- |
//! | The agent's own: just written, temporary, or not as git holds it | all |
//! | As git holds it | those with `inside = true` |
//! | A dependency, an ignored file or a system file | none |

pub mod find;
pub mod finder;
pub mod gaps;
pub mod inner;
pub mod limit;
mod owners;
mod reader;
pub mod route;
mod search;
pub mod spent;
