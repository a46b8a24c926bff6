use std::os::unix::process::ExitStatusExt;

use rustix::process::Signal;
use vt100::Color;

use super::pty::Pty;
use super::two_files;
use crate::sandbox::{BINARY, Sandbox};

#[test]
fn it_takes_the_terminal_from_gits_pager() {
    let repo = two_files();
    let mut command = repo.std_command("git");
    command.args(["-c", "pager.crit=sed s/^/paged:/", "crit", "review"]);
    Pty::start(command, 80, 24).sees(" reviewed").quit();
}

#[test]
fn it_says_why_it_cannot_start() {
    let repo = two_files();
    repo.try_crit("review").fails_with("needs a terminal");
    for (sandbox, arguments, cause) in [
        (repo.agent(), &["review"][..], "--human"),
        (repo.clone(), &["review", "--range", "nowhere"], "nowhere"),
        (repo.clone(), &["review", "--json"], "no JSON form"),
        (
            repo.env("GIT_CONFIG_PARAMETERS", "'crit.theme=pink'"),
            &["review"],
            "dark, light or auto",
        ),
    ] {
        let mut command = sandbox.std_command(BINARY);
        command.args(arguments);
        let mut screen = Pty::start(command, 200, 24);
        assert_eq!(screen.ends().code(), Some(2));
        assert!(screen.text().contains(cause) && screen.is_restored(), "{}", screen.text());
    }
}

#[test]
fn the_terminal_is_restored_after_a_quit_or_a_signal() {
    let repo = two_files();
    let mut screen = repo.screen("");
    assert!(!screen.is_restored());
    screen.quit();
    assert!(screen.is_restored());
    for signal in [Signal::TERM, Signal::INT, Signal::HUP] {
        let mut screen = repo.screen("");
        assert_eq!(screen.signal(signal).ends().signal(), Some(signal.as_raw()));
        assert!(screen.is_restored());
    }
    assert_eq!(repo.git("for-each-ref refs/crit"), "", "reading wrote something");
}

/// Runs itself again on a terminal of its own, and panics there.
#[test]
fn the_terminal_is_restored_after_a_panic() {
    if std::env::var_os("PANIC_ON_THE_SCREEN").is_some() {
        let _terminal = git_crit::tui::Terminal::take().unwrap();
        let _ = std::thread::spawn(|| panic!("on purpose")).join();
        unreachable!("a panic on any thread ends the program");
    }
    let sandbox = Sandbox::without_repo().env("PANIC_ON_THE_SCREEN", "1");
    let mut command = sandbox.std_command(std::env::current_exe().unwrap());
    command.args(["--nocapture", "the_terminal_is_restored_after_a_panic"]);
    let mut screen = Pty::start(command, 80, 24);
    assert_eq!(screen.writes("\x1b[?1049h").ends().code(), Some(101));
    assert!(screen.is_restored() && screen.text().contains("on purpose"), "{}", screen.text());
}

#[test]
fn colours_follow_the_terminal() {
    let repo = Sandbox::with(&[("a.rs", "fn main() { old(); }\n")]);
    repo.write("a.rs", "fn main() { fresh(); }\n");
    let brightness = |screen: &Pty| match screen.cell("fresh").bgcolor() {
        Color::Rgb(_, green, _) => green,
        other => panic!("{other:?}"),
    };
    let mut screen = repo.env("COLORTERM", "truecolor").screen_sized("", 80, 24);
    screen.until("syntax colours", |screen| {
        screen.cell("fn").fgcolor() != screen.cell("main").fgcolor()
    });
    assert!(brightness(&screen) < 128);
    assert_ne!(screen.cell("old").bgcolor(), screen.cell("main").bgcolor());
    screen.writes("\x1b]11;?").keys("/\x1b]11;rgb:ffff/fafa/f0f0\x1b\\typed").sees("\n/typed\n");
    assert!(brightness(&screen) > 128);

    assert!(matches!(repo.screen_sized("", 80, 24).cell("fresh").bgcolor(), Color::Idx(_)));
    let plain = repo.screen("");
    assert!(plain.cell("fresh").underline());
    let output = String::from_utf8_lossy(&plain.output);
    assert!(!output.contains("38;") && !output.contains("48;"), "{output:?}");
}

/// Counts the times that any of its threads was woken.
#[cfg(target_os = "linux")]
#[test]
fn idle_it_sleeps_even_while_ignored_folders_change() {
    use std::time::Duration;

    let repo = two_files();
    repo.write(".gitignore", "target/\n");
    repo.write("target/debug/first", "");
    let mut screen = repo.screen("");
    screen.keys("]jcHello\r").sees("R1 open");
    let script = format!("cat /proc/{}/task/*/status | grep ctxt_switches", screen.child.id());
    let slept_through = (0..40).any(|build| {
        while screen.read_for(Duration::from_millis(200)) {}
        let before = repo.sh(&script).stdout;
        repo.write(format!("target/debug/{build}"), "");
        !screen.read_for(Duration::from_millis(1100)) && repo.sh(&script).ok().stdout == before
    });
    assert!(slept_through);
}
