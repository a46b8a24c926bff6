//! `apply` and `revert`.

use std::os::unix::fs::PermissionsExt;

use super::feature;
use crate::sandbox::{Sandbox, numbered};

#[test]
fn apply_keeps_endings_mode_and_what_it_replaced() {
    let original = "\u{feff}one\r\ntwo\r\nthree\r\nfour";
    let repo = Sandbox::with(&[("f", original)]);
    repo.sh("chmod 750 f").ok();
    repo.crit("comment f:1 --suggest 'uno\ndos\n' -m x");
    repo.crit("comment f:2 --suggest '' -m x");
    repo.crit("comment f:4 --suggest last -m x");
    assert_eq!(repo.changed_lines("apply R3 --dry-run"), "-four|+last");
    assert_eq!(
        (repo.read("f"), repo.labels("--status open")),
        (original.into(), "R1 R2 R3".into())
    );
    let hint = repo.crit("apply R3 R1 R2").stderr;
    assert_eq!(repo.read("f"), "\u{feff}uno\r\ndos\r\nthree\r\nlast");
    assert_eq!(std::fs::metadata(repo.dir.join("f")).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(
        (repo.labels("--status handled"), repo.changed_lines("diff R3")),
        ("R1 R2 R3".into(), "-four|+last".into())
    );
    repo.git("gc -q --prune=now");
    repo.sh(hint.split('`').nth(1).unwrap()).ok();
    assert_eq!(repo.read("f"), original);
}

#[test]
fn apply_refuses_and_changes_nothing() {
    let repo = feature();
    repo.crit("comment a.txt:3-4 --suggest a -m x");
    repo.crit("comment a.txt:4-5 --suggest b -m x");
    repo.crit("comment a.txt:9 -m x");
    repo.crit("comment other.txt:1 --suggest c -m x");
    repo.write("other.txt", "other, edited\n");
    repo.try_crit("apply R1 R2").fails_with("overlap");
    repo.try_crit("apply R1 R3").fails_with("R3 has no suggestion");
    repo.try_crit("apply R1 R4").fails_with("no longer in other.txt");
    repo.git("switch -q main");
    repo.try_crit("apply R1").fails_with("not checked out here");
    repo.git("switch -q feature");
    assert_eq!(
        (repo.read("a.txt"), repo.labels("--status open")),
        (numbered(30), "R1 R2 R3 R4".into())
    );
}

#[test]
fn a_suggestion_follows_its_text_and_applies_once() {
    let repo = feature();
    repo.crit("comment a.txt:9 --suggest 'check\nline 9' -m x");
    repo.set_line(1, "");
    repo.git("mv a.txt b.txt");
    repo.crit("apply R1");
    repo.try_crit("apply R1").fails_with("already handled");
    assert!(repo.read("b.txt").contains("line 8\ncheck\nline 9\nline 10\n"));
}

#[test]
fn revert_undoes_just_that_thread_and_reopens_it() {
    let repo = feature();
    ["5", "9", "20"].iter().for_each(|line| drop(repo.crit(&format!("comment a.txt:{line} -m x"))));
    repo.set_line(5, "five\nand more\n");
    repo.set_line(9, "nine\n");
    repo.set_line(20, "");
    repo.agent().crit("handle R1 R2 R3 -m done");
    repo.set_line(1, "later\n");
    assert_eq!(repo.changed_lines("revert R2 -n"), "-nine|+line 9");
    repo.crit("revert R3 R1");
    assert_eq!(
        repo.read("a.txt"),
        numbered(30).replacen("line 1\n", "later\n", 1).replace("line 9\n", "nine\n")
    );
    assert_eq!(repo.labels("--status open"), "R1 R3");
    assert!(repo.crit("log R1").stdout.contains("reverted"));
    repo.try_crit("revert R1").fails_with("no change to revert");
    repo.replace("a.txt", "nine", "nine!");
    repo.try_crit("revert R2").fails_with("no longer in a.txt");
}

#[test]
fn a_shared_hunk_needs_both_names() {
    for one_at_a_time in [false, true] {
        let repo = feature();
        repo.crit("comment a.txt:5 -m x");
        repo.crit("comment a.txt:6 -m y");
        repo.set_line(5, "five\n");
        if one_at_a_time {
            repo.agent().crit("handle R1 -m done");
        }
        repo.set_line(6, "six\n");
        repo.agent().crit(if one_at_a_time { "handle R2 -m done" } else { "handle R1 R2 -m done" });
        repo.try_crit("revert R2").fails_with("shares a hunk");
        let hint = repo.try_crit("revert R1").fails_with("shares a hunk").stderr;
        repo.sh(hint.split('`').nth(1).unwrap()).ok();
        assert_eq!(repo.read("a.txt"), numbered(30));
    }
}

#[test]
fn a_fix_on_top_of_a_fix_comes_off_alone_or_with_it() {
    for (labels, left) in [("R2", "first\n"), ("R1 R2", "line 5\n")] {
        let repo = feature();
        for (label, old, new) in [("R1", "line 5\n", "first\n"), ("R2", "first\n", "second\n")] {
            repo.crit("comment a.txt:5 -m x");
            repo.replace("a.txt", old, new);
            repo.agent().crit(&format!("handle {label} -m done"));
        }
        repo.crit(&format!("revert {labels}"));
        assert_eq!(repo.read("a.txt"), numbered(30).replace("line 5\n", left));
    }
}

#[test]
fn revert_writes_in_the_endings_that_the_file_has_now() {
    let repo = feature();
    repo.crit("comment a.txt:5 -m x");
    repo.set_line(5, "five\n");
    repo.agent().crit("handle R1 -m done");
    repo.write("a.txt", repo.read("a.txt").replace('\n', "\r\n"));
    repo.crit("revert R1");
    assert_eq!(repo.read("a.txt"), numbered(30).replace('\n', "\r\n"));
}

#[test]
fn wider_threads_revert_whole_files() {
    let scripts = ["rm a.txt", "mv a.txt b.txt", "chmod +x a.txt", "printf '\\0' > a.txt"];
    let cases = scripts.map(|script| ("a.txt", script)).into_iter().chain([
        ("a.txt:3", "rm a.txt"),
        ("", "mkdir d; echo new > d/new; rm other.txt; echo more >> a.txt"),
    ]);
    for (target, script) in cases {
        let repo = feature();
        repo.crit(&format!("comment {target} -m x"));
        repo.sh(script).ok();
        repo.agent().crit("handle R1 -m done");
        repo.crit("revert R1");
        assert_eq!(repo.git("status --porcelain"), "", "{script}");
    }
}

#[test]
fn revert_never_writes_through_a_symlink() {
    let repo = Sandbox::with(&[("dir/f", "one\n")]);
    repo.crit("comment dir/f:1 -m x");
    repo.sh("rm -r dir; mkdir ../elsewhere; ln -s ../elsewhere dir").ok();
    repo.try_crit("revert R1").fails_with("symlink");
    assert!(!repo.dir.join("../elsewhere/f").exists());
}
