use serde_json::json;

use super::{follow_hint, gated, refusal, upstream_commit};
use crate::sandbox::Sandbox;

fn approved() -> Sandbox {
    let repo = gated();
    repo.set_line(5, "five\n");
    repo.set_line(25, "twenty-five\nand more\n");
    repo.write("new.txt", "a check\nan action\n");
    assert_eq!(repo.json("submit")["verdict"], "approved");
    repo
}

#[track_caller]
fn assert_unapproved(repo: &Sandbox, push: &str, files: &str) -> String {
    refusal(repo, push, &format!("not approved: {files}\n"))
}

#[test]
fn any_change_after_the_approval_is_held_until_it_is_marked() {
    for (edit, file) in [
        ("echo extra >>work.txt", "work.txt"),
        ("echo x >'odd name.txt'", "odd name.txt"),
        ("rm other.txt", "other.txt"),
        ("chmod +x work.txt", "work.txt"),
        ("printf '\\0\\1' >image.png", "image.png"),
        ("ln -sf a.txt other.txt", "other.txt"),
        ("echo 'an action' >new.txt", "new.txt"),
        ("printf 'an action\\na check\\n' >new.txt", "new.txt"),
    ] {
        let repo = approved();
        repo.sh(edit).ok();
        repo.commit("all");
        repo.agent().crit("request");
        let reasons = repo.try_crit("gate --json").json()["reasons"].clone();
        assert_eq!(
            reasons,
            json!([{ "label": null, "reason": "not_reviewed", "files": [file] }]),
            "{edit}"
        );
        follow_hint(&repo, &assert_unapproved(&repo, "feature", file));
        repo.git("push -q origin feature");
    }
}

#[test]
fn wait_and_status_say_that_it_is_overtaken_and_approving_again_clears_it() {
    let repo = approved();
    repo.commit("as approved");
    assert_eq!(repo.agent().json("wait")["overtaken"], json!([]));
    repo.sh("echo extra >>work.txt; git commit -qam extra; git show HEAD~:work.txt >work.txt; echo x >loose.txt").ok();
    for command in ["wait", "wait --peek", "status"] {
        assert_eq!(repo.agent().json(command)["overtaken"], json!(["loose.txt", "work.txt"]));
        assert!(repo.crit(command).stdout.contains("overtaken by changes to loose.txt, work.txt"));
    }
    repo.git("checkout work.txt");
    repo.crit("submit");
    assert_eq!(repo.json("status")["overtaken"], json!([]));
    assert!(repo.crit("status").text().ends_with("Approved as it is.\n"));
    repo.git("push -q origin feature");
    assert_eq!(repo.json("status")["overtaken"], json!(null));
}

#[test]
fn a_commit_that_was_corrected_only_on_disk_is_held() {
    let repo = gated();
    repo.sh(
        "echo KEY=1 >.env; echo DEBUG=True >>work.txt; git add -A; git commit -qm oops; rm .env",
    )
    .ok();
    repo.replace("work.txt", "True", "False");
    repo.crit("submit");
    assert_eq!(repo.json("wait")["overtaken"], json!([]));
    follow_hint(&repo, &assert_unapproved(&repo, "feature", ".env, work.txt"));
    assert!(
        assert_unapproved(&repo, "HEAD~:refs/heads/feature", ".env, work.txt")
            .contains("tip of feature")
    );
    repo.git("push -q origin feature");
}

#[test]
fn part_of_what_was_approved_passes() {
    for stage in [
        "git add new.txt",
        "printf 'y\\nn\\n' | git add -p a.txt",
        "cp a.txt ../all; sed -i '/and more/d' a.txt; git add a.txt; cp ../all a.txt",
    ] {
        let repo = approved();
        repo.sh(&format!("{stage}; git commit -qm part; git push -q origin feature")).ok();
        // The rest is still held to the approval.
        repo.sh("echo extra >>work.txt; git add -A; git commit -qm rest").ok();
        assert_unapproved(&repo, "feature", "work.txt");
    }
    let repo = gated();
    repo.git("mv a.txt b.txt");
    repo.replace("b.txt", "line 3\n", "three\n");
    repo.sh("git crit submit; git commit -qm 'only the rename'; git push -q origin feature").ok();
}

#[test]
fn a_rebase_passes_unless_a_conflict_was_settled() {
    let repo = approved();
    repo.commit("as approved");
    upstream_commit(&repo, "sed -i 's/line 15/theirs/' a.txt; echo x >theirs.txt");
    repo.sh("git rebase -q origin/main; git push -q --dry-run origin feature").ok();
    upstream_commit(&repo, "sed -i 's/^line 5$/their five/' a.txt");
    repo.git("rebase -q -X theirs origin/main");
    follow_hint(&repo, &assert_unapproved(&repo, "feature", "a.txt"));
    repo.git("push -q origin feature");
}

#[test]
fn it_is_spent_by_the_push_and_not_by_a_dry_run() {
    for to in ["feature", "feature:elsewhere", "feature:main"] {
        let repo = approved();
        repo.git("commit -qam 'all but the untracked file'");
        repo.git(&format!("push -q --dry-run origin {to}"));
        repo.sh("echo extra >>work.txt; git commit -qam extra").ok();
        assert_unapproved(&repo, to, "work.txt");
        repo.sh(&format!("git reset -q --hard HEAD~; git push -q origin {to}")).ok();
        for round in 1..4 {
            let rewrite =
                format!("echo {round} >work.txt; echo {round} >a.txt; git commit -qam later");
            repo.sh(&format!("{rewrite}; git push -q origin {to}")).ok();
        }
    }
}

#[test]
fn it_stays_spent_when_the_pushed_work_is_rewritten() {
    let repo = gated();
    repo.sh("git crit submit; git push -q origin feature").ok();
    for round in 1..4 {
        repo.sh(&format!(
            "echo {round} >work.txt; git commit -qa --amend -m again; git push -qf origin feature"
        ))
        .ok();
    }
}

#[test]
fn a_push_from_before_the_approval_does_not_spend_it() {
    let repo = gated();
    repo.git("push -q origin feature");
    repo.sh("echo good >>work.txt; git commit -qa --amend -m good; git crit submit").ok();
    repo.sh("sed -i s/good/evil/ work.txt; git commit -qa --amend -m evil").ok();
    assert_unapproved(&repo, "+feature", "work.txt");

    repo.sh("git crit submit; git push -qf origin feature; echo loose >new.txt; git crit submit")
        .ok();
    repo.sh("echo evil >evil.txt; git add evil.txt; git commit -qm evil").ok();
    assert_unapproved(&repo, "feature", "evil.txt");
}

#[test]
fn it_follows_the_work_to_other_branches() {
    for (moving, push) in [
        ("switch -q -c child", "child"),
        ("branch -m renamed", "renamed"),
        ("switch -q --detach", "HEAD:refs/heads/feature"),
        ("switch -q main; git merge -q feature; git branch -d feature", "main"),
        ("switch -q main; git merge -q --squash feature; git commit -qm s", "main"),
        ("switch -q -c clean main; git checkout feature .; git commit -qm s", "clean"),
    ] {
        let repo = approved();
        repo.commit("as approved");
        repo.sh(&format!("git {moving}; git push -q --dry-run origin {push}")).ok();
        repo.sh("echo evil >evil.txt; git add -A; git commit -qm evil").ok();
        follow_hint(&repo, &assert_unapproved(&repo, push, "evil.txt"));
        repo.sh(&format!("git push -q origin {push}; echo later >later.txt; git add -A; git commit -qm later; git push -q origin {push}")).ok();
    }
}

#[test]
fn two_approved_branches_merge_in_one_file() {
    let repo = approved();
    repo.commit("as approved");
    repo.git("switch -q -c second main");
    repo.set_line(15, "fifteen\n");
    repo.sh("git commit -qam second; git crit submit; git switch -q main").ok();
    repo.sh("git merge -q feature; git merge -q -m m second; git push -q origin main").ok();
}

#[test]
fn other_work_is_gated_by_its_threads_alone() {
    let repo = approved();
    repo.commit("as approved");
    repo.sh(
        "git switch -q -c other main; echo x >>a.txt; git commit -qam x; git push -q origin other",
    )
    .ok();

    // Work that was approved on main, and left behind in its worktree.
    repo.sh("git switch -q main; echo y >other.txt; git crit submit; git worktree add -q -b apart ../apart").ok();
    repo.at("../apart")
        .sh("echo z >z.txt; git add -A; git commit -qm z; git push -q origin apart")
        .ok();
}

#[test]
fn only_an_approval_of_the_whole_change_counts() {
    let repo = gated();
    repo.sh("echo x >x.txt; git add x.txt; git crit request --staged; git crit submit").ok();
    repo.sh("echo y >y.txt; git add -A; git commit -qm more; git push -q origin feature").ok();
}

#[test]
fn a_branch_that_is_not_checked_out_is_approved_at_its_tip() {
    let repo = gated();
    repo.sh("git switch -q main; git crit submit --branch feature; git switch -q feature").ok();
    repo.sh("echo evil >>work.txt; git commit -qam evil; git switch -q main").ok();
    follow_hint(&repo, &assert_unapproved(&repo, "feature", "work.txt"));
    repo.git("push -q origin feature");
}

#[test]
fn a_stacks_parent_gates_its_child() {
    let repo = gated();
    repo.sh("git crit submit; git switch -q -c child; echo c >child.txt; git add -A; git commit -qm c; git crit submit").ok();
    repo.sh("git switch -q feature; echo evil >>other.txt; git commit -qam evil; git rebase -q feature child").ok();
    assert!(assert_unapproved(&repo, "child", "other.txt").contains("--branch feature"));
    repo.sh("git switch -q feature; git crit submit; git crit comment a.txt:1 -m x; git switch -q child").ok();
    refusal(&repo, "child", "on feature");
    repo.sh("git crit resolve R1; git push -q origin child").ok();
}

#[test]
fn a_file_that_was_too_large_to_be_shown_is_not_approved() {
    let repo = gated();
    repo.sh("git config crit.maxFileSize 10; seq 100 >large.txt; git crit submit; git add -A; git commit -qm large").ok();
    follow_hint(&repo, &assert_unapproved(&repo, "feature", "large.txt"));
    repo.git("push -q origin feature");
}

#[test]
fn the_hint_works_in_the_folder_that_was_pushed_from() {
    let repo = approved();
    repo.write("sub/late.txt", "late\n");
    repo.commit("all");
    let inside = repo.at("sub");
    follow_hint(&inside, &assert_unapproved(&inside, "feature", "late.txt"));
    inside.git("push -q origin feature");
}

#[test]
fn an_approval_of_left_out_content_alone_stands() {
    let repo = Sandbox::with(&[(".gitattributes", "*.bin filter=lfs\n")]);
    repo.add_remote();
    repo.sh("git config filter.lfs.clean cat; echo one >a.bin; git crit submit").ok();
    assert_eq!(repo.json("status")["left_out"][0]["reason"], "lfs");
    repo.sh("echo evil >evil.txt; git add evil.txt; git commit -qm evil").ok();
    assert_eq!(repo.try_crit("gate --json").json()["reasons"][0]["files"], json!(["evil.txt"]));
}
