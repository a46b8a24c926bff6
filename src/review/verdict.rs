//! Handling, resolving and reopening.

use foldhash::HashMap;
use rayon::prelude::*;

use super::locate::in_groups;
use super::message::check_message;
use super::site::Site;
use super::{Review, Shown};
use crate::error::{Code, Error, Result};
use crate::model::{Acceptance, Action, After, Capture, Label, Mode, Status, StatusChange, Thread};

/// The threads as they are afterwards.
pub struct Verdicts {
    pub threads: Vec<Shown>,
    /// The threads that got no after snapshot, and why.
    pub without_snapshot: Vec<(Label, Error)>,
    /// What resolving a resolved thread again waved through.
    pub accepted: Vec<(Label, Acceptance)>,
}

/// An after snapshot for each thread, or the reason why there is none.
pub(crate) type Afters = HashMap<Label, Result<After>>;

impl Review {
    /// Reports the work on these threads, and takes their after snapshot as the evidence.
    pub fn handle(&mut self, labels: &[Label], summary: &str, declined: bool) -> Result<Verdicts> {
        let summary = check_message("summary", summary)?;
        let threads = self.threads_labelled(labels)?;
        threads.iter().try_for_each(check_not_resolved)?;
        let afters = self.take_afters(&threads.iter().collect::<Vec<_>>())?;
        let threads = self.change_threads("handle", labels, |draft, thread| {
            check_not_resolved(thread)?;
            let after = afters[&thread.label].clone().ok();
            draft.set_status(
                thread,
                StatusChange {
                    summary: Some(summary.clone()),
                    declined,
                    after,
                    ..StatusChange::to(Status::Handled)
                },
            )
        })?;
        Ok(Verdicts { threads, without_snapshot: failures(afters), accepted: Vec::new() })
    }

    /// Closes these threads. Resolving a resolved one accepts what the gate or `status` says of it.
    pub fn resolve(&mut self, labels: &[Label], remark: Option<&str>) -> Result<Verdicts> {
        let remark = remark.map(|remark| check_message("remark", remark)).transpose()?;
        let may_resolve =
            |review: &Review, thread: &Thread| match review.settings.agents_may_resolve {
                true => Ok(()),
                false => review.check_holds_no_person(thread, "resolve"),
            };
        let threads = self.threads_labelled(labels)?;
        threads.iter().try_for_each(|thread| may_resolve(self, thread))?;
        let (unresolved, resolved): (Vec<Thread>, Vec<Thread>) =
            threads.into_iter().partition(Thread::is_unresolved);
        let afters = self.take_afters(
            &unresolved.iter().filter(|thread| thread.after().is_none()).collect::<Vec<_>>(),
        )?;
        let mut accepted = HashMap::default();
        for shown in self.show_threads(resolved)? {
            accepted.extend(self.to_accept(&shown)?.map(|what| (shown.thread.label, what)));
        }
        let threads = self.change_threads("resolve", labels, |draft, thread| {
            may_resolve(draft.review, thread)?;
            if let Some(body) = remark.clone() {
                draft.act(thread, Action::Reply { body })?;
            }
            let accepts = accepted.get(&thread.label).copied();
            if !thread.is_unresolved() && accepts.is_none() {
                return Ok(());
            }
            let after = afters
                .get(&thread.label)
                .filter(|_| thread.after().is_none())
                .and_then(|after| after.clone().ok());
            draft.set_status(
                thread,
                StatusChange { after, accepts, ..StatusChange::to(Status::Resolved) },
            )
        })?;
        let accepted = labels.iter().filter_map(|label| accepted.remove_entry(label)).collect();
        Ok(Verdicts { threads, without_snapshot: failures(afters), accepted })
    }

    /// Opens these threads again, dropping their after snapshots and summaries.
    pub fn reopen(&mut self, labels: &[Label], reply: Option<&str>) -> Result<Vec<Shown>> {
        let reply = reply.map(|reply| check_message("reply", reply)).transpose()?;
        self.change_threads("reopen", labels, |draft, thread| {
            if let Some(body) = reply.clone() {
                draft.act(thread, Action::Reply { body })?;
            }
            draft.reopen(thread)
        })
    }

    /// One snapshot in each worktree that has some of these threads.
    pub(crate) fn take_afters(&self, threads: &[&Thread]) -> Result<Afters> {
        let afters = in_groups(
            threads,
            |thread| Ok(self.site_id_of(thread)),
            |id, group| {
                Ok(match self.afters_at(&*self.site(id)?, group) {
                    Ok(afters) => afters.into_iter().map(Ok).collect(),
                    Err(cause) => vec![Err(cause); group.len()],
                })
            },
        )?;
        Ok(threads.iter().map(|thread| thread.label).zip(afters).collect())
    }

    fn afters_at(&self, site: &Site, threads: &[&Thread]) -> Result<Vec<After>> {
        let worktree = self.require_worktree(site)?;
        let paths = self.paths_now(site, threads)?;
        let (mut versions, mut as_read) = (HashMap::default(), Vec::new());
        for path in paths.iter().flatten() {
            if versions.contains_key(path) {
                continue;
            }
            let file = self.file_now(site, path)?;
            versions
                .insert(path, file.as_ref().map(|file| self.repo.hold_version(file)).transpose()?);
            let is_on_disk = worktree.is_on_disk(path);
            as_read.extend(
                file.filter(|file| {
                    is_on_disk && file.text.is_some() && file.mode != Mode::Submodule
                })
                .map(|file| (path.clone(), file)),
            );
        }
        let (capture, _) = self.capture(site, &as_read)?;
        let after = |(thread, path): (&&Thread, &Option<_>)| {
            Ok(After {
                branch: site.branch.id,
                capture: Capture { file: path.as_ref().and_then(|path| versions[path]), ..capture },
                moved_to: path.clone().filter(|_| *path != thread.opening().path),
                changed: self.is_changed_now(site, thread, path.as_ref())?,
            })
        };
        threads.par_iter().zip(&paths).map(after).collect()
    }
}

fn check_not_resolved(thread: &Thread) -> Result<()> {
    if thread.is_unresolved() {
        return Ok(());
    }
    let label = thread.label;
    Err(Error::new(
        Code::Conflict,
        format!("{label} is already resolved"),
        format!("add to it with `git crit reply {label}`, or first run `git crit reopen {label}`"),
    ))
}

fn failures(afters: Afters) -> Vec<(Label, Error)> {
    let mut failed: Vec<_> =
        afters.into_iter().filter_map(|(label, after)| Some((label, after.err()?))).collect();
    failed.sort_by_key(|(label, _)| *label);
    failed
}
