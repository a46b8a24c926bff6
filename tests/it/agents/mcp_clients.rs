//! The MCP server, as real clients start it and talk to it.

use serde_json::{Value, json};

use super::client::{Client, NEWEST};
use super::{each, edited};
use crate::sandbox::Sandbox;

fn root(repo: &Sandbox) -> Value {
    json!({ "uri": url::Url::from_file_path(&repo.dir).unwrap().as_str() })
}

fn labels(client: &mut Client, arguments: Value) -> String {
    each(&client.call("list_threads", arguments)["threads"], "label")
}

#[test]
fn a_server_started_at_home_finds_the_project_among_the_clients_roots() {
    let repo = edited();
    repo.crit("comment a.txt:10 -m Fix.");
    repo.git("init -q '../an other'");
    let (home, other) = (repo.at(".."), repo.at("../an other"));
    for version in ["2025-06-18", NEWEST] {
        let mut client = Client::with(&home, version, "robo", Some(vec![root(&home), root(&repo)]));
        assert_eq!(labels(&mut client, json!({})), "R1");

        client.roots = Some(vec![root(&other), root(&repo)]);
        client.refused("list_threads", json!({}), "several working trees are open");
        assert_eq!(labels(&mut client, json!({ "worktree": repo.dir })), "R1");

        client.roots = Some(vec![root(&other)]);
        assert_eq!(labels(&mut client, json!({})), "");
        client.refused("list_threads", json!({ "worktree": repo.dir }), "worktree");
        client.roots = Some(Vec::new());
        client.refused("list_threads", json!({}), "repository");
    }
}

#[test]
fn a_repository_of_dotfiles_does_not_pass_for_the_project() {
    let repo = edited();
    repo.crit("comment a.txt:10 -m Fix.");
    let home = repo.at("..");
    home.git("init -q");
    let mut client = Client::with(&home, NEWEST, "robo", Some(vec![root(&repo)]));
    assert_eq!(labels(&mut client, json!({})), "R1");
    let told = home.env("CLAUDE_PROJECT_DIR", repo.dir.to_str().unwrap());
    assert_eq!(labels(&mut Client::new(&told), json!({})), "R1");
}

#[test]
fn cursors_registration_names_the_project() {
    let repo = edited();
    repo.crit("comment a.txt:10 -m Fix.");
    repo.crit("install cursor --user");
    let settings: Value = serde_json::from_str(&repo.read("../.cursor/mcp.json")).unwrap();
    let arguments = settings["mcpServers"]["git-crit"]["args"].to_string();
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "c", "version": "1" } });
    let input = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": { "name": "list_threads" } }),
    ]
    .map(|message| format!("{message}\n"));
    let variable = "${workspaceFolder}";
    for (start, expanded) in
        [("..", repo.dir.to_str().unwrap()), ("..", "~/repo"), (".", variable), (".", "")]
    {
        let words: Vec<String> =
            serde_json::from_str(&arguments.replace(variable, expanded)).unwrap();
        let ran = repo.run(repo.at(start).command("git").args(words), input.concat().as_bytes());
        assert!(ran.stdout.contains("Fix."), "{expanded}: {ran:?}");
    }
}

#[test]
fn a_request_that_cannot_be_read_gets_an_error_and_the_server_goes_on() {
    let repo = edited();
    let mut client = Client::new(&repo);
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    // The second is half of an emoji, as JavaScript cuts one.
    for body in [deep.as_str(), r#""\ud83d""#, "1e999"] {
        client.write(format!(
            r#"{{"jsonrpc":"2.0","method":"tools/call","params":{{"name":"reply","arguments":{{"body":{body}}}}},"id":77}}"#
        ));
        assert_eq!(client.answer(77)["error"]["code"], -32600);
        assert_eq!(client.call("status", json!({}))["open"], 0);
    }
}

#[test]
fn an_agent_has_one_name_in_its_shell_and_over_mcp() {
    let repo = edited();
    for (name, variable, value, client_name) in [
        ("claude", "AI_AGENT", "claude-code_2-1-358_agent", "claude-code"),
        ("codex", "CODEX_THREAD_ID", "1", "codex-mcp-client"),
        ("copilot", "AI_AGENT", "github_copilot_vscode_agent", "Visual Studio Code"),
        ("cursor", "CURSOR_AGENT", "1", "cursor-vscode"),
        ("gemini", "GEMINI_CLI", "1", "gemini-cli-mcp-client"),
        ("devin", "AI_AGENT", "devin@1.2", "devin"),
        ("agent_2", "AI_AGENT", "agent_2", "agent_2"),
    ] {
        let label = repo.env(variable, value).json("comment -m Hm.")["threads"][0]["label"].clone();
        let mut client = Client::with(&repo, NEWEST, client_name, None);
        client.call("reply", json!({ "thread": label, "body": "More." }));
        let thread = repo.thread(label.as_str().unwrap());
        assert_eq!([0, 1].map(|at| &thread["comments"][at]["author"]["name"]), [name, name]);
    }
}

#[test]
fn a_note_under_an_older_name_is_still_that_agents() {
    let repo = edited();
    repo.write("../notes", r#"{"path": "a.txt", "start_line": 10, "body": "Unsure."}"#);
    for name in ["claude-code_2-1-358_agent", "claude-code", "claude", "codex"] {
        repo.crit(&format!("request --notes ../notes --agent {name}"));
    }
    assert_eq!(repo.labels(""), "R1 R2");
}
