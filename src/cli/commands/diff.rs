use std::collections::BTreeMap;
use std::ffi::OsString;

use clap::{Args, ValueHint};
use serde_json::json;

use super::agent::{RoundArg, SourceArgs};
use crate::cli::Invocation;
use crate::cli::filter::Words;
use crate::cli::output::Output;
use crate::cli::render::diff::{self, DiffView, Extras, FormArgs, Printer};
use crate::cli::render::{self, paint, threads};
use crate::error::{Code, Error, Result};
use crate::model::{RepoPath, Side};
use crate::review::rounds::Sides;
use crate::review::views::left_out_views;
use crate::review::{Comparison, Filter, Review, Shown};
use crate::text::patch::FileDiff;

/// Show the change with its threads, or what really changed for one thread
#[derive(Args)]
#[command(mut_arg("round", |round| round.conflicts_with("source")))]
#[command(after_help = "Examples:
  git crit diff                 # the whole change, with threads under their lines
  git crit diff R1              # the change to R1's lines, as a patch
  git crit diff R1 --all        # everything between R1's two snapshots
  git crit diff --round         # what the agent asked you to review")]
pub(in crate::cli) struct Arguments {
    /// Threads whose change to show, and files and folders to keep to
    #[arg(value_name = "THREAD|PATH", value_hint = ValueHint::AnyPath)]
    targets: Vec<OsString>,
    /// Everything between the thread's snapshots, not only its region
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    form: FormArgs,
    #[command(flatten)]
    round: RoundArg,
    #[command(flatten)]
    source: SourceArgs,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let words = Words::sort(&review, &arguments.targets)?;
    let round = arguments.round.round(&review)?;
    if !words.threads.is_empty() && (round.is_some() || arguments.source.is_given()) {
        return Err(Error::new(
            Code::Usage,
            "a thread's change runs between its own snapshots, whatever the source",
            "name either threads or a source",
        ));
    } else if !words.threads.is_empty() {
        return of_threads(&mut invocation.out, &review, &words, &arguments);
    } else if arguments.all {
        return Err(Error::new(
            Code::Usage,
            "--all needs a thread",
            "name one, as in `git crit diff R1 --all`",
        ));
    }
    let sides = match &round {
        Some(round) => Sides::from(round),
        None => review.sides(&arguments.source.source()?)?,
    };
    let change = review.comparison(&sides)?;
    review.check_paths(&words.paths, &change)?;
    let mut listing = review.list(&Filter { paths: words.paths.clone(), ..Filter::default() })?;
    review.place_on(&sides, &mut listing.threads)?;
    with_threads(
        &mut invocation.out,
        &review,
        (&sides, &change.narrowed(&words.paths)),
        &listing.threads,
        arguments.form,
    )
}

fn of_threads(
    out: &mut Output,
    review: &Review,
    words: &Words,
    arguments: &Arguments,
) -> Result<()> {
    let mut reports = review.report(review.show_threads(review.threads_named(&words.threads)?)?)?;
    for report in &mut reports {
        if arguments.all {
            report.change.files = review.file_diffs(
                &review.everything_changed(&report.shown.thread)?.narrowed(&words.paths).files,
            )?;
        }
        report.change.files.retain(|file| {
            file.path().is_selected_by(&words.paths) || file.old_path().is_selected_by(&words.paths)
        });
    }
    if out.is_json {
        threads::json(out, review, &reports, |report| review.report_view(report), ());
        return Ok(());
    }
    for report in &reports {
        let (label, findings) = (report.shown.thread.label, threads::findings(out, report));
        match (report.change.is_changed(), report.change.is_live) {
            (true, true) => out.note(format!("{label}: from its before snapshot to now")),
            (false, _) if findings.is_empty() => out.note(format!(
                "{label}: no change{}",
                if arguments.all { "" } else { " in its region" }
            )),
            _ => {}
        }
        findings.into_iter().for_each(|finding| out.note(finding));
        if arguments.all || report.shown.thread.opening().path.is_none() {
            render::note_left_out(out, &report.left_out);
        }
    }
    out.page(review)?;
    let mut printer = Printer::new(arguments.form);
    reports
        .iter()
        .flat_map(|report| &report.change.files)
        .for_each(|file| printer.file(out, file, None));
    printer.finish(out);
    Ok(())
}

fn with_threads(
    out: &mut Output,
    review: &Review,
    (sides, change): (&Sides, &Comparison),
    shown: &[Shown],
    form: FormArgs,
) -> Result<()> {
    if out.is_json {
        let mut files = Vec::new();
        diff::each_diff(out, review, &change.files, |_, file| {
            files.push(DiffView::new(&file, None))
        })?;
        let more = json!({ "base": review.base()?.point.commit, "files": files, "left_out": left_out_views(&change.left_out) });
        threads::json(out, review, shown, |shown| review.thread_view(shown), more);
        return Ok(());
    }
    render::note_left_out(out, &change.left_out);
    out.page(review)?;
    let mut printer = Printer::new(form);
    if printer.is_summary() {
        diff::each_diff(out, review, &change.files, |out, file| printer.file(out, &file, None))?;
        printer.finish(out);
        return Ok(());
    }
    let mut by_path: BTreeMap<Option<RepoPath>, Vec<&Shown>> = BTreeMap::new();
    shown
        .iter()
        .for_each(|shown| by_path.entry(shown.location.path.clone()).or_default().push(shown));
    by_path
        .remove(&None)
        .into_iter()
        .flatten()
        .for_each(|shown| boxed(out, shown).into_iter().for_each(|line| out.line(line)));
    diff::each_diff(out, review, &change.files, |out, file| {
        let on_it = [file.path(), file.old_path()]
            .into_iter()
            .filter_map(|path| by_path.remove(&Some(path.clone())))
            .flatten();
        print_file(out, &file, &on_it.collect::<Vec<_>>());
    })?;
    // Threads on files that did not change are part of the review all the same.
    for (path, on_it) in by_path {
        match path.map(|path| review.unchanged_on(sides, &path)).transpose()?.flatten() {
            Some(file) => print_file(out, &file, &on_it),
            None => on_it
                .into_iter()
                .for_each(|shown| boxed(out, shown).into_iter().for_each(|line| out.line(line))),
        }
    }
    Ok(())
}

fn print_file(out: &mut Output, file: &FileDiff, on_it: &[&Shown]) {
    let mut extras = Extras::default();
    for shown in on_it {
        let side = shown.thread.opening().side;
        let Some(lines) = shown.lines_in(file) else {
            extras.at_top.extend(boxed(out, shown));
            continue;
        };
        extras.add_under(side, lines.end - 1, boxed(out, shown));
        extras.also.push(if side == Side::Old {
            lines
        } else {
            crate::text::diff::follow_back(&file.hunks, lines)
        });
    }
    diff::readable(out, file, &extras);
}

fn boxed(out: &Output, shown: &Shown) -> Vec<String> {
    let palette = out.palette;
    let (style, word) = threads::state(&palette, shown);
    let mut lines = vec![format!(
        "{}  {}  {}",
        paint(palette.label, shown.thread.label),
        paint(style, word),
        threads::place(out, shown)
    )];
    if let Some(anchor) = shown.thread.opening().anchor.as_ref().filter(|_| shown.location.outdated)
    {
        let original = anchor.text.0.split_inclusive(|&byte| byte == b'\n');
        lines.extend(original.map(|line| {
            paint(palette.faint, format_args!("was: {}", crate::text::safe::file_line(line)))
        }));
    }
    lines.extend(threads::conversation(&palette, &shown.thread));
    let edge = |number: usize| paint(palette.label, if number == 0 { "┌" } else { "│" });
    let body = lines.iter().enumerate().map(|(number, line)| format!("  {} {line}", edge(number)));
    body.chain([format!("  {}", paint(palette.label, "└"))]).collect()
}
