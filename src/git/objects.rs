//! Reads objects, and keeps new ones in memory until a write needs them. That is how reading
//! commands compare the working tree as a git tree without creating anything.

use std::sync::Arc;

use super::disk::disk_bytes;
use super::durable::write::{ObjectFolder, save_objects, sync_settings};
use super::filters::clean;
use super::repo::{Kind, Repo, cannot};
use crate::cache::locked;
use crate::error::Result;
use crate::limits::{MIB, TEXT_FILE_BYTES};
use crate::model::{Entry, Mode, Oid, RepoPath};
use crate::text::Text;

/// How much of the working tree's content a scan keeps in memory.
const MOST_SCANNED_BYTES: usize = 24 * MIB as usize;

impl Repo {
    pub fn empty_tree(&self) -> Oid {
        Oid(gix::ObjectId::empty_tree(self.hash))
    }

    pub fn hash_of(&self, kind: Kind, bytes: &[u8]) -> Result<Oid> {
        gix::objs::compute_hash(self.hash, kind, bytes).map(Oid).map_err(cannot("hash an object"))
    }

    /// Makes an object readable. It reaches the disk only if a saved tree refers to it.
    pub fn in_memory(&self, kind: Kind, bytes: impl Into<Vec<u8>>) -> Result<Oid> {
        let bytes = bytes.into();
        let id = self.hash_of(kind, &bytes)?;
        locked(&self.pending).objects.insert(id, (kind, Arc::new(bytes)));
        Ok(id)
    }

    /// For a program that keeps one look at the working tree while it takes the next.
    pub fn share_memory_with(&self, earlier: &Self) {
        let objects = locked(&earlier.pending).objects.clone();
        locked(&self.pending).earlier = objects;
    }

    /// Like [`in_memory`](Self::in_memory), within a budget. Past it, blobs that will be saved are saved
    /// early, and the others are read from their files again when they are wanted.
    pub(super) fn scanned_in_memory(
        &self,
        path: &RepoPath,
        bytes: Vec<u8>,
        tracked: Option<Oid>,
        will_save: bool,
    ) -> Result<Oid> {
        let id = self.hash_of(Kind::Blob, &bytes)?;
        if tracked == Some(id) {
            return Ok(id);
        }
        let mut pending = locked(&self.pending);
        if !will_save && pending.scanned_bytes + bytes.len() > MOST_SCANNED_BYTES {
            pending.on_disk.insert(id, (self.root()?.to_owned(), path.clone()));
            return Ok(id);
        }
        pending.scanned_bytes += bytes.len();
        pending.scanned.push(id);
        let content = pending.earlier.remove(&id).unwrap_or_else(|| (Kind::Blob, Arc::new(bytes)));
        pending.objects.insert(id, content);
        if pending.scanned_bytes > MOST_SCANNED_BYTES {
            let scanned = std::mem::take(&mut pending.scanned);
            pending.scanned_bytes = 0;
            drop(pending);
            save_objects(self, scanned)?;
        }
        Ok(id)
    }

    /// An object's content, without fetching. None if it is not here.
    pub fn try_read(&self, id: Oid) -> Result<Option<Vec<u8>>> {
        let pending = locked(&self.pending);
        if let Some((_, bytes)) = pending.objects.get(&id) {
            return Ok(Some(bytes.to_vec()));
        }
        let on_disk = pending.on_disk.get(&id).cloned();
        drop(pending);
        let stored = self.with(|repo| Ok(repo.try_find_object(id.0)?.map(|it| it.detach().data)));
        let stored = stored.map_err(cannot::<gix::Error>(format_args!("read object {id}")))?;
        if stored.is_none()
            && let Some((root, path)) = on_disk
        {
            let owner = self.worktrees().find(|repo| repo.workdir() == Some(&root));
            let owner = owner.unwrap_or(self);
            let bytes = disk_bytes(owner, &path)?.unwrap_or_default();
            return clean(owner, &path, bytes.bytes().to_vec()).map(Some);
        }
        Ok(stored)
    }

    /// An object's content. A partial clone fetches what it lacks, as `git diff` would.
    pub fn read(&self, id: Oid, kind: Kind) -> Result<Vec<u8>> {
        match self.try_read(id)? {
            Some(bytes) => Ok(bytes),
            None => self.git(["cat-file", &kind.to_string(), &id.to_string()]).run(),
        }
    }

    /// Whether the object can be read without fetching.
    pub fn has_object(&self, id: Oid) -> bool {
        let pending = locked(&self.pending);
        let is_pending = pending.objects.contains_key(&id) || pending.on_disk.contains_key(&id);
        drop(pending);
        is_pending || self.with(|repo| repo.has_object(id.0))
    }

    pub fn is_loose(&self, id: Oid) -> bool {
        ObjectFolder::new(self).loose_path(id).exists()
    }

    /// Copies objects that are on disk into a new pack, with deltas.
    pub fn pack_objects(&self, ids: impl IntoIterator<Item = Oid>) -> Result<()> {
        let ids: String = ids.into_iter().map(|id| format!("{id}\n")).collect();
        let git = self.git_with(&sync_settings(self), ["pack-objects", "--quiet", "--non-empty"]);
        git.arg(self.common_dir().join("objects/pack/pack")).input(ids.into()).run().map(drop)
    }

    /// Removes the loose objects that a pack has too.
    pub fn prune_packed(&self) -> Result<()> {
        self.git(["prune-packed", "--quiet"]).run().map(drop)
    }

    /// An entry's content as lines. None if it is too large for that.
    pub fn text_of(&self, entry: Entry) -> Result<Option<Arc<Text>>> {
        if entry.mode == Mode::Submodule {
            return Ok(Some(Arc::new(Text::new(format!("Subproject commit {}\n", entry.id)))));
        }
        if self.size_of(entry.id).is_some_and(|size| size > TEXT_FILE_BYTES) {
            return Ok(None);
        }
        let bytes = self.read(entry.id, Kind::Blob)?;
        Ok((bytes.len() as u64 <= TEXT_FILE_BYTES).then(|| Arc::new(Text::new(bytes))))
    }

    pub(super) fn size_of(&self, id: Oid) -> Option<u64> {
        let pending = locked(&self.pending);
        if let Some((_, bytes)) = pending.objects.get(&id) {
            return Some(bytes.len() as u64);
        } else if let Some((root, path)) = pending.on_disk.get(&id) {
            return Some(root.join(path.as_path()).symlink_metadata().ok()?.len());
        }
        drop(pending);
        self.with(|repo| Some(repo.try_find_header(id.0).ok()??.size()))
    }
}
