//! One file's rows, wrapped to the screen's width.

use std::ops::Range;
use std::sync::Arc;

use ratatui::text::{Line, Span};

use crate::document::{
    self, Document, DocumentFile, PlacedThread, Row, RowOptions, ShownHunks, View,
};
use crate::model::{Label, Side};
use crate::text::blocks::DiffLine;
use crate::text::patch::FileDiff;
use crate::tui::glyphs::{prose, wrap};
use crate::tui::theme::Theme;
use crate::tui::threads;

/// Wider boxes are hard to read.
pub const WIDEST_BOX: usize = 100;
/// A narrower side has no room for boxes of its own.
const NARROWEST_BOX: usize = 60;

/// The part of a line that one row shows.
#[derive(Clone)]
pub struct Piece {
    pub line: usize,
    pub bytes: Range<usize>,
}

pub enum ScreenRow {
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

impl ScreenRow {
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

    pub fn is_gap(&self) -> bool {
        matches!(self, Self::Gap(_))
    }

    pub fn is_changed(&self) -> bool {
        matches!(self, Self::Code { is_changed: true, .. })
    }

    pub fn label(&self) -> Option<Label> {
        if let Self::Thread { label, .. } = self { Some(*label) } else { None }
    }
}

/// How a file is to be laid out.
pub struct SectionPlan<'p> {
    pub document: &'p Document,
    pub file: &'p DocumentFile,
    pub theme: &'p Theme,
    pub width: usize,
    pub is_split: bool,
    /// Only its threads are shown, with their lines.
    pub is_folded: bool,
    /// More lines of the new side to show.
    pub expanded: Vec<Range<usize>>,
}

pub struct Section {
    /// None if the file has no content, or was not read because it is folded.
    pub diff: Option<Arc<FileDiff>>,
    /// The header, and then the rest.
    pub rows: Vec<ScreenRow>,
    pub is_split: bool,
    /// The width of a line number.
    pub digits: usize,
    pub commented: Vec<(Side, Range<usize>)>,
}

impl Section {
    pub fn new(plan: &SectionPlan<'_>, diff: crate::error::Result<Option<Arc<FileDiff>>>) -> Self {
        let failure = diff.as_ref().err().map(ToString::to_string);
        let diff = diff.unwrap_or(None);
        let length = |diff: &FileDiff| diff.old_text().len().max(diff.new_text().len());
        let has_two_sides =
            |diff: &FileDiff| diff.old.is_some() && diff.new.is_some() && !diff.hunks.is_empty();
        let mut section = Self {
            rows: vec![ScreenRow::Header],
            is_split: plan.is_split && diff.as_deref().is_some_and(has_two_sides),
            digits: diff.as_deref().map_or(0, length).to_string().len().max(3),
            commented: Vec::new(),
            diff: diff.clone(),
        };
        let document = plan.document;
        let notes = document.notes(plan.file, if plan.is_folded { None } else { diff.as_deref() });
        for note in failure.map_or(notes, |cause| vec![cause]) {
            section.remark(plan, &note);
        }
        let threads = document.placed_threads(plan.file, diff.as_deref());
        section.commented = threads.iter().filter_map(PlacedThread::exact_lines).cloned().collect();
        let options = RowOptions {
            claims: &document.claims_in(diff.as_deref()),
            hunks: match document.view {
                _ if plan.is_folded => ShownHunks::AtThreads,
                View::Unclaimed => ShownHunks::Unclaimed,
                _ => ShownHunks::All,
            },
            expanded: &plan.expanded,
            is_split: section.is_split,
            fills_short_gaps: true,
        };
        for row in document::rows(diff.as_deref(), &threads, &options) {
            match (row, &diff) {
                (Row::Gap(lines), _) => section.rows.push(ScreenRow::Gap(lines)),
                (Row::Claim(claim), _) if !claim.is_unclaimed() => {
                    section.remark(plan, &format!("▾ answers {}", document::claim_text(&claim)))
                }
                (Row::Thread(thread), _) => section.thread(plan, thread),
                (Row::Line(line), Some(diff)) => section.code(plan, diff, line),
                _ => {}
            }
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

    fn remark(&mut self, plan: &SectionPlan<'_>, text: &str) {
        let rows = prose(text, plan.width.saturating_sub(self.indent(plan.width) + 1));
        let remark = |row| ScreenRow::Remark(Box::new(Span::styled(row, plan.theme.faint).into()));
        self.rows.extend(rows.into_iter().map(remark));
    }

    fn thread(&mut self, plan: &SectionPlan<'_>, placed: &PlacedThread<'_>) {
        let columns = self.box_columns(plan.width, placed.below.as_ref().map(|(side, _)| *side));
        let (label, column) = (placed.label, columns.start);
        let lines = placed.exact_lines().map(|(_, lines)| lines);
        let now = plan.document.workspace.context().now();
        let rows = threads::boxed(placed.located, lines, columns.len(), now, plan.theme);
        for (part, text) in rows.into_iter().map(Box::new).enumerate() {
            self.rows.push(ScreenRow::Thread { label, part, column, text });
        }
    }

    /// The rows of an old line, a new one or both.
    fn code(&mut self, plan: &SectionPlan<'_>, diff: &FileDiff, line: DiffLine) {
        let room = (plan.width / if self.is_split { 2 } else { 1 }).saturating_sub(self.gutter());
        let pieces = |side: Side| {
            let rows = move |line| {
                wrap(diff.text(side).content(line), room).map(move |bytes| Piece { line, bytes })
            };
            line.on(side).into_iter().flat_map(rows)
        };
        let (mut olds, mut news) = (pieces(Side::Old), pieces(Side::New));
        while let (old, new) = (olds.next(), news.next())
            && (old.is_some() || new.is_some())
        {
            self.rows.push(ScreenRow::Code { old, new, is_changed: line.is_changed });
        }
    }
}
