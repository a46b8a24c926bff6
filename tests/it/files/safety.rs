//! Text stays text, and paths stay in the repository.

use super::*;

/// Clears the screen, sets the title, overwrites the line, and reverses what follows.
const HOSTILE: &str = "x\x1b[2J\x1b]0;title\x07\r\x08\x7f\u{9b}31m\u{202e}y";

#[track_caller]
fn assert_inert(what: &str, output: &str) {
    // Our own colours are the only escapes, and the hostile text has none that look like them.
    let is_colour = |rest: &str| {
        rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m')
    };
    let acts = |(at, c): (usize, char)| match c {
        '\x1b' => !output[at + 1..].strip_prefix('[').is_some_and(is_colour),
        '\n' | '\t' => false,
        _ => c.is_control() || c == '\u{202e}',
    };
    assert!(!output.char_indices().any(acts), "{what} printed {output:?}");
}

#[test]
fn nothing_that_users_write_acts_on_the_terminal() {
    let repo = Sandbox::with(&[(&format!("old{HOSTILE}"), "moved\n")])
        .env("GIT_PAGER_IN_USE", "1")
        .env("TERM", "xterm");
    let file = format!("{HOSTILE}/{HOSTILE}");
    repo.git("switch -qc 'b\u{9b}31m\u{202e}'");
    repo.run(repo.command("git").args(["config", "user.name", HOSTILE]), b"").ok();
    repo.git("config crit.maxFileSize 1k");
    repo.write(&file, format!("{HOSTILE} 1\n{HOSTILE} 2\n"));
    repo.write(format!("large{HOSTILE}"), "x".repeat(2000));
    symlink(&repo, "link", HOSTILE);
    std::fs::rename(repo.dir.join(format!("old{HOSTILE}")), repo.dir.join(format!("new{HOSTILE}")))
        .unwrap();
    let run = |arguments: &[&str], code: i32| {
        let ran = crit_with(&repo, arguments);
        assert_eq!(ran.code, code, "{arguments:?}: {}", ran.text());
        assert_inert(&format!("{arguments:?}"), &ran.text());
    };
    run(&["comment", &format!("{file}:1"), "-m", HOSTILE, "--suggest", HOSTILE], 0);
    run(&["comment", &file, "-m", HOSTILE, "--agent", HOSTILE], 0);
    run(&["reply", "R1", "-m", HOSTILE, "--agent", HOSTILE], 0);
    repo.write(&file, format!("{HOSTILE} one\n{HOSTILE} 2\n"));
    run(&["handle", "R1", "-m", HOSTILE, "--agent", HOSTILE], 0);
    for json in [None, Some("--json")] {
        let run = |arguments: &[&str], code: i32| run(&[arguments, json.as_slice()].concat(), code);
        for command in [
            "status",
            "status --tree",
            "list",
            "list --all-branches",
            "show R1 R2",
            "diff",
            "diff --stat",
            "diff --name-only",
            "diff R1",
            "diff R1 --all",
            "diff-since-review",
            "diff R1 --color=never",
        ] {
            run(&command.split(' ').collect::<Vec<_>>(), 0);
        }
        run(&["gate"], 1);
        run(&["mark", &file], 0);
        run(&["unmark", &file], 0);
        for refused in [
            &["comment", &file, "--match", "title", "-m", "x"][..],
            &["comment", HOSTILE, "-m", "x"],
            &["show", HOSTILE],
            &["list", "--branch", HOSTILE],
            &["status", "--base", HOSTILE],
            &[HOSTILE],
            &["list", "--status", HOSTILE],
            &["reply", "R1", "-F", HOSTILE],
        ] {
            run(refused, 2);
        }
    }
    run(&["resolve", "R1", "-m", HOSTILE], 0);
    assert_eq!(repo.thread("R2")["comments"][0]["body"], HOSTILE);
    repo.write(".git-crit.toml", HOSTILE);
    run(&["mark", ".git-crit.toml"], 2);
    run(&["status"], 2);
}

#[test]
fn no_path_leads_out_of_the_repository() {
    let repo = Sandbox::with(&[("src/a.txt", "one\n")]);
    repo.write("../outside/secret.txt", "SECRET\n");
    symlink(&repo, "door", "../outside");
    symlink(&repo, "git-door", ".git");
    let absolute = repo.home().join("outside/secret.txt").display().to_string();
    for (path, cause) in [
        ("../outside/secret.txt", "outside"),
        ("src/../../outside/secret.txt", "outside"),
        ("door/secret.txt", "outside"),
        ("door/../outside/secret.txt", "outside"),
        (&absolute, "outside"),
        (".git/config", "git's own"),
        ("git-door/config", "git's own"),
    ] {
        repo.try_crit(&format!("comment {path}:1 -m x")).fails_with(cause);
        repo.try_crit(&format!("mark {path}")).fails_with(cause);
        repo.crit_with_input("comment --batch", format!(r#"{{"path":"{path}","body":"x"}}"#))
            .fails_with(cause);
    }
    assert_eq!(repo.git("for-each-ref refs/crit"), "");
}

#[test]
fn a_symlink_is_its_targets_name_and_never_its_content() {
    let repo = Sandbox::with(&[("a.txt", "one\n"), ("src/secret.txt", "two\n")]);
    repo.write("../outside/secret.txt", "SECRET\n");
    symlink(&repo, "link", "../outside/secret.txt");
    for target in ["link:1", "a.txt:1", "src/secret.txt:1"] {
        repo.crit(&format!("comment {target} -m x"));
    }
    assert_eq!(repo.thread("R1")["anchor_text"], "../outside/secret.txt");
    repo.sh("ln -sf ../outside/secret.txt a.txt; rm -r src; ln -s ../outside src").ok();
    repo.crit("handle R1 R2 R3 -m x");
    repo.crit("mark --all");
    for command in ["show R1 R2 R3", "diff", "diff R2 R3", "diff R3 --all"] {
        assert!(!repo.crit(command).text().contains("SECRET"), "{command}");
    }
    assert!(!repo.git("cat-file --batch-all-objects --batch").contains("SECRET"));
    symlink(&repo, ".git-crit.toml", "../outside/secret.txt");
    assert!(
        !repo
            .try_crit("mark .git-crit.toml")
            .fails_with("not an ordinary")
            .stderr
            .contains("SECRET")
    );
}
