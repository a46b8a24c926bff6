//! The review's data under one ref, and the transaction that changes it. See docs/storage.md.

mod dropped;
mod inventory;
mod journal;
pub mod layout;
mod location;
mod lock;
mod packing;
mod parts;
mod plain_file;
mod quotes;
mod read;
pub mod shard;
mod spare;
mod write;
mod written;

use crate::error::{Code, Error};

pub use dropped::Dropped;
pub use inventory::{Inventory, ids_in};
pub use journal::Journal;
pub use location::{kept_moving, logged_states, names_the_store, ref_target};
pub use lock::Lock;
pub use quotes::Quotes;
pub use read::Store;
pub use spare::Spare;
pub use write::{Changes, empty_reflog, forget_history, json_file};
pub use written::{Lacking, WrittenHere};

/// The ref under which everything is stored. Like the stash it has one level, so that
/// `git push --mirror` passes over it.
pub const STORE_REF: &str = "refs/crit";
/// The newest format that this version reads, and the one that it writes.
pub const FORMAT: u32 = 2;

/// The error for a store that is not as it was written.
pub fn damaged(what: impl std::fmt::Display) -> Error {
    let hint = "see what is wrong with `git crit verify`, and bring it back with `git crit verify --repair`";
    Code::StoreDamaged.error(format!("the review store is damaged: {what}"), hint)
}
