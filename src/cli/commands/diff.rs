use std::ffi::OsString;

use clap::{Args, ValueHint};
use serde_json::json;

use crate::analysis::{self, ChangedFile, Comparison, LocatedThread, Sides};
use crate::cli::filter::ThreadsAndPaths;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::diff::{FormArgs, Printer, each_diff};
use crate::cli::render::threads;
use crate::cli::source::{RoundArg, SourceArgs};
use crate::document::{self, DocumentFile, PlacedThread};
use crate::error::{Code, Result};
use crate::model::{FileWork, Oid};
use crate::ops::{self, Filter};
use crate::workspace::Workspace;

/// Show the change with its threads, or what really changed for one thread
#[derive(Args)]
#[command(mut_arg("round", |round| round.conflicts_with("source")))]
#[command(after_help = "Examples:
  git crit diff                 # the whole change, with threads under their lines
  git crit diff R1              # the change to R1's lines, as a patch
  git crit diff R1 --work       # its whole fix, in every file
  git crit diff R1 --all        # everything between R1's two snapshots
  git crit diff --round         # what the agent asked you to review")]
pub struct DiffArgs {
    /// Threads whose change to show, and files and folders to keep to
    #[arg(value_name = "THREAD|PATH", value_hint = ValueHint::AnyPath)]
    targets: Vec<OsString>,
    /// Everything between the thread's snapshots, not only its region
    #[arg(short, long)]
    all: bool,
    /// Every hunk that belongs to the thread's fix, not only its region
    #[arg(long, conflicts_with = "all")]
    work: bool,
    #[command(flatten)]
    form: FormArgs,
    #[command(flatten)]
    round: RoundArg,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(arguments: DiffArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let words = ThreadsAndPaths::sort(&workspace, &arguments.targets)?;
    let mut round = arguments.round.round(&workspace)?;
    if !words.threads.is_empty() && (round.is_some() || arguments.source.is_given()) {
        let message = "a thread's change runs between its own snapshots, whatever the source";
        return Err(Code::Usage.error(message, "name either threads or a source"));
    } else if !words.threads.is_empty() {
        return of_threads(&mut invocation.out, &workspace, &words, &arguments);
    } else if arguments.all || arguments.work {
        let option = if arguments.all { "--all" } else { "--work" };
        let hint = format!("name one, as in `git crit diff R1 {option}`");
        return Err(Code::Usage.error(format!("{option} needs a thread"), hint));
    }
    if round.is_none() && !arguments.source.is_given() {
        round = ops::document_meant(&workspace, &words.paths)?;
    }
    let (sides, source) = match round {
        Some(round) => (Sides::from(&round), round.source),
        None => {
            let source = arguments.source.source()?;
            (ops::sides_of_source(&workspace, &source)?, source.name())
        }
    };
    let change = analysis::compare_sides(&workspace, &sides)?;
    analysis::check_paths(&workspace, &words.paths, &change.files)?;
    let change = change.narrowed(&words.paths);
    let filter = Filter { paths: words.paths, ..Filter::default() };
    let mut threads = ops::list(&workspace, &filter)?.threads;
    analysis::place_on(&workspace, &sides, &mut threads)?;
    if invocation.out.is_json {
        let base = ops::base_of_source(&workspace, &source, &sides)?;
        return as_json(&mut invocation.out, &workspace, base, &change, &threads, arguments.form);
    }
    with_threads(&mut invocation.out, &workspace, &sides, change, &threads, arguments.form)
}

fn of_threads(
    out: &mut Output,
    workspace: &Workspace,
    words: &ThreadsAndPaths,
    arguments: &DiffArgs,
) -> Result<()> {
    // Finding an open thread's work takes a walk of the working tree, which its region does not.
    let report = if arguments.work || out.is_json { ops::reports } else { ops::region_reports };
    let mut reports = report(workspace, ops::locate_named(workspace, &words.threads)?)?;
    for report in &mut reports {
        if arguments.all {
            report.change.files =
                ops::everything_as_diffs(workspace, &report.located.thread, &words.paths)?;
        } else if arguments.work {
            report.change.files = ops::work_patches(workspace, &report.work)?;
        }
        report.change.files.retain(|file| {
            file.path().is_selected_by(&words.paths) || file.old_path().is_selected_by(&words.paths)
        });
    }
    let mut printer = Printer::new(arguments.form);
    if out.is_json {
        printer.keep_visible(&mut reports);
        threads::reports_json(
            out,
            workspace,
            &reports,
            json!({ "whitespace_hidden": printer.hidden }),
        );
        return Ok(());
    }
    for report in &reports {
        let (label, change) = (report.located.thread.label, &report.change);
        if change.is_changed() && change.is_live {
            out.note(format!("{label}: from its before snapshot to now"));
        } else if !change.is_changed() && document::warnings(report).is_empty() {
            let scope = if arguments.all || arguments.work { "" } else { " in its region" };
            out.note(format!("{label}: no change{scope}"));
        }
        out.note_warnings(report);
        let work = report.located.thread.stored_work();
        if !arguments.all
            && !arguments.work
            && work.iter().any(FileWork::goes_beyond_region)
            && let Some(work) = document::work_text(work, |path| out.path(path))
        {
            out.note(format!(
                "There is more: its work is {work}. See `git crit diff {label} --work`."
            ));
        }
        if arguments.all || report.located.thread.opening().path.is_none() {
            out.note_left_out(&report.left_out);
        }
    }
    out.page(workspace, "diff")?;
    for report in &reports {
        let patches = Vec::from_iter(report.change.patches());
        printer.follow_moves_in(out, &patches);
        for file in &patches {
            printer.file(out, file, &[]);
        }
    }
    printer.finish(out);
    Ok(())
}

fn as_json(
    out: &mut Output,
    workspace: &Workspace,
    base: Option<Oid>,
    change: &Comparison,
    threads: &[LocatedThread],
    form: FormArgs,
) -> Result<()> {
    let (mut printer, left_out) = (Printer::new(form), document::left_out_views(&change.left_out));
    printer.follow_moves(out, workspace, &change.files);
    let diff = |file: &ChangedFile| analysis::diff_of(workspace, file);
    each_diff(out, &change.files, diff, |_, _, diff| printer.view(&diff, &[]))?;
    threads::json(
        out,
        workspace,
        threads,
        json!({ "base": base, "files": printer.views, "left_out": left_out, "whitespace_hidden": printer.hidden }),
    );
    Ok(())
}

fn with_threads(
    out: &mut Output,
    workspace: &Workspace,
    sides: &Sides,
    change: Comparison,
    threads: &[LocatedThread],
    form: FormArgs,
) -> Result<()> {
    let diff = |file: &ChangedFile| analysis::diff_of(workspace, file);
    out.note_left_out(&change.left_out);
    out.page(workspace, "diff")?;
    let mut printer = Printer::new(form);
    printer.has_headings = true;
    printer.follow_moves(out, workspace, &change.files);
    if printer.is_summary() || threads.is_empty() {
        each_diff(out, &change.files, diff, |out, _, diff| printer.file(out, &diff, &[]))?;
        printer.finish(out);
        return Ok(());
    }
    let files = document::files_with_threads(workspace, sides, change.files, threads)?;
    let diff = |file: &DocumentFile| file.diff(workspace);
    each_diff(out, &files, diff, |out, file, diff| {
        let place = |&at: &usize| PlacedThread::on_its_text(&threads[at], diff.as_ref());
        printer.readable(out, diff.as_ref(), &Vec::from_iter(file.threads.iter().map(place)), &[]);
    })?;
    printer.finish(out);
    Ok(())
}
