//! Just enough of an MCP client to talk to the binary.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox};

pub const NEWEST: &str = "2026-07-28";

pub struct Client {
    server: Child,
    answers: BufReader<ChildStdout>,
    version: &'static str,
    name: &'static str,
    /// None for a client that does not offer them.
    pub roots: Option<Vec<Value>>,
    last_id: u64,
    pub tools: Vec<Value>,
    /// The whole of the last answer, as it came.
    pub last_line: String,
}

impl Client {
    pub fn new(repo: &Sandbox) -> Self {
        Self::speaking(repo, "2025-06-18")
    }

    pub fn speaking(repo: &Sandbox, version: &'static str) -> Self {
        Self::with(repo, version, "robo", None)
    }

    pub fn with(
        repo: &Sandbox,
        version: &'static str,
        name: &'static str,
        roots: Option<Vec<Value>>,
    ) -> Self {
        let mut command = repo.std_command(BINARY);
        let mut server =
            command.arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap());
        let mut client = Self {
            server,
            answers,
            version,
            name,
            roots,
            last_id: 0,
            tools: Vec::new(),
            last_line: String::new(),
        };
        if version != NEWEST {
            let hello = json!({ "protocolVersion": version, "capabilities": client.capabilities(), "clientInfo": { "name": name, "version": "1" } });
            assert_eq!(client.request("initialize", hello)["result"]["protocolVersion"], version);
            client.notify("notifications/initialized", json!({}));
        }
        client.tools =
            client.request("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone();
        client
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    fn capabilities(&self) -> Value {
        if self.roots.is_some() { json!({ "roots": {} }) } else { json!({}) }
    }

    pub fn write(&mut self, message: impl std::fmt::Display) {
        self.server.stdin.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    /// Sends a request without reading its answer, and returns its id.
    pub fn start(&mut self, method: &str, mut params: Value) -> u64 {
        if self.version == NEWEST {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": NEWEST,
                "io.modelcontextprotocol/clientCapabilities": self.capabilities(),
                "io.modelcontextprotocol/clientInfo": { "name": self.name, "version": "1" },
            });
        }
        self.last_id += 1;
        self.write(
            json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }),
        );
        self.last_id
    }

    pub fn answer(&mut self, id: u64) -> Value {
        loop {
            self.last_line.clear();
            self.answers.read_line(&mut self.last_line).unwrap();
            let answer: Value = serde_json::from_str(&self.last_line).unwrap();
            if answer["method"] == "roots/list" {
                self.write(json!({ "jsonrpc": "2.0", "id": answer["id"], "result": { "roots": self.roots } }));
            } else if answer["id"] == id {
                return answer;
            }
        }
    }

    pub fn request(&mut self, method: &str, mut params: Value) -> Value {
        let id = self.start(method, params.clone());
        let answer = self.answer(id);
        let Some(questions) = answer["result"]["inputRequests"].as_object() else { return answer };
        for (key, question) in questions {
            assert_eq!(question["method"], "roots/list");
            params["inputResponses"][key] = json!({ "roots": self.roots });
        }
        let id = self.start(method, params);
        self.answer(id)
    }

    /// The structured answer of a call that must succeed and fit the tool's output schema.
    #[track_caller]
    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        let answer = self.request("tools/call", json!({ "name": name, "arguments": arguments }));
        assert_eq!(answer["result"]["isError"], false, "{answer}");
        let content = answer["result"]["structuredContent"].clone();
        check(
            &content,
            &self.tools.iter().find(|tool| tool["name"] == name).unwrap()["outputSchema"],
        );
        content
    }

    /// Checks for a tool error with this cause and a next step.
    #[track_caller]
    pub fn refused(&mut self, name: &str, arguments: Value, cause: &str) {
        let answer = self.request("tools/call", json!({ "name": name, "arguments": arguments }));
        assert_eq!(answer["result"]["isError"], true, "{answer}");
        let said: Value =
            serde_json::from_str(answer["result"]["content"][0]["text"].as_str().unwrap()).unwrap();
        assert!(said["error"]["message"].as_str().unwrap().contains(cause), "{said}");
        assert_ne!(said["error"]["hint"], "");
    }

    /// Closes the server's input, and returns its exit status.
    pub fn hang_up(&mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// Stricter than JSON Schema: a field that the schema does not describe fails too.
#[track_caller]
fn check(value: &Value, schema: &Value) {
    match (schema["type"].as_str(), value) {
        (Some("object"), Value::Object(fields)) => {
            fields.iter().for_each(|(name, field)| check(field, &schema["properties"][name]))
        }
        (Some("array"), Value::Array(items)) => {
            items.iter().for_each(|item| check(item, &schema["items"]))
        }
        (Some("string"), Value::String(_))
        | (Some("integer"), Value::Number(_))
        | (Some("boolean"), Value::Bool(_)) => {}
        _ => panic!("{value} does not fit {schema}"),
    }
}
