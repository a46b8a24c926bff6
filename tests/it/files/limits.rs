//! Each limit, under a cap on memory and on processor time.

use super::*;

const MIB: u64 = 1 << 20;

/// Runs a script in which no process may take more than this.
fn capped(repo: &Sandbox, mebibytes: u64, seconds: u64, script: &str) -> Ran {
    repo.env("RAYON_NUM_THREADS", "2")
        .sh(&format!("ulimit -d {}; ulimit -t {seconds}; {script}", mebibytes * 1024))
}

/// A file that takes no room on the disk.
fn hollow_file(repo: &Sandbox, path: &str, bytes: u64) {
    repo.write(path, "log\n".repeat(2000));
    std::fs::File::options().write(true).open(repo.dir.join(path)).unwrap().set_len(bytes).unwrap();
}

fn git_folder_kib(repo: &Sandbox) -> u64 {
    repo.sh("du -sk .git | cut -f1").ok().stdout.trim().parse().unwrap()
}

fn start() -> Sandbox {
    Sandbox::with(&[("a.txt", "one\n")])
}

/// Comments under the cap, and checks that `path` is named and costs no room.
#[track_caller]
fn assert_left_out_cheaply(repo: &Sandbox, path: &str) {
    let before = git_folder_kib(repo);
    for command in ["comment a.txt:1 -m x", "status", "diff-since-review"] {
        let said = capped(repo, 128, 10, &format!("git-crit {command}")).ok().text();
        assert!(
            said.contains("Left out of snapshots") && said.contains(&format!("{path} (")),
            "{command}: {said}"
        );
    }
    assert!(git_folder_kib(repo) < before + 300);
}

#[test]
fn the_caps_are_real() {
    let repo = start();
    hollow_file(&repo, "log", 60 * MIB);
    assert_ne!(capped(&repo, 32, 10, "git-crit comment log:1 -m x").code, 0);
}

#[test]
fn a_comment_may_have_256_kib() {
    let repo = start();
    let most = "x".repeat(256 * 1024);
    repo.crit_with_input("comment -F -", format!("\u{feff}{most}\r\n")).ok();
    for command in ["comment", "reply R1", "handle R1", "edit R1", "resolve R1"] {
        repo.crit_with_input(&format!("{command} -F -"), format!("{most}x")).fails_with("256 KiB");
    }
    capped(&repo, 64, 5, "yes | git-crit comment -F -").fails_with("256 KiB");
    capped(&repo, 64, 5, "git-crit comment -F /dev/zero").fails_with("256 KiB");
    assert_eq!(repo.labels(""), "R1");
}

#[test]
fn a_forgotten_2_gb_log_is_named_and_never_read() {
    let repo = start();
    hollow_file(&repo, "debug.log", 2048 * MIB);
    assert_left_out_cheaply(&repo, "debug.log");
    capped(&repo, 128, 5, "git-crit comment debug.log:1 -m x").fails_with("64 MiB");
    capped(
        &repo,
        128,
        5,
        "git-crit comment debug.log -m 'Delete this.'; git-crit mark --all; git-crit diff",
    )
    .ok();
    assert_eq!(repo.thread("R2")["change"]["changed"], false);
    std::fs::remove_file(repo.dir.join("debug.log")).unwrap();
    assert_eq!(repo.thread("R2")["change"]["changed"], true);
}

#[test]
fn a_tracked_log_that_grows_to_2_gb_is_listed_and_never_read() {
    let repo = Sandbox::with(&[("a.txt", "one\n"), ("debug.log", "log\n")]);
    hollow_file(&repo, "debug.log", 2048 * MIB);
    assert_left_out_cheaply(&repo, "debug.log");
    assert_eq!(changes(&repo), "debug.log modified");
    capped(&repo, 128, 5, "git-crit diff; git-crit mark --all; git-crit diff R1 --all").ok();
    let state = || pairs(&repo.json("status")["files"], "path", "review");
    assert_eq!(state(), "debug.log reviewed");
    hollow_file(&repo, "debug.log", 2049 * MIB);
    assert_eq!(state(), "debug.log stale");
    capped(&repo, 128, 5, "git-crit diff-since-review --mark").ok();
    assert_fsck_is_clean(&repo);
}

#[test]
fn a_log_that_was_staged_by_mistake_is_not_kept() {
    let repo = start();
    hollow_file(&repo, "debug.log", 65 * MIB);
    repo.git("add -A");
    assert_eq!(left_out(&repo.json("comment -m x")), "debug.log large_file");
    assert_eq!(snapshot_paths(&repo), "a.txt");
}

#[test]
fn untracked_folders_may_nest_100_deep() {
    let repo = start();
    repo.write("e/".repeat(100) + "kept", "x");
    repo.write("e/".repeat(400) + "lost", "x");
    assert_eq!(left_out(&repo.json("comment -m x")), ["e"; 101].join("/") + " large_folder");
    assert_eq!(changes(&repo), "e/".repeat(100) + "kept added");
}

#[test]
fn an_untracked_file_may_have_8_mib_unless_it_is_commented_on() {
    let repo = start();
    hollow_file(&repo, "fits", 8 * MIB);
    hollow_file(&repo, "over", 8 * MIB + 1);
    assert_eq!(left_out(&repo.json("comment -m x")), "over large_file");
    assert_eq!(snapshot_paths(&repo), "a.txt fits");
    std::fs::remove_file(repo.dir.join("fits")).unwrap();
    repo.crit("comment over:1 -m x");
    assert_snapshot_is_gits(&repo);
}

#[test]
fn announcing_a_large_file_does_not_lift_the_limit() {
    let repo = start();
    hollow_file(&repo, "debug.log", 9 * MIB);
    repo.git("add -N .");
    assert_left_out_cheaply(&repo, "debug.log");
}

#[test]
fn a_file_that_outgrows_the_limit_does_not_pass_for_deleted() {
    let repo = start();
    repo.git("config crit.maxFileSize 1k");
    repo.write("log", "small\n");
    repo.crit("comment -m x");
    repo.write("log", "x".repeat(1025));
    let since = repo.json("diff-since-review");
    assert_eq!(
        (pairs(&since["files"], "path", "change"), left_out(&since)),
        (String::new(), "log large_file".into())
    );
}

fn dependency_folder(files: usize) -> Sandbox {
    let repo = start();
    repo.write("web/index.js", "source\n");
    (0..files).for_each(|number| {
        repo.write(format!("web/node_modules/p{}/{number}.js", number / 20), "")
    });
    repo
}

#[test]
fn a_dependency_folder_is_left_out_and_its_neighbours_stay() {
    let repo = dependency_folder(200);
    repo.git("config crit.maxUntrackedFiles 201");
    assert_eq!(left_out(&repo.json("status")), "");
    repo.git("config crit.maxUntrackedFiles 200");
    assert_left_out_cheaply(&repo, "web/node_modules");
    assert_eq!(snapshot_paths(&repo), "a.txt web/index.js");
    repo.git("config crit.maxUntrackedFiles 100");
    repo.crit("comment web/node_modules/p0/0.js -m x");
    repo.crit("comment -m x");
    assert_eq!(snapshot_paths(&repo), "a.txt web/index.js web/node_modules/p0/0.js");
}

#[test]
fn the_heaviest_untracked_files_go_first() {
    let repo = start();
    repo.git("config crit.maxUntrackedSize 10k");
    repo.write("new.rs", "source\n");
    repo.write("small/a", "x".repeat(1000));
    (0..3).for_each(|number| repo.write(format!("data/{number}"), "x".repeat(4000)));
    assert_eq!(left_out(&repo.json("comment -m x")), "data large_folder");
    assert_eq!(snapshot_paths(&repo), "a.txt new.rs small/a");
}

#[test]
fn a_batch_may_have_100_000_items() {
    let repo = start();
    capped(&repo, 128, 10, r#"yes '{"body":"x"}' | head -n 100001 | git-crit comment --batch"#)
        .fails_with("100000");
    assert_eq!(repo.labels(""), "");
}

/// Histogram diffs take quadratic time on these.
#[test]
fn repetitive_files_are_compared_in_bounded_time() {
    let repo = start();
    let file = |line: fn(usize) -> String| (0..50_000).map(line).collect::<String>();
    repo.write("halves", file(|number| format!("{number}\n")));
    repo.write("same", file(|_| "}\n".into()));
    repo.commit("long");
    capped(&repo, 256, 5, "git-crit comment same:25000 -m x").ok();
    repo.write(
        "halves",
        file(|number| format!("{}\n", if number % 2 == 0 { number } else { number + 100_000 })),
    );
    repo.write("same", file(|number| if number % 1000 == 0 { "{\n" } else { "}\n" }.into()));
    let counted =
        capped(&repo, 256, 5, "git-crit show R1; git-crit diff --stat halves").ok().stdout;
    assert!(counted.contains("25000 insertions(+), 25000 deletions(-)"), "{counted}");
}

#[test]
#[ignore = "full size"]
fn a_dependency_folder_at_full_size() {
    assert_left_out_cheaply(&dependency_folder(100_000), "web/node_modules");
}

#[test]
#[ignore = "full size"]
fn untracked_bytes_at_full_size() {
    let repo = start();
    (0..33).for_each(|number| hollow_file(&repo, &format!("data/{number}"), 8 * MIB - number));
    assert_left_out_cheaply(&repo, "data");
    std::fs::remove_file(repo.dir.join("data/0")).unwrap();
    capped(&repo, 256, 120, "git-crit status; git-crit comment -m x").ok();
    assert_same_tree(&repo, &repo.last_snapshot(), "");
}

#[test]
#[ignore = "full size"]
fn a_text_file_at_full_size() {
    let repo = start();
    let most: String = (0..MIB).map(|number| format!("{number:063}\n")).collect();
    repo.write("big.txt", &most);
    repo.commit("big");
    capped(&repo, 1024, 120, "git-crit comment big.txt:1000000 -m x").ok();
    repo.write("big.txt", most.replace("0999999\n", "changed\n"));
    assert!(capped(&repo, 1024, 120, "git-crit diff R1").ok().stdout.contains("0changed"));

    repo.write("big.txt", most + "x");
    capped(&repo, 128, 60, "git-crit comment big.txt:1 -m x").fails_with("64 MiB");
    capped(&repo, 128, 60, "git-crit comment big.txt -m x").ok();
    assert_same_tree(&repo, &repo.last_snapshot(), "");
    assert!(capped(&repo, 512, 60, "git-crit diff").ok().stdout.contains("big.txt differ"));
}

#[test]
#[ignore = "full size"]
fn a_batch_at_full_size() {
    let repo = start();
    capped(&repo, 768, 30, "yes | git-crit comment --batch").fails_with("256 MiB");
    let batch = r#"yes '{"path":"a.txt","start_line":1,"body":"x"}' | head -n 100000 | git-crit comment --batch"#;
    assert_eq!(capped(&repo, 1024, 240, batch).ok().stdout.lines().count(), 100_000);
}
