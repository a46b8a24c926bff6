//! Edits a client's JSON settings, keeping their comments, order and indentation.
//! An error is the reason why the file cannot be edited.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};

use super::client::{Client, SERVER_NAME};
use super::stop;

pub struct JsonFile<'a> {
    text: &'a str,
    root: CstRootNode,
    top: CstObject,
}

impl<'a> JsonFile<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        // Comments and trailing commas, which editors allow, and none of the parser's other liberties.
        let options = ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..ParseOptions::default()
        };
        let root = CstRootNode::parse(text, &options).map_err(|cause| cause.to_string())?;
        let top = root.object_value_or_create().ok_or("it does not hold a JSON object")?;
        Ok(Self { text, root, top })
    }

    /// An entry that is there already is left as the person has it.
    pub fn add_server(self, key: &str, entry: &CstInputValue) -> Result<String, String> {
        let servers = object_in(&self.top, key)?;
        if servers.get(SERVER_NAME).is_none() {
            servers.append(SERVER_NAME, entry.clone());
        }
        Ok(self.root.to_string())
    }

    pub fn remove_server(self, key: &str) -> String {
        let entry = self.top.object_value(key).and_then(|servers| servers.get(SERVER_NAME));
        let Some(entry) = entry else { return self.text.to_owned() };
        entry.remove();
        remove_if_empty(&self.top, key);
        self.text_unless_empty()
    }

    pub fn add_stop_hook(self, client: Client) -> Result<String, String> {
        if client == Client::Cursor && self.top.get("version").is_none() {
            self.top.insert(0, "version", json!(1));
        }
        let (event, command) = (stop_event(client), stop::command(client));
        let entries = object_in(&self.top, "hooks")?.array_value_or_create(event);
        let entries = entries.ok_or_else(|| format!("\"{event}\" is not an array"))?;
        if our_hooks(&entries).is_empty() {
            entries.append(match client {
                Client::Cursor => json!({ "command": command }),
                Client::Copilot | Client::Vscode => {
                    json!({ "type": "command", "command": command })
                }
                _ => json!({ "hooks": [{ "type": "command", "command": command }] }),
            });
        }
        Ok(self.root.to_string())
    }

    pub fn remove_stop_hook(self, client: Client) -> String {
        let event = stop_event(client);
        let Some(hooks) = self.top.object_value("hooks") else { return self.text.to_owned() };
        let ours = hooks.array_value(event).map(|entries| our_hooks(&entries)).unwrap_or_default();
        if ours.is_empty() {
            return self.text.to_owned();
        }
        for entry in ours {
            entry.remove();
        }
        remove_if_empty(&hooks, event);
        remove_if_empty(&self.top, "hooks");
        if let ([version], Client::Cursor) = (&self.top.properties()[..], client)
            && version.decoded_name().is_some_and(|name| name == "version")
        {
            version.clone().remove();
        }
        self.text_unless_empty()
    }

    fn text_unless_empty(&self) -> String {
        let text = self.root.to_string();
        if is_empty(&text) { String::new() } else { text }
    }
}

fn stop_event(client: Client) -> &'static str {
    match client {
        Client::Cursor => "stop",
        Client::Gemini => "AfterAgent",
        _ => "Stop",
    }
}

fn object_in(parent: &CstObject, key: &str) -> Result<CstObject, String> {
    parent.object_value_or_create(key).ok_or_else(|| format!("\"{key}\" is not an object"))
}

/// The entries that run our hook. A group that runs nothing else stands for its entries.
fn our_hooks(entries: &CstArray) -> Vec<CstNode> {
    let ours_in = |entry: CstNode| {
        let object = entry.as_object()?;
        let Some(group) = object.array_value("hooks") else {
            let command = object.get("command")?.value()?.as_string_lit()?.decoded_value().ok()?;
            return command.contains(stop::SIGNATURE).then(|| vec![entry]);
        };
        let inner = our_hooks(&group);
        let is_all_ours = !inner.is_empty() && inner.len() == group.elements().len();
        Some(if is_all_ours { vec![entry] } else { inner })
    };
    entries.elements().into_iter().filter_map(ours_in).flatten().collect()
}

fn remove_if_empty(parent: &CstObject, key: &str) {
    if let Some(property) = parent.get(key)
        && property.value().is_some_and(|value| is_empty(&value.to_string()))
    {
        property.remove();
    }
}

/// Not even a comment is left.
fn is_empty(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || "{}[]".contains(c))
}
