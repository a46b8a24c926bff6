//! A base that moves backwards or sideways takes upstream's edits away, and none of the agent's.

use super::feature;
use crate::sandbox::Sandbox;

/// `feature` has one commit on top of two of upstream's.
fn ahead_of_two() -> Sandbox {
    let repo = feature();
    repo.git("switch -q main");
    repo.set_line(20, "first\n");
    repo.commit("first");
    repo.set_line(25, "second\n");
    repo.write("added.txt", "second\n");
    repo.commit("second");
    repo.sh("git switch -q feature; git merge -q main").ok();
    repo.set_line(5, "ours\n");
    repo.commit("work");
    repo
}

#[test]
fn upstreams_edits_are_not_shown_reversed() {
    for look in ["mark a.txt", "comment -m x", "mark --all"] {
        let repo = ahead_of_two();
        repo.crit(look);
        repo.git("rebase -q --onto main~2 main");
        assert_eq!(repo.crit("diff-since-review").stdout, "", "{look}");
        repo.set_line(10, "the agent's\n");
        assert_eq!(repo.changed_lines("diff-since-review"), "-line 10|+the agent's");
        assert_eq!(repo.json("status")["summary"]["unclaimed_hunks"], 1);
    }
}

#[test]
fn a_threads_change_leaves_them_out_even_after_they_return() {
    let repo = ahead_of_two();
    repo.crit("comment a.txt:5 -m x");
    repo.git("rebase -q --onto main~2 main");
    repo.replace("a.txt", "ours", "fixed");
    repo.commit("fix");
    repo.agent().crit("handle R1 -m done");
    assert_eq!(repo.changed_lines("diff R1 --all"), "-ours|+fixed");
    repo.git("rebase -q main");
    assert_eq!(repo.changed_lines("diff R1 --all"), "-ours|+fixed");
}

#[test]
fn a_sideways_base_leaves_out_both_sides() {
    let repo = ahead_of_two();
    repo.crit("mark --all");
    repo.git("switch -q -c release main~2");
    repo.set_line(15, "release\n");
    repo.commit("release");
    repo.sh("git switch -q feature; git rebase -q --onto release main").ok();
    assert_eq!(repo.crit("diff-since-review --base release").stdout, "");
}

#[test]
fn naming_an_older_base_takes_away_only_what_the_branch_lost() {
    let repo = ahead_of_two();
    repo.crit("mark --all");
    repo.replace("a.txt", "first", "line 20");
    repo.commit("by the agent");
    assert_eq!(repo.changed_lines("diff-since-review --base main~2"), "-first|+line 20");
    repo.git("rebase -q --onto main~ main");
    assert_eq!(repo.changed_lines("diff-since-review --base main~2"), "-first|+line 20");
}

#[test]
fn own_commits_that_are_dropped_with_upstreams_stay_in_view() {
    for is_sideways in [false, true] {
        let repo = ahead_of_two();
        repo.sh("git switch -q main; git merge -q feature").ok();
        repo.set_line(28, "third\n");
        repo.commit("third");
        repo.sh("git switch -q feature; git merge -q main").ok();
        repo.crit("comment -m x");
        repo.git("switch -q -C main main~3");
        if is_sideways {
            repo.set_line(15, "rewritten\n");
            repo.commit("rewritten");
        }
        repo.sh("git switch -q feature; git reset -q --hard main").ok();
        assert_eq!(repo.changed_lines("diff-since-review"), "-ours|+line 5", "{is_sideways}");
    }
}
