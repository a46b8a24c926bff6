//! One thing that a tool found, whatever the format, and the thread that it becomes.

use std::ops::Range;

use foldhash::HashMap;

use super::files::{FileName, NamedFile};
use super::fix::{Fix, FixTarget};
use super::habits::Habits;
use super::item::{FindingKey, ImportItem};
use super::span::{Measured, Span};
use crate::exchange::digest::digest;
use crate::exchange::placement::{Placement, fall_back};
use crate::limits::COMMENT_BYTES;
use crate::model::{Author, Id, Intent};
use crate::ops::{NewThread, Selection};
use crate::text::lines::lossy;
use crate::text::safe;

#[derive(Default)]
pub struct Finding {
    pub tool: String,
    pub habits: Habits,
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

/// What a report says.
#[derive(Default)]
pub struct Findings {
    pub findings: Vec<Finding>,
    pub remarks: ReportRemarks,
}

/// What a report says besides its items.
#[derive(Default)]
pub struct ReportRemarks {
    /// Items that the report itself withdraws: passed, suppressed or empty.
    pub dismissed: usize,
    /// Why the tool did not finish, each after the tool's name.
    pub failures: Vec<String>,
    /// What else may have kept it from finding everything.
    pub warnings: Vec<String>,
}

impl Findings {
    pub fn add(&mut self, finding: Finding) {
        let rule = finding.rule.as_deref().unwrap_or_default();
        if finding.habits.failure_rules.iter().any(|start| rule.starts_with(start)) {
            let file = finding.file.as_ref().map(|file| file.path.as_str());
            self.remarks.failures.push(said_by(&finding.tool, file, &finding.first_words()));
        } else {
            self.findings.push(finding);
        }
    }
}

/// "tool: path: message", on one line.
pub fn said_by(tool: &str, path: Option<&str>, message: &str) -> String {
    let message = message.trim().lines().next().unwrap_or_default();
    let path = path.map(|path| format!("{path}: ")).unwrap_or_default();
    safe::line(&format!("{tool}: {path}{message}")).into_owned()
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
        let counts_cells = self.habits.counts_cells && name.ends_with(".ipynb");
        let measured =
            if counts_cells { None } else { file.and_then(|file| file.measured.as_ref()) };
        let lines = measured.and_then(|measured| self.lines_in(measured));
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
        let suggested = match (measured, self.span, lines.clone(), self.fixes.first()) {
            (Some(file), Some(span), Some(lines), Some(fix)) => {
                let (habits, snippet) = (self.habits, self.snippet.as_deref());
                fix.as_suggestion(&FixTarget { file, habits, span, lines, snippet })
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

    /// The stated lines, unless the tool numbers them otherwise, or its snippet shows that the file
    /// has changed since the report.
    fn lines_in(&self, file: &Measured) -> Option<Range<usize>> {
        let lines = file.lines(self.span?, self.habits.expected)?;
        if self.habits.has_more_line_breaks
            && file.first_split_line.is_some_and(|line| line + 1 < lines.end)
        {
            return None;
        }
        let Some(snippet) = &self.snippet else { return Some(lines) };
        let squeezed =
            |text: &str| text.replace('\u{feff}', "").split_whitespace().collect::<String>();
        let (wanted, there) =
            (squeezed(snippet), squeezed(&lossy(file.text.excerpt(lines.clone()))));
        // Some tools quote a little more than they point at.
        let is_quoted = snippet.lines().count() > lines.len() && wanted.contains(&there);
        (there.contains(&wanted) || (is_quoted && !there.is_empty())).then_some(lines)
    }
}
