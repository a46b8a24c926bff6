//! Paths as people name them.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::*;

pub const NAMES: [&[u8]; 20] = [
    b"with space.txt",
    b"ends in space ",
    b"colon:12",
    b"a:1:2",
    b"hash#L3",
    b"quo\"te",
    b"\"quoted\"",
    b"it's",
    b"back\\slash",
    b"-dash",
    b"tab\there",
    b"new\nline",
    b"st*r[a]?",
    b":(glob)x",
    b"$(x) `y`",
    "日本語/файл.txt".as_bytes(),
    "e\u{301}\u{202e}txt".as_bytes(),
    b"esc\x1b[31m",
    b"a b/a b",
    // Apple's file systems refuse names that are not UTF-8.
    if cfg!(target_vendor = "apple") { b"cafe" } else { b"caf\xe9 \xff" },
];

#[test]
fn any_name_takes_a_comment_and_a_mark_and_comes_back_through_json() {
    let repo = Sandbox::new();
    for (number, name) in NAMES.iter().enumerate() {
        let path = OsStr::from_bytes(name);
        repo.write(path, format!("one\nfile {number}\n"));
        let run = |arguments: &[&str], last: OsString| {
            repo.run(repo.command(BINARY).arg("--json").args(arguments).arg("--").arg(last), b"")
                .ok()
                .json()
        };
        let opened = run(&["comment", "-m", "x"], OsString::from_vec([name, &b":2"[..]].concat()));
        let reported = opened["threads"][0]["path"].as_str().unwrap();
        assert!(str::from_utf8(name).is_err() || reported.as_bytes() == *name, "{reported}");
        let again = serde_json::json!({ "path": reported, "start_line": 2, "body": "x" });
        repo.crit_with_input("comment --batch", again.to_string()).ok();
        let listed = run(&["list"], path.into());
        let expected = format!("{reported} file {number}\n");
        assert_eq!(
            pairs(&listed["threads"], "path", "anchor_text"),
            format!("{expected}, {expected}")
        );
        run(&["mark"], path.into());
    }
    assert!(repo.crit("status").stdout.contains(&format!("{0}/{0} reviewed", NAMES.len())));
    assert_snapshot_is_gits(&repo);
}

#[test]
fn a_path_can_be_typed_as_it_was_printed() {
    let repo = Sandbox::new();
    repo.write("tab\there", "one\ntwo\n");
    let printed = crit_with(&repo, &["comment", "tab\there:2", "-m", "x"]).ok().stdout;
    assert_eq!(printed, "R1  \"tab\\there\":2\n");
    crit_with(&repo, &["comment", "\"tab\\there\":2", "-m", "x"]).ok();
    crit_with(&repo, &["mark", "\"tab\\there\""]).ok();
}

#[test]
fn a_path_is_found_in_another_unicode_form_and_where_the_disk_allows_in_another_case() {
    let repo = Sandbox::with(&[("Docs/caf\u{e9}.txt", "one\n")]);
    let path =
        |typed: &str| repo.json(&format!("comment {typed} -m x"))["threads"][0]["path"].clone();
    assert_eq!(path("Docs/cafe\u{301}.txt:1"), "Docs/caf\u{e9}.txt");
    repo.git("config core.ignoreCase true");
    assert_eq!(path("docs/Caf\u{e9}.TXT:1"), "Docs/caf\u{e9}.txt");
    assert_same_tree(&repo, &repo.last_snapshot(), "");
}

#[test]
fn pasted_positions_are_understood() {
    let repo = Sandbox::with(&[("src/a.rs", "1\n2\n3\n4\n"), ("src/a.rs:2", "other\n")]);
    let absolute = format!("{}/src/a.rs:3", repo.dir.display());
    symlink(&repo, "../shortcut", &repo.dir);
    for (typed, place) in [
        ("a.rs:3:14", "a.rs:3"),
        ("a.rs:3:", "a.rs:3"),
        ("a.rs#L3-L4", "a.rs:3-4"),
        ("./a.rs:3–4", "a.rs:3-4"),
        (&absolute, "a.rs:3"),
        ("../../shortcut/src/a.rs:1", "a.rs:1"),
        ("a.rs:2:1", "a.rs:2:1"),
    ] {
        let printed = crit_with(&repo.at("src"), &["comment", typed, "-m", "x"]).ok().stdout;
        assert_eq!(printed.split_whitespace().nth(1), Some(place), "{typed}");
    }
    repo.try_crit("comment '' -m x").fails_with("empty");
    repo.try_crit("comment src/a.rs:x -m x").fails_with("not a line");
    repo.try_crit("comment src/a.rs:99999999999999999999999 -m x").fails_with("4 lines");
}

#[test]
fn the_repositorys_own_path_may_be_unusual() {
    for name in [NAMES[0], NAMES[2], NAMES[14], NAMES[19]] {
        let outer = Sandbox::without_repo();
        outer.write(Path::new(OsStr::from_bytes(name)).join("a.txt"), "one\n");
        let repo = outer.at(OsStr::from_bytes(name));
        repo.git("init -q");
        repo.crit("comment a.txt:1 -m x");
        assert_eq!(changes(&repo), "a.txt added");
    }
}
