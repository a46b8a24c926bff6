//! What a push newly sends of other branches: by a merge, a squash, a cherry-pick or a copy.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::outgoing::{NewCommits, Outgoing};
use crate::analysis::{self, BranchApproval, Location, Overlap, Tracer};
use crate::cache::Cache;
use crate::error::Result;
use crate::git::{self, Delta};
use crate::model::{Capture, Entry, Id, Oid, RepoPath, Side, Thread};
use crate::workspace::{BranchState, Workspace, last_commit};

/// One pushed commit, asked about other branches' work. It reads nothing until it is asked.
pub struct SentWork<'s> {
    workspace: &'s Workspace,
    pushed: Outgoing<'s>,
    tracer: Tracer<'s>,
    news: Cache<(), Arc<News>>,
    /// By a file's version, the new file that is most like it.
    copies: Cache<Entry, Option<RepoPath>>,
}

struct News {
    commits: NewCommits,
    tree: Oid,
    /// What is in any of these is no news.
    earlier_trees: Vec<Oid>,
    /// The files that none of them has.
    new_files: Vec<Delta>,
}

impl<'s> SentWork<'s> {
    pub fn new(workspace: &'s Workspace, pushed: Outgoing<'s>) -> Self {
        let (news, copies) = Default::default();
        Self { workspace, pushed, tracer: Tracer::new(&workspace.repo), news, copies }
    }

    fn news(&self) -> Result<Arc<News>> {
        self.news.get((), || {
            let (repo, commits) = (&self.workspace.repo, self.pushed.new_commits(self.workspace)?);
            let tree = git::tree_of(repo, self.pushed.commit)?;
            let earlier = commits.out_already.iter().map(|it| git::tree_of(repo, Some(*it)));
            let mut earlier_trees: Vec<Oid> = earlier.collect::<Result<_>>()?;
            if commits.commits.is_empty() {
                earlier_trees = vec![tree];
            } else if earlier_trees.is_empty() {
                earlier_trees.push(repo.empty_tree());
            }
            let mut new_files = repo.diff_trees(earlier_trees[0], tree)?;
            for &earlier in &earlier_trees {
                let mut had =
                    repo.files_at(earlier, new_files.iter().map(|it| &it.path))?.into_iter();
                new_files.retain(|_| had.next() == Some(None));
            }
            Ok(Arc::new(News { commits, tree, earlier_trees, new_files }))
        })
    }

    /// Whether it has any of the branch's commits, or most of what they did.
    fn has_work_of(&self, state: &BranchState) -> Result<bool> {
        let commits = &self.news()?.commits;
        Ok(!commits.commits.is_empty()
            && (commits.has_commits_of(state)?
                || self.committed_change(state)?.map_or(Ok(false), |it| self.has_most_of(it))?))
    }

    /// The branches that it is named for or stands on, and those `others` whose work it has.
    pub fn branches_among(
        &self,
        below: &[Outgoing],
        others: impl Iterator<Item = Id>,
    ) -> Result<BTreeSet<Id>> {
        let named = below.iter().chain([&self.pushed]).filter_map(|it| it.branch);
        let mut branches = BTreeSet::from_iter(named.chain(self.pushed.destination));
        for id in BTreeSet::from_iter(others) {
            if !branches.contains(&id) && self.has_work_of(&self.workspace.state(id)?)? {
                branches.insert(id);
            }
        }
        Ok(branches)
    }

    /// The trees between which a branch's commits lie.
    fn committed_change(&self, state: &BranchState) -> Result<Option<[Oid; 2]>> {
        let Some(last) = last_commit(state)? else { return Ok(None) };
        Ok(Some([self.start_tree(state, Some(last), None)?, git::tree_of(state.repo, Some(last))?]))
    }

    /// Those of other branches' threads whose commits, file, text or fix it has.
    pub fn threads_sent_along<'t>(&self, foreign: &[&'t Thread]) -> Result<Vec<&'t Thread>> {
        if foreign.is_empty() || self.news()?.commits.commits.is_empty() {
            return Ok(Vec::new());
        }
        let mut groups: BTreeMap<Id, BTreeMap<Option<Oid>, Vec<&Thread>>> = BTreeMap::new();
        for thread in foreign {
            let of_branch = groups.entry(thread.opening().branch).or_default();
            of_branch.entry(thread.opened_on()).or_default().push(thread);
        }
        let mut sent_along = Vec::new();
        for (id, by_head) in groups {
            let state = self.workspace.state(id)?;
            if self.has_work_of(&state)? {
                sent_along.extend(by_head.into_values().flatten());
                continue;
            }
            let committed = self.committed_change(&state)?;
            for (head, threads) in by_head {
                let start = self.start_tree(&state, head, Some(&threads[0].opening().before))?;
                let has_text = self.has_text_of(&state, &threads, start)?;
                for (thread, has_text) in threads.into_iter().zip(has_text) {
                    if has_text || self.has_file_of(thread, start, committed)? {
                        sent_along.push(thread);
                    }
                }
            }
        }
        Ok(sent_along)
    }

    pub fn has_approved_work(
        &self,
        BranchApproval { state, approval, work }: &BranchApproval,
    ) -> Result<bool> {
        let Some(snapshot) = approval.capture.snapshot.filter(|_| !work.is_empty()) else {
            return Ok(false);
        };
        // Most approvals are long spent, and telling whose a commit is takes reading the reflogs.
        let news = self.news()?;
        let is_sent = |commit: &Oid| news.commits.commits.contains(commit);
        if state.head.iter().chain(&approval.head).any(is_sent)
            && news.commits.has_commits_of(state)?
        {
            return Ok(true);
        }
        self.has_most_of([
            self.start_tree(state, approval.head, Some(&approval.capture))?,
            snapshot,
        ])
    }

    /// Where a branch's own work starts, as of one of its commits. What it got from the pushed
    /// branch is not its work.
    fn start_tree(
        &self,
        state: &BranchState,
        head: Option<Oid>,
        then: Option<&Capture>,
    ) -> Result<Oid> {
        let base = then.map_or_else(|| state.base_point(), |then| Ok(then.base))?;
        let below = [self.pushed.commit, state.branch.cut_at, base.and_then(|base| base.commit)];
        let below = Vec::from_iter(below.into_iter().flatten());
        match head
            .or(state.branch.cut_at)
            .map(|head| git::merge_base(state.repo, head, &below))
            .transpose()?
            .flatten()
        {
            Some(start) => git::tree_of(state.repo, Some(start)),
            None => Ok(base.map_or(state.repo.empty_tree(), |base| base.tree)),
        }
    }

    /// Whether it has most of the change between two trees.
    fn has_most_of(&self, [old, new]: [Oid; 2]) -> Result<bool> {
        let (repo, news) = (&self.workspace.repo, self.news()?);
        let work = repo.diff_trees(old, new)?;
        let at = |tree| repo.files_at(tree, work.iter().map(|delta| &delta.path));
        // A change to other files altogether needs no look at its lines.
        if at(news.tree)? == at(news.earlier_trees[0])? {
            return Ok(false);
        }
        let mut total = Overlap::default();
        for delta in &work {
            let overlap = self.overlap_at(delta, &delta.path)?;
            total = Overlap { found: total.found + overlap.found, all: total.all + overlap.all };
        }
        Ok(total.is_most())
    }

    /// How much of one file's change is new at this path.
    fn overlap_at(&self, delta: &Delta, path: &RepoPath) -> Result<Overlap> {
        let (news, traces) = (self.news()?, self.tracer.of(delta)?);
        let mut least = Overlap { found: traces.telling.len(), all: traces.telling.len() };
        for &earlier in &news.earlier_trees {
            if least.found > 0 {
                let overlap = traces.overlap_with(&*self.tracer.between(earlier, news.tree, path)?);
                least.found = least.found.min(overlap.found);
            }
        }
        Ok(least)
    }

    /// Whether it has most of what the branch did to the thread's file, when the thread was written,
    /// when it was handled, or in its `committed` change. That file may have got another name.
    fn has_file_of(
        &self,
        thread: &Thread,
        start: Oid,
        committed: Option<[Oid; 2]>,
    ) -> Result<bool> {
        let (workspace, repo) = (self.workspace, &self.workspace.repo);
        let captures =
            [&thread.opening().before].into_iter().chain(thread.after().map(|it| &it.capture));
        let mut changes = Vec::new();
        for capture in captures {
            changes.extend(workspace.snapshot_of(capture)?.map(|snapshot| [start, snapshot]));
        }
        let Some(written_on) = &thread.opening().path else {
            // A thread on the whole review is about each of its files.
            for [old, new] in changes {
                for delta in repo.diff_trees(old, new)? {
                    if self.overlap_at(&delta, &delta.path)?.is_most() {
                        return Ok(true);
                    }
                }
            }
            return Ok(false);
        };
        let first = changes.first().map(|[_, snapshot]| *snapshot);
        for [old, new] in changes.into_iter().chain(committed) {
            let mut path = written_on.clone();
            if let (None, Some(first)) = (repo.cached_file_at(new, &path)?, first) {
                path = git::renames_between(repo, first, new)?.get(&path).cloned().unwrap_or(path);
            }
            let (old, new) = (repo.cached_file_at(old, &path)?, repo.cached_file_at(new, &path)?);
            let delta = Delta { path, old, new };
            if old != new
                && (self.overlap_at(&delta, &delta.path)?.is_most() || self.has_copy_of(&delta)?)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Two new files may well share their heading, so a copy must have nearly all of the lines.
    fn has_copy_of(&self, delta: &Delta) -> Result<bool> {
        let (Some(entry), news) = (delta.new, self.news()?) else { return Ok(false) };
        let copy = self.copies.get(entry, || {
            let gone = Delta { path: RepoPath::default(), old: Some(entry), new: None };
            let renames =
                git::find_renames(&self.workspace.repo, &[&news.new_files[..], &[gone]].concat())?;
            Ok(renames.into_iter().next().map(|rename| rename.to))
        })?;
        let Some(copy) = copy else { return Ok(false) };
        let overlap = self.overlap_at(delta, &copy)?;
        Ok(overlap.found * 4 >= overlap.all * 3)
    }

    /// For each thread on lines, whether its text or its fix is new, and was not there at the `start`.
    fn has_text_of(
        &self,
        state: &BranchState,
        threads: &[&Thread],
        start: Oid,
    ) -> Result<Vec<bool>> {
        let has = |tree: Oid| -> Result<Vec<[bool; 2]>> {
            let locations = analysis::locate_in_tree(state.repo, tree, threads)?;
            let has = |(thread, location): (&&Thread, Location)| {
                let opening = thread.opening();
                if opening.anchor.is_none() {
                    return Ok([false; 2]);
                }
                // A comment on removed lines is about their removal.
                let has_text = location.outdated == (opening.side == Side::Old);
                Ok([has_text, analysis::tree_has_fix(state, thread, tree)?])
            };
            threads.iter().zip(locations).map(has).collect()
        };
        let news = self.news()?;
        let mut new = has(news.tree)?;
        for &tree in news.earlier_trees.iter().chain([&start]) {
            for (new, old) in new.iter_mut().zip(has(tree)?) {
                *new = [new[0] && !old[0], new[1] && !old[1]];
            }
        }
        Ok(new.into_iter().map(|new| new.contains(&true)).collect())
    }
}
