//! Hunks with their context, as the rows of a unified diff.

use std::ops::Range;

use super::Text;
use super::diff::Hunk;

/// The lines of context that git shows.
pub const CONTEXT: usize = 3;

/// One line of a unified diff, by its numbers from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Row {
    Same { old: usize, new: usize },
    Removed { old: usize },
    Added { new: usize },
}

/// What one `@@` header covers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// Which of the file's hunks are in it.
    pub hunks: Range<usize>,
}

/// Groups hunks whose context meets. The old lines in `also` are shown though they did not change.
pub fn blocks(hunks: &[Hunk], old_len: usize, also: &[Range<usize>], context: usize) -> Vec<Block> {
    let mut wanted: Vec<Range<usize>> = (hunks.iter().map(|hunk| &hunk.old).chain(also))
        .map(|lines| {
            lines.start.saturating_sub(context)..lines.end.saturating_add(context).min(old_len)
        })
        .collect();
    wanted.sort_by_key(|lines| lines.start);
    wanted.dedup_by(|later, earlier| {
        let meets = later.start <= earlier.end;
        if meets {
            earlier.end = earlier.end.max(later.end);
        }
        meets
    });
    let block = |old: Range<usize>| {
        let inside = super::region::touching(hunks, &old);
        let shift = |line: usize, past: usize| {
            hunks[..past].last().map_or(line, |hunk| hunk.new.end + line - hunk.old.end)
        };
        Block {
            new: shift(old.start, inside.start)..shift(old.end, inside.end),
            old,
            hunks: inside,
        }
    };
    wanted.into_iter().map(block).collect()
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

impl Block {
    /// `hunks` is the whole file's list, as given to [`blocks`].
    pub fn rows(&self, hunks: &[Hunk]) -> Vec<Row> {
        let same =
            |old: Range<usize>, new: usize| old.zip(new..).map(|(old, new)| Row::Same { old, new });
        let mut rows = Vec::with_capacity(self.old.len().max(self.new.len()));
        let (mut old, mut new) = (self.old.start, self.new.start);
        for hunk in &hunks[self.hunks.clone()] {
            rows.extend(same(old..hunk.old.start, new));
            rows.extend(hunk.old.clone().map(|old| Row::Removed { old }));
            rows.extend(hunk.new.clone().map(|new| Row::Added { new }));
            (old, new) = (hunk.old.end, hunk.new.end);
        }
        rows.extend(same(old..self.old.end, new));
        rows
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
