//! A branch's own commits: those made on it, as against those it was cut from or rebased onto.

use foldhash::HashSet;

use super::birth::checkout;
use crate::error::Result;
use crate::git::LogEntry;
use crate::model::{Branch, Oid};
use crate::review::Review;

/// How many of a branch's latest commits its record keeps.
const REMEMBERED: usize = 20;

/// Whether this move made the commit, rather than going to one that existed.
pub(super) fn made_a_commit(entry: &LogEntry) -> bool {
    let (action, detail) = entry.message.split_once(": ").unwrap_or((&entry.message, ""));
    let is_rebase_step =
        ["(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)", "(merge)"]
            .iter()
            .any(|step| action.ends_with(step));
    // A rebase that had nothing to replay ends on the commit that it went onto.
    let is_rebased_tip = action.ends_with("(finish)")
        && detail.rsplit_once(" onto ").is_some_and(|(_, onto)| onto != entry.to.to_string());
    let is_plain = ["commit", "cherry-pick", "revert", "am"]
        .contains(&action.split(' ').next().unwrap_or_default());
    !detail.eq_ignore_ascii_case("fast-forward")
        && (is_plain || is_rebase_step || is_rebased_tip || detail.starts_with("Merge made by"))
}

impl Review {
    /// Brings each record's tip and latest commits up to date, for when its reflog is gone.
    pub(super) fn note_commits(&mut self) -> Result<()> {
        for position in 0..self.branches.index.branches.len() {
            let branch = &self.branches.index.branches[position];
            let tip = match &branch.name {
                _ if branch.gone_at.is_some() => continue,
                Some(name) => self.repo.branch_tip(name)?,
                None if branch.id == self.scope => self.head.commit,
                None => continue,
            };
            if tip.is_none() || tip == branch.tip {
                continue;
            }
            let mut own = branch.own_commits.clone();
            own.extend(self.commits_in_reflog(branch, tip)?);
            let mut known = HashSet::default();
            own.retain(|commit| known.insert(*commit));
            let branch = &mut self.branches.index.branches[position];
            branch.own_commits = own.split_off(own.len().saturating_sub(REMEMBERED));
            branch.tip = tip;
        }
        self.sites = Default::default();
        Ok(())
    }

    fn commits_in_reflog(&self, branch: &Branch, tip: Option<Oid>) -> Result<Vec<Oid>> {
        let log: Vec<LogEntry> = branch
            .name
            .iter()
            .flat_map(|name| self.repo.reflog(&format!("refs/heads/{name}")))
            .collect();
        let mut own: Vec<Oid> =
            log.iter().filter(|entry| made_a_commit(entry)).map(|entry| entry.to).collect();
        // Commits made elsewhere and fetched for review are the branch's own too, if the base lacks them.
        let remote_twin = branch.name.as_ref().map(|name| format!("/{name}"));
        let is_fetched = |entry: &LogEntry| {
            entry.message.starts_with("fetch")
                || remote_twin.as_ref().is_some_and(|twin| {
                    entry.message.starts_with("branch: Created from")
                        && entry.message.ends_with(twin)
                })
        };
        let came_with_commits = match log.first() {
            Some(first) => is_fetched(first),
            None => branch.inherits.is_empty() || tip != branch.cut_at,
        };
        if came_with_commits
            && self.base_of(&*self.site(branch.id)?).is_ok_and(|base| base.point.commit != tip)
        {
            own.extend(tip);
        }
        Ok(own)
    }

    /// The commits that the reflogs say were made on this branch.
    pub(in crate::review) fn commits_made_on(&self, branch: &Branch) -> HashSet<Oid> {
        let by_branch_log = |name: &String| {
            self.repo
                .reflog(&format!("refs/heads/{name}"))
                .filter(made_a_commit)
                .map(|entry| entry.to)
        };
        let mut made = HashSet::default();
        // HEAD's log has each step of a rebase, and outlives a deleted branch's.
        for worktree in self.repo.worktrees() {
            let (mut since_switch, mut current) = (Vec::new(), None);
            for entry in worktree.reflog("HEAD").take_while(|entry| {
                branch.gone_at.is_none_or(|gone| entry.second <= gone.seconds())
            }) {
                let (action, detail) = entry.message.split_once(": ").unwrap_or_default();
                let left = match checkout(&entry) {
                    Some((from, to)) => {
                        current = Some(to.to_owned());
                        Some(from.to_owned())
                    }
                    // `git rebase BASE OTHER` switches to the other branch with no checkout.
                    None if action.ends_with("(start)") => current.take(),
                    None => {
                        let returned = detail.strip_prefix("returning to refs/heads/");
                        current = returned.map(str::to_owned).or(current);
                        since_switch.extend(made_a_commit(&entry).then_some(entry.to));
                        continue;
                    }
                };
                let is_ours = left.is_some() && left == branch.name;
                made.extend(since_switch.drain(..).filter(|_| is_ours));
            }
            let is_on_it = worktree.head().is_ok_and(|head| head.branch == branch.name)
                && branch.detached_in.as_ref().is_none_or(|name| *name == worktree.worktree_name());
            made.extend(since_switch.into_iter().filter(|_| is_on_it));
        }
        let in_branch_log: HashSet<Oid> = branch.name.iter().flat_map(by_branch_log).collect();
        // If the branch is gone, a log under its name is a later branch's.
        if branch.gone_at.is_some() { &made - &in_branch_log } else { &made | &in_branch_log }
    }

    /// The commits that the reflogs say were made in this repository, on any branch.
    pub(in crate::review) fn commits_made_here(&self) -> HashSet<Oid> {
        let in_worktrees = self.repo.worktrees().flat_map(|worktree| worktree.reflog("HEAD"));
        let recorded = self
            .branches
            .index
            .branches
            .iter()
            .flat_map(|branch| branch.own_commits.iter().copied());
        in_worktrees.filter(made_a_commit).map(|entry| entry.to).chain(recorded).collect()
    }

    /// Every commit known to be this branch's own.
    pub(in crate::review) fn own_commits(&self, branch: &Branch) -> Result<HashSet<Oid>> {
        let mut own = self.commits_made_on(branch);
        own.extend(&branch.own_commits);
        if branch.gone_at.is_none() {
            own.extend(self.commits_in_reflog(branch, self.site(branch.id)?.head)?);
        }
        Ok(own)
    }
}
