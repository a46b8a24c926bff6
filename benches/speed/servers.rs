//! Times single requests to the MCP server and the language server, once each is running.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::measure::milliseconds;
use crate::repo::Repo;

struct Server {
    child: Child,
    output: BufReader<ChildStdout>,
    /// The language server frames messages with a header, and MCP with a newline.
    has_headers: bool,
}

impl Server {
    fn start(repo: &Repo, command: &str) -> Self {
        let mut child = repo
            .crit(command)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("it starts");
        Self {
            output: BufReader::new(child.stdout.take().expect("it is piped")),
            child,
            has_headers: command == "lsp",
        }
    }

    fn send(&mut self, id: Option<u64>, method: &str, params: Value) {
        let mut message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        id.into_iter().for_each(|id| message["id"] = id.into());
        let message = message.to_string();
        let framed = if self.has_headers {
            format!("Content-Length: {}\r\n\r\n{message}", message.len())
        } else {
            message + "\n"
        };
        self.child
            .stdin
            .as_mut()
            .expect("it is piped")
            .write_all(framed.as_bytes())
            .expect("it reads");
    }

    fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut line = String::new();
            assert!(self.output.read_line(&mut line).expect("it writes") > 0, "the server ended");
            let mut body = line.clone().into_bytes();
            if let Some(length) = line.strip_prefix("Content-Length: ") {
                body = vec![0; length.trim().parse::<usize>().expect("it is a number") + 2];
                self.output.read_exact(&mut body).expect("the message is whole");
            }
            let message: Value = serde_json::from_slice(&body).expect("it is JSON");
            if wanted(&message) {
                return message;
            }
        }
    }

    fn request(&mut self, method: &str, params: Value) -> f64 {
        let started = Instant::now();
        self.send(Some(1), method, params);
        let answer = self.receive(|message| message["id"] == 1 && message["method"].is_null());
        assert!(
            answer["error"].is_null() && answer["result"]["isError"] != true,
            "{method}: {answer}"
        );
        milliseconds(started)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub fn mcp(repo: &Repo) -> Vec<(String, f64)> {
    let mut server = Server::start(repo, "mcp");
    server.request("initialize", json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}));
    server.send(None, "notifications/initialized", json!({}));
    let own: Value =
        serde_json::from_str(&repo.sh("git crit comment --agent bench --json -m Mine."))
            .expect("it is JSON");
    let calls = [
        ("list_threads", json!({})),
        ("get_thread", json!({"thread": "R1"})),
        ("status", json!({})),
        ("list_rounds", json!({})),
        ("get_review", json!({})),
        (
            "add_comments",
            json!({"comments": [{"path": repo.changed[0], "start_line": 3, "body": "Why?"}]}),
        ),
        ("reply", json!({"thread": "R1", "body": "Again."})),
        ("handle", json!({"thread": "R1", "summary": "Done."})),
        ("delete_comment", json!({"thread": own["threads"][0]["label"]})),
        ("request_review", json!({})),
    ];
    calls
        .map(|(name, arguments)| {
            (
                format!("mcp {name}"),
                server.request("tools/call", json!({"name": name, "arguments": arguments})),
            )
        })
        .into()
}

pub fn language_server(repo: &Repo) -> Vec<(String, f64)> {
    let mut server = Server::start(repo, "lsp");
    let (root, text) = (format!("file://{}", repo.dir.display()), repo.read(&repo.changed[0]));
    let uri = format!("{root}/{}", repo.changed[0]);
    server.request("initialize", json!({"rootUri": root, "capabilities": {}}));
    server.send(None, "initialized", json!({}));
    let mut until_diagnostics = |method: &str, params: Value| {
        let (started, version) = (Instant::now(), params["textDocument"]["version"].clone());
        server.send(None, method, params);
        server.receive(|message| {
            message["params"]["uri"] == uri && message["params"]["version"] == version
        });
        milliseconds(started)
    };
    let opened = until_diagnostics(
        "textDocument/didOpen",
        json!({"textDocument": {"uri": uri, "languageId": "rust", "version": 1, "text": text}}),
    );
    let changed = until_diagnostics(
        "textDocument/didChange",
        json!({"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"text": format!("typed\n{text}")}]}),
    );
    let (document, position) = (json!({"uri": uri}), json!({"line": 10, "character": 0}));
    let hover = server
        .request("textDocument/hover", json!({"textDocument": document, "position": position}));
    let range = json!({"start": position, "end": position});
    let actions = server.request(
        "textDocument/codeAction",
        json!({"textDocument": document, "range": range, "context": {"diagnostics": []}}),
    );
    [("didOpen", opened), ("didChange", changed), ("hover", hover), ("codeAction", actions)]
        .map(|(name, taken)| (format!("lsp {name}"), taken))
        .into()
}
