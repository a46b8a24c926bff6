//! Commits resolved threads' work as `fixup!` commits, all of them or none.

pub mod commit;
mod hunks;
pub mod plan;
pub mod replay;
