//! Decides whether a push may go ahead.

mod merged;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use self::merged::Outgoing;
use super::site::Site;
use super::{GatePolicy, Review, Shown};
use crate::error::{Code, Error, Result};
use crate::git::name_in_revision;
use crate::model::{Id, Label, Oid, RepoPath, Status, Thread};
use crate::store::damaged;

/// One ref that `git push` is about to update.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Push {
    /// As it was typed, so `HEAD` and `main~2` too.
    pub local_ref: String,
    /// None for a deletion.
    pub local: Option<Oid>,
    pub remote_ref: String,
    /// None if the remote does not have the ref yet.
    pub remote: Option<Oid>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GateReason {
    /// It is a blocking thread of the pushed branch.
    Unresolved,
    /// It is another branch's, whose commits or text the push would send.
    Merged,
    /// It is resolved, but its fix is only in the working tree.
    UncommittedFix,
}

#[derive(Debug, Clone)]
pub struct Blocker {
    pub shown: Shown,
    pub reason: GateReason,
    /// For an uncommitted fix, what to commit.
    pub files: Vec<RepoPath>,
}

#[derive(Debug, Default)]
pub struct GateVerdict {
    pub blockers: Vec<Blocker>,
    /// How many more there are than were asked for.
    pub unlisted: usize,
    /// These are mentioned, and do not block.
    pub regressed: Vec<Shown>,
    /// The push includes the private store.
    pub sends_store: bool,
}

impl GateVerdict {
    pub fn passes(&self) -> bool {
        self.blockers.is_empty() && !self.sends_store
    }
}

impl Push {
    /// The lines that git gives a pre-push hook.
    pub fn parse_all(input: &str) -> Result<Vec<Self>> {
        let parse = |line: &str| {
            // The local ref may have spaces in it.
            let mut fields = line.trim_end().rsplitn(4, ' ');
            let id =
                |text: &str| text.parse::<Oid>().ok().map(|id| Some(id).filter(|id| !id.is_zero()));
            let (remote, remote_ref) = (id(fields.next()?)?, fields.next()?.to_owned());
            Some(Self {
                remote,
                remote_ref,
                local: id(fields.next()?)?,
                local_ref: fields.next()?.to_owned(),
            })
        };
        let bad = |line: &str| {
            Error::new(
                Code::BadInput,
                format!("'{line}' is not a line that git gives a pre-push hook"),
                "to check the current branch by hand, run `git crit gate` with no arguments",
            )
        };
        input
            .lines()
            .filter(|line| !line.trim().is_empty())
            .map(|line| parse(line).ok_or_else(|| bad(line)))
            .collect()
    }
}

impl Review {
    pub(super) fn holds_a_push(&self, thread: &Thread) -> bool {
        thread.is_blocking()
            && !thread.is_deleted()
            && (self.settings.gate == GatePolicy::Unresolved || thread.status() == Status::Open)
    }

    /// Checks the branch in scope, as if it were pushed to its upstream.
    pub fn gate_branch(&self, most_listed: usize) -> Result<GateVerdict> {
        let upstream = self.branch().name.as_ref().and_then(|name| self.repo.upstream_of(name));
        let remote = upstream.map(|name| self.repo.find_ref(&name)).transpose()?.flatten();
        self.judge(
            &[Outgoing { branch: Some(self.scope), commit: self.here()?.head, remote }],
            None,
            most_listed,
        )
    }

    /// Checks what is being pushed, whatever is checked out.
    pub fn gate_pushes(
        &mut self,
        remote_name: &str,
        pushes: &[Push],
        most_listed: usize,
    ) -> Result<GateVerdict> {
        let (mut outgoing, mut sends_store) = (Vec::new(), false);
        for push in pushes {
            let Some(local) = push.local else { continue };
            sends_store |= [&push.local_ref, &push.remote_ref]
                .iter()
                .any(|name| name.starts_with("refs/crit/"))
                || Some(local) == self.store.root();
            let Some(commit) = self.repo.peel_to_commit(local) else { continue };
            let remote = push.remote.and_then(|remote| self.repo.peel_to_commit(remote));
            let mut pushed = Outgoing { branch: None, commit: Some(commit), remote };
            let name = name_in_revision(&push.local_ref);
            if self.repo.branch_tip(name)?.is_some() {
                pushed.branch = Some(self.branch_named(name)?);
            } else if self.head.commit.is_some_and(|head| self.repo.is_ancestor(commit, head)) {
                // A tag or remote-tracking ref on commits that are out already publishes no work.
                let publishes = !push.local_ref.starts_with("refs/")
                    || !self.news(&pushed, Some(remote_name))?.commits.is_empty();
                pushed.branch = publishes.then_some(self.scope);
            }
            outgoing.push(pushed);
        }
        Ok(GateVerdict { sends_store, ..self.judge(&outgoing, Some(remote_name), most_listed)? })
    }

    fn judge(
        &self,
        outgoing: &[Outgoing],
        remote_name: Option<&str>,
        most_listed: usize,
    ) -> Result<GateVerdict> {
        if outgoing.is_empty() {
            return Ok(GateVerdict::default());
        }
        let stored = self.store.threads(&self.repo, |thread| {
            self.holds_a_push(thread) || thread.is_resolved_with_a_fix()
        })?;
        if stored.unreadable > 0 {
            return Err(damaged(format_args!(
                "{} of its records cannot be read, and any might be a blocking thread",
                stored.unreadable
            )));
        }
        let (blocking, fixed): (Vec<Thread>, Vec<Thread>) =
            stored.threads.into_iter().partition(Thread::is_unresolved);
        let mut reasons: BTreeMap<Label, (GateReason, Vec<RepoPath>)> = BTreeMap::new();
        let mut pushed_sites = Vec::new();
        for pushed in outgoing {
            let site = pushed.branch.map(|id| self.site(id)).transpose()?;
            let (own, foreign): (Vec<&Thread>, Vec<&Thread>) = blocking
                .iter()
                .partition(|thread| site.as_ref().is_some_and(|site| site.branch.has(thread)));
            reasons.extend(
                own.iter().map(|thread| (thread.label, (GateReason::Unresolved, Vec::new()))),
            );
            let mut fix_sites: Vec<Arc<Site>> = site.iter().cloned().collect();
            let other_branches: BTreeSet<Id> = fixed
                .iter()
                .filter_map(|thread| Some(thread.after()?.branch))
                .filter(|id| Some(*id) != pushed.branch)
                .collect();
            if !foreign.is_empty() || !other_branches.is_empty() {
                let news = self.news(pushed, remote_name)?;
                for thread in self.carried_along(&news, &foreign)? {
                    reasons.entry(thread.label).or_insert((GateReason::Merged, Vec::new()));
                }
                // A merged branch may have left its fix uncommitted in a worktree of its own.
                for id in other_branches {
                    let other = self.site(id)?;
                    if other.worktree.is_some() && self.sends_commits_of(&news, &other)? {
                        fix_sites.push(other);
                    }
                }
            }
            for site in fix_sites {
                let uncommitted =
                    self.uncommitted_fixes(&site, &fixed, self.repo.tree_of(pushed.commit)?)?;
                reasons.extend(
                    uncommitted
                        .into_iter()
                        .map(|(label, files)| (label, (GateReason::UncommittedFix, files))),
                );
            }
            pushed_sites.extend(site);
        }
        // One is always listed, since a verdict with no blocker passes.
        let first_unlisted = reasons.keys().nth(most_listed.max(1)).copied();
        let unlisted = first_unlisted.map_or(0, |label| reasons.split_off(&label).len());
        let may_be_mentioned = |thread: &Thread| {
            pushed_sites.iter().any(|site| site.branch.has(thread))
                && self.may_have_regressed(thread)
        };
        let mentioned = blocking
            .into_iter()
            .chain(fixed)
            .filter(|thread| reasons.contains_key(&thread.label) || may_be_mentioned(thread));
        let mut verdict = GateVerdict { unlisted, ..GateVerdict::default() };
        for shown in self.show_threads(mentioned.collect())? {
            match reasons.remove(&shown.thread.label) {
                Some((reason, files)) => verdict.blockers.push(Blocker { shown, reason, files }),
                None if shown.regressed => verdict.regressed.push(shown),
                None => {}
            }
        }
        Ok(verdict)
    }

    fn uncommitted_fixes(
        &self,
        site: &Site,
        fixed: &[Thread],
        tree: Oid,
    ) -> Result<Vec<(Label, Vec<RepoPath>)>> {
        let threads: Vec<&Thread> = fixed
            .iter()
            .filter(|thread| site.branch.has(thread) && self.may_be_uncommitted(site, thread))
            .collect();
        let paths = self.paths_now(site, &threads)?;
        let check = |(thread, path): (&&Thread, Option<RepoPath>)| {
            Ok((thread.label, self.uncommitted_fix(site, thread, path.as_ref(), tree)?))
        };
        let mut found: Vec<(Label, Vec<RepoPath>)> =
            threads.par_iter().zip(paths).map(check).collect::<Result<_>>()?;
        found.retain(|(_, files)| !files.is_empty());
        Ok(found)
    }
}
