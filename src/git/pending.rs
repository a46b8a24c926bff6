//! Objects that are only in memory so far.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;

use crate::model::{Oid, RepoPath};

pub use gix::objs::Kind;

#[derive(Default)]
pub struct PendingObjects {
    pub objects: HashMap<Oid, (Kind, Arc<Vec<u8>>)>,
    /// Scanned blobs that did not fit, by their worktree and path.
    pub on_disk: HashMap<Oid, (PathBuf, RepoPath)>,
    pub scanned: Vec<Oid>,
    pub scanned_bytes: usize,
    /// What an earlier look held. Scanned content that is the same takes no more memory.
    pub earlier: HashMap<Oid, (Kind, Arc<Vec<u8>>)>,
}
