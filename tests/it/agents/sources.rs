use super::{each, edited};
use crate::sandbox::{Sandbox, numbered};

/// The added and removed lines of a patch.
fn edits(patch: &str) -> Vec<&str> {
    let is_edit = |line: &&str| {
        line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---")
    };
    patch.lines().filter(is_edit).collect()
}

fn place(repo: &Sandbox, label: &str) -> String {
    let thread = repo.thread(label);
    format!("{}:{}", thread["path"].as_str().unwrap(), thread["start_line"])
}

#[test]
fn each_source_shows_what_git_shows() {
    let repo = Sandbox::with(&[("a.txt", &numbered(30))]);
    repo.git("switch -q -c side");
    repo.write("side.txt", "side\n");
    repo.commit("side");
    repo.git("switch -q main");
    repo.replace("a.txt", "line 1\n", "committed\n");
    repo.commit("one");
    repo.replace("a.txt", "line 10\n", "staged\n");
    repo.git("add a.txt");
    repo.replace("a.txt", "line 20\n", "unstaged\n");
    for (source, git) in [
        ("--staged", "diff --staged"),
        ("--unstaged", "diff"),
        ("--range side..main", "diff side..main"),
        ("--range side...", "diff side..."),
        ("--range side", "show --format= side"),
        ("--range HEAD~1", "show --format= HEAD~1"),
    ] {
        let expected = repo.git(git);
        assert!(!edits(&expected).is_empty());
        repo.crit(&format!("request {source}"));
        assert_eq!(edits(&repo.crit("diff --round").stdout), edits(&expected), "{source}");
        assert_eq!(
            edits(&repo.crit(&format!("diff {source}")).stdout),
            edits(&expected),
            "{source}"
        );
    }
    assert_eq!(each(&repo.json("status --round 5")["files"], "path"), "side.txt");
}

#[test]
fn threads_stay_on_the_rounds_side_and_follow_its_refresh() {
    let repo = edited();
    repo.git("add a.txt");
    repo.write("a.txt", format!("one\ntwo\n{}", repo.read("a.txt")));
    repo.agent().crit("request --staged");
    repo.crit("comment a.txt:10 --round -m New.");
    repo.crit("comment a.txt:10 --round --old -m Old.");
    assert!(repo.crit("comment a.txt:12 -m Disk.").stderr.contains("--round counts them in"));
    assert_eq!(
        each(&repo.json("list")["threads"], "anchor_text"),
        "line ten\n line 10\n line ten\n"
    );
    assert_eq!(each(&repo.json("diff --round")["threads"], "start_line"), "10 10 10");
    assert_eq!(each(&repo.json("diff")["threads"], "start_line"), "12 10 12");

    repo.git("add a.txt");
    assert_eq!(place(&repo, "R1"), "a.txt:10");
    repo.git("mv a.txt b.txt");
    assert_eq!(repo.agent().json("request --staged")["round"]["number"], 1);
    assert_eq!([place(&repo, "R1"), place(&repo, "R2")], ["b.txt:12", "a.txt:10"]);

    repo.replace("b.txt", "line ten", "fixed");
    repo.git("add b.txt");
    repo.agent().crit("request --staged");
    assert_eq!(repo.thread("R1")["outdated"], true);
}

#[test]
fn a_patch_is_reviewed_applied_or_not_and_outlives_gc() {
    let repo = edited();
    repo.write("old.txt", numbered(20));
    repo.write("gone.txt", "gone\n");
    repo.git("add old.txt gone.txt");
    repo.git("commit -qm more");
    repo.sh(
        "git mv old.txt 'new name.txt'; git rm -q gone.txt; printf 'x\\0y' > bin; ln -s a.txt link",
    )
    .ok();
    repo.sh("git add -A; git diff --staged --binary > ../p; git commit -qm applied").ok();
    let files = "a.txt bin gone.txt link new name.txt";
    let requested = || {
        repo.crit("request --patch ../p");
        assert_eq!(each(&repo.json("status --round")["files"], "path"), files);
    };
    requested();
    repo.sh("git reset -q --hard HEAD~; git reflog expire --expire=now HEAD main; git gc -q --prune=now").ok();
    requested();
    repo.crit("comment a.txt:10 --round -m Why?");
    repo.git("gc -q --prune=now");
    assert_eq!(repo.thread("R1")["anchor_text"], "line ten\n");
    assert!(repo.crit("prompt").stdout.contains("-line 10\n+line ten\n"));
    assert_eq!(repo.git("status --porcelain"), "");
    repo.git("fsck --strict");
}

#[test]
fn reading_a_patch_adds_no_object_and_a_bad_one_is_explained() {
    let repo = edited();
    let patch =
        "--- a/a.txt\n+++ b/a.txt\n@@ -9,3 +9,3 @@\n line 9\n-line ten\n+line X\n line 11\n";
    let objects = repo.git("count-objects");
    let utf16: Vec<u8> =
        format!("\u{feff}{patch}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [patch.as_bytes(), &utf16] {
        assert_eq!(
            edits(&repo.crit_with_input("diff --patch -", saved).ok().stdout),
            ["-line ten", "+line X"]
        );
    }
    let request = |patch: &str| repo.crit_with_input("request --patch -", patch);
    request("hello\n").fails_with("not a patch");
    request(&patch.replace("line ten", "other")).fails_with("applies to neither");
    request("--- /dev/null\n+++ b/../out\n@@ -0,0 +1 @@\n+x\n").fails_with("invalid path");
    assert_eq!(repo.git("count-objects"), objects);
}

#[test]
fn pairs_of_files_may_lie_anywhere() {
    let repo = edited();
    repo.write("../plan.old", "keep\nold\n");
    repo.write("../plan.md", "keep\nnew\n");
    let request = "request --files ../plan.old ../plan.md --files /dev/null a.txt";
    repo.crit(request);
    assert_eq!(each(&repo.json("status --round")["files"], "change"), "added modified");
    repo.crit("comment plan.md:2 --round -m Why?");
    repo.write("../plan.md", "intro\nkeep\nnew\n");
    repo.crit(request);
    assert_eq!(place(&repo, "R1"), "plan.md:3");
    repo.try_crit("request --files a.txt missing").fails_with("cannot read missing");
    repo.try_crit("request --files a.txt a.txt --files ../plan.md a.txt")
        .fails_with("both be called");
}

#[test]
fn a_file_is_the_same_source_from_every_folder() {
    let repo = edited();
    repo.write("../edit.patch", repo.git("diff").trim_end().to_owned() + "\n");
    repo.write("sub/b.txt", "b\n");
    repo.crit("request --patch ../edit.patch");
    repo.at("sub").crit("request --patch ../../edit.patch");
    repo.crit("request --files a.txt ./sub/b.txt");
    repo.at("sub").crit("request --files ../a.txt b.txt");
    assert_eq!(each(&repo.json("rounds")["rounds"], "requests"), "2 2");
}
