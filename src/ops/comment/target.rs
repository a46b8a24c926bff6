//! What people type or paste to name a file's lines.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;

use super::new_thread::CountedIn;
use super::place::counted_tree;
use crate::error::{Code, Result};
use crate::model::RepoPath;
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
        return Err(Code::BadPath.error(
            "the path is empty",
            "name a file, or leave the path out to comment on the whole review",
        ));
    }
    let parses = parses(typed.as_bytes());
    for (path, lines) in &parses {
        let Ok(path) = typed_path(workspace, OsStr::from_bytes(path)) else { continue };
        if workspace.repo.root()?.join(path.as_path()).symlink_metadata().is_ok() {
            return Ok((path, *lines));
        }
    }
    let tree = counted_tree(workspace, counted)?
        .map_or_else(|| workspace.base().map(|base| base.point.tree), Ok)
        .ok();
    for (path, lines) in &parses {
        let (Ok(path), Some(tree)) = (typed_path(workspace, OsStr::from_bytes(path)), tree) else {
            continue;
        };
        if workspace.repo.entry_at(tree, &path)?.is_some() {
            return Ok((path, *lines));
        }
    }
    // Nothing exists, so the error that follows should name the plainest reading.
    let (path, lines) = parses[parses.len() - 1];
    let is_there = |file: &[u8]| workspace.context().folder.join(OsStr::from_bytes(file)).is_file();
    if let Some((file, rest)) =
        path.rsplit_once_str(":").or(path.rsplit_once_str("#")).filter(|(file, _)| is_there(file))
    {
        return Err(Code::BadLines.error(
            format!("'{}' is not a line or a range of lines", rest.as_bstr()),
            format!("write {0}:12 or {0}:12-14", file.as_bstr()),
        ));
    }
    Ok((typed_path(workspace, OsStr::from_bytes(path))?, lines))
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
        let Some((path, found)) =
            rest.rsplit_once_str(":").and_then(|(path, last)| Some((path, lines(last)?)))
        else {
            break;
        };
        parses.push((path, Some(found)));
        rest = path;
    }
    parses
}

/// `3` or `3-5`, with GitHub's `L` before a line and `C7` after it.
fn lines(text: &[u8]) -> Option<Lines> {
    let line = |text: &str| {
        let digits = text.trim_start_matches('L').split('C').next()?;
        (!digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
            .then(|| digits.parse().unwrap_or(usize::MAX))
    };
    let text = text.to_str().ok()?;
    let (start, end) = text.split_once(['-', '–']).unwrap_or((text, text));
    Some((line(start)?, line(end)?))
}
