//! What `gc` drops, and what it never does.

use serde_json::json;

use super::started;
use super::tampering::SHARD;
use crate::sandbox::Sandbox;

impl Sandbox {
    /// Opens a thread with a snapshot that no other has, and returns that snapshot. The speaker is
    /// an agent, so that it does not become the review point.
    fn open_with_own_snapshot(&self, target: &str) -> String {
        self.write("scratch.txt", fastrand::u64(..).to_string());
        self.agent().crit(&format!("comment {target} -m Look."));
        self.last_snapshot()
    }

    fn days_later(&self, days: i64) -> Self {
        let later = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(24 * days);
        self.env("GIT_CRIT_NOW", &later.to_string())
    }
}

#[test]
fn a_deleted_thread_goes_for_good_and_its_label_is_not_reused() {
    let repo = started();
    assert_eq!(repo.crit("gc").stdout, "Nothing to drop; the store keeps 0 snapshots.\n");
    let kept = repo.open_with_own_snapshot("a.txt:1");
    let dropped = repo.open_with_own_snapshot("a.txt:2");
    repo.crit("delete R2");
    let root = repo.stored_id("");
    assert!(repo.agent().crit("gc -n").stdout.starts_with("Would drop R2 (deleted): Look.\n"));
    repo.agent().try_crit("gc").fails_with("an agent cannot");
    repo.try_crit("gc R9").fails_with("no thread 'R9'");
    assert_eq!(repo.stored_id(""), root);

    assert_eq!(repo.json("gc")["dropped"], json!(["R2"]));
    assert!(repo.is_kept(&kept) && !repo.is_kept(&dropped));
    repo.try_crit("restore R2").fails_with("R2");
    repo.prune_everything();
    repo.sh("rm .git/crit/journal").ok();
    repo.crit("comment -m Next.");
    assert_eq!(repo.labels(""), "R1 R3");
    repo.expect_health();
}

#[test]
fn a_long_resolved_thread_loses_its_snapshots_and_keeps_its_change() {
    let repo = started();
    repo.open_with_own_snapshot("a.txt:3");
    repo.open_with_own_snapshot("");
    repo.replace("a.txt", "line 3\n", "fixed\n");
    repo.crit("resolve R1 R2");
    let changes = || (repo.crit("diff R1").stdout, repo.crit("diff R2").stdout);
    let before = changes();
    assert!(before.0.contains("+fixed") && before.1.contains("+fixed"));
    assert_eq!(repo.days_later(29).json("gc")["trimmed"], json!([]));
    assert_eq!(repo.days_later(31).json("gc")["trimmed"], json!(["R1"]));
    repo.prune_everything();
    assert_eq!(changes(), before);
    repo.try_crit("diff R1 --all").fails_with("has dropped the snapshots");
    for command in ["reopen R1", "show R1", "handle R1 -m Again.", "status"] {
        repo.crit(command);
    }
    repo.expect_health();
}

#[test]
fn a_change_made_across_a_rebase_is_the_same_after_gc() {
    let repo = started();
    repo.replace("a.txt", "line 4\n", "upstream\n");
    repo.sh("git commit -qam upstream; git switch -qc work HEAD~").ok();
    repo.open_with_own_snapshot("a.txt");
    repo.git("rebase -q main");
    repo.replace("a.txt", "line 15\n", "fixed\n");
    repo.crit("resolve R1");
    let change = repo.crit("diff R1").stdout;
    assert!(change.contains("+fixed") && !change.contains("+upstream"));
    assert_eq!(repo.json("gc --older-than 0")["trimmed"], json!(["R1"]));
    repo.prune_everything();
    assert_eq!(repo.crit("diff R1").stdout, change);
}

#[test]
fn an_unresolved_thread_stays_on_a_long_gone_branch_until_it_is_named() {
    let repo = started();
    repo.git("switch -qc work");
    let snapshot = repo.open_with_own_snapshot("a.txt:1");
    repo.crit("handle R1 -m Done.");
    repo.sh("git switch -q main; git branch -D work").ok();
    assert_eq!(repo.json("gc --older-than 0")["stranded"], json!(["R1"]));
    repo.prune_everything();
    repo.crit("diff R1 --all");
    assert_eq!(repo.json("gc R1 --older-than 0")["snapshots_left"], 0);
    assert!(!repo.is_kept(&snapshot) && !repo.stored_file("branches/index.json").contains("work"));
    repo.expect_health();
}

#[test]
fn a_gone_branch_ages_from_the_first_gc_and_its_child_keeps_what_it_inherited() {
    let repo = started();
    repo.git("switch -qc parent");
    repo.write("read.txt", "read\n");
    repo.crit("mark --all");
    repo.git("branch child");
    repo.write("later.txt", "later\n");
    repo.crit("mark --all");
    repo.agent().crit("request");
    repo.sh("git switch -q child; git branch -D parent").ok();
    assert_eq!(repo.json("gc")["branches"], json!([]));
    let collected = repo.days_later(31).json("gc");
    assert_eq!((&collected["branches"], &collected["snapshots"]), (&json!(["parent"]), &json!(1)));
    repo.prune_everything();
    assert_eq!(repo.crit("diff-since-review --name-only").stdout, "later.txt\n");
    repo.expect_health();
}

#[test]
fn a_branch_cut_just_before_gc_keeps_its_deleted_parents_marks() {
    let repo = started();
    repo.git("switch -qc parent");
    repo.write("read.txt", "read\n");
    repo.crit("mark --all");
    repo.sh("git switch -qc child; git branch -D parent").ok();
    repo.crit("gc --older-than 0");
    repo.crit("gc --older-than 0");
    assert_eq!(repo.json("status")["files"][0]["review"], "reviewed");
    repo.expect_health();
}

#[test]
fn whatever_is_named_by_something_unknown_is_kept() {
    let repo = started();
    let ids =
        ["1", "2", "3", "4", "5"].map(|it| repo.open_with_own_snapshot(&format!("a.txt:{it}")));
    repo.write("scratch.txt", "after");
    repo.crit("resolve --all");
    let field = format!(r#"{{"label":"R1","also":"{}","#, ids[0]);
    repo.put_in_store(SHARD, &repo.stored_file(SHARD).replacen(r#"{"label":"R1","#, &field, 1));
    repo.append_to_shard(&format!(
        r#"{{"label":"R60","event":{{"kind":{{"pin":"{}"}}}}}}"#,
        ids[1]
    ));
    repo.append_to_shard(&format!("torn{}", ids[2]));
    repo.put_in_store("future/pins", &ids[3]);
    repo.crit("gc --older-than 0");
    assert_eq!(ids.map(|id| repo.is_kept(&id)), [true, true, true, true, false]);
}

#[test]
fn many_snapshots_make_status_suggest_gc() {
    let repo = started();
    repo.crit("comment -m First.");
    assert!(!repo.crit("status").stderr.contains("git crit gc"));
    let script = r#"blob=$(git rev-parse HEAD:a.txt); i=0
        while [ $((i += 1)) -le 1500 ]; do printf '100644 blob %s\t%s\n\n' $blob $i; done |
            git mktree --batch | sed "s,\(..\)\(.*\),100644 $blob\tkept/\1/\2/INDEX," |
            awk '{ sub(/INDEX/, NR); print }' > ../entries
        export GIT_INDEX_FILE=../index; git read-tree refs/crit
        git update-index --index-info < ../entries; git update-ref refs/crit $(git write-tree)"#;
    repo.sh(script).ok();
    assert!(repo.crit("status").stderr.contains("git crit gc"));
    assert!(
        !repo
            .try_git("-c fetch.hideRefs=refs/crit/ crit status")
            .ok()
            .stderr
            .contains("git crit gc")
    );
    assert_eq!(repo.json("gc")["snapshots"], 1500);
    assert!(!repo.crit("status").stderr.contains("git crit gc"));
}
