//! The one document that every front end draws.

use git_crit::document::{self, Document, DocumentRequest, RowOptions};
use git_crit::ops;
use git_crit::workspace::Context;
use serde_json::json;

use crate::sandbox::{Sandbox, numbered};

#[test]
fn a_document_and_its_rows_can_be_sent_as_json() {
    let repo = Sandbox::with(&[("a.txt", &numbered(20))]);
    repo.replace("a.txt", "line 10\n", "ten\n");
    repo.crit("comment a.txt:10 -m Why?");
    let workspace = ops::open(&Context { folder: repo.dir.clone(), ..Context::default() }).unwrap();
    let document = Document::of(workspace, &DocumentRequest::default()).unwrap();

    let sent = json!(document);
    assert_eq!(sent["threads"], repo.json("list")["threads"]);
    let file = json!({
        "path": "a.txt", "change": "modified", "review": "unreviewed",
        "is_generated": false, "is_current": true, "threads": [0],
    });
    assert_eq!((&sent["view"], &sent["files"]), (&json!("whole"), &json!([file])));

    let diff = document.files[0].diff(&document.workspace).unwrap();
    let threads = document.placed_threads(&document.files[0], diff.as_ref());
    let rows = json!(document::rows(diff.as_ref(), &threads, &RowOptions::default()));
    let kind = |row: &serde_json::Value| row.as_object().unwrap().keys().next().unwrap().clone();
    let kinds: Vec<String> = rows.as_array().unwrap().iter().map(kind).collect();
    assert_eq!(kinds.join(" "), "gap block line line line line line thread line line line gap");
    assert_eq!(rows[6]["line"], json!({ "old": null, "new": 9, "is_changed": true }));
    assert_eq!(rows[7]["thread"]["label"], "R1");
}
