use serde_json::json;

use super::feature;
use crate::sandbox::{Sandbox, numbered};

#[test]
fn whitespace_alone_is_hidden_and_counted_in_every_diff() {
    let repo = feature();
    repo.crit("comment a.txt:10-12 -m fix");
    repo.set_line(2, "line 2\n\n\n");
    repo.set_line(10, "\tline 10\n");
    repo.set_line(11, "eleven\n");
    repo.set_line(12, "line  12 \n");
    repo.write("other.txt", "  other\n");
    repo.agent().crit("handle R1 -m done");
    for (command, hidden) in [("diff", 4), ("diff-since-review", 4), ("diff R1", 2), ("show R1", 2)]
    {
        let command = format!("{command} -w");
        assert_eq!(repo.changed_lines(&command), "-line 11|+eleven", "{command}");
        assert!(repo.crit(&command).stderr.contains(&format!("Hid {hidden} changes")), "{command}");
        assert_eq!(repo.json(&command)["whitespace_hidden"], hidden, "{command}");
    }
    let shown = repo.crit("diff-since-review -w").stdout;
    assert!(shown.contains("@@ -8,7 +10,7 @@ R1\n") && shown.contains("\n \tline 10\n"), "{shown}");
    assert_eq!(repo.crit("diff -w --name-only").stdout, "a.txt\n");
    assert!(repo.crit("diff-since-review -w --mark").stderr.contains("hidden whitespace included"));
    assert_eq!(repo.files(), ["a.txt modified reviewed", "other.txt modified reviewed"]);
}

#[test]
fn a_change_of_nesting_is_never_hidden() {
    let repo = Sandbox::with(&[("a.py", "if a:\n  b( 1 )\n  c()\n")]);
    repo.write("a.py", "if a:\n    b(1)\nc()\n");
    assert_eq!(repo.changed_lines("diff -w"), "-  c()|+c()");
}

#[test]
fn moved_blocks_are_told_apart_from_what_changed_on_the_way() {
    let block =
        "total = add_up(prices, taxes)\nround_it\nlimit = 10\nreturn format(total, limit)\n";
    let repo = Sandbox::with(&[("a.txt", &(numbered(9) + block)), ("b.txt", &numbered(3))]);
    repo.write("a.txt", numbered(9));
    let moved = block.replace("10", "99");
    repo.write(
        "b.txt",
        numbered(3) + &String::from_iter(moved.lines().map(|it| format!("  {it}\n"))),
    );
    assert_eq!(
        repo.json("diff")["files"][1]["moved"],
        json!([
            { "side": "new", "start": 4, "lines": 2, "other_path": "a.txt", "other_start": 10 },
            { "side": "new", "start": 7, "lines": 1, "other_path": "a.txt", "other_start": 13 },
        ])
    );
    repo.git("config color.diff.newMoved blue");
    let colored = || repo.crit("diff --color=always").stdout;
    for line in ["\x1b[35m-round_it", "\x1b[34m+  round_it", "\x1b[32m+  limit = 99"] {
        assert!(colored().contains(line), "{}", colored());
    }
    repo.git("config diff.colorMoved no");
    assert!(colored().contains("\x1b[32m+  round_it"));
}
