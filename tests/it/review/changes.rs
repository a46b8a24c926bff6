use serde_json::json;

use super::feature;

#[test]
fn close_comments_each_show_only_their_own_change() {
    let repo = feature();
    repo.crit("comment a.txt:10 -m x");
    repo.crit("comment a.txt:14 -m y");
    repo.set_line(10, "ten\nand more\n");
    repo.set_line(14, "fourteen\n");
    repo.agent().crit("handle R1 R2 -m done");
    assert_eq!(repo.changed_lines("diff R1"), "-line 10|+ten|+and more");
    assert_eq!(repo.changed_lines("diff R2"), "-line 14|+fourteen");
    assert_eq!(repo.thread("R2")["change"]["after_start_line"], 15);
    repo.sh("git crit diff R2 > ../patch; git checkout -q a.txt; git apply ../patch").ok();
    assert_eq!(repo.git("diff --shortstat"), " 1 file changed, 1 insertion(+), 1 deletion(-)");
}

#[test]
fn an_insertion_belongs_only_against_the_edge() {
    for (above, belongs) in [(9, false), (10, true), (11, true), (12, true), (13, false)] {
        let repo = feature();
        repo.crit("comment a.txt:10-11 -m x");
        repo.set_line(above, &format!("inserted\nline {above}\n"));
        assert_eq!(repo.thread("R1")["change"]["changed"], belongs, "above line {above}");
    }
}

#[test]
fn wider_threads_have_wider_regions() {
    let repo = feature();
    repo.crit("comment a.txt:3 -m lines");
    repo.crit("comment a.txt -m file");
    repo.crit("comment -m review");
    repo.set_line(20, "");
    repo.write("new.txt", "new\n");
    repo.agent().crit("handle R1 R2 R3 -m done");
    repo.write("later.txt", "later\n");
    assert_eq!(repo.changed_lines("diff R1"), "");
    assert_eq!(repo.changed_lines("diff R2"), "-line 20");
    assert_eq!(repo.changed_lines("diff R3"), "-line 20|+new");
    assert_eq!(repo.changed_lines("diff R1 --all"), "-line 20|+new");
    assert_eq!(repo.crit("diff R1 --all --name-only").stdout, "a.txt\nnew.txt\n");
    assert_eq!(repo.thread("R1")["change"]["changed_elsewhere"], json!(["a.txt", "new.txt"]));
    assert!(repo.crit("diff R1").stderr.contains("its region did not change"));
}

#[test]
fn the_change_runs_to_now_until_it_is_handled() {
    let repo = feature();
    repo.crit("comment a.txt:3 -m x");
    repo.set_line(3, "first\n");
    assert!(repo.crit("diff R1").stderr.contains("now"));
    repo.agent().crit("handle R1 -m done");
    repo.replace("a.txt", "first", "second");
    assert_eq!(repo.changed_lines("diff R1"), "-line 3|+first");
    for command in ["show R1", "diff R1", "status"] {
        assert!(repo.crit(command).text().contains("changed again"), "{command}");
    }
    repo.agent().crit("handle R1 -m again");
    assert_eq!(repo.changed_lines("diff R1"), "-line 3|+second");
    repo.replace("a.txt", "second", "third");
    assert!(repo.crit("resolve R1").stderr.contains("changed again"));
}

#[test]
fn resolving_takes_the_after_snapshot_if_there_is_none() {
    let repo = feature();
    repo.crit("comment a.txt:3 -m x");
    repo.set_line(3, "fixed\n");
    repo.crit("resolve R1");
    repo.replace("a.txt", "fixed", "later");
    assert_eq!(repo.changed_lines("diff R1"), "-line 3|+fixed");
}

#[test]
fn a_thread_works_on_an_ignored_file() {
    let repo = feature();
    repo.write(".git/info/exclude", "local.env\n");
    repo.write("local.env", "A=1\nB=2\n");
    repo.crit("comment local.env:2 -m x");
    assert_eq!(repo.last_snapshot(), repo.git_snapshot());
    repo.write("local.env", "A=1\nB=3\n");
    repo.agent().crit("handle R1 -m done");
    assert_eq!(repo.changed_lines("diff R1"), "-B=2|+B=3");
}

#[test]
fn without_its_worktree_a_thread_is_handled_and_says_that_it_has_no_snapshot() {
    let repo = feature();
    repo.crit("comment a.txt:3 -m x");
    repo.git("switch -q main");
    repo.set_line(3, "not the fix\n");
    assert!(repo.agent().crit("handle R1 -m done").stderr.contains("no after snapshot"));
    let thread = repo.thread("R1");
    assert_eq!(
        (&thread["status"], &thread["change"]["changed"]),
        (&json!("handled"), &json!(false))
    );
}

#[test]
fn the_snapshot_is_taken_in_the_worktree_that_has_the_branch() {
    let repo = feature();
    repo.crit("comment a.txt:3 -m x");
    repo.git("worktree add -q ../second main");
    repo.set_line(3, "fixed\n");
    repo.at("../second").agent().crit("handle R1 -m done");
    assert_eq!(repo.changed_lines("diff R1"), "-line 3|+fixed");
}

#[test]
fn diff_prints_threads_under_their_lines() {
    let repo = feature().env("GIT_CRIT_NOW", "2027-01-02T10:00:00Z");
    repo.set_line(2, "two\n");
    repo.crit("comment a.txt:2 -m Changed.");
    repo.crit("comment --old a.txt:2 --question -m Removed.");
    repo.crit("comment a.txt:30 --note -m 'Far away.'");
    repo.crit("comment other.txt:1 -m Untouched.");
    insta::assert_snapshot!(repo.crit("diff").stdout, @"
    diff --git a/a.txt b/a.txt
    --- a/a.txt
    +++ b/a.txt
    @@ -1,5 +1,5 @@
     line 1
    -line 2
    ┌ R2  open question  a.txt:2 (old)
    │ ana  2027-01-02 10:00
    │     Removed.
    └
    +two
    ┌ R1  open  a.txt:2
    │ ana  2027-01-02 10:00
    │     Changed.
    └
     line 3
     line 4
     line 5
    @@ -27,4 +27,4 @@ line 26
     line 27
     line 28
     line 29
     line 30
    ┌ R3  open note  a.txt:30
    │ ana  2027-01-02 10:00
    │     Far away.
    └
    diff --git a/other.txt b/other.txt
    --- a/other.txt
    +++ b/other.txt
    @@ -1 +1 @@
     other
    ┌ R4  open  other.txt:1
    │ ana  2027-01-02 10:00
    │     Untouched.
    └
    ");
}

#[test]
fn colour_follows_gits_settings_and_picks_out_words() {
    let repo = feature();
    repo.set_line(2, "line two\n");
    assert!(repo.crit("diff --color").stdout.contains("\x1b[32m+line \x1b[7m\x1b[32mtwo\x1b[0m"));
    assert!(!repo.crit("diff").stdout.contains('\x1b'));
    assert!(
        repo.git("-c color.ui=always -c color.diff.new=blue crit diff").contains("\x1b[34m+line")
    );
    assert!(!repo.env("NO_COLOR", "1").git("-c color.ui=always crit diff").contains('\x1b'));
}
