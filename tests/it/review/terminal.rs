//! The editor, the pager and tables, on a real pseudo-terminal.

use std::fs::File;
use std::io::Read;

use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use super::feature;
use crate::sandbox::Sandbox;

/// Everything that a shell command shows on a terminal.
pub fn on_terminal(repo: &Sandbox, script: &str) -> String {
    // On a busy machine, progress may have come first.
    watching(repo, script, |_| ()).rsplit("\r\x1b[K").next().unwrap().to_owned()
}

fn watching(repo: &Sandbox, script: &str, on_output: impl Fn(&str)) -> String {
    let ours = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    rustix::io::fcntl_setfd(&ours, rustix::io::FdFlags::CLOEXEC).unwrap();
    grantpt(&ours).and_then(|()| unlockpt(&ours)).unwrap();
    let name = ptsname(&ours, Vec::new()).unwrap();
    let theirs = || File::options().read(true).write(true).open(name.to_str().unwrap()).unwrap();
    let mut child = repo
        .env("TERM", "xterm")
        .std_command("sh")
        .args(["-c", script])
        .stdin(theirs())
        .stdout(theirs())
        .stderr(theirs())
        .spawn()
        .unwrap();
    let (mut terminal, mut shown, mut chunk) = (File::from(ours), Vec::new(), [0; 4096]);
    // Linux ends a terminal's output with an error.
    while let Ok(count @ 1..) = terminal.read(&mut chunk) {
        shown.extend(&chunk[..count]);
        on_output(&String::from_utf8_lossy(&shown));
    }
    child.wait().unwrap();
    String::from_utf8(shown).unwrap().replace("\r\n", "\n")
}

#[test]
fn the_editor_shows_the_lines_and_the_comment_stays_on_them() {
    let repo = feature();
    repo.write("../editor", "cp \"$1\" ../form; { echo '# Typed'; cat ../form; } > \"$1\"; { echo 'moved meanwhile'; cat a.txt; } > b; mv b a.txt");
    on_terminal(&repo.env("GIT_EDITOR", "sh ../editor"), "git crit comment a.txt:3");
    assert!(repo.read("../form").contains("# line 3\n"));
    assert_eq!(
        (&repo.thread("R1")["comments"][0]["body"], repo.place("R1")),
        (&"# Typed".into(), "a.txt:4-4".into())
    );
}

#[test]
fn typed_text_survives_a_failed_command() {
    let repo = feature();
    repo.crit("comment a.txt:3 -m x");
    repo.write("../editor", "echo 'A long reply.' > \"$1\"; git crit delete R1 >/dev/null 2>&1");
    let shown = on_terminal(&repo.env("GIT_EDITOR", "sh ../editor"), "git crit reply R1");
    let kept = shown.split("-F ").nth(1).unwrap().trim();
    repo.crit("restore R1");
    repo.crit(&format!("reply R1 -F {kept}"));
    assert_eq!(repo.thread("R1")["comments"][1]["body"], "A long reply.");
}

#[test]
fn diffs_are_coloured_and_paged() {
    let repo = feature().env("GIT_PAGER", "sed 's/^/paged:/'");
    repo.set_line(3, "three\n");
    assert!(on_terminal(&repo, "git crit diff").contains("paged:\x1b[32m+three"));
    assert!(on_terminal(&repo, "NO_COLOR=1 git --no-pager crit diff").contains("\n+three\n"));
}

#[test]
fn the_pager_is_the_one_that_git_diff_would_use() {
    let repo = feature();
    repo.set_line(3, "three\n");
    let tagging = |tag: &str| format!("\"sed 's/^/{tag}:/'\"");
    let (core, own) = (format!("-c core.pager={}", tagging("core")), tagging("own"));
    for git in [
        format!("git {core}"),
        format!("git {core} -c pager.diff={own}"),
        format!("git {core} -c pager.diff=false"),
        format!("git {core} -c pager.diff"),
        format!("git {core} -c color.pager=false"),
        format!("git {core} --no-pager -c pager.diff={own}"),
        format!("GIT_PAGER={} git -c pager.diff={own}", tagging("variable")),
    ] {
        let start = |command: &str| {
            on_terminal(&repo, &format!("{git} {command}"))
                .split_once("--git")
                .unwrap()
                .0
                .to_owned()
        };
        let gits = start("diff");
        assert_eq!(start("crit diff"), gits, "{git}");
        let git = git.replace("pager.diff", "pager.crit");
        assert!(on_terminal(&repo, &format!("{git} crit diff")).starts_with(&gits), "{git}");
    }
}

#[test]
fn an_editor_has_the_terminal_under_gits_pager() {
    let repo = feature().env("GIT_EDITOR", "test -t 1 && echo Typed. >");
    on_terminal(&repo, "git -c pager.crit='sed s/^/paged:/' crit comment a.txt:3");
    assert_eq!(repo.thread("R1")["comments"][0]["body"], "Typed.");
}

#[test]
fn a_table_fits_the_terminal_and_is_whole_when_piped() {
    let repo = feature();
    let long = "word ".repeat(40);
    repo.crit(&format!("comment a.txt:3 -m '{long}'"));
    assert_eq!(
        on_terminal(&repo, "COLUMNS=40 NO_COLOR=1 git crit list"),
        "R1  open  a.txt:3  word word word word …\n"
    );
    assert!(repo.crit("list").stdout.contains(long.trim()));
}

#[test]
fn a_long_command_shows_progress_and_then_clears_it() {
    let repo = feature();
    // The filter ends only once progress has been seen, so nothing here depends on speed.
    repo.write(".git/info/attributes", "a.txt filter=slow\n");
    repo.git(
        "config filter.slow.clean 'for _ in $(seq 600); do [ -e ../seen ] || sleep 0.1; done; cat'",
    );
    repo.set_line(3, "three\n");
    let shown = watching(&repo, "git crit --no-color status", |shown| {
        if shown.contains("Reading files") {
            repo.write("../seen", "");
        }
    });
    assert!(shown.contains("\r\x1b[KOn feature"), "{shown:?}");
}
