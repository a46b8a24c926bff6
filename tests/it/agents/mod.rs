//! Rounds, prompts and the MCP server.

mod client;
mod inbox;
mod mcp;
mod mcp_budgets;
mod mcp_clients;
mod mcp_work;
mod plans;
mod prompt;
mod rounds;
mod routine;
mod send;
mod sources;

use crate::sandbox::{Sandbox, numbered};

/// Thirty committed lines in a.txt, of which the tenth has been edited.
fn edited() -> Sandbox {
    let repo = Sandbox::with(&[("a.txt", &numbered(30))]);
    repo.replace("a.txt", "line 10\n", "line ten\n");
    repo
}

/// Each item's field, as in "R1 R2".
fn each(items: &serde_json::Value, field: &str) -> String {
    let text = |item: &serde_json::Value| {
        item[field].as_str().map_or(item[field].to_string(), str::to_owned)
    };
    items.as_array().unwrap().iter().map(text).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let started = std::time::Instant::now();
    while !holds() {
        assert!(started.elapsed().as_secs() < 60, "it never happened");
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}

/// The agents that wait for the first round.
fn waiters(repo: &Sandbox) -> usize {
    repo.json("rounds")["rounds"][0]["waiting"].as_array().map_or(0, Vec::len)
}
