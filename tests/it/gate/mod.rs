//! The gate, through real pushes.

mod approvals;
mod fixes;
mod following;
mod in_force;
mod model;
mod threads;

use crate::review::feature;
use crate::sandbox::Sandbox;

/// `feature` with one commit of its own, a remote, and the hook.
fn gated() -> Sandbox {
    let repo = feature();
    repo.add_remote();
    repo.crit("install hook");
    repo.write("work.txt", "first\nrisky line\nlast\n");
    repo.commit("work");
    repo
}

/// Returns what the refusal said.
#[track_caller]
fn assert_held(repo: &Sandbox, push: &str) -> String {
    refusal(repo, push, "R1")
}

#[track_caller]
fn refusal(repo: &Sandbox, push: &str, words: &str) -> String {
    let ran = repo.try_git(&format!("push origin {push}"));
    assert!(
        ran.code != 0 && ran.text().contains(words),
        "{push}: no '{words}' in:\n{}",
        ran.text()
    );
    ran.text()
}

/// Runs the last command in a refusal, as a person would paste it.
#[track_caller]
fn follow_hint(repo: &Sandbox, refusal: &str) {
    let command = refusal.rsplit('`').nth(1).unwrap();
    repo.env("GIT_EDITOR", "echo message >").sh(command).ok();
}

/// Someone else's commit arrives on `origin/main`.
fn upstream_commit(repo: &Sandbox, script: &str) {
    let clone = "rm -rf ../theirs; git clone -q ../origin.git ../theirs; cd ../theirs";
    repo.sh(&format!(
        "{clone}; {script}; git add -A; git commit -qm theirs; git push -q origin main"
    ))
    .ok();
    repo.git("fetch -q");
}
