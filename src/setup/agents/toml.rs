//! Edits Codex's config.toml, keeping its comments and order.
//! An error is the reason why the file cannot be edited.

use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::client::SERVER_NAME;

const SERVERS: &str = "mcp_servers";

/// An entry that is there already is left as the person has it.
pub fn add_server(text: &str) -> Result<String, String> {
    let mut document = parse(text)?;
    let mut without_header = Table::new();
    without_header.set_implicit(true);
    let servers = document.entry(SERVERS).or_insert(Item::Table(without_header));
    let servers = servers.as_table_like_mut().ok_or(format!("{SERVERS} is not a table"))?;
    if servers.contains_key(SERVER_NAME) {
        return Ok(text.to_owned());
    }
    let mut entry = Table::new();
    entry["command"] = value("git");
    entry["args"] = value(Array::from_iter(["crit", "mcp"]));
    servers.insert(SERVER_NAME, Item::Table(entry));
    Ok(with_endings_of(text, &document))
}

pub fn remove_server(text: &str) -> Result<String, String> {
    let mut document = parse(text)?;
    let servers = document.get_mut(SERVERS).and_then(Item::as_table_like_mut);
    let Some(entry) = servers.and_then(|servers| servers.remove(SERVER_NAME)) else {
        return Ok(text.to_owned());
    };
    // Comments above a header go with its table, and these are not ours.
    let above = entry.as_table().and_then(|table| table.decor().prefix()?.as_str());
    if let Some(comments) = above.filter(|above| above.contains('#')) {
        let trailing = [comments, document.trailing().as_str().unwrap_or_default()].concat();
        document.set_trailing(trailing);
    }
    Ok(with_endings_of(text, &document))
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|cause: toml_edit::TomlError| cause.to_string())
}

/// toml_edit ends every line with a bare newline.
fn with_endings_of(old: &str, document: &DocumentMut) -> String {
    let new = document.to_string();
    if old.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new }
}
