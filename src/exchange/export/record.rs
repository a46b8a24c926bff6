//! A record to read: every thread with its conversation and what really changed.

use crate::analysis::LocatedThread;
use crate::document::{self, Place, ThreadState, WorkSection};
use crate::error::Result;
use crate::model::{Intent, RepoPath, Status};
use crate::ops::{self, ThreadReport};
use crate::text::blocks::Block;
use crate::text::lines::lossy;
use crate::text::markdown::{code, fenced, literal};
use crate::text::patch::{self, Binary};
use crate::workspace::Workspace;

pub fn export_markdown(workspace: &Workspace, threads: Vec<LocatedThread>) -> Result<String> {
    let title = format!("# Review of {}", code(workspace.branch().title()));
    let mut parts = vec![title, tally(&threads)];
    for report in ops::reports(workspace, threads)? {
        let thread = &report.located.thread;
        parts.push(format!("## {}: {}", thread.label, Place::of(&report.located).markdown()));
        let kind = match thread.opening().intent {
            Intent::Change => "Change request",
            Intent::Question => "Question",
            Intent::Note => "Note",
        };
        parts.push(format!("{kind}, {}.", ThreadState::of(&report.located).name()));
        if let Some(anchor) = &thread.opening().anchor {
            parts.push(fenced("", &lossy(&anchor.text.0)));
        }
        parts.push(document::conversation_markdown(thread));
        parts.extend(change(workspace, &report)?);
    }
    Ok(parts.join("\n\n") + "\n")
}

fn tally(threads: &[LocatedThread]) -> String {
    let mut counts = Vec::new();
    for status in [Status::Open, Status::Handled, Status::Resolved] {
        let count = threads.iter().filter(|located| located.thread.status() == status).count();
        if count > 0 {
            counts.push(format!("{count} {}", status.name()));
        }
    }
    if counts.is_empty() {
        return "No threads.".to_owned();
    }
    format!("Threads: {}.", counts.join(", "))
}

fn change(workspace: &Workspace, report: &ThreadReport) -> Result<Vec<String>> {
    let (change, spell) = (&report.change, |path: &RepoPath| code(&path.to_text()));
    let mut parts = Vec::from_iter(document::outcome_text(&report.located.thread, spell));
    let warnings = document::warning_texts(report, spell);
    if document::goes_beyond_region(&report.work) {
        let sections = document::work_sections(workspace, &report.work, RepoPath::to_string)?;
        parts.extend(sections.into_iter().map(work_section));
    } else if change.is_changed() {
        let title = if change.is_live { "The change so far:" } else { "The change:" };
        let diff = fenced("diff", &patch::patch_text(change.patches()));
        parts.push(format!("{title}\n\n{diff}"));
    } else if warnings.is_empty() && !change.is_live {
        parts.push("Nothing changed here.".to_owned());
    }
    parts.extend(warnings);
    Ok(parts)
}

fn work_section(section: WorkSection) -> String {
    match section {
        WorkSection::Heading(text) => format!("{}:", literal(&text)),
        WorkSection::Folded(remark) => literal(&remark.text),
        WorkSection::Diff { diff, remarks } => {
            let remarks = Vec::from_iter(remarks.into_iter().map(|remark| remark.text));
            let reasons = |block: &Block| block.remark(&remarks);
            let mut text = Vec::new();
            diff.write_patch(&mut text, Binary::Named, &reasons);
            let patch = fenced("diff", &lossy(&text));
            // A change without lines has no `@@` to carry its reason.
            match remarks.get(diff.hunks.len()) {
                Some(reason) => format!("{}, {reason}:\n\n{patch}", code(&diff.path().to_text())),
                None => patch,
            }
        }
    }
}
