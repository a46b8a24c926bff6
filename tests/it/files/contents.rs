//! Files as people save them.

use super::*;
use crate::sandbox::numbered;

type Save = fn(&str) -> Vec<u8>;

const SAVED_AS: [(&str, Save); 7] = [
    ("LF", |text| text.into()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("mixed endings", |text| text.replacen('\n', "\r\n", 2).into()),
    ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
    ("no final newline", |text| text.trim_end().into()),
    ("all of those", |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")).into()),
    ("a Latin-1 line", |text| [text.as_bytes(), b"caf\xe9\n"].concat()),
];

#[test]
fn threads_stay_on_their_lines_however_the_file_is_saved_again() {
    for (first, save) in SAVED_AS {
        let repo = Sandbox::new();
        repo.write("a.txt", save("first\n}\nmiddle\n}\nlast\n"));
        let batch =
            [1, 4, 5].map(|line| format!(r#"{{"path":"a.txt","start_line":{line},"body":"x"}}"#));
        repo.crit_with_input("comment --batch", batch.join("\n")).ok();
        for (second, save_again) in SAVED_AS {
            repo.write("a.txt", save_again("new\nfirst\n}\nmiddle\n}\nlast\n"));
            let listing = repo.json("list");
            let lines: Vec<_> =
                (0..3).map(|thread| listing["threads"][thread]["start_line"].as_u64()).collect();
            assert_eq!(lines, [Some(2), Some(5), Some(6)], "from {first} to {second}");
        }
    }
}

#[test]
fn matching_ignores_line_endings_and_a_byte_order_mark() {
    for (name, save) in SAVED_AS {
        let repo = Sandbox::new();
        repo.write("a.txt", save("first\nsecond\nthird\n"));
        let thread = &repo.json("comment a.txt --match 'first\nsec' -m x")["threads"][0];
        assert_eq!((&thread["start_line"], &thread["end_line"]), (&1.into(), &2.into()), "{name}");
    }
}

#[test]
fn converting_a_files_endings_is_no_fix() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    repo.crit("comment a.txt:5 -m x");
    repo.write("a.txt", numbered(9).replace('\n', "\r\n"));
    assert_eq!(repo.thread("R1")["change"]["changed"], false);
}

#[test]
fn with_autocrlf_only_real_edits_are_changes() {
    let repo = Sandbox::with(&[("a.txt", &numbered(9))]);
    repo.git("config core.autocrlf true");
    repo.write("a.txt", numbered(9).replace('\n', "\r\n"));
    assert_eq!(changes(&repo), "");
    repo.crit("comment a.txt:5 --rev HEAD -m x");
    repo.replace("a.txt", "line 5", "five");
    assert!(repo.crit("diff --stat").stdout.contains("1 insertion(+), 1 deletion(-)"));
    repo.crit("comment a.txt:7 -m here");
    assert!(repo.crit("diff").stdout.contains(" line 7\n┌ R2"));
    repo.crit("mark a.txt");
    repo.commit("five");
    repo.sh("rm a.txt; git -c core.autocrlf=false checkout a.txt").ok();
    assert_eq!(repo.crit("diff-since-review").stdout, "");
}

#[test]
fn latin_1_lines_that_look_alike_once_decoded_are_told_apart() {
    let repo = Sandbox::new();
    repo.write("a.txt", b"caf\xe9\ncaf\xe8\n");
    repo.crit("comment a.txt:2 -m x");
    repo.write("a.txt", b"caf\xe8\ncaf\xe9\n");
    let thread = repo.thread("R1");
    assert_eq!(
        (&thread["start_line"], &thread["anchor_text"]),
        (&1.into(), &"caf\u{fffd}\n".into())
    );
}

#[test]
fn files_without_lines_take_whole_file_comments() {
    let repo = Sandbox::new();
    repo.write("empty", "");
    repo.write("binary", b"\x89PNG\0\n");
    repo.write("utf16", b"\xff\xfea\0\n\0");
    for (path, cause) in [("empty", "0 lines"), ("binary", "binary"), ("utf16", "UTF-16")] {
        repo.try_crit(&format!("comment {path}:1 -m x")).fails_with(cause);
        let label = repo.json(&format!("comment {path} -m x"))["threads"][0]["label"].clone();
        let changed = || repo.thread(label.as_str().unwrap())["change"]["changed"].clone();
        assert_eq!(changed(), false);
        repo.write(path, b"\0other");
        assert_eq!(changed(), true);
    }
}

#[test]
fn lines_that_end_in_cr_are_one_line_as_in_git() {
    Sandbox::with(&[("a.txt", "one\rtwo\r")])
        .try_crit("comment a.txt:2 -m x")
        .fails_with("end in CR");
}

#[test]
fn a_file_that_turns_binary_outdates_its_thread() {
    let repo = Sandbox::with(&[("a.txt", "one\ntwo\n")]);
    repo.crit("comment a.txt:2 -m x");
    repo.write("a.txt", b"\0");
    let thread = repo.thread("R1");
    assert_eq!((&thread["outdated"], &thread["change"]["changed"]), (&true.into(), &true.into()));
}

#[test]
fn a_new_mode_is_a_change_to_the_file_and_not_to_its_lines() {
    let repo = Sandbox::with(&[("run.sh", "true\n")]);
    repo.crit("comment run.sh -m 'Make it executable.'");
    repo.crit("comment run.sh:1 -m x");
    chmod(&repo, "run.sh", 0o755);
    assert!(repo.crit("diff R1").stdout.contains("new mode 100755"));
    assert_eq!(repo.crit("diff R2").stdout, "");
    assert_eq!(changes(&repo), "run.sh modified");
}

#[test]
fn a_filtered_file_is_commented_on_as_the_person_sees_it() {
    let repo = Sandbox::new();
    repo.sh(
        "git config filter.upper.clean 'tr a-z A-Z'; echo '* filter=upper' >.git/info/attributes",
    )
    .ok();
    repo.write("a.txt", "one\ntwo\n");
    repo.crit("comment a.txt:2 -m x");
    repo.write("a.txt", "one\nthree\n");
    repo.crit("handle R1 -m x");
    assert!(repo.crit("diff R1").stdout.contains("-two\n+three\n"));
    assert!(repo.crit("diff R1 --all").stdout.contains("-TWO\n+THREE\n"));
}

#[test]
fn a_very_long_line_is_anchored_and_compared() {
    let long = "var a=1;".repeat(100_000);
    let repo = Sandbox::with(&[("min.js", &format!("{long}\n"))]);
    repo.crit("comment min.js:1 -m x");
    repo.write("min.js", format!("// header\n{long}\n"));
    assert_eq!(repo.thread("R1")["start_line"], 2);
    repo.write("min.js", format!("{long}end\n"));
    assert!(repo.crit("diff R1 --color").stdout.contains("var a=1;end"));
    assert!(repo.crit("list").stdout.len() < 1000);
}

#[test]
fn hunks_are_the_ones_that_git_shows() {
    let function = |name: &str| {
        format!("/// {name}\n#[test]\nfn {name}() {{\n    set_up();\n    run({name});\n}}\n\n")
    };
    let file = |names: &[&str]| names.iter().map(|name| function(name)).collect::<String>();
    let repo = Sandbox::with(&[("a.rs", &file(&["a", "b", "c", "d", "e", "f"]))]);
    repo.write("a.rs", file(&["a", "new", "b", "c", "e", "f", "last"]));
    let body = |patch: &str| -> Vec<String> {
        let lines = patch.lines().skip_while(|line| !line.starts_with("@@"));
        lines.map(|line| line.split(" @@").next().unwrap().to_owned()).collect()
    };
    assert_eq!(
        body(&repo.crit("diff-since-review").stdout),
        body(&repo.try_git("diff --histogram").stdout)
    );
}
