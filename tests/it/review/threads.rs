use serde_json::json;

use super::feature;
use crate::sandbox::Sandbox;

#[test]
fn a_thread_has_the_documented_json() {
    let repo = feature().env("GIT_CRIT_NOW", "2027-01-02T10:00:00Z");
    assert_eq!(repo.crit("comment a.txt:4-5 -m 'Shorter, please.'").stdout, "R1  a.txt:4-5\n");
    repo.set_line(4, "four\n");
    repo.agent().crit("handle R1 -m Shortened.");
    let answer = repo.json("show R1");
    let id = &answer["threads"][0]["id"];
    assert_eq!(id.as_str().unwrap().len(), 16);
    let patch = "diff --git a/a.txt b/a.txt\n--- a/a.txt\n+++ b/a.txt\n@@ -1,7 +1,7 @@\n line 1\n line 2\n line 3\n-line 4\n+four\n line 5\n line 6\n line 7\n";
    let expected = json!({"version": 1, "branch": "feature", "whitespace_hidden": 0, "threads": [{
        "id": id, "label": "R1", "status": "handled", "intent": "change", "turn": "human",
        "path": "a.txt", "side": "new", "start_line": null, "end_line": null, "outdated": true,
        "original": {"path": "a.txt", "start_line": 4, "end_line": 5},
        "anchor_text": "line 4\nline 5\n", "suggestion": null, "summary": "Shortened.",
        "declined": false, "outcome": "changed", "regressed": false, "pinned": false, "commit": null, "deleted": false, "branch": "feature",
        "comments": [{"id": id, "author": {"name": "ana", "kind": "human"}, "body": "Shorter, please.", "created_at": "2027-01-02T10:00:00Z"}],
        "change": {
            "outcome": "changed", "attempt": null,
            "work": [{"path": "a.txt", "reason": "region", "old_start": 4, "old_lines": 1, "new_start": 4, "new_lines": 1}],
            "changed": true, "before": "line 4\nline 5\n", "after": "four\nline 5\n", "after_start_line": 4, "patch": patch,
            "now": false, "changed_again": false, "changed_elsewhere": [], "upstream": "unaffected", "unknown": false, "left_out": []
        }
    }]});
    assert_eq!(answer, expected);
}

#[test]
fn every_spelling_of_a_target_works() {
    let repo = feature();
    repo.write("sub/odd:2", "x\ny\nz\n");
    repo.write("sub/odd", "1\n2\n3\n");
    let absolute = format!("{}/a.txt:7", repo.dir.display());
    let cases = [
        ("../a.txt:3", "../a.txt:3"),
        ("../a.txt:3-5", "../a.txt:3-5"),
        ("../a.txt:3:14", "../a.txt:3"),
        ("../a.txt:3:14:", "../a.txt:3"),
        ("'../a.txt#L3-L5'", "../a.txt:3-5"),
        ("'../a.txt#L9'", "../a.txt:9"),
        (&absolute, "../a.txt:7"),
        ("../a.txt", "../a.txt"),
        ("odd:2", "odd:2"),
        ("odd:2:3", "odd:2:3"),
        ("../a.txt --match 'line 17'", "../a.txt:17"),
        ("../a.txt:1-9 --match 'line 2'", "../a.txt:2"),
        ("../a.txt --match '28\nline 29'", "../a.txt:28-29"),
        ("", "(whole review)"),
    ];
    for ((typed, place), label) in cases.into_iter().zip(1..) {
        assert_eq!(
            repo.at("sub").crit(&format!("comment {typed} -m x")).stdout,
            format!("R{label}  {place}\n"),
            "{typed}"
        );
    }
    assert_eq!(repo.thread("R9")["path"], "sub/odd:2");
    assert_eq!(repo.thread("R10")["anchor_text"], "z\n");
}

#[test]
fn lines_can_be_counted_in_another_version() {
    let repo = feature();
    repo.set_line(1, "staged\nline 1\n");
    repo.git("add a.txt");
    repo.set_line(1, "unstaged\nline 1\n");
    repo.set_line(20, "");
    assert_eq!(repo.crit("comment --rev HEAD a.txt:5 -m x").stdout, "R1  a.txt:7\n");
    assert_eq!(repo.crit("comment --staged a.txt:5 -m x").stdout, "R2  a.txt:6\n");
    repo.try_crit("comment --rev HEAD a.txt:20 -m x").fails_with("are not in the working tree");
    repo.set_line(30, "line 9\n");
    repo.try_crit("comment --rev HEAD a.txt:9 -m x").fails_with("more than once");

    repo.crit("comment --old a.txt:20 -m 'Put this back.'");
    let thread = repo.thread("R3");
    assert_eq!(
        (&thread["side"], &thread["start_line"], &thread["anchor_text"]),
        (&json!("old"), &json!(20), &json!("line 20\n"))
    );
    repo.set_line(21, "line 20\nline 21\n");
    assert_eq!(repo.changed_lines("diff R3"), "+line 20");
}

#[test]
fn removed_code_can_be_commented_on_after_a_rename_or_a_deletion() {
    let repo = feature();
    repo.set_line(20, "");
    repo.git("mv a.txt b.txt");
    repo.git("rm -q other.txt");
    repo.crit("comment --old b.txt:20 -m x");
    assert_eq!(repo.thread("R1")["anchor_text"], "line 20\n");
    repo.crit("comment --old other.txt:1 -m x");
    repo.crit("comment other.txt -m 'Why is it gone?'");
    assert_eq!(repo.thread("R3")["outdated"], false);
    repo.try_crit("comment other.txt:1 -m x").fails_with("has been deleted");
    repo.write("other.txt", "other\n");
    assert_eq!(repo.changed_lines("diff R2"), "+other");
}

#[test]
fn messages_come_as_in_git() {
    let repo = feature();
    repo.write("../message", "\r\n# Heading\r\n\r\n    indented\r\n\r\n");
    repo.crit("comment -m one -m '- two'");
    repo.crit("comment -F ../message");
    repo.crit_with_input("comment -F -", "piped\n").ok();
    let bodies = ["R1", "R2", "R3"].map(|label| repo.thread(label)["comments"][0]["body"].clone());
    assert_eq!(bodies, ["one\n\n- two", "# Heading\n\n    indented", "piped"]);
}

#[test]
fn a_batch_shares_one_write() {
    let repo = feature();
    let batch = r#"{"path": "a.txt", "start_line": 2, "end_line": 3, "body": "a"}

{"path": "other.txt", "body": "b", "intent": "note"}
{"body": "c", "intent": "question", "path": null}
{"path": "a.txt", "start_line": 9, "body": "d", "suggestion": "nine"}"#;
    repo.write("sub/x", "");
    assert_eq!(
        repo.at("sub").crit_with_input("comment --batch", batch).ok().stdout,
        "R1  ../a.txt:2-3\nR2  ../other.txt\nR3  (whole review)\nR4  ../a.txt:9\n"
    );
    assert_eq!(repo.read(".git/logs/refs/crit").lines().count(), 1);
    assert_eq!(repo.labels("--intent note,question"), "R2 R3");
    assert_eq!(repo.thread("R4")["suggestion"], "nine");
}

#[test]
fn status_and_turn_follow_the_conversation() {
    let repo = feature();
    let state = || {
        let thread = repo.thread("r1");
        format!(
            "{} {} {} {}",
            thread["status"],
            thread["turn"],
            thread["summary"],
            thread["comments"].as_array().unwrap().len()
        )
        .replace('"', "")
    };
    repo.crit("comment a.txt:3 -m x");
    assert_eq!(state(), "open agent null 1");
    repo.agent().crit("reply R1 -m 'Which way?'");
    assert_eq!(state(), "open human null 2");
    repo.agent().crit("handle R1 -m first");
    repo.agent().crit("handle R1 -m second");
    repo.agent().crit("reply R1 -m more");
    assert_eq!(state(), "handled human second 3");
    repo.crit("reply R1 -m No.");
    assert_eq!(state(), "open agent null 4");
    assert_eq!(repo.thread("R1")["change"]["now"], true);
    repo.agent().crit("handle R1 -m third");
    repo.crit("resolve R1 -m Thanks.");
    assert_eq!(state(), "resolved null third 5");
    repo.agent().try_crit("handle R1 -m again").fails_with("already resolved");
    repo.crit("reopen R1");
    assert_eq!(state(), "open agent null 5");
    assert!(repo.crit("log R1").stdout.contains("second"), "the history keeps the words");
}

#[test]
fn commands_take_several_threads_and_answer_in_that_order() {
    let repo = feature();
    (1..=3).for_each(|line| drop(repo.crit(&format!("comment a.txt:{line} -m x"))));
    let prefix = repo.thread("R2")["id"].as_str().unwrap()[..8].to_uppercase();
    for command in ["reply -m y", "handle -m y", "resolve", "reopen", "show", "delete", "restore"] {
        let answer = repo.json(&format!("{command} R3 {prefix} r3"));
        assert_eq!(
            answer["threads"]
                .as_array()
                .unwrap()
                .iter()
                .map(|thread| &thread["label"])
                .collect::<Vec<_>>(),
            ["R3", "R2"],
            "{command}"
        );
    }
    repo.try_crit("resolve R1 R9").fails_with("no thread 'R9'");
    assert_eq!(repo.thread("R1")["status"], "open");
}

#[test]
fn who_is_speaking() {
    let repo = feature();
    let author = |repo: Sandbox, options: &str| {
        repo.json(&format!("comment -m x {options}"))["threads"][0]["comments"][0]["author"].clone()
    };
    assert_eq!(author(repo.clone(), "--agent codex"), json!({"name": "codex", "kind": "agent"}));
    assert_eq!(author(repo.env("AI_AGENT", "amp"), ""), json!({"name": "amp", "kind": "agent"}));
    assert_eq!(
        author(repo.env("CURSOR_AGENT", "1"), ""),
        json!({"name": "cursor", "kind": "agent"})
    );
    assert_eq!(author(repo.env("CLAUDECODE", "1"), ""), json!({"name": "ana", "kind": "human"}));
    assert_eq!(author(repo.agent(), "--human"), json!({"name": "ana", "kind": "human"}));
}

#[test]
fn an_agent_keeps_off_what_a_person_wrote() {
    let (repo, agent) = (feature(), |repo: &Sandbox, command: &str| repo.agent().try_crit(command));
    repo.crit("comment a.txt:3 -m mine");
    agent(&repo, "comment a.txt:9 -m theirs").ok();
    agent(&repo, "comment a.txt:12 -m answered").ok();
    repo.crit("reply R3 -m 'and mine'");
    for command in [
        "resolve R1",
        "resolve --all",
        "edit R1 -m x",
        "delete R1",
        "delete R3",
        "delete R3.2",
        "mark a.txt",
        "unmark --all",
        "diff-since-review --mark",
    ] {
        assert!(
            agent(&repo, command).fails_with("an agent cannot").stderr.contains("handle"),
            "{command}"
        );
    }
    assert_eq!(repo.labels("--status open"), "R1 R2 R3");
    for command in ["status", "gate"] {
        let said = agent(&repo, command).text();
        assert!(
            said.contains("git crit handle")
                && !said.contains("crit resolve")
                && !said.contains("crit mark"),
            "{said}"
        );
    }
    ["edit R2 -m better", "resolve R2", "delete R2"]
        .into_iter()
        .for_each(|command| drop(agent(&repo, command).ok()));
    repo.agent().git("-c crit.agentsMayResolve=true crit resolve R1");
    assert_eq!(repo.thread("R1")["status"], "resolved");
}

#[test]
fn editing_and_deleting_reach_single_replies_and_can_be_undone() {
    let repo = feature();
    repo.crit("comment a.txt:3 -m first");
    repo.crit("reply R1 -m second");
    repo.crit("reply R1 -m third");
    let bodies = || {
        repo.thread("R1")["comments"]
            .as_array()
            .unwrap()
            .iter()
            .map(|comment| comment["body"].clone())
            .collect::<Vec<_>>()
    };
    let third = repo.thread("R1")["comments"][2]["id"].as_str().unwrap().to_owned();
    repo.crit("delete R1.2");
    repo.crit("edit R1 -m opening");
    repo.crit(&format!("edit {third} -m last"));
    assert_eq!(bodies(), ["opening", "last"]);
    repo.crit("restore R1.2");
    repo.crit("delete R1");
    assert_eq!((repo.labels("--all"), repo.labels("--deleted")), ("".into(), "R1".into()));
    repo.try_crit("show R1").fails_with("was deleted");
    assert_eq!(repo.crit("comment -m x").stdout, "R2  (whole review)\n");
    repo.crit("restore R1");
    assert_eq!(bodies(), ["opening", "second", "last"]);
}

#[test]
fn filters_pick_for_listing_and_for_bulk_work() {
    let repo = feature();
    repo.write("src/b.txt", "Unwrap\n");
    repo.crit("comment a.txt:3 -m 'Avoid unwrap.'");
    repo.crit("comment src/b.txt:1 -m two");
    repo.crit("comment a.txt:9 --note -m three --agent lint");
    repo.crit("comment a.txt:12 -m four");
    repo.agent().crit("handle R2 R4 -m done");
    repo.crit("resolve R4");
    repo.set_line(9, "");
    let cases = [
        ("", "R1 R2 R3"),
        ("--all", "R1 R2 R3 R4"),
        ("--status handled,resolved", "R2 R4"),
        ("--grep UNWRAP", "R1 R2"),
        ("src", "R2"),
        ("--author agent", "R3"),
        ("--outdated", "R3"),
    ];
    cases
        .into_iter()
        .for_each(|(options, labels)| assert_eq!(repo.labels(options), labels, "{options}"));
    assert!(repo.crit("list src").stderr.contains("3 threads hidden"));
    repo.try_crit("resolve").fails_with("nothing says which");
    repo.try_crit("resolve R1 --status open").fails_with("both named and filtered");
    repo.try_crit("resolve nowhere").fails_with("no file or folder");
    repo.crit("resolve --status handled");
    repo.crit("delete --intent note a.txt");
    assert_eq!((repo.labels(""), repo.labels("--all")), ("R1".into(), "R1 R2 R4".into()));
}

#[test]
fn show_puts_the_summary_beside_the_real_change() {
    let repo = feature().env("GIT_CRIT_NOW", "2027-01-02T10:00:00Z");
    repo.crit("comment a.txt:9-10 -m 'Merge these.'");
    repo.set_line(1, "new\nline 1\n");
    repo.set_line(9, "");
    repo.set_line(10, "both\n");
    assert!(repo.crit("show R1").stdout.contains("Now\n  10 │ both"));
    repo.agent().crit("handle R1 -m Merged.");
    insta::assert_snapshot!(repo.crit("show R1").stdout, @"
    R1  handled, changed  a.txt

    ana  2027-01-02 10:00
        Merge these.
    claude (agent) handled it  2027-01-02 10:00
        Merged.

    Before
       9 │ line 9
      10 │ line 10

    After
      10 │ both
    ");
}
