//! Getting to a file, a line or a match, and narrowing what is shown.

use super::two_files;

#[test]
fn arguments_the_filter_and_ticks_narrow_the_files() {
    let repo = two_files();
    repo.commit("two");
    repo.replace("src/a.txt", "line 2\n", "later\n");
    repo.write("notes.md", "notes\n");
    let mut screen = repo.screen("HEAD~.. src/b.txt");
    screen.sees("Source").sees("1 hidden  0/1 reviewed").sees("deux");

    let mut screen = repo.screen("");
    screen.keys("&A !md").sees("1 hidden").sees("later").loses("notes");
    screen.keys(" zz").sees("The filter hides 2 files");
    screen.keys("\x03").sees("0/2 reviewed").keys("g T").sees("1 hidden  0/1 reviewed");
    screen.keys("T").sees("1/2 reviewed").keys("osbt").sees("1 of 3").keys("\r").is_on("src/b.txt");
}

#[test]
fn numbers_repeat_and_go_to_lines() {
    let repo = two_files();
    let mut screen = repo.screen("");
    screen.keys("2]").is_on("- two").keys("g3j").is_on("line 28");
    screen.keys("9G").is_on("line 9").keys(":45\r").is_on("line 45").keys("999G").is_on("line 60");
}

#[test]
fn a_search_counts_its_matches_and_takes_patterns() {
    let repo = two_files();
    repo.replace("src/b.txt", "one", "f(x[0] || y");
    let mut screen = repo.screen("");
    screen
        .keys("/^line 3\\d$\r")
        .sees("match 1 of 4")
        .keys("2n")
        .sees("match 3 of 4")
        .is_on("line 32");
    for text in ["f(x", "x[0]", "|| y"] {
        screen
            .keys(&format!("g/{text}"))
            .loses("match 1")
            .keys("\r")
            .sees("match 1 of 1")
            .is_on("f(x[0]");
    }
}

#[test]
fn the_editor_opens_at_the_line_that_the_file_has_now() {
    let repo = two_files();
    repo.git("add .");
    repo.replace("src/a.txt", "line 1\n", "new\nline 1\n");
    repo.write(".git/vim", "#!/bin/sh\necho \"$1 ${2##*/}\" >>.git/opened\n");
    repo.sh("chmod +x .git/vim").ok();
    let mut screen = repo.env("GIT_EDITOR", ".git/vim").screen("--staged");
    screen.keys("]jEJE").is_on("src/b.txt").quit();
    repo.write(repo.home().join("plan.md"), "# Plan\nStep\n");
    repo.agent().crit(&format!("request --doc {}/plan.md", repo.home().display()));
    repo.env("GIT_EDITOR", ".git/vim").screen("").keys("jjE").is_on("Step").quit();
    assert_eq!(repo.read(".git/opened"), "+31 a.txt\n+2 b.txt\n+2 plan.md\n");
}

#[test]
fn one_thread_is_sent_alone() {
    let repo = two_files();
    repo.crit("comment src/a.txt:30 -m First");
    repo.crit("comment src/b.txt:2 -m Second");
    repo.git("config crit.agent 'cat >.git/prompt'");
    repo.screen("").keys("))@").sees("has finished");
    let prompt = repo.read(".git/prompt");
    assert!(prompt.contains("Second") && !prompt.contains("First"), "{prompt}");
}
