//! Turns a draft into a comment, on the text that was on screen when it was begun.

use std::ops::Range;

use super::comment::create::comment;
use super::comment::documents::tree_with;
use super::comment::new_thread::{CountedIn, NewThread};
use super::comment::selection::Selection;
use super::drafts::{DisplayedLines, Draft, DraftTarget};
use super::reply::{edit, reply};
use super::select::CommentRef;
use crate::analysis::LocatedThread;
use crate::error::{Code, Result};
use crate::git::{self, Kind, Repo};
use crate::model::{Entry, Oid, Pinned, RepoPath, Side};
use crate::text::diff;
use crate::text::lines::Text;
use crate::workspace::Workspace;

/// Returns the thread that the draft started or went into.
pub fn post(workspace: &mut Workspace, draft: &Draft) -> Result<Vec<LocatedThread>> {
    let Draft { intent, body, suggestion, commit, .. } = draft.clone();
    let mut new = NewThread { intent, body, suggestion, commit, ..NewThread::default() };
    match &draft.subject {
        &DraftTarget::Reply(label) => return reply(workspace, &[label], &draft.body),
        &DraftTarget::Edit { label, comment } => {
            return edit(workspace, CommentRef { label, comment }, &draft.body);
        }
        DraftTarget::Verdict => {
            return Err(Code::Usage.error("this message goes with a verdict", "submit the review"));
        }
        _ if draft.branch != workspace.branch().name => {
            let name = draft.branch.as_deref().unwrap_or("a detached HEAD");
            let hint = "switch back to save it: the draft is kept";
            return Err(Code::Conflict.error(format!("this comment was begun on {name}"), hint));
        }
        DraftTarget::WholeReview | DraftTarget::CommitMessage => {}
        DraftTarget::File { path, pinned } => {
            new.path = Some(path.clone());
            if let Some(pinned) = *pinned
                && entry_in(&workspace.repo, pinned.tree, path).is_some()
            {
                new.counted = CountedIn::Pinned(pinned, Side::New);
            }
        }
        DraftTarget::Lines(seen) => {
            let (counted, lines) = counted_lines(workspace, seen)?;
            (new.path, new.counted) = (Some(seen.path.clone()), counted);
            new.selection = Selection::lines(lines.start + 1, lines.end);
            if new.suggestion.is_some() && new.body.trim().is_empty() {
                new.body = "Apply this suggestion.".to_owned();
            }
        }
    }
    Ok(comment(workspace, &[new])?.threads)
}

/// The version that the lines belong to, and their numbers in it.
fn counted_lines(
    workspace: &Workspace,
    seen: &DisplayedLines,
) -> Result<(CountedIn, Range<usize>)> {
    let counted = match (seen.pinned, seen.side) {
        (None, Side::New) => {
            // The file on disk has its real line endings, which a diff may not.
            let now = workspace.current()?.file_now(&seen.path)?.and_then(|file| file.text);
            if now.is_some_and(|now| now.contents().eq(seen.text.contents())) {
                CountedIn::Worktree
            } else {
                CountedIn::Seen(seen.text.clone())
            }
        }
        (None, Side::Old) => match lines_in_base(workspace, seen)? {
            Some(lines) => return Ok((CountedIn::Old, lines)),
            None => CountedIn::Pinned(pin_displayed(workspace, seen)?, Side::Old),
        },
        (Some(_), side) => CountedIn::Pinned(pin_displayed(workspace, seen)?, side),
    };
    Ok((counted, seen.lines.clone()))
}

/// The old side on screen may be a mark's version, or a base that has moved since.
fn lines_in_base(workspace: &Workspace, seen: &DisplayedLines) -> Result<Option<Range<usize>>> {
    let base = workspace.base()?.point.tree;
    let mut path = &seen.path;
    if entry_in(&workspace.repo, base, path).is_none() {
        let renames =
            git::renames_between(&workspace.repo, base, workspace.current()?.scan()?.tree)?;
        match seen.old_path.as_ref().filter(|old| renames.get(*old) == Some(path)) {
            Some(old_path) => path = old_path,
            None => return Ok(None),
        }
    }
    let find = |text: &Text| {
        let lines = diff::follow(&diff::content_hunks(&seen.text, text), seen.lines.clone());
        let there = lines.clone().map(|line| text.content(line));
        there.eq(seen.lines.clone().map(|line| seen.text.content(line))).then_some(lines)
    };
    Ok(git::checked_out_file(&workspace.repo, base, path)?.and_then(|file| find(file.lines()?)))
}

/// A tree that has the seen text at the file's path: the one that was shown, if it still can be.
fn pin_displayed(workspace: &Workspace, seen: &DisplayedLines) -> Result<Pinned> {
    let text = Entry::file(workspace.repo.in_memory(Kind::Blob, seen.text.bytes())?);
    let blob = git::stored_entry(&workspace.repo, &seen.path, text)?.id;
    let has_it = |pinned: &Pinned| {
        entry_in(&workspace.repo, pinned.tree, &seen.path).is_some_and(|entry| entry.id == blob)
    };
    if let Some(pinned) = seen.pinned.filter(has_it) {
        return Ok(pinned);
    }
    let tree = tree_with(workspace, &seen.path, seen.text.bytes().to_vec())?;
    Ok(Pinned { tree, round: seen.pinned.and_then(|pinned| pinned.round) })
}

/// A tree that was only ever in memory, such as the index's, may be gone.
fn entry_in(repo: &Repo, tree: Oid, path: &RepoPath) -> Option<Entry> {
    if repo.has_object(tree) { repo.file_at(tree, path).ok()? } else { None }
}
