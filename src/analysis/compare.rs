//! The files that differ between two trees, and their diffs when those are wanted.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Code, Error, Result};
use crate::git::{self, Repo};
use crate::model::{Entry, LeftOut, Oid, RepoPath};
use crate::text::patch::{FileDiff, FileSide};
use crate::workspace::Workspace;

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

/// The change under review: from the base to the working tree.
pub fn whole_change(workspace: &Workspace) -> Result<Comparison> {
    let state = workspace.current()?;
    let (base, now) = rayon::join(|| state.base().map(|base| base.point.tree), || state.scan());
    let now = now?;
    compare_trees(&workspace.repo, base?, now.tree, now.left_out.clone())
}

/// `left_out` is what the new tree lacks without its having been deleted.
pub fn compare_trees(
    repo: &Repo,
    old: Oid,
    new: Oid,
    left_out: Vec<LeftOut>,
) -> Result<Comparison> {
    let mut deltas = repo.diff_trees(old, new)?;
    deltas.retain(|delta| {
        delta.new.is_some() || !left_out.iter().any(|item| item.covers(&delta.path))
    });
    let renames = git::find_renames(repo, &deltas)?;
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
pub fn file_diff(repo: &Repo, file: &ChangedFile) -> Result<FileDiff> {
    let side = |path: &RepoPath, entry: Option<Entry>, is_left_out: bool| {
        let read = |entry| {
            Ok(FileSide {
                path: path.clone(),
                entry,
                text: if is_left_out { None } else { repo.text_of(entry)? },
            })
        };
        entry.map(read).transpose()
    };
    let old =
        side(file.renamed_from.as_ref().unwrap_or(&file.path), file.old, file.old_is_left_out)?;
    Ok(FileDiff::new(
        old,
        side(&file.path, file.new, file.old_is_left_out && file.new == file.old)?,
    ))
}

pub fn file_diffs(repo: &Repo, files: &[ChangedFile]) -> Result<Vec<FileDiff>> {
    files.par_iter().map(|file| file_diff(repo, file)).collect()
}

/// Refuses a path that is neither in this comparison nor anywhere else, as a likely typo.
pub fn check_paths(workspace: &Workspace, paths: &[RepoPath], among: &Comparison) -> Result<()> {
    paths_without(workspace, paths, |path| {
        among.files.iter().any(|file| file.paths().any(|file| file.is_under(path)))
    })
    .map(drop)
}

/// The named paths for which `has` does not hold. One that does not exist either is a mistake.
pub fn paths_without(
    workspace: &Workspace,
    paths: &[RepoPath],
    has: impl Fn(&RepoPath) -> bool,
) -> Result<Vec<RepoPath>> {
    let without: Vec<RepoPath> = paths.iter().filter(|path| !has(path)).cloned().collect();
    for path in &without {
        let state = workspace.current()?;
        let is_on_disk = state.worktree_repo().is_some_and(|repo| git::is_on_disk(repo, path));
        let is_in = |tree| Ok::<_, Error>(workspace.repo.entry_at(tree, path)?.is_some());
        if !is_on_disk && !is_in(state.base()?.point.tree)? && !is_in(state.scan()?.tree)? {
            return Err(Code::BadPath.error(
                format!("there is no file or folder {path}"),
                "check the path: `git crit status` lists the changed files",
            ));
        }
    }
    Ok(without)
}

/// [`file_diff`], for a caller that has no business with the repository.
pub fn diff_of(workspace: &Workspace, file: &ChangedFile) -> Result<FileDiff> {
    file_diff(&workspace.repo, file)
}
