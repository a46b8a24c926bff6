//! Keeps `.review/comments.json` and the store in step, for agents that can only edit files.

mod folder;
mod format;
mod identity;
mod merge;
mod watch;

pub use folder::MIRROR_FILE;
pub use watch::MirrorWatch;

use self::folder::Folder;
use self::format::Mirror;
use crate::error::{Code, Error, Result};
use crate::model::Label;
use crate::review::{Filter, Review};

/// How often the file may change under one exchange before that gives up.
const ATTEMPTS: usize = 20;

/// What one exchange brought in, and whether it wrote the file.
#[derive(Debug, Default, serde::Serialize)]
pub struct Mirrored {
    pub opened: Vec<Label>,
    /// Once for each comment that was added or edited.
    pub replied: Vec<Label>,
    pub handled: Vec<Label>,
    pub reopened: Vec<Label>,
    /// Threads that the file marks resolved without having seen that they were reopened.
    pub overruled: Vec<Label>,
    /// How many threads the file has now.
    pub threads: usize,
    pub written: bool,
}

impl Review {
    /// Takes in what is new in the file, and then writes the review to it.
    pub fn mirror(&mut self) -> Result<Mirrored> {
        let folder = Folder::lock(self.require_worktree(&*self.here()?)?)?;
        let mut mirrored = Mirrored::default();

        if let Some(copy) = folder.displaced()?.and_then(|bytes| Mirror::parse(&bytes).ok()) {
            self.merge_mirror(&copy, &mut mirrored)?;
        }
        for _ in 0..ATTEMPTS {
            let read = folder.read()?;
            if let Some(bytes) = &read {
                self.merge_mirror(&Mirror::parse(bytes)?, &mut mirrored)?;
            }
            let mut threads = self.list(&Filter { all: true, ..Filter::default() })?.threads;
            self.unpin(&mut threads);
            let content = Mirror::of(self, &threads).to_bytes();
            mirrored.threads = threads.len();
            if read.as_ref() == Some(&content) {
                return Ok(mirrored);
            }
            let keep = |raced: &[u8]| self.merge_mirror(&Mirror::parse(raced)?, &mut mirrored);
            if folder.replace(read.as_deref(), &content, keep)? {
                return Ok(Mirrored { written: true, ..mirrored });
            }
        }
        Err(Error::new(
            Code::Conflict,
            format!("{MIRROR_FILE} keeps changing, so it was not brought up to date"),
            "nothing in it was lost: run the command again",
        ))
    }
}
