use super::{assert_held, gated};

const SQUASH: &str = "git switch -q main; git merge -q --squash feature; git commit -qm s";

#[test]
fn an_open_thread_follows_its_work() {
    let edit = "sed -i s/risky/edited/ work.txt";
    let rewrite = "echo rewritten >work.txt";
    let rename = "git mv work.txt moved.txt";
    let copy = "git switch -q -c clean main; git checkout -q feature .";
    for (steps, push) in [
        (format!("{edit}; git commit -qam e; {SQUASH}"), "main"),
        (format!("{rewrite}; git commit -qam e; {SQUASH}; git branch -D feature"), "main"),
        (format!("{rename}; git commit -qm mv; {SQUASH}"), "main"),
        (
            format!(
                "{rename}; echo more >>moved.txt; git commit -qam mv; {SQUASH}; git branch -D feature"
            ),
            "main",
        ),
        (format!("{SQUASH}; {edit}; git commit -qam e"), "main"),
        (format!("{SQUASH}; {rename}; git commit -qm mv"), "main"),
        (
            format!("git switch -q --detach; {rewrite}; git commit -qa --amend -m e"),
            "HEAD:refs/heads/feature",
        ),
        (format!("{copy}; {rewrite}; git commit -qam e"), "clean:feature"),
        (format!("{copy}; {edit}; git commit -qam e"), "clean"),
    ] {
        let repo = gated();
        repo.crit("comment work.txt:2 -m x");
        repo.sh(&steps).ok();
        assert!(assert_held(&repo, push).contains("on feature"), "{steps}");
        repo.crit("resolve R1");
        let ran = repo.try_git(&format!("push origin {push}"));
        assert!(ran.code == 0 || ran.text().contains("its fix"), "{steps}: {}", ran.text());
    }
}

#[test]
fn the_branch_that_tracks_the_destination_counts() {
    let repo = gated();
    repo.sh("git push -qu origin feature:topic; git crit comment work.txt:2 -m x").ok();
    repo.sh("git switch -q -c clean main; echo z >z.txt; git add -A; git commit -qm z").ok();
    assert_held(&repo, "+clean:topic");
    repo.git("push -q origin clean");
}

#[test]
fn similar_work_on_another_branch_passes() {
    let repo = gated();
    repo.write("new.py", "# Copyright\n# Licence\nimport os\ndef ours():\n    return 1\n");
    repo.set_line(5, "ours\n");
    repo.commit("ours");
    repo.write("side.txt", "picked\n");
    repo.commit("side");
    repo.sh("git crit comment new.py:5 -m x; git crit comment a.txt:5 -m x; git switch -q -c sibling main").ok();
    repo.write("their.py", "# Copyright\n# Licence\nimport os\ndef theirs():\n    return 2\n");
    repo.set_line(5, "theirs\n");
    repo.commit("theirs");
    repo.sh("git cherry-pick feature; git push -q origin sibling").ok();
}

#[test]
fn a_rejected_hunk_is_held_through_a_merge() {
    let repo = gated();
    repo.sh("git crit reject work.txt:2; git worktree add -q ../main main").ok();
    repo.at("../main").git("merge -q feature");
    assert!(assert_held(&repo.at("../main"), "main").contains("what it rejected is committed"));
}
