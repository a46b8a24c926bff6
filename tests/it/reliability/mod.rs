//! Never lose a comment, never harm a repository. See docs/reliability.md.

mod branches;
mod damage;
mod gc;
mod records;
mod secrets;
mod tampering;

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

/// Runs the test with refs in files and, if git has it, in a reftable.
fn in_each_ref_format(test: impl Fn(Sandbox)) {
    test(started());
    if has_reftable() {
        test(started_with("--ref-format=reftable"));
    }
}
