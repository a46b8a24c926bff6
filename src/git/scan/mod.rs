//! The working tree as a git tree: what `git add -A` and `git write-tree` would give, without
//! touching the index. One parallel walk finds what may differ from the index, and only that is read.

pub mod content;
mod index;
mod newly_ignored;
mod refused;
pub mod untracked;
mod untracked_cache;
mod walk;
pub mod worktree;
