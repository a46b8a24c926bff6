//! Works out what a new branch was cut from, which git does not record: from the reflogs, or else
//! from ancestry. When in doubt, it inherits.

use std::collections::{BTreeMap, BTreeSet};

use super::birth::{Birth, checkout};
use super::{Branches, ancestry};
use crate::error::Result;
use crate::git::{LogEntry, Repo};
use crate::model::{Branch, Id, Inheritance, Oid, Time};
use crate::store::Store;

/// Each record costs a git process, and a script may make any number of branches in a second.
const MOST_JUST_BORN: usize = 8;

/// Gives records to branches that have none.
pub(super) struct Adopter<'a> {
    repo: &'a Repo,
    store: Store,
    branches: &'a mut Branches,
    now: Time,
    /// Branches whose parents are being looked for. A reused name can lead back to one.
    in_progress: BTreeSet<String>,
    without_parent: BTreeSet<String>,
}

/// Where a worktree was before `git switch -c`.
struct Trail {
    worktree: String,
    /// The branches, or for a detached HEAD the commit ids, latest first.
    left: Vec<String>,
}

impl<'a> Adopter<'a> {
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
            let born = Birth::second_of(self.repo, &name);
            if self.was_seen(&name, born) || self.adopt(&name)?.is_none() {
                seen.insert(name, born);
            }
        }
        // The second of its birth cannot yet tell such a branch from a later one of its name.
        let this_second = self.now.seconds()..=self.now.seconds() + 1;
        let just_born: Vec<String> = seen
            .iter()
            .filter(|(_, born)| born.is_some_and(|born| this_second.contains(&born)))
            .map(|(name, _)| name.clone())
            .take(MOST_JUST_BORN)
            .collect();
        self.branches.index.seen = seen;
        just_born.iter().try_for_each(|name| self.record_for(name).map(drop))
    }

    /// The branch's record, made now if it has none.
    pub fn record_for(&mut self, name: &str) -> Result<Id> {
        if let Some(id) = self.adopt(name)? {
            return Ok(id);
        }
        let branch = self.new_record(name, &Birth::of(self.repo, name))?;
        Ok(self.add(branch))
    }

    /// The record of this worktree's detached HEAD.
    pub fn detached(&mut self, commit: Option<Oid>) -> Id {
        let worktree = self.repo.worktree_name();
        let known = self.branches.index.detached(&worktree).map(|branch| branch.id);
        known.unwrap_or_else(|| {
            self.add(Branch {
                detached_in: Some(worktree),
                cut_at: commit,
                ..Branch::new(Id::random(), None, self.now)
            })
        })
    }

    fn add(&mut self, branch: Branch) -> Id {
        let id = branch.id;
        if let Some(name) = &branch.name {
            self.branches.index.seen.remove(name);
        }
        self.branches.index.branches.push(branch);
        id
    }

    fn new_record(&self, name: &str, birth: &Birth) -> Result<Branch> {
        let cut_at = match &birth.entry {
            Some(entry) => birth.source().map(|_| entry.to),
            None => self.repo.branch_tip(name)?,
        };
        Ok(Branch { cut_at, ..Branch::new(Id::random(), Some(name.to_owned()), self.now) })
    }

    /// Whether the last write saw this very branch. Its reflog may have expired since.
    fn was_seen(&self, name: &str, born: Option<i64>) -> bool {
        self.branches.stored.seen.get(name).is_some_and(|seen| born.is_none() || born == *seen)
    }

    /// The branch's record, made now if it has a parent to inherit from.
    fn adopt(&mut self, name: &str) -> Result<Option<Id>> {
        if let Some(branch) = self.branches.index.live(name) {
            return Ok(Some(branch.id));
        } else if self.branches.stored.branches.is_empty() || self.without_parent.contains(name) {
            return Ok(None);
        }
        let birth = Birth::of(self.repo, name);
        let mut branch = self.new_record(name, &birth)?;
        self.in_progress.insert(name.to_owned());
        let parents = self.parents(name, &birth, branch.cut_at)?;
        self.in_progress.remove(name);
        let Some(&first) = parents.first() else {
            self.without_parent.insert(name.to_owned());
            return Ok(None);
        };
        let until = self.store.next_label(self.repo)?;
        let parents: Vec<&Branch> =
            parents.iter().filter_map(|id| self.branches.index.get(*id)).collect();
        for parent in &parents {
            branch.inherits.push(Inheritance { branch: parent.id, until });
            branch.inherits.extend(&parent.inherits);
        }
        if let [parent] = parents[..] {
            branch.without.clone_from(&parent.without);
        }
        if birth.entry.is_none() {
            // Its tip had to stand in for the cut, but the commits past its parent are its own.
            let tips: Vec<Oid> = parents.iter().filter_map(|parent| parent.tip).collect();
            let fork = branch.cut_at.and_then(|tip| self.repo.merge_base(tip, &tips));
            branch.cut_at = fork.or(branch.cut_at);
        }
        branch.unsettled = true;
        self.branches.parents.insert(branch.id, first);
        Ok(Some(self.add(branch)))
    }

    fn parents(&mut self, name: &str, birth: &Birth, cut_at: Option<Oid>) -> Result<Vec<Id>> {
        // `git branch -c` copies the original's settings.
        if let Some(&original) = self.branches.origins.get(name) {
            return Ok(vec![original]);
        } else if birth.names().any(|name| self.was_seen(name, birth.second())) {
            return Ok(Vec::new());
        }
        let Some(cut_at) = cut_at else { return self.unborn_parent(name, birth) };
        let source = birth.source().unwrap_or("HEAD");
        let typed = crate::git::name_in_revision(source);
        let is_from_head = matches!(typed, "HEAD" | "") && !source.starts_with("@{-");
        if !is_from_head && let Some(parents) = self.branch_called(typed, birth.second(), cut_at)? {
            return Ok(parents);
        }
        if let Some(trail) = self.trail(name, birth, cut_at) {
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
                if let Some(parents) = self.branch_called(left, birth.second(), cut_at)? {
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
        // Within one second, only the commit tells a new holder of the name from the recorded one.
        let had_it = |holder: &String| {
            let mut log = self.repo.reflog(&format!("refs/heads/{holder}"));
            !self.in_progress.contains(holder)
                && Birth::of(self.repo, holder).had_name(name, second)
                && (recorded.is_none() || log.any(|entry| entry.to == cut_at))
        };
        let namesake = self.repo.branch_tip(name)?.map(|_| name.to_owned()).filter(had_it);
        let holder = match namesake {
            None => self.repo.branches()?.into_keys().find(had_it),
            found => found,
        };
        Ok(match holder {
            Some(holder) => Some(self.adopt(&holder)?.into_iter().collect()),
            None if self.branches.stored.seen.contains_key(name) => Some(Vec::new()),
            None => recorded.map(|id| vec![id]),
        })
    }

    fn trail(&self, name: &str, birth: &Birth, cut_at: Oid) -> Option<Trail> {
        let first_name = birth.names().next().unwrap_or(name);
        let is_the_switch = |entry: &LogEntry| {
            entry.to == cut_at
                && birth.second().is_none_or(|born| (born..=born + 2).contains(&entry.second))
                && checkout(entry).is_some_and(|(_, to)| to == first_name)
        };
        // Reflog times are whole seconds, so an earlier branch of the same name may match too.
        let is_name_reused =
            self.branches.stored.branches.iter().any(|branch| branch.title() == first_name);
        self.repo.worktrees().find_map(|worktree| {
            let log: Vec<LogEntry> = worktree.reflog("HEAD").collect();
            let switch = match is_name_reused {
                true => log.iter().rposition(is_the_switch)?,
                false => log.iter().position(is_the_switch)?,
            };
            let left = log[..=switch].iter().rev().filter_map(checkout);
            Some(Trail {
                worktree: worktree.worktree_name(),
                left: left.map(|(from, _)| from.to_owned()).collect(),
            })
        })
    }

    /// `git switch -c` before the first commit leaves no trace, except that the old name never gets one.
    fn unborn_parent(&self, name: &str, birth: &Birth) -> Result<Vec<Id>> {
        let mut abandoned = Vec::new();
        for branch in self.branches.stored.not_gone().filter(|branch| branch.tip.is_none()) {
            let now = self.branches.index.get(branch.id).and_then(|now| now.name.as_deref());
            let Some(other) = now.filter(|other| *other != name && birth.source().is_none()) else {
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
