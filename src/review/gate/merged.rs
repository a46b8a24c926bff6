//! What a push newly sends of other branches, by a merge, a squash or a cherry-pick.

use std::collections::BTreeMap;

use foldhash::HashSet;

use crate::error::Result;
use crate::model::{Id, Oid, Side, Thread};
use crate::review::site::Site;
use crate::review::{Location, Review};

/// One commit on its way out, and the branch that it counts as.
pub(super) struct Outgoing {
    pub branch: Option<Id>,
    pub commit: Option<Oid>,
    /// What the remote's ref has now, if that is known here.
    pub remote: Option<Oid>,
}

/// What the remote does not have yet.
#[derive(Default)]
pub(super) struct News {
    tip: Option<Oid>,
    pub commits: HashSet<Oid>,
    /// The remote's commits that those start from or replace.
    out_already: Vec<Oid>,
}

impl Review {
    pub(super) fn news(&self, pushed: &Outgoing, remote_name: Option<&str>) -> Result<News> {
        let Some(tip) = pushed.commit else { return Ok(News::default()) };
        let remote_name = remote_name.filter(|name| !name.contains([':', '/']));
        let known = match pushed.remote {
            None => {
                vec![remote_name.map_or("--remotes".to_owned(), |name| format!("--remotes={name}"))]
            }
            // Only the default branch counts beside it: merging any other is what must not slip past.
            Some(remote) => {
                let mut known = vec![remote.to_string()];
                let names = self.default_branch_names()?;
                let is_a_default = pushed
                    .branch
                    .and_then(|id| self.branch_by_id(id)?.name.as_ref())
                    .is_some_and(|name| names.contains(name));
                let remotes = remote_name
                    .map_or_else(|| self.repo.remote_names(), |name| vec![name.to_owned()]);
                for remote in remotes.iter().filter(|_| !is_a_default) {
                    for name in &names {
                        known.extend(
                            self.repo
                                .find_ref(&format!("refs/remotes/{remote}/{name}"))?
                                .map(|commit| commit.to_string()),
                        );
                    }
                }
                known
            }
        };
        let (commits, mut out_already) = self.repo.commits_beyond(tip, &known)?;
        out_already.extend(pushed.remote.filter(|remote| !out_already.contains(remote)));
        Ok(News { tip: Some(tip), commits, out_already })
    }

    pub(super) fn sends_commits_of(&self, news: &News, site: &Site) -> Result<bool> {
        Ok(!self.own_commits(&site.branch)?.is_disjoint(&news.commits))
    }

    /// Those of other branches' threads whose commits, text or fix this push would send.
    pub(super) fn carried_along<'t>(
        &self,
        news: &News,
        foreign: &[&'t Thread],
    ) -> Result<Vec<&'t Thread>> {
        let Some(tip) = news.tip.filter(|_| !news.commits.is_empty()) else {
            return Ok(Vec::new());
        };
        let mut groups: BTreeMap<Id, BTreeMap<Option<Oid>, Vec<&Thread>>> = BTreeMap::new();
        for thread in foreign {
            groups
                .entry(thread.opening().branch)
                .or_default()
                .entry(thread.events()[0].head)
                .or_default()
                .push(thread);
        }
        let mut carried = Vec::new();
        for (id, by_head) in groups {
            let site = self.site(id)?;
            if self.sends_commits_of(news, &site)? {
                carried.extend(by_head.into_values().flatten());
                continue;
            }
            for (head, threads) in by_head {
                // Text that the other branch got from the pushed one is not that branch's work.
                let fork = [head, site.branch.cut_at]
                    .into_iter()
                    .flatten()
                    .find_map(|theirs| self.repo.merge_base(tip, &[theirs]));
                let earlier = news
                    .out_already
                    .iter()
                    .copied()
                    .chain(fork)
                    .map(|commit| self.repo.tree_of(Some(commit)));
                carried.extend(self.introduced(
                    &site,
                    &threads,
                    self.repo.tree_of(Some(tip))?,
                    &earlier.collect::<Result<Vec<_>>>()?,
                )?);
            }
        }
        Ok(carried)
    }

    /// The threads whose text or fix is in `tree` and in none of the `earlier` ones.
    fn introduced<'t>(
        &self,
        site: &Site,
        threads: &[&'t Thread],
        tree: Oid,
        earlier: &[Oid],
    ) -> Result<Vec<&'t Thread>> {
        let traces = |tree: Oid| -> Result<Vec<[bool; 2]>> {
            let locations = self.locate_in_tree(tree, threads)?;
            let trace = |(thread, location): (&&Thread, Location)| {
                let has_text = match (&thread.opening().anchor, &thread.opening().path) {
                    // A comment on removed lines is about their removal.
                    (Some(_), _) => location.outdated == (thread.opening().side == Side::Old),
                    (None, Some(_)) => !self
                        .compare_with_before(site, thread, self.moment_in(thread, tree, None)?)?
                        .is_changed(),
                    (None, None) => self.has_reviewed_work(thread, tree)?,
                };
                Ok([
                    has_text,
                    thread.opening().path.is_some() && self.tree_has_fix(site, thread, tree)?,
                ])
            };
            threads.iter().zip(locations).map(trace).collect()
        };
        let mut new = traces(tree)?;
        for &tree in earlier {
            new.iter_mut()
                .zip(traces(tree)?)
                .for_each(|(new, old)| *new = [new[0] && !old[0], new[1] && !old[1]]);
        }
        Ok(threads
            .iter()
            .zip(new)
            .filter(|(_, new)| new.contains(&true))
            .map(|(thread, _)| *thread)
            .collect())
    }

    /// For a thread on the whole review: whether the tree has any changed file as it was reviewed.
    fn has_reviewed_work(&self, thread: &Thread, tree: Oid) -> Result<bool> {
        for capture in
            [&thread.opening().before].into_iter().chain(thread.after().map(|after| &after.capture))
        {
            let (Some(base), Some(snapshot)) = (capture.base, self.snapshot_of(capture)?) else {
                continue;
            };
            let work = self.repo.diff_trees(base.tree, snapshot)?;
            let there = self.repo.files_at(tree, work.iter().map(|delta| &delta.path))?;
            if work.iter().zip(there).any(|(delta, there)| there.is_some() && there == delta.new) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
