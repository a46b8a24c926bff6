//! Threads as a SARIF 2.1.0 log.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde_json::{Value, json};

use super::withhold::{Withheld, outgoing};
use crate::analysis::LocatedThread;
use crate::document::{self, MessageKind};
use crate::error::Result;
use crate::model::Intent;
use crate::ops;
use crate::text::lines::without_ending;
use crate::workspace::Workspace;

pub const SARIF_TOOL: &str = "git-crit";
/// The fingerprint that holds a thread's id.
pub const SARIF_THREAD_KEY: &str = "gitCritThread/v1";

const ESCAPED_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn export_sarif(
    workspace: &Workspace,
    threads: Vec<LocatedThread>,
) -> Result<(Value, Withheld)> {
    let (threads, withheld) = outgoing(workspace, ops::in_working_tree(workspace, threads))?;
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
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": driver },
            "columnKind": "unicodeCodePoints",
            "results": threads.iter().map(|thread| result(&thread.located)).collect::<Vec<_>>(),
        }],
    });
    Ok((log, withheld))
}

fn result(located: &LocatedThread) -> Value {
    let (thread, opening) = (&located.thread, located.thread.opening());
    let messages = document::conversation(thread);
    let mut text = messages[0].body.to_owned();
    for message in messages[1..].iter().filter(|message| message.kind != MessageKind::Suggestion) {
        text += &format!("\n\n{}{}: {}", message.author.name, message.verb(), message.body);
    }
    if let Some(outcome) = document::outcome_text(thread, document::path_text) {
        text += &format!("\n\n{outcome}");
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
            "outdated": located.location.outdated,
            "author": thread.author().name,
        },
    });
    if let Some(outcome) = thread.outcome() {
        result["properties"]["outcome"] = json!(outcome);
    }
    if !located.needs_attention() {
        result["suppressions"] = json!([{ "kind": "external", "status": "accepted" }]);
    }
    // GitHub refuses the whole log if one result has no location.
    let path = located.location.path.as_ref().map_or(&b"."[..], |path| path.as_bytes());
    let uri = percent_encode(path, ESCAPED_IN_PATHS).to_string();
    let file = json!({ "uri": uri, "uriBaseId": "%SRCROOT%" });
    let mut place = json!({ "artifactLocation": file });

    if let Some(lines) = &located.location.lines {
        let region = json!({ "startLine": lines.start + 1, "endLine": lines.end });
        if let Some(suggestion) = &opening.suggestion {
            let has_ending =
                opening.anchor.as_ref().is_some_and(|anchor| anchor.text.0.ends_with(b"\n"));
            // A region stops short of its last line's ending, unless it runs on to the next line.
            let deleted = if suggestion.is_empty() && has_ending {
                json!({ "startLine": lines.start + 1, "endLine": lines.end + 1, "endColumn": 1 })
            } else {
                region.clone()
            };
            let inserted = &suggestion[..without_ending(suggestion.as_bytes()).len()];
            let replacement =
                json!({ "deletedRegion": deleted, "insertedContent": { "text": inserted } });
            result["fixes"] = json!([{ "artifactChanges": [{ "artifactLocation": file, "replacements": [replacement] }] }]);
        }
        place["region"] = region;
    } else if located.location.path.is_none() {
        place["region"] = json!({ "startLine": 1 });
    }
    result["locations"] = json!([{ "physicalLocation": place }]);
    result
}
