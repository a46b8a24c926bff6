//! Recognises what was imported before, whatever has become of its lines or its thread.

use std::collections::BTreeSet;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::item::{FindingKey, ImportItem, github_ids};
use crate::analysis::{self, Location};
use crate::error::Result;
use crate::model::{Id, RepoPath, Thread};
use crate::ops::NewReply;
use crate::store::{Changes, layout};
use crate::workspace::Workspace;

pub enum ImportDecision {
    New,
    Known,
    /// It has a thread, which lacks these replies.
    Continues(Box<Thread>, Vec<NewReply>),
}

pub struct ImportedBefore {
    /// The branch's threads, deleted ones too.
    threads: Vec<Thread>,
    /// The origins in those that `gc` has removed.
    dropped: Vec<String>,
    /// Digests of whole reports, whose line numbers mean nothing once the files have changed.
    reports: BTreeSet<String>,
}

fn reports_path(workspace: &Workspace) -> RepoPath {
    layout::imports(workspace.branch().id)
}

fn origins(thread: &Thread) -> impl Iterator<Item = &str> {
    thread.events().iter().filter_map(|event| event.origin.as_deref())
}

impl ImportedBefore {
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let (store, repo, branch) = (workspace.store(), &workspace.repo, workspace.branch());
        let threads = store.threads(repo, |thread| branch.has(thread))?.threads;
        let mut dropped = Vec::new();
        for gone in store.dropped(repo)? {
            let mut inherited = branch.inherits.iter().filter(|from| gone.label < from.until);
            if gone.branch == branch.id || inherited.any(|from| from.branch == gone.branch) {
                dropped.extend(gone.origins);
            }
        }
        let reports = store.json(repo, &reports_path(workspace))?.unwrap_or_default();
        Ok(Self { threads, dropped, reports })
    }

    pub fn remember(&self, workspace: &Workspace, changes: &mut Changes, report: &str) {
        let mut reports = self.reports.clone();
        if reports.insert(report.to_owned()) {
            changes.put_json(reports_path(workspace), &reports);
        }
    }

    pub fn decide(
        &self,
        workspace: &Workspace,
        items: &[ImportItem],
        report: Option<&str>,
    ) -> Result<Vec<ImportDecision>> {
        let by_id: HashMap<Id, &Thread> =
            self.threads.iter().map(|thread| (thread.id(), thread)).collect();
        let source = |item: &ImportItem| by_id.get(&item.exported_from?).copied();
        let Some(report) = report else { return Ok(self.match_conversations(items, source)) };
        let is_repeat = self.reports.contains(report);
        let decide = |item| {
            let is_known = is_repeat || source(item).is_some();
            if is_known { ImportDecision::Known } else { ImportDecision::New }
        };
        let mut decisions: Vec<_> = items.iter().map(decide).collect();
        if !is_repeat {
            self.match_findings(workspace, items, &mut decisions)?;
        }
        Ok(decisions)
    }

    fn match_conversations<'k>(
        &'k self,
        items: &[ImportItem],
        source: impl Fn(&ImportItem) -> Option<&'k Thread>,
    ) -> Vec<ImportDecision> {
        let mut threads: HashMap<u64, &Thread> = HashMap::default();
        let mut comments: HashSet<u64> =
            self.dropped.iter().filter_map(|origin| Some(github_ids(origin)?.1)).collect();
        for thread in &self.threads {
            for (conversation, comment) in origins(thread).filter_map(github_ids) {
                threads.insert(conversation, thread);
                comments.insert(comment);
            }
        }
        let is_new =
            |origin: &str| github_ids(origin).is_some_and(|ids| !comments.contains(&ids.1));
        let decide = |item: &ImportItem| {
            let origin = item.new.origin.clone().unwrap_or_default();
            let earlier = github_ids(&origin).and_then(|ids| threads.get(&ids.0).copied());
            let Some(thread) = source(item).or(earlier) else {
                // A known comment without a thread was deleted for good.
                return if is_new(&origin) { ImportDecision::New } else { ImportDecision::Known };
            };
            let mut replies = Vec::new();
            if is_new(&origin) && source(item).is_none() {
                let (author, body) = (item.new.author.clone(), item.new.body.clone());
                replies.extend(author.map(|author| NewReply { author, body, origin }));
            }
            replies.extend(item.replies.iter().filter(|reply| is_new(&reply.origin)).cloned());
            ImportDecision::Continues(Box::new(thread.clone()), replies)
        };
        items.iter().map(decide).collect()
    }

    /// Pairs findings with earlier ones, one to one, from the surest evidence to the weakest.
    fn match_findings(
        &self,
        workspace: &Workspace,
        items: &[ImportItem],
        decisions: &mut [ImportDecision],
    ) -> Result<()> {
        let keyed = |thread| Some((thread, FindingKey::from_origin(origins(thread).next()?)?));
        let (threads, keys): (Vec<_>, Vec<_>) = self.threads.iter().filter_map(keyed).unzip();
        let (locations, nowhere) = (analysis::locate(workspace, &threads)?, Location::default());
        let dropped = self.dropped.iter().filter_map(|origin| FindingKey::from_origin(origin));
        let earlier = keys.into_iter().zip(&locations).chain(dropped.map(|key| (key, &nowhere)));
        let mut pairing = Pairing { items, decisions, earlier: earlier.collect() };
        // Its thread is on the very lines now, in a renamed file too.
        pairing.pair(
            |key, now| Some((key.kind, now.path.clone(), now.lines.as_ref()?.start + 1)),
            |key, item| Some((key.kind, item.new.path.clone(), item.new.selection.lines?.0)),
        );
        pairing.pair(|key, _| Some((key.kind, key.text)), |key, _| Some((key.kind, key.text)));
        // Its thread's text has moved, and the report still has the old number.
        pairing.pair(
            |key, now| now.lines.is_some().then_some((key.kind, key.position)),
            |key, _| Some((key.kind, key.position)),
        );
        // Its lines or its file have gone since the report was made.
        pairing.pair(
            |key, _| Some((key.kind, key.position)),
            |key, item| item.lines.is_none().then_some((key.kind, key.position)),
        );
        Ok(())
    }
}

struct Pairing<'a> {
    items: &'a [ImportItem],
    decisions: &'a mut [ImportDecision],
    /// Those that no item has been paired with yet.
    earlier: Vec<(FindingKey, &'a Location)>,
}

impl Pairing<'_> {
    fn pair<K: Eq + Hash>(
        &mut self,
        earlier_key: impl Fn(FindingKey, &Location) -> Option<K>,
        item_key: impl Fn(FindingKey, &ImportItem) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::default();
        for (position, item) in self.items.iter().enumerate().rev() {
            if let (ImportDecision::New, Some(key)) = (&self.decisions[position], item.key)
                && let Some(key) = item_key(key, item)
            {
                waiting.entry(key).or_default().push(position);
            }
        }
        self.earlier.retain(|&(key, location)| {
            let partner = earlier_key(key, location).and_then(|key| waiting.get_mut(&key)?.pop());
            let Some(position) = partner else { return true };
            self.decisions[position] = ImportDecision::Known;
            false
        });
    }
}
