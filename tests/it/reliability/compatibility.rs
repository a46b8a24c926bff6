//! Stores as each format first wrote them. They must open for ever, so no fixture is ever remade.

use serde_json::{Value, json};

use super::ref_formats;
use crate::sandbox::Sandbox;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/store");

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Loose,
    Packed,
}

fn restored(options: &str, format: u32, refspecs: &str) -> Sandbox {
    let (repo, bundle) = (Sandbox::without_repo(), format!("{FIXTURES}/format-{format}.bundle"));
    repo.git(&format!("init -q {options}"));
    repo.git(&format!("fetch -q --update-head-ok '{bundle}' refs/heads/*:refs/heads/* {refspecs}"));
    repo.git("switch -qf work");
    repo
}

/// The fixture of format 1, with the ref, reflog, journal and settings that its clone had.
pub fn written_by_the_first_release(options: &str, packing: Packing) -> Sandbox {
    let repo = restored(options, 1, "refs/crit/store:refs/fetched");
    let script = "git update-ref --create-reflog -m 'crit: comment' refs/crit/store refs/fetched
        git update-ref -d refs/fetched
        mkdir .git/crit; printf '%s R11' $(git rev-parse refs/crit/store) > .git/crit/journal
        mv .git/objects/pack ../pack; cat ../pack/*.pack | git unpack-objects -q";
    repo.sh(script).ok();
    let index = repo.try_git("cat-file blob refs/crit/store:branches/index.json").json();
    let work = index["branches"].as_array().unwrap().iter().find(|it| it["name"] == "work");
    repo.git(&format!("config branch.work.critId {}", work.unwrap()["id"]));
    if packing == Packing::Packed {
        repo.git("gc -q");
    }
    repo
}

#[track_caller]
fn expect_the_whole_review(repo: &Sandbox) {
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
fn the_first_format_opens_whole_before_and_after_the_first_write() {
    for options in ref_formats() {
        for packing in [Packing::Loose, Packing::Packed] {
            let repo = written_by_the_first_release(options, packing);
            let refs = repo.git("for-each-ref");
            expect_the_whole_review(&repo);
            assert_eq!(repo.git("for-each-ref"), refs);
            repo.crit("edit R4 -m 'Add tests.'");
            repo.crit("edit R4 -m 'Add a test.'");
            assert_eq!(repo.stored_file("format"), "2\n");
            repo.prune_everything();
            expect_the_whole_review(&repo);
        }
    }
}

#[test]
fn the_first_write_makes_a_spare_copy_of_the_earlier_comments() {
    let repo = written_by_the_first_release("", Packing::Loose);
    repo.crit("reply R4 -m Today.");
    repo.git("update-ref -d refs/crit");
    repo.prune_everything();
    assert_eq!(repo.json("verify --repair")["threads"], 8);
    assert_eq!(repo.labels("--branch gone"), "R2 R3 R4 R5 R6 R9 R10");
}

#[test]
fn a_backup_of_each_format_opens_whole() {
    expect_the_whole_review(&restored("", 1, "refs/crit/store:refs/crit"));
    let repo = restored("", 2, "refs/crit:refs/crit");
    assert_eq!(repo.json("verify")["threads"], 9);
    let thread = repo.thread("R11");
    let long = "long ".repeat(300);
    assert_eq!(thread["anchor_text"], format!("{long}line\n"));
    assert_eq!(thread["suggestion"], format!("{long}lines"));
    assert_eq!(thread["comments"].as_array().unwrap().len(), 13);
}

#[test]
fn the_first_format_can_be_written_to() {
    let repo = restored("", 1, "refs/crit/store:refs/crit/store");
    assert_eq!(repo.json("comment -m Today.")["threads"][0]["label"], "R11");
    for command in ["apply R6", "resolve R3", "restore R7", "mark --all", "submit", "gc"] {
        repo.crit(command);
    }
    assert!(repo.read("ledger.txt").starts_with("open\n"));
    repo.expect_health();
}
