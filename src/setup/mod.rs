//! Hooks, man pages, completions and agents' settings.
//! Each operation reads and checks everything first, and returns a plan that has changed nothing yet.

pub mod agents;
mod block;
pub mod completions;
pub mod hook;
pub mod machine;
pub mod man;
pub mod own_files;
pub mod plan;
