//! Sizes are those of the whole line on the wire.

use serde_json::{Value, json};

use super::client::Client;
use super::edited;
use crate::sandbox::{Sandbox, numbered};

const PAGE: usize = 24_000;
const FILE: &str = "services/billing/src/ledger/reconciliation/monthly_statements.rs";

fn with_threads(count: usize) -> Sandbox {
    let repo = Sandbox::with(&[(FILE, &numbered(count))]);
    let line = |line| {
        format!(
            "{}\n",
            json!({ "path": FILE, "start_line": line, "body": "Return an \"error\" here.\n".repeat(line % 40 + 1) })
        )
    };
    repo.crit_with_input("comment --batch", (1..=count).map(line).collect::<String>()).ok();
    repo
}

/// Every item of every page, each of which must be within the budget.
fn read_all(agent: &mut Client, tool: &str, mut arguments: Value, list: &str) -> Vec<Value> {
    let mut items = Vec::new();
    loop {
        let page = agent.call(tool, arguments.clone());
        assert!(agent.last_line.len() < PAGE, "{tool} took {} bytes", agent.last_line.len());
        items.extend(page[list].as_array().unwrap().iter().cloned());
        if page["next_page"].is_null() {
            return items;
        }
        arguments["page"] = page["next_page"].clone();
    }
}

#[test]
fn pages_stay_small_and_miss_nothing() {
    let repo = with_threads(130);
    (0..300).for_each(|number| repo.write(format!("{FILE}.d/{number}.txt"), "new\n"));
    repo.crit(&format!("submit -m {}", "x".repeat(50_000)));
    let mut agent = Client::new(&repo);
    let labels: Vec<String> = (1..=130).map(|number| format!("R{number}")).collect();
    for (tool, arguments) in [
        ("list_threads", json!({})),
        ("get_review", json!({})),
        ("get_review", json!({ "peek": true })),
    ] {
        let threads = read_all(&mut agent, tool, arguments, "threads");
        assert_eq!(super::each(&json!(threads), "label"), labels.join(" "));
    }
    assert_eq!(read_all(&mut agent, "status", json!({}), "files").len(), 300);
    assert_eq!(agent.call("list_threads", json!({ "limit": 2 }))["next_page"], "R3");
}

#[test]
fn one_huge_thread_is_cut_in_a_list_and_whole_across_pages() {
    let repo = edited();
    let text = "\"é\" \\ \u{1}\n".repeat(4000) + "end";
    repo.write("a.txt", &text);
    let item = json!({ "path": "a.txt", "start_line": 1, "end_line": 4000, "body": text, "suggestion": text });
    repo.crit_with_input("comment --batch", item.to_string()).ok();
    repo.write("a.txt", "short\n");
    let mut agent = Client::new(&repo);
    for _ in 0..3 {
        agent.call("reply", json!({ "thread": "R1", "body": text }));
    }
    agent.call("handle", json!({ "thread": "R1", "summary": text }));
    assert!(agent.last_line.len() < PAGE);
    let listed = read_all(&mut agent, "list_threads", json!({}), "threads");
    assert!(listed[0]["remark"].as_str().unwrap().contains("call get_thread"));
    let parts = read_all(&mut agent, "get_thread", json!({ "thread": "R1" }), "comments");
    assert!(
        parts.iter().map(|part| part["body"].as_str().unwrap()).collect::<String>()
            == text.repeat(4)
    );
}

#[test]
fn a_peek_at_fifty_threads_with_one_new_reply_is_small() {
    let repo = with_threads(50);
    let mut agent = Client::new(&repo);
    let cursor = agent.call("request_review", json!({}))["cursor"].clone();
    repo.crit("reply R7 -m 'And here too.'");
    let peek = agent.call("get_review", json!({ "peek": true, "cursor": cursor }));
    assert!(agent.last_line.len() < 6000, "{} bytes", agent.last_line.len());
    assert_eq!(super::each(&peek["threads"][0]["comments"], "body"), "And here too.");
    assert_eq!(peek["unchanged"].as_array().unwrap().len(), 49);
    for form in ["", "--json"] {
        let printed = repo.crit(&format!("wait {form} --peek {}", cursor.as_str().unwrap())).stdout;
        assert!(printed.len() < 6000 && printed.contains("And here too."), "{printed}");
    }
}

#[test]
fn a_large_work_and_many_unexplained_hunks_are_cut() {
    let repo = edited();
    let text = "\"quoted\"\n".repeat(2000);
    repo.write("a.txt", &text);
    let item = json!({ "path": "a.txt", "start_line": 1, "end_line": 2000, "body": text, "suggestion": text });
    repo.crit_with_input("comment --batch", item.to_string()).ok();
    repo.write("a.txt", "short\n");
    for number in 0..300 {
        repo.write(format!("named/{FILE}.{number}"), format!("named {number}\n"));
        repo.write(format!("other/{FILE}.{number}"), format!("other {number}\n"));
    }
    let mut agent = Client::new(&repo);
    let answer =
        agent.call("handle", json!({ "thread": "R1", "summary": text, "also": ["named"] }));
    assert!(agent.last_line.len() < PAGE, "{} bytes", agent.last_line.len());
    let listed = answer["change"]["work"].as_array().unwrap().len();
    assert_eq!(answer["change"]["more_work"], 301 - listed);
    assert!(answer["hint"].as_str().unwrap().contains("300 new hunks"));
    read_all(&mut agent, "get_thread", json!({ "thread": "R1" }), "comments");
}
