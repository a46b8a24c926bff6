//! The store grows with what was written. No `git gc` runs here.

use serde_json::json;

use super::{noise, started};
use crate::sandbox::Sandbox;

/// How many bytes of files the work adds to `.git`.
fn growth(repo: &Sandbox, work: impl FnOnce()) -> usize {
    let size = || -> usize {
        let counted = repo.sh("find .git -type f -exec cat {} + | wc -c").ok().stdout;
        counted.trim().parse().unwrap()
    };
    let before = size();
    work();
    size() - before
}

/// Runs each command, and checks that a write costs no more late than early, nor much more than
/// it adds. Each has the fixed cost of a few small trees.
#[track_caller]
fn expect_even_growth(
    repo: &Sandbox,
    writes: usize,
    added: usize,
    command: impl Fn(usize) -> String,
) {
    let third = writes / 3;
    let [_, early, late] = [0, third, 2 * third].map(|first| {
        growth(repo, || (first..first + third).for_each(|number| drop(repo.crit(&command(number)))))
    });
    assert!(late < early * 3 / 2 && late / third < 3 * added + 6000, "{early}, then {late}");
    repo.expect_health();
}

#[test]
fn a_reply_does_not_store_the_earlier_ones_again() {
    let repo = started();
    repo.crit("comment a.txt:1 -m First.");
    expect_even_growth(&repo, 45, 4000, |number| format!("reply R1 -m {}", noise(number, 4000)));
    let comments = repo.thread("R1")["comments"].clone();
    assert!((0..45).all(|number| comments[number + 1]["body"] == noise(number, 4000)));
}

#[test]
fn the_small_objects_of_many_writes_go_into_a_pack() {
    let repo = started();
    repo.crit("comment -m First.");
    for number in 0..100 {
        repo.crit(&format!("reply R1 -m {}", noise(number, 800)));
    }
    let counted = repo.git("count-objects");
    assert!(counted.split(' ').next().unwrap().parse::<u32>().unwrap() < 20, "{counted}");
    assert_eq!(repo.thread("R1")["comments"][100]["body"], noise(99, 800));
    repo.expect_health();
}

#[test]
fn a_round_does_not_store_the_earlier_ones_again() {
    let repo = started();
    let command = |number: usize| format!("submit -m {}", noise(number, 4000));
    expect_even_growth(&repo, 30, 4000, command);
    assert!(repo.crit("--json rounds").stdout.contains(&noise(29, 4000)));
}

#[test]
fn a_mark_does_not_store_the_other_marks_again() {
    let repo = started();
    let name = |number: usize| format!("files/{}", noise(number, 40));
    (0..1000).for_each(|number| repo.write(name(number), number.to_string()));
    repo.crit("mark --all");
    let verb = |number: usize| if number.is_multiple_of(2) { "unmark" } else { "mark" };
    expect_even_growth(&repo, 18, 1000, |number| format!("{} {}", verb(number), name(number / 2)));
    let files = repo.json("status")["files"].clone();
    assert!(files.as_array().unwrap().iter().all(|file| file["review"] == "reviewed"));
}

#[test]
fn threads_on_one_long_line_store_it_once_with_their_suggestions() {
    let (repo, line) = (started(), format!("é{}", noise(1, 100_000)));
    repo.write("min.js", format!("// Minified.\n{line}\n"));
    // Two edits, far apart.
    let fixed = |number: usize| {
        let (first, second) = (10 + number, 90_000 + number);
        format!("è{}<1>{}<2>{}", &line[2..first], &line[first + 3..second], &line[second..])
    };
    let comment = |number: usize| {
        let body = format!("Finding {number}.");
        let item =
            json!({"path": "min.js", "start_line": 2, "body": body, "suggestion": fixed(number)});
        format!("{item}\n")
    };
    let batch: String = (0..50).map(comment).collect();
    let added = growth(&repo, || drop(repo.crit_with_input("comment --batch", batch).ok()));
    assert!(added < 4 * line.len(), "{added}");
    assert_eq!(repo.thread("R50")["anchor_text"], format!("{line}\n"));
    repo.crit("apply R7");
    assert_eq!(repo.read("min.js"), format!("// Minified.\n{}\n", fixed(6)));
    repo.crit("gc --older-than 0");
    repo.prune_everything();
    assert_eq!(repo.thread("R50")["suggestion"].as_str().unwrap().trim_end(), fixed(49));
}

#[test]
fn long_selections_that_overlap_share_their_text() {
    let repo = started();
    let lines: Vec<String> = (0..2000).map(|number| format!("{}\n", noise(number, 99))).collect();
    repo.write("long.txt", lines.concat());
    repo.commit("long");
    let command =
        |number: usize| format!("comment long.txt:{}-{} -m x", 700 + number, 1100 + number);
    expect_even_growth(&repo, 15, 1000, command);
    assert_eq!(repo.thread("R15")["anchor_text"], lines[713..1114].concat());
}
