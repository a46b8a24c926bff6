//! Registers the MCP server, the skill and the stop hook with an agent's client.

pub mod client;
mod json;
pub mod stop;
mod toml;

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use clap::ValueEnum;

pub use self::client::InstallScope;
use self::client::{Client, ClientFiles, ServerEntry};
use self::json::JsonFile;
use super::plan::{FileAction, FileChange, InstallPlan, read};
use crate::error::{Code, Result};

const SKILL: &str = include_str!("SKILL.md");
/// A skill that lacks these words is the person's own.
const SKILL_SIGNATURE: &str = "`git crit install` writes this file";

pub fn install(client: Client, scope: &InstallScope<'_>, stop_hook: bool) -> Result<InstallPlan> {
    let files = client.files(scope)?;
    let mut plan = InstallPlan::default();
    edit(&mut plan, &files, &files.server, "MCP server", |text| match &files.server_entry {
        ServerEntry::Toml => toml::add_server(text),
        ServerEntry::Json(key, entry) => JsonFile::parse(text)?.add_server(key, entry),
    })?;
    if is_skill_ours(&files)? {
        plan.set(&files.skill, Some(SKILL.into()), "skill")?;
    } else {
        plan.report(&files.skill, FileAction::Unchanged, "your own skill");
    }
    if stop_hook {
        let hooks = files.hooks.as_ref().ok_or_else(|| {
            Code::Usage.error("this client has no stop hook", "install without --stop-hook")
        })?;
        edit(&mut plan, &files, hooks, "stop hook", |text| {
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
    let mut shared = Vec::new();
    if !only_stop_hook {
        shared = files_shared_with_installed_clients(scope, &files)?;
        if !shared.contains(&files.server) {
            edit(&mut plan, &files, &files.server, "MCP server", |text| {
                without_server(&files, text)
            })?;
        }
        if !shared.contains(&files.skill) && is_skill_ours(&files)? {
            plan.set(&files.skill, None, "skill")?;
        }
    }
    if let Some(hooks) = files.hooks.as_ref().filter(|hooks| !shared.contains(hooks)) {
        edit(&mut plan, &files, hooks, "stop hook", |text| {
            Ok(JsonFile::parse(text)?.remove_stop_hook(client))
        })?;
    }
    for file in shared.iter().filter(|file| file.exists()) {
        let file = file.strip_prefix(&files.top).unwrap_or(file).display();
        plan.notes.push(format!("{file} stays, because another client is set up to use it."));
    }
    plan.changes.retain(FileChange::changes_anything);
    let removed = plan.changes.iter().filter(|change| change.action == FileAction::Removed);
    let removed: Vec<_> = removed.map(|change| change.path.clone()).collect();
    for file in removed {
        plan.prune(&file, &files.top);
    }
    Ok(plan)
}

fn without_server(files: &ClientFiles, text: &str) -> Result<String, String> {
    match files.server_entry {
        ServerEntry::Toml => toml::remove_server(text),
        ServerEntry::Json(key, _) => Ok(JsonFile::parse(text)?.remove_server(key)),
    }
}

/// Another client counts as installed if a file that is its alone has our skill or server.
fn files_shared_with_installed_clients(
    scope: &InstallScope<'_>,
    ours: &ClientFiles,
) -> Result<Vec<PathBuf>> {
    let mut shared = Vec::new();
    for other in Client::value_variants() {
        let theirs = other.files(scope)?;
        let has_server = || {
            let settings = std::fs::read_to_string(&theirs.server).unwrap_or_default();
            without_server(&theirs, &settings).is_ok_and(|without| without != settings)
        };
        if theirs.server == ours.server && theirs.skill != ours.skill && theirs.skill.is_file() {
            shared.push(theirs.server);
        } else if theirs.skill == ours.skill && theirs.server != ours.server && has_server() {
            shared.extend([theirs.skill].into_iter().chain(theirs.hooks));
        }
    }
    shared.dedup();
    Ok(shared)
}

fn is_skill_ours(files: &ClientFiles) -> Result<bool> {
    files.check_is_inside(&files.skill)?;
    Ok(read(&files.skill)?.is_none_or(|skill| skill.contains_str(SKILL_SIGNATURE)))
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
    files.check_is_inside(path)?;
    let old = plan.content_of(path)?.unwrap_or_default();
    let old = str::from_utf8(&old).map_err(|_| bad("it is not UTF-8".to_owned()))?;
    let text = old.trim_start_matches('\u{feff}');
    let new = change(text).map_err(bad)?;
    if new.is_empty() && (text.is_empty() || !path.is_symlink()) {
        return if text.is_empty() { Ok(()) } else { plan.set(path, None, what) };
    }
    // A link is the person's own arrangement, so it stays and must lead to something valid.
    let is_json = path.extension().is_some_and(|extension| extension != "toml");
    let new = if new.is_empty() && is_json { "{}\n" } else { &new };
    let mark = &old[..old.len() - text.len()];
    plan.set_with_mode(path, Some([mark, new].concat().into_bytes()), files.new_mode(), what)
}
