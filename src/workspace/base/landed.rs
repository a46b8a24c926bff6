//! Whether another branch has some commits' work without having the commits.

use super::query::{BaseCandidate, BaseSource};
use crate::error::Result;
use crate::git::{self, Delta, Repo};
use crate::model::{Entry, Oid};
use crate::text::merge::merge;

/// Whether one of these has everything that `commit` changes, as after a squash or a rebase-merge.
pub fn has_landed(repo: &Repo, commit: Oid, all: &[BaseCandidate]) -> Result<bool> {
    let mut names = Vec::new();
    for BaseCandidate { tip, source, .. } in all {
        // Only the first of a name is that branch as it is now.
        if *source != BaseSource::ReviewedParent && !names.contains(&&tip.name) {
            names.push(&tip.name);
            if has_work_of(repo, tip.commit, commit)? {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn has_work_of(repo: &Repo, tip: Oid, commit: Oid) -> Result<bool> {
    let Some(fork) = git::merge_base(repo, commit, &[tip])?.filter(|fork| *fork != tip) else {
        return Ok(false);
    };
    let tree_of = |commit| git::tree_of(repo, Some(commit));
    let work = repo.diff_trees(tree_of(fork)?, tree_of(commit)?)?;
    let now = repo.files_at(tree_of(tip)?, work.iter().map(|delta| &delta.path))?;
    let mut lacking = Vec::new();
    for (delta, now) in work.iter().zip(now) {
        if !has_edits(repo, now, delta)? {
            lacking.push(delta);
        }
    }
    if lacking.is_empty() {
        return Ok(true);
    }
    // The branch may have had them, and moved on.
    let paths = Vec::from_iter(lacking.iter().map(|delta| &delta.path));
    let had = git::contents_since(repo, &paths, Some(fork), tip)?;
    Ok(lacking.iter().all(|it| had.contains(&(it.path.clone(), it.new.map(|new| new.id)))))
}

/// Whether making the edits in this version of the file would change nothing.
fn has_edits(repo: &Repo, version: Option<Entry>, edits: &Delta) -> Result<bool> {
    if version == edits.new || version == edits.old {
        return Ok(version == edits.new);
    }
    let text = |entry: Option<Entry>| entry.map_or(Ok(None), |entry| repo.text_of(entry));
    let (Some(old), Some(ours), Some(new)) = (text(edits.old)?, text(version)?, text(edits.new)?)
    else {
        return Ok(false);
    };
    Ok(merge(&old, &ours, &new).is_some_and(|it| it.conflicts.is_empty() && it.text == ours))
}
