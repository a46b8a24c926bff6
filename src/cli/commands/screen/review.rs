use std::io::IsTerminal;

use clap::Args;

use crate::cli::Invocation;
use crate::cli::commands::agent::{RoundArg, SourceArgs, copy_text};
use crate::cli::environment::variable;
use crate::cli::message::run_editor;
use crate::error::{Code, Error, Result};
use crate::review::Review;
use crate::review::screen::{Origin, Scope, Wanted};
use crate::tui::{self, Background, Colors};

/// Read the change and comment on it, full screen
///
/// An agent's edits and replies appear as they are made. Press ? for the keys. If an agent has asked
/// for a review of a range, a patch or the staged changes, the screen opens on that.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  git crit review\n  git crit review --since-review\n  git crit review --range HEAD~3.."
)]
pub(in crate::cli) struct Arguments {
    /// Start with what changed since you last looked
    #[arg(long)]
    since_review: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    round: RoundArg,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let has_terminal = std::io::stdin().is_terminal()
        && std::io::stdout().is_terminal()
        && variable("TERM").is_none_or(|term| term != "dumb");
    if !has_terminal || invocation.out.is_json {
        let lack = if has_terminal { "has no JSON form" } else { "needs a terminal" };
        return Err(Error::new(
            Code::Usage,
            format!("`git crit review` {lack}"),
            "read the change with `git crit diff`, and the threads with `git crit list`",
        ));
    }
    let origin = match arguments.round.round(&review)? {
        Some(round) => Origin::Round(round.number),
        None if arguments.source.is_given() => Origin::Source(arguments.source.source()?),
        None => Origin::LatestRound,
    };
    let scope = arguments.since_review.then_some(Scope::SinceReview);
    let has_all_colors =
        variable("COLORTERM").is_some_and(|kind| kind == "truecolor" || kind == "24bit");
    let colors = match invocation.out.palette.has_diff_colors {
        true if has_all_colors => Colors::True,
        true => Colors::Indexed,
        false => Colors::None,
    };
    let options =
        tui::Options { colors, background: background(&review)?, run_editor, copy: copy_text };
    tui::run(review, Wanted { scope, origin, ..Wanted::default() }, options)
}

fn background(review: &Review) -> Result<Option<Background>> {
    match review.git_setting("crit.theme").map(|theme| theme.to_lowercase()).as_deref() {
        Some("dark") => Ok(Some(Background::Dark)),
        Some("light") => Ok(Some(Background::Light)),
        None | Some("auto") => Ok(None),
        Some(other) => Err(Error::new(
            Code::BadConfig,
            format!("crit.theme is '{other}'"),
            "set it to dark, light or auto with `git config crit.theme`",
        )),
    }
}
