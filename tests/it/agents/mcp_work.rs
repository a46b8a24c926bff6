//! What an agent is told about a thread's work.

use serde_json::{Value, json};

use super::client::Client;
use super::each;
use crate::sandbox::{Sandbox, numbered};

/// R1 is on the tenth line of a.txt. The server starts in a folder below the root.
fn commented() -> (Sandbox, Client) {
    let repo = Sandbox::with(&[("a.txt", &numbered(30)), ("src/b.txt", &numbered(30))]);
    repo.crit("comment a.txt:10 -m Fix.");
    let agent = Client::new(&repo.at("src"));
    (repo, agent)
}

fn handle(agent: &mut Client, also: Value) -> Value {
    agent.call("handle", json!({ "thread": "R1", "summary": "Done.", "also": also }))
}

fn hint(answer: &Value) -> &str {
    answer["hint"].as_str().unwrap()
}

fn alarms(agent: &mut Client) -> Value {
    agent.call("status", json!({}))["handled_without_change"].clone()
}

#[test]
fn a_fix_elsewhere_is_unexplained_until_also_names_it() {
    let (repo, mut agent) = commented();
    repo.replace("src/b.txt", "line 3\n", "three\n");
    repo.write("new.txt", "new\n");
    let first = handle(&mut agent, json!([]));
    assert_eq!(first["outcome"], "unchanged");
    assert_eq!(first["unexplained"], json!(["new.txt", "src/b.txt:3"]));
    assert!(hint(&first).contains("in also") && !hint(&first).contains("declined"), "{first}");
    assert_eq!(alarms(&mut agent), 1);

    let second = handle(&mut agent, first["unexplained"].clone());
    assert_eq!(second["outcome"], "changed_elsewhere");
    assert_eq!(second["unexplained"], json!([]));
    assert_eq!(each(&second["change"]["work"], "place"), "new.txt:1 src/b.txt:3");
    assert_eq!(each(&second["change"]["work"], "reason"), "stated stated");
    assert!(hint(&second).starts_with("Take the next open thread"), "{second}");
    assert_eq!(alarms(&mut agent), 0);

    let thread = agent.call("get_thread", json!({ "thread": "R1" }));
    assert_eq!(
        [&thread["change"]["changed"], &thread["change"]["patch"]],
        [&json!(false), &json!("")]
    );
    let patch = thread["work_patch"].as_str().unwrap();
    assert!(patch.contains("\n+three\n") && patch.contains("\n+new\n"), "{patch}");
    assert_eq!(
        each(&agent.call("list_threads", json!({}))["threads"], "outcome"),
        "changed_elsewhere"
    );
}

#[test]
fn each_alarm_has_its_own_hint() {
    let (repo, mut agent) = commented();
    assert!(hint(&handle(&mut agent, json!([]))).contains("Nothing else did either"));
    repo.replace("a.txt", "line 10\n", "line 10 \n");
    let answer = handle(&mut agent, json!([]));
    assert_eq!(answer["outcome"], "whitespace_only");
    assert!(hint(&answer).starts_with("Only whitespace"), "{answer}");
    assert_eq!(handle(&mut agent, json!(["a.txt"]))["outcome"], "changed");

    repo.replace("a.txt", "line 10 \n", "ten\n");
    handle(&mut agent, json!([]));
    repo.crit("reply R1 -m 'Not yet.'");
    let thread = agent.call("get_thread", json!({ "thread": "R1" }));
    assert!(thread["remark"].as_str().unwrap().contains("a new change is expected"));
    let answer = handle(&mut agent, json!([]));
    assert_eq!(answer["outcome"], "unchanged");
    assert!(hint(&answer).contains("since it was sent back"), "{answer}");
}

#[test]
fn a_bad_also_records_nothing() {
    let (repo, mut agent) = commented();
    std::fs::write(repo.home().join("outside.txt"), "outside\n").unwrap();
    std::os::unix::fs::symlink(repo.home(), repo.dir.join("link")).unwrap();
    for (also, cause) in [
        (json!("../outside.txt"), "outside the repository"),
        (json!(repo.home().join("outside.txt")), "outside the repository"),
        (json!("link/outside.txt"), "outside the repository"),
        (json!(".git/config"), "git's own folder"),
        (json!("src/b.txt"), "has not changed"),
        (json!("."), "every file"),
    ] {
        agent.refused(
            "handle",
            json!({ "thread": "R1", "summary": "Done.", "also": [also] }),
            cause,
        );
    }
    assert_eq!(repo.thread("R1")["status"], "open");
}

#[test]
fn an_agent_comments_on_a_commit_and_is_told_the_commit_of_a_thread() {
    let repo = crate::review::feature();
    repo.set_line(3, "three\n");
    repo.commit("Spell it out");
    repo.crit("comment --commit HEAD -m 'Say why.'");
    let mut agent = Client::new(&repo);
    assert!(
        agent.call("get_thread", json!({ "thread": "R1" })).to_string().contains("Spell it out")
    );
    let comment = json!({ "commit": "HEAD", "path": "a.txt", "start_line": 3, "body": "Hm." });
    agent.call("add_comments", json!({ "comments": [comment] }));
    assert_eq!(repo.thread("R2")["commit"]["subject"], "Spell it out");
    let answer = agent.call("handle", json!({ "thread": "R1", "summary": "Reworded." }));
    assert!(answer["hint"].as_str().unwrap().contains("message did not change"));
}
