use std::time::Duration;

use clap::Args;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::hints::hint;
use crate::cli::render::threads;
use crate::document;
use crate::error::Result;
use crate::model::{Round, SourceName, Verdict};
use crate::ops::{self, Cursor, Feedback, Peek, ThreadUpdate, Wait};
use crate::text::safe;
use crate::workspace::Workspace;

/// Wait for the person to submit, then print the verdict and the threads
#[derive(Args)]
#[command(after_help = "Examples:
  git crit wait
  git crit wait --json --timeout 600
  git crit wait --peek CURSOR          # what is new since that answer, at once

It exits 1 if the time runs out. Nothing is lost: run it again.")]
pub struct WaitArgs {
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Do not wait: print one line a thread, and the comments since this cursor
    #[arg(long, value_name = "CURSOR", num_args = 0..=1, default_missing_value = "0", conflicts_with_all = ["timeout", "after"])]
    peek: Option<String>,
    /// Pass over a verdict that was there at this cursor
    #[arg(long, value_name = "CURSOR")]
    after: Option<String>,
    /// This round, and not the one that you requested last
    #[arg(long, value_name = "N")]
    round: Option<u32>,
}

fn seconds(word: &str) -> Result<Duration, &'static str> {
    let number = word.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    number.ok_or("give a number of seconds, such as 600 or 0.5")
}

pub fn run(arguments: WaitArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let out = &mut invocation.out;
    if let Some(cursor) = arguments.peek {
        print_peek(out, &workspace, &ops::peek(&workspace, arguments.round, cursor.parse()?)?);
        return Ok(());
    }
    let after = arguments.after.map(|cursor| cursor.parse::<Cursor>()).transpose()?;
    let wait = Wait { round: arguments.round, after, timeout: arguments.timeout, cancelled: None };
    let feedback = ops::wait(workspace, &wait, |round| {
        let on = round.map(|round| format!(" on round {}", round.number)).unwrap_or_default();
        out.note(format!("Waiting for `git crit submit`{on}…"));
    })?;
    print_feedback(out, &feedback)
}

fn print_feedback(out: &mut Output, feedback: &Feedback) -> Result<()> {
    let Feedback { workspace, round, submission, threads, .. } = feedback;
    if submission.is_none() {
        out.answer_no();
    }
    if out.is_json {
        let more = json!({
            "verdict": submission.as_ref().map(|submission| submission.verdict),
            "message": submission.as_ref().and_then(|submission| submission.message.as_ref()),
            "overtaken": feedback.overtaken.iter().map(document::path_text).collect::<Vec<_>>(),
        "timed_out": submission.is_none(),
            "round": round.as_ref().map(|round| document::round_view(workspace, round)),
            "cursor": feedback.cursor.to_string(),
        });
        threads::json(out, workspace, threads, more);
        return Ok(());
    }
    let (Some(submission), Some(round)) = (submission, round) else {
        out.note("No verdict yet.");
        hint(out, document::step_after_wait(feedback));
        return Ok(());
    };
    let by = document::speaker(&submission.author);
    out.line(format!("Round {}: {} by {by}", round.number, submission.verdict.words()));
    out.lines(threads::indented(submission.message.as_deref().unwrap_or_default()));
    out.lines(document::overtaken_text(&feedback.overtaken, |path| out.path(path)));
    for located in threads {
        out.line(format!("\n{}", threads::heading(out, located)));
        out.lines(threads::conversation(&out.palette, &located.thread));
    }
    out.line(format!("\nCursor: {}", feedback.cursor));
    hint(out, document::step_after_wait(feedback));
    if let SourceName::Document { file: Some(file), .. } = &round.source
        && submission.verdict == Verdict::ChangesRequested
    {
        let file = safe::line(&shell_words::quote(file)).into_owned();
        out.hint(format!(
            "revise the document first, and ask with `git crit request --doc {file}`"
        ));
    }
    Ok(())
}

fn print_peek(out: &mut Output, workspace: &Workspace, peek: &Peek) {
    let verdict = peek.round.as_ref().and_then(Round::verdict);
    let message =
        peek.round.as_ref().and_then(|round| round.submission_in_force()?.message.as_deref());
    if out.is_json {
        let line = |update: &ThreadUpdate| {
            let thread = &update.located.thread;
            if !update.is_changed {
                return json!({ "label": thread.label, "status": thread.status(), "turn": thread.turn() });
            }
            json!(document::update_view(workspace, update))
        };
        let answer = json!({
            "round": peek.round.as_ref().map(|round| document::round_view(workspace, round)),
            "verdict": verdict,
            "message": message,
        "overtaken": peek.overtaken.iter().map(document::path_text).collect::<Vec<_>>(),
            "threads": peek.threads.iter().map(line).collect::<Vec<_>>(),
            "cursor": peek.cursor.to_string(),
        });
        return out.answer(workspace, answer);
    }
    if let Some(round) = &peek.round {
        out.line(format!("Round {}: {}", round.number, verdict.map_or("open", Verdict::words)));
        out.lines(threads::indented(message.unwrap_or_default()));
        out.lines(document::overtaken_text(&peek.overtaken, |path| out.path(path)));
    }
    for update in &peek.threads {
        out.line(threads::heading(out, &update.located));
        let thread = &update.located.thread;
        let comments = thread.comments().filter(|comment| update.comments.contains(&comment.id));
        for comment in comments {
            let body = safe::lines(comment.body).replace('\n', "\n        ");
            out.line(format!("    {}: {body}", document::speaker(comment.author)));
        }
    }
    out.line(format!("Cursor: {}", peek.cursor));
}
