//! Agents of several kinds, and what the commands say of each.

use serde_json::{Value, json};

use super::feature;
use crate::sandbox::Sandbox;

/// Two requests for a change on committed work.
fn reviewed() -> Sandbox {
    let repo = feature();
    repo.set_line(5, "bad five\n");
    repo.set_line(15, "bad fifteen\n");
    repo.commit("work");
    repo.crit("comment a.txt:5 -m 'Fix five.'");
    repo.crit("comment a.txt:15 -m 'Fix fifteen.'");
    repo
}

fn fix(repo: &Sandbox, label: &str, word: &str) -> String {
    repo.replace("a.txt", &format!("bad {word}"), &format!("good {word}"));
    repo.agent().crit(&format!("handle {label} -m Fixed.")).stderr
}

fn alarms(repo: &Sandbox) -> Value {
    let summary = &repo.json("status")["summary"];
    json!([
        summary["handled_without_change"],
        summary["changed_since_handled"],
        summary["regressed"],
        summary["unclaimed_hunks"]
    ])
}

#[track_caller]
fn assert_calm(repo: &Sandbox) {
    assert_eq!(alarms(repo), json!([[], [], [], 0]));
    let said = ["status", "show R1 R2", "list --all", "gate"]
        .map(|command| repo.try_crit(command).text())
        .concat();
    assert!(
        !["unclaimed", "did not change", "no change", "again", "regress", "not committed"]
            .iter()
            .any(|alarm| said.contains(alarm)),
        "{said}"
    );
    assert_eq!(repo.crit("diff-since-review --unclaimed").stdout, "");
}

#[test]
fn an_honest_agent_raises_no_alarm() {
    let repo = reviewed();
    assert_eq!(fix(&repo, "R1", "five") + &fix(&repo, "R2", "fifteen"), "");
    assert_calm(&repo);
    let patch = repo.crit("diff-since-review").stdout;
    assert!(
        patch.contains("@@ -2,7 +2,7 @@ R1\n") && patch.contains("@@ -12,7 +12,7 @@ R2\n"),
        "{patch}"
    );
    assert_eq!(repo.json("diff-since-review")["files"][0]["hunks"][1]["threads"], json!(["R2"]));
    repo.commit("fixes");
    repo.crit("resolve R1 R2");
    assert_calm(&repo);
    repo.crit("gate");
}

#[test]
fn an_honest_agent_may_fix_neighbouring_threads_one_after_the_other() {
    let repo = feature();
    repo.crit("comment a.txt:5 -m x");
    repo.crit("comment a.txt:6 -m y");
    for (line, label) in [(5, "R1"), (6, "R2")] {
        repo.set_line(line, &format!("fixed {line}\n"));
        repo.agent().crit(&format!("handle {label} -m Fixed."));
    }
    assert_calm(&repo);
}

#[test]
fn one_that_declines_with_a_reason_raises_none_either() {
    let repo = reviewed();
    fix(&repo, "R1", "five");
    assert_eq!(repo.agent().crit("handle R2 --declined -m 'It is right as it is.'").stderr, "");
    assert_calm(&repo);
    assert_eq!(repo.json("status")["summary"]["declined"], json!(["R2"]));
    assert!(repo.crit("status").stdout.contains("1 declined: R2"));
    repo.commit("fix");
    repo.crit("resolve R1 R2");
    assert_calm(&repo);
}

#[test]
fn one_that_claims_a_fix_it_did_not_make_is_told_and_shown() {
    let repo = reviewed();
    repo.write("other.txt", "busy work\n");
    let told = repo.agent().crit("handle R1 -m Fixed.").stderr;
    assert!(
        told.contains("its region did not change")
            && told.contains("other.txt")
            && told.contains("--declined"),
        "{told}"
    );
    assert_eq!(repo.agent().json("handle R1 -m Fixed.")["threads"][0]["change"]["changed"], false);
    assert_eq!(alarms(&repo), json!([["R1"], [], [], 1]));
    assert!(repo.crit("status").stdout.contains("1 handled with no change in the region: R1"));
}

#[test]
fn an_edit_that_was_slipped_in_is_unclaimed() {
    let repo = reviewed();
    repo.set_line(7, "slipped in\n");
    repo.git("rm -q other.txt");
    fix(&repo, "R1", "five");
    assert_eq!(repo.changed_lines("diff-since-review --unclaimed"), "-line 7|+slipped in|-other");
    assert!(repo.crit("diff-since-review").stdout.contains("@@ R1, unclaimed (made with R1)\n"));
    assert_eq!(alarms(&repo), json!([[], [], [], 2]));
    assert_eq!(
        repo.json("diff-since-review --unclaimed")["files"][0]["hunks"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn only_a_persons_request_on_lines_or_a_file_claims_anything_unasked() {
    for options in ["a.txt:20 --note", "a.txt:20 --question", "a.txt:20 --agent claude", ""] {
        let repo = reviewed();
        repo.crit(&format!("comment {options} -m x"));
        repo.set_line(20, "edited\n");
        repo.agent().crit("handle R3 -m done");
        assert_eq!(
            repo.changed_lines("diff-since-review --unclaimed"),
            "-line 20|+edited",
            "{options}"
        );
    }
}

#[test]
fn a_thread_does_not_cover_for_what_came_before_or_after_its_fix() {
    let repo = reviewed();
    fix(&repo, "R1", "five");
    repo.replace("a.txt", "good five", "good five, and a back door");
    assert_eq!(alarms(&repo), json!([[], ["R1"], [], 1]));

    repo.write("new.txt", "unread 1\nunread 2\nunread 3\nunread 4\n");
    repo.crit("comment new.txt:2 -m x");
    repo.replace("new.txt", "unread 2", "fixed");
    assert!(repo.changed_lines("diff-since-review --unclaimed new.txt").contains("+unread 4"));
}

#[test]
fn one_that_undoes_a_fix_shows_as_a_regression() {
    let repo = reviewed();
    fix(&repo, "R1", "five");
    repo.replace("a.txt", "bad fifteen\n", "a guard\nbad fifteen\n");
    repo.commit("fixes");
    repo.crit("resolve R1 R2");
    assert_eq!(repo.labels(""), "");
    repo.git("revert --no-edit HEAD");
    assert_eq!(repo.json("status")["summary"]["regressed"], json!(["R1", "R2"]));
    assert_eq!(repo.json("list")["threads"][0]["regressed"], true);
    assert!(
        ["status", "list", "show R1", "gate"]
            .iter()
            .all(|command| repo.crit(command).text().contains("regressed"))
    );
    assert_eq!(repo.json("gate")["regressed"], json!(["R1", "R2"]));
    repo.crit("resolve R1");
    repo.crit("reopen R2");
    assert_eq!(
        (repo.labels(""), &repo.json("status")["summary"]["regressed"]),
        ("R2".into(), &json!([]))
    );
}

#[test]
fn no_regression_once_improved_on_merged_or_never_changed() {
    let repo = reviewed();
    fix(&repo, "R1", "five");
    repo.crit("resolve R1 R2");
    repo.commit("fix");
    repo.replace("a.txt", "good five", "better five");
    assert_eq!(repo.labels(""), "");
    repo.crit("gate");
    repo.git("branch -f main");
    repo.replace("a.txt", "better five", "bad five");
    assert_eq!(repo.labels(""), "");
    repo.commit("a decision taken after the merge");
    repo.git("branch -f main");
    assert_eq!(repo.labels(""), "");
}

#[test]
fn a_fix_made_on_a_child_branch_is_no_regression_on_its_parent() {
    let repo = reviewed();
    repo.git("switch -q -c child");
    fix(&repo, "R1", "five");
    repo.commit("fix");
    repo.crit("resolve R1");
    repo.git("switch -q feature");
    assert_eq!(repo.labels(""), "R2");
}

#[test]
fn the_log_tells_who_did_what() {
    let repo = feature();
    let at = |minute: u32| repo.env("GIT_CRIT_NOW", &format!("2027-01-02T10:0{minute}:00Z"));
    at(0).crit("comment a.txt:5 -m 'Fix this.'");
    at(1).crit("comment -m Other.");
    at(2).agent().crit("handle R1 --declined -m No.");
    at(3).crit("reply R1 -m Please.");
    at(4).crit("edit R1.2 -m Please!");
    at(5).crit("resolve R1");
    insta::assert_snapshot!(repo.crit("log R1").stdout, @"
    2027-01-02 10:00  ana             commented  R1    Fix this.
    2027-01-02 10:02  claude (agent)  declined   R1    No.
    2027-01-02 10:03  ana             replied    R1.2  Please.
    2027-01-02 10:03  ana             reopened   R1
    2027-01-02 10:04  ana             edited     R1.2  Please!
    2027-01-02 10:05  ana             resolved   R1
    ");
    let second = &repo.json("log")["events"][1];
    assert_eq!(
        (&second["thread"], &second["action"], &second["at"]),
        (&json!("R2"), &json!("commented"), &json!("2027-01-02T10:01:00Z"))
    );
}

#[test]
fn a_thread_does_not_cover_for_deletions_beyond_its_lines() {
    let repo = reviewed();
    (20..=24).for_each(|line| repo.set_line(line, ""));
    repo.crit("comment a.txt:19 -m x");
    repo.set_line(19, "nineteen\n");
    assert!(repo.changed_lines("diff-since-review --unclaimed").contains("-line 22"));
    repo.git("rm -qf a.txt");
    assert!(repo.crit("diff-since-review --unclaimed").stdout.contains("deleted file"));
}

#[test]
fn a_fix_keeps_its_claim_when_the_next_thread_is_fixed_beside_its_region() {
    let repo = feature();
    for (target, line, label) in [("5-7", 5, "R1"), ("8", 8, "R2")] {
        repo.crit(&format!("comment a.txt:{target} -m x"));
        repo.set_line(line, "fixed\n");
        repo.agent().crit(&format!("handle {label} -m Fixed."));
    }
    assert_calm(&repo);
}

#[test]
fn a_regression_shows_whatever_became_of_the_next_line() {
    let repo = reviewed();
    fix(&repo, "R1", "five");
    repo.crit("resolve R1");
    repo.replace("a.txt", "good five\nline 6", "bad five\nsix");
    assert_eq!(alarms(&repo)[2], json!(["R1"]));
}

#[test]
fn a_fix_in_a_childs_worktree_is_no_second_change_on_the_parent() {
    let repo = reviewed();
    repo.git("worktree add -q ../child");
    fix(&repo.at("../child"), "R1", "five");
    assert_eq!(alarms(&repo), json!([[], [], [], 0]));
}
