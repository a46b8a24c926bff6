//! Checking, repairing and trimming the store. See docs/upkeep.md.

mod contents;
pub mod gc;
pub mod purge;
pub mod repair;
mod salvage;
pub mod snapshot_count;
mod union;
pub mod verify;
