//! Files that are known to be writable, and the order in which they and the store are written.

use std::collections::BTreeMap;

use super::files::{Rewrite, check_writable, keep_encoding, write_all};
use crate::error::Result;
use crate::git::{self, FileContent, Kind, Repo};
use crate::model::{Entry, Replaced, RepoPath};
use crate::text::patch::{FileDiff, FileSide};
use crate::workspace::{Transaction, Workspace, transact};

pub struct CheckedFiles {
    pub files: BTreeMap<RepoPath, Rewrite>,
    /// From the files as they are to what they become.
    pub diffs: Vec<FileDiff>,
    pub replaced: Vec<Replaced>,
}

impl CheckedFiles {
    pub fn new(repo: &Repo, mut files: BTreeMap<RepoPath, Rewrite>) -> Result<Self> {
        let (mut diffs, mut replaced) = (Vec::new(), Vec::new());
        files.retain(|_, file| file.was.is_some() || file.becomes.is_some());
        for (path, file) in &mut files {
            check_writable(repo.root()?, path, file)?;
            let bytes = keep_encoding(repo, path, file)?;
            let blob = bytes.map(|it| repo.in_memory(Kind::Blob, it.bytes())).transpose()?;
            replaced.push(Replaced { path: path.clone(), blob });
            let side = |content: &FileContent| {
                let entry = git::version_in_memory(repo, content)?.entry();
                Ok(FileSide { path: path.clone(), entry, text: content.text.clone() })
            };
            let old = file.was.as_ref().map(side).transpose()?;
            diffs.push(FileDiff::new(old, file.becomes.as_ref().map(side).transpose()?));
        }
        diffs.retain(FileDiff::is_changed);
        Ok(Self { files, diffs, replaced })
    }

    pub fn keep_replaced(&self, transaction: &mut Transaction) -> Result<()> {
        for blob in self.replaced.iter().filter_map(|file| file.blob) {
            transaction.changes.keep(Entry::file(blob));
        }
        Ok(())
    }

    /// Writes the files, and puts them back unless `record` succeeds.
    pub fn write<T>(
        &self,
        workspace: &mut Workspace,
        reason: &str,
        record: impl FnOnce(&mut Workspace) -> Result<T>,
    ) -> Result<T> {
        // What is about to be replaced is made durable first, which also proves the store writable.
        transact(workspace, reason, |transaction| self.keep_replaced(transaction))?;
        let files = self.files.iter();
        write_all(&workspace.repo, files.clone().map(|(path, it)| (path, &it.was, &it.becomes)))?;
        workspace.forget_files();
        let recorded = record(workspace);
        if recorded.is_err() {
            write_all(&workspace.repo, files.map(|(path, it)| (path, &it.becomes, &it.was)))?;
        }
        recorded
    }
}
