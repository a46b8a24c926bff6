//! A tool's fix: a suggestion if there is no doubt about what it does, and otherwise words.

use std::ops::Range;

use super::habits::{FixText, Habits};
use super::span::{Counting, Measured, Span};
use crate::document;
use crate::limits::COMMENT_BYTES;
use crate::text::lines::lossy;
use crate::text::markdown;

/// How far a fix may stretch a thread beyond the finding's own lines.
const REACH: usize = 10;

/// Replacements in the finding's file that only make sense together.
#[derive(Default)]
pub struct Fix {
    pub edits: Vec<(Span, String)>,
    /// It has parts that are not among the edits, such as changes to other files.
    pub is_partial: bool,
    /// Perhaps just one of the edits is to be made.
    pub may_be_alternatives: bool,
}

/// A finding in the file as it is now.
pub struct FixTarget<'f> {
    pub file: &'f Measured,
    pub habits: Habits,
    pub span: Span,
    pub lines: Range<usize>,
    pub snippet: Option<&'f str>,
}

/// Bytes of the file, and what replaces them.
type Splice<'f> = (Range<usize>, &'f str);

impl Fix {
    /// The whole lines that contain both the finding and the fix, and their text once it is made.
    pub fn as_suggestion(&self, target: &FixTarget<'_>) -> Option<(Range<usize>, String)> {
        let (file, habits) = (target.file, target.habits);
        if self.is_partial
            || self.may_be_alternatives
            || (habits.is_misled_by_mark && file.has_mark())
        {
            return None;
        }
        let read = |counting: &Counting| self.replacements(target, *counting);
        let replacements = read(habits.expected.first()?)?;
        let cuts_a_word = |replacements: &[Splice<'_>]| {
            replacements.iter().any(|(bytes, _)| file.cuts_a_word(bytes))
        };
        let is_rival = |other: &Vec<Splice<'_>>| {
            *other != replacements && (cuts_a_word(&replacements) || !cuts_a_word(other))
        };
        if habits.expected[1..]
            .iter()
            .any(|counting| read(counting).as_ref() != Some(&replacements))
            || habits.suspected.iter().filter_map(read).any(|other| is_rival(&other))
        {
            return None;
        }
        let mut edits = Vec::with_capacity(replacements.len());
        for ((span, _), (bytes, text)) in self.edits.iter().zip(replacements) {
            edits.push((bytes.clone(), target.text_for(*span, &bytes, text)?));
        }
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        target.edited_lines(&edits)
    }

    /// None if, counted in this way, the finding or the fix does not fit the file.
    fn replacements(&self, target: &FixTarget<'_>, counting: Counting) -> Option<Vec<Splice<'_>>> {
        if !target.fits(counting) {
            return None;
        }
        let edits = self.edits.iter();
        edits.map(|(span, text)| Some((target.file.bytes(*span, counting)?, &**text))).collect()
    }

    pub fn describe(&self) -> String {
        let mut parts = Vec::new();
        for (span, text) in &self.edits {
            let place = match (span, span.stated_lines()) {
                (Span::Columns { start: (line, column), .. }, _) => {
                    format!("line {line}, column {column}")
                }
                (Span::Characters { start, .. } | Span::Bytes { start, .. }, _) => {
                    format!("offset {start}")
                }
                (_, lines) => format!("line {}", document::line_span(&lines.unwrap_or_default())),
            };
            parts.push(match text.as_str() {
                "" => format!("removes text at {place}"),
                _ => format!("puts this at {place}:\n{}", markdown::fenced("", text)),
            });
        }
        if self.is_partial {
            parts.push("makes changes elsewhere".to_owned());
        }
        let joint = if self.may_be_alternatives { "\nand one that " } else { "\nand " };
        format!("The tool offers a fix that {}", parts.join(joint))
    }
}

impl FixTarget<'_> {
    /// A finding that misses its snippet or splits a word was counted otherwise, or in other text.
    fn fits(&self, counting: Counting) -> bool {
        let Some(bytes) = self.file.bytes(self.span, counting) else { return false };
        let text = &self.file.text;
        let quotes = |snippet: &str| {
            let lines = lossy(text.excerpt(self.lines.clone())).replace('\r', "");
            snippet.trim() == lossy(&text.bytes()[bytes.clone()]).trim()
                || snippet.replace('\r', "").contains(lines.trim_end())
        };
        if let Some(snippet) = self.snippet {
            return quotes(snippet);
        }
        let with_neighbours = text.bytes().get(bytes.start.wrapping_sub(1)..=bytes.end);
        let is_mid_word =
            with_neighbours.is_some_and(|it| it.iter().all(u8::is_ascii_alphanumeric));
        !self.file.cuts_a_word(&bytes) || (is_mid_word && !self.habits.points_at_tokens)
    }

    /// What replaces just these bytes. None if that is in doubt.
    fn text_for(&self, span: Span, bytes: &Range<usize>, text: &str) -> Option<String> {
        if matches!(span, Span::Lines(..)) {
            let lacks_ending = !text.is_empty() && !text.ends_with('\n');
            return Some(text.to_owned() + if lacks_ending { "\n" } else { "" });
        }
        let (before, after) = self.file.rest_of_lines(bytes);
        let within = text.trim_start_matches('\u{feff}').strip_prefix(&lossy(before));
        let within = within.and_then(|rest| rest.strip_suffix(&lossy(after)));
        match (self.habits.fix_text, within) {
            (FixText::Lines, _) => within.map(str::to_owned),
            (FixText::Unknown, Some(within)) if within != text => None,
            _ => Some(text.to_owned()),
        }
    }

    /// None if the edits overlap, lie far away, or change nothing.
    fn edited_lines(&self, edits: &[(Range<usize>, String)]) -> Option<(Range<usize>, String)> {
        let (file, mut lines) = (self.file, self.lines.clone());
        for (bytes, _) in edits {
            let edited = file.lines_containing(bytes);
            if edited.start > lines.end + REACH || edited.end + REACH < lines.start {
                return None;
            }
            lines = lines.start.min(edited.start)..lines.end.max(edited.end);
        }
        let source = file.text.bytes();
        let (mut fixed, mut copied) = (Vec::new(), file.line_start(lines.start)?);
        for (bytes, text) in edits {
            fixed.extend_from_slice(source.get(copied..bytes.start)?);
            fixed.extend_from_slice(text.as_bytes());
            copied = bytes.end;
        }
        // A fix that takes away a line's ending joins the next line to it.
        if copied == file.line_start(lines.end)? && fixed.last().is_some_and(|&last| last != b'\n')
        {
            lines.end = (lines.end + 1).min(file.text.len());
        }
        fixed.extend_from_slice(source.get(copied..file.line_start(lines.end)?)?);
        if fixed.len() as u64 > COMMENT_BYTES || fixed == file.text.excerpt(lines.clone()) {
            return None;
        }
        Some((lines, String::from_utf8(fixed).ok()?))
    }
}
