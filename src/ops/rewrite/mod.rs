//! What changes the working tree: applying a suggestion, reverting a fix, and rejecting a hunk.

pub mod apply;
mod checked;
pub mod files;
pub mod plan;
mod read_without;
pub mod reject;
pub mod revert;
pub mod undo;
