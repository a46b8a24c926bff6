//! Upstream's edits drop out of what there is to read. The agent's never do.

use serde_json::json;

use super::feature;
use crate::sandbox::Sandbox;

fn with_work() -> Sandbox {
    let repo = feature();
    repo.set_line(5, "ours\n");
    repo.commit("work");
    repo
}

fn upstream(repo: &Sandbox, edit: impl FnOnce()) {
    repo.git("switch -q main");
    edit();
    repo.commit("upstream");
    repo.git("switch -q feature");
}

#[test]
fn an_agent_that_rebases_or_merges_halfway() {
    for (look, update) in [
        ("mark a.txt", "rebase -q main"),
        ("comment -m x", "rebase -q main"),
        ("mark --all", "merge -q -m m main"),
    ] {
        let repo = with_work();
        repo.crit(look);
        upstream(&repo, || {
            repo.set_line(20, "theirs\n");
            repo.write("other.txt", "theirs\n");
            repo.write("added.txt", "theirs\n");
        });
        repo.git(update);
        assert_eq!(repo.crit("diff-since-review").stdout, "", "{look}");
        assert_eq!(
            repo.files(),
            [if look.starts_with("mark") {
                "a.txt modified reviewed"
            } else {
                "a.txt modified unreviewed"
            }]
        );
        repo.set_line(25, "the agent's\n");
        assert_eq!(repo.changed_lines("diff-since-review"), "-line 25|+the agent's");
        assert_eq!(repo.json("status")["summary"]["unclaimed_hunks"], 1);
    }
}

#[test]
fn a_conflicts_resolution_is_never_hidden() {
    for resolution in ["ours and theirs", "ours"] {
        let repo = with_work();
        repo.crit("mark a.txt");
        upstream(&repo, || repo.set_line(5, "theirs\n"));
        repo.try_git("merge main");
        repo.git("checkout -q --ours a.txt");
        repo.replace("a.txt", "ours", resolution);
        repo.commit("merged");
        assert_eq!(repo.files(), ["a.txt modified stale"]);
        assert!(repo.crit("diff-since-review").stderr.contains("conflict"));
        assert_eq!(repo.json("diff-since-review")["conflicts"], json!(["a.txt"]));
        assert_eq!(
            repo.changed_lines("diff-since-review --mark"),
            if resolution == "ours" { "" } else { "-ours|+ours and theirs" }
        );
        assert_eq!(repo.files(), ["a.txt modified reviewed"]);
    }
}

#[test]
fn a_merge_that_drops_upstreams_edit_shows() {
    let repo = with_work();
    repo.crit("mark --all");
    upstream(&repo, || repo.set_line(20, "theirs\n"));
    repo.git("merge -q -s ours -m m main");
    assert_eq!(repo.changed_lines("diff-since-review"), "-theirs|+line 20");
}

#[test]
fn renames_on_either_side_are_carried() {
    let repo = with_work();
    repo.crit("mark --all");
    upstream(&repo, || drop(repo.git("mv a.txt theirs.txt")));
    repo.git("rebase -q main");
    assert_eq!(
        (repo.files(), repo.crit("diff-since-review").stdout),
        (vec!["theirs.txt modified reviewed".into()], "".into())
    );

    let repo = with_work();
    repo.git("mv a.txt ours.txt");
    repo.commit("rename");
    repo.crit("mark --all");
    upstream(&repo, || repo.set_line(20, "theirs\n"));
    repo.git("rebase -q main");
    assert_eq!(
        (repo.files(), repo.crit("diff-since-review").stdout),
        (vec!["ours.txt renamed reviewed".into()], "".into())
    );
}

#[test]
fn a_threads_change_leaves_out_upstreams_edits() {
    let repo = with_work();
    repo.crit("comment a.txt:5-12 -m x");
    repo.crit("comment a.txt:20 -m y");
    upstream(&repo, || {
        repo.set_line(1, "above\nline 1\n");
        repo.set_line(10, "theirs\n");
        repo.set_line(20, "theirs too\n");
    });
    repo.git("rebase -q main");
    repo.replace("a.txt", "ours", "fixed");
    repo.agent().crit("handle R1 R2 -m done");
    assert_eq!(repo.changed_lines("diff R1"), "-ours|+fixed");
    assert_eq!(repo.changed_lines("diff R1 --all"), "-ours|+fixed");
    assert_eq!(repo.thread("R1")["change"]["upstream"], "left_out");
    assert_eq!(repo.json("status")["summary"]["handled_without_change"], json!(["R2"]));
    assert_eq!(repo.crit("diff-since-review --unclaimed").stdout, "");

    repo.commit("fix");
    upstream(&repo, || repo.set_line(12, "theirs again\n"));
    repo.git("rebase -q main");
    assert_eq!(repo.thread("R1")["change"]["changed_again"], false);
    repo.crit("revert R1");
    assert!(
        ["ours\n", "theirs\n", "theirs again\n"]
            .iter()
            .all(|line| repo.read("a.txt").contains(line))
    );
}

#[test]
fn pushing_the_agents_commits_does_not_make_them_upstreams() {
    let repo = feature();
    repo.git("switch -q main");
    repo.add_remote();
    repo.crit("mark --all");
    repo.set_line(5, "never read\n");
    repo.commit("by the agent");
    repo.git("push -q");
    assert_eq!(repo.changed_lines("diff-since-review"), "-line 5|+never read");
}

#[test]
fn naming_a_later_base_hides_nothing() {
    let repo = with_work();
    repo.crit("mark --all");
    repo.set_line(9, "never read\n");
    repo.commit("by the agent");
    assert_eq!(repo.changed_lines("diff-since-review --base HEAD"), "-line 9|+never read");
}

#[test]
fn own_commits_stay_in_view_under_later_ones_of_upstream() {
    for on_a_branch in [false, true] {
        let repo = feature();
        repo.git("switch -q main");
        repo.add_remote();
        repo.crit("mark --all");
        repo.git(if on_a_branch { "switch -q -c topic" } else { "switch -q main" });
        repo.set_line(5, "never read\n");
        repo.commit("by the agent");
        repo.sh("git checkout -q -B main; git push -q; git clone -q ../origin.git ../theirs").ok();
        let theirs = repo.at("../theirs");
        theirs.set_line(20, "theirs\n");
        theirs.sh("git commit -qam theirs; git push -q").ok();
        repo.git("pull -q");
        assert_eq!(repo.changed_lines("diff-since-review"), "-line 5|+never read");
    }
}

#[test]
fn a_conflict_counts_only_for_the_threads_that_it_touches() {
    let repo = with_work();
    repo.crit("comment a.txt:5 -m x");
    repo.crit("comment a.txt:20 -m y");
    upstream(&repo, || {
        repo.set_line(5, "theirs\n");
        repo.set_line(20, "theirs too\n");
    });
    repo.git("rebase -q -X ours main");
    repo.agent().crit("handle R1 R2 -m done");
    assert_eq!(repo.thread("R1")["change"]["upstream"], "conflict");
    repo.try_crit("revert R1").fails_with("mixed with upstream's edits");
    repo.try_crit("revert R2").fails_with("no change to revert");
}

#[test]
fn a_mark_made_under_another_base_survives_a_rebase() {
    let repo = with_work();
    repo.set_line(9, "second\n");
    repo.commit("second");
    repo.crit("mark --all --base HEAD~");
    upstream(&repo, || repo.set_line(20, "theirs\n"));
    repo.git("rebase -q main");
    assert_eq!(repo.files(), ["a.txt modified reviewed"]);
}
