use std::time::Duration;

use clap::Args;
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::output::Output;
use crate::cli::render::{paint, threads};
use crate::error::Result;
use crate::model::round::{Round, Verdict};
use crate::model::{Status, Thread};
use crate::review::rounds::{Cursor, Feedback, News, Peek, Wait};
use crate::review::views::VERSION;
use crate::review::{Review, Shown};
use crate::text::safe;

/// Wait for the person to submit, then print the verdict and the threads
#[derive(Args)]
#[command(after_help = "Examples:
  git crit wait
  git crit wait --json --timeout 600
  git crit wait --peek CURSOR          # what is new since that answer, at once

It exits 1 if the time runs out. Nothing is lost: run it again.")]
pub(in crate::cli) struct Arguments {
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Do not wait: print one line a thread, and the comments since this cursor
    #[arg(long, value_name = "CURSOR", num_args = 0..=1, default_missing_value = "0", conflicts_with_all = ["timeout", "after"])]
    peek: Option<String>,
    /// Pass over a verdict that was there at this cursor
    #[arg(long, value_name = "CURSOR")]
    after: Option<String>,
    /// This round, and not the one that was requested last
    #[arg(long, value_name = "N")]
    round: Option<u32>,
}

fn seconds(word: &str) -> Result<Duration, &'static str> {
    let number = word.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    number.ok_or("give a number of seconds, such as 600 or 0.5")
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let out = &mut invocation.out;
    if let Some(cursor) = arguments.peek {
        print_peek(out, &review, &review.peek(arguments.round, cursor.parse()?)?);
        return Ok(());
    }
    let after = arguments.after.map(|cursor| cursor.parse::<Cursor>()).transpose()?;
    let wait = Wait { round: arguments.round, after, timeout: arguments.timeout, cancelled: None };
    let feedback = review.wait(&wait, |round| {
        let on = round.map(|round| format!(" on round {}", round.number)).unwrap_or_default();
        out.note(format!("Waiting for `git crit submit`{on}…"));
    })?;
    print_feedback(out, &feedback)
}

fn print_feedback(out: &mut Output, feedback: &Feedback) -> Result<()> {
    let Feedback { review, round, submission, threads: shown, .. } = feedback;
    if submission.is_none() {
        out.answer_no();
    }
    if out.is_json {
        let more = json!({
            "verdict": submission.as_ref().map(|submission| submission.verdict),
            "message": submission.as_ref().and_then(|submission| submission.message.as_ref()),
            "timed_out": submission.is_none(),
            "round": round.as_ref().map(|round| review.round_view(round)),
            "cursor": feedback.cursor.to_string(),
        });
        threads::json(out, review, shown, |shown| review.thread_view(shown), more);
        return Ok(());
    }
    let (Some(submission), Some(round)) = (submission, round) else {
        out.note("No verdict yet.");
        out.hint("nothing is lost: run `git crit wait` again");
        return Ok(());
    };
    let by = threads::speaker(&submission.author);
    out.line(format!("Round {}: {} by {by}", round.number, submission.verdict.words()));
    print_message(out, submission.message.as_deref());
    for shown in shown {
        out.line(format!("\n{}", heading(out, shown)));
        threads::conversation(&out.palette, &shown.thread)
            .into_iter()
            .for_each(|line| out.line(line));
    }
    out.line(format!("\nCursor: {}", feedback.cursor));
    let open = shown.iter().map(|shown| &shown.thread).find(|thread| is_work(thread));
    match (submission.verdict, open) {
        (Verdict::Approved, None) => {}
        (Verdict::Approved, Some(thread)) => out.hint(format!(
            "threads were opened after this approval: report each with `git crit handle {} -m SUMMARY`, then `git crit request` again",
            thread.label
        )),
        (_, Some(thread)) => out.hint(format!(
            "report each with `git crit handle {} -m SUMMARY`, then `git crit request` again; `git crit prompt` shows their code",
            thread.label
        )),
        (_, None) => out.hint("no thread is open: `git crit request` again, and wait"),
    }
    Ok(())
}

fn print_message(out: &mut Output, message: Option<&str>) {
    for line in message.into_iter().flat_map(str::lines) {
        out.line(format!("    {}", safe::line(line)));
    }
}

fn is_work(thread: &Thread) -> bool {
    thread.status() == Status::Open && thread.is_blocking()
}

fn heading(out: &Output, shown: &Shown) -> String {
    let (style, word) = threads::state(&out.palette, shown);
    let label = paint(out.palette.label, shown.thread.label);
    format!("{label}  {}  {}", paint(style, word), threads::place(out, shown))
}

fn print_peek(out: &mut Output, review: &Review, peek: &Peek) {
    let verdict = peek.round.as_ref().and_then(Round::verdict);
    let message = peek.round.as_ref().and_then(|round| round.standing()?.message.as_deref());
    if out.is_json {
        let line = |news: &News| {
            let thread = &news.shown.thread;
            if !news.is_changed {
                return json!({ "label": thread.label, "status": thread.status(), "turn": thread.turn() });
            }
            json!(review.news_view(news))
        };
        return out.json(&json!({
            "version": VERSION,
            "branch": review.branch().name,
            "round": peek.round.as_ref().map(|round| review.round_view(round)),
            "verdict": verdict,
            "message": message,
            "threads": peek.threads.iter().map(line).collect::<Vec<_>>(),
            "cursor": peek.cursor.to_string(),
        }));
    }
    if let Some(round) = &peek.round {
        out.line(format!("Round {}: {}", round.number, verdict.map_or("open", Verdict::words)));
        print_message(out, message);
    }
    for news in &peek.threads {
        out.line(heading(out, &news.shown));
        let thread = &news.shown.thread;
        let comments = thread.comments().filter(|comment| news.comments.contains(&comment.id));
        for comment in comments {
            let body = safe::lines(comment.body).replace('\n', "\n        ");
            out.line(format!("    {}: {body}", threads::speaker(comment.author)));
        }
    }
    out.line(format!("Cursor: {}", peek.cursor));
}
