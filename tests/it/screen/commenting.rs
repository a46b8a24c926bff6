use insta::assert_snapshot;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::two_files;
use crate::sandbox::{Sandbox, numbered};

fn gist(repo: &Sandbox, label: &str) -> Value {
    let thread = repo.thread(label);
    json!([
        thread["path"],
        thread["side"],
        thread["anchor_text"],
        thread["intent"],
        thread["comments"][0]["body"]
    ])
}

/// Waits until the draft on disk has this text.
fn is_kept(repo: &Sandbox, text: &str) {
    let script = format!(
        "for i in $(seq 600); do grep -qs '{text}' .git/crit/drafts/*.json && exit; sleep 0.05; done; exit 1"
    );
    repo.sh(&script).ok();
}

#[test]
fn comments_go_on_lines_ranges_removed_lines_files_and_the_review() {
    let repo = two_files();
    let mut screen = repo.screen("");
    screen.keys("]jvjcTwo lines\nof words\t").sees("[question]");
    assert_snapshot!("box", screen.text());
    screen.keys("\r").sees("R1 open question");
    assert_snapshot!("thread", screen.sees("Saved R1").text());
    screen.keys("kkcKeep this\rCThe file\t\t\rAAll of it\r").quit();
    assert_eq!(
        gist(&repo, "R1"),
        json!(["src/a.txt", "new", "line thirty\nline 31\n", "question", "Two lines\nof words"])
    );
    assert_eq!(gist(&repo, "R2"), json!(["src/a.txt", "old", "line 30\n", "change", "Keep this"]));
    assert_eq!(gist(&repo, "R3"), json!(["src/a.txt", "new", null, "note", "The file"]));
    assert_eq!(gist(&repo, "R4"), json!([null, "new", null, "change", "All of it"]));
    assert_eq!(repo.sh("ls .git/crit/drafts").stdout, "");
}

#[test]
fn a_drag_selects_and_a_paste_stays_text() {
    let repo = two_files();
    // So low a window that keys would scroll it to keep rows below the cursor.
    let mut screen = repo.screen_sized("", 80, 9);
    let row = screen.find("line 27").0 + 1;
    screen.keys(&format!("\x1b[<0;20;{row}M\x1b[<32;20;{0}M\x1b[<0;20;{0}m", row + 2));
    screen.keys("c\x1b[200~first\rq\tsecond\x1b[201~\r").sees("Saved R1 on src/a.txt:27-29");
    assert_eq!(gist(&repo, "R1")[4], "first\nq\tsecond");
}

#[test]
fn a_suggestion_is_typed_over_the_lines_and_applied() {
    let repo = two_files();
    let mut screen = repo.screen("");
    screen.keys("]s").sees("replaces lines of the new side");
    assert_snapshot!("suggestion", screen.keys("js!\rmore").sees("more").text());
    screen.keys("\x13").sees("R1 open").keys(")a").sees("Applied");
    assert!(repo.read("src/a.txt").contains("line 29\nline thirty!\nmore\nline 31\n"));
}

#[test]
fn the_comment_stays_on_what_was_seen() {
    let repo = two_files();
    let mut screen = repo.screen("");
    screen.keys("]jcSpell ").sees("Spell");
    repo.replace("src/a.txt", "line thirty\n", "something else\n");
    screen
        .sees("something else")
        .sees("as you saw it")
        .keys("it out\r")
        .sees("outdated, was line 30");
    assert_eq!(
        gist(&repo, "R1"),
        json!(["src/a.txt", "new", "line thirty\n", "change", "Spell it out"])
    );
    assert_eq!(repo.thread("R1")["change"]["after"], "something else\n");
}

#[test]
fn removed_lines_of_a_reviewed_version_are_not_taken_for_the_bases() {
    let repo = two_files();
    repo.crit("mark --all");
    repo.replace("src/b.txt", "deux", "dos");
    let mut screen = repo.screen("--since-review");
    screen.keys("]cThis was right\r").sees("R1 open · old line 2");
    assert_eq!(gist(&repo, "R1")[2], "deux\n");
    screen.keys("ww").sees("Whole change").keys("K").sees("on another version").sees("┆ deux");
}

#[test]
fn the_editor_takes_the_draft_and_gives_it_back() {
    let repo = two_files().env("GIT_EDITOR", "echo Type here; read word; echo \"$word\" >>");
    let mut screen = repo.screen("");
    screen.keys("]jcStart\x07").writes("Type here");
    screen.keys("typed there\n").sees("│ typed there");
    // A command's progress line would start after a second.
    std::thread::sleep(std::time::Duration::from_millis(1200));
    screen.keys("\r").sees("Saved R1");
    assert!(!String::from_utf8_lossy(&screen.output).contains("Working"));
    assert_eq!(gist(&repo, "R1")[4], "Start\ntyped there");
}

#[test]
fn a_draft_survives_a_kill_and_a_closed_terminal() {
    let repo = two_files();
    let mut first = repo.screen("");
    first.keys("]jcHalf a thought").sees("Half a thought");
    is_kept(&repo, "Half a thought");
    repo.screen("").keys("D").sees("There is no draft");
    first.signal(Signal::KILL).ends();

    repo.replace("src/a.txt", "line 1\n", "");
    let mut second = repo.screen("");
    second.sees("A draft was kept").keys("D, and more").sees("Half a thought, and more");
    second.is_on("29 + line thirty").hang_up().ends();

    repo.screen("").keys("D\r").sees("Saved R1 on src/a.txt:29");
    assert_eq!(gist(&repo, "R1")[4], "Half a thought, and more");
}

#[test]
fn a_comment_that_cannot_be_saved_is_kept() {
    let repo = two_files();
    repo.crit("comment src/b.txt:2 -m Why");
    let mut screen = repo.screen("");
    screen.keys(")rLong reply").sees("Long reply");
    repo.crit("delete R1");
    screen.keys("\r").sees("R1 was deleted").sees("1 draft");
    repo.crit("restore R1");
    screen.keys("D\r").sees("Saved.");
    assert_eq!(repo.thread("R1")["comments"][1]["body"], "Long reply");
}

#[test]
fn keys_typed_during_a_long_search_wait_for_it() {
    let repo = Sandbox::new();
    for file in 0..150 {
        repo.write(format!("{file}.txt"), numbered(400));
    }
    repo.write("last.txt", "hay\nneedle\n");
    repo.screen("").keys("/needle\rcFound\r").sees("Saved R1 on last.txt:2");
}
