//! Hooks, man pages, completions and agents' settings.
//! Each operation reads and checks everything first, and returns a plan that has changed nothing yet.

mod block;
pub mod hook;
mod plan;

pub use plan::{Action, Change, Plan};
