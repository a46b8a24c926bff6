//! Renaming, copying and deleting branches, mostly within one second.

use super::in_each_ref_format;
use crate::reliability::started;
use crate::sandbox::Sandbox;

/// R1 on `a` and R2 on `b`, both cut from `main`, which is checked out.
fn with_two_reviews(repo: &Sandbox) {
    repo.gits("branch b; switch -qc a");
    repo.remark();
    repo.git("switch -q b");
    repo.remark();
    repo.git("switch -q main");
}

#[track_caller]
fn check(steps: &str, expected: &[(&str, &str)]) {
    in_each_ref_format(|repo| {
        with_two_reviews(&repo);
        repo.gits(steps);
        repo.expect_threads(expected);
        assert_eq!(repo.labels("--all-branches"), "R1 R2");
    });
}

#[test]
fn a_rename_takes_the_review_along_and_frees_the_name() {
    check("branch -m a z; branch a", &[("z", "R1"), ("a", "")]);
}

#[test]
fn two_branches_can_swap_names() {
    check("branch -m a t; branch -m b a; branch -m t b", &[("a", "R2"), ("b", "R1")]);
}

#[test]
fn a_forced_rename_replaces_the_other_review() {
    check("branch -M a b", &[("b", "R1")]);
    check("branch -M a b; branch -m b c", &[("c", "R1")]);
    check("branch -M b a; branch -m a c", &[("c", "R2")]);
}

#[test]
fn a_copy_inherits() {
    check("branch -c a c", &[("a", "R1"), ("c", "R1")]);
    check("branch -c a c; branch -D a", &[("c", "R1")]);
    check("branch -C a b", &[("a", "R1"), ("b", "R1")]);
}

#[test]
fn a_name_reused_within_the_second_starts_afresh() {
    check("branch -D a; switch -qc a", &[("a", "")]);
    check("branch -D a; switch -q b; switch -qc a", &[("a", "R2")]);
    check("branch -D a; branch -m b a", &[("a", "R2")]);
}

#[test]
fn a_deleted_branch_is_reached_by_its_name() {
    check("branch -D a", &[("a", "R1"), ("main", "")]);
}

#[test]
fn a_name_without_a_review_reused_within_the_second_inherits() {
    in_each_ref_format(|repo| {
        repo.git("branch early");
        repo.remark();
        repo.gits("branch -D early; branch early");
        repo.expect_threads(&[("early", "R1")]);
    });
}

#[test]
fn a_branch_without_a_review_gains_none_from_a_new_name() {
    in_each_ref_format(|repo| {
        repo.long_ago(0).gits("branch first; branch -m first second");
        repo.long_ago(1).git("branch spare");
        repo.remark();
        repo.gits("branch -m second third; branch -c third copy; switch -qc work");
        repo.expect_threads(&[("third", ""), ("copy", ""), ("work", "R1")]);
        repo.gits("switch -q main; branch -M spare work");
        repo.expect_threads(&[("work", "")]);
    });
}

#[test]
fn marks_follow_a_rename_and_not_a_reused_name() {
    let repo = started();
    repo.git("switch -qc a");
    repo.write("new.txt", "new\n");
    repo.crit("mark new.txt");
    repo.git("branch -m z");
    assert_eq!(repo.review_of("new.txt"), "reviewed");
    repo.gits("switch -q main; branch -D z; switch -qc z");
    assert_eq!(repo.review_of("new.txt"), "unreviewed");
}

#[test]
fn unusual_names_work() {
    let repo = started();
    repo.git("switch -qc 'feat/naïve.v2\"x'");
    repo.remark();
    repo.gits("tag main; switch -qc user@host/to");
    repo.expect_threads(&[("feat/naïve.v2\"x", "R1"), ("user@host/to", "R1"), ("main", "")]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_has_its_commit() {
    in_each_ref_format(|repo| {
        repo.sh(r#"git switch -qc "$(printf 'caf\351')""#).ok();
        repo.remark();
        assert_eq!(repo.labels(""), "R1");
        assert!(!repo.crit("status").text().contains("first commit"));
        assert_eq!(repo.crit("diff-since-review --name-only").stdout, "");
    });
}

#[test]
fn a_branch_with_commits_survives_the_loss_of_its_setting() {
    let repo = started();
    repo.git("switch -qc work");
    repo.commit("work");
    repo.remark();
    repo.git("config --remove-section branch.work");
    repo.expect_threads(&[("work", "R1")]);
    assert_eq!(repo.git("config branch.work.critId").len(), 16);
}

#[test]
fn a_locked_config_file_does_not_cost_a_comment() {
    let repo = started();
    repo.write(".git/config.lock", "");
    repo.remark();
    assert_eq!(repo.labels(""), "R1");
    std::fs::remove_file(repo.dir.join(".git/config.lock")).unwrap();
    repo.remark();
    repo.git("branch -m trunk");
    assert_eq!(repo.labels(""), "R1 R2");
}

#[test]
fn a_comment_follows_a_rename_while_it_is_typed() {
    for (start, rename) in [
        ("true", "git branch -m renamed"),
        ("git crit mark --all", "git branch -m renamed"),
        ("true", "git branch -m renamed; git switch -q main"),
        ("git config core.logAllRefUpdates false; rm -r .git/logs", "git branch -m renamed"),
    ] {
        let repo = Sandbox::with(&[("a.txt", "a\n")]);
        repo.sh(&format!("git switch -q -c feature; {start}")).ok();
        let editing = repo.env("GIT_EDITOR", &format!("{rename}; echo Typed. >"));
        crate::review::terminal::on_terminal(&editing, "git crit comment a.txt:1");
        repo.git("switch -q renamed");
        assert_eq!(
            (repo.labels(""), repo.try_crit("gate").code),
            ("R1".into(), 1),
            "{start}; {rename}"
        );
    }
}

#[test]
fn a_review_that_began_under_a_locked_config_follows_a_rename() {
    let repo = Sandbox::with(&[("a.txt", "a\n")]);
    repo.sh("git switch -q -c feature; touch .git/config.lock; git crit comment a.txt:1 -m x; rm .git/config.lock").ok();
    repo.sh("git branch -m between; git branch -m renamed").ok();
    assert_eq!((repo.labels(""), repo.try_crit("gate").code), ("R1".into(), 1));
    repo.sh("git crit reply R1 -m y; git switch -q -c feature main").ok();
    assert_eq!(repo.labels(""), "");
}

#[test]
fn a_head_that_jj_has_detached_keeps_the_review_in_view() {
    let commit = "git add -A; git update-ref --no-deref HEAD $(git commit-tree -p HEAD -m jj $(git write-tree))";
    for start in ["true", "mkdir .jj; echo '/*' >.jj/.gitignore"] {
        let repo = Sandbox::with(&[("a.txt", "a\n")]);
        repo.sh(&format!(
            "{start}; echo b >b.txt; git crit comment b.txt:1 -m x; git crit mark b.txt; {commit}"
        ))
        .ok();
        assert_eq!(repo.labels(""), "R1");
        assert_eq!(repo.json("status")["files"][0]["review"], "reviewed");
        assert_eq!(repo.json("submit")["verdict"], "changes_requested");
        repo.sh(&format!("git switch -q -C main; git crit comment a.txt:1 -m y; {commit}")).ok();
        assert_eq!(repo.labels(""), "R1 R2");
    }
}
