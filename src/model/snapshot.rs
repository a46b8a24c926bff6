//! What is remembered of the working tree at one moment.

use serde::{Deserialize, Serialize};

use super::bytes::{Bytes, is_false};
use super::ids::Oid;
use super::path::RepoPath;

/// What a tree entry is.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    File,
    Executable,
    Symlink,
    Submodule,
    Tree,
}

impl Mode {
    /// As git writes it in a tree or a patch.
    pub fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
            Self::Tree => "40000",
        }
    }

    pub fn is_regular_file(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }

    fn is_default(&self) -> bool {
        *self == Self::File
    }
}

/// One entry of a git tree.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Entry {
    pub id: Oid,
    pub mode: Mode,
}

impl Entry {
    pub fn file(id: Oid) -> Self {
        Self { id, mode: Mode::File }
    }

    pub fn tree(id: Oid) -> Self {
        Self { id, mode: Mode::Tree }
    }

    pub fn is_tree(self) -> bool {
        self.mode == Mode::Tree
    }
}

/// One file's content, as a thread or a mark remembers it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version {
    pub blob: Oid,
    #[serde(default, skip_serializing_if = "Mode::is_default")]
    pub mode: Mode,
    /// The id only tells this content from other content: no such object is kept.
    #[serde(default, skip_serializing_if = "is_false")]
    pub left_out: bool,
}

impl Version {
    pub fn entry(self) -> Entry {
        Entry { id: self.blob, mode: self.mode }
    }
}

impl From<Entry> for Version {
    fn from(entry: Entry) -> Self {
        Self { blob: entry.id, mode: entry.mode, left_out: false }
    }
}

/// Where the change under review started. The tree is kept, since a rebase may orphan the commit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BasePoint {
    /// None before the first commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<Oid>,
    pub tree: Oid,
}

/// The evidence taken with an event.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    /// The whole working tree.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<Oid>,
    /// A blob that lists, in JSON, what the snapshot leaves out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub left_out: Option<Oid>,
    /// A blob that lists, in JSON, the ignore files that were in force and are not in the snapshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ignore_files: Option<Oid>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<BasePoint>,
    /// The thread's own file as it was on disk, decoded from its `working-tree-encoding`.
    /// None if it was not there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<Version>,
}

/// Ignore rules from `core.excludesFile`, `info/exclude`, or a `.gitignore` that is itself ignored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct IgnoreFile {
    /// Where a `.gitignore` lies.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<RepoPath>,
    pub text: Bytes,
}

impl IgnoreFile {
    /// The name of one that lies in the working tree.
    pub const NAME: &[u8] = b".gitignore";
}

/// Something in the working tree that a snapshot does not hold.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: RepoPath,
    pub reason: LeftOutReason,
}

impl LeftOut {
    /// Whether this is why a snapshot lacks the path, or has only what the index has there.
    pub fn covers(&self, path: &RepoPath) -> bool {
        match self.reason {
            LeftOutReason::DirtySubmodule => false,
            // To git, a file that is ignored and no longer tracked is deleted.
            LeftOutReason::NewlyIgnored => false,
            LeftOutReason::ManyFiles => path.parent() == self.path,
            _ => path.is_under(&self.path),
        }
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    LargeFile,
    LargeFolder,
    /// The untracked files that lie directly in a tracked folder.
    ManyFiles,
    Lfs,
    Rejected,
    Unreadable,
    DirtySubmodule,
    /// Ignored by a rule that the person has not reviewed.
    NewlyIgnored,
}

impl LeftOutReason {
    pub fn explain(self) -> &'static str {
        match self {
            Self::LargeFile => "too large",
            Self::LargeFolder => "too much untracked content",
            Self::ManyFiles => "too many untracked files lie directly in it",
            Self::Lfs => "new LFS content",
            Self::Rejected => "git would refuse it",
            Self::Unreadable => "it could not be read",
            Self::DirtySubmodule => "uncommitted changes in a submodule",
            Self::NewlyIgnored => "hidden by a new ignore rule",
        }
    }
}
