//! The files that differ between two trees, and their diffs when those are wanted.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

use super::Review;
use crate::error::Result;
use crate::model::{Entry, LeftOut, Oid, RepoPath};
use crate::text::patch::{FileDiff, FileSide};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
    Renamed,
    /// As in the base, but listed because it was marked in another state.
    Unchanged,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChangedFile {
    pub path: RepoPath,
    pub renamed_from: Option<RepoPath>,
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    /// The old content was never kept, so only its id can be compared.
    pub old_is_left_out: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Comparison {
    /// In the order of their paths.
    pub files: Vec<ChangedFile>,
    /// What the trees say nothing about, and so must not pass for unchanged.
    pub left_out: Vec<LeftOut>,
}

impl ChangedFile {
    /// A file that is the same on both sides.
    pub fn unchanged(path: RepoPath, entry: Option<Entry>) -> Self {
        Self { path, renamed_from: None, old: entry, new: entry, old_is_left_out: false }
    }

    pub fn kind(&self) -> ChangeKind {
        match (self.old, self.new) {
            (_, None) => ChangeKind::Deleted,
            (None, _) => ChangeKind::Added,
            _ if self.renamed_from.is_some() => ChangeKind::Renamed,
            (old, new) if old == new => ChangeKind::Unchanged,
            _ => ChangeKind::Modified,
        }
    }

    /// Its path, and the one it was renamed from.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        [&self.path].into_iter().chain(&self.renamed_from)
    }

    pub fn is_selected_by(&self, paths: &[RepoPath]) -> bool {
        self.paths().any(|path| path.is_selected_by(paths))
    }
}

impl Comparison {
    /// Only what is at or below these paths. With none, everything.
    pub fn narrowed(mut self, paths: &[RepoPath]) -> Self {
        self.files.retain(|file| file.is_selected_by(paths));
        self.left_out.retain(|item| {
            item.path.is_selected_by(paths) || paths.iter().any(|path| item.covers(path))
        });
        self
    }
}

impl Review {
    /// The change under review: from the base to the working tree.
    pub fn whole_change(&self) -> Result<Comparison> {
        let site = self.here()?;
        let (base, now) =
            rayon::join(|| self.base_of(&site).map(|base| base.point.tree), || self.look(&site));
        let now = now?;
        self.compare(base?, now.seen, now.left_out.clone())
    }

    /// `left_out` is what the new tree lacks without its having been deleted.
    pub fn compare(&self, old: Oid, new: Oid, left_out: Vec<LeftOut>) -> Result<Comparison> {
        let mut deltas = self.repo.diff_trees(old, new)?;
        deltas.retain(|delta| {
            delta.new.is_some() || !left_out.iter().any(|item| item.covers(&delta.path))
        });
        let renames = self.repo.renames(&deltas, &self.seen.fingerprints)?;
        let sources: BTreeSet<&RepoPath> = renames.iter().map(|rename| &rename.from).collect();
        let source_of: foldhash::HashMap<_, _> =
            renames.iter().map(|rename| (&rename.to, &rename.from)).collect();
        let old_at = |path: &RepoPath| {
            deltas
                .binary_search_by(|delta| delta.path.cmp(path))
                .ok()
                .and_then(|position| deltas[position].old)
        };
        let files = deltas.iter().filter(|delta| !sources.contains(&delta.path)).map(|delta| {
            let renamed_from = source_of.get(&delta.path).copied();
            let old = renamed_from.map_or(delta.old, old_at);
            ChangedFile {
                path: delta.path.clone(),
                renamed_from: renamed_from.cloned(),
                old,
                new: delta.new,
                old_is_left_out: false,
            }
        });
        Ok(Comparison { files: files.collect(), left_out })
    }

    /// Reads the two sides and compares their lines.
    pub fn file_diff(&self, file: &ChangedFile) -> Result<FileDiff> {
        let side = |path: &RepoPath, entry: Option<Entry>, is_left_out: bool| {
            let read = |entry| {
                Ok(FileSide {
                    path: path.clone(),
                    entry,
                    text: if is_left_out { None } else { self.repo.text_of(entry)? },
                })
            };
            entry.map(read).transpose()
        };
        let old =
            side(file.renamed_from.as_ref().unwrap_or(&file.path), file.old, file.old_is_left_out)?;
        Ok(FileDiff::new(old, side(&file.path, file.new, false)?))
    }

    pub fn file_diffs(&self, files: &[ChangedFile]) -> Result<Vec<FileDiff>> {
        files.par_iter().map(|file| self.file_diff(file)).collect()
    }

    /// Any file of the working tree, changed or not, as a difference with no hunks.
    pub fn unchanged_file(&self, path: &RepoPath) -> Result<Option<FileDiff>> {
        let Some(file) = self.file_now(&*self.here()?, path)? else { return Ok(None) };
        let side = FileSide {
            path: path.clone(),
            entry: self.repo.hold_version(&file)?.entry(),
            text: file.text,
        };
        Ok(Some(FileDiff::new(Some(side.clone()), Some(side))))
    }
}
