//! A write syncs its objects, moves the ref by compare-and-swap, and then updates the plain files.

use std::collections::BTreeMap;

use serde::Serialize;

use super::dropped::Dropped;
use super::inventory::Inventory;
use super::journal::{Journal, JournalLine};
use super::location::{self, kept_moving};
use super::lock::Lock;
use super::packing::pack_if_due;
use super::parts::Parts;
use super::quotes::Quotes;
use super::read::Store;
use super::spare::Spare;
use super::{FORMAT, STORE_REF, layout, shard};
use crate::error::{Error, Result};
use crate::git::{self, Kind, Repo, TreeEdit};
use crate::model::{Capture, Entry, Event, Label, Mode, Oid, RepoPath, Thread, Version};

/// Everything that one command changes. It is applied whole or not at all.
pub struct Changes {
    store: Store,
    next_label: Label,
    first_label: Label,
    events: Vec<(Label, Event)>,
    appended: BTreeMap<RepoPath, Vec<u8>>,
    files: BTreeMap<RepoPath, Option<Vec<u8>>>,
    kept: BTreeMap<Oid, Option<Entry>>,
}

/// A new state, and what the spare copy needs of it.
struct NewState {
    root: Oid,
    /// None if events were also removed or rewritten.
    added_lines: Option<Vec<u8>>,
    records: Vec<(RepoPath, Option<Vec<u8>>)>,
}

impl Changes {
    /// `store` must have been opened under the lock.
    pub fn new(repo: &Repo, store: Store) -> Result<Self> {
        let next_label = store.next_label(repo)?;
        Ok(Self {
            store,
            next_label,
            first_label: next_label,
            events: Vec::new(),
            appended: BTreeMap::new(),
            files: BTreeMap::new(),
            kept: BTreeMap::new(),
        })
    }

    /// A store that takes nothing from the one before it but the labels that are used up.
    pub fn afresh(repo: &Repo, next_label: Label) -> Result<Self> {
        let changes = Self::new(repo, Store::empty())?;
        Ok(Self { next_label: next_label.max(changes.next_label), ..changes })
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
            && self.appended.is_empty()
            && self.files.is_empty()
            && self.kept.is_empty()
    }

    pub fn take_label(&mut self) -> Label {
        let label = self.next_label;
        self.next_label.0 += 1;
        label
    }

    pub fn append(&mut self, label: Label, event: &Event) {
        self.events.push((label, event.clone()));
    }

    pub fn note_dropped(&mut self, thread: &Thread) {
        self.append_lines(layout::DROPPED.into(), json_file(&Dropped::of(thread)));
    }

    fn append_lines(&mut self, path: RepoPath, lines: Vec<u8>) {
        self.appended.entry(path).or_default().extend(lines);
    }

    /// Replaces a file of the store, or with None removes it.
    pub fn put(&mut self, path: RepoPath, content: Option<Vec<u8>>) {
        self.files.insert(path, content);
    }

    pub fn replaces(&self, path: &RepoPath) -> bool {
        self.files.contains_key(path)
    }

    pub fn put_json(&mut self, path: RepoPath, value: &impl Serialize) {
        self.put(path, Some(json_file(value)));
    }

    /// Saves a tree or blob from `git gc` for as long as the store refers to it.
    pub fn keep(&mut self, entry: Entry) {
        self.kept.insert(entry.id, Some(entry));
    }

    pub fn stop_keeping(&mut self, id: Oid) {
        self.kept.insert(id, None);
    }

    pub fn keep_version(&mut self, version: Version) {
        if !version.left_out && version.mode != Mode::Submodule {
            self.keep(Entry::file(version.blob));
        }
    }

    pub fn keep_capture(&mut self, capture: &Capture) {
        let trees = capture.snapshot.into_iter().chain(capture.base.map(|base| base.tree));
        let lists = capture.left_out.into_iter().chain(capture.ignore_files);
        for entry in trees.map(Entry::tree).chain(lists.map(Entry::file)) {
            self.keep(entry);
        }
        if let Some(version) = capture.file {
            self.keep_version(version);
        }
    }

    /// Makes this a write even if nothing else changes. Every write brings a store up to date.
    pub fn upgrade(&mut self) {
        self.put_json(layout::FORMAT.into(), &FORMAT);
    }

    /// Makes the changes durable. None if something other than git crit moved the ref meanwhile.
    pub fn commit(self, repo: &Repo, lock: &Lock, reason: &str) -> Result<Option<Store>> {
        let (store, next_label) = (self.store, self.next_label);
        let (old, new) = (store.root(), self.into_state(repo)?);
        if Some(new.root) == old && !store.is_outdated() {
            return Ok(Some(store));
        }
        git::save_tree(repo, new.root)?;
        if store.is_outdated() {
            location::finish_move(repo, lock)?;
        }
        // What the store is about to drop must not seem to be lacking in it.
        for (path, _) in new.records.iter().filter(|(_, content)| content.is_none()) {
            Spare::of(repo).put(path, None)?;
        }
        if !lock.swap_ref(repo, STORE_REF, (old, Some(new.root)), reason)? {
            return Ok(None);
        }
        // The write has happened. Failing now would make the caller repeat it.
        let copied = copy_to_spare(repo, old, &new).ok().flatten();
        let has_packed = pack_if_due(repo).unwrap_or(false);
        let noted = Journal::of(repo).note(JournalLine { root: new.root, next_label, copied });
        // The note has flushed the drive, and with it the pack.
        if has_packed && noted.is_ok() {
            let _ = repo.prune_packed();
        }
        Store::at(repo, new.root).map(Some)
    }

    /// Like [`commit`](Self::commit), whatever has become of the ref.
    pub fn overwrite(self, repo: &Repo, lock: &Lock, reason: &str) -> Result<()> {
        let next_label = self.next_label;
        let root = self.into_state(repo)?.root;
        git::save_tree(repo, root)?;
        location::remove_unreadable_refs(repo)?;
        // The move would have git point a ref at what may be lost.
        if let Some((name, old)) = location::unmoved_ref(repo)? {
            lock.swap_ref(repo, name, (Some(old), Some(root)), reason)?;
        }
        location::finish_move(repo, lock)?;
        if !lock.swap_ref(repo, STORE_REF, (location::find(repo)?.root, Some(root)), reason)? {
            return Err(kept_moving());
        }
        let noted = Journal::of(repo).note(copy_afresh(repo, root, next_label)?);
        noted.map_err(|cause| Error::io("write the store's journal", &cause))
    }

    fn into_state(mut self, repo: &Repo) -> Result<NewState> {
        let (old, next_label) = (self.store.root(), self.next_label);
        if self.store.is_outdated() {
            self.upgrade();
        }
        if old.is_none() || next_label != self.first_label {
            self.put_json(layout::NEXT_LABEL.into(), &next_label.0);
        }
        let (quotes, mut lines) = (Quotes::new(repo), Vec::new());
        for (label, event) in std::mem::take(&mut self.events) {
            let line = shard::line(label, event, &quotes)?;
            if let Some(blob) = shard::quoted_blob(&line) {
                self.keep(Entry::file(blob));
            }
            let line = shard::joined([&line[..]]);
            lines.extend_from_slice(&line);
            self.append_lines(layout::shard(label), line);
        }
        let only_adds = !self.files.keys().any(layout::is_shard);

        let (mut edit, mut records) = (TreeEdit::default(), Vec::new());
        let mut paths = Vec::from_iter(self.files.keys().chain(self.appended.keys()).cloned());
        paths.sort();
        paths.dedup();
        for path in paths {
            let (replaced, appended) = (self.files.remove(&path), self.appended.remove(&path));
            // A shard is seldom rewritten, and is read most quickly in one piece.
            let has_parts =
                layout::is_record(&path) || (layout::is_shard(&path) && replaced.is_none());
            let earlier = if has_parts { self.store.parts(repo, &path)? } else { None };
            let mut content = replaced.unwrap_or_else(|| earlier.as_ref().map(Parts::joined));
            if let Some(lines) = appended {
                let content = content.get_or_insert_default();
                content.extend(content.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
                content.extend(lines);
            }
            let file = content.as_ref().map(|it| earlier.unwrap_or_default().rewritten(repo, it));
            edit.set(&path, file.transpose()?);
            if layout::is_record(&path) {
                records.push((path, content));
            }
        }
        // Git makes the empty tree up when asked, but `git fsck` wants one that a tree names on disk.
        repo.in_memory(Kind::Tree, Vec::new())?;
        for (id, entry) in self.kept {
            edit.set(&layout::kept(id), entry);
        }
        let root = repo.edit_tree(old.unwrap_or(repo.empty_tree()), &edit)?;
        Ok(NewState { root, added_lines: only_adds.then_some(lines), records })
    }
}

/// Returns the length of the copy's events.
fn copy_to_spare(repo: &Repo, old: Option<Oid>, new: &NewState) -> Result<Option<u64>> {
    let (spare, noted) = (Spare::of(repo), Journal::of(repo).lines().pop());
    let is_current = noted.is_some_and(|noted| {
        Some(noted.root) == old && noted.copied.is_some() && noted.copied == spare.length()
    });
    match &new.added_lines {
        Some(lines) if is_current => spare.add(lines, &new.records)?,
        _ => {
            // The copy may be all that is left of a line that the store has garbled.
            let (state, events) = (Inventory::of(repo, new.root), spare.events());
            let lacking = state.lacking(&events).into_iter().map(|(_, line)| line);
            spare.replace(&state, &Vec::from_iter(lacking))?;
        }
    }
    Ok(spare.length())
}

/// Leaves nothing in the spare copy that this state does not have.
fn copy_afresh(repo: &Repo, root: Oid, next_label: Label) -> Result<JournalLine> {
    let spare = Spare::of(repo);
    spare.replace(&Inventory::of(repo, root), &[])?;
    Ok(JournalLine { root, next_label, copied: spare.length() })
}

/// Forgets every state but the current one, so that `git gc` can prune what only they reach.
pub fn forget_history(repo: &Repo, lock: &Lock) -> Result<()> {
    let store = Store::open(repo)?;
    let Some(root) = store.root() else { return Ok(()) };
    empty_reflog(repo, lock)?;
    Journal::of(repo)
        .replace(&[copy_afresh(repo, root, store.next_label(repo)?)?])
        .map_err(|cause| Error::io("rewrite the store's journal", &cause))
}

pub fn empty_reflog(repo: &Repo, lock: &Lock) -> Result<()> {
    location::finish_move(repo, lock)?;
    repo.empty_reflog(STORE_REF, lock.file())
}

/// A value as a file of the store has it.
pub fn json_file(value: &impl Serialize) -> Vec<u8> {
    let mut content = serde_json::to_vec(value).expect("stored values are plain data");
    content.push(b'\n');
    content
}
