//! The three exports, and the quickfix list.

use serde_json::json;

use super::{bodies, import};
use crate::sandbox::{Sandbox, numbered};

/// A branch that changed lines 10 and 30 of 40.
fn feature() -> Sandbox {
    let repo = Sandbox::with(&[("src/a b.txt", &numbered(40))])
        .env("GIT_CRIT_NOW", "2027-01-02T10:00:00Z");
    repo.add_remote();
    repo.git("switch -qc feature");
    repo.replace("src/a b.txt", "line 10\n", "ten\n");
    repo.replace("src/a b.txt", "line 30\n", "thirty\n");
    repo.commit("work");
    repo.git("push -q origin feature");
    repo
}

#[test]
fn the_record_has_each_conversation_and_its_change() {
    let repo = feature();
    repo.crit("comment 'src/a b.txt:10' -m 'Use Vec<u8>.\n\n```\nopen fence'");
    repo.replace("src/a b.txt", "ten", "TEN");
    repo.agent().crit("handle R1 -m Done.");
    repo.crit("resolve R1");
    repo.crit("comment --note -m '# Tidy\u{1b}[2J'");
    insta::assert_snapshot!(repo.crit("export").stdout);
}

#[test]
fn the_record_has_the_whole_work_with_its_reasons() {
    let calls: String =
        (1..=5).map(|it| format!("start{it} = time.time()\n{}", numbered(it * 8))).collect();
    let moved = "def retry_delay(attempt):\n    delay = base_delay * attempt\n    log_the_delay(delay)\n    return delay\n";
    let repo = Sandbox::with(&[
        ("<a>.py", &calls),
        ("b.py", &format!("{moved}x = 1\n")),
        ("c.py", "y = 2\n"),
    ])
    .env("GIT_CRIT_NOW", "2027-01-02T10:00:00Z");
    repo.crit("comment '<a>.py:1' -m 'Use the monotonic clock.'");
    repo.crit("comment b.py:1-4 -m 'Move this, and clamp it.'");
    repo.write("<a>.py", calls.replace("time.time", "time.monotonic"));
    repo.write("logo.png", b"\0\x01");
    repo.agent().crit("handle R1 --also logo.png -m Done.");
    repo.write("b.py", "x = 1\n");
    repo.write("c.py", format!("y = 2\n{}", moved.replace("return delay", "return min(delay, 9)")));
    repo.agent().crit("handle R2 -m Moved.");
    insta::assert_snapshot!(repo.crit("export").stdout);
}

#[test]
fn sarif_and_github_say_what_came_of_each_report() {
    let repo = feature();
    repo.crit("comment 'src/a b.txt:10' -m Fixed.");
    repo.crit("comment 'src/a b.txt:30' -m Ignored.");
    repo.replace("src/a b.txt", "ten", "TEN");
    repo.write("{b}.txt", "helper\n");
    repo.agent().crit("handle R1 --also '{b}.txt' -m Done.");
    repo.agent().crit("handle R2 -m Done.");
    repo.commit("fix");
    let log = repo.crit("export --format sarif").json();
    let results = &log["runs"][0]["results"];
    let fixed = "Outcome: changed (2 hunks in src/a b.txt, {{b}}.txt; 1 on the agent's word).";
    assert!(results[0]["message"]["text"].as_str().unwrap().ends_with(fixed), "{results}");
    assert_eq!(results[1]["properties"]["outcome"], "unchanged");

    let review = repo.crit("export --format github").json();
    let body = review["body"].as_str().unwrap();
    assert!(
        body.contains("(2 hunks in `src/a b.txt`, `{b}.txt`;") && !body.contains("outdated"),
        "{body}"
    );
    assert!(review["comments"][0]["body"].as_str().unwrap().contains("Outcome: no change."));
}

#[test]
fn sarif_has_lines_only_where_the_text_is_and_its_fixes_import_again() {
    let repo = feature();
    repo.crit("comment 'src/a b.txt:10-11' --suggest 'a\nb\nc' -m 'Use {0} and {{.'");
    repo.crit("comment 'src/a b.txt:20' --suggest '' --note -m Remove.");
    repo.crit("comment 'src/a b.txt:30' -m Outdated.");
    repo.crit("comment 'src/a b.txt:10' --old -m Old.");
    repo.crit("comment -m Everything.");
    repo.replace("src/a b.txt", "thirty", "30");
    let log = repo.crit("export --format sarif").json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let place = |nth: usize| &results[nth]["locations"][0]["physicalLocation"];
    assert_eq!(place(0)["artifactLocation"]["uri"], "src/a%20b.txt");
    assert_eq!(place(0)["region"], json!({ "startLine": 10, "endLine": 11 }));
    assert_eq!(results[1]["level"], "note");
    assert!(place(2)["region"].is_null() && place(3)["region"].is_null());
    assert_eq!(place(4)["artifactLocation"]["uri"], ".");
    assert_eq!(place(4)["region"]["startLine"], 1);
    assert_eq!(import(&repo, "", &log)["already_imported"], 5);

    let copy = Sandbox::with(&[("src/a b.txt", &repo.read("src/a b.txt"))]);
    let imported = import(&copy, "", &log);
    assert_eq!([&imported["imported"], &imported["kept_on_review"]], [5, 0]);
    assert_eq!(bodies(&copy.thread("R1")), ["Use {0} and {{. [change]"]);
    repo.crit("apply R1 R2");
    copy.crit("apply R1 R2");
    assert_eq!(copy.read("src/a b.txt"), repo.read("src/a b.txt"));
}

#[test]
fn a_github_review_counts_lines_in_head_and_moves_the_rest_into_its_body() {
    let repo = feature();
    repo.write("src/a b.txt", "uncommitted\n".to_owned() + &repo.read("src/a b.txt"));
    repo.crit("comment 'src/a b.txt:10-11' --suggest TEN -m Range.");
    repo.crit("comment 'src/a b.txt:30' --old -m Removed.");
    for (lines, body) in
        [(":1", "Uncommitted."), (":20", "Unchanged."), (":11-31", "Two hunks."), ("", "File.")]
    {
        repo.crit(&format!("comment 'src/a b.txt{lines}' -m '{body}'"));
    }
    repo.crit("comment -m Closed.");
    repo.crit("resolve R7");
    let ran = repo.crit("export --format github");
    assert!(ran.stderr.contains("R3, R4, R5"), "{}", ran.stderr);
    let mut review = ran.json();
    assert_eq!(review["commit_id"], repo.git("rev-parse HEAD"));
    let body = review["body"].as_str().unwrap();
    assert!(
        ["Uncommitted.", "Unchanged.", "Two hunks.", "File."]
            .iter()
            .all(|text| body.contains(text))
    );
    assert!(!body.contains("Closed.") && !body.contains("Range."));
    let sent = review["comments"][0]["body"].take();
    assert!(sent.as_str().unwrap().starts_with("Range.\n\n```suggestion\nTEN\n```"));
    review["comments"][1]["body"].take();
    assert_eq!(
        review["comments"],
        json!([
            { "path": "src/a b.txt", "body": null, "line": 10, "side": "RIGHT", "start_line": 9, "start_side": "RIGHT" },
            { "path": "src/a b.txt", "body": null, "line": 30, "side": "LEFT" },
        ])
    );

    let posted = json!([{ "id": 1, "body": sent }, { "id": 2, "in_reply_to_id": 1, "body": "Will do." }, { "id": 3, "body": "Theirs." }]);
    assert_eq!(import(&repo, "", posted)["imported"], 1);
    assert_eq!(bodies(&repo.thread("R1")), ["Range.", "Will do."]);
    assert!(!repo.crit("export --format github").stdout.contains("Theirs."));
}

#[test]
fn quickfix_has_one_line_a_thread_and_nothing_else() {
    let repo = feature();
    repo.crit("comment 'src/a b.txt:10-11' -m 'Two\nlines.\u{7}'");
    repo.crit("comment 'src/a b.txt:30' --question -m Why?");
    repo.crit("comment -m Everything.");
    repo.crit("comment -m Closed.");
    repo.crit("resolve R4");
    repo.agent().crit("reply R2 -m Because.");
    repo.replace("src/a b.txt", "thirty", "30");
    assert_eq!(
        repo.at("src").crit("list --format quickfix").text(),
        "a b.txt:10:1: R1 Two lines.^G\na b.txt:1:1: R2 (question, outdated) Why? [+1]\n..:1:1: R3 (whole review) Everything.\n"
    );
}
