//! One consistent state of the store. Reading takes no lock and writes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::dropped::Dropped;
use super::inventory::Inventory;
use super::journal::Journal;
use super::location::{self, StoreRef, logged_states};
use super::parts::Parts;
use super::quotes::Quotes;
use super::shard::{self, Threads};
use super::spare::Spare;
use super::written::{Lacking, WrittenHere};
use super::{FORMAT, STORE_REF, damaged, layout};
use crate::error::{Code, Error, Result};
use crate::git::Repo;
use crate::model::{Entry, Label, Oid, RepoPath, Thread};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Store {
    /// None until the first write.
    root: Option<Oid>,
    is_outdated: bool,
}

impl Store {
    /// The store as it is now.
    pub fn open(repo: &Repo) -> Result<Self> {
        let mut location = location::find(repo)?;
        loop {
            let opened = Self::found_at(repo, location);
            if opened.is_ok() {
                return opened;
            }
            // After a write in between, the plain files are ahead of the state that was found.
            if std::mem::replace(&mut location, location::find(repo)?) == location {
                return opened;
            }
        }
    }

    fn found_at(repo: &Repo, location: StoreRef) -> Result<Self> {
        let journal = Journal::of(repo);
        let Some(root) = location.root else {
            let has_existed = journal.exists() || Spare::of(repo).length().is_some();
            return if has_existed { Err(vanished()) } else { Ok(Self::empty()) };
        };
        let (store, noted) = (Self::at(repo, root)?, journal.lines().pop().map(|line| line.root));
        if has_fallen_back(repo, root, noted)? {
            return Err(damaged(format_args!("{STORE_REF} has fallen back to an earlier state")));
        }
        if noted != Some(root) {
            require_what_was_written(repo, root)?;
        }
        Ok(Self { is_outdated: store.is_outdated || !location.is_final, ..store })
    }

    /// Every state that the ref, its reflog or the journal knows of, newest first.
    pub fn history(repo: &Repo) -> Result<Vec<Oid>> {
        let noted: Vec<Oid> = Journal::of(repo).lines().iter().map(|line| line.root).collect();
        let (logged, latest) = (logged_states(repo)?, noted.last().copied());
        let mut current = location::ref_target(repo);
        if let Some(root) = current
            && has_fallen_back(repo, root, latest)?
        {
            current = None;
        }
        let (older, newer) = if latest.is_none_or(|latest| logged.contains(&latest)) {
            (noted, logged)
        } else {
            (logged, noted)
        };
        let mut history: Vec<Oid> = older.into_iter().chain(newer).chain(current).rev().collect();
        let mut known = BTreeSet::new();
        history.retain(|root| known.insert(*root));
        Ok(history)
    }

    /// The store before its first write.
    pub fn empty() -> Self {
        Self { root: None, is_outdated: true }
    }

    /// The store as it was when the ref pointed to this tree.
    pub fn at(repo: &Repo, root: Oid) -> Result<Self> {
        let store = Self { root: Some(root), is_outdated: false };
        match store.json::<u32>(repo, &layout::FORMAT.into())? {
            None => Err(damaged(format_args!("{STORE_REF} has no format version"))),
            Some(format) if format > FORMAT => Err(too_new(format)),
            Some(format) => Ok(Self { is_outdated: format < FORMAT, ..store }),
        }
    }

    /// The tree that the ref points to. It changes with every write.
    pub fn root(&self) -> Option<Oid> {
        self.root
    }

    /// Whether it is not yet in today's format and place. The next write sees to that.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated
    }

    pub fn file(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        Ok(self.parts(repo, path)?.map(Parts::into_joined))
    }

    pub(super) fn parts(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Parts>> {
        let Some(root) = self.root else { return Ok(None) };
        let entry = repo.entry_at(root, path).map_err(unreadable(path))?;
        entry.map(|entry| Parts::read(repo, entry).map_err(unreadable(path))).transpose()
    }

    pub fn json<T: DeserializeOwned>(&self, repo: &Repo, path: &RepoPath) -> Result<Option<T>> {
        let parse = |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(unreadable(path));
        self.file(repo, path)?.map(parse).transpose()
    }

    /// The label that the next thread gets.
    pub fn next_label(&self, repo: &Repo) -> Result<Label> {
        let stored = self.json(repo, &layout::NEXT_LABEL.into())?.unwrap_or(1);
        // After a repair the store may be older than labels that people have already seen.
        Ok(Label(stored).max(Journal::of(repo).next_label()))
    }

    /// Whether a snapshot or blob is still kept. `gc` drops old snapshots.
    pub fn keeps(&self, repo: &Repo, id: Oid) -> Result<bool> {
        let Some(root) = self.root else { return Ok(false) };
        Ok(repo.entry_at(root, &layout::kept(id)).map_err(damaged)?.is_some())
    }

    /// Whether this kept object was lost, and a repair has given up on it.
    pub fn has_lost(&self, repo: &Repo, id: Oid) -> Result<bool> {
        Ok(self.lost(repo)?.contains(&id))
    }

    fn lost(&self, repo: &Repo) -> Result<BTreeSet<Oid>> {
        Ok(self.json(repo, &layout::LOST.into())?.unwrap_or_default())
    }

    /// The threads that `gc` has dropped.
    pub fn dropped(&self, repo: &Repo) -> Result<Vec<Dropped>> {
        Ok(Dropped::parse(&self.file(repo, &layout::DROPPED.into())?.unwrap_or_default()))
    }

    /// Every shard's path and id.
    pub fn shards(&self, repo: &Repo) -> Result<Vec<(RepoPath, Oid)>> {
        Ok(self.shard_entries(repo)?.into_iter().map(|(path, entry)| (path, entry.id)).collect())
    }

    fn shard_entries(&self, repo: &Repo) -> Result<Vec<(RepoPath, Entry)>> {
        let Some(root) = self.root else { return Ok(Vec::new()) };
        let (top, mut shards) = (RepoPath::from(layout::THREADS), Vec::new());
        let found = repo.entry_at(root, &top).map_err(damaged)?;
        let mut waiting = Vec::from_iter(found.map(|entry| (top, entry)));
        while let Some((path, entry)) = waiting.pop() {
            if entry.is_tree() && !layout::is_json(&path) {
                let children = repo.tree_entries(entry.id).map_err(damaged)?.into_iter().rev();
                waiting.extend(children.map(|(name, child)| (path.join(&name), child)));
            } else {
                shards.push((path, entry));
            }
        }
        Ok(shards)
    }

    /// What turns a shard's content into its threads.
    fn shard_reader(&self, repo: &Repo) -> Result<impl Fn(&[u8]) -> Threads> {
        let (quotes, mut lost) = (Quotes::new(repo), self.lost(repo)?);
        lost.retain(|id| !repo.has_object(*id));
        Ok(move |content: &[u8]| {
            let mut parsed = shard::parse_with(content, Some(&quotes));
            if !lost.is_empty() {
                parsed.threads.iter_mut().for_each(|thread| thread.note_lost(&lost));
            }
            parsed
        })
    }

    /// The `wanted` threads. The others never pile up in memory.
    pub fn threads(&self, repo: &Repo, wanted: impl Fn(&Thread) -> bool + Sync) -> Result<Threads> {
        let parse = self.shard_reader(repo)?;
        let read = |(path, entry): &(RepoPath, Entry)| {
            let parts = Parts::read(repo, *entry).map_err(unreadable(path))?;
            let mut parsed = parse(&parts.into_joined());
            parsed.threads.retain(&wanted);
            Ok(parsed)
        };
        let shards: Vec<Threads> =
            self.shard_entries(repo)?.par_iter().map(read).collect::<Result<_>>()?;
        let unreadable = shards.iter().map(|shard| shard.unreadable).sum();
        let mut threads: Vec<Thread> = shards.into_iter().flat_map(|shard| shard.threads).collect();
        threads.sort_by_key(|thread| thread.label);
        Ok(Threads { threads, unreadable })
    }

    /// The threads that have these labels, reading only their shards.
    pub fn labelled(&self, repo: &Repo, labels: &[Label]) -> Result<BTreeMap<Label, Thread>> {
        let wanted: BTreeSet<Label> = labels.iter().copied().collect();
        let paths: BTreeSet<RepoPath> = wanted.iter().map(|&label| layout::shard(label)).collect();
        let (parse, mut found) = (self.shard_reader(repo)?, BTreeMap::new());
        for path in &paths {
            for thread in parse(&self.file(repo, path)?.unwrap_or_default()).threads {
                if wanted.contains(&thread.label) {
                    found.insert(thread.label, thread);
                }
            }
        }
        Ok(found)
    }
}

fn require_what_was_written(repo: &Repo, root: Oid) -> Result<()> {
    let written = WrittenHere::read(repo);
    if written.is_empty() {
        return Ok(());
    }
    let state = Inventory::of(repo, root);
    let mut lacking = written.lacking_in(&state);
    // An unreadable line is reported as such, and must not hide the other threads.
    let garbled = state.shards().filter(|(_, content)| shard::parse(content).unreadable > 0);
    let garbled: BTreeSet<&RepoPath> = garbled.map(|(path, _)| path).collect();
    lacking.threads.retain(|label| !garbled.contains(&layout::shard(*label)));
    if lacking.is_empty() { Ok(()) } else { Err(damaged(Lacking::message())) }
}

/// When the ref's own file is deleted, an older value in `packed-refs` takes its place, unlogged.
fn has_fallen_back(repo: &Repo, root: Oid, noted: Option<Oid>) -> Result<bool> {
    let Some(noted) = noted.filter(|noted| *noted != root) else { return Ok(false) };
    Ok(logged_states(repo)?.last() == Some(&noted))
}

fn unreadable<E: Display>(path: &RepoPath) -> impl Fn(E) -> Error {
    move |cause| damaged(format_args!("{path}: {cause}"))
}

fn too_new(format: u32) -> Error {
    let message = format!(
        "this review is stored in format {format}, and this git crit reads up to format {FORMAT}"
    );
    Code::StoreTooNew.error(message, "upgrade git crit; the review was left untouched")
}

fn vanished() -> Error {
    Error {
        hint: "bring it back with `git crit verify --repair`, \
               or start over with `git crit verify --start-over`"
            .to_owned(),
        ..damaged(format_args!("{STORE_REF} has vanished"))
    }
}
