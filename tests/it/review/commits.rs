//! The change commit by commit, and threads on commits.

use serde_json::{Value, json};

use super::feature;
use crate::sandbox::Sandbox;

/// The commits "five", "twenty" and "new", all made in one second, as a script makes them.
pub fn three_commits() -> Sandbox {
    let repo = feature().env("GIT_AUTHOR_DATE", "2026-01-01T00:00:00Z");
    repo.set_line(5, "five\n");
    repo.commit("five");
    repo.set_line(20, "twenty\n");
    repo.commit("twenty");
    repo.write("new.txt", "new\n");
    repo.commit("new");
    repo.env("GIT_SEQUENCE_EDITOR", ":")
}

impl Sandbox {
    /// These fields of each step.
    pub fn steps(&self, fields: &[&str]) -> Value {
        let pick = |step: &Value| Value::from_iter(fields.iter().map(|field| step[field].clone()));
        self.json("commits")["commits"].as_array().unwrap().iter().map(pick).collect()
    }

    fn commit_of(&self, label: &str) -> Value {
        self.thread(label)["commit"]["id"].clone()
    }
}

#[test]
fn commits_are_listed_with_merges_empty_ones_and_uncommitted_work() {
    let repo = three_commits();
    repo.sh("git switch -q main; echo more >>other.txt; git commit -qam upstream").ok();
    repo.sh(
        "git switch -q feature; git merge -qm merged main; git commit -qm nothing --allow-empty",
    )
    .ok();
    repo.set_line(9, "nine\n");
    repo.sh(
        "for at in a.txt:5 a.txt:9 a.txt:1 '--commit HEAD'; do git crit comment $at -m x; done",
    )
    .ok();
    repo.crit("mark new.txt a.txt:20");
    assert_eq!(
        repo.steps(&["subject", "merge", "files", "added", "files_read", "threads"]),
        json!([
            ["five", false, 1, 1, 0, ["R1"]],
            ["twenty", false, 1, 1, 1, []],
            ["new", false, 1, 1, 1, []],
            ["merged", true, 0, 0, 0, []],
            ["nothing", false, 0, 0, 0, ["R4"]],
            ["Uncommitted changes", false, 1, 1, 0, ["R2"]],
        ])
    );
    repo.git("rebase -q --autostash main");
    assert_eq!(repo.steps(&["files_read"]), json!([[0], [1], [1], [0], [0]]));
    assert!(repo.crit("commits").stdout.contains("unread  1 file +1 -1  R1  five"));
}

#[test]
fn a_reword_is_the_change_of_a_thread_on_a_message() {
    let repo = three_commits();
    repo.crit("comment --commit HEAD~ -m 'Say why.'");
    let prompt = repo.crit("prompt").stdout;
    assert!(prompt.contains(&format!("message of commit {}", repo.git("rev-parse --short HEAD~"))));

    repo.set_line(1, "unrelated\n");
    assert!(
        repo.agent().crit("handle R1 -m done").stderr.contains("message of its commit did not")
    );
    assert_eq!(repo.thread("R1")["outcome"], "unchanged");

    let id = repo.git("rev-parse --short HEAD~");
    repo.git(&format!("commit -q --allow-empty --only -m 'amend! {id}' -m 'Spell it out'"));
    repo.agent().crit("handle R1 -m done");
    assert_eq!(repo.thread("R1")["outcome"], "changed");
    assert_eq!(repo.changed_lines("diff R1"), "-twenty|+Spell it out");

    repo.git("rebase -q -i --autosquash --autostash main");
    assert_eq!(repo.commit_of("R1"), repo.git("rev-parse HEAD~"));
    assert_eq!(repo.thread("R1")["change"]["changed_again"], false);
    repo.try_crit("revert R1").fails_with("no change to revert");

    repo.crit("reopen R1");
    repo.agent().crit("handle R1 -m again");
    assert_eq!(repo.thread("R1")["outcome"], "unchanged");
    repo.sh("git crit resolve R1; git crit gate").ok();
}

#[test]
fn a_thread_follows_its_commit_or_is_outdated() {
    let repo = three_commits();
    repo.sh("for at in HEAD~2 HEAD~ HEAD; do git crit comment --commit $at -m x; done").ok();
    repo.sh("echo b >b.txt; git add b.txt; git commit -q --amend -m renamed").ok();
    repo.set_line(21, "21\n");
    repo.sh("git commit -qa --fixup HEAD~; git switch -q main; echo more >>other.txt").ok();
    repo.sh("git commit -qam upstream; git rebase -q -i --autosquash main feature").ok();
    repo.sh("git reflog expire --expire=now --all; git gc -q --prune=now").ok();
    for (label, revision) in [("R1", "HEAD~2"), ("R2", "HEAD~"), ("R3", "HEAD")] {
        assert_eq!(repo.commit_of(label), repo.git(&format!("rev-parse {revision}")), "{label}");
    }
    // Another commit has its author, its time and its file.
    repo.git("rebase -q --onto HEAD~2 HEAD~");
    assert_eq!((repo.commit_of("R2"), repo.labels("--outdated")), (Value::Null, "R2".into()));
}

#[test]
fn a_commits_lines_are_the_working_trees_while_it_has_them() {
    let repo = three_commits();
    repo.set_line(1, "one\nmore\n");
    repo.replace("a.txt", "twenty", "XX");
    repo.crit("comment --commit HEAD~2 a.txt:5 -m x");
    let batch = r#"{"path":"a.txt","start_line":20,"body":"x"}
        {"path":"a.txt","start_line":5,"side":"old","commit":"HEAD~2","body":"x"}"#;
    repo.crit_with_input("comment --batch --commit HEAD~", batch).ok();
    let fields = |label| {
        let thread = repo.thread(label);
        json!([
            thread["start_line"],
            thread["anchor_text"],
            thread["pinned"],
            thread["commit"]["subject"]
        ])
    };
    assert_eq!(fields("R1"), json!([6, "five\n", false, "five"]));
    assert_eq!(fields("R2"), json!([20, "twenty\n", true, "twenty"]));
    assert_eq!(fields("R3"), json!([5, "line 5\n", true, "five"]));
    assert!(repo.crit("prompt").stdout.contains("counted in its commit"));

    repo.try_crit("comment --commit main -m x").fails_with("not part of the change");
    repo.try_crit("comment --commit HEAD~ new.txt:1 -m x").fails_with("new.txt is not in commit");
}
