//! What front ends need from git in order to feel like part of it.

use std::path::PathBuf;

use super::Review;
use crate::error::Result;

/// A program that the user has chosen for git.
#[derive(Debug, Clone, Copy)]
pub enum GitProgram {
    Editor,
    Pager,
}

impl Review {
    /// A setting from git config, never from a tracked file.
    pub fn git_setting(&self, key: &str) -> Option<String> {
        self.repo.config_string(key)
    }

    /// The shell command that git would run, if any.
    pub fn git_program(&self, program: GitProgram) -> Result<Option<String>> {
        let variable = match program {
            GitProgram::Editor => "GIT_EDITOR",
            GitProgram::Pager => "GIT_PAGER",
        };
        self.repo.git(["var", variable]).answer()
    }

    /// Where text that is being typed is kept, out of the working tree. It may not exist yet.
    pub fn drafts_folder(&self) -> PathBuf {
        self.repo.git_dir().join("crit/drafts")
    }
}
