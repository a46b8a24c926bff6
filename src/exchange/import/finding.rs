//! One thing that a tool found, whatever the format, and the thread that it becomes.

use std::ops::Range;

use foldhash::HashMap;

use super::files::{FileName, NamedFile};
use super::item::{FindingKey, ImportItem};
use super::span::{Measured, Span};
use crate::document;
use crate::exchange::digest::digest;
use crate::exchange::placement::{Placement, fall_back};
use crate::limits::COMMENT_BYTES;
use crate::model::{Author, Id, Intent};
use crate::ops::{NewThread, Selection};
use crate::text::lines::{Text, lossy};
use crate::text::markdown;

/// How far a fix may stretch a thread beyond the finding's own lines.
const REACH: usize = 10;

#[derive(Default)]
pub struct Finding {
    pub tool: String,
    pub rule: Option<String>,
    pub message: String,
    pub is_minor: bool,
    pub file: Option<FileName>,
    pub span: Option<Span>,
    /// The text that the tool saw there.
    pub snippet: Option<String>,
    /// Alternatives, the preferred one first.
    pub fixes: Vec<Fix>,
    /// Further paragraphs: related places, and a link to the rule.
    pub details: Vec<String>,
    pub exported_from: Option<Id>,
    /// Where it is in the report, for errors.
    pub place: String,
}

/// Replacements in the finding's file that only make sense together.
#[derive(Default)]
pub struct Fix {
    pub edits: Vec<(Span, String)>,
    /// It has parts that are not among the edits, such as changes to other files.
    pub is_partial: bool,
}

/// Ruff's reports differ from the formats' rules in ways that move text.
pub fn is_ruff(tool: &str) -> bool {
    tool.eq_ignore_ascii_case("ruff")
}

/// A related place, as a paragraph.
pub fn see_also(path: &str, line: Option<usize>, message: Option<String>) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("See also {path}{line}{}", message.map(|text| format!(": {text}")).unwrap_or_default())
}

impl Finding {
    pub fn place(self, files: &HashMap<FileName, NamedFile>) -> ImportItem {
        let file = self.file.as_ref().and_then(|name| files.get(name));
        let name = self.file.as_ref().map_or("", |name| name.path.as_str());
        // In a notebook Ruff counts the lines of a cell, not those of the file.
        let counts_cells = is_ruff(&self.tool) && name.ends_with(".ipynb");
        let measured =
            if counts_cells { None } else { file.and_then(|file| file.measured.as_ref()) };
        let stated = measured.zip(self.span).and_then(|(measured, span)| measured.lines(span));
        let lines = measured.and_then(|measured| self.confirm(&measured.text, stated.clone()));
        let mut new = NewThread {
            path: file.map(|file| file.path.clone()),
            intent: if self.is_minor { Intent::Note } else { Intent::Change },
            body: self.first_words(),
            author: Some(Author::agent(&self.tool)),
            place: Some(self.place.clone()),
            ..NewThread::default()
        };
        let asked = self.span.and_then(Span::stated_lines);
        let placement = match (file, &lines) {
            (None, _) if self.file.is_some() => fall_back(&mut new, None, name, asked.as_ref()),
            (Some(file), None) if self.span.is_some() => {
                fall_back(&mut new, Some(file.path.clone()), &file.path.to_text(), asked.as_ref())
            }
            _ => Placement::AsAsked,
        };
        // A fix's numbers are only as good as the finding's.
        let suggested = match (measured, &lines, self.fixes.first()) {
            (Some(file), Some(at), Some(fix)) if lines == stated => {
                fix.as_suggestion(file, at.clone())
            }
            _ => None,
        };
        if let Some(selected) = suggested.as_ref().map(|(lines, _)| lines).or(lines.as_ref()) {
            new.selection = Selection::lines(selected.start + 1, selected.end);
        }
        let described = self.fixes.iter().skip(usize::from(suggested.is_some())).map(Fix::describe);
        for paragraph in described.chain(self.details.iter().cloned()) {
            if (new.body.len() + 2 + paragraph.len()) as u64 <= COMMENT_BYTES {
                new.body.extend(["\n\n", &paragraph]);
            }
        }
        new.suggestion = suggested.map(|(_, text)| text);
        let text = measured.zip(lines.clone()).map(|(file, lines)| file.text.excerpt(lines));
        let path = new.path.as_ref().map_or(name.as_bytes(), |path| path.as_bytes());
        let key = self.key(path, text.unwrap_or_default());
        new.origin = Some(key.to_origin());
        let exported_from = self.exported_from;
        ImportItem { new, placement, lines, key: Some(key), exported_from, replies: Vec::new() }
    }

    fn key(&self, path: &[u8], text: &[u8]) -> FindingKey {
        let id = |parts: &[&[u8]]| digest(parts).parse().expect("a digest is sixteen hex digits");
        let words = self.message.trim().replace(|c: char| c.is_ascii_digit(), "");
        let (tool, rule) = (self.tool.to_lowercase(), self.rule.as_deref().unwrap_or(""));
        let text: Vec<_> = text.iter().copied().filter(|c| !c.is_ascii_whitespace()).collect();
        let line = self.span.and_then(Span::stated_lines).map_or(0, |lines| lines.start);
        FindingKey {
            kind: id(&[tool.as_bytes(), rule.as_bytes(), words.as_bytes()]),
            text: id(&[path, &text]),
            position: id(&[path, line.to_string().as_bytes(), self.message.as_bytes()]),
        }
    }

    fn first_words(&self) -> String {
        match (self.rule.as_deref().filter(|rule| !rule.trim().is_empty()), self.message.trim()) {
            (None, "") => "A finding without a message.".to_owned(),
            (Some(rule), "") => rule.to_owned(),
            (None, message) => message.to_owned(),
            (Some(rule), message) => format!("{message} [{rule}]"),
        }
    }

    /// The stated lines, unless the snippet shows that the file has changed since the report.
    fn confirm(&self, text: &Text, stated: Option<Range<usize>>) -> Option<Range<usize>> {
        let snippet = self.snippet.as_deref().filter(|snippet| !snippet.trim().is_empty());
        let Some(snippet) = snippet else { return stated };
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        let wanted = squeezed(snippet);
        stated.filter(|lines| {
            let there = squeezed(&lossy(text.excerpt(lines.clone())));
            // Some tools quote a little more than they point at.
            let is_quoted = snippet.lines().count() > lines.len() && wanted.contains(&there);
            there.contains(&wanted) || (is_quoted && !there.is_empty())
        })
    }
}

impl Fix {
    /// The whole lines that contain both the finding and the fix, and their text once it is made.
    fn as_suggestion(
        &self,
        file: &Measured,
        finding: Range<usize>,
    ) -> Option<(Range<usize>, String)> {
        if self.is_partial || self.edits.is_empty() {
            return None;
        }
        let mut edits = Vec::with_capacity(self.edits.len());
        for (span, text) in &self.edits {
            // Whole lines are replaced by whole lines.
            let lacks_ending =
                matches!(span, Span::Lines(..)) && !text.is_empty() && !text.ends_with('\n');
            edits.push((file.bytes(*span)?, text.clone() + if lacks_ending { "\n" } else { "" }));
        }
        edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
        let mut lines = finding;
        for (bytes, _) in &edits {
            let edited = file.lines_containing(bytes);
            if edited.start > lines.end + REACH || edited.end + REACH < lines.start {
                return None;
            }
            lines = lines.start.min(edited.start)..lines.end.max(edited.end);
        }
        let source = file.text.bytes();
        let (mut fixed, mut copied) = (Vec::new(), file.line_start(lines.start)?);
        for (bytes, text) in &edits {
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
        let fixed = String::from_utf8(fixed).ok()?;
        (fixed.len() as u64 <= COMMENT_BYTES).then_some((lines, fixed))
    }

    fn describe(&self) -> String {
        let mut parts = Vec::new();
        for (span, text) in &self.edits {
            let place = match (span, span.stated_lines()) {
                (Span::Columns { start: (line, column), .. }, _) => {
                    format!("line {line}, column {column}")
                }
                (Span::Offsets { start, .. }, _) => format!("offset {start}"),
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
        format!("The tool offers a fix that {}", parts.join("\nand "))
    }
}
