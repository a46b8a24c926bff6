use super::feature;
use crate::sandbox::Sandbox;

pub fn add(repo: &Sandbox, name: &str) {
    repo.write(name, format!("{name}\n"));
    repo.commit(name);
}

pub fn paths(repo: &Sandbox, options: &str) -> String {
    repo.crit(&format!("diff --name-only {options}")).stdout.replace('\n', " ").trim().to_owned()
}

#[test]
fn the_change_is_everything_since_the_merge_base() {
    let repo = feature();
    add(&repo, "committed");
    repo.git("switch -q main");
    add(&repo, "upstream");
    repo.git("switch -q feature");
    repo.write("staged", "s\n");
    repo.git("add staged");
    repo.git("mv other.txt moved.txt");
    repo.set_line(1, "");
    repo.write("untracked", "u\n");
    let expected = [
        "a.txt modified",
        "committed added",
        "moved.txt renamed",
        "staged added",
        "untracked added",
    ];
    assert_eq!(repo.files(), expected.map(|file| format!("{file} unreviewed")));
    assert_eq!(repo.json("status")["base"], repo.git("merge-base main HEAD"));
    assert_eq!(repo.crit("").stdout, repo.crit("status").stdout);
}

#[test]
fn the_nearer_of_the_local_and_the_remote_default_branch_serves() {
    let repo = Sandbox::with(&[("a", "a\n")]);
    repo.add_remote();
    add(&repo, "pushed");
    repo.git("push -q");
    repo.git("switch -q -c feature");
    repo.git("branch -f main main~");
    add(&repo, "mine");
    assert_eq!(
        (paths(&repo, ""), &repo.json("status")["base_name"]),
        ("mine".into(), &"origin/main".into())
    );
}

#[test]
fn settings_name_the_base_in_order() {
    let repo = feature();
    for name in ["one", "two", "three", "four"] {
        add(&repo, name);
        repo.git(&format!("branch {name}"));
    }
    repo.git("switch -q main");
    repo.write(".git-crit.toml", "base = \"one\"\n");
    repo.commit("a base for the team");
    repo.git("switch -q feature");
    assert_eq!(paths(&repo, ""), "four three two");
    repo.git("config crit.base two");
    assert_eq!(paths(&repo, ""), "four three");
    repo.git("config branch.feature.critBase three");
    assert_eq!(paths(&repo, ""), "four");
    assert_eq!(paths(&repo, "--base HEAD"), "");
    repo.git("branch -q -D three");
    repo.try_crit("status").fails_with("the base 'three'");
    repo.crit("comment -m 'A bad base costs no comment.'");
}

#[test]
fn on_the_default_branch_it_is_the_upstream() {
    let repo = Sandbox::with(&[("a", "a\n")]);
    repo.add_remote();
    add(&repo, "unpushed");
    assert_eq!(paths(&repo, ""), "unpushed");
}

#[test]
fn head_is_held_so_that_a_commit_does_not_empty_the_review() {
    for repo in [Sandbox::new(), Sandbox::with(&[("a", "a\n")])] {
        repo.write("work", "w\n");
        repo.crit("comment work:1 -m x");
        repo.commit("by the agent");
        assert_eq!(paths(&repo, ""), "work");
        repo.crit("mark --all");
        assert_eq!(paths(&repo, ""), "work", "a thread is still blocking");
        repo.crit("resolve R1");
        repo.crit("mark --all");
        assert!(repo.files().is_empty());
    }
}

#[test]
fn status_reads_well_flat_and_as_a_tree() {
    let repo = feature();
    ["src/a.rs", "src/deep/b.rs", "z.md"].iter().for_each(|path| repo.write(path, path));
    repo.crit("mark src");
    repo.write("src/a.rs", "changed\n");
    repo.crit("comment src/a.rs:1 -m x");
    let base = repo.git("rev-parse --short main");
    insta::assert_snapshot!(repo.crit("status").text().replace(&base, "BASE"), @"
    On feature, since main (BASE, the default branch): 1/3 reviewed

    • A  src/a.rs       stale, 1 thread
    ✓ A  src/deep/b.rs
      A  z.md

    1 open: R1
    1 unclaimed hunk since your review
    hint: read what is new with `git crit diff-since-review --mark`
    ");
    assert!(repo.crit("status --tree").stdout.contains(
        "     src/\n• A    a.rs    stale, 1 thread\n       deep/\n✓ A      b.rs\n  A  z.md\n"
    ));
}
