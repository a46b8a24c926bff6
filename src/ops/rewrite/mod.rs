//! The two operations that change the working tree: applying a suggestion, and reverting a fix.

pub mod apply;
pub mod files;
pub mod plan;
pub mod revert;
pub mod undo;
