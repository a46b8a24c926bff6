use std::path::Path;

use clap::Args;
use serde_json::json;

use crate::cli::input::read_input;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::threads;
use crate::document;
use crate::error::Result;
use crate::limits::BATCH_BYTES;
use crate::model::Label;
use crate::ops::{self, Collected, DEFAULT_AGE_DAYS, GcOptions};
use crate::text::plural::{count, some_labels, some_of};
use crate::text::safe;
use crate::workspace::Workspace;

/// Drop deleted threads and old snapshots, or purge a secret
#[derive(Args)]
#[command(after_help = "Examples:
  git crit gc --dry-run
  git crit gc --older-than 7
  git crit gc R12
  git crit gc --purge - <secrets.txt

An unresolved thread and its snapshots stay unless you name it. A resolved one keeps its own change.")]
pub struct GcArgs {
    /// Also drop these threads for good, whatever their status
    #[arg(value_name = "THREAD")]
    threads: Vec<String>,
    /// Show what would be dropped, and change nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// How long a thread must have been resolved, or a branch deleted
    #[arg(long, value_name = "DAYS", default_value_t = DEFAULT_AGE_DAYS)]
    older_than: u32,
    /// Instead, overwrite this text in every snapshot and comment; - reads one from each line of stdin
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["threads", "older_than"])]
    purge: Option<String>,
}

pub fn run(arguments: GcArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let (out, dry_run) = (&mut invocation.out, arguments.dry_run);
    if let Some(secret) = arguments.purge {
        return purge(out, &mut workspace, secret, dry_run);
    }
    let named = ops::labels_of(&workspace, &arguments.threads)?;
    let collected =
        ops::gc(&mut workspace, &GcOptions { named, age_days: arguments.older_than, dry_run })?;
    if out.is_json {
        let dropped: Vec<Label> = collected.threads.iter().map(|thread| thread.label).collect();
        out.versioned(json!({
            "dry_run": dry_run,
            "dropped": dropped,
            "trimmed": collected.trimmed,
            "branches": collected.branches,
            "snapshots": collected.snapshots,
            "files": collected.files,
            "snapshots_left": collected.snapshots_left,
            "stranded": collected.stranded,
        }));
        return Ok(());
    }
    print(out, &collected, if dry_run { "Would drop" } else { "Dropped" });
    if !collected.stranded.is_empty() {
        let labels = some_labels(&collected.stranded);
        out.note(format!("Kept, as unresolved threads of deleted branches: {labels}."));
        out.hint(format!("drop one by its label, as in `git crit gc {}`", collected.stranded[0]));
    }
    if !dry_run && ops::snapshots_slowing_fetch(&workspace)?.is_some() {
        out.hint("the rest still slow `git fetch`: let it skip them with `git config --add fetch.hideRefs refs/crit`");
    }
    Ok(())
}

fn print(out: &mut Output, collected: &Collected, verb: &str) {
    let mut lines = Vec::new();
    for thread in &collected.threads {
        let state = if thread.is_deleted() { "deleted" } else { thread.status().name() };
        let words = thread.comments().next().map(|first| threads::first_line(first.body));
        lines.push(format!("{} ({state}): {}", thread.label, words.unwrap_or_default()));
    }
    if !collected.trimmed.is_empty() {
        lines.push(format!("the snapshots of {} (resolved)", some_labels(&collected.trimmed)));
    }
    if !collected.branches.is_empty() {
        let names = some_of(collected.branches.iter().map(|name| safe::line(name).into_owned()));
        lines.push(format!("the marks and rounds of {names} (deleted)"));
    }
    out.lines(lines.iter().map(|line| format!("{verb} {line}")));
    let objects = [(collected.snapshots, "snapshot"), (collected.files, "file version")];
    let objects = objects.iter().filter(|(number, _)| *number > 0);
    let objects: Vec<String> = objects.map(|(number, noun)| count(*number, noun)).collect();
    let kept = count(collected.snapshots_left, "snapshot");
    if !objects.is_empty() {
        out.line(format_args!("{verb} {}, leaving {kept}.", objects.join(" and ")));
    } else if lines.is_empty() {
        out.line(format_args!("Nothing to drop; the store keeps {kept}."));
    }
}

fn purge(out: &mut Output, workspace: &mut Workspace, secret: String, dry_run: bool) -> Result<()> {
    let secrets = if secret == "-" {
        let input = read_input(Path::new("-"), BATCH_BYTES, BATCH_BYTES)?;
        input.lines().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect()
    } else {
        vec![secret]
    };
    let purged = ops::purge(workspace, &secrets, dry_run)?;
    let on_disk = purged.still_on_disk.iter().map(|file| file.to_string_lossy());
    if out.is_json {
        out.versioned(json!({
            "dry_run": dry_run,
            "found": purged.objects + purged.records > 0,
            "paths": purged.paths.iter().map(document::path_text).collect::<Vec<_>>(),
            "threads": purged.threads,
            "still_on_disk": on_disk.collect::<Vec<_>>(),
        }));
        return Ok(());
    }
    let verb = if dry_run { "Would purge" } else { "Purged" };
    for path in &purged.paths {
        out.line(format!("{verb} it from the snapshots of {}", out.path(path)));
    }
    if !purged.threads.is_empty() {
        let labels: Vec<Label> = purged.threads.iter().copied().collect();
        out.line(format_args!("{verb} it from {}", some_labels(&labels)));
    } else if purged.objects + purged.records == 0 {
        out.line("The store's current state does not have it.");
    } else if purged.paths.is_empty() {
        out.line(format_args!("{verb} it from the store's records"));
    }
    for file in on_disk {
        out.warn(format_args!("it is still in {}", safe::line(&file)));
    }
    if !dry_run {
        out.hint("the store's earlier states are forgotten; erase them from the disk with `git gc --prune=now`");
    }
    Ok(())
}
