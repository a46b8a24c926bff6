//! Edits to a file's lines that leave the rest of it, and its habits, as they were.

use std::ops::Range;
use std::sync::Arc;

use super::anchor;
use super::diff::{self, Hunk};
use super::lines::{Text, ending_of, without_ending};
use super::search::LineIndex;

/// Whole lines, and the bytes to put in their place.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub lines: Range<usize>,
    pub bytes: Vec<u8>,
}

impl Edit {
    pub fn collides_with(&self, other: &Self) -> bool {
        diff::collide(&self.lines, &other.lines)
    }
    pub fn contains(&self, other: &Self) -> bool {
        self.lines.start <= other.lines.start && other.lines.end <= self.lines.end
    }
}

/// Puts a suggestion in place of some lines, with their endings and the file's byte-order mark.
/// An empty suggestion removes them.
pub fn suggest(file: &Text, lines: Range<usize>, suggestion: &str) -> Edit {
    let replaced = file.slice(lines.clone());
    let mark = &replaced[..replaced.len() - file.excerpt(lines.clone()).len()];
    let own_ending = ending_of(file.line(lines.start));
    let ending = if own_ending.ends_with(b"\n") { own_ending } else { file.ending() };
    let mut bytes = mark.to_vec();
    if !suggestion.is_empty() {
        bytes.extend(suggestion.lines().map(str::as_bytes).collect::<Vec<_>>().join(ending));
        bytes.extend(ending_of(file.line(lines.end - 1)));
    }
    Edit { lines, bytes }
}

/// The edits that take these hunks back out of `now`, a later version of `after`. None unless
/// every hunk's text is still there exactly.
pub fn undo(
    before: &Text,
    after: &Arc<Text>,
    hunks: &[Hunk],
    now: &Arc<Text>,
) -> Option<Vec<Edit>> {
    let comparable = diff::in_endings_of(after, now);
    let since = diff::hunks(after, &comparable);
    let converted_to = (comparable != *now).then(|| now.ending());
    let undo_one = |hunk: &Hunk| {
        let lines =
            still_at(&since, &hunk.new).or_else(|| moved_to(after, &hunk.new, &comparable))?;
        let old = hunk.old.clone();
        let old = if lines.start == 0 { before.slice(old) } else { before.excerpt(old) };
        let mut bytes = Vec::with_capacity(old.len());
        for line in old.split_inclusive(|&byte| byte == b'\n') {
            bytes.extend(without_ending(line));
            bytes.extend(if line.ends_with(b"\n") {
                converted_to.unwrap_or(ending_of(line))
            } else if lines.end < now.len() {
                now.ending()
            } else {
                ending_of(line)
            });
        }
        Some(Edit { lines, bytes })
    };
    hunks.iter().map(undo_one).collect()
}

/// Where these lines are if nothing has changed in them. A gap needs both of its edges.
fn still_at(since: &[Hunk], lines: &Range<usize>) -> Option<Range<usize>> {
    let disturbs = |hunk: &Hunk| {
        lines.is_empty() || (hunk.old.start < lines.end && lines.start < hunk.old.end)
    };
    let is_intact = !since[super::region::touching(since, lines)].iter().any(disturbs);
    is_intact.then(|| diff::follow(since, lines.clone()))
}

/// Where these lines are if they were moved along with their neighbours.
fn moved_to(after: &Arc<Text>, lines: &Range<usize>, now: &Text) -> Option<Range<usize>> {
    if lines.start == 0 || lines.end == after.len() {
        return None;
    }
    let with_neighbours = anchor::select(&LineIndex::new(after), lines.start - 1..lines.end + 1);
    anchor::locate_once(&with_neighbours, after, now).map(|found| found.start + 1..found.end - 1)
}

/// The file with these edits, none of which may overlap another.
pub fn apply(file: &Text, mut edits: Vec<Edit>) -> Text {
    edits.sort_by_key(|edit| (edit.lines.start, edit.lines.end));
    let (mut bytes, mut copied) = (Vec::with_capacity(file.bytes().len()), 0);
    for edit in edits {
        bytes.extend(file.slice(copied..edit.lines.start));
        bytes.extend(edit.bytes);
        copied = edit.lines.end;
    }
    bytes.extend(file.slice(copied..file.len()));
    Text::new(bytes)
}
