use serde_json::json;

use super::feature;
use crate::sandbox::Sandbox;

/// R1 is fixed and handled, and an edit that nobody asked for came with it.
fn with_a_stray_edit() -> Sandbox {
    let repo = feature();
    repo.write("work.txt", "work\n");
    repo.crit("comment a.txt:3 -m x");
    repo.set_line(3, "three\n");
    repo.write("other.txt", "slipped in\n");
    repo.agent().crit("handle R1 -m done");
    repo
}

#[test]
fn an_approval_is_refused_until_unclaimed_hunks_are_read() {
    for clearing in ["diff-since-review --mark", "mark other.txt", "submit --force"] {
        let repo = with_a_stray_edit();
        repo.crit("resolve R1");
        let ran = repo.try_crit("submit");
        assert_eq!((ran.code, &*ran.stdout), (1, "  other.txt  1 hunk\n"));
        let refused = repo.try_crit("submit --json").json();
        assert_eq!(refused["unclaimed"], json!([{ "path": "other.txt", "hunks": 1 }]));
        assert_eq!(repo.json("rounds")["rounds"], json!([]));
        repo.crit(clearing);
        assert_eq!(repo.json("submit")["verdict"], "approved");
        // The next change is a first look again.
        repo.write("next.txt", "next\n");
        assert_eq!(repo.json("submit")["verdict"], "approved");
    }
}

#[test]
fn asking_for_changes_leaves_them_unclaimed() {
    let repo = with_a_stray_edit();
    repo.sh("git mv work.txt moved.txt 2>/dev/null || mv work.txt moved.txt; echo new >new.txt")
        .ok();
    repo.sh("git crit reopen R1 -m Again.; git crit submit; git crit submit").ok();
    assert_eq!(repo.changed_lines("diff-since-review"), "+new|-other|+slipped in");
    repo.sh("git crit resolve R1; git switch -q -c child").ok();
    assert_eq!(repo.try_crit("submit").stdout.lines().count(), 3);
}

#[test]
fn an_honest_round_needs_no_marks() {
    let repo = with_a_stray_edit();
    repo.write("other.txt", "other  \n");
    repo.crit("resolve R1");
    assert_eq!(repo.json("submit")["verdict"], "approved");
}

#[test]
fn threads_of_work_that_has_landed_do_not_count_on_a_new_branch() {
    let repo = Sandbox::with(&[("a.txt", "a\n")]);
    repo.add_remote();
    repo.sh("git crit comment a.txt:1 -m x; echo b >a.txt; git crit handle R1 --agent claude -m done; git crit resolve R1").ok();
    repo.sh("git commit -qam fix; git push -q; git switch -q -c next; echo new >new.txt").ok();
    assert_eq!(repo.json("submit")["verdict"], "approved");
}
