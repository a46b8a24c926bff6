//! Git LFS. `.ci/checks/lfs.sh` runs these.

use super::*;

fn with_lfs() -> Sandbox {
    let repo = Sandbox::new();
    repo.sh("git lfs install --local; git lfs track '*.bin'; echo one >a.bin; echo same >b.bin")
        .ok();
    repo.commit("start");
    repo
}

#[test]
#[ignore = "needs git-lfs"]
fn unchanged_lfs_files_are_their_pointers() {
    let repo = with_lfs();
    repo.write("a.bin", "one\n");
    repo.write("empty.bin", "");
    assert_eq!(changes(&repo), "empty.bin added");
    assert_snapshot_is_gits(&repo);
}

#[test]
#[ignore = "needs git-lfs"]
fn new_lfs_content_is_listed_but_never_stored() {
    let repo = with_lfs();
    repo.add_remote();
    let stored = || repo.sh("find .git/lfs/objects -type f | sort").ok().stdout;
    let before = stored();
    repo.write("a.bin", "two\n");
    repo.write("new.bin", "new\n");
    assert_eq!(changes(&repo), "a.bin modified, new.bin added");
    assert_eq!(left_out(&repo.json("comment a.bin:1 -m x")), "a.bin lfs, new.bin lfs");
    repo.crit("mark --all");
    assert_eq!(repo.crit("diff-since-review").stdout, "");
    repo.write("a.bin", "three\n");
    repo.crit("handle R1 -m x");
    assert!(repo.crit("diff R1").stdout.contains("-two\n+three\n"));
    assert_eq!(
        pairs(&repo.json("status")["files"], "path", "review"),
        "a.bin stale, new.bin reviewed"
    );
    assert_eq!(stored(), before);
    repo.sh("git lfs prune; git lfs fetch --all; git lfs push --all origin").ok();
}

#[test]
#[ignore = "needs git-lfs"]
fn staged_lfs_content_that_is_pruned_does_not_break_lfs() {
    let repo = with_lfs();
    repo.add_remote();
    repo.sh("echo staged >a.bin; echo new >new.bin; git add -A").ok();
    assert_eq!(changes(&repo), "a.bin modified, new.bin added");
    repo.crit("comment -m x");
    repo.sh("git reset -q --hard; git lfs prune; git lfs fetch --all").ok();
}

#[test]
#[ignore = "needs git-lfs"]
fn an_approval_covers_lfs_content_by_its_pointer() {
    let repo = with_lfs();
    repo.add_remote();
    repo.sh("echo two >a.bin; git crit submit; git commit -qam two; git crit gate").ok();
    repo.sh("echo three >a.bin; git commit -qam three").ok();
    assert_eq!(repo.try_crit("gate --json").json()["reasons"][0]["files"][0], "a.bin");
}

#[test]
#[ignore = "needs git-lfs"]
fn a_fix_to_lfs_content_is_committed_with_that_content() {
    let repo = with_lfs();
    repo.sh("git switch -qc topic; git crit comment a.bin:1 -m x; echo two >a.bin").ok();
    repo.sh("git crit resolve R1; git crit fixup; git crit gate; git lfs fsck").ok();
    assert_eq!(
        repo.sh("git status --short; rm a.bin; git checkout -q a.bin; cat a.bin").stdout,
        "two\n"
    );
}
