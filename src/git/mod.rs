//! The one doorway to gix and the git program.

mod checkout;
mod config;
mod disk;
mod durable;
mod history;
mod objects;
mod program;
mod refs;
mod renames;
mod repo;
mod rules;
mod scan;
mod trees;

pub use disk::FileContent;
pub use history::name_in_revision;
pub use objects::Kind;
pub use program::Git;
pub use refs::{Head, LogEntry};
pub use renames::{Fingerprints, Rename};
pub use repo::Repo;
pub use scan::{Scan, ScanOptions, UntrackedLimits};
pub use trees::{Delta, TreeEdit};
