//! An `apply` or `revert` that fails at a later file changes nothing.

use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;

use crate::sandbox::{BINARY, Sandbox};

fn is_root(repo: &Sandbox) -> bool {
    repo.dir.metadata().unwrap().uid() == 0
}

/// Runs the command once the script has put something in its way.
#[track_caller]
fn assert_changes_nothing(repo: &Sandbox, obstacle: &str, arguments: &str) {
    let state = || {
        let list = "find . -name .git -prune -o";
        let script = format!(
            "{list} -exec ls -ld {{}} + | awk '{{ print $1, $NF }}'; {list} -type f -exec cat {{}} +"
        );
        repo.sh(&script).ok().stdout
    };
    let (threads, is_root) = (repo.json("list --all")["threads"].clone(), is_root(repo));
    // Permissions do not bind root, so then nobody runs it, from a place that nobody can reach.
    let mut command = repo.std_command(repo.home().join("git-crit"));
    repo.sh(&format!("cp '{BINARY}' ../git-crit; git config --global safe.directory '*'")).ok();
    if is_root {
        repo.sh(r#"chown -R 65534:65534 "$HOME""#).ok();
        command.uid(65534).gid(65534);
    }
    repo.sh(obstacle).ok();
    let before = state();
    let mut command = assert_cmd::Command::from_std(command);
    repo.run(command.args(arguments.split(' ')), b"").fails_with("cannot write z/");
    assert_eq!(state(), before);
    assert_eq!(repo.json("list --all")["threads"], threads);
    repo.sh("chmod u+w z").ok();
}

/// The agent has changed, deleted and added files, all before `z/new` in the order of paths.
fn handled() -> Sandbox {
    let repo = Sandbox::with(&[("a", "one\n"), ("deep/er/gone", "two\n"), ("z/kept", "three\n")]);
    repo.crit("comment -m x");
    repo.sh("echo uno >a; chmod 750 a; rm -r deep; echo b >b; chmod 600 b; echo z >z/new").ok();
    repo.agent().crit("handle R1 -m done");
    repo
}

#[test]
fn a_file_that_cannot_be_removed_from_a_read_only_folder() {
    assert_changes_nothing(&handled(), "chmod a-w z", "revert R1");
}

/// A sticky folder takes new files, so only the last step fails. Setting one up takes root.
#[test]
fn another_users_file_in_a_sticky_folder() {
    let repo = handled();
    if !is_root(&repo) {
        return;
    }
    let obstacle = "chown -R 0:0 z; chmod 1777 z";
    assert_changes_nothing(&repo, obstacle, "revert R1");

    let repo = Sandbox::with(&[("a", "one\n"), ("z/b", "two\n")]);
    repo.crit("comment a:1 --suggest uno -m x");
    repo.crit("comment z/b:1 --suggest dos -m x");
    assert_changes_nothing(&repo, obstacle, "apply R1 R2");
}
