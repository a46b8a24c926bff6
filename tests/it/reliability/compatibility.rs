//! A store as format 1 first wrote it. It must open for ever, so its fixture is never remade.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const BUNDLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/store/format-1.bundle");

fn restored() -> Sandbox {
    let repo = Sandbox::new();
    repo.git(&format!("fetch -q --update-head-ok '{BUNDLE}' refs/*:refs/*"));
    repo.git("switch -qf work");
    repo
}

#[test]
fn the_first_format_opens_whole() {
    let repo = restored();
    assert_eq!(repo.json("verify")["threads"], 8);
    let brief = |thread: &Value| {
        let bodies =
            thread["comments"].as_array().unwrap().iter().map(|it| it["body"].as_str().unwrap());
        let place = format!("{}:{}", thread["path"].as_str().unwrap_or("-"), thread["start_line"]);
        let [label, status, intent] =
            ["label", "status", "intent"].map(|it| thread[it].as_str().unwrap());
        format!("{label} {status} {intent} {place} {}", bodies.collect::<Vec<_>>().join(" | "))
    };
    let listing = repo.json("list --all --all-branches");
    let threads: Vec<String> = listing["threads"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(
        threads,
        [
            "R1 resolved change ledger.txt:null Handle the error. | Thanks.",
            "R2 open question ledger.txt:7 Why twice? | It closes the loop. | Say so there.",
            "R3 handled note new.txt:null Split this file.",
            "R4 open change -:null Add a test.",
            "R5 open change ledger.txt:5 Why was this removed?",
            "R6 open change ledger.txt:1 Shorter.",
            "R9 open change ledger.txt:6 In the round.",
            "R10 open change -:null On a deleted branch.",
        ]
    );
    assert_eq!(repo.labels("--deleted"), "R7");
    assert_eq!(repo.labels("--branch gone"), "R2 R3 R4 R5 R6 R9 R10");
    assert_eq!(repo.labels("--branch main"), "");
    assert_eq!(repo.thread("R1")["summary"], "It returns the error.");
    assert_eq!(repo.thread("R1")["comments"][0]["created_at"], "2027-01-01T10:00:00Z");
    assert!(repo.crit("diff R1").stdout.contains("-unwrap\n+return the error\n"));
    for label in ["R1", "R2", "R3", "R4", "R5", "R6", "R9", "R10"] {
        repo.crit(&format!("show {label}"));
        repo.crit(&format!("diff {label} --all"));
    }

    let status = repo.json("status");
    let marks: Vec<&Value> =
        status["files"].as_array().unwrap().iter().map(|it| &it["review"]).collect();
    assert_eq!(json!(marks), json!(["reviewed", "stale"]));
    assert_eq!(repo.crit("diff-since-review --name-only").stdout, "new.txt\n");
    let rounds = repo.crit("rounds").stdout;
    assert!(rounds.contains("The ledger") && rounds.contains("The commit"), "{rounds}");
    repo.crit("log");
}

#[test]
fn the_first_format_can_be_written_to() {
    let repo = restored();
    assert_eq!(repo.json("comment -m Today.")["threads"][0]["label"], "R11");
    for command in ["apply R6", "resolve R3", "restore R7", "mark --all", "submit", "gc"] {
        repo.crit(command);
    }
    assert!(repo.read("ledger.txt").starts_with("open\n"));
    repo.expect_health();
}
