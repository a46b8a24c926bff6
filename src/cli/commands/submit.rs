use clap::Args;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::output::Output;
use crate::cli::palette::paint;
use crate::cli::render::hints::hint;
use crate::error::Result;
use crate::model::Verdict;
use crate::ops::{SubmitOutcome, UnclaimedFile};
use crate::text::plural::{count, some_labels, some_of};
use crate::text::safe;
use crate::workspace::{Workspace, read_rounds};
use crate::{document, ops};

/// Hand your review to the agent; with nothing blocking, approve
#[derive(Args)]
#[command(after_help = "Examples:
  git crit submit
  git crit submit -m \"Nearly there.\"
  git crit submit --round 2

It exits 1, and submits nothing, if it would approve unclaimed hunks.")]
pub struct SubmitArgs {
    #[command(flatten)]
    message: MessageArgs,
    /// This round, and not the one that was requested last
    #[arg(long, value_name = "N")]
    round: Option<u32>,
    /// Approve, though there are hunks that no thread asked for and that you have not marked, or
    /// nothing is here while an agent waits elsewhere
    #[arg(long)]
    force: bool,
}

pub fn run(arguments: SubmitArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let message = arguments.message.given()?;
    let outcome =
        ops::submit(&mut workspace, arguments.round, message.as_deref(), arguments.force)?;
    let out = &mut invocation.out;
    let submitted = match outcome {
        SubmitOutcome::Given(submitted) => submitted,
        SubmitOutcome::Unclaimed(files) => {
            refuse(out, &workspace, &files);
            return Ok(());
        }
    };
    if out.is_json {
        let answer = json!({
            "round": document::round_view(&workspace, &submitted.round),
            "verdict": submitted.verdict,
            "open": submitted.open,
            "handled": submitted.handled,
            "waiting": submitted.waiting,
        });
        out.answer(&workspace, answer);
        return Ok(());
    }
    let is_approval = submitted.verdict == Verdict::Approved;
    let style = if is_approval { out.palette.good } else { out.palette.waiting };
    let blocking = [&submitted.open[..], &submitted.handled].concat();
    let which = if is_approval { String::new() } else { format!(" ({})", some_labels(&blocking)) };
    let verdict = paint(style, submitted.verdict.words());
    out.line(format!("Round {}: {verdict}{which}", submitted.round.number));
    if submitted.waiting.is_empty() {
        out.line("No agent is waiting.");
    } else {
        let names = submitted.waiting.iter().map(|name| safe::line(name).into_owned());
        out.line(format!("Delivered to {}.", some_of(names)));
    }
    if let Some(text) = document::stated_text(&submitted.reported, |path| out.path(path)) {
        out.note(text);
    }
    if workspace.branch().is_remote {
        let branch = safe::line(workspace.branch().title());
        out.hint(format!("to pass it on, `git crit export --format github --branch {branch}`"));
    } else {
        hint(out, document::step_after_submit(&submitted));
    }
    for other in read_rounds(&workspace)?.open() {
        out.hint(format!("round {0} is open too: `git crit diff --round {0}`, then `git crit submit --round {0}`", other.number));
    }
    Ok(())
}

fn refuse(out: &mut Output, workspace: &Workspace, files: &[UnclaimedFile]) {
    out.answer_no();
    if out.is_json {
        let view = |it: &UnclaimedFile| json!({ "path": document::path_text(&it.file.path), "hunks": it.hunks });
        return out.answer(
            workspace,
            json!({ "verdict": null, "unclaimed": Vec::from_iter(files.iter().map(view)) }),
        );
    }
    out.note(format!("Not approved: {}", document::unread_hunks_text(files)));
    for UnclaimedFile { file, hunks } in files {
        out.line(format!("  {}  {}", out.path(&file.path), count(*hunks, "hunk")));
    }
    out.hint("read them with `git crit diff-since-review --mark` and submit again, or approve them unread with --force");
}
