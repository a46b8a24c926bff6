//! A store that a fetch has replaced or pruned, and the spare copy that brings the comments back.

use super::{in_each_ref_format, started};
use crate::sandbox::{Sandbox, numbered};

/// Nothing takes the store for whole until it is repaired. Returns what the repair says.
#[track_caller]
fn expect_damage_and_repair(repo: &Sandbox, damage: &str) -> String {
    for command in ["list", "gate", "comment -m Lost?"] {
        repo.try_crit(command).fails_with(damage).fails_with("--repair");
    }
    let found = repo.try_crit("verify");
    assert!(found.code == 1 && found.stdout.contains(damage), "{}", found.text());
    let said = repo.crit("verify --repair").stdout;
    repo.expect_health();
    said
}

/// As in "R1 First. More.", for each thread that `list` gives.
fn conversations(repo: &Sandbox, options: &str) -> Vec<String> {
    let listing = repo.json(&format!("list {options}"));
    let brief = |thread: &serde_json::Value| {
        let bodies = thread["comments"].as_array().unwrap().iter().map(|it| &it["body"]);
        let words = [&thread["label"]].into_iter().chain(bodies).map(|it| it.as_str().unwrap());
        words.collect::<Vec<_>>().join(" ")
    };
    listing["threads"].as_array().unwrap().iter().map(brief).collect()
}

fn lose_the_store(repo: &Sandbox) {
    repo.git("update-ref -d refs/crit");
    repo.prune_everything();
}

#[test]
fn a_fetch_in_a_mirror_clone_costs_no_comment_on_either_side() {
    let origin = started();
    origin.crit("comment a.txt:1 -m Shared.");
    origin
        .sh("git clone -q --mirror . ../m.git; git -C ../m.git worktree add -q -b work ../work")
        .ok();
    let repo = origin.at("../work");
    repo.crit("comment a.txt:2 -m Mine.");
    repo.crit("reply R1 -m Here.");
    origin.crit("comment a.txt:3 -m Theirs.");
    origin.crit("reply R1 -m There.");
    repo.git("fetch -q");
    let said = expect_damage_and_repair(&repo, "lacks what this clone wrote");
    assert!(said.contains("the other store's R2 is R3 here"), "{said}");
    assert_eq!(
        conversations(&repo, "--all-branches"),
        ["R1 Shared. Here. There.", "R2 Mine.", "R3 Theirs."]
    );

    repo.git("fetch -q");
    expect_damage_and_repair(&repo, "lacks what this clone wrote");
    assert_eq!(repo.labels("--all-branches"), "R1 R2 R3");
}

#[test]
fn a_verdict_is_not_lost_to_a_fetch_either() {
    let repo = started();
    repo.crit("request");
    repo.git("bundle create -q ../review.bundle refs/crit");
    repo.crit("submit -m 'Looks right.'");
    repo.git("fetch -q ../review.bundle +refs/crit:refs/crit");
    expect_damage_and_repair(&repo, "lacks what this clone wrote");
    assert!(repo.crit("--json rounds").stdout.contains("Looks right."));
}

#[test]
fn another_clones_store_joins_this_one_and_brings_none_of_its_marks() {
    in_each_ref_format(|repo| {
        repo.git("clone -q . ../other");
        let other = repo.at("../other");
        for (clone, words) in [(&repo, "Mine."), (&other, "Theirs.")] {
            clone.write("new.txt", "new\n");
            clone.crit(&format!("comment a.txt:1 -m {words}"));
        }
        repo.crit("request -m 'My round'");
        other.crit("mark --all");
        other.crit("comment -m Dropped.");
        other.crit("gc R2");
        other.git("switch -qc side");
        other.crit("comment -m Aside.");
        repo.crit("comment -m Second.");
        repo.git("branch side");
        repo.git("fetch -q ../other +refs/crit:refs/crit");
        expect_damage_and_repair(&repo, "lacks what this clone wrote");
        assert_eq!(conversations(&repo, ""), ["R1 Mine.", "R2 Second.", "R4 Theirs."]);
        assert!(conversations(&repo, "--branch side").contains(&"R3 Aside.".to_owned()));
        assert!(repo.crit("rounds").stdout.contains("My round"));
        assert_ne!(repo.json("status")["files"][0]["review"], "reviewed");
        assert_eq!(repo.json("comment -m Next.")["threads"][0]["label"], "R6");
    });
}

#[test]
fn comments_outlast_a_pruned_ref_and_git_gc_and_work_without_their_snapshots() {
    in_each_ref_format(|repo| {
        repo.add_remote();
        repo.crit("install hook");
        repo.git("switch -qc work");
        let long = format!("{}\n", "long ".repeat(300));
        repo.write("new.txt", numbered(5));
        repo.write("long.txt", format!("{}{long}", numbered(999)));
        repo.crit("comment new.txt:2 -m Open.");
        repo.crit("comment new.txt:4 -m Handled.");
        repo.crit("comment long.txt:1000 --suggest short -m Long.");
        repo.crit("comment -m Whole.");
        repo.crit("comment a.txt:1 -m 'Its file is committed, and its fix will be elsewhere.'");
        repo.crit("mark --all");
        repo.crit("request --range main..work");
        repo.replace("new.txt", "line 4", "fixed");
        repo.agent().crit("handle R2 -m Done.");
        repo.git("branch -m renamed");
        repo.replace("new.txt", "line 5", "later");
        repo.replace("long.txt", "line 5", "later");
        repo.git("fetch -q --prune origin +refs/cri*:refs/cri*");
        repo.sh("find .git/objects -type f -exec touch -t 202001010000 {} +; git gc -q").ok();
        expect_damage_and_repair(&repo, "has vanished");

        assert_eq!(repo.labels(""), "R1 R2 R3 R4 R5");
        assert_eq!(repo.thread("R1")["start_line"], 2);
        assert_eq!(repo.thread("R2")["change"]["outcome"], "unknown");
        let shown = repo.crit("show R1 R2").text();
        assert!(!shown.contains("Binary") && !shown.contains("changed again"), "{shown}");
        assert_eq!(repo.thread("R3")["anchor_text"], long);
        repo.commit("work");
        assert!(repo.try_git("push origin renamed").text().contains("Open."));
        for command in ["status", "diff", "diff-since-review", "prompt", "export", "log", "rounds"]
        {
            repo.crit(command);
        }
        repo.replace("new.txt", "line 2", "mended");
        let said = repo.agent().crit("handle R1 R4 R5 -m Done.").stdout;
        assert_eq!(said.matches("handled, change unknown").count(), 3, "{said}");
        for label in ["R1", "R4", "R5"] {
            assert_eq!(repo.thread(label)["change"]["outcome"], "unknown", "{label}");
        }
        assert_eq!(repo.try_crit("revert R1").code, 2);
        repo.crit("apply R3");
        assert!(repo.read("long.txt").ends_with("line 999\nshort\n"));
        repo.crit("resolve --all");
        repo.commit("more");
        repo.git("push -q origin renamed");
        repo.expect_health();
    });
}

#[test]
fn an_approval_that_lost_its_snapshot_holds_the_push_until_the_change_is_read_again() {
    let repo = started();
    repo.add_remote();
    repo.crit("install hook");
    repo.git("switch -qc work");
    repo.write("new.txt", "approved\n");
    repo.crit("submit");
    repo.write("new.txt", "never shown\n");
    repo.commit("work");
    lose_the_store(&repo);
    expect_damage_and_repair(&repo, "has vanished");
    repo.crit("status");
    let refused = repo.try_git("push origin work");
    assert!(refused.code != 0 && refused.text().contains("new.txt"), "{}", refused.text());
    repo.crit("mark new.txt");
    repo.git("push -q origin work");
    repo.write("later.txt", "later work\n");
    repo.commit("later");
    repo.crit("submit");
    repo.git("push -q origin work");
}

#[test]
fn a_pruned_snapshot_comes_back_from_a_working_tree_that_has_not_changed() {
    let repo = started();
    repo.write("new.txt", "before\n");
    repo.crit("comment new.txt:1 -m First.");
    lose_the_store(&repo);
    expect_damage_and_repair(&repo, "has vanished");
    repo.write("new.txt", "after\n");
    assert!(repo.crit("diff R1 --all").stdout.contains("-before\n+after\n"));
}

#[test]
fn a_spare_copy_that_is_deleted_or_torn_is_made_whole_by_the_next_write() {
    for harm in ["rm -r .git/crit/events.jsonl", "printf '{\"lab' >> .git/crit/events.jsonl"] {
        let repo = started();
        repo.crit("comment -m First.");
        repo.sh(harm).ok();
        repo.crit("comment -m Second.");
        lose_the_store(&repo);
        expect_damage_and_repair(&repo, "has vanished");
        assert_eq!(conversations(&repo, ""), ["R1 First.", "R2 Second."]);
    }
}

#[test]
fn what_was_dropped_or_discarded_is_not_in_the_spare_copy() {
    let repo = started();
    let is_on_disk = |text: &str| repo.sh(&format!("grep -rq {text} .git/crit")).code == 0;
    repo.write("long.txt", "Quoted".repeat(300));
    repo.crit("comment long.txt:1 -m Dropped.");
    repo.crit("comment -m Kept.");
    assert!(is_on_disk("Dropped") && is_on_disk("Quoted"));
    repo.crit("gc R1");
    assert!(!is_on_disk("Dropped") && !is_on_disk("Quoted"));
    lose_the_store(&repo);
    assert!(!expect_damage_and_repair(&repo, "has vanished").contains("lost:"));
    assert_eq!(conversations(&repo, "--all"), ["R2 Kept."]);
    lose_the_store(&repo);
    repo.crit("verify --start-over");
    assert!(!is_on_disk("Kept"));
}

/// The commands of the first `sh` block under "Back up and restore" in docs/upkeep.md.
fn documented_backup_commands() -> Vec<&'static str> {
    let section = include_str!("../../../docs/upkeep.md").split("## Back up").nth(1).unwrap();
    section.split("```sh\n").nth(1).unwrap().lines().take_while(|line| *line != "```").collect()
}

#[test]
fn the_documented_commands_back_up_and_restore_here_and_in_a_fresh_clone() {
    let [back_up, restore @ ..] = &documented_backup_commands()[..] else { panic!("no commands") };
    in_each_ref_format(|repo| {
        repo.git("switch -qc work");
        repo.write("draft.txt", "untracked\n");
        repo.crit("comment draft.txt:1 -m 'First: s3cret.'");
        repo.sh(back_up).ok();
        repo.sh("git clone -q --no-local . ../clone; cp review.bundle ../clone").ok();
        repo.crit("comment -m 'After the backup.'");
        repo.crit("gc --purge s3cret");
        let here = ["R1 First: ***REMOVED***.", "R2 After the backup."];
        for (repo, threads) in [(&repo, &here[..]), (&repo.at("../clone"), &["R1 First: s3cret."])]
        {
            repo.sh(&restore.join("\n")).ok();
            assert_eq!(conversations(repo, ""), threads);
            repo.crit("diff R1 --all");
            repo.crit("comment -m Next.");
            repo.expect_health();
        }
    });
}

#[test]
fn starting_over_lets_a_backup_replace_the_review() {
    let repo = started();
    repo.crit("comment -m First.");
    repo.git("bundle create -q ../review.bundle refs/crit");
    repo.crit("comment -m Unwanted.");
    let restore = "git fetch -q ../review.bundle +refs/crit:refs/crit";
    repo.sh(&format!("{restore}; git crit verify --start-over; {restore}")).ok();
    repo.crit("comment -m Next.");
    assert_eq!(conversations(&repo, ""), ["R1 First.", "R3 Next."]);
}
