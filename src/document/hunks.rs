//! Reading a file hunk by hunk.

use super::files::DocumentFile;
use crate::analysis::{self, FileHunks, ReviewState};
use crate::text::blocks::DiffLine;
use crate::text::diff::Hunk;
use crate::text::patch::FileDiff;
use crate::workspace::Workspace;

/// For each hunk of the file's diff, whether it is marked. A file that is reviewed says so itself.
pub fn marked_hunks(workspace: &Workspace, file: &DocumentFile, diff: &FileDiff) -> Vec<bool> {
    if !matches!(file.review, Some(ReviewState::Partial | ReviewState::Stale)) {
        return vec![false; diff.hunks.len()];
    }
    // What cannot be told is unread.
    let marked = analysis::marked_hunks(workspace, &file.change, diff);
    marked.unwrap_or_else(|_| vec![false; diff.hunks.len()])
}

/// Which hunk has this line.
pub fn hunk_with(hunks: &[Hunk], line: DiffLine) -> Option<usize> {
    let at = match line.new {
        Some(new) => hunks.partition_point(|hunk| hunk.new.end <= new),
        None => hunks.partition_point(|hunk| Some(hunk.old.end) <= line.old),
    };
    (line.is_changed && at < hunks.len()).then_some(at)
}

/// What to mark of the `whole` diff, when these of the `shown` hunks are read. Hiding whitespace may
/// show one hunk as several, which must all be read. What is hidden altogether goes with the last.
pub fn hunks_to_mark(
    file: &DocumentFile,
    whole: &FileDiff,
    shown: &[Hunk],
    read: &[bool],
) -> FileHunks {
    let is_read = |hunk: &&Hunk| {
        let first = shown.partition_point(|part| part.old.start < hunk.old.start);
        let count = shown[first..].iter().take_while(|part| part.old.end <= hunk.old.end).count();
        count > 0 && !read[first..first + count].contains(&false)
    };
    let hunks =
        read.contains(&false).then(|| whole.hunks.iter().filter(is_read).cloned().collect());
    FileHunks { file: file.change.clone(), hunks }
}
