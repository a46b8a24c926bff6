//! Keeps `.review/comments.json` and the store in step, for agents that can only edit files.

pub mod folder;
mod format;
mod identity;
pub mod merge;
pub mod sync;
pub mod watch;
