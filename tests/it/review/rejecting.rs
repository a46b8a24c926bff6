use serde_json::json;

use super::feature;
use crate::sandbox::{Sandbox, numbered};

#[test]
fn a_rejected_hunk_goes_the_agent_is_told_and_one_command_undoes_it() {
    let repo = feature();
    repo.set_line(3, "three\n");
    repo.set_line(20, "twenty\n");
    let written = repo.read("a.txt");
    repo.crit("mark a.txt");
    repo.crit("comment other.txt --note -m 'This sets the review point.'");
    assert_eq!(repo.changed_lines("reject a.txt:20 --dry-run"), "-twenty|+line 20");
    repo.agent().try_crit("reject a.txt:20").fails_with("reject a hunk");
    repo.try_crit("reject a.txt:20 a.txt:9").fails_with("no hunk at a.txt:9");
    repo.try_crit("reject a.txt").fails_with("a.txt:12-14");
    assert_eq!(repo.read("a.txt"), written);

    repo.crit("reject a.txt:20 -m 'Not needed.'");
    assert_eq!(repo.read("a.txt"), numbered(30).replace("line 3\n", "three\n"));
    assert_eq!(repo.files(), ["a.txt modified reviewed"]);
    repo.crit("unmark --all");
    assert_eq!(repo.changed_lines("diff-since-review"), "");
    repo.crit("submit");
    for told in ["wait", "prompt"].map(|command| repo.agent().crit(command).stdout) {
        let words = ["Not needed.", "Do not bring it back", "+twenty"];
        assert!(words.iter().all(|it| told.contains(it)), "{told}");
    }
    assert_eq!(repo.json("wait")["verdict"], "approved");
    for format in ["github", "sarif"] {
        assert!(!repo.crit(&format!("export --format {format}")).stdout.contains("twenty"));
    }
    repo.sh("git crit gc && git gc -q --prune=now && git crit verify").ok();
    repo.crit("reject --undo R2");
    assert_eq!((repo.read("a.txt"), repo.labels("")), (written, "R1".into()));
    repo.try_crit("reject --undo R1").fails_with("R1 is not a rejection");
}

#[test]
fn a_rejected_hunk_is_noticed_in_a_commit_and_when_it_comes_back() {
    let (repo, line) = (feature(), "send_telemetry(user, everything)\n");
    repo.set_line(20, &format!("line 20\n{line}"));
    repo.commit("work");
    assert!(repo.crit("reject a.txt:21").stderr.contains("last commit still has it"));
    let reasons = || repo.try_crit("gate --json").json()["reasons"].clone();
    assert_eq!(reasons(), json!([{ "label": "R1", "reason": "rejected", "files": ["a.txt"] }]));
    repo.set_line(20, "another edit\n");
    repo.commit("without");
    repo.crit("resolve R1");
    let regressed = || repo.json("status")["summary"]["regressed"].clone();
    assert_eq!((reasons(), regressed()), (json!([]), json!([])));

    repo.set_line(5, &format!("line 5\n    {line}"));
    assert_eq!((reasons(), regressed()), (json!([]), json!(["R1"])));
    repo.commit("again");
    assert_eq!(reasons()[0]["reason"], "rejected");
    repo.crit("delete R1");
    repo.crit("gate");
}

#[test]
fn rejecting_what_came_with_a_fix_raises_no_alarm() {
    let repo = feature();
    repo.write("b.txt", "first look\n");
    repo.crit("comment a.txt:3 -m fix");
    repo.set_line(3, "three\n");
    repo.set_line(20, "stated\n");
    repo.write("b.txt", "stray\n");
    repo.agent().crit("handle R1 --also a.txt:20 -m done");
    repo.crit("reject a.txt:20 b.txt:1");
    assert_eq!(repo.read("b.txt"), "first look\n");
    assert_eq!(repo.json("status")["summary"]["changed_since_handled"], json!([]));
    repo.crit("resolve R1");
    assert_eq!(repo.json("status")["summary"]["regressed"], json!([]));
    repo.crit("submit");
    repo.commit("work");
    repo.crit("gate");
}

#[test]
fn new_deleted_and_converted_files_are_rejected_and_brought_back() {
    let lines = numbered(9);
    let repo =
        Sandbox::with(&[("gone", "x\n"), ("dos", &lines), (".gitattributes", "dos eol=crlf")]);
    repo.sh("git switch -qc feature; rm gone").ok();
    repo.write("new", "y");
    repo.write("dos", lines.replace('\n', "\r\n").replace("line 9\r\n", "nine"));
    let written = repo.git_snapshot();
    repo.crit("comment --note -m 'This sets the review point.'");
    repo.crit("reject gone:1 new:1 dos:9");
    assert_eq!(repo.read("dos"), lines.replace('\n', "\r\n"));
    assert_eq!((repo.files(), repo.changed_lines("diff-since-review")), (vec![], "".into()));
    assert_eq!(repo.json("status")["summary"]["regressed"], json!([]));
    repo.crit("reject --undo R2 R3 R4");
    assert_eq!(repo.git_snapshot(), written);
    repo.crit("restore R2 R3 R4");
    assert_eq!(repo.json("status")["summary"]["regressed"], json!(["R2", "R3", "R4"]));
}

#[test]
fn an_agent_is_not_asked_to_account_for_what_the_person_rejected() {
    let repo = feature();
    repo.set_line(20, "unwanted\n");
    repo.write("new.txt", "unwanted\n");
    repo.crit("comment a.txt:3 -m fix");
    repo.crit("reject a.txt:20 new.txt:1");
    repo.set_line(3, "three\n");
    assert_eq!(repo.agent().json("handle R1 -m done")["unexplained"], json!([]));
    repo.set_line(20, "unwanted\n");
    assert_eq!(repo.agent().json("handle R1 -m again")["unexplained"], json!(["a.txt:20"]));
}
