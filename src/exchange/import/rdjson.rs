//! Reviewdog's diagnostic format, as one object or as one diagnostic a line.

use serde::{Deserialize, de};

use super::files::FileName;
use super::finding::{Finding, Fix, is_ruff, see_also};
use super::span::{Span, Unit};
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

pub fn findings(reports: Vec<Report>) -> serde_json::Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for Report { diagnostics, source, severity, others } in reports {
        // An empty list may be left out, but some other JSON must not pass for a clean report.
        if diagnostics.is_none() && !others.is_empty() {
            return Err(de::Error::missing_field("diagnostics"));
        }
        let tool = source.and_then(|source| source.name);
        for diagnostic in diagnostics.into_iter().flatten() {
            findings.push(diagnostic.into_finding(findings.len(), tool.as_deref(), severity));
        }
    }
    Ok(findings)
}

pub fn parse_lines(report: &str) -> serde_json::Result<Vec<Finding>> {
    let diagnostics = serde_json::Deserializer::from_str(report).into_iter::<Diagnostic>();
    diagnostics.enumerate().map(|(nth, parsed)| Ok(parsed?.into_finding(nth, None, None))).collect()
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
        let unit = if is_ruff(&tool) { Unit::CodePoints } else { Unit::Bytes };
        let (rule, url) = self.code.map_or((None, None), |code| (code.value, code.url));
        let (path, range) = self.location.map_or((None, None), |at| (at.path, at.range));
        let edit = |suggestion: Suggestion| {
            Some((suggestion.range?.span(unit)?, suggestion.text.unwrap_or_default()))
        };
        let edits = self.suggestions.into_iter().flatten().filter_map(edit);
        let fix = |edits: Vec<(Span, String)>| Fix { edits, is_partial: false };
        let mut fixes: Vec<Fix> = if is_ruff(&tool) {
            vec![fix(edits.collect())]
        } else {
            edits.map(|edit| fix(vec![edit])).collect()
        };
        fixes.retain(|fix| !fix.edits.is_empty());
        let severity = self.severity.filter(|&own| own != Severity::Unknown).or(severity);
        let related = self.related_locations.into_iter().flatten().map(|related| {
            let line = related.location.range.and_then(|range| range.start?.line);
            see_also(&related.location.path.unwrap_or_default(), line, related.message)
        });
        let path = path.filter(|path| !path.is_empty());
        Finding {
            tool,
            rule,
            message: self.message,
            is_minor: severity == Some(Severity::Info),
            file: path.map(|path| FileName { path, from_top: None }),
            span: range
                .filter(RdjsonRange::is_given)
                .map(|at| at.span(unit).unwrap_or(Span::NOWHERE)),
            fixes,
            details: related.chain(url.filter(|url| !url.is_empty())).collect(),
            place: format!("diagnostic {}", nth + 1),
            ..Finding::default()
        }
    }
}

impl RdjsonRange {
    fn is_given(&self) -> bool {
        self.start.iter().chain(&self.end).any(|at| at.line.max(at.column) > Some(0))
    }

    fn span(self, unit: Unit) -> Option<Span> {
        let given = |number: Option<usize>| number.filter(|&number| number > 0);
        let start = self.start?;
        let first = given(start.line)?;
        let end = self.end.filter(|end| given(end.line).or(given(end.column)).is_some());
        let end = end.unwrap_or(start);
        let last = given(end.line).unwrap_or(first);
        Some(match (given(start.column), given(end.column)) {
            (None, None) => Span::Lines(first, last.max(first)),
            (from, to) => {
                Span::Columns { start: (first, from.unwrap_or(1)), end: (last, to), unit }
            }
        })
    }
}
