use super::contents;
use crate::sandbox::{BINARY, Sandbox};

const HOOK: &str = ".git/hooks/pre-push";

/// A branch with a commit to push, and a thread that holds it.
fn held() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.add_remote();
    repo.git("switch -q -c work");
    repo.write("a.txt", "two\n");
    repo.commit("work");
    repo.crit("comment a.txt:1 -m Why?");
    repo
}

fn write_script(repo: &Sandbox, path: &str, script: &str) {
    repo.write(path, script);
    repo.sh(&format!("chmod +x {path}")).ok();
}

#[track_caller]
fn assert_gates(repo: &Sandbox) {
    let refused = repo.try_git("push origin work");
    assert!(refused.code != 0 && refused.text().contains("git crit resolve R1"), "{refused:?}");
    repo.crit("resolve R1");
    repo.git("push origin work");
}

fn pushed_line(repo: &Sandbox) -> String {
    format!("refs/heads/work {} refs/heads/work {}\n", repo.git("rev-parse work"), "0".repeat(40))
}

#[test]
fn a_push_is_refused_until_the_thread_is_resolved() {
    let repo = held();
    assert!(repo.crit("install hook").stdout.contains("created   .git/hooks/pre-push"));
    assert_gates(&repo);
}

#[test]
fn it_is_repeatable_and_reversible_whatever_hook_was_there() {
    for prepare in [
        "true",
        "printf '#!/bin/bash\\necho caf\\351' >pre-push; chmod 750 pre-push",
        "printf '#!/usr/bin/env python3\\nprint(1)\\n' >pre-push; chmod +x pre-push; touch helper",
        "printf '#!/bin/sh\\nexit 1\\n' >pre-push",
        "ln -s ../../a.txt pre-push",
        "ln -s nowhere pre-push",
    ] {
        let repo = Sandbox::with(&[("a.txt", "one\n")]);
        repo.at(".git/hooks").sh(prepare).ok();
        let before = contents(&repo.dir);
        assert!(repo.crit("install hook --dry-run").stdout.starts_with("would "));
        assert_eq!(contents(&repo.dir), before, "{prepare}");
        repo.crit("install hook");
        let installed = contents(&repo.dir);
        assert_eq!(repo.json("install hook")["changes"][0]["action"], "unchanged", "{prepare}");
        assert_eq!(contents(&repo.dir), installed, "{prepare}");
        repo.crit("uninstall hook");
        assert_eq!(contents(&repo.dir), before, "{prepare}");
        assert!(repo.crit("uninstall hook").stderr.contains("not installed"));
    }
}

#[test]
fn a_shell_hook_keeps_its_arguments_its_input_and_its_veto() {
    let repo = held();
    write_script(
        &repo,
        HOOK,
        "#!/bin/sh -eu\n{ echo \"$0 $*\"; cat; } >../seen\ntest ! -e ../veto\n",
    );
    repo.crit("install hook");
    assert_gates(&repo);
    let (call, input) =
        repo.read("../seen").split_once('\n').map(|(a, b)| (a.to_owned(), b.to_owned())).unwrap();
    assert!(call.ends_with("hooks/pre-push origin ../origin.git"), "{call}");
    assert_eq!(input, pushed_line(&repo));

    repo.git("push origin work");
    assert_eq!(repo.read("../seen").lines().count(), 1, "no input stays no input");
    repo.write("../veto", "");
    assert_ne!(repo.try_git("push origin work:other").code, 0);
}

#[test]
fn a_hook_in_another_language_keeps_its_input() {
    let repo = held();
    let awk = repo.sh("command -v awk").ok().stdout;
    let program = "BEGIN { ARGC = 1 } { print > \"../seen\" }";
    write_script(&repo, HOOK, &format!("#!{} -f\n{program}\n", awk.trim()));
    repo.crit("install hook");
    assert_gates(&repo);
    assert_eq!(repo.read("../seen"), pushed_line(&repo));
}

#[test]
fn a_linked_hook_keeps_its_name_and_neighbours_and_its_target_is_untouched() {
    let repo = held();
    write_script(&repo, "dispatch", "#!/bin/sh\nexec \"$0.d/first\"\n");
    write_script(&repo, ".git/hooks/pre-push.d/first", "#!/bin/sh\ncat >../seen\n");
    repo.commit("hooks");
    repo.sh("ln -s ../../dispatch .git/hooks/pre-push").ok();
    repo.crit("install hook");
    assert_gates(&repo);
    assert_eq!(repo.read("../seen"), pushed_line(&repo));
    assert_eq!(repo.git("status --porcelain"), "");
}

#[test]
fn a_hook_that_was_turned_off_stays_off() {
    let repo = held();
    repo.write(HOOK, "#!/bin/sh\nexit 1\n");
    repo.crit("install hook");
    assert_gates(&repo);
}

#[test]
fn our_own_hook_is_made_executable_again() {
    let repo = held();
    repo.crit("install hook");
    repo.sh(&format!("chmod -x {HOOK}")).ok();
    repo.crit("install hook");
    assert_gates(&repo);
}

#[test]
fn lines_added_later_survive_an_uninstall() {
    let repo = Sandbox::new();
    repo.crit("install hook");
    repo.write(HOOK, repo.read(HOOK) + "make test\n");
    repo.crit("uninstall hook");
    assert_eq!(repo.read(HOOK), "#!/bin/sh\nmake test\n");
}

#[test]
fn half_a_block_is_refused() {
    let repo = Sandbox::new();
    repo.crit("install hook");
    repo.replace(HOOK, "# <<< git crit <<<\n", "make test\n");
    let damaged = repo.read(HOOK);
    repo.try_crit("uninstall hook").fails_with("<<< git crit");
    assert_eq!(repo.read(HOOK), damaged);
}

#[test]
fn hooks_path_is_honoured_from_a_subfolder() {
    let repo = held();
    repo.git("config core.hooksPath 'my hooks'");
    repo.write("sub/file", "");
    repo.at("sub").crit("install hook");
    assert!(!repo.read("my hooks/pre-push").contains(BINARY.trim_end_matches("/git-crit")));
    assert_gates(&repo);
}

#[test]
fn a_linked_worktree_installs_for_all() {
    let repo = held();
    repo.git("worktree add -q ../other main");
    repo.at("../other").crit("install hook");
    assert_gates(&repo);
}

#[test]
fn a_tracked_or_global_hook_is_changed_only_on_request() {
    for setting in ["core.hooksPath tracked", "--global core.hooksPath ~/hooks"] {
        let repo = held();
        write_script(&repo, "tracked/pre-push", "#!/bin/sh\ntrue\n");
        repo.commit("hooks");
        repo.git(&format!("config {setting}"));
        let before = contents(&repo.home());
        let declined = repo.try_crit("install hook");
        assert!(declined.code == 1 && declined.stdout.contains("--shared"), "{declined:?}");
        assert_eq!(contents(&repo.home()), before);
        repo.crit("install hook --shared");
        assert_eq!(repo.try_crit("uninstall hook").code, 1);
        assert_gates(&repo);
        repo.crit("uninstall hook --shared");
        assert_eq!(repo.git("status --porcelain"), "");
    }
}

#[test]
fn hooks_that_are_turned_off_are_an_error() {
    let repo = Sandbox::new();
    repo.git("config core.hooksPath /dev/null");
    repo.try_crit("install hook").fails_with("hooks are turned off");
    repo.try_crit("install").fails_with("requires a subcommand");
    Sandbox::without_repo().try_crit("install hook").fails_with("not in a git repository");
}

#[test]
fn a_short_path_finds_the_program_or_says_so() {
    let repo = held();
    repo.crit("install hook");
    let links = "mkdir ../bin; for p in git cat sh; do ln -s \"$(command -v $p)\" ../bin; done";
    repo.sh(links).ok();
    let client = repo.env("PATH", repo.home().join("bin").to_str().unwrap());
    assert!(client.try_git("push origin work").text().contains("git crit resolve R1"));

    repo.replace(HOOK, BINARY.trim_end_matches("/git-crit"), "/moved");
    repo.replace(HOOK, ":/usr/local/bin:/opt/homebrew/bin", "");
    let refused = client.try_git("push origin work");
    assert!(
        refused.code != 0 && refused.stderr.contains("git-crit is not on the PATH"),
        "{refused:?}"
    );

    // Someone who has never used git crit has nothing to be held for.
    repo.git("update-ref -d refs/crit");
    client.git("push origin work");
}

#[test]
fn a_gate_of_the_persons_own_is_left_to_them() {
    for prepare in [
        "cp ours .git/hooks/pre-push; sed '/git crit [<>]/d' ours >.git/hooks/pre-push",
        "ln -s ../../ours .git/hooks/pre-push",
    ] {
        let repo = Sandbox::new();
        repo.crit("install hook");
        repo.sh(&format!("mv {HOOK} ours; {prepare}")).ok();
        let before = contents(&repo.dir);
        assert!(repo.crit("install hook").stderr.contains("already"));
        assert_eq!(repo.try_crit("uninstall hook").code, 1);
        assert_eq!(contents(&repo.dir), before);
    }
}

#[test]
fn huskys_own_folder_is_never_written() {
    let repo = Sandbox::new();
    repo.git("config core.hooksPath .husky/_");
    let advice = repo.try_crit("install hook");
    assert!(advice.code == 1 && advice.stdout.contains(".husky/pre-push"), "{advice:?}");
    repo.crit("install hook --shared");
    assert_eq!(repo.git("ls-files --others"), ".husky/pre-push");
}

#[test]
fn the_command_that_a_refusal_suggests_works_from_another_branch() {
    let repo = held();
    repo.crit("install hook");
    repo.git("switch -q main");
    assert_gates(&repo);
}
