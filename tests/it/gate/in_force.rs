use super::gated;
use crate::review::feature;

#[test]
fn status_says_when_git_no_longer_runs_the_hook() {
    for displace in ["git config core.hooksPath ~/hooks", "chmod -x .git/hooks/pre-push"] {
        let repo = gated();
        assert!(repo.json("status")["gate_off"].is_null());
        repo.sh(displace).ok();
        assert_eq!(repo.json("status")["gate_off"], "displaced");
        assert!(repo.crit("status").stderr.contains("The gate is off"));
        repo.crit("install hook");
        assert!(!repo.crit("status").stderr.contains("gate"));
    }
}

#[test]
fn a_missing_hook_is_mentioned_once_it_would_hold_a_push() {
    let repo = feature();
    repo.add_remote();
    assert!(!repo.crit("status").stderr.contains("gate"));
    repo.crit("comment -m x");
    assert!(repo.crit("status").stderr.contains("`git crit install hook` turns it on"));
}

#[test]
fn jj_runs_no_hooks() {
    let repo = gated();
    repo.write(".jj/.gitignore", "/*\n");
    for command in ["status", "install hook"] {
        assert!(repo.crit(command).text().contains("git crit gate && jj git push"));
    }
}
