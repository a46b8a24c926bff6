use std::io::Read;

use clap::Args;
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::output::Output;
use crate::cli::render::table::{self, Cell};
use crate::cli::render::{count, some_of, threads};
use crate::error::{Error, Result};
use crate::model::Status;
use crate::review::views::path_text;
use crate::review::{Blocker, GateReason, GateVerdict, Push, Review};

/// Check whether a push may go ahead; the pre-push hook runs this
#[derive(Args)]
#[command(after_help = "Example:
  git crit gate && echo ready to push

It exits 1 while threads are blocking. Given a remote, it reads git's pre-push input.")]
pub(in crate::cli) struct Arguments {
    /// The remote's name, as git gives it to the hook
    remote: Option<String>,
    /// The remote's URL, as git gives it to the hook
    url: Option<String>,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let verdict = match &arguments.remote {
        Some(remote) => review.gate_pushes(remote, &read_pushes()?)?,
        None => review.gate_branch()?,
    };
    let out = &mut invocation.out;
    if !verdict.passes() {
        out.answer_no();
    }
    if out.is_json {
        print_json(out, &review, &verdict);
        return Ok(());
    }
    if verdict.sends_store {
        out.note("This push would publish refs/crit/store: your private review, with snapshots of untracked files.");
        out.hint("push branches by name and not with --mirror; to make a backup on purpose, add --no-verify");
    }
    if !verdict.blockers.is_empty() {
        out.note(format!("The push is held by {}:", count(verdict.blockers.len(), "thread")));
        let rows: Vec<Vec<Cell>> =
            verdict.blockers.iter().map(|blocker| row(out, &review, blocker)).collect();
        table::print(out, &rows);
    } else if arguments.remote.is_none() {
        out.note("Nothing is blocking a push.");
    }
    for shown in &verdict.regressed {
        out.note(format!(
            "{} has regressed in {}: its fix was undone. This does not block.",
            shown.thread.label,
            threads::place(out, shown)
        ));
    }
    Ok(())
}

fn read_pushes() -> Result<Vec<Push>> {
    let mut input = Vec::new();
    std::io::stdin()
        .read_to_end(&mut input)
        .map_err(|cause| Error::io("read what is being pushed", &cause))?;
    Push::parse_all(&crate::text::lossy(&input))
}

fn row(out: &Output, review: &Review, blocker: &Blocker) -> Vec<Cell> {
    let (thread, is_agent) = (&blocker.shown.thread, review.actor().is_agent());
    let label = thread.label;
    let step = match (blocker.reason, thread.status()) {
        (GateReason::UncommittedFix, _) => {
            let accept = if is_agent {
                String::new()
            } else {
                format!(", or accept that with `git crit resolve {label}`")
            };
            format!(
                "its fix is not committed: commit {}{accept}",
                some_of(blocker.files.iter().map(|path| out.path(path)))
            )
        }
        (_, Status::Open) if is_agent => format!("git crit handle {label} -m SUMMARY"),
        _ if is_agent => "waits for the reviewer".to_owned(),
        _ => format!("git crit resolve {label}"),
    };
    let mut cells = threads::brief(out, &blocker.shown);
    if blocker.reason == GateReason::Merged {
        cells[2].1 += &format!(" on {}", threads::branch_title(review, thread));
    }
    // The last column is cut to fit, and the command must not be.
    cells.insert(3, (out.palette.strong, step));
    cells
}

fn print_json(out: &mut Output, review: &Review, verdict: &GateVerdict) {
    let reason = |blocker: &Blocker| json!({ "label": blocker.shown.thread.label, "reason": blocker.reason, "files": blocker.files.iter().map(path_text).collect::<Vec<_>>() });
    let more = json!({
        "blocked": !verdict.passes(),
        "reasons": verdict.blockers.iter().map(reason).collect::<Vec<_>>(),
        "regressed": verdict.regressed.iter().map(|shown| shown.thread.label).collect::<Vec<_>>(),
        "sends_store": verdict.sends_store,
    });
    threads::json(
        out,
        review,
        &verdict.blockers,
        |blocker| review.thread_view(&blocker.shown),
        more,
    );
}
