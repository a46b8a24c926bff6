use anstyle::Style;
use clap::Args;
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::render::{table, threads};
use crate::error::Result;
use crate::model::round::{Round, Verdict};
use crate::review::views::VERSION;
use crate::text::safe;

/// List this branch's rounds and their verdicts
#[derive(Args)]
#[command(after_help = "Examples:
  git crit rounds
  git crit rounds --json --branch topic")]
pub(in crate::cli) struct Arguments {}

pub(super) fn run(_: Arguments, invocation: &mut Invocation) -> Result<()> {
    let review = invocation.open()?;
    let mut rounds = review.rounds()?.rounds;
    rounds.sort_by_key(|round| round.number);
    let out = &mut invocation.out;
    if out.is_json {
        let views: Vec<_> = rounds.iter().map(|round| review.round_view(round)).collect();
        out.json(&json!({ "version": VERSION, "branch": review.branch().name, "rounds": views }));
        return Ok(());
    } else if rounds.is_empty() {
        out.note("No rounds.");
        out.hint("an agent opens one with `git crit request`");
    }
    let palette = out.palette;
    let row = |round: &Round| {
        let state = match round.verdict() {
            Some(verdict @ Verdict::Approved) => (palette.good, verdict.words()),
            Some(verdict) => (palette.waiting, verdict.words()),
            None if review.waiting_for(Some(round)).is_empty() => (palette.strong, "open"),
            None => (palette.strong, "open, agent waiting"),
        };
        let request = round.requests.last();
        let at =
            round.standing().map(|submission| submission.at).or(request.map(|request| request.at));
        vec![
            (palette.label, round.number.to_string()),
            (state.0, state.1.to_owned()),
            (palette.faint, at.map(threads::local_time).unwrap_or_default()),
            (
                Style::new(),
                request.map(|request| threads::speaker(&request.author)).unwrap_or_default(),
            ),
            (Style::new(), subject(round)),
        ]
    };
    table::print(out, &rounds.iter().map(row).collect::<Vec<_>>());
    Ok(())
}

fn subject(round: &Round) -> String {
    let title = round.title.as_ref().map(|title| format!(": {title}")).unwrap_or_default();
    safe::line(&format!("{}{title}", round.source)).into_owned()
}

/// "Round 2, the staged changes: Add the ledger"
pub(in crate::cli) fn round_line(round: &Round) -> String {
    format!("Round {}, {}", round.number, subject(round))
}
