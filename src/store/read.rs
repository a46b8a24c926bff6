//! One consistent state of the store. Reading takes no lock and writes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::journal::Journal;
use super::shard::{self, Threads};
use super::{FORMAT, STORE_REF, damaged, layout};
use crate::error::{Code, Error, Result};
use crate::git::Repo;
use crate::model::{Label, Oid, RepoPath, Thread};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Store {
    /// None until the first write.
    root: Option<Oid>,
}

impl Store {
    /// The store as it is now.
    pub fn open(repo: &Repo) -> Result<Self> {
        let find = || repo.find_ref(STORE_REF).map_err(damaged);
        let (first, journal) = (find()?, Journal::of(repo));
        let noted = journal.latest();
        // A write may have happened between the two looks.
        let root = if first == noted { first } else { find()? };
        match root {
            None if !journal.exists() => Ok(Self::empty()),
            None => Self::at(repo, find()?.ok_or_else(vanished)?),
            Some(root) if Some(root) == first && has_fallen_back(repo, root, noted)? => {
                Err(damaged(format_args!("{STORE_REF} has fallen back to an earlier state")))
            }
            Some(root) => Self::at(repo, root),
        }
    }

    /// Every state that the ref, its reflog or the journal knows of, newest first.
    pub fn history(repo: &Repo) -> Result<Vec<Oid>> {
        let noted: Vec<Oid> = Journal::of(repo).entries().iter().map(|(root, _)| *root).collect();
        let logged: Vec<Oid> = repo.reflog(STORE_REF)?.map(|entry| entry.to).collect();
        let latest = noted.last().copied();
        // Repair asks for this, so a ref that cannot be read is only one state fewer.
        let mut current = repo.find_ref(STORE_REF).ok().flatten();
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
        Self { root: None }
    }

    /// The store as it was when the ref pointed to this tree.
    pub fn at(repo: &Repo, root: Oid) -> Result<Self> {
        let store = Self { root: Some(root) };
        match store.json::<u32>(repo, &layout::FORMAT.into())? {
            None => Err(damaged(format_args!("{STORE_REF} has no format version"))),
            Some(format) if format > FORMAT => Err(too_new(format)),
            Some(_) => Ok(store),
        }
    }

    /// The tree that the ref points to. It changes with every write.
    pub fn root(&self) -> Option<Oid> {
        self.root
    }

    pub fn file(&self, repo: &Repo, path: &RepoPath) -> Result<Option<Vec<u8>>> {
        let Some(root) = self.root else { return Ok(None) };
        let entry = repo.file_at(root, path).map_err(unreadable(path))?;
        entry.map(|entry| read_blob(repo, entry.id, path)).transpose()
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
        let lost: Option<Vec<Oid>> = self.json(repo, &layout::LOST.into())?;
        Ok(lost.is_some_and(|lost| lost.contains(&id)))
    }

    /// Every shard's path and blob.
    pub fn shards(&self, repo: &Repo) -> Result<Vec<(RepoPath, Oid)>> {
        let Some(root) = self.root else { return Ok(Vec::new()) };
        let folder = RepoPath::from(layout::THREADS);
        let Some(tree) = repo.entry_at(root, &folder).map_err(damaged)? else {
            return Ok(Vec::new());
        };
        let files = repo.files_in(tree.id).map_err(damaged)?.into_iter();
        Ok(files.map(|(path, entry)| (folder.join(path.as_bytes()), entry.id)).collect())
    }

    /// The `wanted` threads. The others never pile up in memory.
    pub fn threads(&self, repo: &Repo, wanted: impl Fn(&Thread) -> bool + Sync) -> Result<Threads> {
        let read = |(path, id): &(RepoPath, Oid)| {
            let mut parsed = shard::parse(&read_blob(repo, *id, path)?);
            parsed.threads.retain(&wanted);
            Ok(parsed)
        };
        let shards: Vec<Threads> =
            self.shards(repo)?.par_iter().map(read).collect::<Result<_>>()?;
        let unreadable = shards.iter().map(|shard| shard.unreadable).sum();
        let mut threads: Vec<Thread> = shards.into_iter().flat_map(|shard| shard.threads).collect();
        threads.sort_by_key(|thread| thread.label);
        Ok(Threads { threads, unreadable })
    }

    /// The threads that have these labels, reading only their shards.
    pub fn labelled(&self, repo: &Repo, labels: &[Label]) -> Result<BTreeMap<Label, Thread>> {
        let wanted: BTreeSet<Label> = labels.iter().copied().collect();
        let paths: BTreeSet<RepoPath> = wanted.iter().map(|&label| layout::shard(label)).collect();
        let mut found = BTreeMap::new();
        for path in &paths {
            for thread in shard::parse(&self.file(repo, path)?.unwrap_or_default()).threads {
                if wanted.contains(&thread.label) {
                    found.insert(thread.label, thread);
                }
            }
        }
        Ok(found)
    }
}

fn read_blob(repo: &Repo, id: Oid, path: &RepoPath) -> Result<Vec<u8>> {
    let found = repo.try_read(id).map_err(unreadable(path))?;
    found.ok_or_else(|| damaged(format_args!("{path}: object {id} is missing")))
}

/// When the ref's own file is deleted, an older value in `packed-refs` takes its place, unlogged.
fn has_fallen_back(repo: &Repo, root: Oid, noted: Option<Oid>) -> Result<bool> {
    let Some(noted) = noted.filter(|noted| *noted != root) else { return Ok(false) };
    Ok(repo.reflog(STORE_REF)?.last().is_some_and(|entry| entry.to == noted))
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
