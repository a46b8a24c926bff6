//! Hunks that the person took out of the working tree. This is the stored format: see docs/storage.md.

use serde::{Deserialize, Serialize};

use super::path::RepoPath;
use super::snapshot::Version;

/// The hunks are the difference between two versions of a file, as it was on disk. None is no file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rejected {
    pub path: RepoPath,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub with: Option<Version>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub without: Option<Version>,
}

impl Rejected {
    pub fn versions(&self) -> impl Iterator<Item = Version> + use<> {
        self.with.into_iter().chain(self.without)
    }
}
