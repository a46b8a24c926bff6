//! Branches under ids of our own, through renames, deletions and cuts. See docs/branches.md.
//!
//! Every write records the branches as they are. A branch that the store does not know was
//! therefore cut after the last write, and inherits exactly what its parent has now.

mod ancestry;
pub mod commits;
pub mod creation;
pub mod cut;
mod identity;
pub mod parent;
pub mod records;
