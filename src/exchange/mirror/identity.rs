//! Which thread an entry of the file stands for. Agents leave ids out, and use them twice.

use foldhash::HashMap;

use super::format::{MirrorThread, ids_in_file};
use crate::exchange::digest::digest;
use crate::exchange::placement::given_words;
use crate::model::{Branch, Thread};

pub struct Identities<'t> {
    branch: &'t Branch,
    /// By their ids in the file, which two branches may share.
    threads: HashMap<String, Vec<&'t Thread>>,
    /// The ids that this copy has used so far, each with the alias of its first entry.
    used: HashMap<String, String>,
}

impl<'t> Identities<'t> {
    pub fn new(branch: &'t Branch, stored: &'t [Thread]) -> Self {
        let mut threads: HashMap<String, Vec<&Thread>> = HashMap::default();
        for thread in stored {
            threads.entry(ids_in_file(&thread.events()[0]).0).or_default().push(thread);
        }
        Self { branch, threads, used: HashMap::default() }
    }

    /// The id that the next entry goes by, and its thread if the store has it.
    pub fn identify(&mut self, entry: &MirrorThread) -> (String, Option<&'t Thread>) {
        let alias = entry.alias();
        let is_repeat = *self.used.entry(entry.id.clone()).or_insert(alias.clone()) != alias;
        let (named, aliased) = (self.find(&entry.id, entry), self.find(&alias, entry));
        let is_another = match named {
            Some(thread) if entry.opens_like(thread) => false,
            // An agent that chose the id may have chosen it again for another place.
            Some(thread) => {
                is_repeat || !(entry.is_stamped_by(thread) || thread.id().to_string() == entry.id)
            }
            None => is_repeat,
        };
        if entry.id.is_empty() || aliased.is_some() || (is_another && entry.file.is_some()) {
            (alias, aliased)
        } else {
            (entry.id.clone(), named)
        }
    }

    /// The file may have been written before a switch of branch.
    fn find(&self, id: &str, entry: &MirrorThread) -> Option<&'t Thread> {
        let namesakes = || self.threads.get(id).into_iter().flatten().copied();
        namesakes()
            .find(|thread| entry.is_stamped_by(thread) || entry.opens_like(thread))
            .or_else(|| namesakes().find(|thread| self.branch.has(thread)))
    }
}

impl MirrorThread {
    /// An id of its own, which every copy of this entry gets.
    fn alias(&self) -> String {
        let line = self.range.map_or(0, |range| range.start_line);
        let place = format!("{}:{line}", self.file.as_deref().unwrap_or_default());
        format!("{}#{}", self.id, digest(&[place.as_bytes(), self.first_words().as_bytes()]))
    }

    fn first_words(&self) -> &str {
        self.comments.first().map_or("", |comment| comment.body.trim())
    }

    fn is_stamped_by(&self, thread: &Thread) -> bool {
        self.anchor.as_ref().is_some_and(|stamp| stamp.thread == thread.id())
    }

    fn opens_like(&self, thread: &Thread) -> bool {
        let body = thread.opening().body.as_str();
        [body].into_iter().chain(given_words(body)).any(|words| words.trim() == self.first_words())
    }
}
