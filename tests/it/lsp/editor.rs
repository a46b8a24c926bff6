//! An editor's end of the protocol.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::sandbox::{BINARY, Sandbox};

pub struct Editor {
    repo: Sandbox,
    server: Child,
    messages: Receiver<Message>,
    /// Notifications that came while an answer was awaited.
    backlog: Vec<Notification>,
    version: i32,
    spellings: BTreeMap<String, String>,
}

impl Editor {
    pub fn start(repo: &Sandbox) -> Self {
        let mut server = repo
            .std_command(BINARY)
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?)
                .all(|message| sender.send(message).is_ok())
        });
        let mut editor = Self {
            repo: repo.clone(),
            server,
            messages,
            backlog: Vec::new(),
            version: 0,
            spellings: BTreeMap::new(),
        };
        let capabilities = json!({ "workspace": { "workspaceEdit": { "documentChanges": true } } });
        editor
            .call("initialize", json!({ "rootUri": editor.uri(""), "capabilities": capabilities }))
            .unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, path: &str) -> String {
        if let Some(spelling) = self.spellings.get(path) {
            return format!("{}/{spelling}", self.uri(""));
        }
        let url = url::Url::from_file_path(self.repo.dir.join(path)).unwrap();
        url.as_str().replace('[', "%5B").replace(']', "%5D")
    }

    /// From now on the file's URI ends like this.
    pub fn spell(&mut self, path: &str, spelling: &str) {
        self.spellings.insert(path.to_owned(), spelling.to_owned());
    }

    pub fn unread_notices(&self) -> usize {
        self.backlog.len()
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(Notification::new(method.to_owned(), parameters).into());
    }

    pub fn call(&mut self, method: &str, parameters: Value) -> Result<Value, String> {
        self.send(Request::new(1.into(), method.to_owned(), parameters).into());
        self.answer()
    }

    pub fn answer(&mut self) -> Result<Value, String> {
        loop {
            match self.receive() {
                Message::Response(response) => {
                    return response.response_result.map_err(|error| error.message);
                }
                Message::Notification(notice) => self.backlog.push(notice),
                Message::Request(request) => panic!("unexpected {request:?}"),
            }
        }
    }

    pub fn open(&mut self, path: &str) {
        let document = json!({ "uri": self.uri(path), "languageId": "text", "version": self.version, "text": self.repo.read(path) });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn type_in(&mut self, path: &str, text: &str) {
        self.version += 1;
        let document = json!({ "uri": self.uri(path), "version": self.version });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
    }

    pub fn tell(&mut self, what: &str, path: &str) {
        self.notify(
            &format!("textDocument/{what}"),
            json!({ "textDocument": { "uri": self.uri(path) } }),
        );
    }

    pub fn hover(&mut self, path: &str, line: usize) -> Value {
        let place = json!({ "textDocument": { "uri": self.uri(path) }, "position": { "line": line, "character": 1 } });
        self.call("textDocument/hover", place).unwrap()["contents"]["value"].clone()
    }

    pub fn actions(&mut self, path: &str, line: usize) -> Vec<Value> {
        let at = json!({ "line": line, "character": 0 });
        let place = json!({ "textDocument": { "uri": self.uri(path) }, "range": { "start": at, "end": at }, "context": { "diagnostics": [] } });
        self.call("textDocument/codeAction", place).unwrap().as_array().unwrap().clone()
    }

    pub fn run(&mut self, action: &Value) -> Result<Value, String> {
        self.call("workspace/executeCommand", action["command"].clone())
    }

    /// Waits until the file's diagnostics are these, as in "R1@2-3 R2@0-0", and returns them.
    #[track_caller]
    pub fn expect(&mut self, path: &str, wanted: &str) -> Vec<Value> {
        let uri = self.uri(path);
        loop {
            while let Some(next) =
                self.backlog.iter().position(|notice| notice.params["uri"] == uri)
            {
                let diagnostics =
                    self.backlog.remove(next).params["diagnostics"].as_array().unwrap().clone();
                let brief = |one: &Value| {
                    format!(
                        "{}@{}-{}",
                        one["code"].as_str().unwrap(),
                        one["range"]["start"]["line"],
                        one["range"]["end"]["line"]
                    )
                };
                let found = diagnostics.iter().map(brief).collect::<Vec<_>>().join(" ");
                if found == wanted {
                    return diagnostics;
                }
                println!("waiting for '{wanted}', saw '{found}'");
            }
            if let Message::Notification(notice) = self.receive() {
                self.backlog.push(notice);
            }
        }
    }

    /// The server's exit status.
    pub fn leave(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    pub fn send_bytes(&mut self, content: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", content.len());
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&[header.as_bytes(), content].concat())
            .unwrap();
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    #[track_caller]
    fn receive(&self) -> Message {
        self.messages.recv_timeout(Duration::from_secs(60)).expect("the server says nothing more")
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}
