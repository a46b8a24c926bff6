//! Git's own settings and variables, with git as the oracle.

use super::*;

/// The name that signs a comment must be the one that git finds, and not the sandbox's own.
#[track_caller]
fn assert_name_is_gits(repo: &Sandbox, git: &str) {
    let gits = repo.sh(&format!("{git} config user.name")).ok().stdout;
    let opened = repo.sh(&format!("{git} crit --json comment -m x")).ok().json();
    assert_eq!(gits, "included\n");
    assert_eq!(opened["threads"][0]["comments"][0]["author"]["name"], "included");
}

fn with_file_to_include(init: &str) -> Sandbox {
    let repo = Sandbox::without_repo();
    repo.git(&format!("init -q {init}"));
    repo.commit("start");
    repo.write("../more", "[user]\nname = included\n");
    repo
}

#[test]
fn a_file_is_included_from_the_command_line() {
    assert_name_is_gits(&with_file_to_include(""), "git -c include.path=~/more");
}

#[test]
fn conditions_are_judged_as_git_judges_them() {
    for (init, condition, git) in [
        ("--ref-format=reftable", "onbranch:main", "git"),
        ("", "gitdir:~/link/", "ln -sfn repo ../link; cd ../link; git"),
        ("", "hasconfig:remote.*.url:https://a.example/**", "git"),
    ] {
        if !init.is_empty() && Sandbox::without_repo().try_git(&format!("init {init}")).code != 0 {
            continue;
        }
        let repo = with_file_to_include(init);
        repo.git("remote add origin https://a.example/b");
        repo.git(&format!("config --global 'includeIf.{condition}.path' more"));
        assert_name_is_gits(&repo, git);
    }
}

#[test]
fn a_git_that_is_installed_elsewhere_has_its_own_system_file() {
    let repo = with_file_to_include("");
    repo.git("config --global --unset user.name");
    repo.write("../prefix/etc/gitconfig", "[user]\nname = included\n");
    let real = repo.sh("command -v git").ok().stdout;
    let script = "#!/bin/sh\nexport GIT_CONFIG_SYSTEM=~/prefix/etc/gitconfig";
    repo.write("../prefix/bin/git", format!("{script}\nexec {} \"$@\"\n", real.trim()));
    chmod(&repo, "../prefix/bin/git", 0o755);
    let opened = repo
        .sh("unset GIT_CONFIG_NOSYSTEM; PATH=~/prefix/bin:$PATH git-crit --json comment -m x")
        .ok()
        .json();
    assert_eq!(opened["threads"][0]["comments"][0]["author"]["name"], "included");
}

#[test]
fn another_users_repository_is_opened_when_git_would_open_it() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    // Only root can give a folder away.
    if repo.sh("chown -R 65534 .").code == 0 {
        repo.try_git("crit status").fails_with("dubious ownership");
        repo.try_git("-c a.b=c crit status").fails_with("dubious ownership");
    }
    repo.git("-c safe.directory='*' crit comment a.txt:1 -m x");
    assert!(
        repo.git(&format!("-c safe.directory={} crit list", repo.dir.display())).contains("R1")
    );
}

#[test]
fn settings_from_git_reach_every_worktree_of_a_bare_clone() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.sh("git clone -q --bare . ../bare; cd ../bare; git worktree add -q ../one; git worktree add -q ../two
        git config branch.a=b.remote origin; echo edit >../two/a.txt").ok();
    let patch = repo.at("../one").git("-c a.b crit diff --branch two");
    assert!(patch.ends_with("+edit"), "{patch}");
}

#[test]
fn a_commit_hook_sees_what_will_be_committed() {
    let repo = Sandbox::with(&[("a.txt", "one\n"), ("sub/b.txt", "one\n")]);
    let hook = "#!/bin/sh\ncd sub\ngit crit diff --staged --name-only >~/ours\ngit diff --staged --name-only >~/gits\n";
    repo.write(".git/hooks/pre-commit", hook);
    chmod(&repo, ".git/hooks/pre-commit", 0o755);
    for commit in ["git commit -qam x", "git commit -qm x a.txt", "git add a.txt; git commit -qm x"]
    {
        repo.sh(&format!("echo more | tee -a a.txt >>sub/b.txt; {commit}")).ok();
        assert!(repo.read("../gits").starts_with("a.txt\n"));
        assert_eq!(repo.read("../ours"), repo.read("../gits"), "{commit}");
    }
}

#[test]
fn the_pathspec_options_break_nothing_and_icase_is_followed() {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.sh("git switch -qc work; echo two >a.txt; git crit mark a.txt; git commit -qam two; git branch -f main
        echo three >a.txt; git diff >../patch").ok();
    for option in ["glob", "noglob", "icase", "literal"] {
        repo.git(&format!("--{option}-pathspecs crit status"));
        repo.git(&format!("--{option}-pathspecs crit diff --patch ../patch"));
    }
    assert_eq!(repo.git("--icase-pathspecs crit diff --name-only A.TXT"), "a.txt");
}
