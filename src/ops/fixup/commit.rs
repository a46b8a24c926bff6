//! Makes the planned commits, and takes them all back if any goes wrong.

use super::plan::{FixupOptions, FixupPlan, plan_fixups, staged_after};
use super::replay::Fixup;
use crate::analysis;
use crate::error::{Code, Error, Result};
use crate::git::{self, Kind, TreeEdit};
use crate::model::{Entry, Label, Mode, Oid};
use crate::workspace::{BranchState, Workspace};

/// Commits these resolved threads' uncommitted work. With none named, that of all.
pub fn fixup(workspace: &Workspace, labels: &[Label], options: &FixupOptions) -> Result<FixupPlan> {
    let (mut plan, state) = (plan_fixups(workspace, labels, options)?, workspace.current()?);
    let (Some(start), false) = (state.head, plan.fixups.is_empty()) else { return Ok(plan) };
    let mut head = start;
    if let Err(error) = commit_all(&state, &mut plan.fixups, &mut head) {
        if head != start {
            git::move_head(state.repo, head, start, "crit fixup: taken back")?;
        }
        return Err(Error { hint: format!("{}; nothing was committed", error.hint), ..error });
    }
    Ok(plan)
}

/// `head` follows the commits that are ours to take back.
fn commit_all(state: &BranchState, fixups: &mut [Fixup], head: &mut Oid) -> Result<()> {
    let repo = state.repo;
    let mut tree = git::tree_of(repo, Some(*head))?;
    for fixup in fixups {
        tree = saved(state, tree, fixup)?;
        if git::find_commit(repo, "HEAD")? != *head {
            return Err(moved());
        }
        git::commit_tree(repo, tree, &fixup.commit.message)?;
        repo.forget_refs();
        let made = git::read_commit(repo, git::find_commit(repo, "HEAD")?)?;
        if made.parents != [*head] {
            return Err(moved());
        }
        *head = made.id;
        if made.tree != tree {
            let hint = "make the changes that it wants, or commit by hand";
            return Err(Code::Conflict.error("a hook changed what was to be committed", hint));
        } else if fixup.target.is_some() && made.subject() != fixup.commit.subject() {
            let message = format!(
                "a hook changed the subject to '{}', which would not be squashed",
                made.subject()
            );
            return Err(Code::Conflict
                .error(message, "have the hook pass over `fixup!` commits, or use --plain"));
        }
        fixup.commit = made;
    }
    let staged = staged_after(state, tree)?;
    git::save_tree(repo, staged)?;
    git::stage_difference(repo, state.scan()?.staged, staged)
}

fn moved() -> Error {
    Code::Conflict.error("the branch moved meanwhile", "look at `git log`, and run this again")
}

/// The parent's tree with the fixup's files, on disk.
fn saved(state: &BranchState, parent: Oid, fixup: &Fixup) -> Result<Oid> {
    let (repo, scan, mut edit) = (state.repo, state.scan()?, TreeEdit::default());
    for (path, mut entry) in fixup.files.iter().zip(repo.files_at(fixup.commit.tree, &fixup.files)?)
    {
        if let Some(Entry { id, mode }) = &mut entry
            && *mode != Mode::Submodule
        {
            // A scan knows large and LFS files by an id alone, and may have let go of other content.
            let is_left_out = analysis::is_left_out(&scan.left_out, path)
                && repo.file_at(scan.tree, path)?.is_some_and(|now| now.id == *id);
            let stored = if is_left_out { git::store_file(repo, path)? } else { None };
            *id = stored
                .map_or_else(|| repo.in_memory(Kind::Blob, repo.read(*id, Kind::Blob)?), Ok)?;
        }
        edit.set(path, entry);
    }
    let tree = repo.edit_tree(parent, &edit)?;
    git::save_tree(repo, tree).map(|()| tree)
}
