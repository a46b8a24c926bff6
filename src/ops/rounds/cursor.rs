//! What is new since an earlier answer. A cursor is the store's tree at that answer: the reader
//! holds it, so reading uses nothing up, and no clock decides what counts as new.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use super::approve::overtaken_since;
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Error, Result};
use crate::model::{Id, Label, Oid, RepoPath, Round, Thread};
use crate::store::{Store, layout};
use crate::workspace::{Workspace, find_round, read_rounds};

/// The default is the time before anything was written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cursor(Option<Oid>);

pub struct Peek {
    pub round: Option<Round>,
    /// The unresolved threads, and those that were resolved or deleted since the cursor.
    pub threads: Vec<ThreadUpdate>,
    /// With an approval, the files that have changed unread since.
    pub overtaken: Vec<RepoPath>,
    pub cursor: Cursor,
}

pub struct ThreadUpdate {
    pub located: LocatedThread,
    /// Anything has happened to it since the cursor.
    pub is_changed: bool,
    /// Its comments that were written or edited since.
    pub comments: Vec<Id>,
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(root) => root.fmt(f),
            None => f.write_str("0"),
        }
    }
}

impl FromStr for Cursor {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text == "0" {
            return Ok(Self(None));
        }
        let hint = "copy the cursor of an earlier answer, or give 0 to see everything";
        let bad = |_| Code::BadInput.error(format!("'{text}' is not a cursor"), hint);
        Ok(Self(Some(text.parse().map_err(bad)?)))
    }
}

/// Stands for the review as it is now.
pub fn current_cursor(workspace: &Workspace) -> Cursor {
    Cursor(workspace.store().root())
}

/// None if git has pruned that state. Everything then counts as new, so nothing is missed.
pub fn store_at(workspace: &Workspace, cursor: Cursor) -> Option<Store> {
    let is_ours =
        |root: &Oid| workspace.store().root().is_some_and(|now| now.0.kind() == root.0.kind());
    let root = cursor.0.filter(|root| is_ours(root) && workspace.repo.has_object(*root))?;
    Store::at(&workspace.repo, root).ok()
}

/// How the round and the threads stand, without waiting.
pub fn peek(workspace: &Workspace, number: Option<u32>, since: Cursor) -> Result<Peek> {
    let round = match number {
        Some(_) => Some(find_round(workspace, number)?),
        None => read_rounds(workspace)?.current_for(workspace.actor()).cloned(),
    };
    let threads = workspace.threads(|_| true)?;
    let known =
        store_at(workspace, since).and_then(|then| known_in(workspace, then, &threads).ok());
    let (mut update, mut listed) = (Vec::new(), Vec::new());
    for thread in threads {
        let earlier = known.as_ref().and_then(|known| known.version_of(&thread));
        let is_changed = earlier.is_none_or(|earlier| earlier.events() != thread.events());
        let is_news = is_changed && known.is_some() && (earlier.is_some() || !thread.is_deleted());
        if thread.is_live() || is_news {
            update.push((is_changed, new_comments(&thread, earlier)));
            listed.push(thread);
        }
    }
    let threads = analysis::locate_threads(workspace, listed)?.into_iter().zip(update);
    let threads = threads
        .map(|(located, (is_changed, comments))| ThreadUpdate { located, is_changed, comments })
        .collect();
    let overtaken = overtaken_since(
        workspace,
        round.as_ref(),
        round.as_ref().and_then(Round::submission_in_force),
    )?;
    Ok(Peek { round, threads, overtaken, cursor: current_cursor(workspace) })
}

/// Reads only the shards that have changed.
fn known_in(workspace: &Workspace, then: Store, threads: &[Thread]) -> Result<ThreadsAtCursor> {
    let now: BTreeSet<_> = workspace.store().shards(&workspace.repo)?.into_iter().collect();
    let same = then.shards(&workspace.repo)?.into_iter().filter(|shard| now.contains(shard));
    let same_shards: BTreeSet<RepoPath> = same.map(|(path, _)| path).collect();
    let labels = threads.iter().map(|thread| thread.label);
    let others: Vec<Label> =
        labels.filter(|label| !same_shards.contains(&layout::shard(*label))).collect();
    Ok(ThreadsAtCursor { same_shards, others: then.labelled(&workspace.repo, &others)? })
}

/// The threads as they were at a cursor.
struct ThreadsAtCursor {
    same_shards: BTreeSet<RepoPath>,
    others: BTreeMap<Label, Thread>,
}

impl ThreadsAtCursor {
    fn version_of<'t>(&'t self, thread: &'t Thread) -> Option<&'t Thread> {
        if self.same_shards.contains(&layout::shard(thread.label)) {
            Some(thread)
        } else {
            self.others.get(&thread.label)
        }
    }
}

fn new_comments(thread: &Thread, earlier: Option<&Thread>) -> Vec<Id> {
    let earlier = earlier.filter(|earlier| !earlier.is_deleted() || thread.is_deleted());
    let read: foldhash::HashMap<Id, &str> =
        earlier.into_iter().flat_map(Thread::comments).map(|said| (said.id, said.body)).collect();
    let unread = thread.comments().filter(|said| read.get(&said.id) != Some(&said.body));
    unread.map(|said| said.id).collect()
}
