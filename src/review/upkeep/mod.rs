//! Checking, repairing and trimming the store. See docs/upkeep.md.

mod contents;
mod gc;
mod purge;
mod repair;
mod salvage;
mod verify;
mod weight;

pub use gc::{Collected, DEFAULT_AGE_DAYS, GcOptions};
pub use purge::Purged;
pub use repair::{Repaired, repair, start_over};
pub use verify::{Checkup, Damage, DamageKind, verify};
