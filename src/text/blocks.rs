//! Hunks with their context, as the lines of a diff.

use foldhash::HashSet;
use std::ops::Range;

use serde::Serialize;

use super::diff::{self, Hunk};
use super::lines::Text;
use crate::model::Side;

/// The lines of context that git shows.
pub const CONTEXT: usize = 3;

/// One line of a diff, by its numbers from 0. A changed line has both only when sides are paired.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct DiffLine {
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub is_changed: bool,
}

impl DiffLine {
    pub fn on(self, side: Side) -> Option<usize> {
        if side == Side::Old { self.old } else { self.new }
    }

    /// Its side and number in a unified diff: the new one, unless it was removed.
    pub fn place(self) -> (Side, usize) {
        self.new.map_or((Side::Old, self.old.unwrap_or_default()), |line| (Side::New, line))
    }

    pub fn sign(self) -> char {
        match self.new {
            _ if !self.is_changed => ' ',
            Some(_) => '+',
            None => '-',
        }
    }
}

/// What one `@@` header covers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Block {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// Which of the file's hunks are in it.
    pub hunks: Range<usize>,
}

pub fn with_context(lines: &Range<usize>) -> Range<usize> {
    lines.start.saturating_sub(CONTEXT)..lines.end + CONTEXT
}

/// Groups the `wanted` lines of the new side, which has `length` lines. Every hunk is wholly in a
/// block or wholly out, and lines are hidden only `shortest_gap` or more at a time.
pub fn blocks(
    hunks: &[Hunk],
    length: usize,
    wanted: impl Iterator<Item = Range<usize>>,
    shortest_gap: usize,
) -> Vec<Block> {
    let touched = |new: &Range<usize>| diff::touching_new(hunks, new);
    let widen = |lines: Range<usize>| {
        let start = if lines.start < shortest_gap { 0 } else { lines.start.min(length) };
        let end = if lines.end + shortest_gap > length { length } else { lines.end };
        let inside = hunks[touched(&(start..end))].iter();
        inside
            .fold(start..end, |all, hunk| all.start.min(hunk.new.start)..all.end.max(hunk.new.end))
    };
    let mut visible: Vec<Range<usize>> = wanted.map(widen).collect();
    visible.sort_by_key(|lines| lines.start);
    visible.dedup_by(|later, earlier| {
        let meets = later.start < earlier.end + shortest_gap;
        if meets {
            earlier.end = earlier.end.max(later.end);
        }
        meets
    });
    let block = |new: Range<usize>| {
        let inside = touched(&new);
        let shift = |line: usize, past: usize| {
            hunks[..past].last().map_or(line, |hunk| hunk.old.end + line - hunk.new.end)
        };
        let old = shift(new.start, inside.start)..shift(new.end, inside.end);
        Block { old, new, hunks: inside }
    };
    visible.into_iter().map(block).collect()
}

/// As in git, a hunk's heading is the last of the lines above it that starts with a letter.
pub fn heading(text: &Text, above: Range<usize>) -> Option<&[u8]> {
    const REACH: usize = 500;
    let is_heading = |line: &&[u8]| {
        line.first().is_some_and(|&c| c.is_ascii_alphabetic() || c == b'_' || c == b'$')
    };
    let line = above.rev().take(REACH).map(|line| text.content(line)).find(is_heading)?;
    Some(&line[..line.len().min(200)])
}

/// The last `#` heading among these lines, and not a comment in fenced code.
pub fn markdown_heading(text: &Text, among: Range<usize>) -> Option<&[u8]> {
    const REACH: usize = 5000;
    let (mut found, mut is_fenced) = (None, false);
    for number in among.end.saturating_sub(REACH)..among.end {
        let line = text.content(number);
        let level = line.iter().take_while(|&&byte| byte == b'#').count();
        is_fenced ^=
            [b"```", b"~~~"].iter().any(|fence| line.trim_ascii_start().starts_with(*fence));
        if !is_fenced && number >= among.start && level > 0 && line.get(level) == Some(&b' ') {
            found = Some(&line[..line.len().min(200)]);
        }
    }
    found
}

impl Block {
    /// `hunks` is the whole file's list. When `paired`, a hunk's old and new lines stand side by side.
    pub fn lines(&self, hunks: &[Hunk], paired: bool) -> Vec<DiffLine> {
        if self.old.is_empty() && self.hunks.is_empty() {
            let stripped = |new| DiffLine { old: None, new: Some(new), is_changed: false };
            return self.new.clone().map(stripped).collect();
        }
        let unchanged = |(old, new)| DiffLine { old: Some(old), new: Some(new), is_changed: false };
        let same = |old: Range<usize>, new: usize| old.zip(new..).map(unchanged);
        let changed = |old, new| DiffLine { old, new, is_changed: true };
        let mut lines = Vec::with_capacity(self.old.len().max(self.new.len()));
        let (mut old, mut new) = (self.old.start, self.new.start);
        for hunk in &hunks[self.hunks.clone()] {
            lines.extend(same(old..hunk.old.start, new));
            if paired {
                let pair = |row| changed(hunk.old.clone().nth(row), hunk.new.clone().nth(row));
                lines.extend((0..hunk.old.len().max(hunk.new.len())).map(pair));
            } else {
                lines.extend(hunk.old.clone().map(|old| changed(Some(old), None)));
                lines.extend(hunk.new.clone().map(|new| changed(None, Some(new))));
            }
            (old, new) = (hunk.old.end, hunk.new.end);
        }
        lines.extend(same(old..self.old.end, new));
        lines
    }

    pub fn on(&self, side: Side) -> &Range<usize> {
        if side == Side::Old { &self.old } else { &self.new }
    }

    /// What follows its header: the remarks on its hunks, each once. `remarks` is the whole file's list.
    pub fn remark(&self, remarks: &[String]) -> String {
        let (own, mut seen) =
            (remarks.get(self.hunks.clone()).unwrap_or_default(), HashSet::default());
        let distinct: Vec<&str> =
            own.iter().map(String::as_str).filter(|it| seen.insert(*it)).collect();
        if distinct.is_empty() { String::new() } else { format!(" {}", distinct.join(", ")) }
    }

    /// `@@ -1,3 +1,4 @@`
    pub fn header(&self) -> String {
        let span = |lines: &Range<usize>| match lines.len() {
            0 => format!("{},0", lines.start),
            1 => format!("{}", lines.end),
            count => format!("{},{count}", lines.start + 1),
        };
        format!("@@ -{} +{} @@", span(&self.old), span(&self.new))
    }
}
