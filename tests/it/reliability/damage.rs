//! `verify` and `verify --repair`, after lost objects and deleted refs.

use super::tampering::SHARD;
use super::{in_each_ref_format, started, started_with};
use crate::sandbox::Sandbox;

/// R1 and R2, written one after the other.
fn reviewed(repo: Sandbox) -> Sandbox {
    repo.crit("comment a.txt:1 -m First.");
    repo.crit("comment a.txt:2 -m Second.");
    repo
}

/// `verify` names the damage and writes nothing. Returns what the repair then says.
#[track_caller]
fn repair(repo: &Sandbox, damage: &str) -> String {
    let files = || repo.sh("find .git -type f -exec cksum {} + | sort").ok().stdout;
    let (before, found) = (files(), repo.try_crit("verify"));
    assert_eq!(found.code, 1, "{}", found.text());
    assert!(found.stdout.contains(damage) && found.stderr.contains("--repair"), "{}", found.text());
    assert_eq!(files(), before);
    let said = repo.crit("verify --repair").stdout;
    repo.expect_health();
    said
}

fn next_label(repo: &Sandbox) -> String {
    repo.json("comment -m Next.")["threads"][0]["label"].as_str().unwrap().to_owned()
}

#[test]
fn a_whole_store_is_left_as_it_is() {
    let repo = started();
    assert_eq!(repo.json("verify --repair")["whole"], true);
    assert!(!repo.dir.join(".git/crit").exists());
    let repo = reviewed(repo);
    let root = repo.stored_id("");
    assert_eq!(repo.crit("verify").stdout, "The review store is whole: 2 threads, 1 snapshot.\n");
    repo.crit("verify --repair");
    repo.try_crit("verify --start-over").fails_with("is whole");
    assert_eq!(repo.stored_id(""), root);
}

#[test]
fn a_deleted_ref_is_damage_and_comes_back() {
    in_each_ref_format(|repo| {
        let repo = reviewed(repo);
        let root = repo.stored_id("");
        repo.git("update-ref -d refs/crit");
        for command in ["list", "gate", "comment -m Lost?"] {
            repo.try_crit(command).fails_with("has vanished").fails_with("start over");
        }
        repair(&repo, "refs/crit has vanished");
        assert_eq!(repo.stored_id(""), root);
    });
}

#[test]
fn a_pruning_fetch_takes_the_ref_and_its_reflog_but_not_the_review() {
    let repo = reviewed(started());
    repo.add_remote();
    repo.git("fetch -q --prune origin +refs/cri*:refs/cri*");
    assert!(!repo.dir.join(".git/logs/refs/crit").exists());
    repair(&repo, "has vanished");
    assert_eq!(repo.labels(""), "R1 R2");
}

#[test]
fn an_older_packed_value_does_not_pass_for_the_review() {
    let repo = reviewed(started());
    repo.git("pack-refs --all");
    repo.crit("comment -m Third.");
    repo.sh("rm .git/refs/crit").ok();
    repo.try_crit("gate").fails_with("fallen back");
    repair(&repo, "fallen back");
    assert_eq!(repo.labels(""), "R1 R2 R3");
}

#[test]
fn a_ref_that_is_empty_or_points_elsewhere_comes_back() {
    for harm in [
        ": > .git/refs/crit",
        "git update-ref refs/crit HEAD",
        "git update-ref refs/crit HEAD^{tree}",
    ] {
        let repo = reviewed(started());
        repo.sh(harm).ok();
        repo.try_crit("gate").fails_with("damaged");
        repair(&repo, "refs/crit");
        assert_eq!(repo.labels(""), "R1 R2", "after {harm}");
    }
}

#[test]
fn a_lost_part_of_the_last_write_comes_back_from_the_spare_copy() {
    for path in ["", "threads", SHARD] {
        let repo = reviewed(started());
        let id = repo.stored_id(path);
        repo.lose_object(&id);
        assert!(!repair(&repo, &id).contains("lost"));
        assert_eq!(repo.labels(""), "R1 R2");
    }
}

#[test]
fn without_the_spare_copy_it_costs_only_that_write_and_never_its_label() {
    for path in ["", "threads", SHARD] {
        let repo = reviewed(started());
        repo.sh("rm -r .git/crit/events.jsonl .git/crit/spare").ok();
        let id = repo.stored_id(path);
        repo.lose_object(&id);
        repo.try_crit("gate").fails_with("damaged");
        assert!(repair(&repo, &id).contains("lost:    R2\n"));
        assert_eq!((repo.labels(""), next_label(&repo)), ("R1".into(), "R3".into()));
    }
}

#[test]
fn a_lost_file_that_can_be_worked_out_costs_nothing() {
    for path in ["format", "next-label", "kept", "branches/index.json", "branches"] {
        let repo = reviewed(started_with("--object-format=sha256"));
        let id = repo.stored_id(path);
        repo.lose_object(&id);
        repair(&repo, &id);
        assert_eq!(repo.labels(""), "R1 R2", "without {path}");
        repo.crit("diff R1 --all");
        assert_eq!(next_label(&repo), "R3");
    }
}

#[test]
fn a_lost_or_corrupt_object_is_written_again_from_the_working_tree() {
    for harm in [None, Some(""), Some("not zlib")] {
        let repo = started();
        repo.write("new/draft.txt", "untracked\n");
        let repo = reviewed(repo);
        let (root, snapshot) = (repo.stored_id(""), repo.last_snapshot());
        let ids =
            ["new", "new/draft.txt"].map(|it| repo.git(&format!("rev-parse {snapshot}:{it}")));
        for id in &ids {
            repo.lose_object(id);
            harm.into_iter().for_each(|content| repo.write(repo.object_file(id), content));
        }
        repair(&repo, &format!("{} of a snapshot is missing or corrupt (R1, R2)", ids[0]));
        assert_eq!(repo.stored_id(""), root);
    }
}

#[test]
fn an_old_lost_object_costs_its_snapshot_and_no_comment() {
    let repo = started();
    repo.write("draft.txt", "first\n");
    repo.crit("comment draft.txt:1 -m Early.");
    repo.crit("mark --all");
    let id = repo.git("hash-object draft.txt");
    repo.write("draft.txt", "second\n");
    repo.crit("comment draft.txt:1 -m Later.");
    repo.lose_object(&id);
    assert!(!repair(&repo, &id).contains("lost:"));
    assert_eq!(repo.thread("R1")["anchor_text"], "first\n");
    assert_eq!(repo.labels(""), "R1 R2");
    assert!(repo.crit("diff-since-review").stdout.contains("+second"));
    for command in ["diff R2 --all", "handle R1 -m Done.", "resolve R1", "status", "gc", "verify"] {
        repo.crit(command);
    }
}

#[test]
fn an_earlier_state_that_would_stop_git_gc_is_forgotten() {
    let repo = reviewed(started());
    let shard = repo.stored_id(SHARD);
    repo.crit("comment -m Third.");
    repo.lose_object(&shard);
    repair(&repo, "reflog");
    assert_eq!(repo.labels(""), "R1 R2 R3");
}

#[test]
fn with_nothing_left_the_person_can_start_over_with_new_labels() {
    let repo = reviewed(started());
    repo.git("update-ref -d refs/crit");
    repo.prune_everything();
    repo.sh("rm -r .git/crit/events.jsonl .git/crit/spare").ok();
    repo.try_crit("verify --repair").fails_with("--start-over");
    repo.agent().try_crit("verify --start-over").fails_with("an agent cannot");
    repo.crit("verify --start-over");
    assert_eq!((repo.labels(""), next_label(&repo)), (String::new(), "R3".into()));
    repo.expect_health();
}

#[test]
fn what_a_partial_clone_has_not_fetched_is_no_damage() {
    let origin = started();
    origin.write("far/away.txt", "never checked out\n");
    origin.commit("more");
    origin.git("config uploadpack.allowFilter true");
    origin.sh(r#"git clone -q --sparse --filter=blob:none "file://$PWD" ../clone"#).ok();
    let repo = origin.at("../clone");
    repo.write("draft.txt", "untracked\n");
    let repo = reviewed(repo);
    repo.crit("verify");
    repo.lose_object(&repo.git("hash-object draft.txt"));
    assert_eq!(repo.try_crit("verify").code, 1);
    repo.crit("verify --repair");
    assert!(repo.git("rev-list --objects --missing=print HEAD").contains('?'));
}
