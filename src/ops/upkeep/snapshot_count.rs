//! Tells when there are so many snapshots that `git fetch`, which walks every ref, slows down.

use crate::error::Result;
use crate::git::Repo;
use crate::store::{STORE_REF, damaged, layout};
use crate::workspace::Workspace;

/// On 78,000 files, this many take an idle `git fetch` from 10 ms to 65 ms.
const SLOWING_SNAPSHOTS: usize = 1000;
/// Ids are spread evenly over their folders, so a few folders tell of all.
const FOLDERS_COUNTED: usize = 32;

/// About how many snapshots there are, if they are enough to slow `git fetch`. It reads two
/// trees in a small store, and never more than a few dozen.
pub fn snapshots_slowing_fetch(workspace: &Workspace) -> Result<Option<usize>> {
    let Some(root) = workspace.store().root() else { return Ok(None) };
    let Some(kept) = workspace.repo.entry_at(root, &layout::KEPT.into()).map_err(damaged)? else {
        return Ok(None);
    };
    let folders = workspace.repo.tree_entries(kept.id).map_err(damaged)?;
    // That many ids leave hardly any of the 256 folders empty.
    if folders.len() < 200 || is_hidden_from_fetch(&workspace.repo) {
        return Ok(None);
    }
    let mut counted = 0;
    for (_, folder) in &folders[..FOLDERS_COUNTED] {
        let entries = workspace.repo.tree_entries(folder.id).map_err(damaged)?;
        counted += entries.iter().filter(|(_, entry)| entry.is_tree()).count();
    }
    let snapshots = counted * folders.len() / FOLDERS_COUNTED;
    Ok(if snapshots < SLOWING_SNAPSHOTS { None } else { Some(snapshots / 100 * 100) })
}

fn is_hidden_from_fetch(repo: &Repo) -> bool {
    let hidden = ["fetch.hideRefs", "transfer.hideRefs"].map(|key| repo.config_strings(key));
    let covers_store =
        |prefix: &String| ["refs", STORE_REF].contains(&prefix.trim_end_matches('/'));
    hidden.iter().flatten().flatten().any(covers_store)
}
