//! A patch is shown truly or refused, whichever program wrote it.

use crate::sandbox::{Sandbox, numbered};

/// Edits at the top, in the middle and among twins, a new file and a deleted one. `../old` and
/// `../new` are the files before and after.
fn edited() -> Sandbox {
    let code = numbered(20) + "\nsame\nsame\n\nend";
    let repo = Sandbox::with(&[("src/x.c", &code), ("x.c", &code), ("src/é gone.c", "gone\n")]);
    repo.sh("mkdir ../old ../new; cp -R src x.c ../old; rm 'src/é gone.c'").ok();
    repo.replace("src/x.c", "line 5\n", "line 5\nadded\n");
    repo.replace("src/x.c", "line 12\n", "");
    repo.write(
        "src/x.c",
        "top\n".to_owned() + &repo.read("src/x.c").replace("same\n\n", "SAME\n\n"),
    );
    repo.write("src/new file.ts", "new\n");
    repo.sh("cp -R src x.c ../new; git add -A").ok();
    repo
}

fn written(repo: &Sandbox, writer: &str) -> Vec<u8> {
    repo.sh(&format!("set +e; {writer}")).bytes
}

#[track_caller]
fn shown(repo: &Sandbox, patch: &[u8]) -> String {
    repo.crit_with_input("diff --patch -", patch).ok().stdout
}

/// Before the change is committed, before it is made, and once it is committed.
#[track_caller]
fn assert_show_the_change(paths: &str, writers: &[&str]) {
    let repo = edited();
    let wanted = repo.crit(&format!("diff {paths}")).stdout;
    let patches = Vec::from_iter(writers.iter().map(|writer| written(&repo, writer)));
    for step in ["true", "git stash", "git stash pop --index; git commit -m done"] {
        repo.sh(step).ok();
        for (writer, patch) in writers.iter().zip(&patches) {
            assert_eq!(shown(&repo, patch), wanted, "{writer}, after {step}");
        }
    }
}

#[test]
fn gits_settings_change_nothing() {
    assert_show_the_change(
        "",
        &[
            "git diff HEAD -U0",
            "git -c diff.noprefix=true diff HEAD",
            "git -c diff.mnemonicPrefix=true -c diff.suppressBlankEmpty=true diff HEAD",
            "git diff HEAD --src-prefix=before/ --dst-prefix=what/came/after/",
            "git diff HEAD --color --stat --patch",
            r#"git diff HEAD | awk '{ print $0 "\r" }'"#,
        ],
    );
}

#[test]
fn folders_are_compared_from_anywhere() {
    assert_show_the_change(
        "",
        &[
            "cd ..; diff -ruN old new",
            "cd ..; TZ=EST5 diff -rN -U0 \"$PWD/old\" new",
            "diff -ruN ../old/src src",
            "mv ../old/src src.orig; diff -ruN src.orig src; mv src.orig ../old/src",
            "cd ..; git diff --no-index old new",
        ],
    );
}

#[test]
fn either_name_of_a_pair_may_be_the_files() {
    assert_show_the_change(
        "src/x.c",
        &[
            "cp ../old/src/x.c src/x.c.orig; diff -u src/x.c.orig src/x.c; rm src/x.c.orig",
            "cd ../old; cp ../new/src/x.c src/x.c.new; diff -u src/x.c src/x.c.new; rm src/x.c.new",
            "cd ../old; diff -u ./src/x.c - <../new/src/x.c",
            "cp ../old/src/x.c ../copy; diff -u ../copy \"$PWD/src/x.c\"",
            "cp ../old/src/x.c ../copy; git diff --no-index ../copy src/x.c",
        ],
    );
}

#[test]
fn names_may_start_at_the_current_folder() {
    let repo = edited();
    let (wanted, below) = (repo.crit("diff").stdout, repo.at("src"));
    for writer in ["diff -ruN ../../old/src .", "git diff --relative HEAD"] {
        assert_eq!(shown(&below, &written(&below, writer)), wanted, "{writer}");
    }
    assert_eq!(shown(&below, &written(&below, "git diff HEAD")), wanted);
}

#[test]
fn a_new_file_alone_keeps_its_folder() {
    let repo = Sandbox::with(&[("src/a.ts", "a\n")]);
    let wanted = "diff --git a/src/new.ts b/src/new.ts\nnew file mode 100644\n--- /dev/null\n+++ b/src/new.ts\n";
    for header in [
        "diff --git src/new.ts src/new.ts\nnew file mode 100644\n--- /dev/null\n+++ src/new.ts",
        "--- /dev/null\n+++ src/new.ts",
        "--- src.orig/new.ts\t1970-01-01 00:00:00 +0000\n+++ src/new.ts\t2027-01-01 00:00:00 +0000",
        "--- old/src/new.ts\n+++ new/src/new.ts",
        "diff -r 0123456789ab src/new.ts\n--- /dev/null\tThu Jan 01 00:00:00 1970 +0000\n+++ b/src/new.ts",
        "Index: src/new.ts\n=====\n--- src/new.ts\t(nonexistent)\n+++ src/new.ts\t(working copy)",
    ] {
        let shown = shown(&repo, format!("{header}\n@@ -0,0 +1 @@\n+new").as_bytes());
        assert_eq!(shown, format!("{wanted}@@ -0,0 +1 @@\n+new\n"), "{header}");
    }
}

#[test]
fn a_series_of_mails_is_one_change() {
    let repo = edited();
    repo.git("switch -qc feature");
    repo.git("commit -qm 'One\n\nOnly in theory: fine.\n--- a/x.c\n+++ b/x.c\n@@ -1 +1 @@\n-line 1\n+quoted'");
    repo.sh(r"echo more >>'src/new file.ts'; git mv src/x.c src/y.c; printf '\0' >bin").ok();
    repo.commit("two");
    repo.replace("src/y.c", "added", "changed");
    repo.commit("three");
    let wanted = repo.crit("diff --range main..feature").stdout;
    let series = ["", "-U0 --no-prefix --cover-letter"]
        .map(|options| written(&repo, &format!("git format-patch --stdout {options} main")));
    for branch in ["feature", "main"] {
        repo.git(&format!("switch -q {branch}"));
        assert_eq!(series.each_ref().map(|patch| shown(&repo, patch)), [&*wanted; 2]);
    }
}

#[test]
fn a_file_that_is_edited_and_then_renamed_keeps_its_edits() {
    let repo = edited();
    repo.sh("git commit -qm one; git mv src/x.c src/y.c; git commit -qm two").ok();
    let patch = written(&repo, "git diff HEAD~2 HEAD~; git diff HEAD~ HEAD");
    let wanted = repo.crit("diff --range HEAD~2..").stdout;
    repo.git("reset -q --hard HEAD~2");
    assert_eq!(shown(&repo, &patch), wanted);
}

#[test]
fn a_patch_without_context_goes_only_where_it_was_made() {
    let repo = Sandbox::with(&[("a.txt", &numbered(20))]);
    repo.replace("a.txt", "line 1\n", "staged\nabove\n");
    repo.git("add a.txt");
    repo.replace("a.txt", "line 5\n", "line 5\nadded\n");
    let patch = written(&repo, "git diff -U0");
    let unnamed = written(&repo, "git diff -U0 | grep -v ^index");
    for patch in [&patch, &unnamed] {
        assert!(shown(&repo, patch).contains(" line 5\n+added\n line 6\n"));
    }
    repo.git("reset -q --hard");
    repo.crit_with_input("diff --patch -", patch).fails_with("no context");
    let misplaced = "--- a/a.txt\n+++ b/a.txt\n@@ -3 +3 @@\n-line 9\n+nine\n";
    repo.crit_with_input("diff --patch -", misplaced).fails_with("no context");
}

#[test]
fn a_files_own_returns_and_colours_are_kept() {
    let repo = Sandbox::with(&[("a.txt", "one\r\ntwo\r\n")]);
    repo.write("a.txt", "one\r\n\x1b[1mtwo\r\n");
    let patch = repo.git("diff") + "\r\n";
    for patch in [patch.clone(), patch.replace("\r\n", "\n").replace('\n', "\r\n")] {
        assert_eq!(shown(&repo, patch.as_bytes()), repo.crit("diff").stdout);
    }
    repo.crit_with_input("diff --patch -", written(&repo, "git diff --color"))
        .fails_with("colours");
}

#[test]
fn what_a_patch_does_not_show_is_not_passed_over() {
    let repo = edited();
    repo.sh(r"cp -R ../new ../binary; printf '\0' >../binary/x.c").ok();
    for (writer, hint) in [
        ("diff -ru ../old ../new", "add -N"),
        ("diff -ruN ../old ../binary", "--binary"),
        ("diff -rcN ../old ../new", "diff -u"),
        ("diff -rN ../old ../new", "not a patch"),
        ("git diff HEAD --word-diff", "as many lines"),
        ("git diff HEAD; echo +more", "as many lines"),
        ("git diff HEAD | sed '$d'", "as many lines"),
        ("git diff HEAD; echo 'diff --cc x.c'", "one parent"),
        ("git diff HEAD; echo 'Submodule lib 1234567..89abcde:'", "--submodule=short"),
        ("echo 'Content-Transfer-Encoding: quoted-printable'; git diff HEAD", "decode"),
    ] {
        repo.crit_with_input("diff --patch -", written(&repo, writer)).fails_with(hint);
    }
}
