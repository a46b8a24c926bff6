//! One exchange with the file.

use super::folder::{Folder, MIRROR_FILE};
use super::format::Mirror;
use super::merge::{Mirrored, merge_mirror};
use crate::error::{Code, Result};
use crate::ops::{self, Filter};
use crate::workspace::Workspace;

/// How often the file may change under one exchange before that gives up.
const ATTEMPTS: usize = 20;

/// Takes in what is new in the file, and then writes the review to it.
pub fn mirror(workspace: &mut Workspace) -> Result<Mirrored> {
    let folder = Folder::lock(workspace.current()?.require_worktree()?)?;
    let mut mirrored = Mirrored::default();

    if let Some(copy) = folder.displaced()?.and_then(|bytes| Mirror::parse(&bytes).ok()) {
        merge_mirror(workspace, &copy, &mut mirrored)?;
    }
    for _ in 0..ATTEMPTS {
        let read = folder.read()?;
        if let Some(bytes) = &read {
            merge_mirror(workspace, &Mirror::parse(bytes)?, &mut mirrored)?;
        }
        let mut threads = ops::list(workspace, &Filter { all: true, ..Filter::default() })?.threads;
        ops::unpin(workspace, &mut threads);
        let content = Mirror::of(workspace, &threads).to_bytes();
        mirrored.threads = threads.len();
        if read.as_ref() == Some(&content) {
            return Ok(mirrored);
        }
        let keep = |raced: &[u8]| merge_mirror(workspace, &Mirror::parse(raced)?, &mut mirrored);
        if folder.replace(read.as_deref(), &content, keep)? {
            return Ok(Mirrored { written: true, ..mirrored });
        }
    }
    Err(Code::Conflict.error(
        format!("{MIRROR_FILE} keeps changing, so it was not brought up to date"),
        "nothing in it was lost: run the command again",
    ))
}
