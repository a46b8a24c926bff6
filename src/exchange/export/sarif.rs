//! Threads as a SARIF 2.1.0 log.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use crate::exchange::conversation::remarks;
use crate::model::Intent;
use crate::review::{Review, Shown};
use crate::text::without_ending;

pub(in crate::exchange) const SARIF_TOOL: &str = "git-crit";
/// The fingerprint that holds a thread's id.
pub(in crate::exchange) const SARIF_THREAD_KEY: &str = "gitCritThread/v1";

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

impl Review {
    pub fn export_sarif(&self, threads: Vec<Shown>) -> Value {
        let rule = |intent: Intent, text: &str| json!({ "id": intent.name(), "shortDescription": { "text": text } });
        let driver = json!({
            "name": SARIF_TOOL,
            "version": env!("CARGO_PKG_VERSION"),
            "rules": [
                rule(Intent::Change, "A reviewer asks for a change."),
                rule(Intent::Question, "A reviewer asks a question."),
                rule(Intent::Note, "A remark that blocks nothing."),
            ],
        });
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": driver },
                "columnKind": "unicodeCodePoints",
                "results": self.in_working_tree(threads).iter().map(result).collect::<Vec<_>>(),
            }],
        })
    }
}

fn result(shown: &Shown) -> Value {
    let (thread, opening) = (&shown.thread, shown.thread.opening());
    let remarks = remarks(thread);
    let mut text = remarks[0].body.to_owned();
    for remark in &remarks[1..] {
        let verdict = remark.verdict.map(|verdict| format!(" {verdict} it")).unwrap_or_default();
        text.push_str(&format!("\n\n{}{verdict}: {}", remark.author.name, remark.body));
    }
    // Single braces would be placeholders.
    let text = text.replace('{', "{{").replace('}', "}}");
    let mut result = json!({
        "ruleId": opening.intent.name(),
        "level": if opening.intent == Intent::Note { "note" } else { "warning" },
        "message": { "text": text },
        "fingerprints": { SARIF_THREAD_KEY: thread.id() },
        "properties": {
            "label": thread.label,
            "status": thread.status(),
            "outdated": shown.location.outdated,
            "author": thread.author().name,
        },
    });
    if !thread.is_unresolved() && !shown.regressed {
        result["suppressions"] = json!([{ "kind": "external", "status": "accepted" }]);
    }
    let Some(path) = &shown.location.path else { return result };
    let uri = percent_encode(path.as_bytes(), ESCAPED_IN_PATHS).to_string();
    let file = json!({ "uri": uri, "uriBaseId": "%SRCROOT%" });
    let mut place = json!({ "artifactLocation": file });

    if let Some(lines) = &shown.location.lines {
        let region = json!({ "startLine": lines.start + 1, "endLine": lines.end });
        if let Some(suggestion) = &opening.suggestion {
            let has_ending =
                opening.anchor.as_ref().is_some_and(|anchor| anchor.text.0.ends_with(b"\n"));
            // A region stops short of its last line's ending, unless it runs on to the next line.
            let deleted = match suggestion.is_empty() && has_ending {
                true => {
                    json!({ "startLine": lines.start + 1, "endLine": lines.end + 1, "endColumn": 1 })
                }
                false => region.clone(),
            };
            let inserted = &suggestion[..without_ending(suggestion.as_bytes()).len()];
            let replacement =
                json!({ "deletedRegion": deleted, "insertedContent": { "text": inserted } });
            result["fixes"] = json!([{ "artifactChanges": [{ "artifactLocation": file, "replacements": [replacement] }] }]);
        }
        place["region"] = region;
    }
    result["locations"] = json!([{ "physicalLocation": place }]);
    result
}
