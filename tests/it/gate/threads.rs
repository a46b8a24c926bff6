use super::{assert_held, gated};
use crate::review::feature;

#[test]
fn it_holds_the_pushed_branch_however_that_is_named() {
    let repo = gated();
    repo.crit("comment work.txt:2 -m x");
    repo.git("tag -a -m v v1");
    repo.commit("another");
    let id = repo.git("rev-parse HEAD");
    for push in [
        "feature",
        "HEAD",
        "HEAD~:refs/heads/x",
        "feature~:refs/heads/x",
        &format!("{id}:refs/heads/x"),
        "v1",
        "--all",
    ] {
        assert!(assert_held(&repo, push).contains("git crit resolve R1"));
    }
    repo.git("switch -q main");
    assert_held(&repo, "feature");
    repo.commit("unrelated");
    repo.git("push -q origin main");
    repo.crit("resolve R1");
    repo.git("push -q origin feature");
}

#[test]
fn notes_deletions_and_old_tags_pass() {
    let repo = gated();
    repo.crit("comment work.txt:2 --note -m x");
    repo.git("push -q origin feature");
    repo.crit("comment work.txt:2 -m x");
    repo.git("tag old main");
    repo.git("push -q origin old :feature");
}

#[test]
fn handled_threads_pass_only_under_the_open_policy() {
    let repo = gated();
    repo.crit("comment work.txt:2 --question -m x");
    repo.git("config crit.gate open");
    assert_eq!(repo.try_crit("gate").code, 1);
    repo.agent().crit("handle R1 -m answer");
    repo.crit("gate");
    repo.git("config crit.gate unresolved");
    let ran = repo.try_crit("gate --json");
    assert_eq!((ran.code, &ran.json()["threads"][0]["label"]), (1, &"R1".into()));
}

#[test]
fn merging_does_not_slip_past() {
    let merges = [
        "merge -q feature",
        "merge -q --no-ff -m m feature",
        "merge -q --squash feature; git commit -qm s",
        "commit -q --allow-empty -m e; git cherry-pick feature",
    ];
    for target in ["work.txt:2", "work.txt", ""] {
        for (merge, then_delete) in merges.into_iter().zip([true, false, true, false]) {
            let repo = gated();
            repo.crit(&format!("comment {target} -m x"));
            repo.sh(&format!("git switch -q main; git {merge}")).ok();
            if then_delete {
                repo.git("branch -q -D feature");
            }
            assert!(assert_held(&repo, "main").contains("on feature"), "{target} {merge}");
            assert_eq!(repo.try_crit("gate").code, 1);
            repo.crit("resolve R1");
            repo.git("push -q origin main");
        }
    }
}

#[test]
fn a_squash_of_the_fix_is_held_too() {
    let repo = gated();
    repo.crit("comment work.txt:2 -m x");
    repo.replace("work.txt", "risky line", "safe line");
    repo.agent().crit("handle R1 -m done");
    repo.commit("fix");
    repo.sh("git switch -q main; git merge -q --squash feature; git commit -qm s; git branch -D feature; git reflog expire --expire=now --all; git gc -q --prune=now").ok();
    assert_held(&repo, "main");
}

#[test]
fn commits_made_after_the_last_comment_count_even_once_the_branch_is_deleted() {
    let repo = feature();
    repo.add_remote();
    repo.crit("install hook");
    repo.crit("comment a.txt:3 -m 'On a line that main has too.'");
    repo.write("later.txt", "x\n");
    repo.commit("later");
    repo.sh("git switch -q main; git merge -q feature; git branch -d feature").ok();
    assert_held(&repo, "main");
}

#[test]
fn a_branch_merely_cut_from_the_pushed_one_does_not_block_it() {
    let repo = gated();
    repo.git("switch -q -c child");
    repo.crit("comment work.txt:2 -m 'On the text of the parent.'");
    repo.crit("comment -m 'On everything.'");
    repo.git("switch -q feature");
    repo.commit("the parent moves on");
    repo.git("rebase -q feature child");
    repo.crit("reply R1 -m 'Now at the same commit.'");
    repo.commit("the work of the child");
    repo.git("push -q origin feature");
}

#[test]
fn a_reused_name_is_not_held_by_the_old_branchs_threads() {
    let repo = gated();
    repo.crit("comment work.txt:2 -m x");
    repo.sh("git switch -q main; git branch -D feature; git switch -q -c feature").ok();
    repo.write("fresh.txt", "x\n");
    repo.commit("fresh");
    repo.git("push -q origin feature");
}

#[test]
fn it_refuses_to_publish_the_store() {
    let repo = gated();
    repo.crit("comment work.txt:2 --note -m x");
    for push in ["origin refs/crit", "origin refs/crit:refs/backup/x", "origin crit:refs/backup/x"]
    {
        let ran = repo.try_git(&format!("push {push}"));
        assert!(ran.code != 0 && ran.text().contains("private"), "{}", ran.text());
    }
}

#[test]
fn a_fix_that_is_only_in_the_working_tree_is_held() {
    for (target, fix) in [
        ("work.txt:2", "safe line"),
        ("work.txt:2", "a check\nrisky line"),
        ("work.txt", "safe line"),
        ("", "safe line"),
    ] {
        let repo = gated();
        repo.crit(&format!("comment {target} -m x"));
        repo.replace("work.txt", "risky line", fix);
        repo.agent().crit("handle R1 -m done");
        repo.crit("resolve R1");
        assert!(assert_held(&repo, "feature").contains("git add -- work.txt && git commit"));
        assert_eq!(repo.try_crit("gate --json").json()["reasons"][0]["reason"], "uncommitted_fix");
        repo.commit("fix");
        assert_held(&repo, "HEAD~:refs/heads/feature");
        repo.git("push -q origin feature");
    }
}

#[test]
fn resolving_again_accepts_an_uncommitted_fix() {
    let repo = gated();
    repo.crit("comment work.txt:2 -m x");
    repo.replace("work.txt", "risky", "safe");
    repo.crit("resolve R1");
    repo.crit("resolve --all");
    assert_held(&repo, "feature");
    assert!(repo.crit("resolve R1").stderr.contains("no longer needs its fix to be committed"));
    repo.git("push -q origin feature");
}

#[test]
fn an_uncommitted_fix_is_held_beside_a_committed_neighbour_and_through_a_merge() {
    let repo = gated();
    repo.crit("comment work.txt:2 -m x");
    repo.replace("work.txt", "last", "neighbour");
    repo.commit("the next line");
    repo.replace("work.txt", "risky", "safe");
    repo.crit("resolve R1");
    assert_held(&repo, "feature");
    repo.git("worktree add -q ../main main");
    repo.at("../main").git("merge -q feature");
    assert!(assert_held(&repo.at("../main"), "main").contains("not committed"));
}

#[test]
fn notes_and_declined_threads_have_no_fix_to_commit() {
    let repo = gated();
    repo.crit("comment --note -m Nice.");
    repo.crit("comment work.txt:2 -m x");
    repo.replace("work.txt", "last", "scratch");
    repo.agent().crit("handle R2 --declined -m No.");
    repo.crit("resolve R1 R2");
    repo.git("push -q origin feature");
}

#[test]
fn an_at_sign_is_part_of_a_branchs_name() {
    let repo = gated();
    repo.git("switch -q -c feature@2");
    repo.crit("comment a.txt:2 -m x");
    assert_held(&repo, "feature@2");
}

#[test]
fn the_default_branchs_published_commits_are_no_news() {
    let repo = gated();
    repo.sh("git push -q origin feature; git switch -q main; git commit -q --allow-empty -m more; git push -q").ok();
    repo.crit("comment other.txt:1 -m 'For later.'");
    repo.sh("git switch -q feature; git merge -q -m m main; git push -q origin feature").ok();
}

#[test]
fn a_merged_and_deleted_branchs_thread_is_worked_on_where_it_blocks() {
    let repo = gated();
    repo.crit("comment work.txt:2 -m x");
    repo.sh("git switch -q main; git merge -q feature; git branch -d feature").ok();
    repo.replace("work.txt", "risky", "safe");
    repo.agent().crit("handle R1 -m done");
    assert_eq!(
        (repo.place("R1"), repo.changed_lines("diff R1")),
        ("outdated".into(), "-risky line|+safe line".into())
    );
}

#[test]
fn a_long_list_is_cut_short_for_people_only() {
    let repo = feature();
    repo.crit_with_input("comment --batch", "{\"body\": \"x\"}\n".repeat(60)).ok();
    let ran = repo.try_crit("gate");
    assert_eq!((ran.code, ran.stdout.lines().count()), (1, 50));
    assert!(ran.stderr.contains("60 threads") && ran.stderr.contains("And 10 more"));
    assert_eq!(repo.try_crit("gate --json").json()["threads"].as_array().unwrap().len(), 60);
}
