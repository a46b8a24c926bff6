//! A branch's files: in the worktree that has it checked out, or else in its last commit. A round's
//! source may stand in their place.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::branch_state::BranchState;
use super::opened::{FileCache, Workspace};
use crate::error::{Code, Result};
use crate::git::{self, EarlierRules, FileContent, Kind, Repo, Scan, ScanOptions, TreeEdit};
use crate::model::{Capture, IgnoreFile, LeftOut, Oid, RepoPath, Thread, Version};
use crate::store::damaged;
use crate::text::lines::Text;
use crate::text::region::TextDiff;

impl<'w> BranchState<'w> {
    pub fn worktree_repo(&self) -> Option<&'w Repo> {
        self.repo.worktrees().nth(self.worktree?)
    }

    pub fn require_worktree(&self) -> Result<&'w Repo> {
        if let Some(worktree) = self.worktree_repo() {
            return Ok(worktree);
        }
        self.repo.root()?;
        let name = self.branch.title();
        let track = if self.branch.is_remote { "--track " } else { "" };
        Err(Code::NoWorktree.error(
            format!("this needs the files of {name}, which is not checked out"),
            format!("check it out first: `git switch {track}{name}`"),
        ))
    }

    /// Refuses a deleted branch, which has no files that could still change.
    pub fn require_files(&self) -> Result<()> {
        if self.branch.gone_at.is_none() {
            return Ok(());
        }
        Err(Code::NoWorktree.error(
            format!("this needs the files of {}, which has been deleted", self.branch.title()),
            "its threads can still be read, answered and resolved",
        ))
    }

    /// Whether all the work on a thread would show in these files. A branch that was reviewed in a
    /// worktree may have left some of it behind there, uncommitted.
    pub fn shows_work_on(&self, thread: &Thread) -> bool {
        let is_of_commit = |capture: &Capture, head: Option<Oid>| {
            capture.ignore_files.is_none()
                && git::tree_of(self.repo, head).is_ok_and(|tree| capture.snapshot == Some(tree))
        };
        let is_reviewed_by_commits = || {
            is_of_commit(&thread.opening().before, thread.opened_on())
                && thread.after_event().is_none_or(|(at, it)| is_of_commit(&it.capture, at.head))
        };
        self.worktree.is_some()
            || self.source.is_some()
            || (self.branch.gone_at.is_none()
                && (self.branch.is_remote || is_reviewed_by_commits()))
    }

    /// The files as a tree that exists only in memory. It walks the whole working tree, once.
    pub fn scan(&self) -> Result<Arc<Scan>> {
        if let Some(position) = self.worktree {
            return self.workspace.files.scans.get(position, || self.walk(&[], false));
        }
        let tree = match self.source {
            Some(source) => source.tree,
            // A deleted branch's last commit may have been pruned.
            None => git::tree_of(self.repo, self.head.filter(|&head| self.repo.has_object(head)))?,
        };
        let (left_out, ignored) = Default::default();
        Ok(Arc::new(Scan { snapshot: tree, tree, staged: tree, left_out, ignored }))
    }

    /// A snapshot that the store can keep, with the files in `as_read` exactly as given.
    pub fn capture(&self, as_read: &[(RepoPath, FileContent)]) -> Result<(Capture, Arc<Scan>)> {
        let Some(position) = self.worktree else {
            let (scan, base) = (self.scan()?, self.base_point()?);
            return Ok((Capture { snapshot: Some(scan.tree), base, ..Capture::default() }, scan));
        };
        let scan = self.walk(as_read, true)?;
        self.workspace.files.scans.set(position, scan.clone());
        let listed = serde_json::to_vec(&scan.left_out).expect("paths and reasons are plain data");
        let left_out = if scan.left_out.is_empty() {
            None
        } else {
            Some(self.repo.in_memory(Kind::Blob, listed)?)
        };
        let rules = scan.unversioned_rules(self.require_worktree()?)?;
        let rules = serde_json::to_vec(&rules).expect("paths and texts are plain data");
        let ignore_files = Some(self.repo.in_memory(Kind::Blob, rules)?);
        // A base that is set wrongly must not cost a comment.
        let base = self.base_point()?;
        Ok((
            Capture { snapshot: Some(scan.snapshot), left_out, ignore_files, base, file: None },
            scan,
        ))
    }

    fn walk(&self, as_read: &[(RepoPath, FileContent)], will_save: bool) -> Result<Arc<Scan>> {
        let (limits, always_kept) =
            (self.workspace.settings().untracked, &self.progress()?.always_kept);
        let options = ScanOptions { head: self.head, limits, always_kept, as_read, will_save };
        let worktree = self.require_worktree()?;
        let mut scan = git::scan_worktree(worktree, &options)?;
        if !scan.ignored.is_empty() {
            let capture = self.progress()?.review_point.map(|it| it.capture).unwrap_or_default();
            let recorded = self.workspace.kept_json(capture.ignore_files)?;
            scan.name_newly_ignored(worktree, &self.trees_with_known_rules(&capture)?, recorded)?;
        }
        Ok(Arc::new(scan))
    }

    /// The trees whose `.gitignore` files are not news: what the person has read, and the base.
    fn trees_with_known_rules(&self, review_point: &Capture) -> Result<Vec<Oid>> {
        let base = self.base_point()?.map(|base| base.tree);
        let Some(reviewed) = self.workspace.snapshot_of(review_point)?.or(base) else {
            return Ok(Vec::new());
        };
        let marks =
            self.progress()?.marks.iter().filter(|mark| mark.path.name() == IgnoreFile::NAME);
        let edit: TreeEdit = marks.map(|it| (&it.path, it.content.map(Version::entry))).collect();
        let mut trees = vec![self.repo.edit_tree(reviewed, &edit)?, reviewed];
        trees.extend(base);
        trees.dedup();
        Ok(trees)
    }

    pub fn is_on_disk(&self, path: &RepoPath) -> bool {
        self.worktree_repo().is_some_and(|worktree| git::is_on_disk(worktree, path))
    }

    /// The file at a path now, read afresh. It does not look for a file that is not on disk.
    pub fn read_file(&self, path: &RepoPath) -> Result<Option<FileContent>> {
        match self.worktree_repo() {
            Some(worktree) => git::disk_file(worktree, path),
            None => git::checked_out_file(self.repo, self.scan()?.tree, path),
        }
    }

    /// The file at a path now, the same each time it is asked for. A file that a sparse checkout
    /// keeps off the disk is there all the same, and so is a submodule.
    pub fn file_now(&self, path: &RepoPath) -> Result<Option<FileContent>> {
        let Some(position) = self.worktree else { return self.read_file(path) };
        let read = || match self.read_file(path)? {
            Some(file) => Ok(Some(file)),
            None => git::checked_out_file(self.repo, self.scan()?.tree, path),
        };
        self.workspace.files.on_disk.get((position, path.clone()), read)
    }
}

impl Workspace {
    /// For after we have rewritten some.
    pub(crate) fn forget_files(&mut self) {
        self.files = FileCache::default();
    }

    /// A capture's snapshot, unless `gc` has dropped it.
    pub(crate) fn snapshot_of(&self, capture: &Capture) -> Result<Option<Oid>> {
        let Some(snapshot) = capture.snapshot else { return Ok(None) };
        Ok(self.store().keeps(&self.repo, snapshot)?.then_some(snapshot))
    }

    pub(crate) fn left_out_of(&self, capture: &Capture) -> Result<Vec<LeftOut>> {
        Ok(self.kept_json(capture.left_out)?.unwrap_or_default())
    }

    /// Those of these paths at which the capture could not have seen a file: left out, or ignored.
    pub(crate) fn unseen_by(
        &self,
        capture: &Capture,
        paths: Vec<RepoPath>,
    ) -> Result<Vec<RepoPath>> {
        let (left_out, mut unseen) = (self.left_out_of(capture)?, Vec::new());
        let tree = self.snapshot_of(capture)?.unwrap_or(self.repo.empty_tree());
        let unversioned: Vec<IgnoreFile> =
            self.kept_json(capture.ignore_files)?.unwrap_or_default();
        let mut rules = EarlierRules::new(&self.repo, tree, &unversioned)?;
        for path in paths {
            if left_out.iter().any(|item| item.covers(&path)) || rules.ignores(&path, false)? {
                unseen.push(path);
            }
        }
        Ok(unseen)
    }

    /// None if the blob is gone or cannot be understood.
    fn kept_json<T: DeserializeOwned>(&self, blob: Option<Oid>) -> Result<Option<T>> {
        let bytes = blob.map(|id| self.repo.try_read(id)).transpose()?.flatten();
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
    }

    /// The id of this content, which stays in memory unless the store is told to keep it.
    pub(crate) fn version_of(&self, file: Option<&FileContent>) -> Result<Option<Version>> {
        let Some(file) = file else { return Ok(None) };
        let version = git::version_in_memory(&self.repo, file)?;
        // A diff of this text is then found again, however it is reached.
        self.files.stored.get(version, || Ok(file.clone()))?;
        Ok(Some(version))
    }

    /// The text of a tree's file.
    pub(crate) fn version_at(&self, tree: Oid, path: &RepoPath) -> Result<Option<Version>> {
        let stored = self.repo.cached_file_at(tree, path)?;
        stored.map(|entry| git::text_entry(&self.repo, path, entry).map(Version::from)).transpose()
    }

    /// That text, from those that threads share.
    pub(crate) fn file_in(&self, tree: Oid, path: &RepoPath) -> Result<Option<FileContent>> {
        self.version_at(tree, path)?.map(|version| self.kept_file(version)).transpose()
    }

    /// The text of the file that a capture has of its thread, which was at this path.
    pub(crate) fn own_version(
        &self,
        capture: &Capture,
        path: Option<&RepoPath>,
    ) -> Result<Option<Version>> {
        let Some((version, path)) = capture.file.zip(path) else { return Ok(capture.file) };
        git::decoded_version(&self.repo, path, version).map(Some)
    }

    /// Content that the store keeps.
    pub(crate) fn kept_file(&self, version: Version) -> Result<FileContent> {
        let read = || match git::version_content(&self.repo, version) {
            // What a repair has given up on is known by its id alone.
            Err(_) if self.store().has_lost(&self.repo, version.blob)? => {
                git::version_content(&self.repo, Version { left_out: true, ..version })
            }
            content => content.map_err(damaged),
        };
        self.files.stored.get(version, read)
    }

    /// The difference between two texts, which the threads on one file share.
    pub(crate) fn text_diff(&self, old: Arc<Text>, new: Arc<Text>) -> Result<Arc<TextDiff>> {
        let key = (Arc::as_ptr(&old).addr(), Arc::as_ptr(&new).addr());
        Ok(self.files.diffs.get(key, || Ok((Arc::new(TextDiff::new(old, &new)), new)))?.0)
    }
}
