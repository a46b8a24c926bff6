//! A branch as it is now: its commit, its base, and how far it has been read.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use super::base::{Base, BaseQuery, BaseSource, find_base};
use super::branches::commits::{is_checked_out, is_merged_and_deleted};
use super::opened::{BranchFacts, Scope, SourceFiles, WorkThreads, Workspace};
use super::rounds::rounds_in;
use super::settings::GatePolicy;
use super::team::{TEAM_FILE, TeamDefaults, team_defaults};
use crate::error::{Code, Result};
use crate::git::{Head, Repo};
use crate::model::{BasePoint, Branch, Id, Oid, ReviewProgress, Round, Rounds, Thread};
use crate::store::{damaged, layout};

#[derive(Clone)]
pub struct BranchState<'w> {
    pub workspace: &'w Workspace,
    pub repo: &'w Repo,
    facts: Arc<BranchFacts>,
}

impl Deref for BranchState<'_> {
    type Target = BranchFacts;

    fn deref(&self) -> &BranchFacts {
        &self.facts
    }
}

impl Workspace {
    pub(crate) fn state(&self, id: Id) -> Result<BranchState<'_>> {
        self.state_in((id, None))
    }

    pub(crate) fn state_in(&self, (id, source): Scope) -> Result<BranchState<'_>> {
        let facts = self.states.get((id, source), || {
            let unknown = || damaged(format_args!("branch {id} has no record"));
            let branch = self.branch_by_id(id).ok_or_else(unknown)?.clone();
            let (worktree, head) = checkout_of(&self.repo, &self.head, &branch)?;
            let (progress, rounds, base, team, marks, work_threads, base_moves) =
                Default::default();
            Ok(Arc::new(BranchFacts {
                branch,
                source,
                worktree: if source.is_some() { None } else { worktree },
                head,
                progress,
                rounds,
                base,
                team,
                marks,
                work_threads,
                base_moves,
            }))
        })?;
        Ok(BranchState { workspace: self, repo: &self.repo, facts })
    }

    pub(crate) fn current(&self) -> Result<BranchState<'_>> {
        self.state(self.branches().current)
    }

    /// Where a thread is looked at: on the current branch if that has it or its work, and else on its own.
    pub(crate) fn branch_for(&self, thread: &Thread) -> Result<Id> {
        let home = thread.opening().branch;
        let is_absorbed = || match self.branch_by_id(home).zip(self.current()?.head) {
            Some((branch, head)) => is_merged_and_deleted(&self.repo, branch, head),
            None => Ok(false),
        };
        let is_here = self.branch().has(thread) || self.absorbed.get(home, is_absorbed)?;
        Ok(if is_here { self.branches().current } else { home })
    }

    /// Where a thread's fix is looked for.
    pub(crate) fn scope_of(&self, thread: &Thread) -> Result<Scope> {
        let branch = self.branch_for(thread)?;
        let Some((round, pinned)) = thread.followed_round().zip(thread.opening().pinned) else {
            return Ok((branch, None));
        };
        let tree = self.pinned_round(thread)?.and_then(|(_, round)| round.new);
        Ok((branch, Some(SourceFiles { round, tree: tree.unwrap_or(pinned.tree) })))
    }

    /// The round that a thread is pinned to, and the branch that has it. A branch that inherited the
    /// thread may have gone on with that round.
    pub(crate) fn pinned_round(&self, thread: &Thread) -> Result<Option<(Id, Round)>> {
        let Some(id) = thread.opening().pinned.and_then(|it| it.round) else { return Ok(None) };
        for branch in [self.branch_for(thread)?, thread.opening().branch] {
            if let Some(round) = self.state(branch)?.rounds()?.by_id(id) {
                return Ok(Some((branch, round.clone())));
            }
        }
        Ok(None)
    }

    pub(crate) fn state_of(&self, thread: &Thread) -> Result<BranchState<'_>> {
        self.state_in(self.scope_of(thread)?)
    }

    /// The top of the worktree that has this branch checked out.
    pub fn root_of(&self, branch: Id) -> Option<&Path> {
        self.repo.worktrees().nth(self.state(branch).ok()?.worktree?)?.workdir()
    }

    /// The current branch's.
    pub fn base(&self) -> Result<Base> {
        self.current()?.base().cloned()
    }
}

impl<'w> BranchState<'w> {
    /// The same branch, with this round's new side in place of its files.
    pub fn on_source(&self, round: Id, tree: Oid) -> Result<BranchState<'w>> {
        self.workspace.state_in((self.branch.id, Some(SourceFiles { round, tree })))
    }

    pub fn rounds(&self) -> Result<&Rounds> {
        let read = || rounds_in(self.workspace, self.workspace.store(), self.branch.id);
        self.rounds.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    pub fn progress(&self) -> Result<&ReviewProgress> {
        let read = || {
            let path = layout::progress(self.workspace.branches().progress_source(self.branch.id));
            Ok(self.workspace.store().json(self.repo, &path)?.unwrap_or_default())
        };
        self.progress.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// Its threads that can have work in these files.
    pub fn requests(&self) -> Result<Arc<Vec<Thread>>> {
        Ok(self.work_threads()?.requests)
    }

    pub fn work_threads(&self) -> Result<WorkThreads> {
        let is_request = |thread: &Thread| {
            thread.can_have_work()
                && thread.followed_round() == self.source.map(|source| source.round)
        };
        let is_rejection = |thread: &Thread| thread.rejection().is_some();
        let is_wanted = |it: &Thread| (is_request(it) || is_rejection(it)) && self.branch.has(it);
        self.work_threads.get((), || {
            let mut requests = self.workspace.store().threads(self.repo, is_wanted)?.threads;
            let rejections = Vec::from_iter(requests.iter().filter(|it| is_rejection(it)).cloned());
            requests.retain(is_request);
            Ok(WorkThreads { requests: requests.into(), rejections: rejections.into() })
        })
    }

    /// Saves reading them all again, after a write that changed only these.
    pub fn update_work_threads<'t>(
        &self,
        mut earlier: WorkThreads,
        changed: impl Iterator<Item = &'t Thread>,
    ) {
        for thread in changed {
            for threads in [&mut earlier.requests, &mut earlier.rejections] {
                if let Ok(position) = threads.binary_search_by_key(&thread.label, |it| it.label) {
                    Arc::make_mut(threads)[position] = thread.clone();
                }
            }
        }
        self.work_threads.set((), earlier);
    }

    pub fn base(&self) -> Result<&Base> {
        // Not under the lock: finding it may run in parallel, and that work may ask again.
        let found = self.base.get().unwrap_or_else(|| {
            let found = self.find_base_of(self.head);
            self.base.get_or_init(|| found)
        });
        found.as_ref().map_err(Clone::clone)
    }

    /// The base that the branch would have at this commit.
    pub fn base_of(&self, commit: Option<Oid>) -> Result<Base> {
        if commit == self.head { self.base().cloned() } else { self.find_base_of(commit) }
    }

    fn find_base_of(&self, head: Option<Oid>) -> Result<Base> {
        if self.source.is_some() {
            let (point, source) =
                (BasePoint { commit: None, tree: self.repo.empty_tree() }, BaseSource::Head);
            return Ok(Base { point, name: String::new(), source, reviewed_parent: None });
        }
        let workspace = self.workspace;
        let is_current = self.branch.id == workspace.branches().current;
        let setting = || {
            let set = workspace.settings().base.clone();
            let name = if set.is_some() { set } else { self.team()?.base.clone() };
            Ok(name.filter(|name| !name.is_empty()))
        };
        let query = BaseQuery {
            branch: &self.branch,
            branches: &workspace.branches().index,
            head,
            option: if is_current { workspace.context().base.as_deref() } else { None },
            setting: &setting,
            review_start: self.progress()?.review_start,
            has_review: &|branch| workspace.state(branch.id)?.has_own_review(),
        };
        find_base(self.repo, &query)
    }

    /// Whether a person has marked, submitted or commented here, and not only on its parent.
    fn has_own_review(&self) -> Result<bool> {
        let (workspace, branch) = (self.workspace, &self.branch);
        let is_persons = |thread: &Thread| {
            thread.opening().branch == branch.id
                && thread.has_a_persons_words()
                && !thread.is_deleted()
                && !thread.is_on_document()
        };
        let has_verdict = |round: &Round| !round.submissions.is_empty() && !round.is_document();
        Ok(self
            .progress()?
            .marks
            .iter()
            .any(|mark| mark.at >= branch.recorded_at && !mark.is_installed)
            || self.rounds()?.rounds.iter().any(has_verdict)
            || !workspace.store().threads(self.repo, is_persons)?.threads.is_empty())
    }

    pub fn team(&self) -> Result<&TeamDefaults> {
        let read = || {
            let now = self.read_file(&TEAM_FILE.into())?;
            team_defaults(self.repo, (&self.branch, self.head), self.progress()?, now)
        };
        self.team.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    pub fn gate_policy(&self) -> Result<GatePolicy> {
        self.workspace.settings().gate.map_or_else(|| Ok(self.team()?.gate.unwrap_or_default()), Ok)
    }

    /// Patterns, as in `.gitignore`, for files that need no reading.
    pub fn generated_patterns(&self) -> Result<&[String]> {
        self.workspace
            .settings()
            .generated
            .as_deref()
            .map_or_else(|| Ok(&self.team()?.generated[..]), Ok)
    }

    /// None if the base is set wrongly, for work that can do without one and so must not fail.
    pub fn usable_base(&self) -> Result<Option<&Base>> {
        match self.base() {
            Err(error) if matches!(error.code, Code::BadConfig | Code::BadRevision) => Ok(None),
            found => found.map(Some),
        }
    }

    pub fn base_point(&self) -> Result<Option<BasePoint>> {
        Ok(self.usable_base()?.map(|base| base.point))
    }
}

/// The worktree that has the branch checked out, and the branch's commit. `head` is the first's.
fn checkout_of(repo: &Repo, head: &Head, branch: &Branch) -> Result<(Option<usize>, Option<Oid>)> {
    if branch.gone_at.is_some() {
        return Ok((None, branch.tip));
    }
    for (position, worktree) in repo.worktrees().enumerate() {
        let head = if std::ptr::eq(worktree, repo) { head.clone() } else { worktree.head()? };
        if is_checked_out(branch, worktree, &head) {
            return Ok((Some(position), head.commit));
        }
    }
    Ok((None, branch.ref_name().map_or(Ok(branch.tip), |name| repo.find_ref(&name))?))
}
