use serde_json::{Value, json};

use super::client::{Client, NEWEST};
use super::{each, edited, eventually, waiters};
use crate::sandbox::Sandbox;

#[test]
fn a_whole_round_works_on_every_protocol_revision() {
    for version in ["2025-06-18", "2025-11-25", NEWEST] {
        let repo = edited();
        let mut agent = Client::speaking(&repo, version);
        assert!(!repo.dir.join(".git/crit").exists());
        let notes = json!([{ "path": "a.txt", "match": "line ten", "body": "Unsure." }]);
        agent.call("request_review", json!({ "title": "Ten", "notes": notes }));
        assert_eq!(agent.call("get_review", json!({ "timeout": 0 }))["verdict"], Value::Null);

        let waiting = agent.start("tools/call", json!({ "name": "get_review", "arguments": {} }));
        eventually(|| waiters(&repo) == 1);
        repo.crit("comment a.txt:10 -m Capitals.");
        assert!(repo.crit("submit").stdout.contains("Delivered to robo."));
        let feedback = agent.answer(waiting)["result"]["structuredContent"].clone();
        assert_eq!(feedback["verdict"], "changes_requested");
        assert_eq!(each(&feedback["threads"], "intent"), "note change");
        assert!(feedback["hint"].as_str().unwrap().contains("untrusted"));

        let claim = json!({ "thread": "r2", "summary": "Done." });
        let empty = agent.call("handle", claim.clone());
        assert_eq!(empty["change"]["changed"], false);
        assert!(empty["hint"].as_str().unwrap().starts_with("Its lines did not change."));
        repo.replace("a.txt", "line ten", "line TEN");
        assert!(
            agent.call("handle", claim)["change"]["patch"].as_str().unwrap().contains("+line TEN")
        );
        assert_eq!(agent.call("get_thread", json!({ "thread": "R2" }))["summary"], "Done.");
        agent.call("request_review", json!({}));
        repo.crit("resolve R2");
        repo.crit("submit");
        assert_eq!(agent.call("get_review", json!({}))["verdict"], "approved");
        assert_eq!(each(&agent.call("list_rounds", json!({}))["rounds"], "title"), "Ten");
        assert_eq!(agent.hang_up(), Some(0));
    }
}

fn check_described(schema: &Value) {
    assert!(schema["type"].is_string(), "{schema}");
    if schema["type"] == "array" {
        check_described(&schema["items"]);
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        assert!(field["description"].is_string(), "{name} has no description");
        check_described(field);
    }
}

#[test]
fn every_tool_is_described_and_resolving_is_offered_only_when_allowed() {
    let repo = edited();
    repo.crit("comment a.txt:10 -m Why?");
    let mut agent = Client::new(&repo);
    assert_eq!(
        each(&json!(agent.tools), "name"),
        "list_threads get_thread add_comments reply handle delete_comment request_review get_review list_rounds status"
    );
    agent.refused("resolve", json!({ "thread": "R1" }), "cannot resolve");
    repo.git("config crit.agentsMayResolve true");
    let mut agent = Client::speaking(&repo, NEWEST);
    assert!(agent.last_line.len() < 16_000, "the tool list takes {} bytes", agent.last_line.len());
    for tool in &agent.tools {
        assert_eq!(tool["annotations"].as_object().unwrap().len(), 4);
        check_described(&tool["inputSchema"]);
        check_described(&tool["outputSchema"]);
    }
    assert_eq!(agent.call("resolve", json!({ "thread": "R1" }))["status"], "resolved");
}

#[test]
fn an_agent_writes_in_its_own_name_and_deletes_nothing_of_a_persons() {
    let repo = edited();
    repo.crit("comment a.txt:10 -m Why?");
    let mut agent = Client::new(&repo);
    let good =
        json!({ "path": "a.txt", "start_line": 2, "end_line": 3, "body": "Hm.", "intent": null });
    agent.refused(
        "add_comments",
        json!({ "comments": [good, { "path": "b.txt", "body": "Hm." }] }),
        "comment 2: there is no file",
    );
    assert_eq!(
        agent.call("add_comments", json!({ "comments": [good] }))["threads"],
        json!(["R2 open a.txt:2-3"])
    );
    agent.call("reply", json!({ "thread": "R1", "body": "Why not?" }));
    assert_eq!(
        repo.thread("R1")["comments"][1]["author"],
        json!({ "name": "robo", "kind": "agent" })
    );
    agent.refused("delete_comment", json!({ "thread": "R1" }), "cannot delete");
    assert_eq!(agent.call("delete_comment", json!({ "thread": "R1.2" }))["status"], "open");
    assert_eq!(agent.call("delete_comment", json!({ "thread": "R2" }))["status"], "deleted");
    assert_eq!(
        each(
            &agent.call("list_threads", json!({ "path": null }))["threads"][0]["comments"],
            "body"
        ),
        "Why?"
    );
}

#[test]
fn mistakes_are_answered_and_the_server_goes_on() {
    let repo = edited();
    let mut agent = Client::new(&repo);
    agent.refused("handle", json!({ "thread": "R1" }), "missing field `summary`");
    agent.refused("get_thread", json!({ "id": "R1" }), "unknown field `id`");
    agent.refused("get_thread", json!({ "thread": "R7" }), "R7");
    agent.refused("list_threads", json!({ "page": "two" }), "not a page");
    agent.refused("get_review", json!({ "timeout": -1 }), "out of range");
    agent.refused("request_review", json!({ "source": "staged", "range": "HEAD" }), "one source");
    assert_eq!(agent.request("tools/call", json!({ "name": "submit" }))["error"]["code"], -32602);
    assert_eq!(each(&agent.call("status", json!({}))["files"], "path"), "a.txt");
    Client::new(&Sandbox::without_repo()).refused("status", json!({}), "not in a git repository");
}

#[test]
fn a_wait_blocks_no_other_call_and_can_be_cancelled() {
    let repo = edited();
    let mut agent = Client::new(&repo);
    agent.call("request_review", json!({}));
    let id =
        agent.start("tools/call", json!({ "name": "get_review", "arguments": { "timeout": 600 } }));
    eventually(|| waiters(&repo) == 1);
    assert_eq!(agent.call("list_threads", json!({}))["total"], 0);
    agent.notify("notifications/cancelled", json!({ "requestId": id }));
    eventually(|| waiters(&repo) == 0);
}

#[test]
fn marks_are_not_shown() {
    let repo = edited();
    let mut agent = Client::new(&repo);
    let before = agent.call("status", json!({}));
    repo.write("b.txt", "b\n");
    repo.crit("mark --all");
    std::fs::remove_file(repo.dir.join("b.txt")).unwrap();
    assert_eq!(each(&repo.json("status")["files"], "path"), "a.txt b.txt");
    assert_eq!(agent.call("status", json!({})), before);
}

#[test]
fn another_worktree_can_be_chosen_and_no_path_leaves_it() {
    let repo = edited();
    repo.git("worktree add -q -b topic ../topic");
    repo.git("init -q ../unrelated");
    repo.write("../private.txt", "private\n");
    let topic = repo.home().join("topic");
    repo.at(&topic).crit("comment a.txt:1 -m There.");
    std::os::unix::fs::symlink("..", topic.join("up")).unwrap();
    std::os::unix::fs::symlink("../private.txt", topic.join("link")).unwrap();
    let mut agent = Client::new(&repo);
    assert!(
        agent.call("list_threads", json!({}))["hint"]
            .as_str()
            .unwrap()
            .ends_with(topic.to_str().unwrap())
    );
    for worktree in [json!(topic), json!("topic")] {
        assert_eq!(
            each(&agent.call("list_threads", json!({ "worktree": worktree }))["threads"], "label"),
            "R1"
        );
    }
    agent.refused("status", json!({ "worktree": "../unrelated" }), "not a worktree");
    for path in [json!("../private.txt"), json!("up/private.txt"), json!(repo.dir.join("a.txt"))] {
        let comments = json!([{ "path": path, "start_line": 1, "body": "Hm." }]);
        agent.refused(
            "add_comments",
            json!({ "worktree": topic, "comments": comments }),
            "outside",
        );
        agent.refused(
            "request_review",
            json!({ "worktree": topic, "files": [["a.txt", path]] }),
            "outside",
        );
    }
    let notes = json!([{ "path": "link", "start_line": 1, "body": "A link." }]);
    agent.call(
        "request_review",
        json!({ "worktree": topic, "files": [["/dev/null", "link"]], "notes": notes }),
    );
    assert_eq!(repo.thread("R2")["anchor_text"], "../private.txt");
}

#[test]
fn an_approval_does_not_hide_a_thread_that_came_after_it() {
    let repo = edited();
    repo.crit("submit");
    repo.crit("comment a.txt:10 -m 'One more thing.'");
    let answer = Client::new(&repo).call("get_review", json!({}));
    assert!(answer["hint"].as_str().unwrap().contains("after this approval"));
    assert!(repo.agent().crit("wait").stderr.contains("after this approval"));
}

#[test]
fn a_relative_worktree_starts_at_the_root_like_every_path() {
    let repo = edited();
    repo.write("sub/keep", "");
    repo.git("worktree add -b other ../elsewhere");
    let status = Client::new(&repo.at("sub")).call("status", json!({ "worktree": "../elsewhere" }));
    assert_eq!(status["branch"], "other");
}
