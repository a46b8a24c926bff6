//! Piped diffs are patches that git applies.

use std::os::unix::ffi::OsStrExt;

use super::*;
use crate::sandbox::numbered;

/// Something to do to a numbered file.
type Step<'a> = &'a dyn Fn(usize, &Path);

/// A file's name, a script that makes it as "$f", and one that changes it.
const KINDS: [(&str, &str, &str); 21] = [
    ("edited", "seq 9 >$f", "seq 2 10 >$f"),
    ("crlf", r"printf 'a\r\nb\r\n' >$f", r"printf 'a\r\nc\r\n' >$f"),
    ("mixed", r"printf 'a\r\nb\nc\r\n' >$f", r"printf 'a\r\nB\nc\r\n' >$f"),
    ("one-ending", r"printf 'a\nb\n' >$f", r"printf 'a\r\nb\n' >$f"),
    ("loses-newline", r"printf 'a\nb\n' >$f", r"printf 'a\nb' >$f"),
    ("gains-newline", r"printf 'a\nb' >$f", r"printf 'a\nb\nc\n' >$f"),
    ("never-a-newline", r"printf 'a\nb' >$f", r"printf 'A\nb' >$f"),
    ("bom", r"printf '\357\273\277a\nb\n' >$f", r"printf '\357\273\277A\nb\n' >$f"),
    ("latin-1", r"printf 'caf\351\n' >$f", r"printf 'th\351\n' >$f"),
    ("like-a-patch", r"printf -- '-- a\n' >$f", r"printf '++ b\n\\ No\n' >$f"),
    ("emptied", "echo emptied >$f", ": >$f"),
    ("empty-deleted", ": >$f", "rm $f"),
    ("binary", r"printf '\0a' >$f", r"{ printf '\0'; seq 999; } >$f; chmod +x $f"),
    ("binary-deleted", r"printf '\0b' >$f", "rm $f"),
    ("turns-binary", "echo text >$f", r"printf '\0c' >$f"),
    ("turns-text", r"printf '\0d' >$f", "echo now text >$f"),
    ("mode", "echo mode >$f", "chmod +x $f"),
    ("link", "ln -s one $f", "ln -sf two $f"),
    ("turns-link", "echo file >$f", "ln -sf three $f"),
    ("binary-turns-link", r"printf '\0e' >$f", "ln -sf four $f"),
    ("turns-file", "ln -s five $f", "rm $f; echo six >$f"),
];

/// Puts the working tree back to HEAD, applies the patches there, and expects what was there before.
#[track_caller]
fn assert_rebuild_the_tree(repo: &Sandbox, patches: &[Vec<u8>]) {
    let wanted = repo.git_snapshot();
    repo.sh("git add -A; git reset -q --hard").ok();
    for patch in patches {
        let applied = repo.run(repo.command("git").arg("apply"), patch);
        assert_eq!(applied.code, 0, "{}\n{}", applied.stderr, String::from_utf8_lossy(patch));
    }
    assert_eq!(repo.git(&format!("diff-tree -r {wanted} {}", repo.git_snapshot())), "");
}

/// With threads on whole files, each way to print the change must rebuild it.
#[track_caller]
fn assert_every_diff_applies(repo: &Sandbox, threads: usize) {
    let labels: Vec<String> = (1..=threads).map(|number| format!("R{number}")).collect();
    for command in ["diff-since-review", "diff R1 --all", &format!("diff {}", labels.join(" "))] {
        assert_rebuild_the_tree(repo, &[repo.crit(command).bytes]);
    }
}

fn comment_on_files<'a>(repo: &Sandbox, paths: impl Iterator<Item = &'a str>) {
    let batch: String = paths
        .map(|path| format!("{}\n", serde_json::json!({ "path": path, "body": "x" })))
        .collect();
    repo.crit_with_input("comment --batch", batch).ok();
}

#[test]
fn each_kind_of_change_applies() {
    for format in ["sha1", "sha256"] {
        let repo = Sandbox::without_repo();
        repo.git(&format!("init -q --object-format={format}"));
        repo.sh(&KINDS.map(|(name, make, _)| format!("f={name}; {make}")).join("\n")).ok();
        repo.commit("start");
        comment_on_files(&repo, KINDS.iter().map(|kind| kind.0));
        repo.sh(&KINDS.map(|(name, _, change)| format!("f={name}; {change}")).join("\n")).ok();
        assert_every_diff_applies(&repo, KINDS.len());
    }
}

#[test]
fn new_files_renames_and_swaps_apply() {
    let repo = Sandbox::new();
    repo.sh(r"seq 10 40 >moved; seq 50 90 >edited; printf '\0a' >binary; seq 100 120 >mode; ln -s x link
        mkdir folder; echo in >folder/in; echo file >file; seq 200 220 >down; ln -s y link-to-folder").ok();
    repo.commit("start");
    repo.crit("comment -m x");
    repo.sh(r"mv moved 'moved too'; mv edited edited2; echo more >>edited2; mv binary binary2; mv mode mode2
        chmod +x mode2; mv link link2; rm -r folder file link-to-folder; echo now >folder; mkdir file link-to-folder
        echo x >file/in; echo z >link-to-folder/in; mv down d; mkdir down; mv d down/down
        : >'new empty'; printf '\0new' >new-binary; ln -s w new-link").ok();
    assert!(changes(&repo).contains("binary2 renamed, down/down renamed, edited2 renamed"));
    assert_every_diff_applies(&repo, 1);
}

#[test]
fn any_name_applies_edited_renamed_or_with_a_new_mode() {
    let repo = Sandbox::new();
    let each = |work: Step<'_>| {
        names::NAMES
            .iter()
            .enumerate()
            .for_each(|(number, name)| work(number, &repo.dir.join(OsStr::from_bytes(name))));
    };
    let content = |number: usize| numbered(9).replace("line", &number.to_string());
    each(&|number, path| repo.write(path, content(number)));
    let steps: [Step<'_>; 4] = [
        &|number, path| repo.write(path, content(number) + "more\n"),
        &|_, path| std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap(),
        &|number, path| repo.write(path, format!("\0{number}")),
        &|_, path| std::fs::rename(path, path.with_added_extension("2")).unwrap(),
    ];
    for step in steps {
        repo.commit("step");
        repo.crit("mark --all");
        each(step);
        assert_rebuild_the_tree(&repo, &[repo.crit("diff-since-review").bytes]);
    }
}

#[test]
fn the_change_to_some_lines_applies_alone() {
    for (ending, last, autocrlf) in
        [("\n", "\n", false), ("\r\n", "\r\n", false), ("\r\n", "", true), ("\n", "", false)]
    {
        let repo = Sandbox::new();
        repo.git(&format!("config core.autocrlf {autocrlf}"));
        let file = |lines: [&str; 5]| lines.join(ending) + last;
        repo.write("a \"b\".txt", file(["1", "2", "3", "4", "5"]));
        repo.commit("start");
        repo.crit("comment 'a \"b\".txt:5' -m x");
        repo.write("a \"b\".txt", file(["one", "2", "3", "4", "five"]));
        let patch = repo.crit("diff R1").bytes;
        repo.write("a \"b\".txt", file(["1", "2", "3", "4", "five"]));
        assert_rebuild_the_tree(&repo, &[patch]);
    }
}

#[test]
fn a_submodules_move_applies_to_the_index() {
    let repo = Sandbox::new();
    repo.sh("git init -q sub; git -C sub commit -q --allow-empty -m one").ok();
    repo.commit("start");
    repo.crit("comment sub -m x");
    repo.at("sub").commit("two");
    for command in ["diff R1", "diff-since-review"] {
        repo.run(repo.command("git").args(["apply", "--cached"]), &repo.crit(command).bytes).ok();
        assert_eq!(repo.git("rev-parse :sub"), repo.at("sub").git("rev-parse HEAD"));
        repo.git("reset -q");
    }
}

#[test]
fn gits_diff_settings_change_no_result() {
    let repo = Sandbox::with(&[("src/é.txt", &numbered(20)), ("old.txt", "moved\n")]);
    repo.crit("comment src/é.txt:10 -m x");
    repo.replace("src/é.txt", "line 10", "ten ");
    repo.git("mv old.txt new.txt");
    let results = || {
        [
            "diff R1",
            "diff R1 --all",
            "diff-since-review",
            "diff --stat",
            "--json status",
            "--json show R1",
        ]
        .map(|command| repo.at("src").crit(command).stdout)
    };
    let plain = results();
    repo.write(".git/info/attributes", "* diff=shout\n");
    for setting in [
        "diff.noprefix true",
        "diff.mnemonicPrefix true",
        "diff.srcPrefix x/",
        "diff.external false",
        "diff.context 0",
        "diff.interHunkContext 9",
        "diff.algorithm patience",
        "diff.renames false",
        "diff.relative true",
        "diff.suppressBlankEmpty true",
        "diff.shout.textconv 'tr a-z A-Z <'",
        "core.quotePath false",
        "core.abbrev 20",
    ] {
        repo.git(&format!("config {setting}"));
    }
    assert_eq!(results(), plain);
}
