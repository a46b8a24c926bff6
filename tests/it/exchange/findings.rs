//! SARIF and rdjson become threads.

use serde_json::{Value, json};

use super::{SHOP, SHOP_PATH, bodies, import, lint, places, shop};
use crate::sandbox::{Sandbox, numbered};

const SARIF: &str = include_str!("../../../fixtures/findings/shop.sarif");
const RDJSON: &str = include_str!("../../../fixtures/findings/shop.rdjson");

fn sarif_with(tool: &str, uri: &str, region: Value, replacements: Value) -> Value {
    let file = json!({ "uri": uri });
    let result = json!({
        "message": { "text": "Look." },
        "locations": [{ "physicalLocation": { "artifactLocation": file, "region": region } }],
        "fixes": [{ "artifactChanges": [{ "artifactLocation": file, "replacements": replacements }] }],
    });
    json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": { "name": tool } }, "results": [result] }] })
}

#[test]
fn every_kind_of_sarif_result_is_read() {
    let kinds = ["fail", "review", "open", "informational", "pass", "notApplicable"];
    let results = kinds.map(|kind| json!({ "kind": kind, "message": { "text": kind } }));
    let run = json!({ "tool": { "driver": { "name": "tidy" } }, "results": results });
    let answer = import(&shop(), "", json!({ "version": "2.1.0", "runs": [run] }).to_string());
    assert_eq!([&answer["imported"], &answer["dismissed"]], [4, 2]);
}

#[test]
fn sarif_gives_threads_by_the_tool_and_counts_the_rest() {
    let repo = shop();
    let answer = import(&repo, "", SARIF);
    let on = |lines: &str| format!("{SHOP_PATH}{lines}");
    assert_eq!(
        places(&answer),
        [on(":1-1"), on(":6-6"), on(":8-8"), on(""), "review".into(), "review".into()]
    );
    let counts =
        ["imported", "dismissed", "kept_on_file", "kept_on_review"].map(|key| answer[key].clone());
    assert_eq!(counts, [6, 2, 1, 1]);
    let threads = &answer["threads"];
    assert_eq!(bodies(&threads[0]), ["os is never used {here}. [unused]"]);
    assert_eq!(threads[0]["comments"][0]["author"], json!({ "name": "tidy", "kind": "agent" }));
    assert_eq!((&threads[0]["intent"], &threads[0]["turn"]), (&json!("change"), &json!("agent")));
    assert_eq!(threads[1]["intent"], "note");
    assert_eq!(bodies(&threads[1]), ["Compare with is. [style]\n\nhttps://example.com/style"]);
    assert!(bodies(&threads[3])[0].contains("shop.py:99"));
    assert!(bodies(&threads[4])[0].contains("gone.py:3"));

    repo.crit("apply R1 R2 R3");
    let fixed = SHOP.replace("import os\n", "").replace("==", "is").replace("count", "_");
    assert_eq!(repo.read(SHOP_PATH), fixed);
}

#[test]
fn rdjson_counts_bytes_and_takes_defaults_from_the_top() {
    let answer = import(&shop(), "", RDJSON);
    assert_eq!(places(&answer), ["my app/shop.py:1-1", "my app/shop.py:8-8", "my app/shop.py"]);
    let threads = &answer["threads"];
    assert_eq!([&threads[0]["intent"], &threads[1]["intent"]], ["change", "note"]);
    assert_eq!(threads[1]["suggestion"], "    label = \"🛒 café\"; _ = len(prices)\n");
    assert!(bodies(&threads[1])[0].contains("label = \"cart\""), "the other fix is kept in words");
    assert_eq!(threads[2]["comments"][0]["author"]["name"], "docs");
    assert_eq!(answer["kept_on_file"], 0);
}

#[test]
fn a_report_saved_on_windows_with_quoted_numbers_reads_the_same() {
    let plain = places(&import(&shop(), "", RDJSON));
    let windows =
        RDJSON.replace('\n', "\r\n").replace("my app/", "my app\\\\").replace(": 8", ": \"8\"");
    let utf16: Vec<u8> =
        format!("\u{feff}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(places(&shop().crit_with_input("import --json -", utf16).ok().json()), plain);
}

#[test]
fn a_fix_keeps_a_files_endings_and_byte_order_mark() {
    let repo = Sandbox::with(&[("a.txt", "\u{feff}one two\r\nthree\r\nfour")]);
    let edit = |region: Value, text: &str| json!({ "deletedRegion": region, "insertedContent": { "text": text } });
    let edits = json!([
        edit(json!({ "startLine": 2, "startColumn": 6, "endLine": 3, "endColumn": 1 }), " "),
        edit(json!({ "startLine": 1, "startColumn": 5, "endColumn": 8 }), "2"),
    ]);
    let answer = import(&repo, "", sarif_with("t", "a.txt", json!({ "startLine": 1 }), edits));
    assert_eq!(places(&answer), ["a.txt:1-3"]);
    repo.crit("apply R1");
    assert_eq!(repo.read("a.txt"), "\u{feff}one 2\r\nthree four");
}

#[test]
fn a_fix_that_cannot_be_made_exactly_is_only_described() {
    let edit = |line: usize, column: usize| {
        let region = json!({ "startLine": line, "startColumn": column, "endColumn": column + 1 });
        json!({ "deletedRegion": region, "insertedContent": { "text": "X" } })
    };
    let content = format!("🛒 abc\n{}", numbered(40));
    for (tool, edits, suggestion) in [
        ("unit unstated", json!([edit(1, 3)]), Value::Null),
        ("ruff", json!([edit(1, 3)]), json!("🛒 Xbc\n")),
        ("far away", json!([edit(30, 1)]), Value::Null),
        ("overlapping", json!([edit(2, 1), edit(2, 1)]), Value::Null),
        ("past the line", json!([edit(2, 50)]), Value::Null),
    ] {
        let repo = Sandbox::with(&[("a.txt", &content)]);
        let answer = import(&repo, "", sarif_with(tool, "a.txt", json!({ "startLine": 1 }), edits));
        let thread = &answer["threads"][0];
        assert_eq!(thread["suggestion"], suggestion, "{tool}");
        assert_eq!(bodies(thread)[0].contains("offers a fix"), suggestion.is_null(), "{tool}");
        assert_eq!(places(&answer), ["a.txt:1-1"], "{tool}");
    }
}

#[test]
fn a_snippet_that_disagrees_keeps_a_finding_off_the_line() {
    let repo = Sandbox::with(&[("a.txt", &numbered(5))]);
    let with = |text: &str| {
        sarif_with("t", "a.txt", json!({ "startLine": 2, "snippet": { "text": text } }), json!([]))
    };
    assert_eq!(places(&import(&repo, "", with("  line 2\r\n"))), ["a.txt:2-2"]);
    repo.crit("resolve R1");
    repo.write("b.txt", numbered(5));
    assert_eq!(
        places(&import(&repo, "", with("line 4").to_string().replace("a.txt", "b.txt"))),
        ["b.txt"]
    );
}

#[test]
fn paths_are_read_from_here_from_the_top_or_from_the_given_root() {
    let repo = Sandbox::with(&[("a.txt", "top\n"), ("sub/a.txt", "below\n"), ("sub/b.txt", "b\n")]);
    repo.write("../outside.txt", "secret\n");
    let absolute = format!("{}/a.txt", repo.dir.display());
    let names = [
        "a.txt",
        "sub/b.txt",
        &absolute,
        "../../outside.txt",
        "/ci/app/a.txt",
        "../.git/config",
        "../sub",
    ];
    let findings: Vec<_> = names.iter().map(|name| (*name, 1, *name)).collect();
    assert_eq!(
        places(&import(&repo.at("sub"), "", lint(&findings))),
        ["sub/a.txt:1-1", "sub/b.txt:1-1", "a.txt:1-1", "review", "review", "review", "review"]
    );
    let elsewhere =
        sarif_with("t", "file:///C:/ci/app/sub/b.txt", json!({ "startLine": 1 }), json!([]));
    assert_eq!(places(&import(&repo, r"--root 'C:\ci\app'", elsewhere)), ["sub/b.txt:1-1"]);
}

#[test]
fn changed_only_keeps_what_is_on_changed_lines() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9)), ("same.txt", "x\n")]);
    repo.replace("a.txt", "line 3", "three");
    repo.replace("a.txt", "line 7\n", "");
    repo.write("new.txt", "y\n");
    let findings = [2, 3, 4, 6, 7].map(|line| ("a.txt", line, "m"));
    let report =
        lint(&findings) + &lint(&[("same.txt", 1, "m"), ("new.txt", 1, "m"), ("gone.txt", 1, "m")]);
    let ran = repo.crit_with_input("import --json --changed-only -", &report).ok();
    assert_eq!(places(&ran.json()), ["a.txt:3-3", "new.txt:1-1"]);
    assert_eq!(ran.json()["outside_change"], 6);
    assert!(ran.stderr.contains("1 skipped item named no file"), "{}", ran.stderr);
    let rest = import(&repo, "", &report);
    assert_eq!([&rest["imported"], &rest["already_imported"]], [6, 2]);
}

#[test]
fn a_malformed_report_changes_nothing_and_the_error_gives_the_place() {
    let repo = shop();
    let good = lint(&[(SHOP_PATH, 1, "fine")]);
    for (options, report, cause) in [
        ("", format!("{good}{good}{{\"message\": 3}}\n"), "line 3"),
        ("", SARIF[..SARIF.len() / 2].to_owned(), "EOF"),
        ("", SARIF.replace("\"startLine\": 99", "\"startLine\": -1"), "line 51"),
        ("", SARIF.replace("2.1.0", "1.0.0"), "2.1.0"),
        ("", RDJSON.replace("INFO", "LOUD"), "LOUD"),
        ("", "[{\"code\": \"F401\"}]".to_owned(), "missing field `id`"),
        ("", "{\"a\": 1}".to_owned(), "no format"),
        ("", "{\"message\": \"Not Found\", \"documentation_url\": \"x\"}".to_owned(), "Not Found"),
        ("", String::new(), "empty"),
        ("--format sarif", String::new(), "EOF"),
        ("--format rdjson", SARIF.to_owned(), "missing field `diagnostics`"),
        ("", format!("{good}{}", lint(&[(SHOP_PATH, 1, &"long ".repeat(60_000))])), "diagnostic 2"),
        ("", "{\"message\":\"m\"}".repeat(100_001), "limit of 100000"),
    ] {
        repo.crit_with_input(&format!("import {options} -"), report).fails_with(cause);
    }
    assert_eq!(import(&repo, "--format rdjsonl", "")["imported"], 0);
    assert_eq!(repo.git("for-each-ref refs/crit"), "");
}

#[test]
fn golangci_lints_tally_may_follow_its_report() {
    let report = sarif_with("golangci-lint", SHOP_PATH, json!({ "startLine": 1 }), json!([]));
    assert_eq!(import(&shop(), "", format!("{report}\n1 issues:\n* errcheck: 1\n"))["imported"], 1);
    shop().crit_with_input("import -", format!("{report}\npanic: oh\n")).fails_with("line 2");
}
