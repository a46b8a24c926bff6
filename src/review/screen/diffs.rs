//! Diffs that are too slow to work out between two keys, kept from one reload to the next.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use super::{Sheet, SheetFile};
use crate::error::Result;
use crate::limits::{KIB, MIB};
use crate::model::{Entry, RepoPath};
use crate::text::patch::FileDiff;

/// A smaller file is compared in well under a millisecond.
const LARGE_BYTES: u64 = 128 * KIB;
const KEPT_BYTES: u64 = 48 * MIB;

type Key = (RepoPath, Option<RepoPath>, Option<Entry>, Option<Entry>);

#[derive(Default)]
pub struct Diffs(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// Every file that has been compared. Only the large ones keep their diff.
    files: HashMap<Key, Option<Arc<FileDiff>>>,
    bytes: u64,
}

fn key(file: &SheetFile) -> Key {
    let change = &file.change;
    (change.path.clone(), change.renamed_from.clone(), change.old, change.new)
}

fn size(diff: &FileDiff) -> u64 {
    (diff.old_text().bytes().len() + diff.new_text().bytes().len()) as u64
}

impl Diffs {
    /// None for a file that is on neither side.
    pub fn of(&self, sheet: &Sheet, file: &SheetFile) -> Result<Option<Arc<FileDiff>>> {
        if file.change.old.is_none() && file.change.new.is_none() {
            return Ok(None);
        } else if let Some(Some(diff)) = self.known().files.get(&key(file)) {
            return Ok(Some(diff.clone()));
        }
        let diff = Arc::new(sheet.review.file_diff(&file.change)?);
        let (mut known, size) = (self.known(), size(&diff));
        if !known.files.contains_key(&key(file)) {
            let is_kept = size >= LARGE_BYTES && known.bytes + size <= KEPT_BYTES;
            known.bytes += if is_kept { size } else { 0 };
            known.files.insert(key(file), is_kept.then(|| diff.clone()));
        }
        Ok(Some(diff))
    }

    /// Forgets what the sheet no longer shows, and compares its new files until told to stop.
    pub fn prepare(&self, sheet: &Sheet, should_stop: impl Fn() -> bool) {
        let shown: HashSet<Key> = sheet.files.iter().map(key).collect();
        let mut known = self.known();
        known.files.retain(|key, _| shown.contains(key));
        known.bytes = known.files.values().flatten().map(|diff| size(diff)).sum();
        drop(known);
        for file in sheet.files.iter().take_while(|_| !should_stop()) {
            if !file.is_generated && !self.known().files.contains_key(&key(file)) {
                // A failure is shown in the file's place, when it comes into view.
                let _ = self.of(sheet, file);
            }
        }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
