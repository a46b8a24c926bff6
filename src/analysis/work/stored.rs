//! Reads the texts that a thread's work names.

use std::sync::Arc;

use crate::analysis::compare::side_of;
use crate::error::Result;
use crate::model::{FileWork, Version};
use crate::store::damaged;
use crate::text::Text;
use crate::text::diff::{self, Hunk};
use crate::text::lines::NO_TEXT;
use crate::text::patch::FileDiff;
use crate::workspace::Workspace;

/// Both whole versions, which the threads share, with only the work's hunks.
pub fn diff_of_work(workspace: &Workspace, work: &FileWork) -> Result<FileDiff> {
    let old = side_of(workspace, work.old_path(), work.old)?;
    let mut diff = FileDiff::with_hunks(old, side_of(workspace, &work.path, work.new)?, Vec::new());
    if diff.is_binary() {
        return Ok(diff);
    }
    if let (Some(old), Some(new)) = (&mut diff.old, &mut diff.new) {
        new.text = old
            .text
            .as_ref()
            .zip(new.text.as_ref())
            .map(|(old, new)| diff::in_endings_of(old, new));
        if work.whole.is_none() {
            (old.path, old.entry.mode) = (new.path.clone(), new.entry.mode);
        }
    }
    let mut done = (0, 0);
    for hunk in &work.hunks {
        let old = [done.0, hunk.old.start, hunk.old.end, diff.old_text().len()];
        let new = [done.1, hunk.new.start, hunk.new.end, diff.new_text().len()];
        if !old.is_sorted() || !new.is_sorted() {
            return Err(damaged(format_args!("a report names lines that {} lacks", work.path)));
        }
        done = (hunk.old.end, hunk.new.end);
        diff.hunks.push(Hunk { old: hunk.old.clone(), new: hunk.new.clone() });
    }
    Ok(diff)
}

/// The lines of a version. It has none if it is binary, or not there.
pub fn lines_of(workspace: &Workspace, version: Option<Version>) -> Result<Arc<Text>> {
    let file = version.map(|version| workspace.kept_file(version)).transpose()?;
    Ok(file.and_then(|file| file.lines().cloned()).unwrap_or_else(|| NO_TEXT.clone()))
}
