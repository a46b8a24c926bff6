//! The review's data under one ref, and the transaction that changes it. See docs/storage.md.

mod dropped;
mod inventory;
mod journal;
pub mod layout;
mod read;
pub mod shard;
mod write;

use crate::error::{Code, Error};

pub use dropped::Dropped;
pub use inventory::{Inventory, ids_in};
pub use journal::Journal;
pub use read::Store;
pub use write::{Changes, Lock, json_file, kept_moving};

/// The ref under which everything is stored.
pub const STORE_REF: &str = "refs/crit/store";
/// The newest format that this version reads, and the one that it writes.
pub const FORMAT: u32 = 1;

/// The error for a store that is not as it was written.
pub fn damaged(what: impl std::fmt::Display) -> Error {
    let hint = "see what is wrong with `git crit verify`, and bring it back with `git crit verify --repair`";
    Code::StoreDamaged.error(format!("the review store is damaged: {what}"), hint)
}

/// Whether this ref, or `ref:path`, is one that holds the store or has held it.
pub fn names_the_store(name: &str) -> bool {
    let rest = name.strip_prefix("refs/crit");
    rest.is_some_and(|rest| matches!(rest.split(['/', ':']).next(), Some("" | "-moving")))
}
