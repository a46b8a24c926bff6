use clap::Args;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::cli::message::MessageArgs;
use crate::cli::palette::paint;
use crate::cli::render::hints::hint;
use crate::error::Result;
use crate::model::Verdict;
use crate::text::plural::{some_labels, some_of};
use crate::text::safe;
use crate::workspace::read_rounds;
use crate::{document, ops};

/// Hand your review to the agent; with nothing blocking, approve
#[derive(Args)]
#[command(after_help = "Examples:
  git crit submit
  git crit submit -m \"Nearly there.\"
  git crit submit --round 2")]
pub struct SubmitArgs {
    #[command(flatten)]
    message: MessageArgs,
    /// This round, and not the one that was requested last
    #[arg(long, value_name = "N")]
    round: Option<u32>,
}

pub fn run(arguments: SubmitArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    let submitted =
        ops::submit(&mut workspace, arguments.round, arguments.message.given()?.as_deref())?;
    let out = &mut invocation.out;
    if out.is_json {
        let answer = json!({
            "round": document::round_view(&workspace, &submitted.round),
            "verdict": submitted.verdict,
            "open": submitted.open,
            "handled": submitted.handled,
            "waiting": submitted.waiting,
        });
        out.answer(&workspace, answer);
        return Ok(());
    }
    let is_approval = submitted.verdict == Verdict::Approved;
    let style = if is_approval { out.palette.good } else { out.palette.waiting };
    let blocking = [&submitted.open[..], &submitted.handled].concat();
    let which = if is_approval { String::new() } else { format!(" ({})", some_labels(&blocking)) };
    let verdict = paint(style, submitted.verdict.words());
    out.line(format!("Round {}: {verdict}{which}", submitted.round.number));
    if submitted.waiting.is_empty() {
        out.line("No agent is waiting.");
    } else {
        let names = submitted.waiting.iter().map(|name| safe::line(name).into_owned());
        out.line(format!("Delivered to {}.", some_of(names)));
    }
    if let Some(text) = document::stated_text(&submitted.reported, |path| out.path(path)) {
        out.note(text);
    }
    hint(out, document::step_after_submit(&submitted));
    for other in read_rounds(&workspace)?.open() {
        out.hint(format!("round {0} is open too: `git crit diff --round {0}`, then `git crit submit --round {0}`", other.number));
    }
    Ok(())
}
