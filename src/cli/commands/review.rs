use std::io::IsTerminal;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::prompt::copy_text;
use crate::cli::environment::variable;
use crate::cli::invocation::Invocation;
use crate::cli::message::run_editor;
use crate::cli::pager;
use crate::cli::render::diff::WhitespaceArg;
use crate::cli::source::{RoundArg, SourceArgs};
use crate::document::{DocumentRequest, FileFilter, SourceChoice, View};
use crate::error::{Code, Result};
use crate::tui::theme::{Background, Colors};
use crate::workspace::Workspace;
use crate::{ops, tui};

/// Read the change and comment on it, full screen
///
/// An agent's edits and replies appear as they are made. Press ? for the keys. If an agent has asked
/// for a review of a range, a patch or the staged changes, the screen opens on that.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  git crit review\n  git crit review --since-review\n  git crit review HEAD~3.. src/"
)]
pub struct ReviewArgs {
    /// Commits as for --range, and then the files and folders to keep to
    #[arg(value_name = "RANGE|PATH", value_hint = ValueHint::AnyPath)]
    targets: Vec<PathBuf>,
    /// Files and folders, whatever they look like
    #[arg(last = true, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<PathBuf>,
    /// Start with what changed since you last looked
    #[arg(long)]
    since_review: bool,
    #[command(flatten)]
    whitespace: WhitespaceArg,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    round: RoundArg,
}

pub fn run(arguments: ReviewArgs, invocation: &mut Invocation) -> Result<()> {
    pager::bypass();
    let workspace = invocation.open()?;
    let has_terminal = std::io::stdin().is_terminal()
        && std::io::stdout().is_terminal()
        && variable("TERM").is_none_or(|term| term != "dumb");
    if !has_terminal || invocation.out.is_json {
        let lack = if has_terminal { "has no JSON form" } else { "needs a terminal" };
        let hint = "read the change with `git crit diff`, and the threads with `git crit list`";
        return Err(Code::Usage.error(format!("`git crit review` {lack}"), hint));
    }
    let (range, paths) = ops::range_and_paths(&workspace, &arguments.targets, &arguments.paths)?;
    let round = arguments.round.round(&workspace)?;
    if range.is_some() && (round.is_some() || arguments.source.is_given()) {
        return Err(
            Code::Usage.error("two things to review were named", "name the range or the option")
        );
    }
    let source = match round {
        _ if let Some(range) = range => SourceChoice::Source(range),
        Some(round) => SourceChoice::Round(round.number),
        None if arguments.source.is_given() => SourceChoice::Source(arguments.source.source()?),
        None => SourceChoice::LatestRound,
    };
    let view = if arguments.since_review { Some(View::SinceReview) } else { None };
    let has_all_colors =
        variable("COLORTERM").is_some_and(|kind| kind == "truecolor" || kind == "24bit");
    let colors = if !invocation.out.palette.has_diff_colors {
        Colors::None
    } else if has_all_colors {
        Colors::True
    } else {
        Colors::Indexed
    };
    let background = background(&workspace)?;
    let options = tui::ScreenOptions {
        colors,
        hides_whitespace: arguments.whitespace.is_hidden,
        background,
        run_editor,
        copy: copy_text,
    };
    let only = FileFilter { paths, ..FileFilter::default() };
    tui::run(
        workspace,
        DocumentRequest { view, source, only, ..DocumentRequest::default() },
        options,
    )
}

fn background(workspace: &Workspace) -> Result<Option<Background>> {
    match workspace.git_setting("crit.theme").map(|theme| theme.to_lowercase()).as_deref() {
        Some("dark") => Ok(Some(Background::Dark)),
        Some("light") => Ok(Some(Background::Light)),
        None | Some("auto") => Ok(None),
        Some(other) => Err(Code::BadConfig.error(
            format!("crit.theme is '{other}'"),
            "set it to dark, light or auto with `git config crit.theme`",
        )),
    }
}
