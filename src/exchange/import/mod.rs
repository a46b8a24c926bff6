//! Turns what linters and GitHub reviewers said into threads, each only once.

mod files;
mod finding;
pub mod format;
mod github;
mod hunk;
mod known;
mod rdjson;
mod sarif;
mod span;

use std::ops::Range;

use rayon::prelude::*;

use self::files::{ChangedLines, NamedFiles};
use self::format::{ImportFormat, ParsedReport};
use self::known::{Identity, ImportDecision, ImportedBefore};
use super::digest::digest;
use super::placement::Placement;
use crate::analysis::{self, LocatedThread};
use crate::error::Result;
use crate::model::{Id, Label, LeftOut, Thread};
use crate::ops::{self, NewReply, NewThread};
use crate::workspace::{Workspace, transact, typed_path};

#[derive(Debug, Clone, Default)]
pub struct ImportOptions {
    /// None to tell it from the content.
    pub format: Option<ImportFormat>,
    pub changed_only: bool,
    /// Where the top of the repository was when the tool ran, if that was elsewhere.
    pub root: Option<String>,
}

/// What became of a report's items.
#[derive(Debug, Default)]
pub struct Imported {
    /// The new threads.
    pub threads: Vec<LocatedThread>,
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
pub struct ImportItem {
    new: NewThread,
    placement: Placement,
    /// The lines that it speaks of. A suggestion may need the thread to take in more.
    lines: Option<Range<usize>>,
    identity: Identity,
    /// The thread that it was exported from.
    exported_from: Option<Id>,
    replies: Vec<NewReply>,
}

/// Adds what is new in a report: all of it, or nothing.
pub fn import(
    workspace: &mut Workspace,
    report: &str,
    options: &ImportOptions,
) -> Result<Imported> {
    let (parsed, dismissed) = format::parse(report, options.format)?;
    workspace.current()?.require_worktree()?;
    let mut imported = Imported { dismissed, ..Imported::default() };
    let has_ids = matches!(parsed, ParsedReport::Comments(_));
    let mut items = place_items(workspace, parsed, options)?;
    if options.changed_only {
        let changed = ChangedLines::of(workspace, &items)?;
        let (kept, left): (Vec<ImportItem>, Vec<ImportItem>) =
            items.into_iter().partition(|item| changed.has(item));
        imported.unchanged = left.iter().map(|item| 1 + item.replies.len()).sum();
        imported.unchanged_without_file =
            left.iter().filter(|item| item.placement == Placement::OnReview).count();
        items = kept;
    }
    if items.is_empty() {
        return Ok(imported);
    }
    let report_digest = (!has_ids).then(|| report_digest(workspace, report, options, &items));
    let threads = add_items(workspace, &items, report_digest.as_deref(), &mut imported)?;
    Ok(Imported { threads: analysis::locate_threads(workspace, threads)?, ..imported })
}

/// The same report gives other threads if its paths are read otherwise, or other items are kept.
fn report_digest(
    workspace: &Workspace,
    report: &str,
    options: &ImportOptions,
    kept: &[ImportItem],
) -> String {
    let folder = typed_path(workspace, ".").unwrap_or_default();
    let root = options.root.as_deref().unwrap_or_default();
    let mut parts = vec![report.as_bytes(), folder.as_bytes(), root.as_bytes()];
    parts.extend(kept.iter().filter_map(|item| Some(item.new.place.as_ref()?.as_bytes())));
    digest(&parts)
}

fn place_items(
    workspace: &Workspace,
    parsed: ParsedReport,
    options: &ImportOptions,
) -> Result<Vec<ImportItem>> {
    match parsed {
        ParsedReport::Findings(findings) => {
            let names = findings.iter().filter_map(|finding| finding.file.as_ref());
            let files = NamedFiles::read(workspace, names, options.root.as_deref());
            Ok(findings.into_par_iter().map(|finding| finding.place(&files)).collect())
        }
        ParsedReport::Comments(comments) => github::place(workspace, comments),
    }
}

fn add_items(
    workspace: &mut Workspace,
    items: &[ImportItem],
    report: Option<&str>,
    imported: &mut Imported,
) -> Result<Vec<Thread>> {
    let (planned_on, known) = (workspace.store(), ImportedBefore::read(workspace)?);
    let planned = known.decide(workspace, items, report)?;
    let fresh: Vec<usize> = (0..items.len())
        .filter(|&position| matches!(planned[position], ImportDecision::New))
        .collect();
    let new: Vec<NewThread> = fresh.iter().map(|&position| items[position].new.clone()).collect();
    let prepared = (!new.is_empty()).then(|| ops::prepare_threads(workspace, &new)).transpose()?;
    drop(new);
    let (opened, replies) = transact(workspace, "import", |transaction| {
        // Another import may have brought some of the items while the snapshot was taken.
        let afresh = (transaction.workspace.store() != planned_on).then(|| {
            let known = ImportedBefore::read(transaction.workspace)?;
            Result::Ok((known.decide(transaction.workspace, items, report)?, known))
        });
        let afresh = afresh.transpose()?;
        let (decide, known) =
            afresh.as_ref().map_or((&planned, &known), |(decide, known)| (decide, known));
        let is_new = |position: usize| matches!(decide[position], ImportDecision::New);
        let mut threads = match &prepared {
            Some(prepared) => transaction.open_some_threads(prepared, |nth| is_new(fresh[nth]))?,
            None => Vec::new(),
        };
        let positions: Vec<usize> = fresh.iter().copied().filter(|&at| is_new(at)).collect();
        let mut added = 0;
        for (thread, &position) in threads.iter_mut().zip(&positions) {
            let replies: Vec<&NewReply> = items[position].replies.iter().collect();
            transaction.add_replies(thread, &replies)?;
            added += replies.len();
        }
        for fate in decide {
            if let ImportDecision::Continues(thread, replies) = fate {
                let replies: Vec<&NewReply> = replies.iter().collect();
                transaction.add_replies(&mut Thread::clone(&thread), &replies)?;
                added += replies.len();
            }
        }
        if let Some(report) = report {
            known.remember(transaction.workspace, &mut transaction.changes, report);
        }
        Ok((positions.into_iter().zip(threads).collect::<Vec<_>>(), added))
    })?;
    let placed = |placement: Placement| {
        let alike = opened.iter().filter(|(position, _)| items[*position].placement == placement);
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
