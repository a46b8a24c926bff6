use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;

use crate::analysis::LocatedThread;
use crate::cli::filter::FilterArgs;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::threads;
use crate::document;
use crate::error::Result;
use crate::ops::{self, Filter, Listing};
use crate::text::plural::{count, some_of};
use crate::workspace::{Workspace, typed_paths};

/// List the unresolved threads, where their text is now
#[derive(Args)]
#[command(after_help = "Examples:
  git crit list
  git crit list --json --status open
  git crit list --all --grep unwrap src/
  vim -q <(git crit list --format quickfix)")]
pub struct ListArgs {
    /// Only threads on these files and folders
    paths: Vec<PathBuf>,
    /// Resolved threads too
    #[arg(short, long)]
    all: bool,
    /// The deleted threads instead, which `git crit restore` brings back
    #[arg(long)]
    deleted: bool,
    /// How to print them
    #[arg(long, value_enum, default_value_t = ListFormat::Table, conflicts_with = "json")]
    format: ListFormat,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ListFormat {
    Table,
    Quickfix,
}

pub fn run(arguments: ListArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let paths = typed_paths(&workspace, &arguments.paths)?;
    let filter =
        Filter { deleted: arguments.deleted, ..arguments.filter.filter(paths, arguments.all) };
    let listing = ops::list(&workspace, &filter)?;
    let out = &mut invocation.out;
    if arguments.format == ListFormat::Quickfix && !out.is_json {
        // Editors read stderr into the list too, so there are no remarks.
        for located in ops::in_working_tree(&workspace, listing.threads) {
            out.line(quickfix(out, &located));
        }
        return Ok(());
    } else if out.is_json {
        let counts = json!({ "hidden": listing.hidden, "other_branches": listing.elsewhere.values().sum::<usize>(), "unreadable": listing.unreadable });
        threads::json(out, &workspace, &listing.threads, counts);
    } else if listing.threads.is_empty() {
        out.note(if listing.hidden == 0 { "No threads." } else { "No threads to show." });
    } else {
        threads::list(out, &workspace, &listing.threads, filter.all_branches);
    }
    if listing.hidden > 0 {
        let advice = if filter.all { "" } else { "; --all shows the resolved ones too" };
        out.note(format!("{} hidden{advice}.", count(listing.hidden, "thread")));
    }
    note_the_rest(out, &workspace, &listing);
    // The process is about to end, and freeing many threads one by one would only delay that.
    std::mem::forget(listing);
    Ok(())
}

/// `path:line:column: text`. A thread without lines stands at the top of its file, and says why.
fn quickfix(out: &Output, located: &LocatedThread) -> String {
    let path = out.path(&located.location.path.clone().unwrap_or_default());
    let line = located.location.lines.as_ref().map_or(1, |lines| lines.start + 1);
    format!("{path}:{line}:1: {} {}", located.thread.label, document::headline(located))
}

/// Mentions the threads that exist but are not in this listing's reach.
pub fn note_the_rest(out: &mut Output, workspace: &Workspace, listing: &Listing) {
    if !listing.elsewhere.is_empty() {
        let title = |id| workspace.branch_by_id(id).map_or("?", |branch| branch.title());
        let counts = listing.elsewhere.iter().map(|(id, n)| format!("{n} on {}", title(*id)));
        let advice = "see `git crit list --all-branches`";
        out.note(format!("Unresolved on other branches: {}; {advice}.", some_of(counts)));
    }
    if listing.unreadable > 0 {
        let records = count(listing.unreadable, "stored record");
        out.warn(format!("{records} cannot be read; see `git crit verify`"));
    }
}
