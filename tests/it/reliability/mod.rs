//! Never lose a comment, never harm a repository. See docs/reliability.md.

mod branches;
mod compatibility;
mod concurrency;
mod crashes;
mod damage;
mod gc;
mod git_program;
mod growth;
mod model;
mod moving;
mod records;
mod refs;
mod replaced;
mod secrets;
mod tampering;

use std::collections::{BTreeMap, BTreeSet};

use crate::sandbox::{Sandbox, numbered};

/// Whether the installed git can make a repository whose refs are in a reftable (2.45 and later).
fn has_reftable() -> bool {
    Sandbox::without_repo().try_git("init -q --ref-format=reftable").code == 0
}

/// A repository made with these options of `git init`, with twenty lines committed in `a.txt`.
fn started_with(options: &str) -> Sandbox {
    let repo = Sandbox::without_repo();
    repo.git(&format!("init -q {options}"));
    repo.write("a.txt", numbered(20));
    repo.commit("start");
    repo
}

fn started() -> Sandbox {
    started_with("")
}

/// The options of `git init` for refs in files and, if git has it, in a reftable.
fn ref_formats() -> impl Iterator<Item = &'static str> {
    [""].into_iter().chain(has_reftable().then_some("--ref-format=reftable"))
}

fn in_each_ref_format(test: impl Fn(Sandbox)) {
    ref_formats().map(started_with).for_each(test);
}

/// Letters that do not compress to much less.
fn noise(seed: usize, length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    std::iter::repeat_with(|| random.alphanumeric()).take(length).collect()
}

/// Two comments in one command, as `comment --batch` takes them: the store has both or neither.
fn pair(name: &str) -> String {
    let line =
        |half: u32| format!(r#"{{"path":"a.txt","start_line":{half},"body":"{name}/{half}"}}"#);
    format!("{}\n{}\n", line(1), line(2))
}

/// The opening comment of every thread by its label, checking that each [`pair`] is whole.
#[track_caller]
fn whole_pairs(repo: &Sandbox) -> BTreeMap<String, String> {
    let listing = repo.json("list --all --all-branches");
    let threads = listing["threads"].as_array().unwrap();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let bodies: BTreeMap<String, String> =
        threads.iter().map(|it| (text(&it["label"]), text(&it["comments"][0]["body"]))).collect();
    assert_eq!(bodies.len(), threads.len(), "a label was given out twice");
    let halves = |end: &str| -> BTreeSet<&str> {
        bodies.values().filter_map(|body| body.strip_suffix(end)).collect()
    };
    assert_eq!(halves("/1"), halves("/2"), "half of a command is visible");
    bodies
}
