//! Keeps what an install writes in the working tree from passing for an agent's unread work.

use std::collections::BTreeMap;

use super::plan::{InstallPlan, read, real_path};
use crate::analysis::{self, ReviewState};
use crate::error::Result;
use crate::model::RepoPath;
use crate::ops;
use crate::workspace::{Context, typed_path};

/// Applies the plan, and marks exactly what it wrote as read.
/// A file that had unread edits already stays unread, and so does all that an agent installs.
pub fn apply_and_mark(plan: &mut InstallPlan, context: &Context) -> Result<()> {
    // Setting up needs no repository, nor a review that can be opened.
    let markable = markable_files(plan, context).unwrap_or_default();
    plan.apply()?;
    if !markable.is_empty()
        && let Err(error) = mark(&markable, context)
    {
        plan.notes.push(format!("These files are not marked as read: {}", error.message));
    }
    Ok(())
}

/// What each will hold. None if it is removed.
type Contents = BTreeMap<RepoPath, Option<Vec<u8>>>;

fn markable_files(plan: &InstallPlan, context: &Context) -> Result<Contents> {
    let (workspace, mut files) = (ops::open(context)?, Contents::new());
    for change in plan.changes.iter().filter(|change| change.changes_anything()) {
        if let Ok(path) = typed_path(&workspace, real_path(&change.path)) {
            files.insert(path, plan.content_of(&change.path)?);
        }
    }
    if files.is_empty() || workspace.actor().is_agent() {
        return Ok(Contents::new());
    }
    let state = workspace.current()?;
    let marks = analysis::rebased_marks(&state)?;
    for file in analysis::files_to_review(&state)?.files {
        if ReviewState::of(&file, &marks) != ReviewState::Reviewed {
            files.retain(|path, _| file.paths().all(|unread| unread != path));
        }
    }
    Ok(files)
}

fn mark(written: &Contents, context: &Context) -> Result<()> {
    let mut workspace = ops::open(context)?;
    let mut files = analysis::files_to_review(&workspace.current()?)?.files;
    let root = workspace.root()?;
    // This comes after the scan, so that another program's edit meanwhile is not marked.
    let is_as_written = |path: &RepoPath| {
        written.get(path).is_some_and(|content| {
            read(&root.join(path.as_path())).is_ok_and(|now| now == *content)
        })
    };
    files.retain(|file| file.paths().all(is_as_written));
    if !files.is_empty() {
        ops::mark_own_writes(&mut workspace, &files)?;
    }
    Ok(())
}
