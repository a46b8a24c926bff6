//! Which hunks are a thread's work, and what `--also`, `revert` and the gate make of it.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, numbered};

/// These files, committed on a branch, with a comment on each target.
fn commented(files: &[(&str, &str)], targets: &[&str]) -> Sandbox {
    let repo = Sandbox::with(files);
    repo.git("switch -qc feature");
    for target in targets {
        repo.crit(&format!("comment {target} -m Fix."));
    }
    repo
}

/// Handles a thread, and returns "outcome: path:line reason, …".
fn handle(repo: &Sandbox, arguments: &str) -> String {
    let answer = repo.agent().json(&format!("handle {arguments} -m Done."));
    let change = &answer["threads"][0]["change"];
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let hunk =
        |it: &Value| format!("{}:{} {}", word(&it["path"]), it["new_start"], word(&it["reason"]));
    let work: Vec<String> = change["work"].as_array().unwrap().iter().map(hunk).collect();
    format!("{}: {}", word(&change["outcome"]), work.join(", "))
}

/// The work of a thread on the first line, after the file is rewritten.
fn work_of(path: &str, before: &str, after: &str) -> String {
    let repo = commented(&[(path, before)], &[&format!("{path}:1")]);
    repo.write(path, after);
    handle(&repo, "R1").replace(&format!("{path}:"), "")
}

fn summary(repo: &Sandbox, field: &str) -> Value {
    repo.json("status")["summary"][field].clone()
}

fn fixed_in_a_helper() -> Sandbox {
    let repo = commented(
        &[("app.py", "def run():\n    return key()\n"), ("keys.py", "def key():\n    return 1\n")],
        &["app.py:2"],
    );
    repo.replace("keys.py", "1", "2");
    repo.write("test_keys.py", "assert key() == 2\n");
    handle(&repo, "R1 --also keys.py --also test_keys.py");
    repo
}

#[test]
fn a_fix_elsewhere_is_asked_for_and_then_shown() {
    let repo = commented(&[("app.py", "one\ntwo\n"), ("keys.py", &numbered(9))], &["app.py:2"]);
    repo.replace("keys.py", "line 5", "five");
    let told = repo.agent().crit("handle R1 -m Done.").stderr;
    assert!(told.contains("\n  keys.py:5\n") && told.contains("--also"), "{told}");
    assert_eq!(repo.agent().json("handle R1 -m Done.")["unexplained"], json!(["keys.py:5"]));

    assert_eq!(handle(&repo, "R1 --also keys.py:5"), "changed_elsewhere: keys.py:5 stated");
    assert_eq!(handle(&repo, "R1"), "changed_elsewhere: keys.py:5 stated");
    assert_eq!([summary(&repo, "unclaimed_hunks"), summary(&repo, "stated_hunks")], [0, 1]);
    assert_eq!(repo.changed_lines("diff R1 --work"), "-line 5|+five");
    let plain = repo.crit("diff R1");
    assert!(plain.stdout.is_empty() && plain.stderr.contains("diff R1 --work"), "{}", plain.stderr);
    assert!(repo.crit("show R1").stdout.contains("@@ on the agent's word"));
}

#[test]
fn the_same_edit_is_followed_and_nothing_rides_along() {
    let before = "a = time.time()\n\nb = time.time()\n\nc = time.time()\ndebug = False\n";
    let after = before.replace("time()", "monotonic()").replace("False", "True");
    assert_eq!(work_of("a.py", before, &after), "changed: 1 region, 3 same_edit");
}

#[test]
fn a_fix_next_to_an_earlier_one_does_not_take_that_over() {
    let before = "def calc():\n\nx = calc()\nlimit = 1\n\ny = calc()\n";
    let repo = commented(&[("a.py", before)], &["a.py:1", "a.py:4"]);
    repo.write("a.py", before.replace("calc", "total"));
    assert_eq!(handle(&repo, "R1"), "changed: a.py:1 region, a.py:3 same_edit, a.py:6 same_edit");
    repo.replace("a.py", "limit = 1", "limit = 2");
    assert_eq!(handle(&repo, "R2"), "changed: a.py:3 region");
    assert_eq!(summary(&repo, "unclaimed_hunks"), 0);
}

#[test]
fn a_repeat_of_many_threads_fix_goes_to_the_first_three() {
    let before: String =
        (1..=6).map(|line| format!("v{line} = old_call()\nkept{line}\n")).collect();
    for batches in [&["R1 R2 R3 R4 R5"][..], &["R1", "R2", "R3", "R4", "R5"]] {
        let repo =
            commented(&[("a.py", &before)], &["a.py:1", "a.py:3", "a.py:5", "a.py:7", "a.py:9"]);
        repo.write("a.py", before.replace("old_call", "new_call"));
        for labels in batches {
            handle(&repo, labels);
        }
        let hunks = &repo.json("diff-since-review")["files"][0]["hunks"];
        assert_eq!(
            [&hunks[4]["threads"], &hunks[5]["threads"]],
            [&json!(["R5"]), &json!(["R1", "R2", "R3"])]
        );
    }
}

#[test]
fn open_threads_on_very_many_snapshots_claim_their_regions_until_they_are_handled() {
    let before: String =
        (1..=34).map(|line| format!("v{line} = old_call()\nkept{line}\n")).collect();
    let repo = commented(&[("a.py", &before)], &[]);
    for number in 0..33 {
        repo.write("counter", number.to_string());
        repo.crit(&format!("comment a.py:{} -m Fix.", 2 * number + 1));
    }
    repo.write("a.py", before.replace("old_call", "new_call"));
    assert_eq!(
        repo.changed_lines("diff-since-review --unclaimed a.py"),
        "-v34 = old_call()|+v34 = new_call()"
    );
    assert_eq!(handle(&repo, "R1"), "changed: a.py:1 region, a.py:67 same_edit");
    assert_eq!(repo.changed_lines("diff-since-review --unclaimed a.py"), "");
}

#[test]
fn the_same_plain_value_for_another_setting_is_not_the_same_edit() {
    let before = "cache = True\n\nverify = True\n\nrun(cache = True)\n";
    assert_eq!(
        work_of("a.py", before, &before.replace("True", "False")),
        "changed: 1 region, 5 same_edit"
    );
}

#[test]
fn a_new_name_of_several_parts_is_followed_and_an_old_or_plain_one_is_not() {
    let before = "one\n\ntwo\n\nthree\n\nfour old_name\n";
    let after =
        "a(max_size, timeout, old_name)\n\nmax_size = 3\n\ntimeout = old_name\n\nfour old_name\n";
    assert_eq!(work_of("a.py", before, after), "changed: 1 region, 3 new_name");
    let dropped = work_of("a.py", "use(old_way)\nkeep\nold_way = 1\nend\n", "other()\nkeep\nend\n");
    assert_eq!(dropped, "changed: 1 region, 3 new_name");
}

#[test]
fn an_import_goes_with_the_fix_that_needs_it() {
    let repo = commented(&[("a.py", "import sys\n\nimport re\n\nprint(sys.argv)\n")], &["a.py:5"]);
    repo.write("a.py", "import logging\n\nimport re\nimport socket\n\nlogging.info('start')\n");
    assert_eq!(handle(&repo, "R1"), "changed: a.py:1 new_name, a.py:6 region");
}

#[test]
fn a_block_ends_where_its_indentation_does() {
    let before = "def parse(text):\n    a = 1\n    return a\n\n\ndef other():\n    return 2\n";
    let inside = before.replace("return a", "return a + 1");
    assert_eq!(work_of("a.py", before, &inside), "changed_elsewhere: 3 in_block");
    assert_eq!(work_of("a.py", before, &before.replace("return 2", "return 3")), "unchanged: ");
    let next_function = before.replace("return a\n", "return a\ndef evil():\n    pass\n");
    assert_eq!(work_of("a.py", before, &next_function), "unchanged: ");
}

#[test]
fn whitespace_is_no_fix_unless_it_has_meaning_or_is_stated() {
    assert_eq!(work_of("a.c", "f(a,b);\n", "    f(a,\n      b);\n"), "whitespace_only: ");
    assert_eq!(work_of("a.c", "f(\"a b\");\n", "f(\"ab\");\n"), "changed: 1 region");
    assert_eq!(work_of("Makefile", "    cc a.c\n", "\tcc a.c\n"), "changed: 1 region");
    let before = "if a:\n    b()\nc()\n";
    for (after, work) in [
        ("if a:\n    b()\n    c()\n", "changed: a.py:3 region"),
        ("if a:\n    b()\nc( )\n", "whitespace_only: "),
    ] {
        let repo = commented(&[("a.py", before)], &["a.py:3"]);
        repo.write("a.py", after);
        assert_eq!(handle(&repo, "R1"), work);
        assert!(handle(&repo, "R1 --also a.py").starts_with("changed: a.py:3"));
    }
}

#[test]
fn a_suggestion_of_whitespace_is_a_fix_when_applied() {
    let repo = commented(&[("a.c", "f(a,b);\n")], &["a.c:1 --suggest 'f(a, b);'"]);
    repo.crit("apply R1");
    assert_eq!(repo.thread("R1")["outcome"], "changed");
}

#[test]
fn also_leaves_other_threads_hunks_alone_unless_it_names_their_lines() {
    let repo = commented(&[("a.txt", &numbered(20))], &["a.txt:2", "a.txt:6", "a.txt:18"]);
    repo.set_line(10, "for the first\n");
    handle(&repo, "R1 --also a.txt");
    repo.set_line(6, "for the second\n");
    assert_eq!(handle(&repo, "R3 --also a.txt"), "unchanged: ");
    assert_eq!(handle(&repo, "R3 --also a.txt:10"), "changed_elsewhere: a.txt:10 stated");
    assert_eq!(
        repo.json("diff-since-review")["files"][0]["hunks"][1]["threads"],
        json!(["R1", "R3"])
    );
}

#[test]
fn also_covers_added_deleted_renamed_and_binary_files() {
    let files =
        [("a.txt", "a\n"), ("d/gone", "gone\n"), ("d/from", "moves\n"), ("d/image", "\0one")];
    let repo = commented(&files, &["a.txt:1"]);
    repo.sh("rm d/gone; mv d/from d/to; printf '\\0two' > d/image; : > d/empty").ok();
    assert_eq!(summary(&repo, "unclaimed_hunks"), 4);
    handle(&repo, "R1 --also d");
    assert_eq!([summary(&repo, "unclaimed_hunks"), summary(&repo, "stated_hunks")], [0, 4]);
    repo.write("d/image", "\0three");
    assert_eq!(summary(&repo, "unclaimed_hunks"), 1);
    repo.write("d/image", "\0two");
    repo.crit("revert R1");
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn a_statement_that_names_nothing_is_refused_and_records_nothing() {
    let repo = commented(&[("a.txt", &numbered(20)), ("b.txt", "b\n")], &["a.txt:2", ""]);
    repo.set_line(10, "ten\n");
    for (also, cause) in [
        ("b.txt", "b.txt has not changed"),
        ("typo.txt", "typo.txt has not changed"),
        ("a.txt:15", "at line 15"),
        ("a.txt:9-3", "not a range"),
        (".", "not on the whole review"),
        ("../outside", "outside the repository"),
    ] {
        repo.agent().try_crit(&format!("handle R1 -m Done. --also {also}")).fails_with(cause);
    }
    assert_eq!(repo.thread("R1")["status"], "open");
    assert_eq!(handle(&repo, "R2 --also ."), "changed: a.txt:10 stated");
}

#[test]
fn what_a_snapshot_cannot_see_is_unknown_and_no_alarm() {
    let repo = commented(&[("a.txt", "a\n")], &["a.txt:1"]);
    repo.git("config crit.maxFileSize 10");
    repo.write("big.bin", "more than ten bytes\n");
    assert_eq!(handle(&repo, "R1 --also big.bin"), "unknown: ");
    assert_eq!(summary(&repo, "handled_without_change"), json!([]));
}

#[test]
fn an_edit_after_the_report_is_not_its_work() {
    let repo = commented(&[("a.py", "x = time.time()\n\ny = time.time()\n")], &["a.py:1"]);
    repo.replace("a.py", "x = time.time()", "x = time.monotonic()");
    handle(&repo, "R1");
    repo.replace("a.py", "y = time.time()", "y = time.monotonic()");
    let unclaimed = repo.crit("diff-since-review --unclaimed").stdout;
    assert!(unclaimed.contains("\n x = time.monotonic()\n \n-y = time.time()\n"), "{unclaimed}");

    let repo = fixed_in_a_helper();
    repo.replace("keys.py", "2", "3");
    assert_eq!(
        [summary(&repo, "changed_since_handled"), summary(&repo, "unclaimed_hunks")],
        [json!(["R1"]), json!(1)]
    );
}

#[test]
fn work_that_is_quietly_undone_after_the_report_is_exposed() {
    for undo in ["git checkout -q keys.py", "rm test_keys.py"] {
        let repo = fixed_in_a_helper();
        repo.sh(undo).ok();
        assert_eq!(summary(&repo, "changed_since_handled"), json!(["R1"]), "{undo}");
    }
}

#[test]
fn another_threads_rename_in_the_block_is_no_fix() {
    let before = "def calc():\n    pass\n\ndef parse():\n    a = 1\n    return calc()\n";
    let repo = commented(&[("a.py", before)], &["a.py:1", "a.py:4"]);
    repo.write("a.py", before.replace("calc", "total"));
    handle(&repo, "R1");
    assert_eq!(handle(&repo, "R2"), "unchanged: ");
}

#[test]
fn a_name_in_gits_quotes_can_be_stated_as_it_was_listed() {
    let repo = commented(&[("a.txt", "a\n"), ("odd\tname", "one\n")], &["a.txt:1"]);
    repo.write("odd\tname", "two\n");
    let told = repo.agent().crit("handle R1 -m Done.").stderr;
    let place = told.lines().find_map(|line| line.strip_prefix("  ")).unwrap();
    assert!(handle(&repo, &format!("R1 --also '{place}'")).ends_with(":1 stated"));
}

#[test]
fn an_attempt_starts_when_the_thread_is_sent_back() {
    let repo = fixed_in_a_helper();
    repo.replace("keys.py", "2", "3");
    repo.crit("reopen R1");
    assert!(handle(&repo, "R1 --also keys.py").starts_with("unchanged: keys.py:2"));
    repo.replace("keys.py", "3", "4");
    assert!(handle(&repo, "R1").starts_with("changed_elsewhere: keys.py:2"));
    let shown = repo.crit("show R1").stdout;
    let (last, all) = shown.split_once("All of the work").unwrap();
    assert!(
        last.contains("-    return 3\n+    return 4")
            && all.contains("-    return 1\n+    return 4"),
        "{shown}"
    );

    repo.crit("revert R1");
    repo.replace("keys.py", "1", "4");
    assert_eq!(handle(&repo, "R1 --also keys.py"), "changed_elsewhere: keys.py:2 stated");
}

#[test]
fn revert_undoes_all_of_the_work_and_nothing_else() {
    let before = "a = time.time()\n\nb = time.time()\n\nc = 1\n";
    let repo = commented(&[("a.py", before), ("b.py", "d = time.time()\r\ne\r\n")], &["a.py:1"]);
    repo.sh("sed -i 's/time()/monotonic()/; s/c = 1/c = 2/' a.py b.py").ok();
    handle(&repo, "R1");
    repo.crit("revert R1");
    assert_eq!(
        [repo.read("a.py"), repo.read("b.py")],
        [&before.replace("c = 1", "c = 2"), "d = time.time()\r\ne\r\n"]
    );
}

#[test]
fn revert_never_deletes_what_the_snapshot_could_not_see() {
    for also in ["", "--also ."] {
        let repo = Sandbox::with(&[(".gitignore", ".env\n"), ("a.txt", "a\n")]);
        repo.sh("echo key > .env; echo mine > notes; echo notes >> .git/info/exclude").ok();
        repo.sh("git config crit.maxFileSize 20; seq 100 > big").ok();
        repo.crit("comment -m 'Tidy up.'");
        repo.sh(": > .gitignore; : > .git/info/exclude; git add big; echo new > new").ok();
        handle(&repo, &format!("R1 {also}"));
        repo.crit("revert R1");
        assert_eq!(
            repo.sh("ls -A | grep -vx .git | LC_ALL=C sort | xargs").stdout,
            ".env .gitignore a.txt big notes\n"
        );
    }
}

#[test]
fn undoing_work_outside_the_region_is_a_regression() {
    for undo in ["git checkout -q keys.py", "rm test_keys.py"] {
        let repo = fixed_in_a_helper();
        repo.crit("resolve R1");
        assert_eq!(summary(&repo, "regressed"), json!([]));
        repo.sh(undo).ok();
        assert_eq!(summary(&repo, "regressed"), json!(["R1"]), "{undo}");
    }
    let repo = fixed_in_a_helper();
    repo.crit("resolve R1");
    repo.sh("mv test_keys.py keys_test.py; sed -i s/2/3/ keys.py").ok();
    assert_eq!(summary(&repo, "regressed"), json!([]));
}

#[test]
fn the_gate_names_the_work_that_is_not_committed() {
    let repo = fixed_in_a_helper();
    repo.crit("resolve R1");
    repo.git("commit -qam 'Fix the key'");
    assert_eq!(repo.try_crit("gate --json").json()["reasons"][0]["files"], json!(["test_keys.py"]));
    repo.commit("Test it");
    repo.crit("gate");
}

#[test]
fn work_outlasts_gc() {
    let repo = fixed_in_a_helper();
    repo.crit("resolve R1");
    repo.sh("git checkout -q .; rm test_keys.py; git crit mark --all; git crit gc --older-than 0")
        .ok();
    repo.git("-c gc.reflogExpire=now gc -q --prune=now");
    assert_eq!(
        repo.changed_lines("diff R1 --work"),
        "-    return 1|+    return 2|+assert key() == 2"
    );
    repo.crit("verify");
}
