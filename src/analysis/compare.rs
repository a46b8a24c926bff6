//! The files that differ between two trees, and their diffs when those are wanted.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use crate::error::{Code, Result};
use crate::git::{self, Delta, Rename, Repo};
use crate::model::{Entry, LeftOut, Oid, RepoPath, Side, Version};
use crate::text::patch::{FileDiff, FileSide};
use crate::text::{Text, lossy};
use crate::workspace::{BranchState, Workspace};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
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
    /// The place among the repository's worktrees of the one whose file the new side is.
    pub worktree: Option<usize>,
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
        Self {
            path,
            renamed_from: None,
            old: entry,
            new: entry,
            old_is_left_out: false,
            worktree: None,
        }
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

    pub fn old_path(&self) -> &RepoPath {
        self.renamed_from.as_ref().unwrap_or(&self.path)
    }

    /// What is now at each of its paths.
    pub fn entries_now(&self) -> impl Iterator<Item = (&RepoPath, Option<Entry>)> {
        self.paths().zip([self.new, None])
    }

    /// Its path, and the one it was renamed from.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> + Clone {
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
    let (base, _) = rayon::join(|| state.base(), || state.scan());
    compare_with_files(&state, base?.point.tree)
}

/// From a tree to the branch's files as they are now.
pub fn compare_with_files(state: &BranchState, old: Oid) -> Result<Comparison> {
    let now = state.scan()?;
    let mut comparison = compare_trees(state.repo, old, now.tree, &now.left_out)?;
    for file in &mut comparison.files {
        file.worktree = state.worktree;
    }
    Ok(comparison)
}

/// `left_out` is what the new tree lacks without its having been deleted.
pub fn compare_trees(repo: &Repo, old: Oid, new: Oid, left_out: &[LeftOut]) -> Result<Comparison> {
    let mut deltas = repo.diff_trees(old, new)?;
    deltas.retain(|delta| delta.new.is_some() || !is_left_out(left_out, &delta.path));
    let renames = git::find_renames(repo, &deltas)?;
    let as_file =
        |Delta { path, old, new }| ChangedFile { old, ..ChangedFile::unchanged(path, new) };
    let mut files: BTreeMap<RepoPath, ChangedFile> =
        deltas.into_iter().map(|delta| (delta.path.clone(), as_file(delta))).collect();
    for Rename { from, to } in renames {
        if let (Some(source), Some(file)) = (files.remove(&from), files.get_mut(&to)) {
            (file.renamed_from, file.old) = (Some(from), source.old);
        }
    }
    Ok(Comparison { files: files.into_values().collect(), left_out: left_out.to_vec() })
}

pub fn is_left_out(left_out: &[LeftOut], path: &RepoPath) -> bool {
    left_out.iter().any(|item| item.covers(path))
}

/// Reads the two sides and compares their lines, as an editor would show them.
pub fn file_diff(repo: &Repo, file: &ChangedFile) -> Result<FileDiff> {
    let diff = stored_diff(repo, &with_texts(repo, file)?)?;
    Ok(match unfiltered_text(repo, file)? {
        Some(on_disk) => diff.counted_in(&on_disk),
        None => diff,
    })
}

/// The same file, with the blobs of its texts in place of what a filter has made of them.
fn with_texts(repo: &Repo, file: &ChangedFile) -> Result<ChangedFile> {
    let text =
        |path, entry: Option<Entry>| entry.map(|it| git::text_entry(repo, path, it)).transpose();
    let old = if file.old_is_left_out { file.old } else { text(file.old_path(), file.old)? };
    Ok(ChangedFile { old, new: text(&file.path, file.new)?, ..file.clone() })
}

/// The text on disk, if the new side is what a filter has made of it.
fn unfiltered_text(repo: &Repo, file: &ChangedFile) -> Result<Option<Arc<Text>>> {
    if file.new.is_some_and(|new| new.mode.is_regular_file())
        && git::is_filtered(repo, &file.path)
        && let Some(worktree) = file.worktree.and_then(|at| repo.worktrees().nth(at))
    {
        return Ok(git::disk_file(worktree, &file.path)?.and_then(|file| file.lines().cloned()));
    }
    Ok(None)
}

/// The difference in what git stores, which is what a host shows.
pub fn stored_diff(repo: &Repo, file: &ChangedFile) -> Result<FileDiff> {
    let side = |path: &RepoPath, entry: Option<Entry>| -> Result<Option<FileSide>> {
        let Some(entry) = entry else { return Ok(None) };
        let is_left_out = file.old_is_left_out && Some(entry) == file.old;
        let text = if is_left_out { None } else { repo.text_of(entry)? };
        Ok(Some(FileSide { path: path.clone(), entry, text }))
    };
    Ok(FileDiff::new(side(file.old_path(), file.old)?, side(&file.path, file.new)?))
}

/// [`file_diff`] from the texts and diffs that finding threads' work has already read.
pub fn shared_diff(workspace: &Workspace, file: &ChangedFile) -> Result<FileDiff> {
    if file.paths().any(|path| git::is_filtered(&workspace.repo, path)) {
        return file_diff(&workspace.repo, file);
    }
    let old = file.old.map(|entry| Version { left_out: file.old_is_left_out, ..entry.into() });
    let (diff, is_converted) = diff_versions(
        workspace,
        [file.old_path(), &file.path],
        [old, file.new.map(Version::from)],
    )?;
    Ok(if is_converted { FileDiff::new(diff.old, diff.new) } else { diff })
}

/// The two texts, as versions that can be kept. A filtered file's differ only in what git stores.
pub fn text_versions(workspace: &Workspace, file: &ChangedFile) -> Result<[Option<Version>; 2]> {
    let ChangedFile { old, new, .. } = with_texts(&workspace.repo, file)?;
    let mut versions = [old, new].map(|entry| entry.map(Version::from));
    if let Some(on_disk) = unfiltered_text(&workspace.repo, file)?
        && let Some(new) = new
    {
        let cleaned = workspace.kept_file(new.into())?;
        for version in versions.iter_mut().flatten() {
            let file = workspace.kept_file(*version)?.with_stripped_lines(&cleaned, &on_disk);
            *version = git::version_in_memory(&workspace.repo, &file)?;
        }
    }
    Ok(versions)
}

/// Also says whether the file's line endings were converted, which its hunks then leave out.
pub fn diff_versions(
    workspace: &Workspace,
    [old_path, path]: [&RepoPath; 2],
    [old, new]: [Option<Version>; 2],
) -> Result<(FileDiff, bool)> {
    let (old, new) = (side_of(workspace, old_path, old)?, side_of(workspace, path, new)?);
    let diff = FileDiff::with_hunks(old, new, Vec::new());
    if diff.is_binary() {
        return Ok((diff, false));
    }
    let new = diff.shared_text(Side::New);
    let texts = workspace.text_diff(diff.shared_text(Side::Old), new.clone())?;
    Ok((FileDiff { hunks: texts.hunks.clone(), ..diff }, texts.after != new))
}

pub fn file_diffs(repo: &Repo, files: &[ChangedFile]) -> Result<Vec<FileDiff>> {
    files.par_iter().map(|file| file_diff(repo, file)).collect()
}

/// Returns the named paths that have none of these files. One that does not exist either is
/// refused, as a likely typo.
pub fn check_paths(
    workspace: &Workspace,
    paths: &[RepoPath],
    among: &[ChangedFile],
) -> Result<Vec<RepoPath>> {
    let has =
        |path: &RepoPath| among.iter().flat_map(ChangedFile::paths).any(|file| file.is_under(path));
    let without: Vec<RepoPath> = paths.iter().filter(|path| !has(path)).cloned().collect();
    for path in &without {
        let state = workspace.current()?;
        let is_in = |tree| state.repo.entry_at(tree, path).map(|entry| entry.is_some());
        if !state.is_on_disk(path)
            && !is_in(state.base()?.point.tree)?
            && !is_in(state.scan()?.tree)?
        {
            let word = lossy(path.name());
            let hint = if word.contains("..") || git::try_commit(state.repo, &word)?.is_some() {
                "compare commits with `--range A..B`, or start the change at one with `--base REV`"
            } else {
                "check the path: `git crit status` lists the changed files"
            };
            return Err(Code::BadPath.error(format!("there is no file or folder {path}"), hint));
        }
    }
    Ok(without)
}

/// [`file_diff`], for a caller that has no business with the repository.
pub fn diff_of(workspace: &Workspace, file: &ChangedFile) -> Result<FileDiff> {
    file_diff(&workspace.repo, file)
}

pub fn side_of(
    workspace: &Workspace,
    path: &RepoPath,
    version: Option<Version>,
) -> Result<Option<FileSide>> {
    let Some(version) = version else { return Ok(None) };
    let text = workspace.kept_file(version)?.text;
    Ok(Some(FileSide { path: path.clone(), entry: version.entry(), text }))
}
