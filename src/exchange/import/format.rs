//! Tells the formats apart, and says where a report is malformed.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::finding::{Finding, Findings, ReportRemarks};
use super::{github, rdjson, sarif};
use crate::error::{Code, Error, Result};
use crate::limits::BATCH_ITEMS;

#[derive(Debug, Clone, Copy, Deserialize)]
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

pub fn parse(report: &str, format: Option<ImportFormat>) -> Result<(ParsedReport, ReportRemarks)> {
    let format = format.map_or_else(|| detect(report), Ok)?;
    let title = match format {
        ImportFormat::Sarif => "SARIF",
        ImportFormat::Rdjson => "rdjson",
        ImportFormat::Rdjsonl => "rdjsonl",
        ImportFormat::Github => "GitHub review comments",
    };
    let (parsed, remarks) = parse_as(report, format).map_err(|cause| malformed(title, &cause))?;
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
    Ok((parsed, remarks))
}

fn parse_as(
    report: &str,
    format: ImportFormat,
) -> serde_json::Result<(ParsedReport, ReportRemarks)> {
    let Findings { findings, remarks } = match format {
        ImportFormat::Sarif => sarif::findings(&values(without_tally(report))?),
        ImportFormat::Rdjson => rdjson::findings(values(report)?)?,
        ImportFormat::Rdjsonl => rdjson::parse_lines(report)?,
        ImportFormat::Github => {
            let (comments, dismissed) = github::comments(values(report)?);
            return Ok((
                ParsedReport::Comments(comments),
                ReportRemarks { dismissed, ..ReportRemarks::default() },
            ));
        }
    };
    Ok((ParsedReport::Findings(findings), remarks))
}

/// golangci-lint goes on after its report with "2 issues:" and a line for each linter.
fn without_tally(report: &str) -> &str {
    let is_tally =
        |rest: &str| rest.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(" issues");
    report
        .rfind("}\n")
        .filter(|&end| is_tally(&report[end + 2..]))
        .map_or(report, |end| &report[..=end])
}

/// One JSON value, or several back to back, as `cat` and `gh api --paginate` join them.
fn values<'a, T: Deserialize<'a>>(report: &'a str) -> serde_json::Result<Vec<T>> {
    if report.trim().is_empty() {
        serde_json::from_str(report).map(|value| vec![value])
    } else {
        serde_json::Deserializer::from_str(report).into_iter().collect()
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
    let unknown = |message: &str, hint: &str| Err(Code::BadInput.error(message, hint));
    if report.trim_start().starts_with('[') {
        return Ok(ImportFormat::Github);
    }
    let Some(first) = serde_json::Deserializer::from_str(report).into_iter::<Signs>().next() else {
        return unknown(
            "the input is empty",
            "check that the tool ran; if empty means no findings, add --format rdjsonl",
        );
    };
    match first.map_err(|cause| malformed("a report in JSON", &cause))? {
        Signs { runs: Some(_), .. } => Ok(ImportFormat::Sarif),
        Signs { diagnostics: Some(_), .. } => Ok(ImportFormat::Rdjson),
        Signs { body: Some(_), .. } => Ok(ImportFormat::Github),
        Signs { documentation_url: Some(_), message: Some(message), .. } => unknown(
            &format!("the input is an error from GitHub: {message}"),
            "check the repository and the pull request's number, and `gh auth status`",
        ),
        Signs { message: Some(_), .. } => Ok(ImportFormat::Rdjsonl),
        // An empty list of diagnostics may be left out.
        Signs { source: Some(_), .. } => Ok(ImportFormat::Rdjson),
        _ => unknown("the input is JSON, but in no format that can be imported", FORMATS),
    }
}

fn malformed(expected: &str, cause: &serde_json::Error) -> Error {
    let hint = if cause.is_eof() { "it is cut short: run the tool again" } else { FORMATS };
    Code::BadInput.error(format!("cannot read the input as {expected}: {cause}"), hint)
}
