//! A region is the part of a diff that belongs to some selected lines.

use std::ops::Range;
use std::sync::Arc;

use super::diff::{self, Hunk};
use super::lines::Text;

/// How far into the block that some lines open a hunk still counts as theirs.
pub const BLOCK_LINES: usize = 40;

/// Two versions of a file and their difference, from which regions are cut.
#[derive(Debug)]
pub struct TextDiff {
    pub before: Arc<Text>,
    /// In the line endings of `before`.
    pub after: Arc<Text>,
    pub hunks: Vec<Hunk>,
}

/// The hunks that overlap the selected lines or touch their edges.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    pub hunks: Vec<Hunk>,
    /// The selection, widened to cover those hunks.
    pub before: Range<usize>,
    /// What stands in its place afterwards.
    pub after: Range<usize>,
}

impl TextDiff {
    pub fn new(before: Arc<Text>, after: &Arc<Text>) -> Self {
        let after = diff::in_endings_of(&before, after);
        Self { hunks: diff::hunks(&before, &after), before, after }
    }

    pub fn region(&self, selected: Range<usize>) -> Region {
        let positions = touching(&self.hunks, &selected);
        let earlier = self.hunks[..positions.start].last();
        let hunks = self.hunks[positions].to_vec();
        let start = hunks.first().map_or(selected.start, |hunk| hunk.old.start.min(selected.start));
        let end = hunks.last().map_or(selected.end, |hunk| hunk.old.end.max(selected.end));
        let shift = |line: usize, by: Option<&Hunk>| {
            by.map_or(line, |hunk| hunk.new.end + line - hunk.old.end)
        };
        let after = shift(start, earlier)..shift(end, hunks.last().or(earlier));
        Region { hunks, before: start..end, after }
    }
}

/// Which of these hunks overlap the old lines or touch their edges.
pub fn touching(hunks: &[Hunk], old: &Range<usize>) -> Range<usize> {
    hunks.partition_point(|hunk| hunk.old.end < old.start)
        ..hunks.partition_point(|hunk| hunk.old.start <= old.end)
}

/// Whether a hunk that touches these old lines changes them or only adds at their edge. A rewrite
/// of the line beside them does neither.
pub fn alters(hunk: &Hunk, old: &Range<usize>) -> bool {
    diff::collide(&hunk.old, old)
}

impl Region {
    pub fn is_changed(&self) -> bool {
        !self.hunks.is_empty()
    }
}
