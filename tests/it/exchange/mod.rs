//! Import, export and the mirror file.

mod export;
mod failures;
mod findings;
mod fixes;
mod github;
mod memory;
mod mirror;
mod privacy;
mod reimport;
mod ruff;
mod tools;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const SHOP: &str = include_str!("../../../fixtures/findings/shop.py");
const SHOP_PATH: &str = "my app/shop.py";

fn shop() -> Sandbox {
    Sandbox::with(&[(SHOP_PATH, SHOP)])
}

#[track_caller]
fn import(repo: &Sandbox, options: &str, report: impl ToString) -> Value {
    repo.crit_with_input(&format!("import --json {options} -"), report.to_string()).ok().json()
}

/// Each thread's place, as in "a.txt:3-4", "a.txt" or "review".
fn places(answer: &Value) -> Vec<String> {
    let place = |thread: &Value| match (thread["path"].as_str(), thread["start_line"].as_u64()) {
        (None, _) => "review".to_owned(),
        (Some(path), None) => path.to_owned(),
        (Some(path), Some(start)) => format!("{path}:{start}-{}", thread["end_line"]),
    };
    answer["threads"].as_array().unwrap().iter().map(place).collect()
}

fn bodies(thread: &Value) -> Vec<&str> {
    let comments = thread["comments"].as_array().unwrap();
    comments.iter().map(|comment| comment["body"].as_str().unwrap()).collect()
}

/// A report in rdjsonl, from paths, lines and messages.
fn lint(findings: &[(&str, usize, &str)]) -> String {
    let line = |(path, line, message): &(&str, usize, &str)| {
        let location = json!({ "path": path, "range": { "start": { "line": line } } });
        format!("{}\n", json!({ "message": message, "location": location }))
    };
    findings.iter().map(line).collect()
}
