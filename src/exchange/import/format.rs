//! Tells the formats apart, and says where a report is malformed.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::finding::Finding;
use super::{github, rdjson, sarif};
use crate::error::{Code, Error, Result};
use crate::limits::BATCH_ITEMS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Sarif,
    Rdjson,
    Rdjsonl,
    Github,
}

pub(super) enum Parsed {
    Findings(Vec<Finding>),
    Comments(Vec<github::Comment>),
}

const FORMATS: &str = "give SARIF 2.1.0, rdjson, rdjsonl, or GitHub review comments from `gh api`";

/// The items, and how many more the report itself withdraws.
pub(super) fn parse(report: &str, format: Option<Format>) -> Result<(Parsed, usize)> {
    let format = format.map_or_else(|| detect(report), Ok)?;
    let (parsed, dismissed) = match format {
        Format::Sarif => sarif::parse(report).map(|(all, more)| (Parsed::Findings(all), more)),
        Format::Rdjson => rdjson::parse(report).map(|all| (Parsed::Findings(all), 0)),
        Format::Rdjsonl => rdjson::parse_lines(report).map(|all| (Parsed::Findings(all), 0)),
        Format::Github => github::parse(report).map(|(all, more)| (Parsed::Comments(all), more)),
    }
    .map_err(|cause| malformed(format.title(), &cause))?;
    let count = match &parsed {
        Parsed::Findings(findings) => findings.len(),
        Parsed::Comments(comments) => comments.len(),
    };
    if count > BATCH_ITEMS {
        return Err(Error::new(
            Code::TooLarge,
            format!("{count} items are more than the limit of {BATCH_ITEMS}"),
            "run the tool on fewer files, or with fewer rules",
        ));
    }
    Ok((parsed, dismissed))
}

/// One JSON value, or several back to back, as `cat` and `gh api --paginate` join them.
pub(super) fn values<'a, T: Deserialize<'a>>(report: &'a str) -> serde_json::Result<Vec<T>> {
    match report.trim().is_empty() {
        // The parser's own words for it, with the place.
        true => serde_json::from_str(report).map(|value| vec![value]),
        false => serde_json::Deserializer::from_str(report).into_iter().collect(),
    }
}

impl Format {
    fn title(self) -> &'static str {
        match self {
            Self::Sarif => "SARIF",
            Self::Rdjson => "rdjson",
            Self::Rdjsonl => "rdjsonl",
            Self::Github => "GitHub review comments",
        }
    }
}

/// The keys of the first object that give its format away.
#[derive(Deserialize)]
struct Signs {
    runs: Option<IgnoredAny>,
    diagnostics: Option<IgnoredAny>,
    source: Option<IgnoredAny>,
    message: Option<serde_json::Value>,
    body: Option<IgnoredAny>,
    documentation_url: Option<IgnoredAny>,
}

fn detect(report: &str) -> Result<Format> {
    let unknown = |message: String, hint: &str| Err(Error::new(Code::BadInput, message, hint));
    if report.trim_start().starts_with('[') {
        return Ok(Format::Github);
    }
    let Some(first) = serde_json::Deserializer::from_str(report).into_iter::<Signs>().next() else {
        return unknown(
            "the input is empty".to_owned(),
            "check that the tool ran; if empty means no findings, add --format rdjsonl",
        );
    };
    match first.map_err(|cause| malformed("a report in JSON", &cause))? {
        Signs { runs: Some(_), .. } => Ok(Format::Sarif),
        Signs { diagnostics: Some(_), .. } => Ok(Format::Rdjson),
        Signs { body: Some(_), .. } => Ok(Format::Github),
        Signs { documentation_url: Some(_), message: Some(message), .. } => unknown(
            format!("the input is an error from GitHub: {message}"),
            "check the repository and the pull request's number, and `gh auth status`",
        ),
        Signs { message: Some(_), .. } => Ok(Format::Rdjsonl),
        // An empty list of diagnostics may be left out.
        Signs { source: Some(_), .. } => Ok(Format::Rdjson),
        _ => {
            unknown("the input is JSON, but in no format that can be imported".to_owned(), FORMATS)
        }
    }
}

fn malformed(expected: &str, cause: &serde_json::Error) -> Error {
    let hint = if cause.is_eof() { "it is cut short: run the tool again" } else { FORMATS };
    Error::new(Code::BadInput, format!("cannot read the input as {expected}: {cause}"), hint)
}
