//! The real program on a pseudo-terminal: keys go in, and an emulator shows what came out.

mod asking;
mod commenting;
mod commits;
mod finding;
mod hunks;
mod inbox;
mod manners;
mod measure;
mod picture;
mod pty;
mod reading;
mod stepping;
mod threads;
mod turns;

use crate::sandbox::{Sandbox, numbered};

/// A change to two files, of which the first is long enough to have gaps.
fn two_files() -> Sandbox {
    let repo = Sandbox::with(&[("src/a.txt", &numbered(60)), ("src/b.txt", "one\ntwo\nthree\n")]);
    repo.replace("src/a.txt", "line 30\n", "line thirty\n");
    repo.replace("src/b.txt", "two", "deux");
    repo.env("GIT_CRIT_NOW", "2027-01-02T10:00:00Z")
}
