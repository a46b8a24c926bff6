use anstyle::Style;
use clap::Args;
use serde::Serialize;

use crate::analysis::{ChangeKind, ReviewState, Sides};
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::palette::paint;
use crate::cli::render::hints::hint;
use crate::cli::render::table::{self, Cell};
use crate::cli::render::threads::round_line;
use crate::cli::source::RoundArg;
use crate::document::{self, RoundView, StatusView};
use crate::error::Result;
use crate::model::{LeftOut, LeftOutReason, RepoPath, Round, Verdict};
use crate::ops::{self, FileStatus, HunkCounts, StatusReport, ThreadSummary};
use crate::setup::hook::{self, GateOff};
use crate::text::plural::{count, some_labels, some_of};
use crate::text::safe;
use crate::workspace::{BaseSource, TEAM_FILE, Workspace, read_rounds};

/// Show the changed files, what you have read, and how the threads stand
#[derive(Args, Default)]
#[command(after_help = "Examples:
  git crit status
  git crit status --tree --base origin/release
  git crit status --round")]
pub struct StatusArgs {
    /// Show the files under their folders
    #[arg(long)]
    tree: bool,
    #[command(flatten)]
    round: RoundArg,
}

pub fn run(arguments: StatusArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let chosen = arguments.round.round(&workspace)?;
    let status = ops::status(&workspace, &chosen.as_ref().map(Sides::from).unwrap_or_default())?;
    let rounds = read_rounds(&workspace)?;
    let summary = ops::thread_summary(&workspace, &status)?;
    let gate_off = hook::why_off(&workspace)?;
    let elsewhere = ops::waiting_elsewhere(&workspace, &status.listing)?;
    let out = &mut invocation.out;
    if out.is_json {
        #[derive(Serialize)]
        struct Fields {
            #[serde(flatten)]
            status: StatusView,
            round: Option<RoundView>,
            gate_off: Option<GateOff>,
            waiting_elsewhere: Vec<String>,
        }
        let round = chosen.as_ref().or(rounds.current_for(workspace.actor()));
        let round = round.map(|round| document::round_view(&workspace, round));
        out.answer(
            &workspace,
            Fields {
                status: document::status_view(&status, summary),
                round,
                gate_off,
                waiting_elsewhere: elsewhere,
            },
        );
        return Ok(());
    }
    out.line(heading(&workspace, &status, chosen.as_ref()));
    let is_current = |round: &Round| rounds.current() == Some(round);
    let live = rounds.rounds.iter().filter(|round| match round.verdict() {
        None => true,
        Some(verdict) => verdict == Verdict::ChangesRequested && is_current(round),
    });
    out.lines(live.map(|round| round_state(&workspace, round)));
    if !status.files.is_empty() {
        let rows = if arguments.tree {
            tree_rows(out, &status)
        } else {
            status.files.iter().map(|file| row(out, &status, file, flat_name(out, file))).collect()
        };
        out.line("");
        table::print(out, &rows);
    }
    if !status.left_out.is_empty() {
        out.line("\nLeft out of snapshots:");
        for item in &status.left_out {
            out.line(format!("  {}", document::left_out_label(item, |path| out.path(path))));
        }
    }
    let has_something_to_hold = summary.blocking > 0 || status.overtaken.is_some();
    print_summary(out, &summary);
    if let Some(text) =
        document::overtaken_text(status.overtaken.as_deref().unwrap_or_default(), |path| {
            out.path(path)
        })
    {
        out.line(format!("\n{}", paint(out.palette.alarm, text)));
    }
    if status.is_approved() && summary.blocking == 0 {
        out.line(format!("\n{}", paint(out.palette.good, "Approved as it is.")));
    }
    if status.passes_over_team_file {
        out.note(format!("This version of {TEAM_FILE} is passed over until you mark it or the default branch has it."));
    }
    if let Some(why) = gate_off.filter(|why| why.is_worth_saying(&workspace, has_something_to_hold))
    {
        out.note(why.explain());
    }
    super::list::note_the_rest(out, &workspace, &status.listing);
    if !elsewhere.is_empty() && !workspace.actor().is_agent() {
        let branches = some_of(elsewhere.iter().map(|name| safe::line(name).into_owned()));
        out.note(format!("Waiting for you on {branches}; see `git crit inbox`."));
    }
    let steps = document::steps_after_status(&workspace, &status, &summary, &rounds)?;
    let other_branch = if steps.is_empty() { None } else { workspace.context().branch.as_ref() };
    hint(out, steps);
    if let Some(branch) = other_branch {
        out.hint(format!("give each of those `--branch {}`", safe::line(branch)));
    }
    Ok(())
}

fn round_state(workspace: &Workspace, round: &Round) -> String {
    let state = match (round.verdict(), ops::waiting_for(workspace, Some(round)).first()) {
        (Some(verdict), _) => verdict.words().to_owned(),
        (None, Some(name)) => format!("{} is waiting", safe::line(name)),
        (None, None) => "open".to_owned(),
    };
    format!("{} ({state})", round_line(round))
}

fn heading(workspace: &Workspace, status: &StatusReport, round: Option<&Round>) -> String {
    let commit = status.base.point.commit.map(|commit| commit.short());
    let base = match (status.base.source, commit) {
        (BaseSource::Published, None) => {
            "from the first commit, as no remote is known to have any".to_owned()
        }
        (_, None) => "before the first commit".to_owned(),
        (source @ (BaseSource::Published | BaseSource::ReviewStart), Some(commit)) => {
            format!("since {commit}, {}", source.explain())
        }
        (source, Some(commit)) => {
            format!("since {} ({commit}, {})", safe::line(&status.base.name), source.explain())
        }
    };
    let pinned = round.filter(|round| round.old.is_some());
    let base = pinned.map_or(base, |round| safe::line(&round.source.to_string()).into_owned());
    let reviewed = status.files.iter().filter(|file| file.review == ReviewState::Reviewed).count();
    let all = status.files.len();
    let progress = if all == 0 { "no changes" } else { &format!("{reviewed}/{all} reviewed") };
    format!("On {}, {base}: {progress}", safe::line(workspace.branch().title()))
}

fn flat_name(out: &Output, status: &FileStatus) -> String {
    let from = status.file.renamed_from.as_ref().map(|from| format!("{} -> ", out.path(from)));
    from.unwrap_or_default() + &out.path(&status.file.path)
}

fn row(out: &Output, report: &StatusReport, status: &FileStatus, name: String) -> Vec<Cell> {
    let palette = out.palette;
    let state = match status.review {
        ReviewState::Reviewed => (palette.good, "✓"),
        ReviewState::Partial => (palette.good, "◐"),
        ReviewState::Stale => (palette.label, "•"),
        ReviewState::Unreviewed => (Style::new(), " "),
    };
    let dirty = LeftOut { path: status.file.path.clone(), reason: LeftOutReason::DirtySubmodule };
    let letter = match status.file.kind() {
        ChangeKind::Added => "A",
        ChangeKind::Modified => "M",
        ChangeKind::Deleted => "D",
        ChangeKind::Renamed => "R",
        ChangeKind::Unchanged if report.left_out.contains(&dirty) => "m",
        ChangeKind::Unchanged => "=",
    };
    let mut remarks = Vec::new();
    if status.review == ReviewState::Stale {
        remarks.push("stale".to_owned());
    } else if status.review == ReviewState::Partial {
        remarks.push("partial".to_owned());
    }
    if status.threads > 0 {
        remarks.push(count(status.threads, "thread"));
    }
    vec![
        (state.0, format!("{} {letter}", state.1)),
        (Style::new(), name),
        (palette.waiting, remarks.join(", ")),
    ]
}

fn tree_rows(out: &Output, status: &StatusReport) -> Vec<Vec<Cell>> {
    let (mut rows, mut open) = (Vec::new(), Vec::<&[u8]>::new());
    for file in &status.files {
        let mut folders: Vec<&[u8]> = file.file.path.components().collect();
        let name = folders.pop().unwrap_or_default();
        let shared = open.iter().zip(&folders).take_while(|(a, b)| a == b).count();
        for (depth, folder) in folders.iter().enumerate().skip(shared) {
            let name = format!("{}{}/", "  ".repeat(depth), RepoPath::new(*folder));
            rows.push(vec![(Style::new(), "   ".to_owned()), (out.palette.strong, name)]);
        }
        let name = format!("{}{}", "  ".repeat(folders.len()), RepoPath::new(name));
        rows.push(row(out, status, file, name));
        open = folders;
    }
    rows
}

fn print_summary(out: &mut Output, summary: &ThreadSummary) {
    let palette = out.palette;
    let mut unchanged = summary.handled_without_change.clone();
    unchanged.retain(|label| summary.whitespace_only.binary_search(label).is_err());
    let groups = [
        (Style::new(), "open", &summary.open),
        (Style::new(), "handled", &summary.handled),
        (Style::new(), "declined", &summary.declined),
        (palette.alarm, "handled with no change in the region", &unchanged),
        (palette.alarm, "handled with only whitespace changed", &summary.whitespace_only),
        (palette.alarm, "changed again since handled", &summary.changed_since_handled),
        (palette.alarm, "regressed", &summary.regressed),
    ];
    let mut lines = Vec::new();
    for (style, what, labels) in groups.into_iter().filter(|(.., labels)| !labels.is_empty()) {
        lines.push(paint(style, format_args!("{} {what}: {}", labels.len(), some_labels(labels))));
    }
    let HunkCounts { unclaimed_hunks, whitespace_hunks, stated_hunks } = summary.hunks;
    for (style, number, noun, rest) in [
        (palette.alarm, unclaimed_hunks, "unclaimed hunk", "since your review"),
        (Style::new(), whitespace_hunks, "unclaimed hunk", "of whitespace only"),
        (palette.waiting, stated_hunks, "hunk", "claimed on the agent's word"),
    ] {
        if number > 0 {
            lines.push(paint(style, format_args!("{} {rest}", count(number, noun))));
        }
    }
    if !lines.is_empty() {
        out.line(format!("\n{}", lines.join("\n")));
    }
}
