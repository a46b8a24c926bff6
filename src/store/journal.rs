//! The store's latest ids, in a plain file. `git fetch --prune` can delete the ref with its reflog,
//! and this file is how we then know that a review existed, and where it was.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use crate::atomic_file;
use crate::git::Repo;
use crate::model::{Label, Oid};
use crate::text::lossy;

/// At twice this many lines, the older half goes.
const LINES_KEPT: usize = 100;

/// One line for each write: the store's tree, and the next label.
pub struct Journal {
    path: PathBuf,
    mode: u32,
}

impl Journal {
    pub fn of(repo: &Repo) -> Self {
        Self { path: repo.common_dir().join("crit/journal"), mode: repo.folder_mode() & 0o666 }
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Oldest first. A line torn by a crash is passed over.
    pub fn entries(&self) -> Vec<(Oid, Label)> {
        let text = lossy(&fs::read(&self.path).unwrap_or_default());
        let parse = |line: &str| {
            let (root, label) = line.split_once(' ')?;
            Some((root.parse().ok()?, label.parse().ok()?))
        };
        text.lines().filter_map(parse).collect()
    }

    pub fn latest(&self) -> Option<Oid> {
        self.entries().pop().map(|(root, _)| root)
    }

    pub fn next_label(&self) -> Label {
        self.entries().into_iter().map(|(_, label)| label).max().unwrap_or(Label(1))
    }

    pub(super) fn note(&self, root: Oid, next_label: Label) -> io::Result<()> {
        let mut entries = self.entries();
        if entries.is_empty() || entries.len() >= 2 * LINES_KEPT {
            entries.push((root, next_label));
            return self.replace(&entries[entries.len().saturating_sub(LINES_KEPT)..]);
        }
        let mut file = OpenOptions::new().append(true).open(&self.path)?;
        // The newline goes first, so that a torn line cannot swallow this one.
        file.write_all(format!("\n{root} {next_label}").as_bytes())?;
        file.sync_data()
    }

    /// Makes these the only entries, in one step.
    pub(super) fn replace(&self, entries: &[(Oid, Label)]) -> io::Result<()> {
        let lines: Vec<String> =
            entries.iter().map(|(root, label)| format!("{root} {label}")).collect();
        let staged = atomic_file::stage(&self.path, lines.join("\n").as_bytes(), self.mode)?;
        // A shared repository's permissions count, whatever the umask.
        staged.as_file().set_permissions(Permissions::from_mode(self.mode))?;
        atomic_file::commit(staged, &self.path)
    }
}
