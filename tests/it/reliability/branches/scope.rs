//! A review stays with its branch through everyday git.

use super::in_each_ref_format;
use crate::reliability::started;
use crate::sandbox::{Sandbox, numbered};

#[test]
fn threads_belong_to_their_branch_and_others_are_counted() {
    in_each_ref_format(|repo| {
        repo.git("branch other");
        repo.remark();
        repo.git("switch -q other");
        assert_eq!(repo.labels(""), "");
        assert_eq!(repo.json("list")["other_branches"], 1);
        repo.remark();
        repo.expect_threads(&[("main", "R1"), ("other", "R2"), ("refs/heads/main", "R1")]);
        assert_eq!(repo.labels("--branch HEAD"), "R2");
        assert_eq!(repo.labels("--all-branches"), "R1 R2");
        repo.try_crit("list --branch nope").fails_with("there is no branch 'nope'");
    });
}

#[test]
fn commit_amend_reset_and_stash_lose_nothing() {
    let repo = started();
    repo.git("switch -qc work");
    repo.replace("a.txt", "line 3\n", "three\n");
    repo.remark();
    repo.crit("mark a.txt");
    for step in
        ["commit -qam one", "commit -q --amend -m two", "reset -q HEAD~", "stash; stash pop"]
    {
        repo.gits(step);
        assert_eq!(repo.thread("R1")["start_line"], 3, "after {step}");
        assert_eq!(repo.review_of("a.txt"), "reviewed", "after {step}");
    }
    repo.git("stash");
    assert_eq!(repo.json("list")["threads"][0]["outdated"], true);
    repo.git("stash branch unstashed");
    assert_eq!(repo.json("list")["threads"][0]["start_line"], 3);
}

#[test]
fn halfway_through_a_rebase_the_review_is_the_rebased_branchs() {
    in_each_ref_format(|repo| {
        repo.replace("a.txt", "line 9\n", "upstream\n");
        repo.gits("commit -qam upstream; switch -qc work HEAD~");
        repo.replace("a.txt", "line 9\n", "ours\n");
        repo.commit("ours");
        repo.remark();
        for backend in ["--merge", "--apply"] {
            assert_ne!(repo.try_git(&format!("rebase {backend} main")).code, 0);
            assert_eq!(repo.json("list")["branch"], "work");
            repo.remark();
            repo.git("rebase --abort");
        }
        repo.git("rebase -X theirs main");
        repo.expect_threads(&[("work", "R1 R2 R3"), ("main", "")]);
    });
}

#[test]
fn a_bisection_keeps_the_review_of_the_branch_it_started_on() {
    let repo = started();
    (0..3).for_each(|_| repo.commit("more"));
    repo.remark();
    repo.git("bisect start HEAD HEAD~3");
    assert_eq!(repo.labels(""), "R1");
}

#[test]
fn an_unborn_branch_keeps_its_review_through_rename_cut_and_first_commit() {
    for steps in ["status", "branch -m trunk", "switch -qc trunk", "switch -qc a; switch -qc b"] {
        let repo = Sandbox::new();
        repo.write("a.txt", numbered(5));
        repo.remark();
        repo.crit("mark a.txt");
        repo.gits(steps);
        assert_eq!(repo.labels(""), "R1", "after {steps}");
        repo.commit("first");
        repo.expect_threads(&[("HEAD", "R1")]);
        assert_eq!(repo.review_of("a.txt"), "reviewed", "after {steps}");
    }
}

#[test]
fn an_orphan_branch_starts_afresh() {
    let repo = started();
    repo.remark();
    repo.git("switch -q --orphan pages");
    assert_eq!(repo.labels(""), "");
    repo.commit("first");
    repo.expect_threads(&[("pages", ""), ("main", "R1")]);
}

#[test]
fn a_detached_head_has_a_review_for_each_worktree() {
    in_each_ref_format(|repo| {
        repo.gits("worktree add -q --detach ../other; switch -q --detach");
        let other = repo.at("../other");
        repo.remark();
        other.remark();
        repo.commit("moves on");
        assert_eq!((repo.labels("").as_str(), other.labels("").as_str()), ("R1", "R2"));
        repo.git("switch -qc rescued");
        repo.expect_threads(&[("rescued", "R1"), ("main", "")]);
        repo.git("worktree remove ../other");
        assert_eq!(repo.labels("--all-branches"), "R1 R2");
    });
}

#[test]
fn a_review_is_reached_from_every_worktree_and_snapshotted_in_its_own() {
    let repo = started();
    repo.git("worktree add -q -b work ../work");
    let work = repo.at("../work");
    work.remark();
    work.replace("a.txt", "line 3\n", "fixed\n");
    assert_eq!(repo.labels("--branch work"), "R1");
    repo.crit("handle R1 -m Done.");
    assert!(repo.crit("diff R1").stdout.contains("+fixed"));
    repo.git("worktree move ../work ../moved");
    assert_eq!(repo.at("../moved").labels(""), "R1");
}

#[test]
fn worktrees_of_a_bare_clone_have_their_own_reviews() {
    let origin = started();
    origin.gits("branch old; clone -q --bare . ../bare.git");
    let bare = origin.at("../bare.git");
    bare.git("worktree add -q ../main main");
    origin.at("../main").remark();
    bare.gits("worktree add -q ../old old; worktree add -q -b new ../new main");
    origin.at("../new").remark();
    bare.git("branch -m new newer");
    bare.expect_threads(&[("main", "R1"), ("old", ""), ("newer", "R1 R2")]);
}
