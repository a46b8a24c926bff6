use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::output::Output;
use crate::cli::render::diff::{self, DiffView, FormArgs, Printer};
use crate::cli::render::{self, count, some_of, threads};
use crate::error::Result;
use crate::model::ReviewPointCause;
use crate::review::views::{VERSION, left_out_views, path_text};
use crate::review::{Claims, SinceReview};

/// Show what changed since you looked, and which thread each hunk answers
#[derive(Args)]
#[command(after_help = "Examples:
  git crit diff-since-review
  git crit diff-since-review --unclaimed      # only what nobody asked for
  git crit diff-since-review --mark src/")]
pub(in crate::cli) struct Arguments {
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

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    if arguments.mark {
        review.require_person("change marks")?;
    }
    let since = review.since_review(&review.paths(&arguments.paths)?)?;
    let files = &since.comparison.files;
    let (claims, no_claims) = (review.claims(files)?, Claims::default());
    // What is left after the claimed hunks is numbered afresh, and answers nothing.
    let shown_claims = if arguments.unclaimed { &no_claims } else { &claims };
    let out = &mut invocation.out;
    explain(out, &since);
    out.page(&review)?;

    let (mut printer, mut views, mut shown) = (Printer::new(arguments.form), Vec::new(), 0);
    diff::each_diff(out, &review, files, |out, file| {
        let Some(file) = (if arguments.unclaimed { claims.unclaimed(&file) } else { Some(file) })
        else {
            return;
        };
        shown += 1;
        match out.is_json {
            true => views.push(DiffView::new(&file, Some(shown_claims))),
            false => printer.file(out, &file, Some(shown_claims)),
        }
    })?;
    printer.finish(out);
    if shown == 0 {
        out.note(if files.is_empty() {
            "Nothing has changed since."
        } else {
            "Every hunk answers a thread."
        });
    }
    out.flush();
    // A reader who left early has not seen it all.
    let marked = if arguments.mark && !out.is_closed() {
        review.mark_as_shown(&since.to_mark)?.files
    } else {
        Vec::new()
    };
    if out.is_json {
        out.json(&json!({
            "version": VERSION,
            "branch": review.branch().name,
            "review_point": since.review_point.map(|point| json!({ "cause": point.cause, "at": point.at.to_string() })),
            "never_marked": since.never_marked,
            "rebased": since.is_rebased,
            "conflicts": since.conflicts.iter().map(path_text).collect::<Vec<_>>(),
            "files": views,
            "left_out": left_out_views(&since.comparison.left_out),
            "marked": marked.iter().map(path_text).collect::<Vec<_>>(),
        }));
    } else if arguments.mark {
        out.note(format!("Marked {}.", count(marked.len(), "file")));
    }
    Ok(())
}

fn explain(out: &mut Output, since: &SinceReview) {
    let point = since.review_point.map_or(
        "the base, as there is no review point yet".to_owned(),
        |point| {
            let cause = match point.cause {
                ReviewPointCause::FirstComment => "your first comment",
                ReviewPointCause::MarkAll => "mark --all",
                ReviewPointCause::Submit => "your last submit",
            };
            format!("the review point ({cause}, {})", threads::local_time(point.at))
        },
    );
    let against = match since.against_marks {
        0 => point,
        all if all == since.comparison.files.len() && since.never_marked == 0 => {
            "your marks".to_owned()
        }
        some => format!("your marks for {}, and the rest with {point}", count(some, "file")),
    };
    let never = if since.never_marked == 0 {
        String::new()
    } else {
        format!(" {} never marked.", count(since.never_marked, "changed file"))
    };
    out.note(format!("Compared with {against}.{never}"));
    if since.is_rebased {
        out.note("The base has moved; upstream's edits are left out.");
    }
    if !since.conflicts.is_empty() {
        let files = some_of(since.conflicts.iter().map(|path| out.path(path)));
        out.note(format!("Upstream's edits conflict with what you reviewed in {files}, so the plain difference is shown there."));
    }
    render::note_left_out(out, &since.comparison.left_out);
}
