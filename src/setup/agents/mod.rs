//! Registers the MCP server, the skill and the stop hook with an agent's client.

pub mod client;
mod json;
pub mod stop;
mod toml;

use std::path::Path;

use bstr::ByteSlice;
use clap::ValueEnum;

pub use self::client::InstallScope;
use self::client::{Client, ClientFiles, ServerFormat};
use self::json::JsonFile;
use super::plan::{FileAction, InstallPlan};
use crate::error::{Code, Result};

const SKILL: &str = include_str!("SKILL.md");
/// A skill that lacks these words is the person's own.
const SKILL_SIGNATURE: &str = "`git crit install` writes this file";

pub fn install(client: Client, scope: &InstallScope<'_>, stop_hook: bool) -> Result<InstallPlan> {
    let files = client.files(scope)?;
    let mut plan = InstallPlan::default();
    edit(&mut plan, &files, &files.server, "MCP server", |text| match files.server_format {
        ServerFormat::Toml => toml::add_server(text),
        ServerFormat::Json(key) => JsonFile::parse(text)?.add_server(key),
    })?;
    if is_skill_ours(&files)? {
        plan.set(&files.skill, Some(SKILL.into()), "skill")?;
    } else {
        plan.report(&files.skill, FileAction::Unchanged, "your own skill");
    }
    if stop_hook {
        edit(&mut plan, &files, &files.hooks, "stop hook", |text| {
            JsonFile::parse(text)?.add_stop_hook(client)
        })?;
    }
    plan.notes.push(client.next_step(matches!(scope, InstallScope::Project(_)), stop_hook));
    Ok(plan)
}

pub fn uninstall(
    client: Client,
    scope: &InstallScope<'_>,
    only_stop_hook: bool,
) -> Result<InstallPlan> {
    let files = client.files(scope)?;
    let mut plan = InstallPlan::default();
    if !only_stop_hook {
        if is_server_needed_by_another(client, scope, &files)? {
            let note = "The MCP server stays, because another client is set up to use it.";
            plan.notes.push(note.into());
        } else {
            let remove = |text: &str| match files.server_format {
                ServerFormat::Toml => toml::remove_server(text),
                ServerFormat::Json(key) => Ok(JsonFile::parse(text)?.remove_server(key)),
            };
            edit(&mut plan, &files, &files.server, "MCP server", remove)?;
        }
        if is_skill_ours(&files)? {
            plan.set(&files.skill, None, "skill")?;
        }
    }
    edit(&mut plan, &files, &files.hooks, "stop hook", |text| {
        Ok(JsonFile::parse(text)?.remove_stop_hook(client))
    })?;
    plan.changes.retain(|change| change.action != FileAction::Unchanged);
    let removed = plan.changes.iter().filter(|change| change.action == FileAction::Removed);
    let removed: Vec<_> = removed.map(|change| change.path.clone()).collect();
    for file in removed {
        plan.prune(&file, &files.top);
    }
    Ok(plan)
}

/// Claude Code and VS Code read the same file in a project.
fn is_server_needed_by_another(
    client: Client,
    scope: &InstallScope<'_>,
    files: &ClientFiles,
) -> Result<bool> {
    for other in Client::value_variants().iter().filter(|other| **other != client) {
        let theirs = other.files(scope)?;
        if theirs.server == files.server && theirs.skill.is_file() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_skill_ours(files: &ClientFiles) -> Result<bool> {
    Ok(files.read(&files.skill)?.is_none_or(|skill| skill.contains_str(SKILL_SIGNATURE)))
}

/// `change` gets a settings file's text, and returns the new text or what is wrong with the old.
/// A missing file has no text, and one that is left with none is removed.
fn edit(
    plan: &mut InstallPlan,
    files: &ClientFiles,
    path: &Path,
    what: &str,
    change: impl FnOnce(&str) -> Result<String, String>,
) -> Result<()> {
    let bad = |cause: String| {
        Code::BadConfig.error(
            format!("cannot edit {}: {}", path.display(), cause.trim_end()),
            "correct that file and run the command again; nothing was changed",
        )
    };
    let old = files.read(path)?.unwrap_or_default();
    let old = str::from_utf8(&old).map_err(|_| bad("it is not UTF-8".to_owned()))?;
    let text = old.trim_start_matches('\u{feff}');
    let new = change(text).map_err(bad)?;
    if new.is_empty() && (text.is_empty() || !path.is_symlink()) {
        return if text.is_empty() { Ok(()) } else { plan.set(path, None, what) };
    }
    // A link is the person's own arrangement, so it stays and must lead to something valid.
    let is_json = path.extension().is_some_and(|extension| extension == "json");
    let new = if new.is_empty() && is_json { "{}\n" } else { &new };
    let mark = &old[..old.len() - text.len()];
    plan.set_with_mode(path, Some([mark, new].concat().into_bytes()), files.new_mode(), what)
}
