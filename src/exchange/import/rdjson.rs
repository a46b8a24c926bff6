//! Reviewdog's diagnostic format, as one object or as one diagnostic a line.

use serde::{Deserialize, de};

use super::files::FileName;
use super::finding::{Finding, Findings, see_also};
use super::fix::Fix;
use super::habits::Habits;
use super::span::Span;
use crate::error::Result;

#[derive(Deserialize)]
#[serde(expecting = "an object with diagnostics")]
pub struct Report {
    diagnostics: Option<Vec<Diagnostic>>,
    source: Option<RdjsonSource>,
    severity: Option<Severity>,
    #[serde(flatten)]
    others: foldhash::HashMap<String, de::IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(expecting = "a diagnostic")]
struct Diagnostic {
    message: String,
    location: Option<RdjsonLocation>,
    severity: Option<Severity>,
    source: Option<RdjsonSource>,
    code: Option<RdjsonRule>,
    suggestions: Option<Vec<Suggestion>>,
    #[serde(alias = "relatedLocations")]
    related_locations: Option<Vec<Related>>,
}

#[derive(Deserialize)]
struct RdjsonSource {
    name: Option<String>,
}

#[derive(Deserialize)]
struct RdjsonRule {
    value: Option<String>,
    url: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
enum Severity {
    Unknown,
    Serious,
    Info,
}

#[derive(Deserialize)]
struct RdjsonLocation {
    path: Option<String>,
    range: Option<RdjsonRange>,
}

#[derive(Deserialize)]
struct Related {
    message: Option<String>,
    location: RdjsonLocation,
}

#[derive(Deserialize)]
struct Suggestion {
    range: Option<RdjsonRange>,
    text: Option<String>,
}

#[derive(Clone, Copy, Deserialize)]
struct RdjsonRange {
    start: Option<RdjsonPosition>,
    end: Option<RdjsonPosition>,
}

/// Zero means the same as absent, as everywhere in Protocol Buffers.
#[derive(Clone, Copy, Deserialize)]
struct RdjsonPosition {
    #[serde(default, deserialize_with = "whole_number")]
    line: Option<usize>,
    #[serde(default, deserialize_with = "whole_number")]
    column: Option<usize>,
}

/// Protocol Buffers allow `5`, `5.0` and `"5"`.
fn whole_number<'de, D: de::Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    let Some(value) = Option::<serde_json::Value>::deserialize(deserializer)? else {
        return Ok(None);
    };
    match value.as_f64().or_else(|| value.as_str()?.parse().ok()) {
        Some(number) if number >= 0.0 && number.fract() == 0.0 => Ok(Some(number as usize)),
        _ => Err(de::Error::custom(format_args!("{value} is not a line or column"))),
    }
}

pub fn findings(reports: Vec<Report>) -> serde_json::Result<Findings> {
    let (mut findings, mut numbers) = (Findings::default(), 0..);
    for Report { diagnostics, source, severity, others } in reports {
        // An empty list may be left out, but some other JSON must not pass for a clean report.
        if diagnostics.is_none() && !others.is_empty() {
            return Err(de::Error::missing_field("diagnostics"));
        }
        let tool = source.and_then(|source| source.name);
        for (diagnostic, nth) in diagnostics.into_iter().flatten().zip(&mut numbers) {
            findings.add(diagnostic.into_finding(nth, tool.as_deref(), severity));
        }
    }
    Ok(findings)
}

pub fn parse_lines(report: &str) -> serde_json::Result<Findings> {
    let mut findings = Findings::default();
    if report.trim().is_empty() {
        findings.remarks.warnings.push("the input is empty, as it is when a tool fails".to_owned());
    }
    let diagnostics = serde_json::Deserializer::from_str(report).into_iter::<Diagnostic>();
    for (nth, diagnostic) in diagnostics.enumerate() {
        findings.add(diagnostic?.into_finding(nth, None, None));
    }
    Ok(findings)
}

impl TryFrom<serde_json::Value> for Severity {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        match (value.as_str().map(str::to_uppercase).as_deref(), value.as_u64()) {
            (Some("UNKNOWN_SEVERITY"), _) | (_, Some(0)) => Ok(Self::Unknown),
            (Some("ERROR" | "WARNING"), _) | (_, Some(1 | 2)) => Ok(Self::Serious),
            (Some("INFO"), _) | (_, Some(3)) => Ok(Self::Info),
            _ => Err(format!("the severity {value} is not ERROR, WARNING or INFO")),
        }
    }
}

impl Diagnostic {
    fn into_finding(self, nth: usize, tool: Option<&str>, severity: Option<Severity>) -> Finding {
        let named = self.source.and_then(|source| source.name).or(tool.map(str::to_owned));
        let tool = named.filter(|name| !name.trim().is_empty()).unwrap_or("linter".to_owned());
        let habits = Habits::in_rdjson(&tool);
        let (rule, url) = self.code.map_or((None, None), |code| (code.value, code.url));
        let (path, range) = self.location.map_or((None, None), |at| (at.path, at.range));
        let edit = |suggestion: Suggestion| {
            Some((suggestion.range?.span()?, suggestion.text.unwrap_or_default()))
        };
        let fixes =
            fixes(self.suggestions.into_iter().flatten().filter_map(edit).collect(), habits);
        let severity = self.severity.filter(|&own| own != Severity::Unknown).or(severity);
        let related = self.related_locations.into_iter().flatten().map(|related| {
            let line = related.location.range.and_then(|range| range.start?.line);
            see_also(&related.location.path.unwrap_or_default(), line, related.message)
        });
        let path = path.filter(|path| !path.is_empty());
        Finding {
            tool,
            habits,
            rule,
            message: self.message,
            is_minor: severity == Some(Severity::Info),
            file: path.map(|path| FileName { path, from_top: None }),
            span: range.filter(RdjsonRange::is_given).map(|at| at.span().unwrap_or(Span::NOWHERE)),
            fixes,
            details: related.chain(url.filter(|url| !url.is_empty())).collect(),
            place: format!("diagnostic {}", nth + 1),
            ..Finding::default()
        }
    }
}

/// The format does not say whether several suggestions are alternatives or parts of one fix.
fn fixes(edits: Vec<(Span, String)>, habits: Habits) -> Vec<Fix> {
    let Some(&(first, _)) = edits.first() else { return Vec::new() };
    let fix = |edits: Vec<(Span, String)>| Fix { edits, ..Fix::default() };
    if habits.splits_fixes {
        vec![fix(edits)]
    } else if edits.iter().all(|(span, _)| span.overlaps(first)) {
        edits.into_iter().map(|edit| fix(vec![edit])).collect()
    } else {
        vec![Fix { may_be_alternatives: true, ..fix(edits) }]
    }
}

impl RdjsonRange {
    fn is_given(&self) -> bool {
        self.start.iter().chain(&self.end).any(|at| at.line.max(at.column) > Some(0))
    }

    fn span(self) -> Option<Span> {
        let given = |number: Option<usize>| number.filter(|&number| number > 0);
        let start = self.start?;
        let first = given(start.line)?;
        let end = self.end.filter(|end| given(end.line).or(given(end.column)).is_some());
        let end = end.unwrap_or(start);
        let last = given(end.line).unwrap_or(first);
        Some(match (given(start.column), given(end.column)) {
            (None, None) => Span::Lines(first, last.max(first)),
            (from, to) => Span::Columns { start: (first, from.unwrap_or(1)), end: (last, to) },
        })
    }
}
