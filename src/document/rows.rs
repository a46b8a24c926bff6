//! One file as rows: its hunks with their context, its threads, and the gaps between.

use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;

use super::remark::Remark;
use crate::analysis::{Claim, LocatedThread};
use crate::model::{Label, RepoPath, Side};
use crate::text::blocks::{Block, DiffLine};
use crate::text::diff::Hunk;
use crate::text::moves::{MovedLines, move_at};
use crate::text::patch::FileDiff;

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Row<'t> {
    /// Lines of the new side that are not shown.
    Gap(Range<usize>),
    /// What one `@@` header covers starts here.
    Block(Box<Block>),
    /// About the next hunk, such as whose work it is.
    Remark(Remark),
    Line(DiffLine),
    Thread(&'t PlacedThread<'t>),
}

/// A thread in one diff.
#[derive(Debug, Serialize)]
pub struct PlacedThread<'t> {
    pub label: Label,
    #[serde(skip)]
    pub located: &'t LocatedThread,
    /// The lines that it stands below. With None it stands above the file's first.
    pub below: Option<(Side, Range<usize>)>,
    /// Those lines are its text, and not what has replaced that.
    pub is_exact: bool,
}

/// Which of a file's rows are wanted. The default is the file as `git diff` shows it.
#[derive(Default)]
pub struct RowOptions<'o> {
    /// One for each hunk, or none.
    pub claims: &'o [Claim],
    /// The same, for hunks that have no claim to speak for them.
    pub remarks: &'o [Remark],
    pub hunks: ShownHunks,
    /// More lines of the new side to show.
    pub expanded: &'o [Range<usize>],
    /// A hunk's old and new lines stand side by side.
    pub is_split: bool,
    /// A gap takes a row of its own, so one that would hide a single line is not worth it.
    pub fills_short_gaps: bool,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub enum ShownHunks {
    #[default]
    All,
    Unclaimed,
    /// Only those that lie at threads.
    AtThreads,
}

impl<'t> PlacedThread<'t> {
    pub fn on_its_text(located: &'t LocatedThread, diff: Option<&FileDiff>) -> Self {
        let lines = diff.and_then(|diff| located.lines_in(diff));
        let below = lines.map(|lines| (located.thread.opening().side, lines));
        Self { label: located.thread.label, located, is_exact: below.is_some(), below }
    }

    /// The lines that it is on, if this diff has them.
    pub fn exact_lines(&self) -> Option<&(Side, Range<usize>)> {
        if self.is_exact { self.below.as_ref() } else { None }
    }
}

pub fn rows<'t>(
    diff: Option<&FileDiff>,
    threads: &'t [PlacedThread<'t>],
    options: &RowOptions<'_>,
) -> Vec<Row<'t>> {
    let mut rows = Vec::new();
    let mut below: HashMap<(Side, usize), Vec<&PlacedThread<'_>>> = HashMap::default();
    for thread in threads {
        match &thread.below {
            Some((side, lines)) => below.entry((*side, lines.end - 1)).or_default().push(thread),
            None => rows.push(Row::Thread(thread)),
        }
    }
    let Some(diff) = diff.filter(|diff| !diff.is_binary()) else { return rows };
    let is_shown = |(position, _): &(usize, &Hunk)| match options.hunks {
        ShownHunks::All => true,
        ShownHunks::Unclaimed => options.claims.get(*position).is_none_or(Claim::is_unclaimed),
        ShownHunks::AtThreads => false,
    };
    let at_threads = threads
        .iter()
        .filter_map(|thread| thread.below.clone())
        .map(|(side, lines)| if side == Side::Old { diff.follow(lines) } else { lines });
    let wanted = diff
        .hunks
        .iter()
        .enumerate()
        .filter(is_shown)
        .map(|(_, hunk)| hunk.new.clone())
        .chain(at_threads);
    let wanted = wanted.map(|lines| diff.with_context(&lines)).chain(options.expanded.to_vec());
    let (length, mut shown_to) = (diff.new_text().len(), 0);
    let blocks = diff.blocks_of(wanted, 1 + usize::from(options.fills_short_gaps));
    let shows_nothing = blocks.is_empty() && options.hunks == ShownHunks::AtThreads;
    for block in blocks {
        if shown_to < block.new.start {
            rows.push(Row::Gap(shown_to..block.new.start));
        }
        shown_to = block.new.end;
        let lines = block.lines(&diff.hunks, options.is_split);
        let mut hunks = block.hunks.clone().peekable();
        rows.push(Row::Block(Box::new(block)));
        for line in lines {
            if let Some(at) = hunks.next_if(|&at| is_in(line, &diff.hunks[at])) {
                let remark = options.claims.get(at).map(Remark::on_claim);
                rows.extend(remark.or_else(|| options.remarks.get(at).cloned()).map(Row::Remark));
            }
            rows.push(Row::Line(line));
            for side in [Side::Old, Side::New] {
                let threads = line.on(side).and_then(|number| below.remove(&(side, number)));
                rows.extend(threads.into_iter().flatten().map(Row::Thread));
            }
        }
    }
    if shown_to < length && !shows_nothing {
        rows.push(Row::Gap(shown_to..length));
    }
    // An old line that a filter has stripped has no row.
    let unplaced = threads.iter().filter(|thread| {
        thread
            .below
            .as_ref()
            .is_some_and(|(side, lines)| below.contains_key(&(*side, lines.end - 1)))
    });
    rows.splice(..0, unplaced.map(Row::Thread));
    rows
}

/// A file's rows, with where each of its moved blocks came from or went.
pub fn with_moves<'t>(rows: Vec<Row<'t>>, moves: &[MovedLines], path: &RepoPath) -> Vec<Row<'t>> {
    let mut all = Vec::with_capacity(rows.len());
    for row in rows {
        if let Row::Line(line) = row {
            let here = [Side::Old, Side::New].map(|side| moved_line(moves, line, side));
            let starts =
                |it: &&MovedLines| !it.continues && line.on(it.side) == Some(it.lines.start);
            let remarks = here.into_iter().flatten().filter(starts);
            all.extend(remarks.map(|moved| Row::Remark(Remark::on_move(moved, path))));
        }
        all.push(row);
    }
    all
}

/// The move that one side of a changed line is part of. A line that changed on the way is in none.
pub fn moved_line(moves: &[MovedLines], line: DiffLine, side: Side) -> Option<&MovedLines> {
    if line.is_changed { move_at(moves, side, line.on(side)?) } else { None }
}

fn is_in(line: DiffLine, hunk: &Hunk) -> bool {
    line.old.is_some_and(|old| hunk.old.contains(&old))
        || line.new.is_some_and(|new| hunk.new.contains(&new))
}

/// The part of the diff at these lines: `around` more on each side, and at most `most` in all.
pub fn lines_around(
    diff: &FileDiff,
    (side, lines): (Side, &Range<usize>),
    around: usize,
    most: usize,
) -> Option<(Block, Vec<DiffLine>)> {
    let overlaps =
        |block: &Block| block.on(side).start < lines.end && lines.start < block.on(side).end;
    let block = diff.blocks().into_iter().find(overlaps)?;
    let all = block.lines(&diff.hunks, false);
    let is_selected = |line: &DiffLine| line.on(side).is_some_and(|number| lines.contains(&number));
    let start = all.iter().position(is_selected)?.saturating_sub(around);
    let end = all.len().min(all.iter().rposition(is_selected)? + 1 + around).min(start + most);
    let range = |side: Side| {
        let past = |end: usize| {
            block.on(side).start + all[..end].iter().filter_map(|line| line.on(side)).count()
        };
        past(start)..past(end)
    };
    let shown = Block { old: range(Side::Old), new: range(Side::New), hunks: block.hunks.clone() };
    Some((shown, all[start..end].to_vec()))
}
