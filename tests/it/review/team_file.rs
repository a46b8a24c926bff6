use super::feature;
use crate::sandbox::Sandbox;

const OPEN: &str = "echo 'gate = \"open\"' >.git-crit.toml";

/// With a handled thread, which passes only under `gate = "open"`.
fn handled() -> Sandbox {
    let repo = feature();
    repo.add_remote();
    repo.sh("git crit comment --question -m x; git crit handle R1 --agent claude -m answer").ok();
    repo
}

fn is_open(repo: &Sandbox) -> bool {
    repo.try_crit("gate").code == 0
}

#[test]
fn the_change_does_not_set_its_own_rules() {
    for steps in [
        OPEN.to_owned(),
        format!("{OPEN}; echo .git-crit.toml >.git/info/exclude"),
        format!("{OPEN}; git add -A; git commit -qm x"),
        format!(
            "git switch -q main; {OPEN}; git add -A; git commit -qm x; git rebase -q main feature"
        ),
        "echo 'base = \"feature\"' >.git-crit.toml".to_owned(),
        "echo 'not toml' >.git-crit.toml".to_owned(),
    ] {
        let repo = handled();
        repo.sh(&steps).ok();
        assert!(!is_open(&repo), "{steps}");
        assert_eq!(repo.json("status")["base_name"], "origin/main");
        assert!(repo.crit("status").stderr.contains(".git-crit.toml is passed over"), "{steps}");
    }
}

#[test]
fn it_counts_as_it_was_marked() {
    let repo = handled();
    repo.sh(&format!("{OPEN}; git crit mark .git-crit.toml")).ok();
    assert!(is_open(&repo) && repo.json("status")["passes_over_team_file"] == false);
    repo.write(".git-crit.toml", "gate = \"unresolved\"\n");
    assert!(is_open(&repo) && repo.json("status")["passes_over_team_file"] == true);
}

#[test]
fn it_counts_as_the_default_branch_has_it() {
    let repo = handled();
    repo.sh(&format!("git switch -q main; {OPEN}; git add -A; git commit -qm x; git push -q; git switch -q feature")).ok();
    assert!(is_open(&repo) && repo.json("status")["passes_over_team_file"] == false);
}

#[test]
fn a_version_that_cannot_be_used_can_be_corrected() {
    let repo = feature();
    repo.sh("echo 'bsae = 1' >.git-crit.toml; git crit mark .git-crit.toml || true").ok();
    repo.try_crit("status").fails_with("cannot use .git-crit.toml");
    repo.sh(&format!("{OPEN}; git crit mark .git-crit.toml; git crit status")).ok();
}
