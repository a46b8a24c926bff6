//! Gives tuicr the same change and the same comments.

use serde_json::{Value, json};

use crate::repo::Repo;
use crate::screen::Screen;

pub const SCREEN: &str = "tuicr --working-tree --no-update-check";

pub fn use_backend(repo: &Repo, backend: &str) {
    repo.write("../.config/tuicr/config.toml", &format!("backend = \"{backend}\"\n"));
}

pub fn forget(repo: &Repo) {
    repo.sh("rm -rf ../.local/share/tuicr");
}

/// A session with these comments, as the option that names it. Adding 10,000 one by one would take
/// minutes, so one that tuicr wrote is copied.
pub fn session(repo: &Repo, comments: &[Value]) -> String {
    forget(repo);
    let _open = Screen::open(repo, SCREEN);
    let sessions =
        || serde_json::from_str::<Value>(&repo.sh("tuicr review list")).expect("it prints JSON");
    let path = (0..100)
        .find_map(|_| sessions()[0]["path"].as_str().map(str::to_owned))
        .expect("tuicr saves its session");
    let first = &repo.changed[0];
    repo.sh(&format!("tuicr review add --session '{path}' --target-file {first} --line 2 model"));
    let mut session: Value = serde_json::from_str(&repo.read(&path)).expect("a session is JSON");
    let model = session["files"][first]["line_comments"].take()["2"][0].take();
    for (number, comment) in comments.iter().enumerate() {
        let mut copy = model.clone();
        copy["id"] = json!(format!("00000000-0000-4000-8000-{number:012}"));
        copy["content"] = comment["body"].clone();
        let on_line = &mut session["files"][comment["path"].as_str().expect("it has a path")]["line_comments"]
            [comment["start_line"].to_string()];
        *on_line = on_line.as_array().into_iter().flatten().cloned().chain([copy]).collect();
    }
    repo.write(&path, &format!("{session:#}"));
    let listed: Value =
        serde_json::from_str(&repo.sh(&format!("tuicr review comments --session '{path}'")))
            .expect("it prints JSON");
    assert_eq!(listed.as_array().map(Vec::len), Some(comments.len()));
    format!("--session '{path}'")
}
