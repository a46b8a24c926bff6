//! The base of a branch that was cut from another.

use super::base::{add, paths};
use crate::sandbox::Sandbox;

fn published() -> Sandbox {
    let repo = Sandbox::with(&[("a", "a\n")]);
    repo.add_remote();
    repo
}

/// `child`, with one file, on `parent`, with another.
fn stack(on_parent: &str) -> Sandbox {
    let repo = published();
    repo.git("switch -q -c parent");
    add(&repo, "below");
    repo.sh(&format!("{on_parent}; git switch -q -c child")).ok();
    add(&repo, "mine");
    repo
}

fn base(repo: &Sandbox) -> String {
    let status = repo.json("status");
    format!("{} {}", status["base_name"].as_str().unwrap(), status["base_source"].as_str().unwrap())
}

#[test]
fn unpushed_commits_on_the_default_branch_are_part_of_the_change() {
    for setting in ["true", "git config crit.base main", "git crit mark --all"] {
        let repo = published();
        repo.git("branch early");
        add(&repo, "unpushed");
        repo.sh(&format!("{setting}; git switch -q -c cut")).ok();
        assert_eq!(paths(&repo, ""), "unpushed");
        repo.git("rebase -q main early");
        assert_eq!((paths(&repo, ""), paths(&repo, "--base main")), ("unpushed".into(), "".into()));
    }
}

#[test]
fn a_remote_that_has_nothing_would_get_everything() {
    let repo = Sandbox::with(&[("a", "a\n")]);
    repo.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git; git switch -q -c feature").ok();
    add(&repo, "mine");
    assert_eq!(paths(&repo, ""), "a mine");
    repo.git("push -q origin feature");
    assert_eq!(paths(&repo, ""), "mine");
}

#[test]
fn a_bare_clone_goes_by_its_local_branches() {
    let repo = published();
    repo.sh("git clone -q --bare ../origin.git ../bare.git; git -C ../bare.git worktree add -q -b feature ../linked").ok();
    add(&repo.at("../linked"), "mine");
    assert_eq!(paths(&repo.at("../linked"), ""), "mine");
}

#[test]
fn a_parent_counts_as_far_as_a_remote_has_it() {
    for (cut, folder) in [
        ("switch -q -c feature", "."),
        ("switch -q -c feature release", "."),
        ("branch feature; git switch -q main; git switch -q feature", "."),
        ("worktree add -q -b feature ../linked", "../linked"),
    ] {
        let repo = published();
        repo.git("switch -q -c release");
        add(&repo, "theirs");
        repo.git("push -q origin release");
        add(&repo, "unpushed");
        repo.sh(&format!("git {cut}")).ok();
        let repo = repo.at(folder);
        add(&repo, "mine");
        assert_eq!(
            (paths(&repo, ""), base(&repo)),
            ("mine unpushed".into(), "origin/release parent".into()),
            "{cut}"
        );
        assert!(repo.crit("status").stdout.contains("which it was cut from"));
    }
}

#[test]
fn develop_is_found_in_a_fresh_clone_and_past_a_stale_copy() {
    let repo = published();
    repo.git("switch -q -c develop");
    add(&repo, "theirs");
    repo.git("switch -q -c feature");
    add(&repo, "mine");
    repo.sh("git push -q origin develop feature; git clone -q -b feature ../origin.git ../clone")
        .ok();
    let clone = repo.at("../clone");
    assert_eq!(
        (paths(&clone, ""), paths(&clone, "--base develop")),
        ("mine".into(), "mine".into())
    );
    clone.git("branch develop origin/main");
    assert_eq!(paths(&clone, "--base develop"), "mine");
}

#[test]
fn a_trunk_of_any_name_needs_no_setting() {
    for name in ["trunk", "stable"] {
        let repo = Sandbox::with(&[("a", "a\n")]);
        repo.sh(&format!("git branch -m {name}; git switch -q -c alone")).ok();
        add(&repo, "mine");
        assert_eq!(paths(&repo, ""), "mine");
        repo.sh(&format!("git init -q --bare ../o.git; git remote add origin ../o.git; git push -qu origin {name}")).ok();
        assert_eq!(paths(&repo, ""), "mine");
        repo.git(&format!("switch -q {name}"));
        add(&repo, "unpushed");
        assert_eq!(paths(&repo, ""), "unpushed");
    }
}

#[test]
fn an_unpublished_parent_counts_only_with_a_persons_review() {
    for (review, expected) in [
        ("true", "below mine"),
        ("git crit request --agent claude; git crit comment --agent claude -m x", "below mine"),
        ("git crit install claude; git clean -qfd", "below mine"),
        ("git crit comment -m x", "mine"),
        ("git crit mark below", "mine"),
        ("git crit submit", "mine"),
    ] {
        assert_eq!(paths(&stack(review), ""), expected, "{review}");
    }
    assert_eq!(base(&stack("git crit submit")), "parent reviewed_parent");
}

#[test]
fn a_parent_may_be_amended_renamed_or_landed_and_deleted() {
    let amend = "git switch -q parent; echo more >>below; git commit -qa --amend -m again";
    let delete =
        "git push -q origin main; git branch -D parent; git push -q origin :parent || true";
    let squash = "git switch -q main; git merge -q --squash parent; git commit -qm s";
    for on_parent in [
        "git crit mark --all",
        "git push -q origin parent",
        "git config branch.child.critBase parent",
    ] {
        for steps in [
            format!(
                "{amend}; if git rev-parse -q --verify origin/parent; then git push -qf origin parent; fi"
            ),
            format!("git switch -q main; git merge -q --no-ff -m m parent; {delete}"),
            format!("{squash}; {delete}"),
            format!("{squash}; echo later >below; git commit -qam later; {delete}"),
            format!("{squash}; {delete}; git rebase -q --onto main child~ child"),
        ] {
            let repo = stack(on_parent);
            repo.sh(&format!("{steps}; git switch -q child")).ok();
            assert_eq!(paths(&repo, ""), "mine", "{on_parent}; {steps}");
        }
    }
    let repo = stack("git crit mark --all");
    repo.git("branch -m parent renamed");
    assert_eq!(paths(&repo, ""), "mine");
}

#[test]
fn commits_that_left_the_parent_unpublished_are_shown() {
    for steps in ["git branch -f parent main", "git branch -D parent"] {
        let repo = stack("git crit mark --all");
        repo.sh(steps).ok();
        assert_eq!(paths(&repo, ""), "below mine");
    }
}
