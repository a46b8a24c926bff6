//! Repository shapes, ordinary files, hostile text and the limits.

mod contents;
mod filters;
mod git_config;
mod hidden;
mod inputs;
mod lfs;
mod limits;
mod names;
mod patch_writers;
mod patches;
mod plain_diff;
mod random_trees;
mod safety;
mod settings;
mod shapes;
mod snapshots;

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::Value;

use crate::sandbox::{BINARY, Ran, Sandbox};

/// Runs git crit with arguments that need not be UTF-8.
fn crit_with<S: AsRef<OsStr>>(repo: &Sandbox, arguments: &[S]) -> Ran {
    repo.run(repo.command(BINARY).args(arguments), b"")
}

fn symlink(repo: &Sandbox, path: &str, target: impl AsRef<Path>) {
    std::os::unix::fs::symlink(target, repo.dir.join(path)).unwrap();
}

fn chmod(repo: &Sandbox, path: &str, mode: u32) {
    std::fs::set_permissions(repo.dir.join(path), std::fs::Permissions::from_mode(mode)).unwrap();
}

fn set_time(path: &Path, second: u64) {
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(second);
    std::fs::File::open(path).unwrap().set_modified(time).unwrap();
}

/// Two fields of each item of a list, as in "a.txt modified, b.txt added".
fn pairs(list: &Value, first: &str, second: &str) -> String {
    let pair = |item: &Value| {
        format!("{} {}", item[first].as_str().unwrap(), item[second].as_str().unwrap())
    };
    list.as_array().unwrap().iter().map(pair).collect::<Vec<_>>().join(", ")
}

fn changes(repo: &Sandbox) -> String {
    pairs(&repo.json("status")["files"], "path", "change")
}

fn left_out(answer: &Value) -> String {
    pairs(&answer["left_out"], "path", "reason")
}

/// The paths in the newest thread's snapshot, as in "a.txt b.txt".
fn snapshot_paths(repo: &Sandbox) -> String {
    repo.git(&format!("ls-tree -r --name-only {}", repo.last_snapshot())).replace('\n', " ")
}

/// Takes a snapshot, and checks that nothing is left out and that it is git's own tree.
#[track_caller]
fn assert_snapshot_is_gits(repo: &Sandbox) {
    assert_eq!(left_out(&repo.json("comment -m snapshot")), "");
    assert_same_tree(repo, &repo.last_snapshot(), "");
}

#[track_caller]
fn assert_same_tree(repo: &Sandbox, ours: &str, story: &str) {
    // Git's own snapshot would write any object that ours failed to.
    repo.git(&format!("rev-list --objects --quiet --missing=allow-promisor {ours}"));
    let gits = repo.git_snapshot();
    if ours != gits {
        panic!(
            "from git's tree to ours:\n{}\n{story}",
            repo.git(&format!("diff-tree -r {gits} {ours}"))
        );
    }
}

#[track_caller]
fn assert_fsck_is_clean(repo: &Sandbox) {
    assert_eq!(
        repo.try_git("-c advice.sparseIndexExpanded=false fsck --strict --no-dangling").ok().text(),
        ""
    );
}
