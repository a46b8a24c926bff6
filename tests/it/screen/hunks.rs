use crate::review::feature;

#[test]
fn hunks_are_marked_rejected_and_brought_back() {
    let repo = feature();
    for (line, text) in [(3, "three\n"), (12, "twelve\n"), (22, "more\n")] {
        repo.set_line(line, text);
    }
    let written = repo.read("a.txt");
    let mut screen = repo.screen("");
    screen.keys("]M").is_on("line 12").sees("partly read").sees("✓+ three");
    screen.keys("X").sees("Reject this hunk?").keys("No need\r").sees("u undoes that");
    assert!(!repo.read("a.txt").contains("twelve"));
    screen.sees("No need").keys("u").sees("is back").sees("+ twelve").keys("gMMM");
    screen.sees("1/1 reviewed").quit();
    assert_eq!(repo.read("a.txt"), written);
    assert_eq!(repo.json("status")["files"][0]["review"], "reviewed");
}

#[test]
fn whitespace_is_hidden_and_moves_are_named() {
    let (repo, block) = (feature(), "total = add_up(prices, taxes)\nreturn total\n");
    repo.write("other.txt", format!("other\n{block}"));
    repo.commit("block");
    repo.git("branch -f main");
    repo.write("other.txt", "other\n");
    repo.set_line(2, "  line 2\n");
    repo.set_line(6, &format!("line 6\n{block}"));
    let mut screen = repo.screen("-w");
    screen.sees("Hid 1 change of").sees("moved from other.txt:2").sees("moved to a.txt:7");
    screen.keys("W").sees("- line 2").keys("W]M").sees("1/2 reviewed").quit();
    assert_eq!(repo.json("status")["files"][0]["review"], "reviewed");
}

#[test]
fn a_first_comment_does_not_make_the_commits_before_it_read() {
    let repo = feature();
    repo.set_line(3, "three\n");
    repo.commit("first");
    repo.crit("comment other.txt -m why");
    repo.set_line(20, "twenty\n");
    repo.commit("second");
    repo.screen("")
        .keys(">")
        .sees("first")
        .keys(">")
        .sees("second")
        .keys("]M")
        .sees("left to read")
        .quit();
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 3|+three");
}

#[test]
fn the_bottom_line_leads_to_the_commits() {
    let repo = feature();
    repo.set_line(3, "three\n");
    repo.commit("first");
    repo.screen("").sees("L commits").keys(">").sees("> next commit").quit();
}
