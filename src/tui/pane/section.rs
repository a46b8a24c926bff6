//! One file's rows, wrapped to the screen's width.

use std::ops::Range;
use std::sync::Arc;

use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::hunks::{HunkLooks, SectionHunks};
use crate::document::{
    self, Document, DocumentFile, ExhibitFile, PlacedThread, Remark, Row, RowOptions, ShownHunks,
    View,
};
use crate::model::{Label, Side};
use crate::text::blocks::{self, DiffLine};
use crate::text::hidden_whitespace::WithoutWhitespace;
use crate::text::moves::Moves;
use crate::text::patch::FileDiff;
use crate::tui::glyphs::{hanging_indent, prose, wrap};
use crate::tui::theme::Theme;
use crate::tui::{syntax, threads};

/// Wider boxes are hard to read.
pub const WIDEST_BOX: usize = 100;
/// A narrower side has no room for boxes of its own.
const NARROWEST_BOX: usize = 60;

/// The part of a line that one row shows.
#[derive(Clone)]
pub struct Piece {
    pub line: usize,
    pub bytes: Range<usize>,
    /// The columns before it.
    pub indent: usize,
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

    /// Whether it only goes on with the lines or the thread of the row above.
    pub fn is_continuation(&self) -> bool {
        if let Self::Thread { part, .. } = self {
            return *part > 0;
        }
        let mut pieces = [Side::Old, Side::New].into_iter().filter_map(|side| self.piece(side));
        matches!(self, Self::Code { .. }) && pieces.all(|piece| piece.bytes.start > 0)
    }

    pub fn line(&self) -> Option<DiffLine> {
        let Self::Code { old, new, is_changed } = self else { return None };
        let [old, new] = [old, new].map(|piece| piece.as_ref().map(|piece| piece.line));
        Some(DiffLine { old, new, is_changed: *is_changed })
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

/// All that rows depend on besides what they show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub theme: Theme,
    pub width: usize,
    pub is_split: bool,
    pub hides_whitespace: bool,
}

/// How a file is to be laid out.
pub struct SectionPlan<'p> {
    pub document: &'p Document,
    pub file: &'p DocumentFile,
    pub shape: Shape,
    /// Only its threads are shown, with their lines.
    pub is_folded: bool,
    /// More lines of the new side to show.
    pub expanded: Vec<Range<usize>>,
    pub hunks: &'p HunkLooks,
}

#[derive(Default)]
pub struct Section {
    /// None if the file has no content, or was not read because it is folded.
    pub diff: Option<Arc<FileDiff>>,
    /// The header, and then the rest.
    pub rows: Vec<ScreenRow>,
    pub is_split: bool,
    /// The width of a line number.
    pub digits: usize,
    pub commented: Vec<(Side, Range<usize>)>,
    /// The [`syntax::edition`] of the old text and of the new, or 0 for a blob as it is.
    pub editions: [u64; 2],
    pub hunks: SectionHunks,
}

impl Section {
    pub fn new(plan: &SectionPlan<'_>, diff: crate::error::Result<Option<Arc<FileDiff>>>) -> Self {
        let failure = diff.as_ref().err().map(ToString::to_string);
        let (whole, shape, document) = (diff.unwrap_or(None), &plan.shape, plan.document);
        let (mut section, left) = Self::headed(shape, whole.clone());
        let diff = section.diff.clone();
        if let Some(whole) = &whole {
            section.hunks = plan.hunks.of(document, plan.file, whole, left.as_ref());
        }
        let notes = document.notes(plan.file, if plan.is_folded { None } else { diff.as_deref() });
        let is_message = plan.file.change.path.is_root() && document.commit().is_some();
        for note in failure.map_or(notes, |cause| vec![cause]) {
            section.remark(shape, &note, if is_message { Style::new() } else { shape.theme.faint });
        }
        let claims = document.claims_in(whole.as_deref());
        let claims = left.map(|left| left.kept(&claims)).unwrap_or(claims);
        if let Some(whole) = diff.as_ref().and_then(|diff| claims.get(diff.hunks.len())) {
            section.label(shape, "▴", &Remark::on_claim(whole));
        }
        let threads = document.placed_threads(plan.file, diff.as_deref());
        section.commented = threads.iter().filter_map(PlacedThread::exact_lines).cloned().collect();
        let options = RowOptions {
            claims: &claims,
            remarks: &[],
            hunks: match document.view {
                _ if plan.is_folded => ShownHunks::AtThreads,
                View::Unclaimed => ShownHunks::Unclaimed,
                _ => ShownHunks::All,
            },
            expanded: &plan.expanded,
            is_split: section.is_split,
            fills_short_gaps: true,
        };
        let rows = document::rows(diff.as_deref(), &threads, &options);
        for row in document::with_moves(rows, &section.hunks.moves, &plan.file.change.path) {
            match row {
                Row::Thread(thread) => section.thread(plan, thread),
                row => section.push(shape, row),
            }
        }
        section
    }

    /// A file on a card.
    pub fn of_exhibit(shape: &Shape, file: ExhibitFile) -> Self {
        let ExhibitFile { diff, notes, remarks, commented } = file;
        let (mut section, left) = Self::headed(shape, Some(diff.clone()));
        section.hunks.moves = Moves::within(&diff);
        let remarks = left.map(|left| left.kept(&remarks)).unwrap_or(remarks);
        let diff = section.diff.clone().unwrap_or(diff);
        section.editions = [diff.old_text(), diff.new_text()].map(syntax::edition);
        for note in notes {
            section.remark(shape, &note, shape.theme.faint);
        }
        if let Some(whole) = remarks.get(diff.hunks.len()) {
            section.label(shape, "▴", whole);
        }
        let options = RowOptions {
            remarks: &remarks,
            expanded: &Vec::from_iter(commented.iter().map(blocks::with_context)),
            is_split: section.is_split,
            fills_short_gaps: true,
            ..RowOptions::default()
        };
        for row in document::rows(Some(&diff), &[], &options) {
            section.push(shape, row);
        }
        // The last gap leads to nothing, and a card cannot expand it.
        section.rows.pop_if(|row| row.is_gap());
        section.commented.extend(commented.map(|lines| (Side::New, lines)));
        section
    }

    /// Rows that belong to no file, and so have no header.
    pub fn of_text(rows: impl IntoIterator<Item = Line<'static>>) -> Self {
        let rows = rows.into_iter().map(Box::new).map(ScreenRow::Remark).collect();
        Self { rows, ..Self::default() }
    }

    /// Which hunk a row is in.
    pub fn hunk_at(&self, row: usize) -> Option<usize> {
        document::hunk_with(&self.diff.as_ref()?.hunks, self.rows[row].line()?)
    }

    /// Also returns what is left of the diff, if whitespace is hidden.
    fn headed(shape: &Shape, mut diff: Option<Arc<FileDiff>>) -> (Self, Option<WithoutWhitespace>) {
        let left =
            if shape.hides_whitespace { diff.as_deref().map(WithoutWhitespace::of) } else { None };
        if let Some(left) = &left {
            diff = Some(Arc::new(left.diff.clone()));
        }
        let length = |diff: &FileDiff| diff.old_text().len().max(diff.new_text().len());
        let has_two_sides =
            |diff: &FileDiff| diff.old.is_some() && diff.new.is_some() && !diff.hunks.is_empty();
        let mut section = Self {
            rows: vec![ScreenRow::Header],
            is_split: shape.is_split && diff.as_deref().is_some_and(has_two_sides),
            digits: diff.as_deref().map_or(0, length).to_string().len().max(3),
            diff,
            ..Self::default()
        };
        if let Some(text) = left.as_ref().and_then(|it| document::hidden_whitespace_text(it.hidden))
        {
            section.remark(shape, &text, shape.theme.faint);
        }
        (section, left)
    }

    fn push(&mut self, shape: &Shape, row: Row<'_>) {
        match (row, self.diff.clone()) {
            (Row::Gap(lines), _) => self.rows.push(ScreenRow::Gap(lines)),
            (Row::Remark(remark), _) => self.label(shape, "▾", &remark),
            (Row::Line(line), Some(diff)) => self.code(shape, &diff, line),
            _ => {}
        }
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

    /// The sign points at what the remark is about: the hunk below, or the file above.
    fn label(&mut self, shape: &Shape, sign: &str, Remark { text, tone }: &Remark) {
        if !text.is_empty() {
            self.remark(shape, &format!("{sign} {text}"), shape.theme.tone(*tone));
        }
    }

    fn remark(&mut self, shape: &Shape, text: &str, style: Style) {
        let mut rows = prose(text, shape.width.saturating_sub(self.indent(shape.width) + 1));
        if rows.is_empty() {
            rows.push(String::new());
        }
        let remark = |row| ScreenRow::Remark(Box::new(Span::styled(row, style).into()));
        self.rows.extend(rows.into_iter().map(remark));
    }

    fn thread(&mut self, plan: &SectionPlan<'_>, placed: &PlacedThread<'_>) {
        let Shape { theme, width, .. } = &plan.shape;
        let columns = self.box_columns(*width, placed.below.as_ref().map(|(side, _)| *side));
        let (label, column) = (placed.label, columns.start);
        let lines = placed.exact_lines().map(|(_, lines)| lines);
        let now = plan.document.workspace.context().now();
        let rows = threads::boxed(placed.located, lines, columns.len(), now, theme);
        for (part, text) in rows.into_iter().map(Box::new).enumerate() {
            self.rows.push(ScreenRow::Thread { label, part, column, text });
        }
    }

    /// The rows of an old line, a new one or both.
    fn code(&mut self, shape: &Shape, diff: &FileDiff, line: DiffLine) {
        let room = (shape.width / if self.is_split { 2 } else { 1 }).saturating_sub(self.gutter());
        let pieces = |side: Side| {
            let rows = move |line| {
                let content = diff.text(side).content(line);
                let hanging = hanging_indent(content, room);
                wrap(content, room, hanging).map(move |bytes| Piece {
                    line,
                    indent: if bytes.start > 0 { hanging } else { 0 },
                    bytes,
                })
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
