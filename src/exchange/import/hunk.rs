//! Finds the lines of a GitHub comment by their text, as its `diff_hunk` quotes it.

use std::ops::Range;

use crate::model::Side;
use crate::text::lines::{Text, without_ending};
use crate::text::search::{Found, LineIndex};

/// The lines above a selection that must match for it to be told from its twins.
const CONTEXT: usize = 3;

/// One side of a hunk, which ends with the commented lines.
pub struct Quote {
    pub side: Side,
    lines: Text,
    /// How many of the last lines are commented on.
    selected: usize,
    /// Some of those are new in the pull request.
    is_added: bool,
    /// The hunk begins at the file's first line.
    starts_file: bool,
}

impl Quote {
    /// None if the hunk does not have that many lines.
    pub fn read(hunk: &str, side: Option<Side>, selected: usize) -> Option<Self> {
        let (header, rows) = hunk.split_once('\n')?;
        let rows: Vec<&str> = rows.lines().filter(|row| !row.starts_with('\\')).collect();
        let ends_removed = rows.last()?.starts_with('-');
        let side = side.unwrap_or(if ends_removed { Side::Old } else { Side::New });
        let (own, other) = if side == Side::Old { ('-', '+') } else { ('+', '-') };
        if rows.last()?.starts_with(other) {
            return None;
        }
        let rows: Vec<&str> = rows.into_iter().filter(|row| !row.starts_with(other)).collect();
        let first = rows.len().checked_sub(selected)?;
        let start = header.split(' ').find_map(|part| part.strip_prefix(own)?.split(',').next());
        let lines: String =
            rows.iter().flat_map(|row| [row.get(1..).unwrap_or(""), "\n"]).collect();
        Some(Self {
            side,
            lines: Text::new(lines),
            selected,
            is_added: rows[first..].iter().any(|row| row.starts_with('+')),
            starts_file: start == Some("1"),
        })
    }

    pub fn selected_text(&self) -> &[u8] {
        self.with_context(0)
    }

    /// Where the lines are in `file`. `base` is the version that the pull request changes.
    pub fn find(&self, file: &LineIndex<'_>, base: Option<&LineIndex<'_>>) -> Option<Range<usize>> {
        let above = self.lines.len() - self.selected;
        let at = |context: usize| match file.find_lines(self.with_context(context)) {
            Found::Once(start) => Some(start + context),
            _ => None,
        };
        let is_at_top = || {
            let text = file.text();
            self.starts_file
                && text.len() >= self.lines.len()
                && self.lines.contents().zip(text.contents()).all(|(quoted, line)| quoted == line)
        };
        let by_context =
            || if above > 0 { at(above).or_else(|| at(above.min(CONTEXT))) } else { None };
        let alone = || at(0).and_then(|start| (!self.may_have_had_twins(base)).then_some(start));
        let start = by_context().or_else(|| is_at_top().then_some(above)).or_else(alone)?;
        Some(start..start + self.selected)
    }

    /// If so, the one copy that is left may be the twin and not the commented one.
    fn may_have_had_twins(&self, base: Option<&LineIndex<'_>>) -> bool {
        let text = self.selected_text();
        let in_base = base.map_or(Found::Nowhere, |base| base.find_lines(text));
        !without_ending(text).iter().any(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
            || LineIndex::new(&self.lines).find_lines(text) == Found::Several
            || in_base == Found::Several
            || (self.is_added && in_base != Found::Nowhere)
    }

    fn with_context(&self, context: usize) -> &[u8] {
        self.lines.excerpt(self.lines.len() - self.selected - context..self.lines.len())
    }
}
