//! The move of a store from `refs/crit/store`, where format 1 had it, to `refs/crit`.

use std::collections::BTreeSet;

use super::compatibility::{Packing, written_by_the_first_release};
use super::{pair, ref_formats, started, whole_pairs};
use crate::sandbox::Sandbox;

const THREADS: &str = "R2 R3 R4 R5 R6 R9";

fn our_refs(repo: &Sandbox) -> String {
    repo.git("for-each-ref --format=%(refname) refs/crit refs/crit-moving")
}

/// Mirrors the repository to a new remote, and checks that only its branches' objects arrive.
#[track_caller]
fn expect_a_private_mirror_push(repo: &Sandbox) {
    repo.sh("rm -rf ../mirror.git; git init -q --bare ../mirror.git").ok();
    repo.git("push -q --mirror ../mirror.git");
    let ids = |listing: String| BTreeSet::from_iter(listing.lines().map(str::to_owned));
    let arrived = "cat-file --batch-all-objects --batch-check=%(objectname)";
    assert_eq!(
        ids(repo.at("../mirror.git").git(arrived)),
        ids(repo.git("rev-list --objects --no-object-names --branches"))
    );
}

/// The same sandbox, in which git crit is killed before or after one of its ref updates: at
/// moment 0 before the first, at 1 after it, and so on.
fn killed_at(repo: &Sandbox, moment: usize) -> Sandbox {
    let path = repo.sh("echo \"$PATH\"").stdout;
    let script = format!(
        r#"#!/bin/sh
        PATH='{}'
        case "$*" in *update-ref*) ;; *) exec git "$@" ;; esac
        pass() {{
            [ "$(wc -l < "$HOME/moments")" -ne {moment} ] || {{ kill -9 $PPID; exit; }}
            echo >> "$HOME/moments"
        }}
        pass; git "$@" || exit; pass"#,
        path.trim_end()
    );
    repo.write("../bin/git", script);
    repo.sh("chmod +x ../bin/git; : > ../moments").ok();
    repo.env("PATH", &format!("{}/bin:{}", repo.home().display(), path.trim_end()))
}

#[test]
fn a_mirror_push_sends_nothing_of_the_review() {
    let repo = started();
    repo.write(".env", "TOKEN=untracked\n");
    for command in ["comment .env:1 -m Private.", "mark --all", "request"] {
        repo.crit(command);
    }
    expect_a_private_mirror_push(&repo);
}

#[test]
fn a_kill_at_any_step_of_the_move_loses_and_publishes_nothing() {
    for options in ref_formats() {
        // Four updates: the third ref is made, the old one deleted, the new one made, the third
        // one deleted. The write's own follows.
        for moment in 0..10 {
            let repo = written_by_the_first_release(options, Packing::Loose);
            assert_eq!(killed_at(&repo, moment).try_crit("reply R2 -m Killed.").code, -1);
            assert_eq!(repo.labels(""), THREADS, "at moment {moment}");
            assert_eq!(our_refs(&repo).contains("refs/crit/store"), moment < 3);
            if moment >= 3 {
                expect_a_private_mirror_push(&repo);
            }
            repo.prune_everything();
            repo.crit("comment -m After.");
            assert_eq!(our_refs(&repo), "refs/crit");
            assert_eq!(repo.json("verify")["threads"], 9);
        }
    }
}

#[test]
fn writers_and_readers_meet_a_whole_store_during_the_move() {
    for options in ref_formats() {
        let repo = &written_by_the_first_release(options, Packing::Packed);
        repo.write("a.txt", "one\ntwo\n");
        std::thread::scope(|scope| {
            let write = |name| move || repo.crit_with_input("comment --batch", pair(name)).ok();
            let writers = ["a", "b", "c", "d"].map(|name| scope.spawn(write(name)));
            while !writers.iter().all(|writer| writer.is_finished()) {
                assert!(whole_pairs(repo).len() >= 8);
                repo.try_git("pack-refs --all");
            }
        });
        assert_eq!((whole_pairs(repo).len(), our_refs(repo)), (16, "refs/crit".into()));
        repo.expect_health();
    }
}

#[test]
fn the_move_clears_what_a_crash_left_and_keeps_the_reflog() {
    let repo = written_by_the_first_release("", Packing::Packed);
    let before = repo.git("rev-parse refs/crit/store");
    repo.write(".git/logs/refs/crit/backup", repo.read(".git/logs/refs/crit/store"));
    for lock in [".git/refs/crit/store.lock", ".git/refs/crit/backup.lock"] {
        repo.write(lock, "");
        repo.sh(&format!("touch -t 202001010000 {lock}")).ok();
    }
    repo.crit("comment -m After.");
    assert_eq!(our_refs(&repo), "refs/crit");
    let reflog = repo.read(".git/logs/refs/crit");
    assert!(reflog.lines().next().unwrap().contains("crit: comment"), "{reflog}");
    assert_eq!(repo.git("rev-parse refs/crit@{1}"), before);
    repo.expect_health();
}

#[test]
fn a_ref_that_is_in_the_way_is_named_and_kept() {
    let repo = written_by_the_first_release("", Packing::Loose);
    repo.git("update-ref refs/crit/backup refs/crit/store");
    repo.try_crit("comment -m After.").fails_with("refs/crit/backup is in its way");
    assert_eq!(our_refs(&repo), "refs/crit/backup\nrefs/crit/store");
    assert_eq!(repo.labels(""), THREADS);
}

#[test]
fn a_repair_moves_a_store_whether_it_is_whole_or_not() {
    for options in ref_formats() {
        for harm in
            ["true", "git update-ref -d refs/crit/store", "git update-ref refs/crit/store HEAD"]
        {
            let repo = written_by_the_first_release(options, Packing::Loose);
            repo.sh(harm).ok();
            repo.crit("verify --repair");
            assert_eq!((repo.labels(""), our_refs(&repo)), (THREADS.into(), "refs/crit".into()));
        }
    }
}

#[test]
fn a_branch_a_tag_and_a_folder_may_be_called_crit() {
    for options in ref_formats() {
        let repo = super::started_with(options);
        repo.add_remote();
        repo.crit("install hook");
        repo.sh("git branch refs/crit; git switch -qc crit").ok();
        repo.write("crit/notes.txt", "one\n");
        repo.commit("notes");
        repo.crit("comment crit/notes.txt:1 -m First.");
        assert!(repo.try_git("push origin crit").text().contains("First."));
        for command in ["status", "diff crit", "log", "request --range main..crit", "resolve R1"] {
            repo.crit(command);
        }
        repo.git("push -q origin crit");
        repo.sh("git switch -qc child; git commit -q --allow-empty -m child").ok();
        assert_eq!(repo.labels("--all --branch crit"), "R1");
        assert_eq!(repo.crit("diff --base crit --name-only").stdout, "");
        repo.git("tag crit main");
        assert_eq!(repo.crit("diff --base crit~0 --name-only").stdout, "crit/notes.txt\n");
        repo.crit("gc --purge whatever");
        repo.expect_health();
    }
}
