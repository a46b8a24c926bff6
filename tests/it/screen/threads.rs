use base64::Engine;
use insta::assert_snapshot;

use super::two_files;
use crate::sandbox::Sandbox;

/// R1 and R2 are fixed, and R3 only claims to be.
fn three_handled() -> Sandbox {
    let repo = two_files();
    repo.crit("comment src/a.txt:30 -m 'Use digits.'");
    repo.crit("comment src/b.txt:2 -m 'In English.'");
    repo.crit("comment src/a.txt:5 -m 'Drop this.'");
    repo.replace("src/a.txt", "line thirty", "line 030");
    repo.replace("src/b.txt", "deux", "TWO");
    let later = repo.env("GIT_CRIT_NOW", "2027-01-02T10:05:00Z");
    later.agent().crit("handle R1 R2 R3 -m 'Done as asked.'");
    later.env("GIT_CRIT_NOW", "2027-01-02T10:07:00Z")
}

#[test]
fn handled_threads_take_one_key_each() {
    let repo = three_handled();
    let mut screen = repo.screen("");
    assert_snapshot!("outdated", screen.text());
    assert_snapshot!("card", screen.keys("H").sees("The work").text());
    screen
        .keys("x")
        .sees("In English.")
        .keys("U\r")
        .sees("its region did not change. What did change: src/a.txt,");
    screen.keys("rNot done.\r").sees("2 open").sees("last stop").keys("q").loses("last stop");
    // The conversation keeps that step, but nothing else may still say so.
    screen.until("one mention of handled", |screen| screen.text().matches("handled").count() == 1);
    screen.sees("claude handled it, 2 min ago").quit();
    assert_eq!(repo.labels("--status resolved"), "R1");
    assert_eq!(repo.labels("--status open"), "R2 R3");
    assert_eq!(repo.read("src/b.txt"), "one\ndeux\nthree\n");
    assert_eq!(repo.thread("R3")["comments"][1]["body"], "Not done.");
}

#[test]
fn the_list_filters_by_words_and_status() {
    let repo = three_handled();
    repo.crit("resolve R1");
    let mut screen = repo.screen("");
    assert_snapshot!("list", screen.keys("t").sees("2 of 2").text());
    screen.keys("english").sees("1 of 2").keys("\r").is_on("R2 handled");
    screen.keys("t\t\t\t").sees("Use digits.").keys("\r").is_on("R1 resolved");
}

#[test]
fn a_comment_is_edited_and_deleted() {
    let repo = two_files();
    repo.crit("comment src/b.txt:2 -m Wh");
    let mut screen = repo.screen("");
    screen.keys(")ey?\r").sees("edited").sees("Why?").keys("d").sees("again to delete");
    screen.keys("jkd").keys("d").sees("Deleted R1").quit();
    assert_eq!(repo.labels(""), "");
}

#[test]
fn the_review_is_submitted_sent_and_copied() {
    let repo = two_files();
    // With this set, the text goes to the terminal and no clipboard of this machine is touched.
    let mut screen = repo.env("SSH_TTY", "/dev/pts/0").screen("");
    screen.keys("y").sees("no thread is open").keys("]jcUse digits\r!").sees("no agent is set");
    screen.keys("y").sees("Copied a prompt for 1 open thread");
    let output = String::from_utf8_lossy(&screen.output).into_owned();
    let encoded = output.split("\x1b]52;c;").nth(1).unwrap().split('\x07').next().unwrap();
    let copied = base64::engine::general_purpose::STANDARD.decode(encoded).unwrap();
    assert_eq!(String::from_utf8(copied).unwrap(), repo.crit("prompt").stdout);

    screen.keys("S\r").sees("Changes requested in 1 thread");
    repo.git("config crit.agent 'grep digits && git crit handle R1 -m Obeyed'");
    screen.keys("!").sees("Obeyed").loses("is working").keys("HxS\r").sees("Approved.");
    assert!(repo.read(".git/crit/logs/agent.log").contains("Use digits"));
    assert_eq!(repo.json("wait --timeout 1")["verdict"], "approved");
}

#[test]
fn resolving_twice_waives_nothing_and_a_regression_is_asked_about() {
    let repo = three_handled();
    repo.crit("resolve R2 R3");
    repo.screen("").keys(")xx").sees("Resolved R1.").quit();
    assert_eq!(repo.try_crit("gate --json").json()["reasons"][0]["label"], "R1");

    repo.replace("src/a.txt", "line 030", "line thirty");
    let mut screen = repo.screen("");
    screen.keys(")x").sees("Press x again to accept that.");
    assert_eq!(repo.labels(""), "R1");
    screen.keys("x").sees("Accepted the regression of R1.").quit();
    assert_eq!(repo.labels(""), "");
}
