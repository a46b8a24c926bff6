//! One consistent look at a repository and its review.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::base::Base;
use super::branches::records::Branches;
use super::context::Context;
use super::settings::Settings;
use super::team::TeamDefaults;
use crate::cache::Cache;
use crate::error::{Code, Result};
use crate::git::{FileContent, Head, Repo, Scan};
use crate::model::{
    Author, BaseMove, BasePoint, Branch, Id, Label, Oid, RebasedMarks, RepoPath, ReviewProgress,
    Rounds, Thread, Version,
};
use crate::store::Store;
use crate::text::lines::Text;
use crate::text::region::TextDiff;

/// Every thread may have versions of its own, and they must not all stay in memory.
const TEXTS_REMEMBERED: usize = 1024;

/// Tells which inherited threads did not come along into a new branch's worktree. That takes
/// locating them, which is built on this layer, so whoever opens a workspace supplies it.
pub type LeftBehind = fn(&Workspace, Id) -> Result<Vec<Label>>;

/// A review as it stood when it was opened, or after its own last write. It remembers what it has
/// read of the working tree, so a program that runs for long opens a new one for each request.
pub struct Workspace {
    pub(crate) repo: Repo,
    pub(crate) head: Head,
    pub(super) files: FileCache,
    pub(super) left_behind: LeftBehind,
    context: Context,
    actor: Author,
    settings: Settings,
    store: Store,
    branches: Branches,
    /// It follows from the two above, so it is emptied whenever either is changed.
    pub(super) states: Cache<Scope, Arc<BranchFacts>>,
    /// Whether a deleted branch's work is in the current one.
    pub(super) absorbed: Cache<Id, bool>,
}

/// A branch, and the source that stands in place of its files, if one does.
pub type Scope = (Id, Option<SourceFiles>);

/// The new side of a round.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SourceFiles {
    pub round: Id,
    pub tree: Oid,
}

/// The threads that account for a branch's hunks. One reading of the store finds both kinds.
#[derive(Clone)]
pub struct WorkThreads {
    pub requests: Arc<Vec<Thread>>,
    pub rejections: Arc<Vec<Thread>>,
}

/// What has been worked out about one branch.
pub struct BranchFacts {
    pub branch: Branch,
    /// With one, there is no worktree, and the base is empty.
    pub source: Option<SourceFiles>,
    /// The place among the repository's worktrees of the one that has it checked out.
    pub worktree: Option<usize>,
    pub head: Option<Oid>,
    pub(super) progress: OnceLock<Result<ReviewProgress>>,
    pub(super) rounds: OnceLock<Result<Rounds>>,
    pub(super) base: OnceLock<Result<Base>>,
    pub(super) team: OnceLock<Result<TeamDefaults>>,
    /// By the base that they stand on.
    pub(crate) marks: Cache<BasePoint, Arc<RebasedMarks>>,
    pub(super) work_threads: Cache<(), WorkThreads>,
    /// By the earlier base, the commit checked out then, and the later base.
    pub(crate) base_moves: Cache<(BasePoint, Option<Oid>, BasePoint), Option<BaseMove>>,
}

/// The files that have been read so far. None of it depends on the store, so it outlasts a write.
#[derive(Default)]
pub struct FileCache {
    /// By worktree.
    pub scans: Cache<usize, Arc<Scan>>,
    pub on_disk: Cache<(usize, RepoPath), Option<FileContent>>,
    pub stored: Cache<Version, FileContent, TEXTS_REMEMBERED>,
    /// By the addresses of the two texts, which the value keeps alive.
    pub diffs: Cache<(usize, usize), (Arc<TextDiff>, Arc<Text>), TEXTS_REMEMBERED>,
}

impl Workspace {
    /// It has no branches until they are found.
    pub(super) fn new(context: &Context, left_behind: LeftBehind) -> Result<Self> {
        let repo = context.open_repo()?;
        let person =
            || repo.user_name().or(context.login_name.clone()).unwrap_or("reviewer".into());
        Ok(Self {
            actor: context.agent.as_ref().map_or_else(|| Author::human(person()), Author::agent),
            store: Store::open(&repo)?,
            settings: Settings::read(&repo)?,
            head: repo.head()?,
            repo,
            context: context.clone(),
            left_behind,
            files: FileCache::default(),
            branches: Branches::default(),
            states: Cache::default(),
            absorbed: Cache::default(),
        })
    }

    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Who is speaking.
    pub fn actor(&self) -> &Author {
        &self.actor
    }

    /// Refuses what only a person may do. `doing` completes "an agent cannot …".
    pub fn require_person(&self, doing: &str) -> Result<()> {
        if !self.actor.is_agent() {
            return Ok(());
        }
        let hint = "that is the reviewer's step: report your work with `git crit handle THREAD -m SUMMARY`";
        Err(Code::NotAllowed.error(format!("an agent cannot {doing}"), hint))
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// A setting from git config, never from a tracked file.
    pub fn git_setting(&self, key: &str) -> Option<String> {
        self.repo.config_string(key)
    }

    /// The shell command that git would run for `GIT_EDITOR`, if any.
    pub fn git_program(&self, variable: &str) -> Result<Option<String>> {
        self.repo.var(variable)
    }

    /// The pager's shell command, by the first of these commands that has a `pager.<command>`.
    pub fn git_pager(&self, commands: &[&str]) -> Result<Option<String>> {
        self.repo.pager(commands)
    }

    pub fn is_git_setting_off(&self, key: &str) -> bool {
        self.repo.config_bool(key).is_ok_and(|value| value == Some(false))
    }

    /// The top of this working tree.
    pub fn root(&self) -> Result<&Path> {
        self.repo.root()
    }

    pub(crate) fn store(&self) -> Store {
        self.store
    }

    pub(super) fn set_store(&mut self, store: Store) {
        (self.store, self.states) = (store, Cache::default());
    }

    /// The current branch's threads that pass the test, deleted ones too.
    pub(crate) fn threads(&self, test: impl Fn(&Thread) -> bool + Sync) -> Result<Vec<Thread>> {
        let branch = self.branch();
        Ok(self.store.threads(&self.repo, |thread| branch.has(thread) && test(thread))?.threads)
    }

    /// Makes the names that this workspace was opened with mean the branch's new one.
    pub(super) fn rename_branch(&mut self, old: &str, new: String) {
        for name in [&mut self.head.branch, &mut self.context.branch].into_iter().flatten() {
            if name.trim_start_matches("refs/heads/") == old {
                name.clone_from(&new);
            }
        }
    }

    pub(crate) fn branches(&self) -> &Branches {
        &self.branches
    }

    pub(super) fn edit_branches<T>(&mut self, edit: impl FnOnce(&Repo, &mut Branches) -> T) -> T {
        self.states = Cache::default();
        edit(&self.repo, &mut self.branches)
    }

    /// The branch that commands act on: the one that is checked out, unless `--branch` names another.
    pub fn branch(&self) -> &Branch {
        self.branch_by_id(self.branches.current).expect("the current branch has a record")
    }

    pub fn branch_by_id(&self, id: Id) -> Option<&Branch> {
        self.branches.index.get(id)
    }
}
