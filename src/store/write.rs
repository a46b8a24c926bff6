//! A write takes a file lock, syncs its objects, and then moves the ref by compare-and-swap.

use std::collections::BTreeMap;
use std::fs::{self, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::journal::Journal;
use super::read::Store;
use super::{FORMAT, STORE_REF, layout, shard};
use crate::error::{Code, Error, Result};
use crate::git::{self, Kind, Repo, TreeEdit};
use crate::model::{Capture, Entry, Event, Label, Mode, Oid, RepoPath, Version};

/// How long to keep trying while another git command has the refs locked.
const PATIENCE: Duration = Duration::from_secs(20);
/// Git locks a single ref for an instant, so one that stays this long was left by a crash.
const STALE_REF_LOCK: Duration = Duration::from_secs(2);

const READ_ONLY_HINT: &str = "in an agent's sandbox, use the MCP server (`git crit mcp`) or the mirror file \
    (`git crit mirror`), or add that folder to sandbox_workspace_write.writable_roots; \
    elsewhere, check its permissions";
/// `git pack-refs` takes locks, and removes our ref's folder when it has emptied it.
const PASSING_FAILURES: [&str; 4] =
    ["File exists", "cannot lock references", "No such file", "unable to create directory"];

/// The right to write, until it is dropped. The system frees it when its process dies.
pub struct Lock(File);

impl Lock {
    /// Waits for other writers. Without this, compare-and-swap alone loses updates to `git pack-refs`.
    pub fn acquire(repo: &Repo) -> Result<Self> {
        let folder = repo.common_dir().join("crit");
        let open = || {
            let mode = repo.folder_mode();
            if fs::create_dir(&folder).is_ok() {
                fs::set_permissions(&folder, Permissions::from_mode(mode))?;
            } else {
                fs::create_dir_all(&folder)?;
            }
            let mut options = OpenOptions::new();
            options.read(true).write(true).create(true).truncate(false);
            let file = options.open(folder.join("lock"))?;
            // Only its owner may do this, and has done it already if that is someone else.
            let _ = file.set_permissions(Permissions::from_mode(mode & 0o666));
            file.lock()?;
            Ok(file)
        };
        let file = open().map_err(|cause: io::Error| match cause.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                let message = format!("cannot write to {}: {cause}", repo.common_dir().display());
                Code::ReadOnly.error(message, READ_ONLY_HINT)
            }
            _ => Error::io("lock the review store", &cause),
        })?;
        repo.forget_refs();
        Ok(Self(file))
    }

    /// For git commands that must finish before the next writer starts.
    pub fn file(&self) -> &File {
        &self.0
    }

    /// Points the ref at a saved tree. False if it no longer pointed to `old`.
    fn move_ref(&self, repo: &Repo, old: Option<Oid>, new: Oid, reason: &str) -> Result<bool> {
        let ref_lock = repo.common_dir().join(format!("{STORE_REF}.lock"));
        let (started, reason) = (Instant::now(), format!("crit: {reason}"));
        loop {
            let Err(failure) = repo.swap_ref(STORE_REF, old, new, &reason, &self.0) else {
                return Ok(true);
            };
            match repo.find_ref(STORE_REF)? {
                now if now == Some(new) => return Ok(true),
                now if now != old => return Ok(false),
                _ => {}
            }
            let may_pass = PASSING_FAILURES.iter().any(|sign| failure.message.contains(sign));
            if started.elapsed() > PATIENCE || !may_pass {
                return Err(failure);
            }
            let age = fs::metadata(&ref_lock).and_then(|lock| lock.modified()).ok();
            if age.is_some_and(|made| made.elapsed().unwrap_or(started.elapsed()) > STALE_REF_LOCK)
            {
                // If it cannot be removed, the next attempt fails with git's own advice.
                let _ = fs::remove_file(&ref_lock);
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Forgets every state but the current one, so that `git gc` can prune what only they reach.
    pub fn forget_history(&self, repo: &Repo) -> Result<()> {
        let store = Store::open(repo)?;
        let Some(root) = store.root() else { return Ok(()) };
        repo.empty_reflog(STORE_REF, &self.0)?;
        Journal::of(repo)
            .replace(&[(root, store.next_label(repo)?)])
            .map_err(|cause| Error::io("rewrite the store's journal", &cause))
    }
}

/// Everything that one command changes. It is applied whole or not at all.
pub struct Changes {
    store: Store,
    next_label: Label,
    first_label: Label,
    appended: BTreeMap<RepoPath, Vec<u8>>,
    files: BTreeMap<RepoPath, Option<Vec<u8>>>,
    kept: BTreeMap<Oid, Option<Entry>>,
}

impl Changes {
    /// `store` must have been opened under the lock.
    pub fn new(repo: &Repo, store: Store) -> Result<Self> {
        let next_label = store.next_label(repo)?;
        Ok(Self {
            store,
            next_label,
            first_label: next_label,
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
        self.appended.is_empty() && self.files.is_empty() && self.kept.is_empty()
    }

    pub fn take_label(&mut self) -> Label {
        let label = self.next_label;
        self.next_label.0 += 1;
        label
    }

    pub fn append(&mut self, label: Label, event: &Event) {
        shard::append(self.appended.entry(layout::shard(label)).or_default(), label, event);
    }

    pub(super) fn append_lines(&mut self, path: RepoPath, lines: Vec<u8>) {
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

    /// Makes the changes durable. None if something other than git crit moved the ref meanwhile.
    pub fn commit(self, repo: &Repo, lock: &Lock, reason: &str) -> Result<Option<Store>> {
        let (old, next_label) = (self.store.root(), self.next_label);
        let new = self.into_tree(repo)?;
        if Some(new) != old {
            git::save_tree(repo, new)?;
            if !lock.move_ref(repo, old, new, reason)? {
                return Ok(None);
            }
            // The write has happened. Failing now would make the caller repeat it.
            let _ = Journal::of(repo).note(new, next_label);
        }
        Store::at(repo, new).map(Some)
    }

    /// Like [`commit`](Self::commit), whatever has become of the ref.
    pub fn overwrite(self, repo: &Repo, lock: &Lock, reason: &str) -> Result<()> {
        let next_label = self.next_label;
        let new = self.into_tree(repo)?;
        git::save_tree(repo, new)?;
        let old = repo.find_ref(STORE_REF).or_else(|_| {
            // Git will not move a ref that it cannot read.
            fs::remove_file(repo.common_dir().join(STORE_REF))
                .map_err(|cause| Error::io(format_args!("remove {STORE_REF}"), &cause))?;
            repo.find_ref(STORE_REF)
        })?;
        if !lock.move_ref(repo, old, new, reason)? {
            return Err(kept_moving());
        }
        let noted = Journal::of(repo).note(new, next_label);
        noted.map_err(|cause| Error::io("write the store's journal", &cause))
    }

    fn into_tree(mut self, repo: &Repo) -> Result<Oid> {
        let old = self.store.root();
        if old.is_none() {
            self.put_json(layout::FORMAT.into(), &FORMAT);
        }
        let next_label = self.next_label;
        if old.is_none() || next_label != self.first_label {
            self.put_json(layout::NEXT_LABEL.into(), &next_label.0);
        }
        for (path, lines) in self.appended {
            let replaced = self.files.remove(&path);
            let mut shard =
                replaced.map_or_else(|| self.store.file(repo, &path), Ok)?.unwrap_or_default();
            if shard.last().is_some_and(|&last| last != b'\n') {
                shard.push(b'\n');
            }
            shard.extend(lines);
            self.files.insert(path, Some(shard));
        }
        let mut edit = TreeEdit::default();
        for (path, content) in self.files {
            let blob = content.map(|content| repo.in_memory(Kind::Blob, content)).transpose()?;
            edit.set(&path, blob.map(Entry::file));
        }
        // Git makes the empty tree up when asked, but `git fsck` wants one that a tree names on disk.
        repo.in_memory(Kind::Tree, Vec::new())?;
        for (id, entry) in self.kept {
            edit.set(&layout::kept(id), entry);
        }
        repo.edit_tree(old.unwrap_or(repo.empty_tree()), &edit)
    }
}

/// A value as a file of the store has it.
pub fn json_file(value: &impl Serialize) -> Vec<u8> {
    let mut content = serde_json::to_vec(value).expect("stored values are plain data");
    content.push(b'\n');
    content
}

/// The error for a compare-and-swap that cannot win.
pub fn kept_moving() -> Error {
    Code::Conflict.error(
        format!("another program keeps moving {STORE_REF}, so nothing was written"),
        "stop whatever fetches into refs/crit, then run the command again",
    )
}
