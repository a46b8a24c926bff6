//! Documents, and other sources that are answered by revising them.

use serde_json::json;

use super::client::Client;
use super::each;
use crate::sandbox::{Sandbox, numbered};

const PLAN: &str = "# Plan\n\nStore it in a file.\n\nThen test it.\n\nThen ship it.\n";

/// A plan outside the repository, as `~/plan.md`, with R1 on its third line.
fn commented(source: &str) -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", &numbered(5))]);
    repo.write(repo.home().join("plan.md"), PLAN);
    request(&repo, source);
    let round = if source == "--doc" { "" } else { "--round" };
    repo.crit(&format!("comment plan.md:3 {round} -m Why?"));
    repo
}

fn request(repo: &Sandbox, source: &str) {
    repo.agent().crit(&format!("request {source} {}/plan.md", repo.home().display()));
}

fn revise(repo: &Sandbox) {
    repo.write(repo.home().join("plan.md"), PLAN.replace("a file", "SQLite"));
}

#[track_caller]
fn assert_shows_revision(repo: &Sandbox, added: &str) {
    assert_eq!(repo.json("show R1")["threads"][0]["change"]["outcome"], "changed");
    assert!(repo.crit("diff R1").stdout.contains(added));
    let status = repo.json("status").to_string();
    for alarm in ["handled_without_change", "changed_since_handled", "regressed"] {
        assert!(status.contains(&format!("\"{alarm}\":[]")), "{status}");
    }
}

#[test]
fn a_revision_shows_whether_it_is_requested_before_the_report_or_not() {
    for (source, asks_first) in [("--doc", true), ("--doc", false), ("--files /dev/null", false)] {
        let repo = commented(source);
        repo.crit("submit");
        revise(&repo);
        if asks_first {
            request(&repo, source);
        }
        repo.agent().crit("handle R1 -m Done.");
        assert_shows_revision(&repo, "-Store it in a file.\n+Store it in SQLite.\n");
        let since = repo.json("diff-since-review");
        assert_eq!(each(&since["files"][0]["hunks"], "threads"), r#"["R1"]"#);
        if source == "--doc" {
            assert!(repo.crit("diff").stdout.contains("\n Then test it.\n"));
        }
    }
}

#[test]
fn a_report_on_an_unrevised_document_raises_the_alarm_until_the_revision_comes() {
    let repo = commented("--doc");
    assert!(repo.agent().crit("handle R1 -m Done.").stderr.contains("did not change"));
    revise(&repo);
    request(&repo, "--doc");
    assert_shows_revision(&repo, "+Store it in SQLite.\n");
    assert_eq!(repo.thread("R1")["summary"], "Done.");
    assert_eq!(repo.crit("log").stdout.matches("handled").count(), 1);
}

#[test]
fn a_report_on_a_piped_patch_waits_for_the_next_request() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    let request = |line: &str| {
        let patch = format!("--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-one\n+{line}\n");
        repo.agent().crit_with_input("request --patch -", patch).ok();
    };
    request("two");
    repo.crit("comment a.txt:1 --round -m No.");
    assert!(!repo.agent().crit("handle R1 -m Done.").stderr.contains("did not change"));
    request("three");
    assert_shows_revision(&repo, "-two\n+three\n");
}

#[test]
fn a_plan_and_the_code_have_their_own_threads_and_verdicts() {
    let repo = commented("--doc");
    repo.crit("comment -m Vague.");
    assert_eq!(repo.thread("R2")["path"], "plan.md");
    repo.crit("gate");
    repo.replace("a.txt", "line 1\n", "one\n");
    repo.agent().crit("request");
    repo.crit("comment a.txt:1 -m No.");
    assert_eq!(repo.json("submit --round 1")["open"], json!(["R1", "R2"]));
    assert_eq!(repo.json("submit --round 2")["open"], json!(["R3"]));
    assert_eq!(each(&repo.agent().json("wait")["threads"], "label"), "R3");

    repo.crit("resolve R1 R2");
    assert_eq!(repo.json("submit --round 1")["verdict"], "approved");
    assert!(repo.agent().crit("wait --round 1").stderr.contains("and no code"));
    assert!(repo.json("status")["overtaken"].is_null());
    repo.crit("gc --older-than 0");
    repo.crit("verify");
}

#[test]
fn a_branch_goes_on_with_the_plan_that_it_inherits() {
    let repo = commented("--doc");
    repo.git("switch -q -c feature");
    revise(&repo);
    request(&repo, "--doc");
    repo.agent().crit("handle R1 -m Done.");
    assert_shows_revision(&repo, "+Store it in SQLite.\n");
    assert_eq!(repo.json("submit")["handled"][0], "R1");
}

#[test]
fn a_file_of_the_repository_comes_before_a_document_of_its_name() {
    let repo = commented("--doc");
    repo.write("plan.md", "Another.\n");
    repo.crit("comment plan.md:1 -m Here.");
    repo.crit(&format!("comment {}/plan.md:1 -m There.", repo.home().display()));
    let texts = ["R2", "R3"].map(|label| repo.thread(label)["anchor_text"].clone());
    assert_eq!(texts, ["Another.\n", "# Plan\n"]);
}

#[test]
fn a_plan_in_the_working_tree_is_compared_with_its_reviewed_version() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.write("plan.md", PLAN);
    repo.agent().crit("request --doc plan.md");
    repo.crit("comment plan.md:3 -m Why?");
    repo.replace("plan.md", "a file", "SQLite");
    repo.try_crit("comment plan.md:3 -m Which?").fails_with("have changed since");
    repo.agent().crit("handle R1 -m Done.");
    assert!(repo.crit("diff-since-review").stdout.contains("\n-Store it in a file.\n"));
    repo.crit("gate");
}

#[test]
fn over_mcp_a_plan_is_text_and_no_file_outside_is_read() {
    let repo = commented("--doc");
    revise(&repo);
    let mut agent = Client::new(&repo.agent());
    let report = json!({ "thread": "R1", "summary": "Done.", "also": ["plan.md:8"] });
    assert_eq!(agent.call("handle", report)["outcome"], "unknown");
    let doc = json!({ "doc": { "name": "plan.md", "text": format!("{PLAN}Because.\n") } });
    assert_eq!(agent.call("request_review", doc)["round"], 1);
    let thread = agent.call("get_thread", json!({ "thread": "R1" }));
    assert_eq!(thread["outcome"], "changed_elsewhere");
    assert!(!thread.to_string().contains("SQLite"));
    agent.refused("request_review", json!({ "doc": { "name": "../a", "text": "" } }), "name");
}
