//! What the files of a store say, as far as they can be read.

use rayon::prelude::*;

use crate::model::{
    Action, Approval, BranchIndex, Capture, Event, Label, Mark, Mode, Oid, Rejected, RepoPath,
    ReviewProgress, Rounds, Thread, Version, Work,
};
use crate::store::{Inventory, layout, shard};

/// In the order of their labels.
pub fn threads_in(inventory: &Inventory) -> Vec<Thread> {
    let shards: Vec<&[u8]> = inventory.shards().map(|(_, content)| content).collect();
    let mut threads: Vec<Thread> =
        shards.par_iter().flat_map_iter(|content| shard::parse(content).threads).collect();
    threads.sort_by_key(|thread| thread.label);
    threads
}

pub fn progress_files(inventory: &Inventory) -> Vec<(RepoPath, ReviewProgress)> {
    let paths = inventory.files.keys().filter(|path| path.name() == layout::PROGRESS.as_bytes());
    paths.filter_map(|path| Some((path.clone(), inventory.json(path)?))).collect()
}

/// The trees that the approvals rest on.
pub fn approved_trees(inventory: &Inventory) -> impl Iterator<Item = Oid> {
    let paths = inventory.files.keys().filter(|path| path.name() == layout::APPROVAL.as_bytes());
    let approvals = paths.filter_map(|path| inventory.json::<Approval>(path));
    approvals.flat_map(|it| it.capture.snapshot.into_iter().chain([it.published.tree]))
}

/// The first label that nothing in these files has used.
pub fn first_unused_label(inventory: &Inventory) -> Label {
    let used = inventory.shard_lines().filter_map(|line| shard::Record::of(line).label());
    let highest = used.chain(inventory.dropped().iter().map(|dropped| dropped.label)).max();
    Label(highest.map_or(1, |label| label.0.saturating_add(1)))
}

/// Why a file that is read whole cannot be. One that this version does not know always passes.
pub fn syntax_error(path: &RepoPath, content: &[u8]) -> Option<serde_json::Error> {
    fn error<T: serde::de::DeserializeOwned>(content: &[u8]) -> Option<serde_json::Error> {
        serde_json::from_slice::<T>(content).err()
    }
    let is_branch_file = |name: &str| path.name() == name.as_bytes() && !path.parent().is_root();
    match &*path.to_text() {
        layout::FORMAT | layout::NEXT_LABEL => error::<u32>(content),
        layout::BRANCH_INDEX => error::<BranchIndex>(content),
        layout::LOST => error::<Vec<Oid>>(content),
        _ if is_branch_file(layout::PROGRESS) => error::<ReviewProgress>(content),
        _ if is_branch_file(layout::APPROVAL) => error::<Approval>(content),
        _ if is_branch_file(layout::ROUNDS) => error::<Rounds>(content),
        _ if layout::BRANCH_FILES.into_iter().any(is_branch_file) => {
            error::<serde::de::IgnoredAny>(content)
        }
        _ => None,
    }
}

pub fn capture_of(event: &Event) -> Option<&Capture> {
    match &event.action {
        Action::Open(opening) => Some(&opening.before),
        Action::Status(change) => {
            Some(&change.after.as_ref().or(change.sent_back.as_ref())?.capture)
        }
        _ => None,
    }
}

/// The blob that the store keeps for this version, if any.
pub fn blob_of(version: Version) -> Option<Oid> {
    if version.left_out || version.mode == Mode::Submodule { None } else { Some(version.blob) }
}

/// The versions of its own file and of its work's, without which a thread has no change to show.
pub fn own_blobs(thread: &Thread) -> impl Iterator<Item = Oid> {
    let files = thread.events().iter().filter_map(|event| blob_of(capture_of(event)?.file?));
    let work = thread.after().and_then(|after| after.work.as_ref());
    files
        .chain(work.into_iter().flat_map(Work::versions).filter_map(blob_of))
        .chain(thread.opening().counted_in)
        .chain(thread.opening().rejected.iter().flat_map(Rejected::versions).filter_map(blob_of))
}

/// The objects that `diff-since-review` reads.
pub fn objects_of(progress: &ReviewProgress) -> impl Iterator<Item = Oid> {
    let marked = progress.marks.iter().flat_map(Mark::versions).filter_map(blob_of);
    marked.chain(progress.review_point.and_then(|point| point.capture.snapshot))
}
