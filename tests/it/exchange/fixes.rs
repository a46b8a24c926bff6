//! An imported fix is right, or is only described.

use serde_json::{Value, json};

use super::{bodies, import, places};
use crate::sandbox::Sandbox;

/// Columns on the first line.
type Columns = (usize, usize);

const WIDE: &str = "const s = \"é😀\"; if (x == y) {\n";

fn rdjson(tool: &str, finding: Columns, edits: &[(Columns, &str)]) -> Value {
    let range = |(start, end): Columns| json!({ "start": { "line": 1, "column": start }, "end": { "line": 1, "column": end } });
    let edits =
        Vec::from_iter(edits.iter().map(|(at, text)| json!({ "range": range(*at), "text": text })));
    let location = json!({ "path": "a.txt", "range": range(finding) });
    json!({ "source": { "name": tool }, "diagnostics": [{ "message": "m", "location": location, "suggestions": edits }] })
}

fn sarif(tool: &str, (start, end): Columns, snippet: Option<&str>, text: &str) -> Value {
    let file = json!({ "uri": "a.txt" });
    let region = json!({ "startLine": 1, "startColumn": start, "endColumn": end, "snippet": { "text": snippet } });
    let edit = json!({ "deletedRegion": region, "insertedContent": { "text": text } });
    let result = json!({
        "message": { "text": "m" },
        "locations": [{ "physicalLocation": { "artifactLocation": file, "region": region } }],
        "fixes": [{ "artifactChanges": [{ "artifactLocation": file, "replacements": [edit] }] }],
    });
    json!({ "version": "2.1.0", "runs": [{ "tool": { "driver": { "name": tool } }, "results": [result] }] })
}

/// The file once the fix is applied. None if it is only described.
#[track_caller]
fn fixed(content: &str, report: Value) -> Option<String> {
    let repo = Sandbox::with(&[("a.txt", content)]);
    let thread = import(&repo, "", report)["threads"][0].take();
    if thread["suggestion"].is_null() {
        assert!(bodies(&thread)[0].contains("offers a fix"), "{thread}");
        return None;
    }
    repo.crit("apply R1");
    Some(repo.read("a.txt"))
}

#[test]
fn biome_counts_code_points_and_a_byte_order_mark() {
    let equals = |end: usize| rdjson("Biome", (end - 2, end), &[((end, end), "=")]);
    assert_eq!(fixed(WIDE, equals(25)), Some(WIDE.replace("==", "===")));
    assert_eq!(fixed("\u{feff}x == y\r\n", equals(6)).unwrap(), "\u{feff}x === y\r\n");
}

#[test]
fn an_unknown_tools_fix_is_offered_only_if_the_file_rules_out_other_units() {
    assert_eq!(fixed(WIDE, rdjson("tidy", (23, 25), &[((25, 25), "=")])), None);
    assert_eq!(fixed(WIDE, sarif("tidy", (27, 29), None, "===")), None);
    let line = "f(\"é\", count, total)\n";
    let renamed = Some(line.replace("count", "n"));
    assert_eq!(fixed(line, rdjson("tidy", (9, 14), &[((9, 14), "n")])), renamed);
    assert_eq!(fixed(line, rdjson("tidy", (8, 13), &[((8, 13), "n")])), None);
    assert_eq!(fixed(line, sarif("tidy", (8, 13), None, "n")), renamed);
    assert_eq!(fixed(line, sarif("tidy", (9, 14), None, "n")), None);
    assert_eq!(fixed("é (())\n", sarif("tidy", (3, 5), None, "[")), None);
    assert_eq!(fixed("é (())\n", sarif("tidy", (3, 5), Some("(("), "[")).unwrap(), "é [))\n");
}

#[test]
fn semgreps_text_is_the_whole_line_and_another_tools_may_be() {
    let (line, fix) = ("    if (x == None):", "    if (x is None):");
    let (file, report) = (format!("{line}\n"), |tool| sarif(tool, (8, 19), Some(line), fix));
    assert_eq!(fixed(&file, report("Semgrep OSS")), Some(format!("{fix}\n")));
    assert_eq!(fixed(&file, report("tidy")), None);
    assert_eq!(fixed(&format!("    {file}"), report("Semgrep OSS")), None);
}

#[test]
fn a_fix_for_other_text_is_not_offered() {
    let constant = || rdjson("Biome", (1, 4), &[((1, 4), "const")]);
    assert_eq!(fixed("let a = 1;\n", constant()).unwrap(), "const a = 1;\n");
    assert_eq!(fixed("const a = 1;\n", constant()), None);
    assert_eq!(fixed("x === y\n", rdjson("Biome", (3, 5), &[((5, 5), "=")])), None);
    assert_eq!(fixed("b + a\n", sarif("tidy", (1, 2), Some("a"), "c")), None);
    assert_eq!(fixed("c + b\n", sarif("tidy", (1, 2), None, "c")), None);
}

#[test]
fn suggestions_that_may_be_parts_of_one_fix_are_not_taken_singly() {
    let quotes = |tool| rdjson(tool, (4, 6), &[((4, 4), "\""), ((6, 6), "\"")]);
    assert_eq!(fixed("rm $a\n", quotes("tidy")), None);
    assert_eq!(fixed("rm $a\n", quotes("ruff")).unwrap(), "rm \"$a\"\n");
}

#[test]
fn tabs_marks_and_lone_returns_that_a_tool_counts_otherwise_mislead_nothing() {
    let quoted = |at: Columns| rdjson("shellcheck", at, &[(at, "\"$a\"")]);
    assert_eq!(fixed("\trm $a\n", quoted((5, 7))).unwrap(), "\trm \"$a\"\n");
    assert_eq!(fixed("\trm $a $b, $c\n", quoted((12, 14))), None);
    assert_eq!(fixed("\u{feff}ab == cd\n", rdjson("eslint", (4, 6), &[((4, 6), "===")])), None);

    let repo = Sandbox::with(&[("a.txt", "// a\rx == y\nz == y\n")]);
    let report = rdjson("Biome", (3, 5), &[((5, 5), "=")]).to_string();
    assert_eq!(places(&import(&repo, "", report.replace("\"line\":1", "\"line\":2"))), ["a.txt"]);
}

#[test]
fn another_tool_may_fix_the_middle_of_a_word() {
    let report = |tool| rdjson(tool, (4, 6), &[((4, 6), "ei")]);
    assert_eq!(fixed("recieve\n", report("speller")).unwrap(), "receive\n");
    assert_eq!(fixed("recieve\n", report("Biome")), None);
}
