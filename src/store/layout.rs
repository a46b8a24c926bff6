//! Where things are in the store's tree.

use crate::model::{Id, Label, Oid, RepoPath};

pub const FORMAT: &str = "format";
pub const NEXT_LABEL: &str = "next-label";
pub const THREADS: &str = "threads";
pub const KEPT: &str = "kept";
pub const BRANCH_INDEX: &str = "branches/index.json";
/// What is remembered of each thread that `gc` has dropped.
pub const DROPPED: &str = "dropped.jsonl";
/// The ids of kept objects that a repair could not bring back.
pub const LOST: &str = "lost.json";
/// Lines that a repair found unreadable, byte for byte.
pub const SET_ASIDE: &str = "set-aside.txt";

/// Neighbouring labels share a shard: a small review is one read, a label needs no search, and a
/// write stays the same size however many threads there are.
const LABELS_IN_SHARD: u32 = 64;
const SHARDS_IN_FOLDER: u32 = 64;

pub fn shard(label: Label) -> RepoPath {
    let shard = label.0 / LABELS_IN_SHARD;
    let (folder, file) = (shard / SHARDS_IN_FOLDER, shard % SHARDS_IN_FOLDER);
    RepoPath::new(format!("{THREADS}/{folder:03}/{file:02}.jsonl"))
}

pub fn is_shard(path: &RepoPath) -> bool {
    path.is_under(&THREADS.into())
}

/// Such a file may be stored in parts, as a folder.
pub fn is_json(path: &RepoPath) -> bool {
    [&b".json"[..], b".jsonl"].iter().any(|ending| path.name().ends_with(ending))
}

/// A JSON file that is not a shard.
pub fn is_record(path: &RepoPath) -> bool {
    is_json(path) && !is_shard(path)
}

/// A snapshot or a blob that events refer to. Being in the tree is what saves it from `git gc`.
pub fn kept(id: Oid) -> RepoPath {
    let hex = id.to_string();
    RepoPath::new(format!("{KEPT}/{}/{}", &hex[..2], &hex[2..]))
}

/// The files in a branch's folder that this version knows, and `gc` may drop with the branch.
pub const BRANCH_FILES: [&str; 4] = [APPROVAL, PROGRESS, ROUNDS, IMPORTS];
pub const APPROVAL: &str = "approval.json";
pub const PROGRESS: &str = "reading.json";
const IMPORTS: &str = "imports.json";
pub const ROUNDS: &str = "rounds.json";

/// The folder of everything that belongs to one branch and goes with it.
pub fn branch(branch: Id) -> RepoPath {
    RepoPath::new(format!("branches/{branch}"))
}

pub fn progress(id: Id) -> RepoPath {
    branch(id).join(PROGRESS.as_bytes())
}

pub fn approval(id: Id) -> RepoPath {
    branch(id).join(APPROVAL.as_bytes())
}

pub fn imports(id: Id) -> RepoPath {
    branch(id).join(IMPORTS.as_bytes())
}

pub fn rounds(id: Id) -> RepoPath {
    branch(id).join(ROUNDS.as_bytes())
}
