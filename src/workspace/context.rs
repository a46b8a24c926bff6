//! Where we are, and who is speaking.

use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::git::Repo;
use crate::model::Time;

/// What a front end knows of its surroundings.
#[derive(Debug, Clone, Default)]
pub struct Context {
    /// Where typed paths start. It is absolute.
    pub folder: PathBuf,
    /// Whether `GIT_DIR` and its like apply. They do not once another worktree has been chosen.
    pub follows_git_environment: bool,
    /// The agent that is speaking. None for a person.
    pub agent: Option<String>,
    /// The person's name when git has none.
    pub login_name: Option<String>,
    /// `--base`
    pub base: Option<String>,
    /// `--branch`
    pub branch: Option<String>,
    /// No file outside the worktree may be read for this speaker.
    pub is_confined: bool,
    /// A clock that stands still, for output that can be reproduced.
    pub fixed_time: Option<Time>,
}

impl Context {
    pub fn open_repo(&self) -> Result<Repo> {
        if self.follows_git_environment {
            Repo::discover(&self.folder)
        } else {
            Repo::open(&self.folder)
        }
    }

    /// The same speaker and options, in the repository that holds another folder.
    pub fn in_folder(&self, folder: &Path) -> Self {
        Self { folder: folder.to_owned(), follows_git_environment: false, ..self.clone() }
    }

    pub fn now(&self) -> Time {
        self.fixed_time.unwrap_or_else(|| jiff::Timestamp::now().into())
    }
}
