//! One file as rows of the screen: its hunks with their context, its threads, and the gaps between.

use std::ops::Range;
use std::sync::Arc;

use ratatui::text::{Line, Span};

use crate::model::{Label, Mode, Side};
use crate::review::Shown;
use crate::review::screen::{Scope, Sheet, SheetFile};
use crate::text::Text;
use crate::text::blocks::CONTEXT;
use crate::text::diff::{self, Hunk};
use crate::text::patch::FileDiff;
use crate::tui::glyphs::{prose, wrap};
use crate::tui::theme::Theme;
use crate::tui::threads;

/// Wider boxes are hard to read.
pub(in crate::tui) const WIDEST_BOX: usize = 100;
/// A narrower side has no room for boxes of its own.
const NARROWEST_BOX: usize = 60;

/// The part of a line that one row shows.
#[derive(Debug, Clone)]
pub(in crate::tui) struct Piece {
    pub line: usize,
    pub bytes: Range<usize>,
}

pub(in crate::tui) enum Row {
    Header,
    /// Lines of the new side that are not shown.
    Gap(Range<usize>),
    Code {
        old: Option<Piece>,
        new: Option<Piece>,
        is_changed: bool,
    },
    Thread {
        label: Label,
        part: usize,
        column: usize,
        text: Box<Line<'static>>,
    },
    Remark(Box<Line<'static>>),
}

impl Row {
    pub fn piece(&self, side: Side) -> Option<&Piece> {
        match self {
            Self::Code { old, new, .. } => if side == Side::Old { old } else { new }.as_ref(),
            _ => None,
        }
    }

    /// Whether it only goes on with the lines of the row above.
    pub fn is_continuation(&self) -> bool {
        let mut pieces = [Side::Old, Side::New].into_iter().filter_map(|side| self.piece(side));
        matches!(self, Self::Code { .. }) && pieces.all(|piece| piece.bytes.start > 0)
    }

    pub fn is_changed(&self) -> bool {
        matches!(self, Self::Code { is_changed: true, .. })
    }

    pub fn label(&self) -> Option<Label> {
        if let Self::Thread { label, .. } = self { Some(*label) } else { None }
    }
}

/// How a file is to be laid out.
pub(super) struct Plan<'p> {
    pub sheet: &'p Sheet,
    pub file: &'p SheetFile,
    pub theme: &'p Theme,
    pub width: usize,
    pub is_split: bool,
    /// Only its threads are shown, with their lines.
    pub is_folded: bool,
    /// More lines of the new side to show.
    pub expanded: Vec<Range<usize>>,
}

pub(in crate::tui) struct Section {
    /// None if the file has no content, or was not read because it is folded.
    pub diff: Option<Arc<FileDiff>>,
    /// The header, and then the rest.
    pub rows: Vec<Row>,
    pub is_split: bool,
    /// The width of a line number.
    pub digits: usize,
    pub commented: Vec<(Side, Range<usize>)>,
}

/// A thread, and the lines that it stands below.
struct Placed<'s> {
    shown: &'s Shown,
    side: Side,
    lines: Range<usize>,
    /// Otherwise it is outdated, and they are what replaced its text.
    is_on_them: bool,
}

impl<'s> Placed<'s> {
    fn find(shown: &'s Shown, diff: &FileDiff, sheet: &Sheet) -> Option<Self> {
        if let Some(lines) = shown.lines_in(diff) {
            return Some(Self {
                shown,
                side: shown.thread.opening().side,
                lines,
                is_on_them: true,
            });
        }
        // Among unclaimed changes, a thread must not bring its own change back into view.
        let lines =
            (sheet.scope != Scope::Unclaimed).then(|| sheet.replacement(shown, diff.new_text()))?;
        let lines = lines.filter(|lines| lines.end > 0 && !diff.is_binary())?;
        Some(Self { shown, side: Side::New, lines, is_on_them: false })
    }
}

pub(in crate::tui) fn text_of(diff: &FileDiff, side: Side) -> &Text {
    if side == Side::Old { diff.old_text() } else { diff.new_text() }
}

impl Section {
    pub(super) fn new(plan: &Plan<'_>, diff: crate::error::Result<Option<Arc<FileDiff>>>) -> Self {
        let failure = diff.as_ref().err().map(ToString::to_string);
        let diff = diff.unwrap_or(None);
        let longest =
            diff.as_ref().map_or(0, |diff| diff.old_text().len().max(diff.new_text().len()));
        let has_two_sides =
            |diff: &FileDiff| diff.old.is_some() && diff.new.is_some() && !diff.hunks.is_empty();
        let mut section = Self {
            rows: vec![Row::Header],
            is_split: plan.is_split && diff.as_deref().is_some_and(has_two_sides),
            digits: longest.to_string().len().max(3),
            commented: Vec::new(),
            diff: diff.clone(),
        };
        for remark in failure.map_or_else(|| remarks(plan, diff.as_deref()), |cause| vec![cause]) {
            section.remark(plan, &remark);
        }
        let mut placed: Vec<Placed<'_>> = Vec::new();
        for shown in plan.file.threads.iter().map(|&position| &plan.sheet.threads[position]) {
            match diff.as_ref().and_then(|diff| Placed::find(shown, diff, plan.sheet)) {
                Some(found) => placed.push(found),
                None => section.thread(plan, shown, None),
            }
        }
        placed.sort_by_key(|thread| thread.lines.end);
        let exact = placed.iter().filter(|thread| thread.is_on_them);
        section.commented = exact.map(|thread| (thread.side, thread.lines.clone())).collect();
        if let Some(diff) = diff.filter(|diff| !diff.is_binary()) {
            section.lay_out(plan, &diff, &placed);
        }
        section
    }

    /// The columns before the code: the cursor, line numbers, a thread's mark and a sign.
    pub fn gutter(&self) -> usize {
        if self.is_split { self.digits + 4 } else { 2 * self.digits + 5 }
    }

    /// Where threads and remarks start.
    pub fn indent(&self, width: usize) -> usize {
        if width >= 70 && self.diff.is_some() { self.gutter() - 2 } else { 2 }
    }

    /// The columns of a box about this side, or about no lines.
    pub fn box_columns(&self, width: usize, side: Option<Side>) -> Range<usize> {
        let half = if self.is_split && width >= 2 * NARROWEST_BOX { width / 2 } else { 0 };
        let start = self.indent(width) + if side == Some(Side::New) { half } else { 0 };
        let end = if side == Some(Side::Old) && half > 0 { half } else { width };
        start..end.saturating_sub(1).min(start + WIDEST_BOX)
    }

    fn remark(&mut self, plan: &Plan<'_>, text: &str) {
        let rows = prose(text, plan.width.saturating_sub(self.indent(plan.width) + 1));
        let remark = |row| Row::Remark(Box::new(Span::styled(row, plan.theme.faint).into()));
        self.rows.extend(rows.into_iter().map(remark));
    }

    fn thread(&mut self, plan: &Plan<'_>, shown: &Shown, placed: Option<&Placed<'_>>) {
        let columns = self.box_columns(plan.width, placed.map(|placed| placed.side));
        let (column, width) = (columns.start, columns.len());
        let lines = placed.filter(|placed| placed.is_on_them).map(|placed| &placed.lines);
        let (label, now) = (shown.thread.label, plan.sheet.review().context().now());
        let rows = threads::boxed(shown, lines, width, now, plan.theme).into_iter().enumerate();
        self.rows.extend(rows.map(|(part, text)| Row::Thread {
            label,
            part,
            column,
            text: Box::new(text),
        }));
    }

    fn lay_out(&mut self, plan: &Plan<'_>, diff: &FileDiff, placed: &[Placed<'_>]) {
        let length = diff.new_text().len();
        let mut hunks = diff.hunks.iter().peekable();
        let mut new = 0;
        let shown = shown_lines(plan, diff, placed);
        for lines in &shown {
            while hunks.next_if(|hunk| hunk.new.end < lines.start).is_some() {}
            self.rows.extend((new < lines.start).then_some(Row::Gap(new..lines.start)));
            new = lines.start;
            let mut old = match hunks.peek() {
                Some(next) => next.old.start - (next.new.start - new),
                None => diff.old_text().len() - (length - new),
            };
            loop {
                let hunk = hunks.next_if(|hunk| hunk.new.start <= lines.end);
                for line in new..hunk.map_or(lines.end, |hunk| hunk.new.start) {
                    self.code(plan, diff, [Some(old + line - new), Some(line)], false, placed);
                }
                let Some(hunk) = hunk else { break };
                self.hunk(plan, diff, hunk, placed);
                (old, new) = (hunk.old.end, hunk.new.end);
            }
            new = lines.end;
        }
        if new < length && !(shown.is_empty() && plan.is_folded) {
            self.rows.push(Row::Gap(new..length));
        }
    }

    fn hunk(&mut self, plan: &Plan<'_>, diff: &FileDiff, hunk: &Hunk, placed: &[Placed<'_>]) {
        let answers = plan.sheet.claims.answered_by(diff, hunk);
        if !answers.is_empty() {
            let labels: Vec<String> = answers.iter().map(Label::to_string).collect();
            self.remark(plan, &format!("▾ answers {}", labels.join(", ")));
        }
        if self.is_split {
            for offset in 0..hunk.old.len().max(hunk.new.len()) {
                let lines = [&hunk.old, &hunk.new].map(|lines| lines.clone().nth(offset));
                self.code(plan, diff, lines, true, placed);
            }
        } else {
            hunk.old
                .clone()
                .for_each(|line| self.code(plan, diff, [Some(line), None], true, placed));
            hunk.new
                .clone()
                .for_each(|line| self.code(plan, diff, [None, Some(line)], true, placed));
        }
    }

    /// The rows of an old line, a new one or both, and of the threads that end there.
    fn code(
        &mut self,
        plan: &Plan<'_>,
        diff: &FileDiff,
        [old, new]: [Option<usize>; 2],
        is_changed: bool,
        placed: &[Placed<'_>],
    ) {
        let room = (plan.width / if self.is_split { 2 } else { 1 }).saturating_sub(self.gutter());
        let pieces = |side: Side, line: Option<usize>| {
            let rows = |line| {
                wrap(text_of(diff, side).content(line), room)
                    .map(move |bytes| Piece { line, bytes })
            };
            line.map(rows).into_iter().flatten()
        };
        let (mut olds, mut news) = (pieces(Side::Old, old), pieces(Side::New, new));
        while let (old, new) = (olds.next(), news.next())
            && (old.is_some() || new.is_some())
        {
            self.rows.push(Row::Code { old, new, is_changed });
        }
        for (side, line) in [(Side::Old, old), (Side::New, new)] {
            let Some(line) = line else { continue };
            let first = placed.partition_point(|thread| thread.lines.end <= line);
            let here = placed[first..].iter().take_while(|thread| thread.lines.end == line + 1);
            for thread in here.filter(|thread| thread.side == side) {
                self.thread(plan, thread.shown, Some(thread));
            }
        }
    }
}

/// The lines of the new side to show, in order and apart. Every hunk is wholly in or wholly out.
fn shown_lines(plan: &Plan<'_>, diff: &FileDiff, placed: &[Placed<'_>]) -> Vec<Range<usize>> {
    let length = diff.new_text().len();
    let is_wanted = |hunk: &&Hunk| {
        let is_claimed = || !plan.sheet.claims.answered_by(diff, hunk).is_empty();
        !(plan.is_folded || plan.sheet.scope == Scope::Unclaimed && is_claimed())
    };
    let hunks = diff.hunks.iter().filter(is_wanted).map(|hunk| hunk.new.clone());
    let threads = placed.iter().map(|Placed { side, lines, .. }| match side {
        Side::Old => diff::follow(&diff.hunks, lines.clone()),
        Side::New => lines.clone(),
    });
    let with_context =
        |lines: Range<usize>| lines.start.saturating_sub(CONTEXT)..lines.end + CONTEXT;
    let whole_hunks = |lines: Range<usize>| {
        // One hidden line would take as much room as the gap that stands for it.
        let start = if lines.start == 1 { 0 } else { lines.start.min(length) };
        let end = if lines.end + 1 >= length { length } else { lines.end };
        let first = diff.hunks.partition_point(|hunk| hunk.new.end < start);
        let past = diff.hunks.partition_point(|hunk| hunk.new.start <= end);
        match &diff.hunks[first..past] {
            [] => start..end,
            touched => start.min(touched[0].new.start)..end.max(touched[touched.len() - 1].new.end),
        }
    };
    let wanted = hunks.chain(threads).map(with_context).chain(plan.expanded.iter().cloned());
    let mut shown: Vec<Range<usize>> = wanted.map(whole_hunks).collect();
    shown.sort_by_key(|lines| lines.start);
    shown.dedup_by(|later, earlier| {
        let meets = later.start <= earlier.end + 1;
        if meets {
            earlier.end = earlier.end.max(later.end);
        }
        meets
    });
    shown
}

/// What the lines of a diff cannot say.
fn remarks(plan: &Plan<'_>, diff: Option<&FileDiff>) -> Vec<String> {
    let (sheet, change) = (plan.sheet, &plan.file.change);
    if change.path.is_root() {
        let nothing = match sheet.scope {
            Scope::Source => "The two sides are the same.",
            Scope::Whole => "Nothing has changed. Edits appear here as they are made.",
            Scope::SinceReview => "Nothing has changed since your review.",
            Scope::Unclaimed => "Nothing has changed that no thread asked for.",
        };
        let is_empty = sheet.files.iter().all(|file| file.review.is_none());
        let left_out = sheet.left_out.iter().map(|item| {
            format!("Left out of snapshots: {} ({})", item.path, item.reason.explain())
        });
        return is_empty.then(|| nothing.to_owned()).into_iter().chain(left_out).collect();
    }
    let mut remarks = Vec::new();
    if let (Some(old), Some(new)) = (change.old, change.new)
        && old.mode != new.mode
        && !plan.is_folded
    {
        remarks.push(format!("Mode {} → {}", old.mode.octal(), new.mode.octal()));
    }
    let Some(diff) = diff.filter(|_| !plan.is_folded) else { return remarks };
    let sides = || diff.old.iter().chain(&diff.new);
    remarks.extend(
        if sides().any(|side| side.text.is_none()) {
            Some("Too large to compare.")
        } else if diff.is_binary() {
            Some("A binary file.")
        } else if sides().any(|side| side.entry.mode == Mode::Symlink) {
            Some("A symbolic link.")
        } else {
            (diff.old_text().is_empty() && diff.new_text().is_empty()).then_some("An empty file.")
        }
        .map(str::to_owned),
    );
    remarks
}
