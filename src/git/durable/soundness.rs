//! Finds objects that are missing from the disk or corrupt on it, and mends those that it can.

use std::fs;
use std::io::Read;

use flate2::read::ZlibDecoder;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::write::{ObjectFolder, save_objects};
use crate::cache::locked;
use crate::error::{Error, Result};
use crate::git::repo::{Kind, Repo};
use crate::limits::TEXT_FILE_BYTES;
use crate::model::{Entry, Mode, Oid};

/// How many trees are open at once.
const BATCH: usize = 512;

/// The object's content, if it is on disk, of this kind, and hashes to its id.
pub fn read_sound(repo: &Repo, entry: Entry) -> Option<Vec<u8>> {
    let kind = if entry.is_tree() { Kind::Tree } else { Kind::Blob };
    let bytes = repo.with(|repo| Some(repo.try_find_object(entry.id.0).ok()??.detach().data))?;
    (repo.hash_of(kind, &bytes).ok()? == entry.id).then_some(bytes)
}

/// What a sound object refers to. A very large blob is taken on the word of its header.
fn children_if_sound(repo: &Repo, entry: Entry) -> Option<Vec<Entry>> {
    if !entry.is_tree() {
        let size = repo.with(|repo| Some(repo.try_find_header(entry.id.0).ok()??.size()))?;
        return (size > TEXT_FILE_BYTES || read_sound(repo, entry).is_some()).then(Vec::new);
    }
    read_sound(repo, entry)?;
    let children = repo.tree_entries(entry.id).ok()?.into_iter().map(|(_, child)| child);
    Some(children.filter(|child| child.mode != Mode::Submodule).collect())
}

/// For each of these trees and blobs that is not whole, the missing or corrupt objects that it
/// reaches. Each object is read once, however many reach it.
pub fn unsound_below(repo: &Repo, tops: &[Entry]) -> HashMap<Oid, Vec<Oid>> {
    let (mut visited, mut unsound) = (HashSet::default(), HashSet::default());
    let mut waiting: Vec<Entry> = tops.to_vec();
    waiting.retain(|entry| visited.insert(entry.id));
    while !waiting.is_empty() {
        let batch = waiting.split_off(waiting.len().saturating_sub(BATCH));
        let read: Vec<_> = batch.par_iter().map(|entry| children_if_sound(repo, *entry)).collect();
        for (entry, children) in batch.iter().zip(read) {
            match children {
                Some(all) => waiting.extend(all.into_iter().filter(|it| visited.insert(it.id))),
                None => _ = unsound.insert(entry.id),
            }
        }
    }
    if unsound.is_empty() || are_only_promised(repo, tops) {
        return HashMap::default();
    }
    let mut known = HashMap::default();
    let reached = |top: &Entry| {
        let ids = reached_among(repo, *top, &unsound, &mut known);
        (!ids.is_empty() && !are_only_promised(repo, &[*top])).then_some((top.id, ids))
    };
    tops.iter().filter_map(reached).collect()
}

fn reached_among(
    repo: &Repo,
    entry: Entry,
    ids: &HashSet<Oid>,
    known: &mut HashMap<Oid, Vec<Oid>>,
) -> Vec<Oid> {
    if ids.contains(&entry.id) {
        return vec![entry.id];
    } else if !entry.is_tree() {
        return Vec::new();
    } else if let Some(reached) = known.get(&entry.id) {
        return reached.clone();
    }
    let children = repo.tree_entries(entry.id).unwrap_or_default();
    let mut reached: Vec<Oid> =
        children.iter().flat_map(|(_, child)| reached_among(repo, *child, ids, known)).collect();
    reached.sort_unstable();
    reached.dedup();
    known.insert(entry.id, reached.clone());
    reached
}

/// Whether this is a partial clone, whose remote has all that these lack.
fn are_only_promised(repo: &Repo, tops: &[Entry]) -> bool {
    let is_promisor = |remote: &String| {
        matches!(repo.config_bool(&format!("remote.{remote}.promisor")), Ok(Some(true)))
    };
    if !repo.remote_names().iter().any(is_promisor) {
        return false;
    }
    let ids: String = tops.iter().map(|top| format!("{}\n", top.id)).collect();
    let walk = ["rev-list", "--objects", "--exclude-promisor-objects", "--quiet", "--stdin"];
    repo.git(walk).input(ids.into_bytes()).run().is_ok()
}

/// Moves a corrupt object's file to `.git/crit/corrupt/`. Where it is, it breaks git's own
/// commands, and passes for the object when that is written again.
pub fn set_corrupt_file_aside(repo: &Repo, id: Oid) -> Result<()> {
    let file = ObjectFolder::new(repo).loose_path(id);
    // The file alone decides. One that merely cannot be opened is left where it is.
    let Ok(deflated) = fs::read(&file) else { return Ok(()) };
    let (mut content, mut hasher) = (Vec::new(), gix::hash::hasher(repo.hash));
    let inflates = ZlibDecoder::new(&deflated[..]).read_to_end(&mut content).is_ok();
    hasher.update(&content);
    if inflates && hasher.try_finalize().is_ok_and(|hash| hash == id.0) {
        return Ok(());
    }
    let folder = repo.common_dir().join("crit/corrupt");
    fs::create_dir_all(&folder)
        .and_then(|()| fs::rename(&file, folder.join(id.to_string())))
        .map_err(|cause| Error::io(format_args!("move {}", file.display()), &cause))
}

/// Writes those of these objects that are in memory, and returns them.
pub fn save_again(repo: &Repo, ids: impl IntoIterator<Item = Oid>) -> Result<Vec<Oid>> {
    let pending = locked(&repo.pending);
    let objects: Vec<Oid> = ids.into_iter().filter(|id| pending.objects.contains_key(id)).collect();
    drop(pending);
    save_objects(repo, objects.clone())?;
    Ok(objects)
}
