use clap::Args;
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::render::{paint, some_labels, some_of};
use crate::error::Result;
use crate::model::round::Verdict;
use crate::review::views::VERSION;

/// Hand your review to the agent; with nothing blocking, approve
#[derive(Args)]
#[command(after_help = "Examples:
  git crit submit
  git crit submit -m \"Nearly there.\"
  git crit submit --round 2")]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    message: MessageArgs,
    /// This round, and not the one that was requested last
    #[arg(long, value_name = "N")]
    round: Option<u32>,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    let submitted = review.submit(arguments.round, arguments.message.given()?.as_deref())?;
    let out = &mut invocation.out;
    if out.is_json {
        out.json(&json!({
            "version": VERSION,
            "branch": review.branch().name,
            "round": review.round_view(&submitted.round),
            "verdict": submitted.verdict,
            "open": submitted.open,
            "handled": submitted.handled,
            "waiting": submitted.waiting,
        }));
        return Ok(());
    }
    let is_approval = submitted.verdict == Verdict::Approved;
    let style = if is_approval { out.palette.good } else { out.palette.waiting };
    let blocking = [&submitted.open[..], &submitted.handled].concat();
    out.line(format!(
        "Round {}: {}{}",
        submitted.round.number,
        paint(style, submitted.verdict.words()),
        if is_approval { String::new() } else { format!(" ({})", some_labels(&blocking)) }
    ));
    match submitted.waiting.is_empty() {
        true => out.line("No agent is waiting."),
        false => out.line(format!(
            "Delivered to {}.",
            some_of(
                submitted.waiting.iter().map(|name| crate::text::safe::line(name).into_owned())
            )
        )),
    }
    if submitted.open.is_empty() && !is_approval {
        let which = match &submitted.handled[..] {
            [only] => only.to_string(),
            _ => "--status handled".to_owned(),
        };
        out.hint(format!(
            "only handled threads block: to approve, `git crit resolve {which}` and submit again"
        ));
    } else if submitted.waiting.is_empty() && !is_approval {
        out.hint(
            "an agent gets this at its next `git crit wait`; or start one with `git crit send`",
        );
    }
    for other in review.rounds()?.open() {
        out.hint(format!("round {0} is open too: `git crit diff --round {0}`, then `git crit submit --round {0}`", other.number));
    }
    Ok(())
}
