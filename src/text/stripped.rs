//! Compares with a file that has lines which a clean filter strips, such as a notebook's outputs.
//! They count in its line numbers, and are no change.

use std::ops::Range;

use super::blocks::{self, Block};
use super::diff::{self, Hunk};
use super::lines::Text;

/// The hunks from `old` to `on_disk`: those that change what git stores, which is `cleaned`, and
/// those that the filter takes out again.
pub fn hunks(old: &Text, cleaned: &Text, on_disk: &Text) -> (Vec<Hunk>, Vec<Hunk>) {
    // Each edit is some cleaned lines, the side that differs there, and its number of lines.
    let mut edits: Vec<(Range<usize>, usize, usize)> = Vec::new();
    edits.extend(diff::hunks(old, cleaned).into_iter().map(|it| (it.new, 0, it.old.len())));
    for Hunk { old, new } in diff::content_hunks(cleaned, on_disk) {
        if old.len() == new.len() {
            // A filter that rewrites every line must not make one hunk of the whole file.
            edits.extend(old.map(|line| (line..line + 1, 1, 1)));
        } else {
            edits.push((old, 1, new.len()));
        }
    }
    edits.sort_by_key(|(lines, ..)| (lines.start, lines.end));

    let (mut changes, mut stripped) = (Vec::new(), Vec::new());
    let (mut edits, mut done, mut ends) = (edits.into_iter().peekable(), 0, [0, 0]);
    while let Some(mut lines) = edits.peek().map(|(lines, ..)| lines.clone()) {
        let starts = ends.map(|end| end + lines.start - done);
        let (mut added, mut removed, mut is_change) = ([0, 0], [0, 0], false);
        while let Some((next, side, count)) = edits.next_if(|it| diff::collide(&it.0, &lines)) {
            lines.end = lines.end.max(next.end);
            added[side] += count;
            removed[side] += next.len();
            is_change |= side == 0;
        }
        done = lines.end;
        ends = [0, 1].map(|side| starts[side] + lines.len() + added[side] - removed[side]);
        let hunk = Hunk { old: starts[0]..ends[0], new: starts[1]..ends[1] };
        if is_change { changes.push(hunk) } else { stripped.push(hunk) }
    }
    (changes, stripped)
}

/// A stored version with the stripped lines of `on_disk`, from which it then differs only in earnest.
pub fn put_back(version: &Text, cleaned: &Text, on_disk: &Text) -> Text {
    let (changes, _) = hunks(version, cleaned, on_disk);
    diff::apply(on_disk, version, &Vec::from_iter(changes.iter().map(Hunk::reversed))).0
}

/// Context ends at stripped lines, as past them the two sides are out of step.
pub fn with_context(stripped: &[Hunk], lines: &Range<usize>) -> Range<usize> {
    let wide = blocks::with_context(lines);
    let above = stripped[..stripped.partition_point(|it| it.new.end <= lines.start)].last();
    let below = stripped.get(stripped.partition_point(|it| it.new.start < lines.end));
    above.map_or(wide.start, |it| wide.start.max(it.new.end))
        ..below.map_or(wide.end, |it| wide.end.min(it.new.start))
}

/// Cuts a block that was made from the `changes` alone at the stripped lines, which get blocks
/// with no old side, and corrects its old numbers.
pub fn cut(block: &Block, changes: &[Hunk], stripped: &[Hunk]) -> Vec<Block> {
    let order = |hunk: &Hunk| hunk.old.start + hunk.new.start;
    let changes_above = |gap: &Hunk| changes.partition_point(|it| order(it) < order(gap));
    let within = |all: &Range<usize>, part: Range<usize>| {
        part.start.clamp(all.start, all.end)..part.end.clamp(all.start, all.end)
    };
    let (near, mut pieces) = (diff::touching_new(stripped, &block.new), Vec::new());
    for at in near.start..=near.end {
        let (above, below) = (stripped[..at].last(), stripped.get(at));
        let first = above.map_or(0, changes_above);
        let hunks = within(&block.hunks, first..below.map_or(changes.len(), changes_above));
        let new = above.map_or(0, |it| it.new.end)..below.map_or(usize::MAX, |it| it.new.start);
        let new = within(&block.new, new);
        let shift = |line: usize, past: usize| {
            let last = changes[first..past].last().or(above);
            last.map_or(line, |hunk| hunk.old.end + line - hunk.new.end)
        };
        if !new.is_empty() || !hunks.is_empty() {
            let old = shift(new.start, hunks.start)..shift(new.end, hunks.end);
            pieces.push(Block { old, new, hunks: hunks.clone() });
        }
        if let Some(gap) = below
            && let new = within(&block.new, gap.new.clone())
            && !new.is_empty()
        {
            let old = gap.old.start..gap.old.start;
            pieces.push(Block { old, new, hunks: hunks.end..hunks.end });
        }
    }
    pieces
}
