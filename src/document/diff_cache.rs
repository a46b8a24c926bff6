//! Diffs that are too slow to work out between two keys, kept from one reload to the next.

use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};

use super::files::DocumentFile;
use super::review::Document;
use crate::cache::locked;
use crate::error::Result;
use crate::git;
use crate::limits::{KIB, MIB};
use crate::model::{Entry, RepoPath};
use crate::text::patch::FileDiff;

/// A smaller file is compared in well under a millisecond.
const LARGE_BYTES: u64 = 128 * KIB;
const KEPT_BYTES: u64 = 48 * MIB;

type DiffKey = (RepoPath, Option<RepoPath>, Option<Entry>, Option<Entry>);

#[derive(Default)]
pub struct DiffCache(Mutex<Compared>);

#[derive(Default)]
struct Compared {
    files: HashMap<DiffKey, ComparedFile>,
    bytes: u64,
}

struct ComparedFile {
    line_counts: (usize, usize),
    /// Only a large file keeps it.
    diff: Option<Arc<FileDiff>>,
}

fn key(file: &DocumentFile) -> DiffKey {
    let change = &file.change;
    (change.path.clone(), change.renamed_from.clone(), change.old, change.new)
}

fn size(diff: &FileDiff) -> u64 {
    (diff.old_text().bytes().len() + diff.new_text().bytes().len()) as u64
}

impl DiffCache {
    /// None for a file that is on neither side.
    pub fn of(&self, document: &Document, file: &DocumentFile) -> Result<Option<Arc<FileDiff>>> {
        if let Some(ComparedFile { diff: Some(diff), .. }) = locked(&self.0).files.get(&key(file)) {
            return Ok(Some(diff.clone()));
        }
        let Some(diff) = file.diff(&document.workspace)?.map(Arc::new) else { return Ok(None) };
        let (mut known, size) = (locked(&self.0), size(&diff));
        if !known.files.contains_key(&key(file)) {
            // A filtered file's lines can change while what git stores of it stays the same.
            let is_kept = size >= LARGE_BYTES
                && known.bytes + size <= KEPT_BYTES
                && !git::is_filtered(&document.workspace.repo, &file.change.path);
            known.bytes += if is_kept { size } else { 0 };
            let line_counts = diff.line_counts();
            known.files.insert(
                key(file),
                ComparedFile { line_counts, diff: is_kept.then(|| diff.clone()) },
            );
        }
        Ok(Some(diff))
    }

    /// Forgets what the document no longer shows, and compares its new files until told to stop.
    /// If it gets to the end, it returns how many lines they add and remove.
    pub fn prepare(
        &self,
        document: &Document,
        should_stop: impl Fn() -> bool,
    ) -> Option<(usize, usize)> {
        let shown: HashSet<DiffKey> = document.files.iter().map(key).collect();
        let mut known = locked(&self.0);
        known.files.retain(|key, _| shown.contains(key));
        known.bytes = known.files.values().flat_map(|file| &file.diff).map(|diff| size(diff)).sum();
        drop(known);
        let (mut added, mut removed) = (0, 0);
        for file in &document.files {
            if should_stop() {
                return None;
            }
            let known = locked(&self.0).files.get(&key(file)).map(|known| known.line_counts);
            // A failure is shown in the file's place, when it comes into view.
            let counts = known.or_else(|| Some(self.of(document, file).ok()??.line_counts()));
            let (more, fewer) = counts.unwrap_or_default();
            (added, removed) = (added + more, removed + fewer);
        }
        Some((added, removed))
    }
}
