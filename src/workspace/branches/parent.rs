//! Works out what a new branch was cut from, which git does not record: from the reflogs, or else
//! from ancestry. When in doubt, it inherits.

use std::collections::{BTreeMap, BTreeSet};

use super::ancestry;
use super::creation::Creation;
use super::cut::{checkout_trail, is_detached_by_a_tool};
use super::records::Branches;
use crate::error::Result;
use crate::git::{self, Repo};
use crate::model::{Branch, Id, Oid, Time};
use crate::store::Store;

/// Each record costs a git process, and a script may make any number of branches in a second.
const MOST_JUST_CREATED: usize = 8;

/// `origin/bob`, however much of its full name was typed. Any other name stays as it is.
pub fn remote_branch_name(typed: &str) -> &str {
    typed.strip_prefix("refs/remotes/").or(typed.strip_prefix("remotes/")).unwrap_or(typed)
}

/// Gives records to branches that have none.
pub struct ParentFinder<'a> {
    repo: &'a Repo,
    store: Store,
    branches: &'a mut Branches,
    now: Time,
    /// Branches whose parents are being looked for. A reused name can lead back to one.
    in_progress: BTreeSet<String>,
    without_parent: BTreeSet<String>,
}

impl<'a> ParentFinder<'a> {
    pub fn new(repo: &'a Repo, store: Store, branches: &'a mut Branches, now: Time) -> Self {
        let (in_progress, without_parent) = Default::default();
        Self { repo, store, branches, now, in_progress, without_parent }
    }

    /// Records every branch that inherits something, and notes the others as seen.
    pub fn adopt_all(&mut self) -> Result<()> {
        let mut seen = BTreeMap::new();
        for name in self.repo.branches()?.into_keys() {
            if self.branches.index.live(&name).is_some() {
                continue;
            }
            let created = Creation::second_of(self.repo, &name)?;
            if self.was_seen(&name, created) || self.adopt(&name)?.is_none() {
                seen.insert(name, created);
            }
        }
        // The second of its birth cannot yet tell such a branch from a later one of its name.
        let this_second = self.now.seconds()..=self.now.seconds() + 1;
        let just_created: Vec<String> = seen
            .iter()
            .filter(|(_, created)| created.is_some_and(|created| this_second.contains(&created)))
            .map(|(name, _)| name.clone())
            .take(MOST_JUST_CREATED)
            .collect();
        self.branches.index.seen = seen;
        just_created.iter().try_for_each(|name| self.record_for(name).map(drop))
    }

    /// The branch's record, made now if it has none.
    pub fn record_for(&mut self, name: &str) -> Result<Id> {
        if let Some(id) = self.adopt(name)? {
            return Ok(id);
        }
        let branch = self.new_record(name, &Creation::of(self.repo, name)?)?;
        Ok(self.add(branch))
    }

    /// The record of a remote-tracking branch, which inherits nothing. None if there is no such branch.
    pub fn remote(&mut self, typed: &str) -> Result<Option<Id>> {
        let name = remote_branch_name(typed);
        if self.repo.find_ref(&format!("refs/remotes/{name}"))?.is_none() {
            return Ok(None);
        }
        let known = self.branches.index.live(name).map(|branch| branch.id);
        Ok(Some(known.unwrap_or_else(|| {
            let branch = Branch::new(Id::random(), Some(name.to_owned()), self.now);
            self.add(Branch { is_remote: true, ..branch })
        })))
    }

    /// The record of this worktree's detached HEAD.
    pub fn detached(&mut self, commit: Option<Oid>) -> Result<Id> {
        let worktree = self.repo.worktree_name();
        let known = self.branches.index.detached(&worktree).map(|branch| branch.id);
        let id = known.unwrap_or_else(|| {
            self.add(Branch {
                detached_in: Some(worktree),
                cut_at: commit,
                ..Branch::new(Id::random(), None, self.now)
            })
        });
        let Some(commit) = commit else { return Ok(id) };
        // To a person whose tools never stay on a branch, it is the same work that goes on.
        if is_detached_by_a_tool(self.repo)? {
            let (parents, until) = (
                ancestry::branches_behind(self.repo, self.branches, commit)?,
                self.store.next_label(self.repo)?,
            );
            if let Some(&parent) = parents.first().filter(|_| known.is_none()) {
                self.branches.parents.insert(id, parent);
            }
            self.branches.index.inherit(id, &parents, until);
        }
        Ok(id)
    }

    fn add(&mut self, branch: Branch) -> Id {
        let id = branch.id;
        if let Some(name) = &branch.name {
            self.branches.index.seen.remove(name);
        }
        self.branches.index.branches.push(branch);
        id
    }

    fn new_record(&self, name: &str, creation: &Creation) -> Result<Branch> {
        let cut_at = match &creation.entry {
            Some(entry) => creation.source().map(|_| entry.to),
            None => self.repo.branch_tip(name)?,
        };
        Ok(Branch { cut_at, ..Branch::new(Id::random(), Some(name.to_owned()), self.now) })
    }

    /// Whether the last write saw this very branch. Its reflog may have expired since.
    fn was_seen(&self, name: &str, created: Option<i64>) -> bool {
        self.branches
            .stored
            .seen
            .get(name)
            .is_some_and(|seen| created.is_none() || created == *seen)
    }

    /// The branch's record, made now if it has a parent to inherit from.
    fn adopt(&mut self, name: &str) -> Result<Option<Id>> {
        if let Some(branch) = self.branches.index.live(name) {
            return Ok(Some(branch.id));
        } else if self.branches.stored.branches.is_empty() || self.without_parent.contains(name) {
            return Ok(None);
        }
        let creation = Creation::of(self.repo, name)?;
        let mut branch = self.new_record(name, &creation)?;
        self.in_progress.insert(name.to_owned());
        let parents = self.parents(name, &creation, branch.cut_at)?;
        self.in_progress.remove(name);
        let Some(&first) = parents.first() else {
            self.without_parent.insert(name.to_owned());
            return Ok(None);
        };
        let until = self.store.next_label(self.repo)?;
        let ids = parents;
        let parents: Vec<&Branch> =
            ids.iter().filter_map(|id| self.branches.index.get(*id)).collect();
        if let [parent] = parents[..] {
            branch.without.clone_from(&parent.without);
        }
        if creation.entry.is_none() {
            // Its tip had to stand in for the cut, but the commits past its parent are its own.
            let tips: Vec<Oid> = parents.iter().filter_map(|parent| parent.tip).collect();
            if let Some(tip) = branch.cut_at {
                branch.cut_at = git::merge_base(self.repo, tip, &tips)?.or(Some(tip));
            }
        }
        branch.is_inheritance_pending = true;
        self.branches.parents.insert(branch.id, first);
        let id = self.add(branch);
        self.branches.index.inherit(id, &ids, until);
        Ok(Some(id))
    }

    fn parents(&mut self, name: &str, creation: &Creation, cut_at: Option<Oid>) -> Result<Vec<Id>> {
        // `git branch -c` copies the original's settings.
        if let Some(&original) = self.branches.origins.get(name) {
            return Ok(vec![original]);
        } else if creation.names().any(|name| self.was_seen(name, creation.second())) {
            return Ok(Vec::new());
        }
        let Some(cut_at) = cut_at else { return self.unborn_parent(name, creation) };
        let typed = remote_branch_name(git::name_in_revision(creation.source().unwrap_or("HEAD")));
        let is_from_head = creation.is_from_head();
        if !is_from_head
            && let Some(parents) = self.branch_called(typed, creation.second(), cut_at)?
        {
            return Ok(parents);
        }
        let is_namesake = |branch: &Branch| Some(branch.title()) == creation.names().next();
        let is_name_reused = self.branches.stored.branches.iter().any(is_namesake);
        if let Some(trail) = checkout_trail(self.repo, creation, cut_at, is_name_reused)? {
            for left in &trail.left {
                if left.parse::<Oid>().is_ok() {
                    let detached = self.branches.index.detached(&trail.worktree).map(|it| it.id);
                    let mut parents = ancestry::likely_parents(self.repo, self.branches, cut_at)?;
                    let index = &self.branches.index;
                    parents.retain(|id| index.get(*id).is_some_and(|it| it.name.is_some()));
                    return Ok(detached.into_iter().chain(parents).collect());
                }
                // From a tag, a commit or a remote's branch, it is the parent if HEAD stayed put.
                if !is_from_head && self.repo.branch_tip(left)? != Some(cut_at) {
                    break;
                }
                // One that came and went between two writes had only what it got from the one before.
                if let Some(parents) = self.branch_called(left, creation.second(), cut_at)? {
                    return Ok(parents);
                }
            }
        }
        ancestry::likely_parents(self.repo, self.branches, cut_at)
    }

    /// The record, if any, of the branch that had this name at the cut. None if none is known to.
    fn branch_called(
        &mut self,
        name: &str,
        second: Option<i64>,
        cut_at: Oid,
    ) -> Result<Option<Vec<Id>>> {
        let recorded = self.branches.stored.live(name).map(|branch| branch.id);
        let is_unchanged = recorded.is_some()
            && recorded == self.branches.index.live(name).map(|branch| branch.id);
        if is_unchanged {
            return Ok(Some(recorded.into_iter().collect()));
        }
        let holder = self.holder_of(name, second, recorded.and(Some(cut_at)))?;
        Ok(match holder {
            Some(holder) => Some(self.adopt(&holder)?.into_iter().collect()),
            None if self.branches.stored.seen.contains_key(name) => Some(Vec::new()),
            None => recorded.map(|id| vec![id]),
        })
    }

    /// The branch that went by this name in that second. Within one second, only having been at
    /// `commit` tells a new holder of the name from the recorded one.
    fn holder_of(
        &self,
        name: &str,
        second: Option<i64>,
        commit: Option<Oid>,
    ) -> Result<Option<String>> {
        let had_it = |holder: &str| -> Result<bool> {
            let mut log = self.repo.reflog(&format!("refs/heads/{holder}"))?;
            Ok(!self.in_progress.contains(holder)
                && Creation::of(self.repo, holder)?.had_name(name, second)
                && commit.is_none_or(|commit| log.any(|entry| entry.to == commit)))
        };
        if self.repo.branch_tip(name)?.is_some() && had_it(name)? {
            return Ok(Some(name.to_owned()));
        }
        for holder in self.repo.branches()?.into_keys() {
            if had_it(&holder)? {
                return Ok(Some(holder));
            }
        }
        Ok(None)
    }

    /// `git switch -c` before the first commit leaves no trace, except that the old name never gets one.
    fn unborn_parent(&self, name: &str, creation: &Creation) -> Result<Vec<Id>> {
        let mut abandoned = Vec::new();
        for branch in self.branches.stored.not_gone().filter(|branch| branch.tip.is_none()) {
            let now = self.branches.index.get(branch.id).and_then(|now| now.name.as_deref());
            let Some(other) = now.filter(|other| *other != name && creation.source().is_none())
            else {
                continue;
            };
            if self.repo.branch_tip(other)?.is_none()
                && !ancestry::checked_out(self.repo)?.contains(other)
            {
                abandoned.push(branch.id);
            }
        }
        abandoned.reverse();
        Ok(abandoned)
    }
}
