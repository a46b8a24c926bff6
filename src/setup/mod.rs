//! Hooks, man pages, completions and agents' settings.
//! Each operation reads and checks everything first, and returns a plan that has changed nothing yet.

pub mod agents;
mod block;
pub mod completions;
pub mod hook;
mod machine;
pub mod man;
mod plan;

pub use machine::Machine;
pub use plan::{Action, Change, Plan};
