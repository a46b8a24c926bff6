//! Turns what linters and GitHub reviewers said into threads, each only once.

mod files;
mod finding;
mod fix;
pub mod format;
mod github;
mod habits;
mod hunk;
mod item;
mod known;
mod rdjson;
mod sarif;
mod span;

use rayon::prelude::*;

use self::files::ChangedLines;
use self::finding::ReportRemarks;
use self::format::{ImportFormat, ParsedReport};
use self::item::ImportItem;
use self::known::{ImportDecision, ImportedBefore};
use super::digest::digest;
use super::placement::Placement;
use crate::analysis::{self, LocatedThread};
use crate::error::{Code, Result};
use crate::model::{Label, LeftOut, Thread};
use crate::ops::{self, NewReply, NewThread};
use crate::text::plural::some_of;
use crate::workspace::{Workspace, transact, typed_path};

pub struct ImportOptions {
    /// None to tell it from the content.
    pub format: Option<ImportFormat>,
    pub changed_only: bool,
    /// Where the top of the repository was when the tool ran, if that was elsewhere.
    pub root: Option<String>,
}

/// What became of a report's items.
#[derive(Default)]
pub struct Imported {
    /// The new threads.
    pub threads: Vec<LocatedThread>,
    /// Replies added, to new threads and to earlier ones.
    pub replies: usize,
    /// Items that an earlier import brought.
    pub known: usize,
    pub remarks: ReportRemarks,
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

/// Adds what is new in a report: all of it, or nothing. If the tool failed, nothing new is an error.
pub fn import(
    workspace: &mut Workspace,
    report: &str,
    options: &ImportOptions,
) -> Result<Imported> {
    let (parsed, remarks) = format::parse(report, options.format)?;
    workspace.current()?.require_files()?;
    let mut imported = Imported { remarks, ..Imported::default() };
    let has_ids = matches!(parsed, ParsedReport::Comments(_));
    let mut items = match parsed {
        ParsedReport::Findings(findings) => {
            let names = findings.iter().filter_map(|finding| finding.file.as_ref());
            let files = files::read_named(workspace, names, options.root.as_deref());
            findings.into_par_iter().map(|finding| finding.place(&files)).collect()
        }
        ParsedReport::Comments(comments) => github::place(workspace, comments)?,
    };
    if options.changed_only {
        let changed = ChangedLines::of(workspace, &items)?;
        let (kept, left): (Vec<_>, Vec<_>) = items.into_iter().partition(|item| changed.has(item));
        imported.unchanged = left.iter().map(|item| 1 + item.replies.len()).sum();
        imported.unchanged_without_file =
            left.iter().filter(|item| item.placement == Placement::OnReview).count();
        items = kept;
    }
    if !items.is_empty() {
        let report_digest = (!has_ids).then(|| report_digest(workspace, report, options, &items));
        let threads = add_items(workspace, &items, report_digest.as_deref(), &mut imported)?;
        imported.threads = analysis::locate_threads(workspace, threads)?;
    }
    if imported.threads.is_empty() && !imported.remarks.failures.is_empty() {
        let failures = some_of(imported.remarks.failures.into_iter());
        let message = format!("the report says that the tool failed: {failures}");
        return Err(Code::BadInput.error(message, "put that right, and run the tool again"));
    }
    Ok(imported)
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

fn add_items(
    workspace: &mut Workspace,
    items: &[ImportItem],
    report: Option<&str>,
    imported: &mut Imported,
) -> Result<Vec<Thread>> {
    let (planned_on, known) = (workspace.store(), ImportedBefore::read(workspace)?);
    let planned = known.decide(workspace, items, report)?;
    let mut fresh: Vec<usize> = (0..items.len()).collect();
    fresh.retain(|&position| matches!(planned[position], ImportDecision::New));
    let new: Vec<NewThread> = fresh.iter().map(|&position| items[position].new.clone()).collect();
    let prepared = if new.is_empty() { None } else { Some(ops::prepare_threads(workspace, &new)?) };
    drop(new);
    let (opened, replies) = transact(workspace, "import", |transaction| {
        // Another import may have brought some of the items while the snapshot was taken.
        let workspace = transaction.workspace;
        let afresh;
        let (decisions, known) = if workspace.store() == planned_on {
            (&planned, &known)
        } else {
            let known = ImportedBefore::read(workspace)?;
            afresh = (known.decide(workspace, items, report)?, known);
            (&afresh.0, &afresh.1)
        };
        let is_new = |position: usize| matches!(decisions[position], ImportDecision::New);
        let threads = match &prepared {
            Some(prepared) => prepared.open_some(transaction, |nth| is_new(fresh[nth]))?,
            None => Vec::new(),
        };
        let new_items = fresh.iter().filter(|&&at| is_new(at)).map(|&at| &items[at]);
        let mut opened: Vec<(&ImportItem, Thread)> = new_items.zip(threads).collect();
        let mut added = 0;
        let mut add_replies = |thread: &mut Thread, replies: &[NewReply]| {
            added += replies.len();
            transaction.add_replies(thread, &Vec::from_iter(replies))
        };
        for (item, thread) in &mut opened {
            add_replies(thread, &item.replies)?;
        }
        for decision in decisions {
            if let ImportDecision::Continues(thread, replies) = decision {
                add_replies(&mut Thread::clone(thread), replies)?;
            }
        }
        if let Some(report) = report {
            known.remember(workspace, &mut transaction.changes, report);
        }
        Ok((opened, added))
    })?;
    let placed = |placement: Placement| {
        let alike = opened.iter().filter(|(item, _)| item.placement == placement);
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
