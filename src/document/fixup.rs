//! What `fixup` did or would do, and the command that completes it.

use serde::Serialize;

use super::place::path_text;
use crate::model::{Label, Oid};
use crate::ops::{Fixup, Rebase};

#[derive(Debug, Serialize)]
pub struct FixupView<'f> {
    /// None in a dry run.
    id: Option<Oid>,
    subject: String,
    target: Option<Oid>,
    threads: &'f [Label],
    files: Vec<String>,
}

pub fn fixup_view(fixup: &Fixup) -> FixupView<'_> {
    FixupView {
        id: fixup.id(),
        subject: fixup.commit.subject(),
        target: fixup.target,
        threads: &fixup.threads,
        files: fixup.files.iter().map(path_text).collect(),
    }
}

/// Before 2.44 git squashes only with `-i`, whose list needs no editing here.
pub fn rebase_command(rebase: &Rebase) -> String {
    let merges = if rebase.has_merges { " --rebase-merges" } else { "" };
    let stash = if rebase.needs_stash { " --autostash" } else { "" };
    let onto = rebase.onto.map_or("--root".to_owned(), |id| format!("{:.12}", id.to_string()));
    format!("GIT_SEQUENCE_EDITOR=: git rebase --autosquash -i{merges}{stash} {onto}")
}
