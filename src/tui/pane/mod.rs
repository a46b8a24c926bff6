//! The continuous diff. A file is laid out when it is first looked at, so a place in the whole is
//! a file and a row in it, and nothing ever counts all the rows.

mod bookmark;
pub mod hunks;
mod motion;
pub mod section;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use self::hunks::HunkLooks;
use self::section::{ScreenRow, Section, SectionPlan, Shape};
use super::theme::Theme;
use crate::analysis::ReviewState;
use crate::document::{DiffCache, Document, DocumentFile};
use crate::model::{Entry, Label, RepoPath, Side};
use crate::ops::DisplayedLines;
use crate::text::{Text, diff};

const MOST_SECTIONS_KEPT: usize = 200;
/// How many lines a gap gives up at each of its ends.
const EXPANSION: usize = 15;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowPosition {
    pub file: usize,
    pub row: usize,
}

/// The lines of a file that were asked for.
enum Expanded {
    Everything,
    /// With the text in which they are counted.
    Lines(Arc<Text>, Vec<Range<usize>>),
}

pub struct DiffPane {
    pub document: Arc<Document>,
    pub theme: Theme,
    pub cursor: RowPosition,
    /// The first row on screen.
    pub top: RowPosition,
    /// The other end of the selection, in the cursor's file.
    pub selected_from: Option<RowPosition>,
    /// The side that the cursor is on, where a row has two.
    pub side: Side,
    pub width: usize,
    pub height: usize,
    pub is_split: bool,
    pub hides_whitespace: bool,
    pub hunks: HunkLooks,
    /// The mouse placed the cursor, so the rows must not slide away from under it.
    pub is_pointed_at: bool,
    /// Ticks that the document does not show, each with the content that it is for.
    ticks: HashMap<RepoPath, (Option<Entry>, ReviewState)>,
    /// Folds by hand. Each lasts until its file's tick changes.
    folds: HashMap<RepoPath, (Option<ReviewState>, bool)>,
    expanded: HashMap<RepoPath, Expanded>,
    pub diffs: Arc<DiffCache>,
    /// Goes up whenever rows may have moved.
    pub layouts: u64,
    sections: RefCell<HashMap<usize, Rc<Section>>>,
}

impl DiffPane {
    pub fn new(document: Arc<Document>, theme: Theme) -> Self {
        Self {
            document,
            theme,
            cursor: RowPosition::default(),
            top: RowPosition::default(),
            selected_from: None,
            side: Side::New,
            width: 0,
            height: 1,
            is_split: false,
            hides_whitespace: false,
            hunks: HunkLooks::default(),
            is_pointed_at: false,
            ticks: HashMap::default(),
            folds: HashMap::default(),
            expanded: HashMap::default(),
            diffs: Arc::default(),
            layouts: 0,
            sections: RefCell::default(),
        }
    }

    pub fn section(&self, position: usize) -> Rc<Section> {
        let mut sections = self.sections.borrow_mut();
        if sections.len() > MOST_SECTIONS_KEPT {
            let is_near =
                |file: usize| (self.top.file..self.top.file + self.height).contains(&file);
            sections.retain(|&file, _| is_near(file) || file == self.cursor.file);
        }
        let lay_out = || Rc::new(self.lay_out(position, self.is_folded(position)));
        sections.entry(position).or_insert_with(lay_out).clone()
    }

    pub fn lay_out(&self, position: usize, is_folded: bool) -> Section {
        let file = &self.document.files[position];
        let diff = if is_folded && file.threads.is_empty() {
            Ok(None)
        } else {
            self.diffs.of(&self.document, file)
        };
        let expanded = match &diff {
            Ok(Some(diff)) if !is_folded => self.expanded_in(&file.change.path, diff.new_text()),
            _ => Vec::new(),
        };
        let Self { ref document, theme, width, is_split, hides_whitespace, .. } = *self;
        let shape = Shape { theme, width, is_split, hides_whitespace };
        let plan = SectionPlan { document, file, shape, is_folded, expanded, hunks: &self.hunks };
        Section::new(&plan, diff)
    }

    fn expanded_in(&self, path: &RepoPath, text: &Text) -> Vec<Range<usize>> {
        match self.expanded.get(path) {
            None => Vec::new(),
            Some(Expanded::Everything) => std::iter::once(0..text.len()).collect(),
            Some(Expanded::Lines(counted_in, ranges)) => {
                let hunks = diff::content_hunks(counted_in, text);
                ranges.iter().map(|lines| diff::follow(&hunks, lines.clone())).collect()
            }
        }
    }

    pub fn file(&self) -> &DocumentFile {
        &self.document.files[self.cursor.file]
    }

    /// The thread under the cursor.
    pub fn label(&self) -> Option<Label> {
        self.section(self.cursor.file).rows[self.cursor.row].label()
    }

    pub fn review_state(&self, position: usize) -> Option<ReviewState> {
        let file = &self.document.files[position];
        file.review.map(|state| match self.ticks.get(&file.change.path) {
            Some((content, ticked)) if *content == file.change.new => *ticked,
            _ => state,
        })
    }

    /// How many of these files are reviewed, and how many could be.
    pub fn progress(&self, files: Range<usize>) -> (usize, usize) {
        let (mut reviewed, mut all) = (0, 0);
        for state in files.filter_map(|file| self.review_state(file)) {
            reviewed += usize::from(state == ReviewState::Reviewed);
            all += 1;
        }
        (reviewed, all)
    }

    /// Shows ticks before they are written.
    pub fn tick(&mut self, files: &[usize], state: ReviewState) {
        self.rearrange(|pane| {
            for change in files.iter().map(|&file| &pane.document.files[file].change) {
                pane.ticks.insert(change.path.clone(), (change.new, state));
                pane.folds.remove(&change.path);
                pane.hunks.ticks.remove(&change.path);
            }
        });
    }

    pub fn is_folded(&self, position: usize) -> bool {
        let (file, state) = (&self.document.files[position], self.review_state(position));
        match self.folds.get(&file.change.path) {
            Some(&(then, is_folded)) if then == state => is_folded,
            _ => file.is_generated || state == Some(ReviewState::Reviewed),
        }
    }

    pub fn fold(&mut self, position: usize, is_folded: bool) {
        let path = self.document.files[position].change.path.clone();
        let state = self.review_state(position);
        self.rearrange(|pane| _ = pane.folds.insert(path, (state, is_folded)));
    }

    /// Whether the changed lines of a folded file have something.
    pub fn hides(&self, position: usize, has: impl Fn(&[u8]) -> bool) -> bool {
        if !self.is_folded(position) {
            return false;
        }
        let file = &self.document.files[position];
        let Ok(Some(diff)) = self.diffs.of(&self.document, file) else { return false };
        let (old, new) = (diff.old_text(), diff.new_text());
        diff.hunks.iter().any(|it| has(old.slice(it.old.clone())) || has(new.slice(it.new.clone())))
    }

    /// Shows more lines of a file's new side. It is laid out again when it is next wanted.
    fn reveal(&mut self, position: usize, lines: impl IntoIterator<Item = Range<usize>>) {
        let path = self.document.files[position].change.path.clone();
        let diff = self.section(position).diff.clone();
        let Some(text) = diff.and_then(|diff| diff.new.as_ref()?.text.clone()) else { return };
        let mut ranges = self.expanded_in(&path, &text);
        ranges.extend(lines);
        self.expanded.insert(path, Expanded::Lines(text, ranges));
        self.sections.get_mut().remove(&position);
        self.layouts += 1;
    }

    /// Opens the gap under the cursor from each end that has code beside it.
    pub fn expand(&mut self, gap: Range<usize>) {
        let RowPosition { file, row } = self.cursor;
        if self.is_folded(file) {
            return self.fold(file, false);
        }
        let is_last = row + 1 == self.section(file).rows.len();
        let ends = [
            (gap.start > 0 || is_last).then(|| gap.start..gap.end.min(gap.start + EXPANSION)),
            (!is_last).then(|| gap.end.saturating_sub(EXPANSION).max(gap.start)..gap.end),
        ];
        self.selected_from = None;
        self.reveal(file, ends.into_iter().flatten());
        // The cursor stays on what is left of the gap, so that the key can be pressed again.
        let is_rest =
            |row: &ScreenRow| matches!(row, ScreenRow::Gap(rest) if gap.contains(&rest.start));
        let rows = &self.section(file).rows;
        self.cursor.row = rows.iter().position(is_rest).unwrap_or(row.min(rows.len() - 1));
    }

    pub fn shows_whole_file(&self) -> bool {
        let file = self.cursor.file;
        !self.section(file).rows.iter().any(ScreenRow::is_gap) && !self.is_folded(file)
    }

    /// Shows every line of the cursor's file, or only its hunks again.
    pub fn show_whole_file(&mut self, is_whole: bool) {
        let path = self.file().change.path.clone();
        self.fold(self.cursor.file, false);
        self.rearrange(|pane| {
            if is_whole {
                pane.expanded.insert(path, Expanded::Everything);
            } else {
                pane.expanded.remove(&path);
            }
        });
    }

    /// The rows from one end of the selection to the other, or the cursor's alone.
    pub fn selected_rows(&self) -> Range<usize> {
        let other = self.selected_from.unwrap_or(self.cursor).row;
        other.min(self.cursor.row)..other.max(self.cursor.row) + 1
    }

    /// The side and lines that a comment would go on. In one column, rows of both sides mean the new.
    pub fn selected_lines(&self) -> Option<(Side, Range<usize>)> {
        let section = self.section(self.cursor.file);
        let rows = &section.rows[self.selected_rows()];
        let changes = |side| rows.iter().any(|row| row.is_changed() && row.piece(side).is_some());
        let prefers_old = if section.is_split {
            self.side == Side::Old
        } else {
            changes(Side::Old) && !changes(Side::New)
        };
        let on = |side: Side| {
            let mut lines = rows.iter().filter_map(|row| row.piece(side)).map(|piece| piece.line);
            let first = lines.next()?;
            Some((side, first..lines.next_back().unwrap_or(first) + 1))
        };
        let sides = if prefers_old { [Side::Old, Side::New] } else { [Side::New, Side::Old] };
        sides.into_iter().find_map(on)
    }

    /// The selected lines, with the text that they are part of.
    pub fn displayed_lines(&self) -> Option<DisplayedLines> {
        let (side, lines) = self.selected_lines()?;
        self.displayed(side, lines)
    }

    /// The cursor's line. Off the code, the line that a thread is under, or else the next changed one.
    pub fn nearest_line(&self) -> Option<DisplayedLines> {
        let section = self.section(self.cursor.file);
        let (above, below) = section.rows.split_at(self.cursor.row);
        let row = match &below[0] {
            ScreenRow::Code { .. } => return self.displayed_lines(),
            ScreenRow::Gap(lines) => return self.displayed(Side::New, lines.clone()),
            ScreenRow::Thread { .. } => above.iter().rfind(|row| row.label().is_none()),
            _ => below.iter().find(|row| row.is_changed()),
        }?;
        let on = |side| row.piece(side).and_then(|it| self.displayed(side, it.line..it.line + 1));
        on(Side::New).or_else(|| on(Side::Old))
    }

    fn displayed(&self, side: Side, lines: Range<usize>) -> Option<DisplayedLines> {
        let change = &self.file().change;
        let diff = self.section(self.cursor.file).diff.clone()?;
        Some(DisplayedLines {
            path: change.path.clone(),
            old_path: change.renamed_from.clone(),
            side,
            lines,
            pinned: self.document.sides.pinned(side),
            text: diff.side(side)?.text.clone()?,
        })
    }
}
