//! Works out what a new branch was cut from, which git does not record: from the reflogs, or else
//! from ancestry. When in doubt, it inherits.

use std::collections::BTreeSet;

use super::Branches;
use crate::error::Result;
use crate::git::{LogEntry, Repo};
use crate::model::{Branch, Id, Inheritance, Oid, Time};
use crate::store::Store;

/// Gives records to branches that have none.
pub(super) struct Adopter<'a> {
    repo: &'a Repo,
    store: Store,
    branches: &'a mut Branches,
    now: Time,
    /// Branches already looked at, which also ends any circle of parents.
    visited: BTreeSet<String>,
}

/// What a branch's own reflog says of its start.
struct Birth {
    /// The entry that made it, unless that has expired or was never written.
    entry: Option<LogEntry>,
    first_name: String,
}

impl Birth {
    fn of(repo: &Repo, name: &str) -> Self {
        let mut log = repo.reflog(&format!("refs/heads/{name}")).peekable();
        let entry = log.next_if(is_birth);
        let renamed = |entry: LogEntry| {
            Some(
                entry
                    .message
                    .strip_prefix("Branch: renamed refs/heads/")?
                    .split_once(" to ")?
                    .0
                    .to_owned(),
            )
        };
        Self { entry, first_name: log.find_map(renamed).unwrap_or(name.to_owned()) }
    }

    fn second(&self) -> Option<i64> {
        self.entry.as_ref().map(|entry| entry.second)
    }

    /// The start point as it was typed, such as `HEAD` or `main`.
    fn source(&self) -> Option<&str> {
        self.entry.as_ref()?.message.strip_prefix("branch: Created from ")
    }
}

fn is_birth(entry: &LogEntry) -> bool {
    ["branch: Created from ", "commit (initial)", "clone: "]
        .iter()
        .any(|start| entry.message.starts_with(start))
}

/// The two ends of "checkout: moving from A to B".
pub(super) fn checkout(entry: &LogEntry) -> Option<(&str, &str)> {
    entry.message.strip_prefix("checkout: moving from ")?.split_once(" to ")
}

impl<'a> Adopter<'a> {
    pub fn new(repo: &'a Repo, store: Store, branches: &'a mut Branches, now: Time) -> Self {
        Self { repo, store, branches, now, visited: BTreeSet::new() }
    }

    /// Records every branch that inherits something, and notes the others as seen.
    pub fn adopt_all(&mut self) -> Result<()> {
        let mut seen = std::collections::BTreeMap::new();
        for name in self.repo.branches()?.into_keys() {
            if self.branches.index.live(&name).is_some() {
                continue;
            }
            let known = self.branches.stored.seen.get(&name).copied();
            let born = match known {
                _ if !self.repo.has_slow_reflogs() => self
                    .repo
                    .reflog(&format!("refs/heads/{name}"))
                    .next()
                    .filter(is_birth)
                    .map(|entry| entry.second),
                Some(born) => born,
                None => Birth::of(self.repo, &name).second(),
            };
            if is_same_branch(known, born) || self.adopt(&name)?.is_none() {
                seen.insert(name, born);
            }
        }
        self.branches.index.seen = seen;
        Ok(())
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

    /// The branch's record, made now if it has a parent to inherit from.
    fn adopt(&mut self, name: &str) -> Result<Option<Id>> {
        if let Some(branch) = self.branches.index.live(name) {
            return Ok(Some(branch.id));
        } else if self.branches.stored.branches.is_empty() || !self.visited.insert(name.to_owned())
        {
            return Ok(None);
        }
        let birth = Birth::of(self.repo, name);
        if [name, &birth.first_name].iter().any(|name| {
            is_same_branch(self.branches.stored.seen.get(*name).copied(), birth.second())
        }) {
            return Ok(None);
        }
        let mut branch = self.new_record(name, &birth)?;
        let parents = self.parents(name, &birth, branch.cut_at)?;
        let Some(&first) = parents.first() else { return Ok(None) };
        let until = self.store.next_label(self.repo)?;
        for parent in parents.iter().filter_map(|id| self.branches.index.get(*id)) {
            branch.inherits.push(Inheritance { branch: parent.id, until });
            branch.inherits.extend(&parent.inherits);
            branch.without.extend(&parent.without);
        }
        branch.unsettled = true;
        self.branches.parents.insert(branch.id, first);
        Ok(Some(self.add(branch)))
    }

    fn parents(&mut self, name: &str, birth: &Birth, cut_at: Option<Oid>) -> Result<Vec<Id>> {
        // `git branch -c` copies the original's settings.
        let mut tags = self.branches.tags.get(name).into_iter().flatten();
        if let Some(&original) = tags.find(|id| self.branches.index.get(**id).is_some()) {
            return Ok(vec![original]);
        }
        let Some(cut_at) = cut_at else { return self.unborn_parent(name, birth) };
        let named = match birth.source() {
            Some(source) if source.starts_with("HEAD") || source.starts_with('@') => {
                self.left_behind(name, birth, cut_at)
            }
            Some(source) => source
                .trim_start_matches("refs/heads/")
                .split(['~', '^', '@'])
                .next()
                .map(str::to_owned),
            None => self.left_behind(name, birth, cut_at),
        };
        match named.filter(|parent| parent != name) {
            Some(parent) if self.repo.branch_tip(&parent)?.is_some() => {
                Ok(self.adopt(&parent)?.into_iter().collect())
            }
            Some(parent) => match self.branches.stored.live(&parent) {
                // It has been renamed or deleted since.
                Some(record) => Ok(vec![record.id]),
                None => self.by_ancestry(name, cut_at),
            },
            None => self.by_ancestry(name, cut_at),
        }
    }

    /// What was checked out when `git switch -c` made the branch.
    fn left_behind(&self, name: &str, birth: &Birth, cut_at: Oid) -> Option<String> {
        let is_the_switch = |entry: &LogEntry| {
            entry.to == cut_at
                && birth.second().is_none_or(|born| (born..=born + 2).contains(&entry.second))
                && checkout(entry).is_some_and(|(_, to)| to == birth.first_name)
        };
        let mut switches = self
            .repo
            .worktrees()
            .flat_map(|worktree| worktree.reflog("HEAD"))
            .filter(is_the_switch);
        // Reflog times are whole seconds, so an earlier branch of the same name may match too.
        let is_name_reused =
            self.branches.stored.branches.iter().any(|branch| branch.name.as_deref() == Some(name));
        let switch = if is_name_reused { switches.last() } else { switches.next() }?;
        checkout(&switch).map(|(from, _)| from.to_owned())
    }

    /// `git switch -c` before the first commit leaves no trace, except that the old name never gets one.
    fn unborn_parent(&self, name: &str, birth: &Birth) -> Result<Vec<Id>> {
        let mut abandoned = Vec::new();
        for branch in self
            .branches
            .index
            .branches
            .iter()
            .filter(|branch| branch.gone_at.is_none() && branch.tip.is_none())
        {
            let Some(other) =
                branch.name.as_deref().filter(|other| *other != name && birth.source().is_none())
            else {
                continue;
            };
            if self.repo.branch_tip(other)?.is_none() && !self.checked_out()?.contains(other) {
                abandoned.push(branch.id);
            }
        }
        abandoned.reverse();
        Ok(abandoned)
    }

    fn checked_out(&self) -> Result<BTreeSet<String>> {
        self.repo
            .worktrees()
            .filter_map(|worktree| worktree.head().map(|head| head.branch).transpose())
            .collect()
    }

    fn by_ancestry(&mut self, name: &str, cut_at: Oid) -> Result<Vec<Id>> {
        let mut tips = self.repo.branches()?;
        tips.remove(name);
        // Only a branch that was there at the last write can have anything to pass on.
        let is_old = |other: &String| {
            self.branches.stored.seen.contains_key(other)
                || self.branches.index.live(other).is_some()
        };
        tips.retain(|other, _| is_old(other));
        let has_record = |other: &&String| self.branches.index.live(other).is_some();

        let mut likely: Vec<&String> =
            tips.iter().filter(|(_, tip)| **tip == cut_at).map(|(other, _)| other).collect();
        let detached = self
            .branches
            .index
            .branches
            .iter()
            .filter(|branch| branch.name.is_none() && branch.gone_at.is_none());
        let detached: Vec<Id> =
            detached.filter(|branch| branch.tip == Some(cut_at)).map(|branch| branch.id).collect();
        if likely.is_empty() && detached.is_empty() {
            let was_there = |other: &&String| {
                self.repo
                    .reflog(&format!("refs/heads/{other}"))
                    .any(|entry| entry.to == cut_at && entry.message.starts_with("commit"))
            };
            likely = tips.keys().filter(has_record).filter(was_there).collect();
        }
        if likely.is_empty() && detached.is_empty() {
            let behind: Vec<Oid> = tips
                .iter()
                .filter(|(other, tip)| has_record(other) && self.repo.is_ancestor(**tip, cut_at))
                .map(|(_, tip)| *tip)
                .collect();
            let nearest = self.repo.merge_base(cut_at, &behind);
            likely = tips
                .iter()
                .filter(|(_, tip)| Some(**tip) == nearest)
                .map(|(other, _)| other)
                .collect();
        }
        // `git worktree add -b` runs in a worktree, and a branch that is itself new was cut beside it.
        let checked_out = self.checked_out()?;
        if likely.iter().any(|other| checked_out.contains(*other)) {
            likely.retain(|other| checked_out.contains(*other));
        }
        let mut parents: Vec<&Branch> =
            likely.into_iter().filter_map(|other| self.branches.index.live(other)).collect();
        // Of a parent and its child at the same commit, the parent is the likelier start.
        let all: Vec<Id> = parents.iter().map(|branch| branch.id).collect();
        parents.retain(|branch| !branch.inherits.iter().any(|from| all.contains(&from.branch)));
        Ok(parents.into_iter().map(|branch| branch.id).chain(detached).collect())
    }
}

/// Whether a name that the last write saw is still that branch. A reflog may have expired since.
fn is_same_branch(seen: Option<Option<i64>>, born: Option<i64>) -> bool {
    seen.is_some_and(|seen| born.is_none() || born == seen)
}
