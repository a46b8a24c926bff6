use serde_json::json;

use crate::review::commits::three_commits;

#[test]
fn commits_are_read_and_commented_on_one_by_one() {
    let repo = three_commits();
    repo.replace("a.txt", "five", "FIVE");
    repo.git("commit -qam louder -m 'So that it is heard.'");
    let mut screen = repo.screen("");
    screen.keys("<").sees("Commit 4/4").sees("So that it is heard.");
    screen.keys("cSay who hears.\r").sees("1 open");
    screen.keys("J ").sees("builds on an earlier commit").sees("0/1 reviewed");
    screen.keys("<<").sees("Commit 2/4").loses("Say who hears.");
    screen.keys("/twenty\r").sees("twenty").keys("J]cDigits.\r").sees("2 open");
    screen.keys(" ").sees("1/1 reviewed");
    screen.keys("L").sees("read      1 file +1 -1        twenty").keys("five\r");
    screen.sees("Commit 1/4").sees("0/1 reviewed").keys("w").sees("Whole change").quit();
    assert_eq!(
        repo.steps(&["files_read", "threads"]),
        json!([[0, []], [1, ["R2"]], [0, []], [0, ["R1"]]])
    );
    assert_eq!(repo.json("status")["files"][0]["review"], "partial");
    assert_eq!(repo.thread("R2")["pinned"], false);
}
