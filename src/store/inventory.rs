//! Everything in one state of the store, as far as it can be read. Upkeep works on this.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use super::dropped::Dropped;
use super::shard::{self, Record};
use super::{damaged, layout};
use crate::error::Result;
use crate::git::{self, Repo};
use crate::model::{Entry, Id, Label, Mode, Oid, RepoPath, Time};

#[derive(Debug, Clone, Default)]
pub struct Inventory {
    /// The store's own files, also those that this version does not know.
    pub files: BTreeMap<RepoPath, Vec<u8>>,
    /// The snapshots and blobs that are kept. They are not looked into.
    pub kept: BTreeMap<Oid, Entry>,
    /// The files and folders whose object is missing or corrupt.
    pub holes: BTreeMap<RepoPath, Oid>,
}

impl Inventory {
    pub fn of(repo: &Repo, root: Oid) -> Self {
        Self::below(repo, RepoPath::default(), Entry::tree(root), &|_| true)
    }

    /// For work that must not go on with a part of the store.
    pub fn whole(repo: &Repo, root: Oid) -> Result<Self> {
        let inventory = Self::of(repo, root);
        match inventory.holes.first_key_value() {
            Some((path, id)) => Err(damaged(format_args!("{path}: object {id} cannot be read"))),
            None => Ok(inventory),
        }
    }

    /// Only what is at or below this path.
    pub fn at(repo: &Repo, root: Oid, wanted: &RepoPath) -> Self {
        let leads_there = |path: &RepoPath| wanted.is_under(path) || path.is_under(wanted);
        Self::below(repo, RepoPath::default(), Entry::tree(root), &leads_there)
    }

    fn below(
        repo: &Repo,
        path: RepoPath,
        entry: Entry,
        wanted: &(dyn Fn(&RepoPath) -> bool + Sync),
    ) -> Self {
        let mut found = Self::default();
        if entry.mode == Mode::Submodule || !wanted(&path) {
            return found;
        } else if path == layout::kept(entry.id) {
            found.kept.insert(entry.id, entry);
            return found;
        }
        match git::read_sound(repo, entry) {
            None => found.holes.extend([(path, entry.id)]),
            Some(_) if entry.is_tree() => {
                let children = repo.tree_entries(entry.id).unwrap_or_default();
                let parts: Vec<Self> = children
                    .par_iter()
                    .map(|(name, child)| Self::below(repo, path.join(name), *child, wanted))
                    .collect();
                for part in parts {
                    found.files.extend(part.files);
                    found.kept.extend(part.kept);
                    found.holes.extend(part.holes);
                }
                if layout::is_json(&path) {
                    return found.joined_as(path);
                }
            }
            Some(bytes) => found.files.extend([(path, bytes)]),
        }
        found
    }

    /// These parts as one file, which is a hole if any of them is.
    fn joined_as(self, path: RepoPath) -> Self {
        let mut file = Self::default();
        match self.holes.into_values().next() {
            Some(id) => file.holes.extend([(path, id)]),
            None => file.files.extend([(path, bstr::concat(self.files.values()))]),
        }
        file
    }

    /// None if the file is not there or cannot be read.
    pub fn json<T: DeserializeOwned>(&self, path: &RepoPath) -> Option<T> {
        serde_json::from_slice(self.files.get(path)?).ok()
    }

    pub fn shards(&self) -> impl Iterator<Item = (&RepoPath, &[u8])> {
        let files = self.files.iter().filter(|(path, _)| layout::is_shard(path));
        files.map(|(path, content)| (path, content.as_slice()))
    }

    pub fn shard_lines(&self) -> impl Iterator<Item = &[u8]> {
        self.shards().flat_map(|(_, content)| shard::lines(content))
    }

    pub fn append(&mut self, path: RepoPath, line: &[u8]) {
        self.files.entry(path).or_default().extend(shard::joined([line]));
    }

    pub fn dropped(&self) -> Vec<Dropped> {
        Dropped::parse(self.files.get(&layout::DROPPED.into()).map_or(&[], Vec::as_slice))
    }

    /// Those of these lines whose event is not here under that label, and was not dropped by `gc`.
    pub(super) fn lacking<'l>(&self, lines: &'l [u8]) -> Vec<(Label, &'l [u8])> {
        let event_in = |line: &[u8]| match Record::of(line) {
            Record::Event(label, event) => Some((label, event)),
            _ => None,
        };
        let here: HashSet<(Label, Id)> =
            self.shard_lines().filter_map(event_in).map(|(label, it)| (label, it.id)).collect();
        let dropped: HashMap<Id, Option<Time>> =
            self.dropped().iter().map(|gone| (gone.id, gone.updated_at)).collect();
        let if_lacking = |line| {
            let (label, event) = event_in(line)?;
            let last = dropped.get(&event.thread);
            let is_dropped = last.is_some_and(|last| last.is_none_or(|last| event.at <= last));
            (!is_dropped && !here.contains(&(label, event.id))).then_some((label, line))
        };
        shard::lines(lines).filter_map(if_lacking).collect()
    }

    pub fn snapshots(&self) -> usize {
        self.kept.values().filter(|entry| entry.is_tree()).count()
    }
}

/// Everything in this text that could be an object's id, whatever the text means.
pub fn ids_in<'t>(repo: &Repo, text: &'t [u8]) -> impl Iterator<Item = Oid> + use<'t> {
    let digits = repo.empty_tree().0.kind().len_in_hex();
    text.split(|byte| !byte.is_ascii_hexdigit())
        .flat_map(move |run| run.windows(digits))
        .filter_map(|hex| std::str::from_utf8(hex).ok()?.parse().ok())
}
