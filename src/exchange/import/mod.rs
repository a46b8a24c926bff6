//! Turns what linters and GitHub reviewers said into threads, each only once.

mod files;
mod finding;
mod format;
mod github;
mod hunk;
mod known;
mod rdjson;
mod sarif;
mod span;

use std::ops::Range;

use rayon::prelude::*;

use self::files::{ChangedLines, Files};
pub use self::format::Format;
use self::format::Parsed;
use self::known::{Fate, Identity, Known};
use super::digest;
use super::placement::Placement;
use crate::error::Result;
use crate::model::{Id, Label, LeftOut, Thread};
use crate::review::{NewReply, NewThread, Review, Shown};

#[derive(Debug, Clone, Default)]
pub struct ImportOptions {
    /// None to tell it from the content.
    pub format: Option<Format>,
    pub changed_only: bool,
    /// Where the top of the repository was when the tool ran, if that was elsewhere.
    pub root: Option<String>,
}

/// What became of a report's items.
#[derive(Debug, Default)]
pub struct Imported {
    /// The new threads.
    pub threads: Vec<Shown>,
    /// Replies added, to new threads and to earlier ones.
    pub replies: usize,
    /// Items that an earlier import brought.
    pub known: usize,
    /// Items that the report itself withdraws: passed, suppressed or empty.
    pub dismissed: usize,
    /// Items that `changed_only` left out.
    pub unchanged: usize,
    /// How many of those name a file that is not here.
    pub unchanged_without_file: usize,
    /// New threads that are on a whole file because their lines were not found.
    pub on_file: Vec<Label>,
    /// New threads that are on the whole review because their file was not found.
    pub on_review: Vec<Label>,
    pub left_out: Vec<LeftOut>,
}

/// A finding, or a conversation, with its place here.
struct Item {
    new: NewThread,
    placement: Placement,
    /// The lines that it speaks of. A suggestion may need the thread to take in more.
    lines: Option<Range<usize>>,
    identity: Identity,
    /// The thread that it was exported from.
    exported_from: Option<Id>,
    replies: Vec<NewReply>,
}

impl Review {
    /// Adds what is new in a report: all of it, or nothing.
    pub fn import(&mut self, report: &str, options: &ImportOptions) -> Result<Imported> {
        let (parsed, dismissed) = format::parse(report, options.format)?;
        self.require_worktree(&*self.here()?)?;
        let mut imported = Imported { dismissed, ..Imported::default() };
        let has_ids = matches!(parsed, Parsed::Comments(_));
        let mut items = self.place_items(parsed, options)?;
        if options.changed_only {
            let changed = ChangedLines::of(self, &items)?;
            let (kept, left): (Vec<Item>, Vec<Item>) =
                items.into_iter().partition(|item| changed.has(item));
            imported.unchanged = left.iter().map(|item| 1 + item.replies.len()).sum();
            imported.unchanged_without_file =
                left.iter().filter(|item| item.placement == Placement::OnReview).count();
            items = kept;
        }
        if items.is_empty() {
            return Ok(imported);
        }
        let report_digest = (!has_ids).then(|| self.report_digest(report, options, &items));
        let threads = self.add_items(&items, report_digest.as_deref(), &mut imported)?;
        Ok(Imported { threads: self.show_threads(threads)?, ..imported })
    }

    /// The same report gives other threads if its paths are read otherwise, or other items are kept.
    fn report_digest(&self, report: &str, options: &ImportOptions, kept: &[Item]) -> String {
        let folder = self.path(".").unwrap_or_default();
        let root = options.root.as_deref().unwrap_or_default();
        let mut parts = vec![report.as_bytes(), folder.as_bytes(), root.as_bytes()];
        parts.extend(kept.iter().filter_map(|item| Some(item.new.place.as_ref()?.as_bytes())));
        digest(&parts)
    }

    fn place_items(&self, parsed: Parsed, options: &ImportOptions) -> Result<Vec<Item>> {
        match parsed {
            Parsed::Findings(findings) => {
                let names = findings.iter().filter_map(|finding| finding.file.as_ref());
                let files = Files::read(self, names, options.root.as_deref());
                Ok(findings.into_par_iter().map(|finding| finding.place(&files)).collect())
            }
            Parsed::Comments(comments) => github::place(self, comments),
        }
    }

    fn add_items(
        &mut self,
        items: &[Item],
        report: Option<&str>,
        imported: &mut Imported,
    ) -> Result<Vec<Thread>> {
        let (planned_on, known) = (self.store, Known::read(self)?);
        let planned = known.fates(self, items, report)?;
        let fresh: Vec<usize> =
            (0..items.len()).filter(|&position| matches!(planned[position], Fate::New)).collect();
        let new: Vec<NewThread> =
            fresh.iter().map(|&position| items[position].new.clone()).collect();
        let prepared = (!new.is_empty()).then(|| self.prepare_threads(&new)).transpose()?;
        drop(new);
        let (opened, replies) = self.write("import", |draft| {
            // Another import may have brought some of the items while the snapshot was taken.
            let afresh = (draft.review.store != planned_on).then(|| {
                let known = Known::read(draft.review)?;
                Result::Ok((known.fates(draft.review, items, report)?, known))
            });
            let afresh = afresh.transpose()?;
            let (fates, known) =
                afresh.as_ref().map_or((&planned, &known), |(fates, known)| (fates, known));
            let is_new = |position: usize| matches!(fates[position], Fate::New);
            let mut threads = match &prepared {
                Some(prepared) => draft.open_some_threads(prepared, |nth| is_new(fresh[nth]))?,
                None => Vec::new(),
            };
            let positions: Vec<usize> = fresh.iter().copied().filter(|&at| is_new(at)).collect();
            let mut added = 0;
            for (thread, &position) in threads.iter_mut().zip(&positions) {
                let replies: Vec<&NewReply> = items[position].replies.iter().collect();
                draft.add_replies(thread, &replies)?;
                added += replies.len();
            }
            for fate in fates {
                if let Fate::Continues(thread, replies) = fate {
                    let replies: Vec<&NewReply> = replies.iter().collect();
                    draft.add_replies(&mut Thread::clone(thread), &replies)?;
                    added += replies.len();
                }
            }
            if let Some(report) = report {
                known.remember(draft.review, &mut draft.changes, report);
            }
            Ok((positions.into_iter().zip(threads).collect::<Vec<_>>(), added))
        })?;
        let placed = |placement: Placement| {
            let alike =
                opened.iter().filter(|(position, _)| items[*position].placement == placement);
            alike.map(|(_, thread)| thread.label).collect()
        };
        imported.on_file = placed(Placement::OnFile);
        imported.on_review = placed(Placement::OnReview);
        imported.replies = replies;
        imported.known =
            items.iter().map(|item| 1 + item.replies.len()).sum::<usize>() - opened.len() - replies;
        imported.left_out = prepared.map(|prepared| prepared.left_out).unwrap_or_default();
        Ok(opened.into_iter().map(|(_, thread)| thread).collect())
    }
}
