//! Keeps the cursor on the same text, at the same height, while the rows change around it.

use std::sync::Arc;

use super::section::ScreenRow;
use super::{DiffPane, RowPosition};
use crate::document::{Document, DocumentFile};
use crate::model::{Label, RepoPath, Side};
use crate::ops::DisplayedLines;
use crate::text::Text;
use crate::text::diff;
use crate::text::patch::FileDiff;
use crate::tui::keys::Direction;

/// A place, in terms that outlast a layout.
struct Bookmark {
    path: RepoPath,
    thread: Option<(Label, usize)>,
    /// The line at or above it, and which of that line's rows.
    line: Option<(Arc<FileDiff>, Side, usize, usize)>,
    is_on_code: bool,
}

impl DiffPane {
    /// Makes a change after which every file must be laid out again.
    pub fn rearrange(&mut self, change: impl FnOnce(&mut Self)) {
        self.rearrange_and(change, false);
    }

    pub fn reload(&mut self, document: Arc<Document>) {
        let is_same_view =
            document.view == self.document.view && document.commit() == self.document.commit();
        let change = |pane: &mut Self| {
            // Marks are about the working tree, so ticks on other versions live only here.
            if !is_same_view || document.ends_at_working_tree() || document.step.is_some() {
                pane.ticks.clear();
            }
            // A hunk that hidden whitespace has cut up is marked only with its last part.
            if document.ends_at_working_tree() && !pane.hides_whitespace {
                pane.hunks.ticks.clear();
            }
            pane.hunks.has_asked = false;
            pane.document = document;
        };
        self.rearrange_and(change, is_same_view);
        // Another view does not show that line, so the file is best read from its start.
        if !is_same_view && self.section(self.cursor.file).rows[self.cursor.row].is_gap() {
            self.jump_to_file(self.cursor.file);
        }
    }

    fn rearrange_and(&mut self, change: impl FnOnce(&mut Self), keeps_line_visible: bool) {
        let cursor = self.bookmark(self.cursor);
        let start = self.selected_from.map(|place| self.bookmark(place));
        let height = self.screen_row(self.cursor).unwrap_or(self.height / 3);
        change(self);
        self.sections.get_mut().clear();
        self.layouts += 1;
        let mut place = self.find(&cursor);
        if keeps_line_visible
            && cursor.is_on_code
            && self.section(place.file).rows[place.row].is_gap()
            && let Some((Side::New, line)) = self.line_now(&cursor, place.file)
        {
            self.reveal(place.file, Some(line.saturating_sub(1)..line + 2));
            place = self.find(&cursor);
        }
        self.cursor = place;
        self.selected_from = start.map(|it| self.find(&it)).filter(|it| it.file == place.file);
        self.top = self.step(place, Direction::Back, height);
    }

    fn bookmark(&self, RowPosition { file, row }: RowPosition) -> Bookmark {
        let section = self.section(file);
        let line = |row: &ScreenRow| match row {
            ScreenRow::Gap(lines) => Some((Side::New, lines.start, 0)),
            _ => [Side::New, Side::Old].into_iter().find_map(|side| {
                row.piece(side).map(|piece| (side, piece.line, piece.bytes.start))
            }),
        };
        let line = section.diff.clone().zip(section.rows[..=row].iter().rev().find_map(line));
        Bookmark {
            path: self.document.files[file].change.path.clone(),
            thread: match section.rows[row] {
                ScreenRow::Thread { label, part, .. } => Some((label, part)),
                _ => None,
            },
            line: line.map(|(diff, (side, line, byte))| (diff, side, line, byte)),
            is_on_code: matches!(section.rows[row], ScreenRow::Code { .. }),
        }
    }

    fn find(&self, bookmark: &Bookmark) -> RowPosition {
        if let Some((label, part)) = bookmark.thread
            && let Some(first) = self.place_of(label)
        {
            let rest = &self.section(first.file).rows[first.row..];
            let rows = rest.iter().take_while(|row| row.label() == Some(label));
            return RowPosition { row: first.row + part.min(rows.count() - 1), ..first };
        }
        let files = &self.document.files;
        let is_renamed =
            |it: &DocumentFile| it.change.renamed_from.as_ref() == Some(&bookmark.path);
        let file = match self.document.position_of(&bookmark.path) {
            Ok(file) => file,
            Err(_) if let Some(file) = files.iter().position(is_renamed) => file,
            Err(next) => return RowPosition { file: next.min(files.len() - 1), row: 0 },
        };
        let byte = bookmark.line.as_ref().map_or(0, |(.., byte)| *byte);
        let line = self.line_now(bookmark, file);
        RowPosition {
            file,
            row: line.map_or(0, |(side, line)| self.row_of(file, side, line, byte)),
        }
    }

    fn line_now(&self, bookmark: &Bookmark, file: usize) -> Option<(Side, usize)> {
        let (before, side, line, _) = bookmark.line.as_ref()?;
        Some((*side, self.follow(before.text(*side), *side, *line, file)?))
    }

    /// The line of a file that stands where this line of an earlier text stood.
    fn follow(&self, earlier: &Text, side: Side, line: usize, file: usize) -> Option<usize> {
        let hunks = diff::content_hunks(earlier, self.section(file).diff.as_ref()?.text(side));
        Some(diff::follow_line(&hunks, line))
    }

    /// The row that shows this byte of a line, or else the last one before it.
    fn row_of(&self, file: usize, side: Side, line: usize, byte: usize) -> usize {
        let is_reached = |row: &ScreenRow| match row {
            ScreenRow::Gap(lines) => side == Side::New && lines.start <= line,
            _ => row.piece(side).is_some_and(|it| (it.line, it.bytes.start) <= (line, byte)),
        };
        self.section(file).rows.iter().rposition(is_reached).unwrap_or(0)
    }

    /// Goes to this line of the cursor's file, counted from 0, or else to its last. Says whether it has any.
    pub fn jump_to_line(&mut self, line: usize) -> bool {
        let file = self.cursor.file;
        self.fold(file, false);
        let Some(diff) = self.section(file).diff.clone().filter(|it| !it.is_binary()) else {
            return false;
        };
        let side = if diff.new.is_some() { Side::New } else { Side::Old };
        let Some(last) = diff.text(side).len().checked_sub(1) else { return false };
        let line = line.min(last);
        if self.section(file).rows[self.row_of(file, side, line, 0)].is_gap() {
            self.rearrange(|pane| pane.reveal(file, Some(diff.with_context(&(line..line + 1)))));
        }
        self.side = side;
        self.jump_to(RowPosition { file, row: self.row_of(file, side, line, 0) });
        true
    }

    /// Selects what stands now where these lines stood, if their file is in this view.
    pub fn select(&mut self, seen: &DisplayedLines) {
        let Ok(file) = self.document.position_of(&seen.path) else { return };
        if self.is_folded(file) {
            self.fold(file, false);
        }
        let follow = |line: usize| self.follow(&seen.text, seen.side, line, file);
        let Some(first) = follow(seen.lines.start) else { return };
        let Some(last) = follow(seen.lines.end - 1) else { return };
        self.jump_to_file(file);
        if seen.side == Side::New {
            self.reveal(file, Some(first..last + 1));
        }
        self.side = seen.side;
        self.jump_to(RowPosition { file, row: self.row_of(file, seen.side, last, 0) });
        self.selected_from =
            Some(RowPosition { file, row: self.row_of(file, seen.side, first, 0) });
    }
}
