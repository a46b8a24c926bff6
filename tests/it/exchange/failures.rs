//! A tool's own failure never passes for a clean report.

use serde_json::{Value, json};

use super::{import, lint};
use crate::sandbox::Sandbox;

fn sarif(results: Value, invocation: Value) -> String {
    let tool = json!({ "driver": { "name": "tidy" } });
    let run = json!({ "tool": tool, "results": results, "invocations": [invocation] });
    json!({ "version": "2.1.0", "runs": [run] }).to_string()
}

fn notifying(list: &str, level: &str) -> Value {
    let place = json!({ "physicalLocation": { "artifactLocation": { "uri": "a.txt" } } });
    let said = json!({ "level": level, "message": { "text": "No parse.\nAt all." }, "locations": [place] });
    json!({ "executionSuccessful": true, list: [said] })
}

#[test]
fn a_failed_run_with_nothing_new_is_an_error_and_closes_no_thread() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    import(&repo, "", lint(&[("a.txt", 1, "Old.")]));
    let unread = json!({ "code": { "value": "fs/cantRead" }, "message": "Cannot read file." });
    let biome = json!({ "source": { "name": "Biome" }, "diagnostics": [unread] });
    let clean = sarif(json!([]), json!({ "executionSuccessful": true }));
    for (report, cause) in [
        (sarif(Value::Null, json!({})), "tidy: its run did not finish"),
        (
            clean.clone() + &sarif(json!([]), json!({ "executionSuccessful": false })),
            "did not finish",
        ),
        (
            sarif(json!([]), notifying("toolExecutionNotifications", "error")),
            "tidy: a.txt: No parse.",
        ),
        (sarif(json!([]), notifying("toolConfigurationNotifications", "error")), "No parse."),
        (biome.to_string(), "Biome: Cannot read file."),
    ] {
        for options in ["", "--changed-only"] {
            let ran = repo.crit_with_input(&format!("import {options} -"), &report);
            ran.fails_with("the tool failed").fails_with(cause);
        }
    }
    assert_eq!(repo.labels("--status open"), "R1");
    assert_eq!(repo.crit_with_input("import -", clean).ok().stderr, "Imported 0 threads.\n");
}

#[test]
fn what_a_failed_run_found_is_imported_with_a_warning() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    let found = json!([{ "message": { "text": "Found." } }]);
    let report = sarif(found, notifying("toolConfigurationNotifications", "error"));
    let ran = repo.crit_with_input("import --json -", &report).ok();
    assert_eq!(ran.json()["imported"], 1);
    assert_eq!(ran.json()["tool_failures"], json!(["tidy: a.txt: No parse."]));
    assert!(ran.stderr.contains("the tool failed"), "{}", ran.stderr);
    repo.crit_with_input("import -", &report).fails_with("the tool failed");
}

#[test]
fn a_skipped_file_and_empty_input_are_warned_of() {
    let repo = Sandbox::new();
    let said = |options: &str, report: &str| {
        repo.crit_with_input(&format!("import {options} -"), report).ok().stderr
    };
    let notified =
        |level: &str| said("", &sarif(json!([]), notifying("toolExecutionNotifications", level)));
    assert!(notified("warning").contains("may be missing: tidy: a.txt: No parse."));
    assert!(!notified("note").contains("No parse."));
    assert!(said("--format rdjsonl", "\n").contains("the input is empty"));
}
