//! Tells the formats apart, and says where a report is malformed.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::finding::Finding;
use super::{github, rdjson, sarif};
use crate::error::{Code, Error, Result};
use crate::limits::BATCH_ITEMS;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ImportFormat {
    Sarif,
    Rdjson,
    Rdjsonl,
    Github,
}

pub enum ParsedReport {
    Findings(Vec<Finding>),
    Comments(Vec<github::GithubComment>),
}

const FORMATS: &str = "give SARIF 2.1.0, rdjson, rdjsonl, or GitHub review comments from `gh api`";

/// The items, and how many more the report itself withdraws.
pub fn parse(report: &str, format: Option<ImportFormat>) -> Result<(ParsedReport, usize)> {
    let format = format.map_or_else(|| detect(report), Ok)?;
    let (parsed, dismissed) = match format {
        ImportFormat::Sarif => {
            sarif::parse(report).map(|(all, more)| (ParsedReport::Findings(all), more))
        }
        ImportFormat::Rdjson => rdjson::parse(report).map(|all| (ParsedReport::Findings(all), 0)),
        ImportFormat::Rdjsonl => {
            rdjson::parse_lines(report).map(|all| (ParsedReport::Findings(all), 0))
        }
        ImportFormat::Github => {
            github::parse(report).map(|(all, more)| (ParsedReport::Comments(all), more))
        }
    }
    .map_err(|cause| malformed(format.title(), &cause))?;
    let count = match &parsed {
        ParsedReport::Findings(findings) => findings.len(),
        ParsedReport::Comments(comments) => comments.len(),
    };
    if count > BATCH_ITEMS {
        return Err(Code::TooLarge.error(
            format!("{count} items are more than the limit of {BATCH_ITEMS}"),
            "run the tool on fewer files, or with fewer rules",
        ));
    }
    Ok((parsed, dismissed))
}

/// One JSON value, or several back to back, as `cat` and `gh api --paginate` join them.
pub fn values<'a, T: Deserialize<'a>>(report: &'a str) -> serde_json::Result<Vec<T>> {
    if report.trim().is_empty() {
        serde_json::from_str(report).map(|value| vec![value])
    } else {
        serde_json::Deserializer::from_str(report).into_iter().collect()
    }
}

impl ImportFormat {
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

fn detect(report: &str) -> Result<ImportFormat> {
    let unknown = |message: String, hint: &str| Err(Code::BadInput.error(message, hint));
    if report.trim_start().starts_with('[') {
        return Ok(ImportFormat::Github);
    }
    let Some(first) = serde_json::Deserializer::from_str(report).into_iter::<Signs>().next() else {
        return unknown(
            "the input is empty".to_owned(),
            "check that the tool ran; if empty means no findings, add --format rdjsonl",
        );
    };
    match first.map_err(|cause| malformed("a report in JSON", &cause))? {
        Signs { runs: Some(_), .. } => Ok(ImportFormat::Sarif),
        Signs { diagnostics: Some(_), .. } => Ok(ImportFormat::Rdjson),
        Signs { body: Some(_), .. } => Ok(ImportFormat::Github),
        Signs { documentation_url: Some(_), message: Some(message), .. } => unknown(
            format!("the input is an error from GitHub: {message}"),
            "check the repository and the pull request's number, and `gh auth status`",
        ),
        Signs { message: Some(_), .. } => Ok(ImportFormat::Rdjsonl),
        // An empty list of diagnostics may be left out.
        Signs { source: Some(_), .. } => Ok(ImportFormat::Rdjson),
        _ => {
            unknown("the input is JSON, but in no format that can be imported".to_owned(), FORMATS)
        }
    }
}

fn malformed(expected: &str, cause: &serde_json::Error) -> Error {
    let hint = if cause.is_eof() { "it is cut short: run the tool again" } else { FORMATS };
    Code::BadInput.error(format!("cannot read the input as {expected}: {cause}"), hint)
}
