use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::filter::FilterArgs;
use crate::cli::output::Output;
use crate::cli::render::{count, some_of, threads};
use crate::error::Result;

use crate::exchange::headline;
use crate::review::{Filter, Listing, Review, Shown};

/// List the unresolved threads, where their text is now
#[derive(Args)]
#[command(after_help = "Examples:
  git crit list
  git crit list --json --status open
  git crit list --all --grep unwrap src/
  vim -q <(git crit list --format quickfix)")]
pub(in crate::cli) struct Arguments {
    /// Only threads on these files and folders
    paths: Vec<PathBuf>,
    /// Resolved threads too
    #[arg(short, long)]
    all: bool,
    /// The deleted threads instead, which `git crit restore` brings back
    #[arg(long)]
    deleted: bool,
    /// How to print them
    #[arg(long, value_enum, default_value_t = Format::Table, conflicts_with = "json")]
    format: Format,
    #[command(flatten)]
    filter: FilterArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Table,
    Quickfix,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let filter = Filter {
        deleted: arguments.deleted,
        ..arguments.filter.filter(review.paths(&arguments.paths)?, arguments.all)
    };
    let listing = review.list(&filter)?;
    let out = &mut invocation.out;
    if arguments.format == Format::Quickfix && !out.is_json {
        // Editors read stderr into the list too, so there are no remarks.
        review
            .in_working_tree(listing.threads)
            .iter()
            .for_each(|shown| out.line(quickfix(out, shown)));
        return Ok(());
    } else if out.is_json {
        let counts = json!({ "hidden": listing.hidden, "other_branches": listing.elsewhere.values().sum::<usize>(), "unreadable": listing.unreadable });
        threads::json(out, &review, &listing.threads, |shown| review.thread_view(shown), counts);
    } else if listing.threads.is_empty() {
        out.note(if listing.hidden == 0 { "No threads." } else { "No threads to show." });
    } else {
        threads::list(out, &review, &listing.threads, filter.all_branches);
    }
    if listing.hidden > 0 {
        out.note(format!(
            "{} hidden{}.",
            count(listing.hidden, "thread"),
            if filter.all { "" } else { "; --all shows the resolved ones too" }
        ));
    }
    note_the_rest(out, &review, &listing);
    // The process is about to end, and freeing many threads one by one would only delay that.
    std::mem::forget(listing);
    Ok(())
}

/// `path:line:column: text`. A thread without lines stands at the top of its file, and says why.
fn quickfix(out: &Output, shown: &Shown) -> String {
    format!(
        "{}:{}:1: {} {}",
        out.path(&shown.location.path.clone().unwrap_or_default()),
        shown.location.lines.as_ref().map_or(1, |lines| lines.start + 1),
        shown.thread.label,
        headline(shown)
    )
}

/// Mentions the threads that exist but are not in this listing's reach.
pub(super) fn note_the_rest(out: &mut Output, review: &Review, listing: &Listing) {
    if !listing.elsewhere.is_empty() {
        let title = |id| review.branch_by_id(id).map_or("?", |branch| branch.title());
        let branches = some_of(
            listing
                .elsewhere
                .iter()
                .map(|(id, unresolved)| format!("{unresolved} on {}", title(*id))),
        );
        out.note(format!(
            "Unresolved on other branches: {branches}; see `git crit list --all-branches`."
        ));
    }
    if listing.unreadable > 0 {
        out.warn(format!(
            "{} cannot be read; see `git crit verify`",
            count(listing.unreadable, "stored record")
        ));
    }
}
