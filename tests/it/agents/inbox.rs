//! Several agents, in several worktrees and on one branch.

use serde_json::json;

use super::{each, edited};

#[test]
fn the_inbox_has_each_branch_that_waits_and_a_submit_elsewhere_is_refused() {
    let repo = edited();
    repo.commit("ten");
    let [asking, handled] = ["asking", "handled"].map(|name| {
        let folder = repo.home().join(name);
        repo.git(&format!("worktree add -q -b {name} {}", folder.display()));
        let worktree = repo.at(folder);
        worktree.replace("a.txt", "line 1\n", "one\n");
        worktree
    });
    assert_eq!(repo.json("inbox")["items"], json!([]));
    asking.agent().crit("request -m Ledger");
    handled.crit("comment a.txt:1 -m No.");
    handled.crit("comment a.txt:2 --question -m Why?");
    handled.crit("comment a.txt:3 -m Open.");
    handled.agent().crit("handle R1 R2 -m Done.");

    let items = repo.json("inbox")["items"].clone();
    assert_eq!(each(&items, "branch"), "asking handled");
    assert_eq!(items[0]["rounds"][0]["title"], "Ledger");
    assert_eq!([&items[1]["handled"], &items[1]["answered"]], [&json!(["R1"]), &json!(["R2"])]);
    assert!(repo.crit("status").stderr.contains("on asking, handled; see `git crit inbox`"));
    repo.try_crit("submit").fails_with("an agent waits on asking");
    repo.crit("submit --branch asking");
    assert_eq!(each(&repo.json("inbox")["items"], "branch"), "handled");
}

#[test]
fn two_agents_on_one_branch_keep_their_own_titles_and_verdicts() {
    let repo = edited();
    let [ann, ben] = ["ann", "ben"].map(|name| repo.env("GIT_CRIT_AGENT", name));
    ann.crit("request -m Parser");
    ben.crit("request -m Ledger");
    repo.crit("submit --round 1");
    assert_eq!(ann.json("wait")["verdict"], "approved");
    assert_eq!(ben.try_crit("wait --timeout 0 --json").json()["timed_out"], true);

    repo.crit("comment a.txt:10 -m No.");
    repo.crit("submit --round 2");
    ben.crit("request -m Again");
    let rounds = repo.json("rounds")["rounds"].clone();
    assert_eq!(each(&rounds, "title"), "Parser Again");
    assert_eq!(each(&rounds[1]["history"], "title"), "Ledger Again");
    assert_eq!(each(&rounds[1]["history"], "verdict"), "changes_requested null");
    let events = repo.json("log")["events"].clone();
    assert_eq!(each(&events, "text"), "Parser Ledger null No. null Again");
    assert_eq!(each(&events, "request"), "1 1 1 null 1 2");
}
