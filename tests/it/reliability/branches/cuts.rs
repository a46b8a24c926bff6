//! What a new branch inherits.

use super::in_each_ref_format;
use crate::reliability::started;
use crate::sandbox::Sandbox;

/// R1 on `main`. R2 on `a`, which is checked out, inherits R1 and has a commit of its own.
fn with_a_stack(repo: &Sandbox) {
    repo.remark();
    repo.git("switch -qc a");
    repo.commit("work");
    repo.remark();
}

#[track_caller]
fn check(steps: &str, expected: &[(&str, &str)]) {
    in_each_ref_format(|repo| {
        with_a_stack(&repo);
        repo.gits(steps);
        repo.expect_threads(expected);
    });
}

#[test]
fn every_way_to_cut_a_branch_inherits() {
    let steps = "branch b; branch c HEAD; branch d $(git rev-parse HEAD); tag v1; branch e v1; \
                 branch f main; switch -qc g main; checkout -qb h a; switch -qc i HEAD~";
    let from_a = ["b", "c", "d", "e", "h", "i"].map(|name| (name, "R1 R2"));
    check(steps, &[&from_a[..], &[("f", "R1"), ("g", "R1")]].concat());
}

#[test]
fn what_is_written_later_stays_on_its_own_branch() {
    in_each_ref_format(|repo| {
        with_a_stack(&repo);
        repo.git("branch b");
        repo.remark();
        repo.git("switch -q b");
        repo.remark();
        repo.expect_threads(&[("main", "R1"), ("a", "R1 R2 R3"), ("b", "R1 R2 R4")]);
    });
}

#[test]
fn an_inherited_thread_has_one_status_everywhere() {
    let repo = started();
    with_a_stack(&repo);
    repo.crit("resolve R1");
    assert_eq!((repo.labels("--branch main").as_str(), repo.labels("").as_str()), ("", "R2"));
    repo.git("switch -q main");
    repo.crit("reopen R1");
    assert_eq!(repo.labels("--branch a"), "R1 R2");
    assert_eq!(repo.labels("--all-branches"), "R1 R2");
}

#[test]
fn marks_and_the_review_point_are_inherited_as_they_were_at_the_cut() {
    in_each_ref_format(|repo| {
        repo.git("switch -qc a");
        repo.write("read.txt", "read\n");
        repo.crit("mark --all");
        repo.write("late.txt", "late\n");
        repo.gits("switch -qc b; switch -qc c");
        assert_eq!(repo.review_of("read.txt"), "reviewed");
        repo.git("switch -q a");
        repo.crit("mark --all");
        repo.git("switch -q c");
        assert_eq!(repo.review_of("late.txt"), "unreviewed");
        repo.crit("unmark read.txt");
        assert_eq!(repo.crit("diff-since-review --name-only").stdout, "late.txt\n");
        repo.git("switch -q b");
        assert_eq!(repo.review_of("read.txt"), "reviewed");
    });
}

#[test]
fn a_stack_cut_with_no_write_between_inherits_all_the_way() {
    let both = "R1 R2";
    check("switch -qc z; commit -q --allow-empty -m z; switch -qc y; branch x", &[("x", both)]);
    check("switch -qc b; switch -qc c; branch -D b; branch -D a", &[("c", both)]);
    check("branch b; branch c b; branch -m b d; branch -m a z", &[("c", both), ("d", both)]);
}

#[test]
fn a_deleted_middle_branch_passes_on_what_it_had_even_without_commits() {
    let repo = started();
    repo.remark();
    repo.git("switch -qc a");
    repo.remark();
    repo.gits("switch -qc b; switch -qc c; branch -D b");
    repo.expect_threads(&[("c", "R1 R2")]);
}

#[test]
fn the_parent_is_the_branch_that_had_the_name_at_the_cut() {
    check("switch -qc b; branch -D a; branch a main", &[("b", "R1 R2"), ("a", "R1")]);
    check("switch -qc b; branch -D a; switch -qc a", &[("b", "R1 R2"), ("a", "R1 R2")]);
    check("switch -q main; branch -D a; switch -qc a; switch -qc b", &[("b", "R1")]);
}

#[test]
fn a_cut_from_a_branch_without_a_review_inherits_nothing() {
    let repo = started();
    repo.long_ago(0).git("branch old");
    repo.remark();
    repo.gits("branch b old; branch c b; branch -D old");
    repo.expect_threads(&[("b", ""), ("c", "")]);
}

#[test]
fn a_cut_at_a_remote_branch_inherits_from_the_branch_whose_files_come_along() {
    let repo = started();
    repo.add_remote();
    repo.remark();
    repo.git("switch -qc a");
    repo.remark();
    repo.git("switch -qc b origin/main");
    repo.expect_threads(&[("b", "R1 R2")]);
}

#[test]
fn a_cut_into_another_worktree_inherits_only_the_threads_whose_text_is_there() {
    for steps in [
        "worktree add -q -b b ../b",
        "branch b; worktree add -q ../b b",
        "worktree add -q -b between ../b; -C ../b switch -qc b",
    ] {
        in_each_ref_format(|repo| {
            repo.write("draft.txt", "not committed\n");
            repo.remark();
            repo.crit("comment draft.txt:1 -m 'Only here.'");
            repo.gits(steps);
            repo.expect_threads(&[("b", "R1"), ("main", "R1 R2")]);
            repo.at("../b").git("switch -qc c");
            repo.expect_threads(&[("c", "R1")]);
        });
    }
}

#[test]
fn a_worktree_cut_inherits_from_the_branch_that_is_checked_out() {
    check(
        "worktree add -q -b b ../b; worktree add -q -b c ../c main",
        &[("b", "R1 R2"), ("c", "R1")],
    );
}

#[test]
fn a_cut_in_place_inherits_outdated_threads_too() {
    let repo = started();
    repo.write("draft.txt", "not committed\n");
    repo.crit("comment draft.txt:1 -m 'Only here.'");
    repo.write("draft.txt", "rewritten\n");
    repo.git("switch -qc b");
    repo.expect_threads(&[("b", "R1")]);
}

#[test]
fn with_expired_reflogs_ancestry_decides() {
    let steps = "switch -qc b; commit -q --allow-empty -m b; switch -q a; \
                 commit -q --allow-empty -m later; branch c main; reflog expire --expire=all --all";
    check(steps, &[("b", "R1 R2"), ("c", "R1"), ("a", "R1 R2")]);
    check("switch -qc b; branch -D a; reflog expire --expire=all --all", &[("b", "R1 R2")]);
}

#[test]
fn without_any_reflog_branches_keep_and_pass_on_their_reviews() {
    let repo = started();
    repo.sh("git config core.logAllRefUpdates false; rm -r .git/logs; git branch early").ok();
    with_a_stack(&repo);
    repo.gits("switch -qc b; commit -q --allow-empty -m b; branch -m a z");
    repo.expect_threads(&[("early", ""), ("z", "R1 R2"), ("b", "R1 R2")]);
    repo.gits("switch -q main; branch -D b; switch -qc b");
    repo.expect_threads(&[("b", "R1")]);
}

#[test]
fn an_expired_reflog_does_not_make_an_old_branch_new() {
    let repo = started();
    repo.long_ago(0).git("branch old");
    repo.remark();
    repo.git("reflog expire --expire=all --all");
    repo.expect_threads(&[("old", "")]);
}
