//! What a reviewer needs for a verdict: on one thread, or on all that no thread asked for.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::files::file_notes;
use super::json::files::diff_view;
use super::json::threads::CommitView;
use super::remark::{Remark, Tone};
use super::request::View;
use super::review::Document;
use super::warnings::{left_out_text, warning_texts};
use super::work::{WorkSection, stated_text, work_sections, work_text};
use crate::analysis::{self, ChangedFile, ClaimedDiff, LocatedThread};
use crate::error::Result;
use crate::model::{Label, LeftOut, RepoPath, Side};
use crate::ops::{self, ThreadReport};
use crate::text::patch::FileDiff;
use crate::text::plural::{count, some_of};

#[derive(Default, Serialize)]
pub struct Dossier {
    /// What to know before reading anything else.
    pub findings: Vec<Remark>,
    /// The commented lines, unless an exhibit shows them in their file.
    pub quotes_lines: bool,
    pub exhibits: Vec<Exhibit>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Exhibit {
    Heading(String),
    Remark(Remark),
    File(ExhibitFile),
}

#[derive(Serialize)]
pub struct ExhibitFile {
    #[serde(serialize_with = "serialize_diff")]
    pub diff: Arc<FileDiff>,
    /// What its lines cannot say.
    pub notes: Vec<String>,
    /// One for each hunk and then one for a change without lines, or none.
    pub remarks: Vec<Remark>,
    /// Lines to show although they did not change.
    pub commented: Option<Range<usize>>,
}

fn serialize_diff<S: serde::Serializer>(diff: &Arc<FileDiff>, to: S) -> Result<S::Ok, S::Error> {
    diff_view(diff).serialize(to)
}

impl ExhibitFile {
    fn new(diff: FileDiff, remarks: Vec<Remark>) -> Self {
        Self { notes: file_notes(&diff), diff: Arc::new(diff), remarks, commented: None }
    }
}

impl Dossier {
    /// None if the document lacks the thread.
    pub fn on_thread(document: &Document, label: Label) -> Result<Option<Self>> {
        let threads = document.thread(label).into_iter().cloned().collect();
        let Some(report) = ops::reports(&document.workspace, threads)?.pop() else {
            return Ok(None);
        };
        let (thread, spell) = (&report.located.thread, RepoPath::to_string);
        let mut dossier = Self::default();
        for warning in warning_texts(&report, spell) {
            dossier.find(warning.replace('\n', " "), Tone::Alarm);
        }
        if let Some(text) = stated_text([thread], spell) {
            dossier.find(text, Tone::Stated);
        }
        if thread.is_on_whole_review() {
            dossier.find_left_out(&report.left_out);
        }
        dossier.quotes_lines = thread.opening().anchor.is_some();
        if !report.work.files.is_empty() {
            dossier.exhibits = work(document, &report)?;
        } else if report.change.is_changed() {
            dossier.exhibits = region_change(&report);
        } else if let (true, Some(commit)) =
            (thread.is_on_message(), CommitView::of(&report.located))
        {
            let line = |line: &str| Exhibit::Remark(Remark::new(line, Tone::Plain));
            dossier.exhibits.push(Exhibit::Heading("The message".to_owned()));
            dossier.exhibits.extend(commit.message.lines().map(line));
        } else if let Some(file) = lines_in_place(document, &report.located)? {
            let heading = Exhibit::Heading("The commented lines".to_owned());
            (dossier.exhibits, dossier.quotes_lines) = (vec![heading, Exhibit::File(file)], false);
        }
        Ok(Some(dossier))
    }

    /// Whatever the document's view is. Hunks that only change whitespace come last.
    pub fn on_unclaimed(document: &Document) -> Result<Self> {
        let workspace = &document.workspace;
        let since = analysis::came_in_since_review(workspace, &[])?;
        let claims = analysis::claims_on(workspace, &since.comparison.files)?;
        let unclaimed = |file: &ChangedFile| {
            Ok(claims.with_hints(workspace, analysis::diff_of(workspace, file)?).unclaimed())
        };
        let files: Vec<Option<ClaimedDiff>> =
            since.comparison.files.par_iter().map(unclaimed).collect::<Result<_>>()?;
        let mut dossier = Self::default();
        for (title, is_whitespace) in [("No thread asked for", false), ("Whitespace only", true)] {
            let parts = files.iter().flatten().filter_map(|file| part_of(file, is_whitespace));
            let parts = Vec::from_iter(parts);
            if !parts.is_empty() {
                let hunks = count(parts.iter().map(|part| part.remarks.len()).sum(), "hunk");
                let heading = format!("{title}: {hunks} in {}", count(parts.len(), "file"));
                dossier.exhibits.push(Exhibit::Heading(heading));
                dossier.exhibits.extend(parts.into_iter().map(Exhibit::File));
            }
        }
        if dossier.exhibits.is_empty() {
            dossier.find(View::Unclaimed.when_empty(), Tone::Plain);
        } else if since.review_point.is_none() && since.against_marks == 0 {
            dossier
                .find("Nothing has been reviewed yet, so this is the whole change.", Tone::Plain);
        }
        if !since.conflicts.is_empty() {
            let files = some_of(since.conflicts.iter().map(RepoPath::to_string));
            let text = format!("Upstream's edits are not left out where they conflict: {files}");
            dossier.find(text, Tone::Alarm);
        }
        dossier.find_left_out(&since.comparison.left_out);
        Ok(dossier)
    }

    fn find(&mut self, text: impl Into<String>, tone: Tone) {
        self.findings.push(Remark::new(text, tone));
    }

    fn find_left_out(&mut self, items: &[LeftOut]) {
        for text in items.chunks(1).filter_map(|item| left_out_text(item, RepoPath::to_string)) {
            self.find(text, Tone::Alarm);
        }
    }
}

fn work(document: &Document, report: &ThreadReport) -> Result<Vec<Exhibit>> {
    let exhibit = |section| match section {
        WorkSection::Heading(text) => Exhibit::Heading(text),
        WorkSection::Folded(remark) => Exhibit::Remark(remark),
        WorkSection::Diff { diff, remarks } => Exhibit::File(ExhibitFile::new(diff, remarks)),
    };
    let sections = work_sections(&document.workspace, &report.work, RepoPath::to_string)?;
    let mut exhibits: Vec<Exhibit> = sections.into_iter().map(exhibit).collect();
    // The first screen then says how far the work reaches below it.
    if report.work.files.len() > 1
        && let Some(extent) = work_text(&report.work.files, RepoPath::to_string)
    {
        exhibits.insert(0, Exhibit::Remark(Remark::new(format!("In all, {extent}"), Tone::Plain)));
    }
    Ok(exhibits)
}

fn region_change(ThreadReport { located, change, .. }: &ThreadReport) -> Vec<Exhibit> {
    let place = if located.thread.opening().path.is_some() { " in its region" } else { "" };
    let time = if change.is_live { " until now" } else { "" };
    let files = change.patches().map(|diff| Exhibit::File(ExhibitFile::new(diff, Vec::new())));
    [Exhibit::Heading(format!("What changed{place}{time}"))].into_iter().chain(files).collect()
}

/// None unless the file still has them.
fn lines_in_place(document: &Document, located: &LocatedThread) -> Result<Option<ExhibitFile>> {
    let (workspace, side) = (&document.workspace, located.thread.opening().side);
    let (Some(path), Side::New) = (&located.location.path, side) else { return Ok(None) };
    let file = analysis::unchanged_on(workspace, &document.sides, path.clone())?;
    if file.new.is_none() {
        return Ok(None);
    }
    let diff = analysis::diff_of(workspace, &file)?;
    let Some(lines) = located.lines_in(&diff) else { return Ok(None) };
    Ok(Some(ExhibitFile { commented: Some(lines), ..ExhibitFile::new(diff, Vec::new()) }))
}

/// The hunks that only change whitespace, or everything else. None if there is no such part.
fn part_of(file: &ClaimedDiff, is_whitespace: bool) -> Option<ExhibitFile> {
    let claims = file.claims().filter(|claim| claim.is_whitespace == is_whitespace);
    let remarks: Vec<Remark> = claims.map(Remark::on_claim).collect();
    if remarks.is_empty() {
        return None;
    }
    let pairs = file.diff.hunks.iter().zip(&file.hunks);
    let own = pairs.filter(|(_, claim)| claim.is_whitespace == is_whitespace);
    let hunks = Vec::from_iter(own.map(|(hunk, _)| hunk.clone()));
    let is_all = hunks.len() == file.hunks.len();
    Some(ExhibitFile::new(if is_all { file.diff.clone() } else { file.diff.last(&hunks) }, remarks))
}
