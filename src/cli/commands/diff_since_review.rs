use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::analysis::{self, ChangedFile, SinceReview};
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::diff::{FormArgs, Printer, each_diff};
use crate::cli::render::threads;
use crate::error::Result;
use crate::model::{LeftOut, LeftOutReason, ReviewPoint, ReviewPointCause};
use crate::text::plural::count;
use crate::workspace::typed_paths;
use crate::{document, ops};

/// Show what changed since you looked, and which thread each hunk answers
#[derive(Args)]
#[command(after_help = "Examples:
  git crit diff-since-review
  git crit diff-since-review --unclaimed      # only what nobody asked for
  git crit diff-since-review --mark src/")]
pub struct DiffSinceReviewArgs {
    /// Only these files and folders
    paths: Vec<PathBuf>,
    /// Only the hunks that no thread asked for
    #[arg(long)]
    unclaimed: bool,
    /// Mark the files as they were shown
    #[arg(long, conflicts_with = "unclaimed")]
    mark: bool,
    #[command(flatten)]
    form: FormArgs,
}

pub fn run(arguments: DiffSinceReviewArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    if arguments.mark {
        workspace.require_person("change marks")?;
    }
    let paths = typed_paths(&workspace, &arguments.paths)?;
    let since = if arguments.unclaimed {
        analysis::came_in_since_review(&workspace, &paths)?
    } else {
        analysis::since_review(&workspace, &paths)?
    };
    let files = &since.comparison.files;
    let claims = analysis::claims_on(&workspace, files)?;
    let out = &mut invocation.out;
    explain(out, &since);
    out.page(&workspace, "diff")?;

    let (mut printer, mut shown) = (Printer::new(arguments.form), 0);
    // Without the claimed hunks, the old lines have other numbers.
    if !arguments.unclaimed {
        printer.follow_moves(out, &workspace, files);
    }
    let diff = |file: &ChangedFile| {
        let claimed = claims.with_hints(&workspace, analysis::diff_of(&workspace, file)?);
        Ok(if arguments.unclaimed { claimed.unclaimed() } else { Some(claimed) })
    };
    each_diff(out, files, diff, |out, _, claimed| {
        let Some(claimed) = claimed else { return };
        shown += 1;
        if out.is_json {
            printer.view(&claimed.diff, &Vec::from_iter(claimed.claims().cloned()));
        } else if claims.is_empty() {
            printer.file(out, &claimed.diff, &[]);
        } else {
            printer.file(
                out,
                &claimed.diff,
                &Vec::from_iter(claimed.claims().map(document::claim_text)),
            );
        }
    })?;
    printer.finish(out);
    let is_hidden = |item: &LeftOut| item.reason == LeftOutReason::NewlyIgnored;
    if files.is_empty() && since.comparison.left_out.iter().any(is_hidden) {
        out.note("Nothing else has changed since.");
    } else if files.is_empty() {
        out.note("Nothing has changed since.");
    } else if shown == 0 {
        out.note("Every hunk answers a thread.");
    }
    out.flush();
    // A reader who left early has not seen it all.
    let mut marked = Vec::new();
    if arguments.mark && !out.is_closed() {
        marked = ops::mark_as_shown(&mut workspace, &since.to_mark)?.files;
    }
    if out.is_json {
        out.answer(&workspace, json!({
            "review_point": since.review_point.map(|point| json!({ "cause": point.cause, "at": point.at.to_string() })),
            "never_marked": since.never_marked,
            "rebased": since.is_rebased,
            "conflicts": since.conflicts.iter().map(document::path_text).collect::<Vec<_>>(),
            "files": printer.views,
            "whitespace_hidden": printer.hidden,
            "left_out": document::left_out_views(&since.comparison.left_out),
            "marked": marked.iter().map(document::path_text).collect::<Vec<_>>(),
        }));
    } else if arguments.mark {
        let hidden = if printer.hidden > 0 { ", hidden whitespace included" } else { "" };
        out.note(format!("Marked {}{hidden}.", count(marked.len(), "file")));
    }
    Ok(())
}

fn explain(out: &mut Output, since: &SinceReview) {
    let mut point = "the base, as there is no review point yet".to_owned();
    if let Some(ReviewPoint { cause, at, .. }) = since.review_point {
        let cause = match cause {
            ReviewPointCause::FirstComment => "your first comment",
            ReviewPointCause::MarkAll => "mark --all",
            ReviewPointCause::Submit => "your last submit",
        };
        point = format!("the review point ({cause}, {})", threads::local_time(at));
    }
    let against = match since.against_marks {
        0 => point,
        all if all == since.comparison.files.len() && since.never_marked == 0 => {
            "your marks".to_owned()
        }
        some => format!("your marks for {}, and the rest with {point}", count(some, "file")),
    };
    let mut note = format!("Compared with {against}.");
    if since.never_marked > 0 {
        note += &format!(" {} never marked.", count(since.never_marked, "changed file"));
    }
    if since.documents.is_empty() || since.documents.len() < since.comparison.files.len() {
        out.note(note);
    }
    if !since.documents.is_empty() {
        let documents = out.some_paths(&since.documents);
        out.note(format!("Compared {documents} with what you last reviewed of it."));
    }
    if since.is_rebased {
        out.note("The base has moved; upstream's edits are left out.");
    }
    if !since.conflicts.is_empty() {
        let files = out.some_paths(&since.conflicts);
        out.note(format!("Upstream's edits conflict with what you reviewed in {files}, so the plain difference is shown there."));
    }
    out.note_left_out(&since.comparison.left_out);
}
