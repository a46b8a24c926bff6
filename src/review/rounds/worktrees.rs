//! An agent often works in another worktree than the one that its server was started in.

use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};
use crate::review::{Context, Review};

impl Review {
    /// The review in the worktree of this repository that has this root, or this branch.
    pub fn in_worktree(&self, name: &str) -> Result<Self> {
        let here = self.repo.workdir().unwrap_or(&self.context.folder);
        let folder = std::fs::canonicalize(here.join(name)).ok();
        for worktree in self.repo.worktrees() {
            let root = worktree.root()?;
            if folder.as_deref() == Some(root) || worktree.head()?.branch.as_deref() == Some(name) {
                return self.open_at(root);
            }
        }
        let roots = self.repo.worktrees().filter_map(|worktree| worktree.workdir());
        let roots: Vec<String> = roots.map(|root| root.display().to_string()).collect();
        Err(Error::new(
            Code::BadPath,
            format!("'{name}' is not a worktree of this repository"),
            format!("give one of these: {}", roots.join(", ")),
        ))
    }

    /// The other worktrees that have unresolved threads.
    pub fn worktrees_with_threads(&self) -> Result<Vec<PathBuf>> {
        let others = self.repo.worktrees().filter_map(|worktree| worktree.workdir());
        let others: Vec<&Path> = others.filter(|root| Some(*root) != self.repo.workdir()).collect();
        if others.is_empty() {
            return Ok(Vec::new());
        }
        let unresolved = self
            .store
            .threads(&self.repo, |thread| thread.is_unresolved() && !thread.is_deleted())?
            .threads;
        // One that cannot be opened must not hide the rest.
        let has_some = |root: &&Path| {
            self.open_at(root)
                .is_ok_and(|other| unresolved.iter().any(|thread| other.branch().has(thread)))
        };
        Ok(others
            .into_iter()
            .filter(|_| !unresolved.is_empty())
            .filter(has_some)
            .map(Path::to_owned)
            .collect())
    }

    fn open_at(&self, root: &Path) -> Result<Self> {
        Self::open(&Context {
            folder: root.to_owned(),
            follows_git_environment: false,
            branch: None,
            ..self.context.clone()
        })
    }
}
