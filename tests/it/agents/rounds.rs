use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::{each, edited, eventually, waiters};
use crate::sandbox::{BINARY, Sandbox};

fn start_waiting(repo: &Sandbox, name: &str) -> Child {
    let mut command = repo.std_command(BINARY);
    command
        .args(["wait", "--json", "--timeout", "60", "--agent", name])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap()
}

fn feedback(waiter: Child) -> Value {
    let output = waiter.wait_with_output().unwrap();
    assert!(output.status.success());
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn an_agent_and_a_reviewer_reach_an_approval_as_two_processes() {
    let repo = edited();
    let agent = r#"
        git crit request -m 'Spell out ten'
        git crit wait --json --timeout 60 > ../first
        sed 's/line ten/line TEN/' a.txt > ../a && cp ../a a.txt
        git crit handle R1 -m 'In capitals now.'
        git crit request
        git crit wait --json --timeout 60 > ../second"#;
    let reviewer = r#"
        asked() { n=0; until git crit status | grep -q 'claude is waiting'; do [ $((n += 1)) -lt 5000 ]; done; }
        asked; git crit comment a.txt:10 -m 'Capitals, please.'; git crit submit -m 'Nearly.'
        asked; git crit diff R1; git crit resolve R1; git crit submit"#;
    let seen = std::thread::scope(|scope| {
        scope.spawn(|| repo.agent().sh(agent).ok());
        repo.sh(reviewer).ok().stdout
    });
    assert!(seen.contains("Round 1: changes requested (R1)\nDelivered to claude."), "{seen}");
    assert!(
        seen.contains("+line TEN") && seen.contains("Round 1: approved\nDelivered to claude."),
        "{seen}"
    );
    let [first, second] = ["../first", "../second"]
        .map(|file| serde_json::from_str::<Value>(&repo.read(file)).unwrap());
    assert_eq!([&first["verdict"], &first["message"]], ["changes_requested", "Nearly."]);
    assert_eq!(first["threads"][0]["comments"][0]["body"], "Capitals, please.");
    assert_eq!([&second["verdict"], &second["threads"]], [&json!("approved"), &json!([])]);
    let round = &repo.json("rounds")["rounds"][0];
    assert_eq!(round["title"], "Spell out ten");
    assert_eq!(each(&round["submissions"], "verdict"), "changes_requested approved");
}

#[test]
fn two_waiting_agents_each_get_the_feedback_even_if_one_asks_again_at_once() {
    let repo = edited();
    repo.agent().crit("request");
    let (quick, slow) = (start_waiting(&repo, "one"), start_waiting(&repo, "two"));
    eventually(|| waiters(&repo) == 2);
    repo.crit("comment a.txt:10 -m Why?");
    repo.sh(&format!("kill -STOP {}", slow.id())).ok();
    assert_eq!(repo.json("submit")["waiting"], json!(["one", "two"]));
    assert_eq!(each(&feedback(quick)["threads"], "label"), "R1");
    repo.agent().crit("request");
    repo.sh(&format!("kill -CONT {}", slow.id())).ok();
    let late = feedback(slow);
    assert_eq!(
        (late["verdict"].as_str(), each(&late["threads"], "label").as_str()),
        (Some("changes_requested"), "R1")
    );
}

#[test]
fn a_killed_or_timed_out_wait_loses_nothing() {
    let repo = edited();
    repo.agent().crit("request");
    let timed_out = repo.agent().try_crit("wait --json --timeout 0.01");
    assert_eq!((timed_out.code, &timed_out.json()["verdict"]), (1, &Value::Null));
    let mut killed = start_waiting(&repo, "claude");
    eventually(|| waiters(&repo) == 1);
    killed.kill().unwrap();
    killed.wait().unwrap();
    repo.crit("comment a.txt:10 -m Why?");
    assert!(repo.crit("submit").stdout.contains("No agent is waiting."));
    let store = repo.git("rev-parse refs/crit");
    for _ in 0..2 {
        assert_eq!(repo.agent().json("wait --timeout 0")["verdict"], "changes_requested");
    }
    assert_eq!(repo.git("rev-parse refs/crit"), store);
}

#[test]
fn a_wait_may_start_before_anything_was_written() {
    let repo = edited();
    let mut waiter = repo
        .std_command(BINARY)
        .args(["wait", "--timeout", "60"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(waiter.stderr.take().unwrap()).lines();
    assert!(said.next().unwrap().unwrap().starts_with("Waiting"));
    assert_eq!(repo.json("submit")["waiting"], json!(["ana"]));
    assert!(waiter.wait_with_output().unwrap().stdout.starts_with(b"Round 1: approved by ana"));
}

#[test]
fn a_wait_stays_with_its_branch_through_a_rename_and_a_switch() {
    let repo = edited();
    repo.git("switch -q -c topic");
    repo.agent().crit("request");
    let waiter = start_waiting(&repo, "claude");
    eventually(|| waiters(&repo) == 1);
    repo.git("branch -m renamed");
    repo.crit("comment a.txt:10 -m Why?");
    repo.git("switch -q main");
    assert_eq!(repo.json("submit")["waiting"], json!([]));
    repo.crit("submit --branch renamed");
    let got = feedback(waiter);
    assert_eq!([&got["verdict"], &got["branch"]], ["changes_requested", "renamed"]);
}

#[test]
fn a_request_voids_the_verdict_and_only_an_approval_ends_the_round() {
    let repo = edited();
    repo.agent().crit("request");
    repo.crit("comment a.txt:10 -m Why?");
    repo.crit("submit");
    assert_eq!(repo.agent().json("request")["round"]["number"], 1);
    assert_eq!(repo.try_crit("wait --timeout 0").code, 1);
    repo.agent().crit("handle R1 --declined -m Because.");
    assert!(repo.crit("submit").text().contains("only handled threads block"));
    repo.crit("resolve R1");
    repo.crit("comment a.txt:3 --note -m 'A nit.'");
    repo.crit("submit");
    let approval = repo.json("wait");
    assert_eq!(
        (approval["verdict"].as_str(), each(&approval["threads"], "label").as_str()),
        (Some("approved"), "R2")
    );
    assert_eq!(repo.agent().json("request")["round"]["number"], 2);
    assert_eq!(each(&repo.json("rounds")["rounds"], "verdict"), "approved null");
}

#[test]
fn after_a_cursor_only_a_later_submit_counts() {
    let repo = edited();
    repo.crit("comment a.txt:10 -m Why?");
    repo.crit("submit");
    let after =
        format!("wait --timeout 0 --after {}", repo.json("wait")["cursor"].as_str().unwrap());
    assert_eq!(repo.try_crit(&after).code, 1);
    repo.crit("submit -m Again.");
    assert_eq!(repo.json(&after)["message"], "Again.");
}

#[test]
fn a_peek_has_only_what_is_new_since_each_readers_own_cursor() {
    // With a clock that stands still, no time can tell old from new.
    let repo = edited().env("GIT_CRIT_NOW", "2027-01-02T10:00:00Z");
    for line in 1..=4 {
        repo.crit(&format!("comment a.txt:{line} -m 'On {line}.'"));
    }
    let peek = |cursor: &Value| repo.json(&format!("wait --peek {}", cursor.as_str().unwrap()));
    let first = repo.json("wait --peek")["cursor"].clone();
    repo.crit("reply R2 -m More.");
    repo.crit("edit R3 -m Reworded.");
    repo.crit("resolve R4");
    for _ in 0..2 {
        let news = peek(&first)["threads"].clone();
        assert_eq!(news[0], json!({ "label": "R1", "status": "open", "turn": "agent" }));
        assert_eq!(
            [1, 2, 3].map(|at| each(&news[at]["comments"], "body")),
            ["More.", "Reworded.", ""]
        );
        assert_eq!(news[3]["status"], "resolved");
    }
    let quiet = peek(&peek(&first)["cursor"]);
    assert_eq!(each(&quiet["threads"], "comments"), "null null null");
    let pruned = peek(&json!("1".repeat(40)));
    assert_eq!(each(&pruned["threads"][1]["comments"], "body"), "On 2. More.");
    repo.try_crit("wait --peek yesterday").fails_with("not a cursor");
}

#[test]
fn each_round_gets_its_own_verdict() {
    let repo = edited();
    repo.agent().crit("request --range HEAD");
    assert!(repo.agent().crit("request").stderr.contains("git crit wait --round 2"));
    assert!(repo.crit("submit").stderr.contains("git crit submit --round 1"));
    assert_eq!(repo.try_crit("wait --round 1 --timeout 0").code, 1);
    repo.crit("submit --round 1");
    assert_eq!(repo.json("wait --round 1")["verdict"], "approved");
    repo.try_crit("submit --round 3").fails_with("no round 3");
}

#[test]
fn only_a_submit_on_the_whole_change_moves_the_review_point() {
    let repo = edited();
    repo.crit("request --staged");
    repo.crit("submit");
    assert_eq!(repo.crit("diff-since-review --name-only").stdout, "a.txt\n");
    repo.crit("submit");
    assert_eq!(repo.crit("diff-since-review --name-only").stdout, "");
}

#[test]
fn a_commit_does_not_empty_a_requested_review() {
    let repo = edited();
    repo.agent().crit("request");
    repo.commit("work");
    assert_eq!(each(&repo.json("status")["files"], "path"), "a.txt");
    repo.crit("submit");
    assert_eq!(repo.json("status")["files"], json!([]));
}

#[test]
fn notes_go_in_with_the_request_or_not_at_all() {
    let repo = edited();
    let note = |line: usize| format!(r#"{{"path":"a.txt","start_line":{line},"body":"Unsure."}}"#);
    repo.agent().crit_with_input("request --notes -", note(99)).fails_with("past the end");
    assert_eq!(repo.json("rounds")["rounds"], json!([]));
    for line in [10, 11] {
        repo.agent().crit_with_input("request --notes -", note(line)).ok();
    }
    assert_eq!(each(&repo.json("list")["threads"], "intent"), "note note");
    assert_eq!(repo.json("submit")["round"]["number"], 1);
    assert_eq!(repo.json("wait")["verdict"], "approved");
}

#[test]
fn bad_requests_and_an_agents_submit_write_nothing() {
    let repo = edited();
    repo.agent().try_crit("submit").fails_with("an agent cannot submit");
    repo.try_crit("request -m 'two\nlines'").fails_with("one line");
    repo.try_crit("request --staged --unstaged").fails_with("cannot be used with");
    repo.try_crit("request --range nowhere..HEAD").fails_with("does not name a commit");
    repo.try_crit("wait --timeout soon").fails_with("number of seconds");
    repo.try_crit("diff --round").fails_with("no round");
    assert_eq!(repo.git("for-each-ref refs/crit"), "");
}

#[test]
fn a_repeated_request_does_not_double_its_notes() {
    let repo = edited();
    let note = |line: usize| format!(r#"{{"path":"a.txt","start_line":{line},"body":"Unsure."}}"#);
    for line in [10, 10, 11] {
        repo.agent().crit_with_input("request --notes -", note(line)).ok();
    }
    repo.replace("a.txt", "line 2\n", "");
    repo.agent().crit_with_input("request --notes -", note(9)).ok();
    assert_eq!(each(&repo.json("list")["threads"], "start_line"), "9 10");
}

#[test]
fn a_peek_has_the_message_and_the_hint_of_a_submit_leads_to_approval() {
    let repo = edited();
    repo.crit("comment a.txt:10 -m One.");
    repo.crit("comment a.txt:11 -m Two.");
    repo.agent().crit("handle R1 R2 -m Done.");
    let hint = repo.crit("submit -m Nearly.").stderr;
    assert!(repo.crit("wait --peek").stdout.contains("    Nearly.\n"));
    assert_eq!(repo.json("wait --peek")["message"], "Nearly.");
    repo.crit(hint.split('`').nth(1).unwrap().strip_prefix("git crit ").unwrap());
    assert_eq!(repo.json("submit")["verdict"], "approved");
}

#[test]
fn the_same_note_on_a_twin_line_is_no_repeat() {
    let repo = Sandbox::with(&[("a.txt", "a\n}\nb\n}\nc\n")]);
    for line in [2, 4, 4] {
        let note = format!(r#"{{"path":"a.txt","start_line":{line},"body":"Unsure."}}"#);
        repo.agent().crit_with_input("request --notes -", note).ok();
    }
    assert_eq!(each(&repo.json("list")["threads"], "start_line"), "2 4");
}

#[test]
fn a_wait_ends_at_the_submit_however_it_watches() {
    for method in ["recursive", "poll"] {
        let repo = edited();
        repo.git(&format!("config crit.watch {method}"));
        repo.agent().crit("request");
        let mut command = repo.std_command(BINARY);
        let mut waiter =
            command.arg("wait").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut said = BufReader::new(waiter.stderr.take().unwrap()).lines();
        assert!(said.next().unwrap().unwrap().starts_with("Waiting"));
        repo.crit("submit");
        let waiter = std::cell::RefCell::new(waiter);
        eventually(|| waiter.borrow_mut().try_wait().unwrap().is_some_and(|it| it.success()));
    }
}
