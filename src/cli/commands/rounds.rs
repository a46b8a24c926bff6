use anstyle::Style;
use clap::Args;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::cli::render::table;
use crate::cli::render::threads::{self, round_subject};
use crate::error::Result;
use crate::model::{Request, Round, Submission, Verdict};
use crate::text::safe;
use crate::workspace::read_rounds;
use crate::{document, ops};

/// List this branch's rounds, with each request and its verdict
#[derive(Args)]
#[command(after_help = "Examples:
  git crit rounds
  git crit rounds --json --branch topic")]
pub struct RoundsArgs {}

pub fn run(_: RoundsArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let mut rounds = read_rounds(&workspace)?.rounds;
    rounds.sort_by_key(|round| round.number);
    let out = &mut invocation.out;
    if out.is_json {
        let views: Vec<_> =
            rounds.iter().map(|round| document::round_view(&workspace, round)).collect();
        out.answer(&workspace, json!({ "rounds": views }));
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
            None if ops::waiting_for(&workspace, Some(round)).is_empty() => {
                (palette.strong, "open")
            }
            None => (palette.strong, "open, agent waiting"),
        };
        let request = round.requests.last();
        let at = round.submission_in_force().map(|it| it.at).or(request.map(|it| it.at));
        vec![
            (palette.label, round.number.to_string()),
            (state.0, state.1.to_owned()),
            (palette.faint, at.map(threads::local_time).unwrap_or_default()),
            (Style::new(), request.map(|it| document::speaker(&it.author)).unwrap_or_default()),
            (Style::new(), round_subject(round)),
        ]
    };
    let earlier_row = |round: &Round, (request, submission): (&Request, Option<&Submission>)| {
        let title = round.title_at(request).map(|title| safe::line(title).into_owned());
        let cells = [
            String::new(),
            submission.map_or("asked again", |it| it.verdict.words()).to_owned(),
            threads::local_time(submission.map_or(request.at, |it| it.at)),
            document::speaker(&request.author),
            title.unwrap_or_default(),
        ];
        Vec::from(cells.map(|text| (palette.faint, text)))
    };
    let mut rows = Vec::new();
    for round in &rounds {
        let history = Vec::from_iter(round.history());
        rows.push(row(round));
        rows.extend(history.into_iter().rev().skip(1).map(|it| earlier_row(round, it)));
    }
    table::print(out, &rows);
    Ok(())
}
