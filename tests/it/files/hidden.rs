//! What git has been told not to look at does not pass for unchanged.

use super::{changes, left_out, snapshot_paths};
use crate::sandbox::Sandbox;

/// A branch with ordinary ignored things from each source of rules.
fn start() -> Sandbox {
    let rules = "target/\n*.pyc\n!keep.pyc\n";
    let repo = Sandbox::with(&[("a.txt", "a\n"), ("src/b.txt", "b\n"), (".gitignore", rules)]);
    repo.sh("git switch -qc feature; mkdir -p target .idea ../.config/git
        echo by-user >../.config/git/ignore; echo by-info >.git/info/exclude; echo '*' >.idea/.gitignore
        touch target/x by-user src/by-info .idea/x")
        .ok();
    repo
}

/// What `status` and `diff-since-review` both name.
#[track_caller]
fn named(repo: &Sandbox) -> String {
    let named = left_out(&repo.json("status"));
    assert_eq!(left_out(&repo.json("diff-since-review")), named);
    named
}

#[test]
fn an_edit_to_a_file_that_git_does_not_look_at_is_a_change() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let repo = start();
        repo.git(&format!("update-index {flag} a.txt"));
        repo.crit("comment -m x");
        assert_eq!(changes(&repo), "");
        repo.write("a.txt", "edited\n");
        assert_eq!(changes(&repo), "a.txt modified", "{flag}");
        assert!(repo.crit("diff-since-review").stdout.contains("+edited"));
    }
}

#[test]
fn only_skip_worktree_excuses_a_missing_file() {
    let repo = start();
    repo.git("update-index --assume-unchanged a.txt");
    repo.sh("git update-index --skip-worktree src/b.txt; rm a.txt src/b.txt").ok();
    assert_eq!(changes(&repo), "a.txt deleted");
}

#[test]
fn a_file_behind_a_new_rule_is_named_and_not_kept() {
    for (hide, expected) in [
        ("echo new.py >>.gitignore", "src/new.py"),
        ("echo /new.py >src/.gitignore; git add -A; git commit -qm x", "src/new.py"),
        ("echo new.py >>.git/info/exclude", "src/new.py"),
        ("echo new.py >>../.config/git/ignore", "src/new.py"),
        (
            "echo '*.py' >../rules; echo by-user >>../rules; git config core.excludesFile '~/rules'",
            "src/new.py",
        ),
        ("mkdir -p lib/in; mv src/new.py lib/in; echo lib/ >>.git/info/exclude", "lib"),
        ("mv src/new.py keep.pyc; printf 'target/\\n*.pyc\\n' >.gitignore", "keep.pyc"),
        (
            "printf '.gitignore\\nnew.py\\n' >src/.gitignore",
            "src/.gitignore newly_ignored, src/new.py",
        ),
    ] {
        let repo = start();
        repo.crit("comment -m x");
        repo.crit("gc");
        repo.git("gc -q --prune=now");
        repo.sh(&format!("echo secret >src/new.py; {hide}")).ok();
        assert_eq!(named(&repo), format!("{expected} newly_ignored"), "{hide}");
        assert!(repo.crit("status").stdout.contains("(hidden by a new ignore rule)"));
        repo.crit("comment -m y");
        assert!(!snapshot_paths(&repo).contains("new.py"));
        assert_ne!(named(&repo), "", "a later comment accepts nothing");
        repo.crit("mark --all");
        assert_eq!(named(&repo), "", "{hide}");
    }
}

#[test]
fn before_any_review_a_rule_is_new_if_the_base_lacks_it_until_it_is_marked() {
    let repo = start();
    repo.sh("touch new.py; echo new.py >>.gitignore; git commit -qam x").ok();
    assert_eq!(named(&repo), "new.py newly_ignored");
    repo.crit("mark .gitignore");
    assert_eq!(named(&repo), "");
}

#[test]
fn what_the_earlier_rules_ignore_is_not_named() {
    let repo = start();
    repo.crit("comment -m x");
    repo.sh("mkdir src/target __pycache__ empty .cache; touch src/target/y __pycache__/a.pyc b.pyc .idea/y
        echo '*' >.cache/.gitignore; touch .cache/CACHEDIR.TAG
        printf '__pycache__/\\nempty/\\n.idea/\\n' >>.gitignore; echo unused >>.git/info/exclude")
        .ok();
    assert_eq!(named(&repo), "");
    repo.sh("git checkout .gitignore").ok();
    assert_eq!(named(&repo), "");
}

#[test]
fn upstreams_new_rule_is_not_the_agents() {
    let repo = start();
    repo.crit("comment -m x");
    repo.sh("git switch -q main; echo dist/ >>.gitignore; git commit -qam x
        git switch -q feature; git rebase -q main; mkdir dist; touch dist/x")
        .ok();
    assert_eq!(named(&repo), "");
}

#[test]
fn a_file_that_is_untracked_and_then_ignored_is_still_deleted() {
    let repo = start();
    repo.sh("git rm -q --cached a.txt; echo a.txt >>.gitignore").ok();
    assert_eq!(changes(&repo), ".gitignore modified, a.txt deleted");
}
