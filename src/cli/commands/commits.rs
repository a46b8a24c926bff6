use anstyle::Style;
use clap::Args;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::cli::render::table;
use crate::document;
use crate::error::Result;
use crate::model::Oid;
use crate::ops::{self, StepStatus};
use crate::text::plural::some_labels;
use crate::text::safe;

/// List the change's commits, with their threads and what is read
#[derive(Args)]
#[command(after_help = "Examples:
  git crit commits
  git crit commits --json --base origin/develop

The oldest comes first, and uncommitted work last.")]
pub struct CommitsArgs {}

pub fn run(_: CommitsArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let (out, steps) = (&mut invocation.out, ops::commits(&workspace)?);
    if out.is_json {
        let views = Vec::from_iter(steps.iter().map(document::step_view));
        out.answer(&workspace, json!({ "base": workspace.base()?.point.commit, "commits": views }));
        return Ok(());
    } else if steps.is_empty() {
        out.note(format!("No commits since {}.", safe::line(&workspace.base()?.name)));
        out.hint("start the change earlier with `--base REV`");
    }
    let palette = out.palette;
    let row = |status: &StepStatus| {
        let progress = if status.read == status.files { palette.good } else { Style::new() };
        vec![
            (palette.label, status.step.id().map(Oid::short).unwrap_or_default()),
            (progress, document::step_progress(status)),
            (palette.faint, document::step_size(status)),
            (palette.strong, some_labels(&status.threads)),
            (Style::new(), safe::line(&document::step_subject(&status.step)).replace('\t', " ")),
        ]
    };
    out.page(&workspace, "log")?;
    table::print(out, &Vec::from_iter(steps.iter().map(row)));
    Ok(())
}
