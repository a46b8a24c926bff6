//! GitHub's review comments are placed by their text.

use serde_json::{Value, json};

use super::{bodies, import, places, shop};
use crate::sandbox::Sandbox;

const COMMENTS: &str = include_str!("../../../fixtures/findings/github-comments.json");

fn comment(id: u64, hunk: &str) -> Value {
    json!({ "id": id, "path": "a.txt", "diff_hunk": hunk, "position": 1, "body": "Look.", "user": { "login": "reviewer" } })
}

#[test]
fn pages_of_comments_become_conversations() {
    let answer = import(&shop(), "", COMMENTS);
    assert_eq!(places(&answer), ["my app/shop.py:6-7", "my app/shop.py", "my app/shop.py"]);
    assert_eq!([&answer["replies"], &answer["kept_on_file"]], [1, 1]);
    let threads = &answer["threads"];
    assert_eq!(bodies(&threads[0]), ["Shorter:", "Agreed."]);
    assert_eq!(threads[0]["suggestion"], "    prices = prices or []\n");
    assert_eq!(threads[0]["comments"][0]["author"], json!({ "name": "reviewer", "kind": "human" }));
    assert_eq!(threads[0]["comments"][1]["author"]["name"], "ghost");
    assert_eq!(threads[1]["comments"][0]["author"]["kind"], "agent");
    assert!(bodies(&threads[1])[0].ends_with("```\nimport json\n```"));
    assert_eq!(bodies(&threads[2]), ["Split this file."]);
}

#[test]
fn a_later_reply_joins_its_thread_once_and_reopens_nothing() {
    let repo = shop();
    import(&repo, "", COMMENTS);
    repo.crit("resolve R1");
    repo.crit("delete R1.2 R2");
    let reply = json!([[{ "id": 9007199254741001_u64, "in_reply_to_id": 9007199254740993_u64, "body": "Thanks." }]]);
    assert_eq!(import(&repo, "", &reply)["replies"], 1);
    let again = import(&repo, "", format!("{COMMENTS}{reply}"));
    assert_eq!([&again["imported"], &again["replies"], &again["already_imported"]], [0, 0, 5]);
    assert_eq!(bodies(&repo.thread("R1")), ["Shorter:", "Thanks."]);
    assert_eq!(repo.labels(""), "R3");
}

#[test]
fn a_removed_line_is_found_in_the_base() {
    let repo = Sandbox::with(&[("a.txt", "keep\nold\n")]);
    repo.write("a.txt", "first\nkeep\nnew\n");
    let answer = import(&repo, "", comment(1, "@@ -1,2 +1,2 @@\n keep\n-old"));
    assert_eq!(places(&answer), ["a.txt:2-2"]);
    assert_eq!(
        [&answer["threads"][0]["side"], &answer["threads"][0]["anchor_text"]],
        ["old", "old\n"]
    );
}

#[test]
fn twins_are_told_apart_by_their_context_or_not_at_all() {
    let hunk = "@@ -4,0 +4,2 @@\n+def b():\n+    return None";
    for (base, now, place) in [
        ("", "def b():\n    return None\ndef a():\n    return None\n", "a.txt:2-2"),
        ("", "def a():\n    return None\ndef c():\n    return None\n", "a.txt"),
        // The commented line was fixed, and only its twin is left.
        (
            "def a():\n    return None\n",
            "def a():\n    return None\ndef b():\n    return 1\n",
            "a.txt",
        ),
        ("", "def b():\n    pass\n    return None\n", "a.txt:3-3"),
    ] {
        let repo = Sandbox::with(&[("a.txt", base)]);
        repo.write("a.txt", now);
        assert_eq!(places(&import(&repo, "", comment(1, hunk))), [place], "{now}");
    }
}
