//! What is new since an earlier answer. A cursor is the store's tree at that answer: the reader
//! holds it, so reading uses nothing up, and no clock decides what counts as new.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use crate::error::{Code, Error, Result};
use crate::model::round::Round;
use crate::model::{Id, Label, Oid, RepoPath, Thread};
use crate::review::{Review, Shown};
use crate::store::{Store, layout};

/// The default is the time before anything was written.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cursor(Option<Oid>);

pub struct Peek {
    pub round: Option<Round>,
    /// The unresolved threads, and those that were resolved or deleted since the cursor.
    pub threads: Vec<News>,
    pub cursor: Cursor,
}

pub struct News {
    pub shown: Shown,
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
        text.parse().map(|root| Self(Some(root))).map_err(|_| {
            Error::new(
                Code::BadInput,
                format!("'{text}' is not a cursor"),
                "copy the cursor of an earlier answer, or give 0 to see everything",
            )
        })
    }
}

impl Review {
    /// Stands for the review as it is now.
    pub fn cursor(&self) -> Cursor {
        Cursor(self.store.root())
    }

    /// None if git has pruned that state. Everything then counts as new, so nothing is missed.
    pub(super) fn store_at(&self, cursor: Cursor) -> Option<Store> {
        let is_ours =
            |root: &Oid| self.store.root().is_some_and(|now| now.0.kind() == root.0.kind());
        let root = cursor.0.filter(|root| is_ours(root) && self.repo.has_object(*root))?;
        Store::at(&self.repo, root).ok()
    }

    /// How the round and the threads stand, without waiting.
    pub fn peek(&self, number: Option<u32>, since: Cursor) -> Result<Peek> {
        let round = match number {
            Some(_) => Some(self.round(number)?),
            None => self.rounds()?.rounds.pop(),
        };
        let threads = self.store.threads(&self.repo, |thread| self.branch().has(thread))?.threads;
        let known = self.store_at(since).and_then(|then| self.known_in(then, &threads).ok());
        let mut news = Vec::new();
        let mut listed = Vec::new();
        for thread in threads {
            let earlier = known.as_ref().and_then(|known| known.version_of(&thread));
            let is_changed = earlier.is_none_or(|earlier| earlier.events() != thread.events());
            let is_live = thread.is_unresolved() && !thread.is_deleted();
            let is_news =
                is_changed && known.is_some() && (earlier.is_some() || !thread.is_deleted());
            if is_live || is_news {
                news.push((is_changed, new_comments(&thread, earlier)));
                listed.push(thread);
            }
        }
        let threads = self.show_threads(listed)?.into_iter().zip(news);
        let threads = threads
            .map(|(shown, (is_changed, comments))| News { shown, is_changed, comments })
            .collect();
        Ok(Peek { round, threads, cursor: self.cursor() })
    }

    /// Reads only the shards that have changed.
    fn known_in(&self, then: Store, threads: &[Thread]) -> Result<Known> {
        let now: BTreeSet<_> = self.store.shards(&self.repo)?.into_iter().collect();
        let same = then.shards(&self.repo)?.into_iter().filter(|shard| now.contains(shard));
        let same_shards: BTreeSet<RepoPath> = same.map(|(path, _)| path).collect();
        let labels = threads.iter().map(|thread| thread.label);
        let others: Vec<Label> =
            labels.filter(|label| !same_shards.contains(&layout::shard(*label))).collect();
        Ok(Known { same_shards, others: then.labelled(&self.repo, &others)? })
    }
}

/// The threads as they were at a cursor.
struct Known {
    same_shards: BTreeSet<RepoPath>,
    others: BTreeMap<Label, Thread>,
}

impl Known {
    fn version_of<'t>(&'t self, thread: &'t Thread) -> Option<&'t Thread> {
        match self.same_shards.contains(&layout::shard(thread.label)) {
            true => Some(thread),
            false => self.others.get(&thread.label),
        }
    }
}

fn new_comments(thread: &Thread, earlier: Option<&Thread>) -> Vec<Id> {
    let earlier = earlier.filter(|earlier| !earlier.is_deleted() || thread.is_deleted());
    let read: foldhash::HashMap<Id, &str> =
        earlier.into_iter().flat_map(Thread::comments).map(|said| (said.id, said.body)).collect();
    thread
        .comments()
        .filter(|said| read.get(&said.id) != Some(&said.body))
        .map(|said| said.id)
        .collect()
}
