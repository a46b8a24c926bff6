//! What a rebase, or a merge from the base, does to a review.

use std::collections::BTreeMap;

use super::ids::{Oid, Time};
use super::path::RepoPath;
use super::snapshot::Entry;

/// The two base trees between which upstream made its edits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BaseMove {
    pub from: Oid,
    pub to: Oid,
}

/// A mark as it stands on today's base.
#[derive(Debug, Clone)]
pub struct RebasedMark {
    /// Where it is stored, which differs if upstream has renamed the file.
    pub stored_at: RepoPath,
    /// What was read, with upstream's edits.
    pub expected: Option<Entry>,
    /// What the file holds if nothing but those has arrived. It differs if only some hunks were marked.
    pub whole: Option<Entry>,
    pub is_left_out: bool,
    pub has_conflict: bool,
    /// Its content has reached the base.
    pub is_retired: bool,
    pub at: Time,
}

pub type RebasedMarks = BTreeMap<RepoPath, RebasedMark>;
