//! Many writers and readers at once, beside git's own housekeeping and a working agent.

use std::sync::atomic::{AtomicBool, Ordering};

use super::{has_reftable, in_each_ref_format, pair, started, started_with, whole_pairs};
use crate::sandbox::{Sandbox, numbered};

/// Runs `work`, with each chore repeating beside it. Returns how often each one ran.
fn beside<T>(chores: &[&(dyn Fn() + Sync)], work: impl FnOnce() -> T + Send) -> (T, Vec<usize>)
where
    T: Send,
{
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let repeat = |chore: &(dyn Fn() + Sync)| {
            let mut runs = 0;
            while runs == 0 || !is_done.load(Ordering::Relaxed) {
                chore();
                runs += 1;
            }
            runs
        };
        let loops: Vec<_> =
            chores.iter().map(|chore| scope.spawn(move || repeat(*chore))).collect();
        let outcome = scope.spawn(work).join();
        is_done.store(true, Ordering::Relaxed);
        let runs = loops.into_iter().map(|chore| chore.join().unwrap()).collect();
        (outcome.unwrap(), runs)
    })
}

/// Each round of each writer opens a pair of threads, and replies to the one that all share.
fn write_in_a_crowd(repo: &Sandbox, writers: usize, rounds: usize) {
    repo.crit("comment -m Shared.");
    let mut worktrees = vec![repo.clone()];
    for name in ["one", "two", "three"] {
        repo.git(&format!("worktree add -q -b {name} ../{name}"));
        worktrees.push(repo.at(format!("../{name}")));
    }
    let write = |writer: usize| {
        let worktree = &worktrees[writer % worktrees.len()];
        let round = |round: usize| {
            let name = format!("{writer}-{round}");
            worktree.write(format!("by-{writer}.txt"), &name);
            let opened =
                worktree.crit_with_input("--json comment --batch", pair(&name)).ok().json();
            worktree.crit(&format!("reply R1 -m {name}"));
            (opened["threads"][0]["label"].as_str().unwrap().to_owned(), format!("{name}/1"))
        };
        (0..rounds).map(round).collect::<Vec<_>>()
    };
    let crowd = || {
        std::thread::scope(|scope| {
            let running: Vec<_> = (0..writers).map(|it| scope.spawn(move || write(it))).collect();
            running.into_iter().flat_map(|writer| writer.join().unwrap()).collect::<Vec<_>>()
        })
    };
    let most_seen = std::sync::Mutex::new(0);
    let read = || {
        let (seen, mut most) = (whole_pairs(repo).len(), most_seen.lock().unwrap());
        assert!(seen >= *most, "a reader went back in time");
        *most = seen;
    };
    // These two get in each other's way, which is git's affair.
    let pack = || drop(repo.try_git("pack-refs --all"));
    let gc = || drop(repo.try_git("gc -q"));
    let (acknowledged, runs) = beside(&[&read, &pack, &gc], crowd);

    let stored = whole_pairs(repo);
    assert_eq!(stored.len(), 1 + 2 * writers * rounds);
    acknowledged.iter().for_each(|(label, body)| assert_eq!(stored[label], *body));
    assert_eq!(repo.thread("R1")["comments"].as_array().unwrap().len(), 1 + writers * rounds);
    for worktree in &worktrees {
        let own = worktree.labels("").split(' ').count() - 1;
        assert_eq!(own, 2 * rounds * writers / worktrees.len(), "a thread is on the wrong branch");
    }
    repo.expect_health();
    let writes = 2 * writers * rounds;
    println!(
        "{writers} writers, {writes} writes, none lost; reads, pack-refs and gc ran {runs:?} times"
    );
}

#[test]
fn every_write_of_a_crowd_is_there_under_its_own_label() {
    in_each_ref_format(|repo| write_in_a_crowd(&repo, 8, 2));
}

#[test]
#[ignore = "needs minutes"]
fn full_size_crowd() {
    write_in_a_crowd(&started(), 32, 10);
    if has_reftable() {
        write_in_a_crowd(&started_with("--ref-format=reftable --object-format=sha256"), 32, 5);
    }
}

#[test]
fn readers_do_not_wait_for_a_writer() {
    let repo = started();
    repo.crit("comment a.txt:1 --note -m First.");
    let lock = std::fs::File::open(repo.dir.join(".git/crit/lock")).unwrap();
    lock.lock().unwrap();
    for command in ["list", "show R1", "status", "diff-since-review", "gate", "verify", "gc -n"] {
        repo.crit(command);
    }
}

/// Git itself warns that this can corrupt a repository. Whatever it does, a repair must mend it.
#[test]
#[ignore = "needs minutes"]
fn full_size_eager_prune() {
    let (rounds, mut acknowledged, mut left, mut damaged) = (10, 0, 0, 0);
    for _ in 0..rounds {
        let repo = started();
        repo.crit("comment -m First.");
        let write = |number: &usize| {
            repo.write("draft.txt", number.to_string());
            repo.crit_with_input("comment --batch", pair(&number.to_string())).code == 0
        };
        let prune = || drop(repo.try_git("gc -q --prune=now"));
        acknowledged += beside(&[&prune], || (0..10).filter(write).count()).0;
        damaged += usize::from(repo.json("verify --repair")["found"] != serde_json::json!([]));
        let stored = whole_pairs(&repo);
        assert_eq!(stored["R1"], "First.");
        left += stored.len() / 2;
        repo.expect_health();
    }
    println!(
        "`gc --prune=now` damaged {damaged} of {rounds} stores; {acknowledged} writes succeeded, and repairs left {left}"
    );
}

fn comment_while_files_churn(comments: usize) {
    let repo = started();
    let version = |number: u64| format!("version {number}\n").repeat(1 + number as usize % 3);
    repo.write("busy.txt", version(0));
    (0..20).for_each(|number| repo.write(format!("tracked/{number}/file"), numbered(3)));
    repo.commit("more");
    let random = std::sync::Mutex::new(fastrand::Rng::with_seed(3));
    let churn = || {
        let number = random.lock().unwrap().u64(..1_000_000);
        repo.write("../next", version(number));
        std::fs::rename(repo.dir.join("../next"), repo.dir.join("busy.txt")).unwrap();
        let folder = ["tracked", "untracked"][number as usize / 20 % 2];
        let path = repo.dir.join(format!("{folder}/{}", number % 20));
        // A folder, a file and nothing take turns at each path.
        match std::fs::symlink_metadata(&path) {
            Ok(it) if it.is_dir() => std::fs::remove_dir_all(&path).unwrap(),
            Ok(_) => std::fs::remove_file(&path).unwrap(),
            Err(_) if number.is_multiple_of(3) => repo.write(&path, version(number)),
            Err(_) => repo.write(path.join("file"), version(number)),
        }
        std::thread::sleep(std::time::Duration::from_micros(100));
    };
    let comment = |_| {
        let opened = repo.json("comment busy.txt:1 -m Look.");
        let snapshotted = repo.git(&format!("cat-file blob {}:busy.txt", repo.last_snapshot()));
        let anchor = opened["threads"][0]["anchor_text"].as_str().unwrap().trim_end();
        assert_eq!(snapshotted.lines().next(), Some(anchor));
    };
    let ((), runs) = beside(&[&churn], || (0..comments).for_each(comment));
    repo.expect_health();
    println!("{comments} comments matched their snapshots while files changed {} times", runs[0]);
}

#[test]
fn an_anchor_matches_its_snapshot_while_files_change_and_vanish() {
    comment_while_files_churn(12);
}

#[test]
#[ignore = "needs minutes"]
fn full_size_churn() {
    comment_while_files_churn(200);
}
