//! Where a branch's files are: in the worktree that has it checked out, or else in its last commit.

use std::sync::{Arc, OnceLock};

use super::carry::BaseMove;
use super::marks::Standings;
use super::memo::Memo;
use super::{Base, Review};
use crate::error::{Code, Error, Result};
use crate::git::{FileContent, Kind, Repo, Scan, ScanOptions};
use crate::model::{
    BasePoint, Branch, Capture, Id, LeftOut, Oid, Reading, RepoPath, Thread, Version,
};
use crate::store::{damaged, layout};

pub(crate) struct Site {
    pub branch: Branch,
    /// Its place among the repository's worktrees.
    pub worktree: Option<usize>,
    pub head: Option<Oid>,
    reading: OnceLock<Result<Reading>>,
    pub(super) base: OnceLock<Result<Base>>,
    pub(super) standings: Memo<(), Arc<Standings>>,
    /// By the earlier base, the commit checked out then, and the later base.
    pub(super) base_moves: Memo<(BasePoint, Option<Oid>, BasePoint), Option<BaseMove>>,
}

impl Review {
    /// The site of the branch that commands act on.
    pub(crate) fn here(&self) -> Result<Arc<Site>> {
        self.site(self.scope)
    }

    pub(super) fn site(&self, id: Id) -> Result<Arc<Site>> {
        self.sites.get(id, || {
            let branch = self
                .branches
                .index
                .get(id)
                .cloned()
                .ok_or_else(|| damaged(format_args!("branch {id} has no record")))?;
            let (mut worktree, mut head) = (None, branch.tip);
            if branch.gone_at.is_none() {
                if let Some(name) = &branch.name {
                    head = self.repo.branch_tip(name)?;
                }
                for (position, repo) in self.repo.worktrees().enumerate() {
                    let checked_out = if std::ptr::eq(repo, &self.repo) {
                        self.head.clone()
                    } else {
                        repo.head()?
                    };
                    if checked_out.branch == branch.name
                        && branch
                            .detached_in
                            .as_ref()
                            .is_none_or(|name| *name == repo.worktree_name())
                    {
                        (worktree, head) = (Some(position), checked_out.commit);
                        break;
                    }
                }
            }
            Ok(Arc::new(Site {
                branch,
                worktree,
                head,
                reading: OnceLock::new(),
                base: OnceLock::new(),
                standings: Memo::default(),
                base_moves: Memo::default(),
            }))
        })
    }

    /// Where a thread is looked at: here if this branch has it or its work, and else on its own branch.
    pub(super) fn site_id_of(&self, thread: &Thread) -> Id {
        let home = thread.opening().branch;
        if self.branch().has(thread) || self.is_absorbed(home) { self.scope } else { home }
    }

    /// Whether a branch was merged into this one and then deleted, so that its work is here.
    fn is_absorbed(&self, id: Id) -> bool {
        let is_absorbed = || {
            let (Some(head), Some(gone)) = (
                self.here()?.head,
                self.branch_by_id(id).filter(|branch| branch.gone_at.is_some()),
            ) else {
                return Ok(false);
            };
            Ok(self
                .own_commits(gone)?
                .into_iter()
                .any(|commit| self.repo.is_ancestor(commit, head)))
        };
        self.seen.absorbed.get(id, is_absorbed).unwrap_or(false)
    }

    pub(super) fn site_of(&self, thread: &Thread) -> Result<Arc<Site>> {
        self.site(self.site_id_of(thread))
    }

    pub(super) fn worktree_of(&self, site: &Site) -> Option<&Repo> {
        self.repo.worktrees().nth(site.worktree?)
    }

    pub(crate) fn require_worktree(&self, site: &Site) -> Result<&Repo> {
        self.worktree_of(site).map_or_else(
            || {
                self.repo.root()?;
                let name = site.branch.title();
                Err(Error::new(
                    Code::NoWorktree,
                    format!("this needs the files of {name}, which is not checked out"),
                    format!("check it out first: `git switch {name}`"),
                ))
            },
            Ok,
        )
    }

    /// The marks, review point and held base.
    pub(crate) fn reading<'s>(&self, site: &'s Site) -> Result<&'s Reading> {
        let read = || {
            Ok(self
                .store
                .json(&self.repo, &layout::reading(self.branches.reading_source(site.branch.id)))?
                .unwrap_or_default())
        };
        site.reading.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// The files as a tree that exists only in memory. It walks the whole working tree, once.
    pub(crate) fn look(&self, site: &Site) -> Result<Arc<Scan>> {
        match site.worktree {
            Some(position) => self.seen.scans.get(position, || self.scan(site, &[], false)),
            None => {
                // A deleted branch's last commit may have been pruned.
                let tree =
                    self.repo.tree_of(site.head.filter(|&head| self.repo.has_object(head)))?;
                Ok(Arc::new(Scan {
                    snapshot: tree,
                    seen: tree,
                    staged: tree,
                    left_out: Vec::new(),
                }))
            }
        }
    }

    /// A snapshot that the store can keep, with the files in `as_read` exactly as given.
    pub(crate) fn capture(
        &self,
        site: &Site,
        as_read: &[(RepoPath, FileContent)],
    ) -> Result<(Capture, Arc<Scan>)> {
        let scan = self.scan(site, as_read, true)?;
        site.worktree.into_iter().for_each(|position| self.seen.scans.set(position, scan.clone()));
        let listed = || {
            self.repo.hold(
                Kind::Blob,
                serde_json::to_vec(&scan.left_out).expect("paths and reasons are plain data"),
            )
        };
        let capture = Capture {
            snapshot: Some(scan.snapshot),
            left_out: (!scan.left_out.is_empty()).then(listed).transpose()?,
            // A base that is set wrongly must not cost a comment.
            base: self.base_point(site),
            file: None,
        };
        Ok((capture, scan))
    }

    fn scan(
        &self,
        site: &Site,
        as_read: &[(RepoPath, FileContent)],
        will_save: bool,
    ) -> Result<Arc<Scan>> {
        let options = ScanOptions {
            head: site.head,
            limits: self.settings.untracked,
            always_kept: &self.reading(site)?.always_kept,
            as_read,
            will_save,
        };
        self.require_worktree(site)?.scan(&options).map(Arc::new)
    }

    /// A capture's snapshot, unless `gc` has dropped it.
    pub(super) fn snapshot_of(&self, capture: &Capture) -> Result<Option<Oid>> {
        let Some(snapshot) = capture.snapshot else { return Ok(None) };
        Ok(self.store.keeps(&self.repo, snapshot)?.then_some(snapshot))
    }

    pub(super) fn left_out_of(&self, capture: &Capture) -> Result<Vec<LeftOut>> {
        let listed = capture.left_out.map(|id| self.repo.try_read(id)).transpose()?.flatten();
        Ok(listed.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }

    /// The file at a path now, read afresh. It does not look for a file that is not on disk.
    pub(super) fn read_file(&self, site: &Site, path: &RepoPath) -> Result<Option<FileContent>> {
        match self.worktree_of(site) {
            Some(worktree) => worktree.disk_file(path),
            None => self.repo.tree_file(self.look(site)?.seen, path),
        }
    }

    /// The file at a path now, the same each time it is asked for. A file that a sparse checkout
    /// keeps off the disk is there all the same, and so is a submodule.
    pub(super) fn file_now(&self, site: &Site, path: &RepoPath) -> Result<Option<FileContent>> {
        let Some(position) = site.worktree else { return self.read_file(site, path) };
        self.seen.disk_files.get((position, path.clone()), || match self.read_file(site, path)? {
            Some(file) => Ok(Some(file)),
            None => self.repo.tree_file(self.look(site)?.seen, path),
        })
    }

    /// Content that the store keeps.
    pub(super) fn kept_file(&self, version: Version) -> Result<FileContent> {
        self.seen.versions.get(version, || {
            let content = self.repo.version_content(version).or_else(|cause| {
                // What a repair has given up on is known by its id alone.
                match self.store.has_lost(&self.repo, version.blob)? {
                    true => self.repo.version_content(Version { left_out: true, ..version }),
                    false => Err(cause),
                }
            });
            content.map_err(damaged)
        })
    }
}
