//! Lines and files that this version cannot read, or does not know.

use super::started;
use super::tampering::SHARD;

const UNKNOWN: &str =
    r#"{"label":"R1","event":{"id":"00000000000000aa", "kind":{"react":{"emoji":"+1"}}}}"#;
const TORN: &str = r#"{"label":"R1","event":{"id":"#;

#[test]
fn a_newer_format_is_refused_untouched() {
    let repo = started();
    repo.crit("comment -m First.");
    repo.put_in_store("format", "3\n");
    let root = repo.stored_id("");
    let upkeep = ["gc", "verify", "verify --repair", "verify --start-over"];
    for command in ["list", "comment -m More.", "gate"].into_iter().chain(upkeep) {
        repo.try_crit(command).fails_with("format 3").fails_with("upgrade");
    }
    assert_eq!(repo.stored_id(""), root);
}

#[test]
fn an_event_of_an_unknown_kind_is_kept_byte_for_byte_and_is_no_damage() {
    let repo = started();
    repo.crit("comment -m First.");
    repo.crit("comment -m Second.");
    repo.append_to_shard(UNKNOWN);
    // The unknown event may be the later version's way to restore R1.
    for command in ["delete R1 R2", "gc --older-than 0", "verify", "gate", "restore R1"] {
        repo.crit(command);
    }
    assert_eq!(repo.labels(""), "R1");
    assert!(repo.stored_file(SHARD).lines().any(|line| line == UNKNOWN));
}

#[test]
fn an_unreadable_line_hides_nothing_outlives_writes_and_closes_the_gate() {
    let repo = started();
    repo.add_remote();
    repo.crit("install hook");
    repo.crit("comment -m First.");
    repo.append_to_shard(TORN);
    repo.crit("comment -m Second.");
    assert_eq!(repo.labels(""), "R1 R2");
    assert!(repo.crit("list").stderr.contains("git crit verify"));
    for command in ["resolve R1", "delete R2", "gc --older-than 0"] {
        repo.crit(command);
    }
    assert!(repo.stored_file(SHARD).lines().any(|line| line == TORN));
    repo.commit("work");
    assert!(repo.try_git("push").stderr.contains("cannot be read"));
    assert_ne!(repo.git("rev-parse HEAD"), repo.git("rev-parse origin/main"));

    let found = repo.try_crit("--json verify");
    assert_eq!(found.code, 1);
    assert_eq!(found.json()["damage"][0]["message"], format!("line 2 of {SHARD} cannot be read"));
    assert_eq!(repo.agent().try_crit("verify --repair").code, 1);
    assert_eq!(repo.json("verify --repair")["set_aside"], 1);
    assert_eq!(repo.stored_file("set-aside.txt"), format!("{TORN}\n"));
    assert_eq!(repo.labels("--all"), "R1");
    repo.git("push -q");
}

#[test]
fn a_garbled_line_comes_back_from_an_earlier_state() {
    let repo = started();
    repo.crit("comment -m First.");
    repo.crit("reply R1 -m More.");
    repo.put_in_store(SHARD, &repo.stored_file(SHARD).replacen("\"body\"", "body", 1));
    repo.crit("comment -m Second.");
    assert_eq!(repo.labels(""), "R2");
    repo.try_crit("gate").fails_with("cannot be read");
    repo.crit("verify --repair");
    assert_eq!(repo.labels(""), "R1 R2");
    assert_eq!(repo.thread("R1")["comments"][1]["body"], "More.");
}

#[test]
fn a_garbled_file_is_named_and_comes_back() {
    for (path, content) in [("branches/index.json", "{"), ("next-label", "1\n"), ("format", "one")]
    {
        let repo = started();
        repo.crit("comment -m First.");
        repo.put_in_store(path, content);
        let found = repo.try_crit("verify");
        assert!(found.code == 1 && found.stdout.contains(path), "{}", found.text());
        repo.crit("verify --repair");
        repo.crit("comment -m Second.");
        assert_eq!(repo.labels(""), "R1 R2");
    }
}
