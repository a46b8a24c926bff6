//! Purging a secret from the store, as docs/upkeep.md tells.

use bstr::ByteSlice;
use serde_json::json;

use super::{in_each_ref_format, noise, started};
use crate::sandbox::Sandbox;

const SECRET: &str = "s3cr\"et-t0ken";
const TAIL: &str = "et-t0ken";

fn is_in_any_object(repo: &Sandbox, text: &str) -> bool {
    repo.try_git("cat-file --batch-all-objects --batch").ok().bytes.contains_str(text)
}

#[test]
fn a_purged_secret_is_in_no_object_and_no_thread_is_lost() {
    in_each_ref_format(|repo| {
        repo.write("conf/.env", format!("USER=ana\nTOKEN={SECRET}\n"));
        repo.write("latin1.txt", [b"caf\xe9 ", SECRET.as_bytes(), b"\n"].concat());
        repo.crit("comment a.txt:3 -m 'Only its snapshot has it.'");
        repo.crit("comment conf/.env:2 -m 'Its text has it.'");
        repo.crit(&format!("comment latin1.txt:1 -m 'Not {SECRET}!'"));
        repo.crit("edit R3 -m 'Edited out.'");
        repo.crit("mark --all");
        repo.replace("a.txt", "line 3\n", "fixed\n");
        repo.crit("handle R1 -m Done.");
        repo.git("gc -q");
        let (root, change) = (repo.stored_id(""), repo.crit("diff R1 --all").stdout);

        let planned = repo.json(&format!("gc -n --purge '{SECRET}'"));
        assert_eq!(planned["paths"], json!(["conf/.env", "latin1.txt"]));
        assert_eq!(planned["still_on_disk"].as_array().unwrap().len(), 2);
        assert_eq!(repo.stored_id(""), root);

        repo.sh("rm conf/.env latin1.txt").ok();
        repo.crit_with_input("gc --purge -", format!("{SECRET}\r\n\n")).ok();
        repo.git("gc -q --prune=now");
        assert!(!is_in_any_object(&repo, TAIL) && !is_in_any_object(&repo, "101,116,45,116,48"));
        assert!(!repo.read(".git/crit/journal").contains(&root));
        assert_eq!(repo.sh(&format!("grep -rl {TAIL} .git/crit")).stdout, "");
        assert_eq!(repo.labels(""), "R1 R2 R3");
        assert_eq!(repo.thread("R2")["anchor_text"], "TOKEN=***REMOVED***\n");
        assert_eq!(repo.crit("diff R1 --all").stdout, change);
        repo.crit("diff-since-review");
        repo.expect_health();
    });
}

#[test]
fn a_secret_that_was_committed_leaves_the_store_and_the_review_goes_on() {
    let repo = started();
    repo.write("token.txt", SECRET);
    repo.commit("oops");
    repo.git("switch -qc work");
    repo.replace("a.txt", "line 3\n", "read\n");
    repo.crit("comment a.txt:3 -m Look.");
    repo.crit("mark --all");
    repo.sh(
        "git rm -q token.txt; git commit -q --amend --allow-empty -m clean; git branch -f main",
    )
    .ok();
    repo.crit(&format!("gc --purge {TAIL}"));
    repo.prune_everything();
    assert!(!is_in_any_object(&repo, TAIL));
    repo.replace("a.txt", "read\n", "fixed\n");
    assert!(repo.crit("diff R1").stdout.contains("-read\n+fixed\n"));
    assert!(repo.crit("diff-since-review").stdout.contains("-read\n+fixed\n"));
    repo.expect_health();
}

#[test]
fn a_secret_that_only_an_earlier_state_has_is_purged_too() {
    let repo = started();
    repo.crit(&format!("comment -m '{SECRET}'"));
    repo.crit("gc R1");
    repo.git("gc -q --prune=now");
    assert!(is_in_any_object(&repo, TAIL));
    assert_eq!(repo.json(&format!("gc --purge {TAIL}"))["found"], false);
    repo.git("gc -q --prune=now");
    assert!(!is_in_any_object(&repo, TAIL));
}

#[test]
fn a_purge_that_would_do_harm_is_refused() {
    let repo = started();
    repo.crit("comment --question -m Why?");
    let root = repo.stored_id("");
    repo.try_crit("gc --purge line").fails_with("at least 6");
    repo.crit_with_input("gc --purge -", "").fails_with("at least 6");
    repo.try_crit("gc --purge question").fails_with("the store's own format");
    repo.agent().try_crit("gc --purge whatever").fails_with("an agent cannot");
    assert_eq!(repo.stored_id(""), root);
}

#[test]
fn a_secret_leaves_long_selections_their_suggestions_and_files_in_parts() {
    let repo = started();
    let line = |secret: &str| format!("{}{secret}{}", noise(1, 2000), noise(2, 2000));
    repo.write("min.js", format!("{SECRET}\n{}\n", line("s3cr")));
    // Only the joined pieces of this suggestion have the secret.
    repo.crit(&format!("comment min.js:2 --suggest '{}' -m Long.", line(SECRET)));
    repo.crit("comment min.js:1-2 -m Longer.");
    for number in 0..6 {
        repo.crit(&format!("reply R1 -m '{}{SECRET}'", noise(number, 4000)));
        repo.crit(&format!("submit -m '{}{SECRET}'", noise(number, 4000)));
    }
    repo.sh("rm min.js").ok();
    repo.crit(&format!("gc --purge '{SECRET}'"));
    repo.git("gc -q --prune=now");
    assert!(!is_in_any_object(&repo, TAIL));
    assert_eq!(repo.sh(&format!("grep -rl {TAIL} .git/crit")).stdout, "");
    let thread = repo.thread("R1");
    assert_eq!(thread["anchor_text"], format!("{}\n", line("s3cr")));
    assert_eq!(thread["suggestion"].as_str().unwrap().trim_end(), line("***REMOVED***"));
    assert_eq!(repo.thread("R2")["anchor_text"], format!("***REMOVED***\n{}\n", line("s3cr")));
    repo.expect_health();
}
