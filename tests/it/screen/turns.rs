use std::process::Stdio;

use super::pty::Pty;
use super::two_files;
use crate::sandbox::BINARY;

fn bells(screen: &Pty) -> usize {
    let output = String::from_utf8_lossy(&screen.output);
    output.matches('\x07').count() - output.matches("\x1b]2;").count()
}

#[test]
fn the_header_the_title_and_the_bell_say_whose_turn_it_is() {
    let repo = two_files();
    repo.crit("comment src/a.txt:30 -m Digits.");
    repo.crit("comment src/b.txt:2 --question -m Why?");
    let mut screen = repo.env("GIT_CRIT_NOW", "2027-01-02T10:05:00Z").screen("");
    assert_eq!(screen.title().unwrap(), "git crit: main");

    let mut wait = repo.agent().std_command(BINARY);
    let mut waiter = wait.arg("wait").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    screen.sees("your turn  claude waits").keys("S").sees("It goes to claude.").keys("\r");
    assert!(waiter.wait().unwrap().success());
    screen.sees("agent's turn");
    assert_eq!(bells(&screen), 1);

    let agent = repo.agent().env("GIT_CRIT_NOW", "2027-01-02T10:10:00Z");
    agent.crit("reply R2 -m Because.");
    screen.sees("1 answered");
    repo.replace("src/a.txt", "thirty", "030");
    repo.replace("src/a.txt", "line 50", "unasked");
    agent.crit("handle R1 -m Done.");
    screen.sees("your turn  1 handled  1 answered  1 unclaimed");
    assert!(screen.title().unwrap().starts_with("your turn, 1 handled, 1 answered, 1 unclaimed"));
    assert_eq!(bells(&screen), 3);
    screen.keys(")x").loses("1 handled").quit();
    assert_eq!(bells(&screen), 3);
    screen.writes("\x1b[22;2t").writes("\x1b]2;\x07\x1b[23;2t");
}

#[test]
fn a_branchs_name_stays_text_in_the_title() {
    let repo = two_files();
    repo.git("switch -qc a\u{9c}b");
    assert_eq!(repo.screen("").title().unwrap(), "git crit: a<U+009C>b");
}
