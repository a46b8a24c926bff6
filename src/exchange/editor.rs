//! The threads as an editor needs them: by file, and in text that may not be saved yet.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::conversation::{paragraphs, traits};
use crate::error::Result;
use crate::model::{Label, RepoPath, Side, Status, Thread};
use crate::review::{Counted, Filter, Review, Shown};
use crate::text::Text;

impl Review {
    /// The branch's threads that are on files, resolved ones too, as they are on disk.
    pub fn threads_by_file(&self) -> Result<BTreeMap<RepoPath, Vec<Shown>>> {
        let mut files: BTreeMap<RepoPath, Vec<Shown>> = BTreeMap::new();
        let threads = self.list(&Filter { all: true, ..Filter::default() })?.threads;
        for shown in self.in_working_tree(threads) {
            if let Some(path) = shown.location.path.clone() {
                files.entry(path).or_default().push(shown);
            }
        }
        Ok(files)
    }

    /// For programs that take every line number for one of the file on disk. A thread on the old
    /// side gets no lines, and one from a round on some other version is looked for on disk.
    pub fn in_working_tree(&self, mut threads: Vec<Shown>) -> Vec<Shown> {
        let old = threads.iter_mut().filter(|shown| shown.thread.opening().side == Side::Old);
        old.for_each(|shown| shown.location.lines = None);
        self.unpin(&mut threads);
        threads
    }

    pub(super) fn unpin(&self, threads: &mut [Shown]) {
        let mut pinned: BTreeMap<RepoPath, Vec<&mut Shown>> = BTreeMap::new();
        for shown in threads.iter_mut().filter(|shown| shown.thread.opening().pinned.is_some()) {
            if let Some(path) = shown.location.path.clone() {
                pinned.entry(path).or_default().push(shown);
            }
        }
        for (path, threads) in pinned {
            let text = self.counted_text(&path, &Counted::Worktree).ok().flatten();
            self.follow_into(&path, text.unwrap_or_default(), threads);
        }
    }

    /// Moves one file's threads to where their text is in a buffer.
    pub fn follow_into<'s>(
        &self,
        path: &RepoPath,
        buffer: Arc<Text>,
        threads: impl IntoIterator<Item = &'s mut Shown>,
    ) {
        let mut movable: Vec<&mut Shown> =
            threads.into_iter().filter(|shown| shown.thread.opening().side == Side::New).collect();
        let plain: Vec<&Thread> = movable.iter().map(|shown| &shown.thread).collect();
        let locations = self.locate_in_text(path, buffer, &plain);
        movable.iter_mut().zip(locations).for_each(|(shown, location)| shown.location = location);
    }

    /// Handles those of these threads whose suggestion an editor has made and then saved.
    pub fn handle_applied(&mut self, labels: &[Label]) -> Result<()> {
        let mut threads = self.stored_threads(labels)?;
        threads.retain(|thread| thread.status() == Status::Open && !thread.is_deleted());
        let mut applied = Vec::new();
        for report in self.report(self.show_threads(threads)?)? {
            let (thread, change) = (&report.shown.thread, &report.change);
            let wanted: Vec<&[u8]> = thread
                .opening()
                .suggestion
                .iter()
                .flat_map(|text| text.lines())
                .map(str::as_bytes)
                .collect();
            let there: Vec<&[u8]> =
                change.after.iter().flat_map(|after| after.text.contents()).collect();
            let is_there = match wanted.is_empty() {
                true => report.shown.location.outdated,
                false => there.windows(wanted.len()).any(|lines| lines == wanted),
            };
            applied.extend((change.is_changed() && is_there).then_some(thread.label));
        }
        if !applied.is_empty() {
            self.handle(&applied, "Applied the suggestion in an editor.", false)?;
        }
        Ok(())
    }
}

/// The whole conversation, in Markdown.
pub fn conversation(shown: &Shown) -> String {
    let mut traits = traits(shown);
    if shown.thread.status() == Status::Open {
        traits.insert(0, "open");
    }
    let title = format!("**{}** ({})", shown.thread.label, traits.join(", "));
    [vec![title], paragraphs(&shown.thread)].concat().join("\n\n")
}
