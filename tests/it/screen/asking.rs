//! The keys that say what they will do before they do it.

use insta::assert_snapshot;
use serde_json::json;

use super::two_files;

#[test]
fn a_submit_says_what_it_will_do_and_takes_a_message() {
    let repo = two_files();
    let mut screen = repo.screen("");
    screen.keys("]jcHalf a thought\x03S").sees("This approves the whole change.");
    assert_snapshot!("submit", screen.keys("Thanks.").sees("Thanks.").text());
    screen.keys("\x03").loses("Submit round");
    assert_eq!(repo.json("rounds")["rounds"], json!([]));

    screen.keys("S").sees("Thanks.");
    repo.replace("src/b.txt", "one", "unseen");
    screen.keys("\r").sees("Not submitted").sees("Thanks.");
    assert_eq!(repo.json("rounds")["rounds"], json!([]));
    screen.keys("\r").sees("Approved.").sees("1 draft").sees("? help");
    assert_eq!(repo.json("wait --timeout 1")["message"], "Thanks.");
}

#[test]
fn a_revert_asks_and_can_be_undone() {
    let repo = two_files();
    repo.crit("comment src/b.txt:2 -m English.");
    repo.replace("src/b.txt", "deux", "TWO");
    repo.write("src/new.txt", "new\n");
    repo.agent().crit("handle R1 --also src/new.txt -m Done.");
    let handled = repo.thread("R1");
    let mut screen = repo.screen("");
    screen.keys(")U").sees("src/b.txt: +1 -1").sees("src/new.txt is deleted");
    screen.keys("n").loses("Revert the work");
    assert_eq!(repo.read("src/b.txt"), "one\nTWO\nthree\n");
    screen.keys("U\r").sees("u undoes that");
    assert_eq!(repo.read("src/b.txt"), "one\ndeux\nthree\n");
    screen.keys("u").sees("is back").sees("1 handled");
    assert_eq!(repo.read("src/b.txt") + &repo.read("src/new.txt"), "one\nTWO\nthree\nnew\n");
    for field in ["status", "summary", "change"] {
        assert_eq!(repo.thread("R1")[field], handled[field]);
    }

    screen.keys("U\r").sees("u undoes that");
    repo.replace("src/b.txt", "one", "mine");
    screen.keys("u").sees("src/b.txt has changed since the revert");
    assert_eq!(repo.read("src/b.txt"), "mine\ndeux\nthree\n");
}
