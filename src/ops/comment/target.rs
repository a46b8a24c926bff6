//! What people type or paste to name a file's lines.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;

use super::new_thread::CountedIn;
use super::place::counted_tree;
use crate::analysis::document_at;
use crate::error::{Code, Result};
use crate::git::FileContent;
use crate::model::{RepoPath, Round, SourceName};
use crate::workspace::{Workspace, typed_path};

/// First and last line, counted from 1.
type Lines = (usize, usize);

/// `PATH`, `PATH:3`, `PATH:3-5`, `PATH:3:14` or `PATH#L3-L5`. The longest path that exists wins.
pub fn typed_target(
    workspace: &Workspace,
    typed: &OsStr,
    counted: &CountedIn,
) -> Result<(RepoPath, Option<Lines>)> {
    if typed.is_empty() {
        let hint = "name a file, or leave the path out to comment on the whole review";
        return Err(Code::BadPath.error("the path is empty", hint));
    }
    let parses = parses(typed.as_bytes());
    let readings = [&parses[..], &pasted(typed.as_bytes())].concat();
    if let Some((round, lines)) = named_document(workspace, &readings, counted)?
        && let Some(name) = round.document()
    {
        return Ok((name.clone(), lines));
    }
    let in_repo = |&(path, lines): &(&[u8], _)| {
        Some((typed_path(workspace, OsStr::from_bytes(path)).ok()?, lines))
    };
    for (path, lines) in readings.iter().filter_map(in_repo) {
        if workspace.repo.root()?.join(path.as_path()).symlink_metadata().is_ok() {
            return Ok((path, lines));
        }
    }
    let base_tree = || Some(workspace.base().ok()?.point.tree);
    if let Some(tree) = counted_tree(workspace, counted)?.or_else(base_tree) {
        for (path, lines) in readings.iter().filter_map(in_repo) {
            if workspace.repo.entry_at(tree, &path)?.is_some() {
                return Ok((path, lines));
            }
        }
    }
    // Nothing exists, so the error that follows should name the plainest reading.
    let (path, lines) = parses[parses.len() - 1];
    if let Some((file, rest)) = path.rsplit_once_str(":").or(path.rsplit_once_str("#"))
        && workspace.context().folder.join(OsStr::from_bytes(file)).is_file()
    {
        let message = format!("'{}' is not a line or a range of lines", rest.as_bstr());
        let hint = format!("write {0}:12 or {0}:12-14", file.as_bstr());
        return Err(Code::BadLines.error(message, hint));
    }
    Ok((typed_path(workspace, OsStr::from_bytes(path))?, lines))
}

/// The round on the document that this target names, by its name or its place on disk.
pub fn typed_document(workspace: &Workspace, typed: &OsStr) -> Result<Option<Round>> {
    let named = named_document(workspace, &parses(typed.as_bytes()), &CountedIn::Worktree)?;
    let Some((round, lines)) = named else { return Ok(None) };
    lines.map_or(Ok(()), |lines| check_reads_alike(workspace, &round, lines))?;
    Ok(Some(round))
}

/// A document in the working tree is shown in two versions, and the lines may be from either.
fn check_reads_alike(workspace: &Workspace, round: &Round, (start, end): Lines) -> Result<()> {
    let (Some(name), Some(tree)) = (round.document(), round.new) else { return Ok(()) };
    if document_at(workspace, name)?.is_none() {
        return Ok(());
    }
    let text = |file: Option<FileContent>| file.and_then(|file| file.text);
    let (on_disk, requested) =
        (workspace.current()?.file_now(name)?, workspace.file_in(tree, name)?);
    let Some((on_disk, requested)) = text(on_disk).zip(text(requested)) else { return Ok(()) };
    let [on_disk, requested] =
        [&on_disk, &requested].map(|text| text.contents().take(end).skip(start.saturating_sub(1)));
    if on_disk.eq(requested) {
        return Ok(());
    }
    let (message, number) = (
        format!("those lines of {name} have changed since its review was requested"),
        round.number,
    );
    let hint = format!("read it with `git crit diff --round {number}`, and add `--round {number}`");
    Err(Code::BadLines.error(message, hint))
}

fn named_document(
    workspace: &Workspace,
    readings: &[(&[u8], Option<Lines>)],
    counted: &CountedIn,
) -> Result<Option<(Round, Option<Lines>)>> {
    let state = workspace.current()?;
    let chosen = if let CountedIn::Pinned(pinned, _) = counted { pinned.round } else { None };
    for round in state.rounds()?.rounds.iter().rev() {
        let SourceName::Document { name, file } = &round.source else { continue };
        if chosen.is_some_and(|id| id != round.id) {
            continue;
        }
        for &(typed, lines) in readings {
            let typed = Path::new(OsStr::from_bytes(typed));
            let full = workspace.context().folder.join(typed).canonicalize().ok();
            let is_its_file = full.is_some() && full.as_deref() == file.as_deref().map(Path::new);
            // Its name serves in every folder that has no such file.
            let is_its_name = (full.is_none() && typed == name.as_path())
                || typed_path(workspace, typed).is_ok_and(|path| path == *name);
            let is_it = |meant: Round| meant.id == round.id;
            if is_its_file
                || (is_its_name
                    && (chosen.is_some() || document_at(workspace, name)?.is_some_and(is_it)))
            {
                return Ok(Some((round.clone(), lines)));
            }
        }
    }
    Ok(None)
}

/// Every way to read a target, from the longest path to the shortest.
fn parses(typed: &[u8]) -> Vec<(&[u8], Option<Lines>)> {
    let mut parses = vec![(typed, None)];
    if let Some((path, fragment)) = typed.rsplit_once_str("#L") {
        parses.extend(lines(fragment).map(|lines| (path, Some(lines))));
    }
    // Compilers and grep end a position with a colon.
    let mut rest = typed.strip_suffix(b":").unwrap_or(typed);
    for _ in ["line", "column"] {
        let Some((path, last)) = rest.rsplit_once_str(":") else { break };
        let Some(found) = lines(last) else { break };
        parses.push((path, Some(found)));
        rest = path;
    }
    parses
}

/// The same, without what comes along when a place is copied: a diff's `b/`, the `@` of an agent's
/// prompt, or the rest of a compiler's or grep's line.
fn pasted(typed: &[u8]) -> Vec<(&[u8], Option<Lines>)> {
    let bare = typed.strip_prefix(b"b/").or(typed.strip_prefix(b"@"));
    let mut readings = bare.map(parses).unwrap_or_default();
    // In `3:1-5:2` the rest is more of the place.
    if let [path, line, rest] = typed.splitn_str(3, ":").collect::<Vec<_>>()[..]
        && !rest.trim_start_with(|c| c.is_ascii_digit()).starts_with(b"-")
    {
        readings.extend(lines(line).map(|lines| (path, Some(lines))));
    }
    readings.retain(|(path, _)| !path.is_empty());
    readings
}

/// `3` or `3-5`, with GitHub's `L` before a line and `C7` after it.
fn lines(text: &[u8]) -> Option<Lines> {
    let line = |text: &str| {
        let digits = text.trim_start_matches('L').split('C').next()?;
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        if is_number { Some(digits.parse().unwrap_or(usize::MAX)) } else { None }
    };
    let text = text.to_str().ok()?;
    let (start, end) = text.split_once(['-', '–']).unwrap_or((text, text));
    Some((line(start)?, line(end)?))
}
