//! Puts objects from memory on disk so that they survive a crash. gix never syncs, and an object file
//! left empty by a power cut would break the user's own `git fetch` and `git gc`.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use gix::odb::pack::index::File as PackIndex;
use rayon::prelude::*;
use rustix::fs::{AtFlags, CWD, Timespec, Timestamps, UTIME_NOW};
use tempfile::NamedTempFile;

use crate::atomic_file;
use crate::cache::locked;
use crate::error::{Error, Result};
use crate::git::repo::{Kind, Repo, cannot};
use crate::model::Oid;

/// From this many new objects on, one pack is quicker and smaller than a file for each.
const PACK_FROM: usize = 200;

type Object = (Oid, Kind, Arc<Vec<u8>>);

/// Syncs every object in memory that this tree reaches.
pub fn save_tree(repo: &Repo, tree: Oid) -> Result<()> {
    let mut reached = foldhash::HashSet::default();
    let mut waiting = vec![tree];
    while let Some(id) = waiting.pop() {
        let kind = locked(&repo.pending).objects.get(&id).map(|(kind, _)| *kind);
        if kind.is_some() && reached.insert(id) && kind == Some(Kind::Tree) {
            waiting.extend(repo.tree_entries(id)?.into_iter().map(|(_, entry)| entry.id));
        }
    }
    save_objects(repo, reached.into_iter().collect())
}

pub fn save_objects(repo: &Repo, ids: Vec<Oid>) -> Result<()> {
    let folder = ObjectFolder::new(repo);
    let pending = locked(&repo.pending);
    let object =
        |id: &Oid| pending.objects.get(id).map(|(kind, bytes)| (*id, *kind, bytes.clone()));
    let mut new: Vec<Object> = ids.iter().filter_map(object).collect();
    drop(pending);
    new.sort_by_key(|(id, ..)| *id);
    new.dedup_by_key(|(id, ..)| *id);
    new.retain(|(id, ..)| !folder.freshen(*id));
    if new.len() >= PACK_FROM {
        let index_pack = repo.git_with(&sync_settings(repo), ["index-pack", "--stdin"]);
        index_pack.input(pack(repo, &new)?).run()?;
    } else {
        let written = folder.write_loose(&new);
        written.map_err(|cause| Error::io("write to the repository's objects", &cause))?;
    }
    let mut pending = locked(&repo.pending);
    for id in &ids {
        pending.objects.remove(id);
    }
    Ok(())
}

/// Has git sync as [`atomic_file::sync`] does.
pub fn sync_settings(repo: &Repo) -> [&'static str; 2] {
    let can_sync = atomic_file::can_sync(&repo.common_dir().join("HEAD"));
    let is_macos = cfg!(target_os = "macos");
    [
        if can_sync { "core.fsync=reference,pack,pack-metadata" } else { "core.fsync=none" },
        if is_macos { "core.fsyncMethod=writeout-only" } else { "core.fsyncMethod=fsync" },
    ]
}

/// These objects in git's pack format, without deltas.
pub fn pack(repo: &Repo, objects: &[Object]) -> Result<Vec<u8>> {
    use gix::odb::pack::data::{Version, entry::Header, header};
    let entry = |(_, kind, bytes): &Object| {
        let mut start = Vec::new();
        if *kind == Kind::Tree { Header::Tree } else { Header::Blob }
            .write_to(bytes.len() as u64, &mut start)?;
        deflate(start, &[bytes])
    };
    let entries: io::Result<Vec<Vec<u8>>> = objects.par_iter().map(entry).collect();
    let mut pack = header::encode(Version::V2, objects.len() as u32).to_vec();
    let entries = entries.map_err(|cause| Error::io("compress an object", &cause))?;
    pack.extend(entries.into_iter().flatten());
    let mut hasher = gix::hash::hasher(repo.hash);
    hasher.update(&pack);
    pack.extend_from_slice(hasher.try_finalize().map_err(cannot("hash a pack"))?.as_bytes());
    Ok(pack)
}

fn deflate(into: Vec<u8>, parts: &[&[u8]]) -> io::Result<Vec<u8>> {
    let mut deflater = ZlibEncoder::new(into, Compression::new(2));
    parts.iter().try_for_each(|part| deflater.write_all(part))?;
    deflater.finish()
}

pub struct ObjectFolder {
    path: PathBuf,
    mode: u32,
    hash: gix::hash::Kind,
    packs: OnceLock<Vec<PackIndex>>,
}

impl ObjectFolder {
    pub fn new(repo: &Repo) -> Self {
        let path = repo.common_dir().join("objects");
        Self { path, mode: repo.folder_mode(), hash: repo.hash, packs: OnceLock::new() }
    }

    pub fn loose_path(&self, id: Oid) -> PathBuf {
        let hex = id.to_string();
        self.path.join(&hex[..2]).join(&hex[2..])
    }

    /// Whether the object is here already. If so it now looks new, as after git's own write, so
    /// that a concurrent prune does not take it for old garbage.
    fn freshen(&self, id: Oid) -> bool {
        let loose = self.loose_path(id);
        if let Ok(file) = fs::metadata(&loose) {
            return file.len() > 0 && touch(&loose);
        }
        let mut packs = self.packs.get_or_init(|| self.open_packs()).iter();
        packs.any(|index| {
            index.lookup(id.0).is_some() && touch(&index.path().with_extension("pack"))
        })
    }

    fn open_packs(&self) -> Vec<PackIndex> {
        let files = fs::read_dir(self.path.join("pack")).into_iter().flatten().flatten();
        // A cruft pack keeps a time for each object, which touching the pack does not change.
        let is_usable = |file: &PathBuf| {
            file.extension() == Some("idx".as_ref()) && !file.with_extension("mtimes").exists()
        };
        let usable = files.map(|file| file.path()).filter(is_usable);
        usable.filter_map(|file| PackIndex::at(file, self.hash).ok()).collect()
    }

    fn write_loose(&self, objects: &[Object]) -> io::Result<()> {
        let written: Vec<NamedTempFile> =
            objects.par_iter().map(|object| self.write_aside(object)).collect::<io::Result<_>>()?;
        // All are written before any is synced, so that one flush of the disk's journal serves them.
        written.par_iter().try_for_each(|file| atomic_file::sync(file.as_file()))?;
        for (file, (id, ..)) in written.into_iter().zip(objects) {
            self.move_into_place(file.into_temp_path(), &self.loose_path(*id))?;
        }
        // Each file has left this folder, so a journal that records that has its new name too.
        atomic_file::sync(&File::open(&self.path)?)
    }

    fn write_aside(&self, (_, kind, bytes): &Object) -> io::Result<NamedTempFile> {
        // `git prune` clears away files with this prefix, should a crash leave one.
        let mut file = tempfile::Builder::new().prefix("tmp_obj_").tempfile_in(&self.path)?;
        let header = gix::objs::encode::loose_header(*kind, bytes.len() as u64);
        file.write_all(&deflate(Vec::new(), &[&header, bytes])?)?;
        file.as_file().set_permissions(Permissions::from_mode(self.mode & 0o444))?;
        Ok(file)
    }

    /// A concurrent `git gc` removes empty folders, also the one that was just made.
    fn move_into_place(&self, mut file: tempfile::TempPath, to: &Path) -> io::Result<()> {
        let folder = to.parent().unwrap_or(&self.path);
        let mut attempts = 0;
        while let Err(failed) = file.persist(to) {
            attempts += 1;
            if failed.error.kind() != io::ErrorKind::NotFound || attempts == 20 {
                return Err(failed.error);
            }
            file = failed.path;
            // If this fails, so does the next attempt, with the cause.
            let _ = fs::create_dir(folder)
                .and_then(|()| fs::set_permissions(folder, Permissions::from_mode(self.mode)));
        }
        Ok(())
    }
}

fn touch(path: &Path) -> bool {
    let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
    let times = Timestamps { last_access: now, last_modification: now };
    rustix::fs::utimensat(CWD, path, &times, AtFlags::empty()).is_ok()
}
