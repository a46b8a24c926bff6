//! A branch that is reviewed from its commits.

use crate::sandbox::{Sandbox, numbered};

/// Puts one commit on the remote's `bob`, which starts at `main`, in place of what it had.
fn push_as_bob(repo: &Sandbox, text: &str) {
    let bob = repo.at(repo.home().join("bob"));
    bob.git("fetch -q");
    bob.git("switch -q -C bob origin/main");
    bob.write("bob.txt", text);
    bob.commit("bob");
    bob.git("push -q -f origin bob");
    repo.git("fetch -q");
}

#[test]
fn a_remotes_branch_is_reviewed_through_a_forced_fetch_and_into_a_checkout() {
    let repo = Sandbox::with(&[("a.txt", &numbered(5))]);
    repo.add_remote();
    let (url, clone) = (repo.git("remote get-url origin"), repo.home().join("bob"));
    repo.git(&format!("clone -q {} {}", url.trim(), clone.display()));
    push_as_bob(&repo, &numbered(20));
    repo.crit("install hook");
    let theirs = |command: &str| repo.json(&format!("{command} --branch origin/bob"));
    assert_eq!(theirs("status")["files"][0]["path"], "bob.txt");
    theirs("comment bob.txt:2 -m No.");
    theirs("mark bob.txt");
    assert_eq!(theirs("submit")["verdict"], "changes_requested");
    let review = theirs("export --format github");
    assert_eq!(review["commit_id"], repo.git("rev-parse origin/bob").trim());
    assert_eq!(review["comments"][0]["line"], 2);

    assert_eq!(repo.labels(""), "");
    repo.write("a.txt", "mine\n");
    repo.commit("mine");
    repo.git("push -q origin main");
    push_as_bob(&repo, &numbered(20).replace("line 2\n", "two\n"));
    let since = theirs("diff-since-review")["files"].clone();
    assert_eq!(
        (since.as_array().unwrap().len(), &since[0]["hunks"][0]["threads"][0]),
        (1, &"R1".into())
    );
    assert_eq!(theirs("handle R1 -m Done.")["threads"][0]["change"]["outcome"], "changed");

    repo.git("switch -q bob");
    assert_eq!(repo.labels(""), "R1");
    repo.crit("verify");
}

#[test]
fn a_local_branch_needs_no_checkout() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.git("switch -q -c side");
    repo.write("a.txt", "two\n");
    repo.commit("two");
    repo.git("switch -q main");
    repo.crit("comment a.txt:1 --branch side -m No.");
    assert_eq!(repo.thread("R1")["anchor_text"], "two\n");
    assert_eq!([repo.labels(""), repo.labels("--branch side")], ["", "R1"]);
}
