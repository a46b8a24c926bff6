//! The language server, over its real protocol.

mod editor;
mod neovim;

use serde_json::{Value, json};

use self::editor::Editor;
use crate::sandbox::{Sandbox, numbered};

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

#[test]
fn a_thread_follows_its_text_in_the_buffer_and_never_guesses() {
    let repo = Sandbox::with(&[("é a.txt", "one\ntwo 🛒\r\nthree\n")]);
    repo.crit("comment 'é a.txt:2' -m 'Fix this.'");
    let mut editor = Editor::start(&repo);
    let range =
        json!({ "start": { "line": 1, "character": 0 }, "end": { "line": 1, "character": 6 } });
    assert_eq!(
        editor.expect("é a.txt", "R1@1-1"),
        [
            json!({ "range": range, "severity": 3, "code": "R1", "source": "git crit", "message": "Fix this." })
        ]
    );
    editor.open("é a.txt");
    editor.type_in("é a.txt", "new\nnewer\none\ntwo 🛒\n");
    editor.expect("é a.txt", "R1@3-3");
    editor.type_in("é a.txt", "one\n2\nthree\n");
    assert_eq!(editor.expect("é a.txt", "R1@0-0")[0]["message"], "(outdated) Fix this.");
    assert!(editor.hover("é a.txt", 1).is_null());
    assert_eq!(titles(&editor.actions("é a.txt", 0)), ["Resolve R1"]);
    editor.tell("didClose", "é a.txt");
    editor.expect("é a.txt", "R1@1-1");
    editor.call("shutdown", Value::Null).unwrap();
    assert_eq!(editor.leave(), Some(0));
}

#[test]
fn changes_from_other_processes_appear_by_themselves() {
    let repo = Sandbox::with(&[("a.txt", &numbered(5))]);
    repo.git("switch -qc feature");
    let mut editor = Editor::start(&repo);
    editor.open("a.txt");
    editor.type_in("a.txt", &format!("unsaved\n{}", numbered(5)));
    editor.expect("a.txt", "");
    repo.crit("comment a.txt:2-3 -m 'Use Vec<u8>.'");
    editor.expect("a.txt", "R1@2-3");
    repo.agent().crit("handle R1 -m 'It does.'");
    repo.crit("comment a.txt:4 --old -m Removed.");
    editor.expect("a.txt", "R1@2-3 R2@0-0");
    let hover = editor.hover("a.txt", 3);
    let words = [
        "**R1** (handled)",
        "**ana**",
        "> Use Vec\\<u8>.",
        "**claude** (agent) handled it",
        "> It does.",
        "Outcome: no change.",
    ];
    assert!(words.iter().all(|text| hover.as_str().unwrap().contains(text)), "{hover}");
    repo.git("switch -q main");
    editor.expect("a.txt", "");
}

#[test]
fn a_fixed_thread_has_its_outcome_and_is_not_called_outdated() {
    let repo = Sandbox::with(&[("a.txt", &numbered(5))]);
    repo.crit("comment a.txt:2 -m 'Fix this.'");
    repo.replace("a.txt", "line 2", "two");
    repo.agent().crit("handle R1 -m Done.");
    let mut editor = Editor::start(&repo);
    editor.open("a.txt");
    assert_eq!(
        editor.expect("a.txt", "R1@0-0")[0]["message"],
        "(handled) Fix this. — Outcome: changed (1 hunk in a.txt)."
    );
    assert!(editor.hover("a.txt", 0).as_str().unwrap().starts_with("**R1** (handled)\n"));
}

#[test]
fn threads_follow_files_that_other_programs_edit_or_move() {
    for method in ["folders", "recursive", "poll"] {
        let repo = Sandbox::with(&[("src/a.txt", &numbered(20))]);
        repo.git(&format!("config crit.watch {method}"));
        repo.crit("comment src/a.txt:2 -m 'Fix this.'");
        let mut editor = Editor::start(&repo);
        editor.expect("src/a.txt", "R1@1-1");
        repo.write("src/a.txt", format!("new\n{}", numbered(20)));
        editor.expect("src/a.txt", "R1@2-2");
        repo.git("mv src lib");
        editor.expect("lib/a.txt", "R1@2-2");
        editor.expect("src/a.txt", "");
    }
}

#[test]
fn actions_resolve_and_reopen() {
    let repo = Sandbox::with(&[("a.txt", &numbered(5))]);
    repo.crit("comment a.txt:2 -m 'Fix this.'");
    let mut editor = Editor::start(&repo);
    editor.open("a.txt");
    assert!(editor.actions("a.txt", 2).is_empty());
    for (title, shown, labels) in [("Resolve R1", "", ""), ("Reopen R1", "R1@1-1", "R1")] {
        let actions = editor.actions("a.txt", 1);
        assert_eq!(titles(&actions), [title]);
        editor.run(&actions[0]).unwrap();
        editor.expect("a.txt", shown);
        assert_eq!(repo.labels(""), labels);
    }

    let mut agents = Editor::start(&repo.agent());
    agents.open("a.txt");
    let actions = agents.actions("a.txt", 1);
    assert!(agents.run(&actions[0]).unwrap_err().contains("an agent cannot resolve"));
}

#[test]
fn a_suggestion_goes_into_the_buffer_and_is_handled_once_it_is_saved() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\nthree\nfour\n")]);
    repo.crit("comment a.txt:2 --suggest TWO -m Louder.");
    let mut editor = Editor::start(&repo);
    editor.open("a.txt");
    for (saved, status) in [
        ("unsaved\none\nundone\nthree\nfour\n", "open"),
        ("unsaved\none\nTWO\nthree\nfour\n", "handled"),
    ] {
        editor.type_in("a.txt", "unsaved\none\ntwo\nthree\nfour\n");
        let actions = editor.actions("a.txt", 2);
        assert_eq!(titles(&actions), ["Apply the suggestion of R1", "Resolve R1"]);
        let range =
            json!({ "start": { "line": 2, "character": 0 }, "end": { "line": 3, "character": 0 } });
        assert_eq!(
            actions[0]["edit"]["documentChanges"][0]["edits"],
            json!([{ "range": range, "newText": "TWO\n" }])
        );
        let on_disk = repo.read("a.txt");
        editor.run(&actions[0]).unwrap();
        assert_eq!((repo.read("a.txt"), repo.labels("--status open")), (on_disk, "R1".to_owned()));

        editor.type_in("a.txt", saved);
        repo.write("a.txt", saved);
        editor.tell("didSave", "a.txt");
        editor.hover("a.txt", 0);
        assert_eq!(repo.thread("R1")["status"], status);
    }
    assert_eq!(repo.thread("R1")["change"]["after"], "TWO\n");
}

#[test]
fn each_file_is_served_by_its_own_repository_and_bad_requests_end_nothing() {
    let outer = Sandbox::without_repo();
    outer.write("loose.txt", "x\n");
    outer.write("inner/a.txt", "x\ny\n");
    let inner = outer.at("inner");
    inner.git("init -q");
    inner.crit("comment a.txt:2 -m Here.");
    let mut editor = Editor::start(&outer);
    editor.open("loose.txt");
    assert!(editor.hover("loose.txt", 0).is_null());
    assert!(editor.call("textDocument/hover", json!({})).is_err());
    assert!(editor.call("textDocument/rename", json!({})).is_err());
    assert!(
        editor.call("workspace/executeCommand", json!({ "command": "git-crit.resolve" })).is_err()
    );
    editor.open("inner/a.txt");
    editor.expect("inner/a.txt", "R1@1-1");
    assert_eq!(editor.leave(), Some(1));
}

#[test]
fn a_file_is_known_by_its_path_and_answered_in_the_editors_spelling() {
    for (name, spellings) in [
        ("app/[id].txt", ["app/%5bid%5d.txt", "app/[id].txt"]),
        ("café.txt", ["caf%c3%a9.txt", "café.txt"]),
        ("100% #1?.txt", ["100%25%20%231%3f.txt", "100%25 %231%3F.txt"]),
    ] {
        let repo = Sandbox::with(&[(name, "one\ntwo\n")]);
        repo.crit(&format!("comment '{name}:2' -m Fix."));
        let mut editor = Editor::start(&repo);
        editor.expect(name, "R1@1-1");
        editor.spell(name, spellings[0]);
        editor.open(name);
        editor.expect(name, "R1@1-1");
        editor.spell(name, spellings[1]);
        editor.type_in(name, "new\none\ntwo\n");
        assert_eq!(titles(&editor.actions(name, 2)), ["Resolve R1"]);
        editor.spell(name, spellings[0]);
        editor.expect(name, "R1@2-2");
        editor.tell("didClose", name);
        editor.expect(name, "R1@1-1");
        assert_eq!(editor.unread_notices(), 0, "{name}");
    }
}

#[test]
fn a_root_behind_a_symlink_keeps_the_editors_name_for_it() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n")]);
    repo.crit("comment a.txt:2 -m Fix.");
    repo.sh("ln -s repo ../link").ok();
    let mut editor = Editor::start(&repo.at(repo.home().join("link")));
    editor.expect("a.txt", "R1@1-1");
    let real = repo.dir.join("a.txt");
    editor.open(real.to_str().unwrap());
    editor.expect("a.txt", "");
    editor.expect(real.to_str().unwrap(), "R1@1-1");
}

#[test]
fn a_message_that_cannot_be_read_ends_nothing() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n")]);
    repo.crit("comment a.txt:2 -m Fix.");
    let mut editor = Editor::start(&repo);
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    editor.send_bytes(format!(r#"{{"method":"x","params":{deep}}}"#).as_bytes());
    editor.send_bytes(b"{nonsense");
    editor.send_bytes(
        format!(r#"{{"method":"textDocument/hover","params":{deep},"id":1}}"#).as_bytes(),
    );
    assert!(editor.answer().unwrap_err().contains("cannot read the request"));

    let document = json!({ "uri": editor.uri("a.txt"), "languageId": "text", "version": 0, "text": "caf*\none\ntwo\n" });
    let opened =
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } });
    let latin1 =
        opened.to_string().into_bytes().into_iter().map(|it| if it == b'*' { 0xe9 } else { it });
    editor.send_bytes(&latin1.collect::<Vec<u8>>());
    editor.expect("a.txt", "R1@2-2");
}

#[test]
fn resolving_twice_waives_nothing() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n")]);
    repo.sh("git crit comment a.txt:2 -m x; printf 'one\\nTWO\\n' >a.txt").ok();
    let mut editor = Editor::start(&repo);
    editor.open("a.txt");
    let resolve = editor.actions("a.txt", 0).remove(0);
    (0..2).for_each(|_| drop(editor.run(&resolve).unwrap()));
    assert_eq!(repo.try_crit("gate --json").json()["reasons"][0]["reason"], "uncommitted_fix");

    repo.git("checkout a.txt");
    editor.type_in("a.txt", "one\ntwo\n");
    editor.run(&resolve).unwrap();
    editor.expect("a.txt", "R1@1-1");
    let accept = editor.actions("a.txt", 1).remove(0);
    assert_eq!(accept["title"], "Accept that the fix of R1 was undone");
    editor.run(&accept).unwrap();
    assert_eq!(repo.labels(""), "");
}
