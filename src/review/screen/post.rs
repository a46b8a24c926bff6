//! Turns a draft into a comment, on the text that was on screen when it was begun.

use std::ops::Range;

use super::{Draft, SeenLines, Subject};
use crate::error::{Code, Error, Result};
use crate::git::{Kind, TreeEdit};
use crate::model::{Entry, Oid, Pinned, RepoPath, Side};
use crate::review::{CommentRef, Counted, NewThread, Review, Selection, Shown};
use crate::text::{Text, diff};

impl Review {
    /// Returns the thread that the draft started or went into.
    pub fn post(&mut self, draft: &Draft) -> Result<Vec<Shown>> {
        let mut new = NewThread {
            intent: draft.intent,
            body: draft.body.clone(),
            suggestion: draft.suggestion.clone(),
            ..NewThread::default()
        };
        match &draft.subject {
            &Subject::Reply(label) => return self.reply(&[label], &draft.body),
            &Subject::Edit { label, comment } => {
                return self.edit(CommentRef { label, comment }, &draft.body);
            }
            _ if draft.branch != self.branch().name => {
                let name = draft.branch.as_deref().unwrap_or("a detached HEAD");
                return Err(Error::new(
                    Code::Conflict,
                    format!("this comment was begun on {name}"),
                    "switch back to save it: the draft is kept",
                ));
            }
            Subject::Review => {}
            Subject::File { path, pinned } => {
                new.path = Some(path.clone());
                let pinned = pinned.filter(|pinned| self.entry_in(pinned.tree, path).is_some());
                new.counted =
                    pinned.map_or(Counted::Worktree, |pinned| Counted::Pinned(pinned, Side::New));
            }
            Subject::Lines(seen) => {
                let (counted, lines) = self.count(seen)?;
                (new.path, new.counted) = (Some(seen.path.clone()), counted);
                new.selection = Selection::lines(lines.start + 1, lines.end);
                if new.suggestion.is_some() && new.body.trim().is_empty() {
                    new.body = "Apply this suggestion.".to_owned();
                }
            }
        }
        Ok(self.comment(&[new])?.threads)
    }

    /// The version that the lines belong to, and their numbers in it.
    fn count(&self, seen: &SeenLines) -> Result<(Counted, Range<usize>)> {
        let counted = match (seen.pinned, seen.side) {
            (None, Side::New) => {
                // The file on disk has its real line endings, which a diff may not.
                let now = self.file_now(&*self.here()?, &seen.path)?.and_then(|file| file.text);
                match now.is_some_and(|now| now.contents().eq(seen.text.contents())) {
                    true => Counted::Worktree,
                    false => Counted::Seen(seen.text.clone()),
                }
            }
            (None, Side::Old) => match self.lines_in_base(seen)? {
                Some(lines) => return Ok((Counted::Old, lines)),
                None => Counted::Pinned(self.pin(seen)?, Side::Old),
            },
            (Some(_), side) => Counted::Pinned(self.pin(seen)?, side),
        };
        Ok((counted, seen.lines.clone()))
    }

    /// The old side on screen may be a mark's version, or a base that has moved since.
    fn lines_in_base(&self, seen: &SeenLines) -> Result<Option<Range<usize>>> {
        let base = self.base()?.point.tree;
        let mut path = &seen.path;
        if self.entry_in(base, path).is_none() {
            let renames = self.renames_between(base, self.look(&*self.here()?)?.seen)?;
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
        Ok(self.repo.tree_file(base, path)?.and_then(|file| find(file.lines()?)))
    }

    /// A tree that has the seen text at the file's path: the one that was shown, if it still can be.
    fn pin(&self, seen: &SeenLines) -> Result<Pinned> {
        let blob = self.repo.hold(Kind::Blob, seen.text.bytes())?;
        let has_it = |pinned: &Pinned| {
            self.entry_in(pinned.tree, &seen.path).is_some_and(|entry| entry.id == blob)
        };
        if let Some(pinned) = seen.pinned.filter(has_it) {
            return Ok(pinned);
        }
        let mut edit = TreeEdit::default();
        edit.set(&seen.path, Some(Entry::file(blob)));
        let tree = self.repo.edit_tree(self.repo.empty_tree(), &edit)?;
        Ok(Pinned { tree, round: seen.pinned.and_then(|pinned| pinned.round) })
    }

    /// A tree that was only ever in memory, such as the index's, may be gone.
    fn entry_in(&self, tree: Oid, path: &RepoPath) -> Option<Entry> {
        self.repo.has_object(tree).then(|| self.repo.file_at(tree, path).ok()?).flatten()
    }
}
