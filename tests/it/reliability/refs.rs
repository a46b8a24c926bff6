//! The traps of keeping data under a ref. Those of concurrency and damage have their own files.

use std::time::{Duration, SystemTime};

use super::{in_each_ref_format, started};
use crate::sandbox::BINARY;

fn backdate(file: &std::path::Path) {
    let long_ago = SystemTime::now() - Duration::from_secs(30 * 24 * 3600);
    std::fs::File::open(file).unwrap().set_modified(long_ago).unwrap();
}

#[test]
fn a_write_never_needs_the_lock_on_packed_refs() {
    let repo = started();
    repo.crit("comment -m First.");
    repo.git("pack-refs --all");
    repo.write(".git/packed-refs.lock", "another command's");
    repo.crit("comment -m Second.");
    assert_eq!(repo.read(".git/packed-refs.lock"), "another command's");
}

#[test]
fn a_stale_lock_on_our_own_ref_is_cleared() {
    let repo = started();
    repo.write(".git/refs/crit.lock", "");
    backdate(&repo.dir.join(".git/refs/crit.lock"));
    repo.crit("comment -m First.");
    assert_eq!(repo.labels(""), "R1");
}

#[test]
fn the_one_ref_is_seen_by_git_has_a_reflog_and_survives_a_prune_in_any_worktree() {
    in_each_ref_format(|repo| {
        repo.git("worktree add -q --detach ../other");
        let (other, log) = (repo.at("../other"), repo.git("log --all"));
        other.write("draft.txt", "untracked\n");
        other.crit("comment draft.txt:1 -m First.");
        let refs = other.git("for-each-ref --format=%(refname):%(objecttype)");
        assert_eq!(refs, "refs/crit:tree\nrefs/heads/main:commit");
        repo.git("reflog exists refs/crit");
        repo.prune_everything();
        assert_eq!(repo.git("log --all"), log);
        repo.expect_health();
        assert_eq!(other.labels(""), "R1");
    });
}

#[test]
fn clone_fetch_and_push_leave_the_store_alone_unless_they_mirror() {
    let repo = started();
    repo.crit("comment -m Private.");
    repo.add_remote();
    repo.sh("git push -q --all; git fetch -q --prune; git clone -q . ../a; git clone -q --mirror . ../b").ok();
    let has_store = |folder: &str| !repo.at(folder).git("for-each-ref refs/crit").is_empty();
    assert_eq!([".", "../origin.git", "../a", "../b"].map(has_store), [true, false, false, true]);
}

#[test]
fn an_unknown_extension_stops_verify_and_writes_alike() {
    let repo = started();
    repo.sh("git config core.repositoryFormatVersion 1; git config extensions.newRefs true").ok();
    for command in ["comment -m First.", "verify --repair"] {
        let refusal = repo.try_crit(command).fails_with("extension");
        assert!(refusal.stderr.to_lowercase().contains("newrefs"));
    }
    assert!(!repo.dir.join(".git/crit").exists());
}

#[test]
fn an_old_unreachable_object_that_a_write_reuses_looks_new_to_a_prune() {
    let repo = started();
    repo.write("loose.txt", "loose\n");
    repo.write("packed.txt", "packed\n");
    let loose = repo.object_file(&repo.git("hash-object -w loose.txt"));
    let script = "git hash-object -w packed.txt | git pack-objects -q .git/objects/pack/pack; git prune-packed";
    let name = repo.sh(script).ok().stdout;
    let files = [loose, repo.dir.join(format!(".git/objects/pack/pack-{}.pack", name.trim()))];
    files.iter().for_each(|file| backdate(file));
    repo.crit("comment -m First.");
    for file in files {
        let age = file.metadata().unwrap().modified().unwrap().elapsed().unwrap_or_default();
        assert!(age < Duration::from_secs(24 * 3600), "{}", file.display());
    }
}

#[test]
fn an_object_file_left_empty_by_a_power_cut_is_not_taken_for_the_object() {
    let repo = started();
    repo.write("draft.txt", "untracked\n");
    repo.write(repo.object_file(&repo.git("hash-object draft.txt")), "");
    repo.crit("comment draft.txt:1 -m First.");
    repo.expect_health();
}

#[test]
fn a_hook_that_refuses_ref_updates_does_not_cost_a_comment() {
    let repo = started();
    repo.write(".git/hooks/reference-transaction", "#!/bin/sh\nexit 1\n");
    repo.sh("chmod +x .git/hooks/reference-transaction").ok();
    assert_ne!(repo.try_git("branch refused").code, 0);
    repo.crit("comment -m First.");
}

#[test]
#[ignore = "needs strace"]
fn objects_are_synced_before_the_ref_and_the_ref_before_it_moves() {
    let repo = started();
    let trace = "strace -f -y -e trace=fsync,fdatasync,/^rename -o ../trace";
    repo.sh(&format!("{trace} '{BINARY}' comment a.txt:1 -m First.")).ok();
    let trace = repo.read("../trace");
    let calls = |call: &str, file: &str| -> Vec<usize> {
        let found =
            trace.lines().enumerate().filter(|(_, it)| it.contains(call) && it.contains(file));
        found.map(|(position, _)| position).collect()
    };
    let (synced, placed) = (calls("sync(", "tmp_obj_"), calls("rename", "tmp_obj_"));
    let (ref_synced, ref_moved) = (calls("sync(", "crit.lock"), calls("rename", "crit.lock"));
    assert!(!synced.is_empty() && synced.len() <= placed.len(), "{trace}");
    assert!(
        synced.last() < placed.first() && placed.last() < calls("sync(", "/objects>").last(),
        "{trace}"
    );
    assert!(
        calls("sync(", "/objects>").last() < ref_synced.first() && ref_synced < ref_moved,
        "{trace}"
    );
}

#[test]
#[ignore = "needs strace"]
fn a_file_system_that_cannot_sync_takes_writes_and_a_failing_one_does_not() {
    in_each_ref_format(|repo| {
        let comment = |error: &str| {
            let inject =
                format!("-e trace=fsync,fdatasync -e inject=fsync,fdatasync:error={error}");
            repo.sh(&format!("strace -f {inject} -o ../trace '{BINARY}' comment -m {error}"))
        };
        // So many new objects go into a pack, which git writes.
        (0..250).for_each(|number| repo.write(format!("new/{number}"), number.to_string()));
        comment("EOPNOTSUPP").ok();
        comment("EINVAL").ok();
        comment("EIO").fails_with("Input/output error");
        assert_eq!(repo.labels(""), "R1 R2");
        assert_eq!(repo.read(".git/crit/events.jsonl").lines().count(), 2);
        repo.expect_health();
    });
}
