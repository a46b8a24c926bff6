//! Git config, the team's file and the environment.

use super::*;

/// On a branch whose base is `main` unless something names `release`.
fn stacked() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", "one\n")]);
    repo.sh("git switch -qc work; git commit -q --allow-empty -m release; git branch release").ok();
    repo
}

#[test]
fn the_teams_file_is_read_however_it_was_saved() {
    let repo = stacked();
    for (name, bytes) in inputs::savings("# Équipe\nbase = \"release\"\ngenerated = [\"*.lock\"]\n")
    {
        repo.write(".git-crit.toml", bytes);
        repo.crit("mark .git-crit.toml");
        assert!(repo.crit("status").stdout.contains("since release"), "{name}");
    }
}

#[test]
fn git_config_overrides_the_teams_file() {
    let repo = stacked();
    repo.write(".git-crit.toml", "base = 'release'\ngate = 'open'\n");
    repo.crit("mark .git-crit.toml");
    repo.crit("comment -m x");
    repo.crit("handle R1 -m x");
    repo.crit("gate");
    assert_eq!(repo.try_git("-c crit.gate=unresolved crit gate").code, 1);
    repo.git("config crit.base main");
    assert!(repo.crit("status").stdout.contains("since main"));
}

#[test]
fn a_mistake_in_a_setting_is_named() {
    let repo = stacked();
    for (content, cause) in [
        ("bsae = 'main'", "bsae"),
        ("gate = 'shut'", "shut"),
        ("\nbase = main", "line 2"),
        ("agentsMayResolve = true", "agentsMayResolve"),
    ] {
        repo.write(".git-crit.toml", content);
        repo.try_crit("mark .git-crit.toml").fails_with(cause);
        repo.try_crit("status").fails_with(cause);
    }
    repo.write(".git-crit.toml", "");
    for key in [
        "crit.gate",
        "crit.maxFileSize",
        "crit.maxUntrackedFiles",
        "crit.maxUntrackedSize",
        "crit.agentsMayResolve",
    ] {
        repo.try_git(&format!("-c {key}=plenty crit status"))
            .fails_with(&format!("{key} is 'plenty'"));
    }
}

#[test]
fn a_conflict_in_the_teams_file_does_not_stop_the_review() {
    let repo = stacked();
    repo.sh("git switch -q main; git merge -q release; echo \"base = 'main'\" >.git-crit.toml; git add -A; git commit -qm theirs
        git switch -q work; echo \"base = 'release'\" >.git-crit.toml; git add -A; git commit -qm ours
        ! git merge -q main").ok();
    repo.crit("comment .git-crit.toml:1 -m 'Keep ours.'");
    repo.crit("mark --all");
    assert!(repo.crit("status").stdout.contains("since main"));
}

#[test]
fn settings_on_gits_command_line_are_followed() {
    let repo = stacked();
    let opened = repo.try_git("-c \"user.name=Ana O'Neil = boss!\" -c 'url.https://a.example/b c.insteadOf=x' crit --json comment -m x").ok().json();
    assert_eq!(opened["threads"][0]["comments"][0]["author"]["name"], "Ana O'Neil = boss!");
    assert_eq!(repo.agent().try_git("-c crit.agentsMayResolve= crit resolve R1").code, 2);
    repo.agent().git("-c crit.agentsMayResolve -c a.b=c crit resolve R1");
}
