//! Kills, a full disk and a read-only `.git`.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Instant;

use rustix::process::{Pid, Signal, kill_process_group};

use super::{has_reftable, in_each_ref_format, noise, pair, started, started_with, whole_pairs};
use crate::sandbox::{BINARY, Sandbox, numbered};

/// Kills writers with their process group, at moments spread over the time that a write takes.
fn kill_at_random(repo: &Sandbox, kills: usize) {
    let mut random = fastrand::Rng::with_seed(5);
    let (mut killed, mut acknowledged) = (0, Vec::new());
    let began = Instant::now();
    repo.crit("comment -m First.");
    let mut write_takes = began.elapsed();
    for attempt in 0.. {
        if killed == kills {
            break;
        }
        repo.write("draft.txt", attempt.to_string());
        repo.write("../batch", pair(&attempt.to_string()));
        let input = std::fs::File::open(repo.dir.join("../batch")).unwrap();
        let mut command = repo.std_command(BINARY);
        command.args(["comment", "--batch"]).stdin(input).stdout(Stdio::null()).process_group(0);
        let mut child = command.spawn().unwrap();
        std::thread::sleep(write_takes.mul_f64(random.f64() * 1.2));
        // It may have ended already.
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        match child.wait().unwrap().code() {
            None => killed += 1,
            Some(0) => acknowledged.push(format!("{attempt}/1")),
            Some(code) => panic!("the write after a kill exited with {code}"),
        }
        if attempt % 5 == 0 {
            let began = Instant::now();
            repo.crit_with_input("comment --batch", pair(&format!("after-{attempt}"))).ok();
            write_takes = began.elapsed();
            acknowledged.push(format!("after-{attempt}/1"));
            // A new branch makes the next write change git's settings too.
            repo.sh(
                "git branch -f spare; git pack-refs --all; git branch -D spare; git branch spare",
            )
            .ok();
        }
    }
    repo.crit("comment -m Last.");
    let stored = whole_pairs(repo);
    acknowledged.iter().for_each(|body| assert!(stored.values().any(|it| it == body), "{body}"));
    assert_eq!(repo.sh("find .git -name '*.lock'").stdout, "");
    repo.expect_health();
    let landed = (stored.len() - 2) / 2 - acknowledged.len();
    let survivors = acknowledged.len();
    println!(
        "{kills} kills, {landed} past the ref's move; all {survivors} acknowledged writes are there"
    );
}

#[test]
fn a_kill_loses_no_acknowledged_write_and_leaves_nothing_to_clean_up() {
    in_each_ref_format(|repo| kill_at_random(&repo, 15));
}

#[test]
#[ignore = "needs minutes"]
fn full_size_kills() {
    kill_at_random(&started(), 500);
    if has_reftable() {
        kill_at_random(&started_with("--ref-format=reftable"), 200);
    }
}

/// A limit on the size of files fails a write as a full disk does, and needs no privileges.
#[test]
fn a_write_that_finds_no_room_fails_whole_and_the_next_one_works() {
    in_each_ref_format(|repo| {
        repo.crit("comment -m First.");
        repo.write("draft.txt", noise(1, 5000));
        let body = noise(2, 20_000);
        let root = repo.stored_id("");
        for blocks in [0, 1, 12] {
            let script = format!("trap '' XFSZ; ulimit -f {blocks}; git-crit comment -m {body}");
            repo.sh(&script).fails_with("cannot");
            assert_eq!(repo.stored_id(""), root);
        }
        repo.crit(&format!("comment -m {body}"));
        assert_eq!(repo.labels(""), "R1 R2");
        assert_eq!(repo.sh("find .git -name '*.lock' -o -name 'tmp_*'").stdout, "");
        repo.expect_health();
    });
}

#[test]
#[ignore = "needs a small file system at $GIT_CRIT_SMALL_DISK"]
fn a_really_full_disk_loses_nothing() {
    let disk = std::path::PathBuf::from(std::env::var("GIT_CRIT_SMALL_DISK").unwrap());
    let above = disk.parent().unwrap().to_str().unwrap();
    let repo = Sandbox::without_repo().at(&disk).env("GIT_CEILING_DIRECTORIES", above);
    repo.write("a.txt", numbered(20));
    repo.git("init -q --template=");
    repo.commit("start");
    let (mut acknowledged, mut refused) = (Vec::new(), 0);
    // One more free page each time moves the failure through every step of a write.
    for attempt in 0..40 {
        let (pages, name) = (attempt % 20, attempt.to_string());
        repo.write("draft.txt", &name);
        repo.git(&format!("branch new-{name}"));
        repo.sh("cat /dev/zero > .git/filler").text().find("No space").unwrap();
        let filler =
            std::fs::File::options().write(true).open(repo.dir.join(".git/filler")).unwrap();
        filler.set_len(filler.metadata().unwrap().len() - pages * 4096).unwrap();
        let ran = repo.crit_with_input("comment --batch", pair(&name));
        if ran.code == 0 {
            acknowledged.push(format!("{name}/1"));
        } else {
            ran.fails_with("free some disk space");
            refused += 1;
        }
        let mut stored: Vec<String> = whole_pairs(&repo).into_values().collect();
        stored.retain(|body| body.ends_with("/1"));
        assert!(
            stored.len() == acknowledged.len() && stored.iter().all(|it| acknowledged.contains(it))
        );
        filler.set_len(0).unwrap();
        assert_eq!(repo.sh("find .git -name '*.lock'").stdout, "");
    }
    assert!(refused > 0 && !acknowledged.is_empty());
    repo.expect_health();
    println!(
        "on a full disk, {refused} writes were refused whole and {} succeeded",
        acknowledged.len()
    );
}

#[test]
fn a_read_only_git_folder_can_be_read_and_refuses_writes_with_advice() {
    let repo = started();
    repo.crit("comment a.txt:3 --note -m First.");
    repo.replace("a.txt", "line 3\n", "fixed\n");
    repo.git("switch -qc new");
    // Permissions do not bind root, so then nobody runs it, from a place that nobody can reach.
    let is_root = repo.dir.metadata().unwrap().uid() == 0;
    repo.sh(&format!("cp '{BINARY}' ../git-crit; chmod -R a-w .git")).ok();
    if is_root {
        repo.sh(r#"chown -R 65534:65534 "$HOME""#).ok();
    }
    let run = |arguments: &str| {
        let mut command = repo.std_command(repo.home().join("git-crit"));
        if is_root {
            command.uid(65534).gid(65534);
        }
        repo.run(assert_cmd::Command::from_std(command).args(arguments.split(' ')), b"")
    };
    for command in ["list", "status", "diff", "diff-since-review", "gate", "verify", "gc -n"] {
        run(command).ok();
    }
    assert!(run("diff R1").ok().stdout.contains("+fixed"));
    for command in ["comment -m More.", "handle R1 -m Done.", "mark --all", "gc"] {
        run(command).fails_with("cannot write to").fails_with("git crit mcp");
    }
    repo.sh("chmod -R u+w .git").ok();
    run("handle R1 -m Done.").ok();
}
