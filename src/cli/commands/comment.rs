use std::ffi::OsString;
use std::path::Path;

use clap::{Args, ValueHint};

use serde_json::json;

use super::agent::RoundArg;
use crate::cli::Invocation;
use crate::cli::message::{MessageArgs, read_input};
use crate::cli::render::{self, paint, threads};
use crate::error::{Code, Error, Result};
use crate::limits::{BATCH_BYTES, BATCH_ITEMS};
use crate::model::{Intent, Side};
use crate::review::rounds::{ItemReader, Sides};
use crate::review::views::left_out_views;
use crate::review::{Counted, NewThread, Review, Selection};

/// Start a thread on lines, a file or the whole review
#[derive(Args)]
#[command(after_help = "Examples:
  git crit comment src/ledger.rs:42-43 -m \"Return an error here.\"
  git crit comment src/ledger.rs --match \"fn balance\" --question -m \"Why public?\"
  git crit comment -m \"Please add tests.\"
  echo '{\"path\":\"a.rs\",\"start_line\":3,\"body\":\"Typo.\"}' | git crit comment --batch")]
pub(in crate::cli) struct Arguments {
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
    /// Read JSON lines of {path, start_line, end_line, body, intent}, and add all or none
    #[arg(long, conflicts_with_all = ["target", "message", "file", "suggest"])]
    batch: bool,
    #[command(flatten)]
    round: RoundArg,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let intent = match (arguments.question, arguments.note) {
        (true, _) => Intent::Question,
        (_, true) => Intent::Note,
        _ => Intent::Change,
    };
    let round = arguments.round.round(&review)?;
    let sides = round.as_ref().map(Sides::from).unwrap_or_default();
    let opened = if arguments.batch {
        let batch = read_batch(&review, Path::new("-"), intent)?;
        review.comment(&sides.count(batch))?
    } else {
        let counted = match arguments.rev {
            Some(revision) => Counted::Revision(revision),
            None if arguments.staged => Counted::Staged,
            None if arguments.old => sides.counted(Side::Old),
            None if arguments.target.is_some() => sides.counted(Side::New),
            None => Counted::Worktree,
        };
        let (path, lines) =
            arguments.target.map(|target| review.target(&target, &counted)).transpose()?.unzip();
        let selection = Selection { lines: lines.flatten(), matching: arguments.matching };
        let new = NewThread {
            path,
            selection,
            counted,
            intent,
            suggestion: arguments.suggest,
            ..NewThread::default()
        };
        // The review remembers the file that it reads for the form, so the comment goes on those lines.
        let form = |review: &Review| {
            let lines = review
                .check_target(&new)?
                .map(|anchor| crate::text::lossy(&anchor.text.0))
                .unwrap_or_default();
            let place =
                new.path.as_ref().map_or("the whole review".to_owned(), ToString::to_string);
            Ok((String::new(), format!("A comment on {place}\n\n{}", lines.replace("\r\n", "\n"))))
        };
        arguments.message.with_text(&mut review, form, |review, body| {
            review.comment(&[NewThread { body: body.to_owned(), ..new.clone() }])
        })?
    };
    let out = &mut invocation.out;
    if out.is_json {
        threads::json(
            out,
            &review,
            &opened.threads,
            |shown| review.thread_view(shown),
            json!({ "left_out": left_out_views(&opened.left_out) }),
        );
        return Ok(());
    }
    for shown in &opened.threads {
        out.line(format!(
            "{}  {}",
            paint(out.palette.label, shown.thread.label),
            threads::place(out, shown)
        ));
    }
    render::note_left_out(out, &opened.left_out);
    let is_on_lines = opened.threads.iter().any(|shown| shown.location.lines.is_some());
    if round.is_none()
        && is_on_lines
        && let Ok(current) = review.round(None)
        && current.new.is_some()
        && current.standing().is_none()
    {
        out.hint(format!(
            "the lines were counted in the working tree; --round counts them in {}",
            current.source
        ));
    }
    Ok(())
}

pub(super) fn read_batch(review: &Review, file: &Path, intent: Intent) -> Result<Vec<NewThread>> {
    const FORM: &str = r#"give one JSON object on each line: {"path": "a.rs", "start_line": 3, "end_line": 4, "body": "…", "intent": "change"}"#;
    if file == Path::new("-") && std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        return Err(Error::new(
            Code::Usage,
            "the batch is to come from standard input, which is a terminal",
            FORM,
        ));
    }
    let input = read_input(file, BATCH_BYTES, BATCH_BYTES)?;
    // Files that were joined with `cat` have a byte-order mark wherever one began.
    let lines = input
        .lines()
        .map(|line| line.trim_start_matches('\u{feff}'))
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty());
    if lines.clone().nth(BATCH_ITEMS).is_some() {
        return Err(Error::new(
            Code::TooLarge,
            format!("the batch has more than the limit of {BATCH_ITEMS} items"),
            "give it in several parts",
        ));
    }
    let mut reader = ItemReader::new(review, intent);
    let placed = lines.map(|(line, number): (&str, usize)| {
        let place = format!("line {number} of the batch");
        let item = serde_json::from_str(line).map_err(|cause| {
            let cause = cause.to_string().replace(" at line 1 column", " at column");
            Error::new(Code::BadInput, cause, FORM).at(&place)
        })?;
        reader.read(item, place)
    });
    placed.collect()
}
