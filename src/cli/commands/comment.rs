use std::ffi::OsString;
use std::path::Path;

use clap::{Args, ValueHint};
use serde_json::json;

use crate::analysis::{self, Sides};
use crate::cli::input::read_batch;
use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::palette::paint;
use crate::cli::render::threads;
use crate::cli::source::RoundArg;
use crate::document;
use crate::error::Result;
use crate::model::{Intent, Side};
use crate::ops::{self, CountedIn, NewThread};
use crate::text::lines::lossy;
use crate::workspace::{Workspace, find_round};

/// Start a thread on lines, a file, a commit or the whole review
#[derive(Args)]
#[command(after_help = "Examples:
  git crit comment src/ledger.rs:42-43 -m \"Return an error here.\"
  git crit comment src/ledger.rs --match \"fn balance\" --question -m \"Why public?\"
  git crit comment -m \"Please add tests.\"
  git crit comment --commit HEAD~2 -m \"Say why, not what.\"
  echo '{\"path\":\"a.rs\",\"start_line\":3,\"body\":\"Typo.\"}' | git crit comment --batch")]
pub struct CommentArgs {
    /// PATH:LINE, PATH:START-END, PATH#L3-L5 or PATH; with none, the whole review
    #[arg(value_hint = ValueHint::AnyPath)]
    target: Option<OsString>,
    #[command(flatten)]
    message: MessageArgs,
    /// Select the lines that hold this text, which must occur once
    #[arg(long = "match", value_name = "TEXT", allow_hyphen_values = true, requires = "target")]
    matching: Option<String>,
    /// Ask for an answer, not an edit
    #[arg(long, conflicts_with = "note")]
    question: bool,
    /// A remark that never blocks a push
    #[arg(long)]
    note: bool,
    /// A replacement for the selected lines, for `git crit apply`
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    suggest: Option<String>,
    /// Count the lines in this revision; their text must be in the working tree once
    #[arg(
        long,
        value_name = "REV",
        group = "version",
        requires = "target",
        conflicts_with = "round"
    )]
    rev: Option<String>,
    /// Count the lines in the index, in the same way
    #[arg(long, group = "version", requires = "target", conflicts_with = "round")]
    staged: bool,
    /// Count the lines in the base, to comment on removed code
    #[arg(long, group = "version", requires = "target")]
    old: bool,
    /// On this commit's message, or with a path, on its lines
    #[arg(long, value_name = "REV", conflicts_with_all = ["rev", "staged", "round"])]
    commit: Option<String>,
    /// Read JSON lines of {path, start_line, end_line, body, intent}, and add all or none
    #[arg(long, conflicts_with_all = ["target", "message", "file", "suggest"])]
    batch: bool,
    #[command(flatten)]
    round: RoundArg,
}

pub fn run(arguments: CommentArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let unless_question = if arguments.note { Intent::Note } else { Intent::Change };
    let intent = if arguments.question { Intent::Question } else { unless_question };
    let mut round = arguments.round.round(&workspace)?;
    if let (None, Some(target)) = (&round, &arguments.target) {
        round = ops::typed_document(&workspace, target)?;
    }
    let sides = round.as_ref().map(Sides::from).unwrap_or_default();
    let commit = arguments.commit.map(|it| analysis::commit_named(&workspace, &it)).transpose()?;
    let opened = if arguments.batch {
        let mut batch = read_batch(&workspace, Path::new("-"), intent)?;
        if let Some(commit) = &commit {
            for new in batch.iter_mut().filter(|new| new.commit.is_none()) {
                *new = ops::on_commit(&workspace, commit, std::mem::take(new))?;
            }
        }
        ops::comment(&mut workspace, &ops::counted_on(&sides, batch))?
    } else {
        let counted = match arguments.rev {
            Some(revision) => CountedIn::Revision(revision),
            None if arguments.staged => CountedIn::Staged,
            None if arguments.old => CountedIn::side_of(&sides, Side::Old),
            None if arguments.target.is_some() => CountedIn::side_of(&sides, Side::New),
            None => CountedIn::Worktree,
        };
        let mut new = NewThread { counted, round: sides.round, intent, ..NewThread::default() };
        (new.suggestion, new.selection.matching) = (arguments.suggest, arguments.matching);
        if let Some(target) = arguments.target {
            let counted = match &commit {
                Some(commit) => ops::counted_in_commit(&workspace, commit, arguments.old)?,
                None => new.counted.clone(),
            };
            let (path, lines) = ops::typed_target(&workspace, &target, &counted)?;
            (new.path, new.selection.lines) = (Some(path), lines);
        }
        if let Some(commit) = &commit {
            new = ops::on_commit(&workspace, commit, new)?;
        }
        // The workspace remembers the file that it reads for the form, so the comment goes on those lines.
        let form = |workspace: &Workspace| {
            if let (Some(commit), None) = (&commit, &new.path) {
                let about =
                    format!("A comment on commit {}\n\n{}", commit.id.short(), commit.message);
                return Ok((String::new(), about));
            }
            let lines =
                ops::check_target(workspace, &new)?.map_or(String::new(), |it| lossy(&it.text.0));
            let place =
                new.path.as_ref().map_or("the whole review".to_owned(), ToString::to_string);
            Ok((String::new(), format!("A comment on {place}\n\n{}", lines.replace("\r\n", "\n"))))
        };
        arguments.message.with_text(&mut workspace, form, |workspace, body| {
            ops::comment(workspace, &[NewThread { body: body.to_owned(), ..new.clone() }])
        })?
    };
    let out = &mut invocation.out;
    if out.is_json {
        let more = json!({ "left_out": document::left_out_views(&opened.left_out) });
        threads::json(out, &workspace, &opened.threads, more);
        return Ok(());
    }
    for located in &opened.threads {
        let label = paint(out.palette.label, located.thread.label);
        out.line(format!("{label}  {}", threads::place(out, located)));
    }
    out.note_left_out(&opened.left_out);
    let is_on_lines = opened.threads.iter().any(|located| located.location.lines.is_some());
    if round.is_none()
        && commit.is_none()
        && is_on_lines
        && let Ok(current) = find_round(&workspace, None)
        && current.new.is_some()
        && !current.is_document()
        && current.submission_in_force().is_none()
    {
        let what = "the lines were counted in the working tree";
        out.hint(format!("{what}; --round counts them in {}", current.source));
    }
    Ok(())
}
