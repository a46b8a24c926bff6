use clap::Args;
use serde_json::json;

use crate::cli::invocation::Invocation;
use crate::cli::palette::paint;
use crate::cli::render::threads::local_time;
use crate::error::Result;
use crate::ops::InboxItem;
use crate::text::safe;
use crate::{document, ops};

/// List every branch and worktree that waits for you
#[derive(Args)]
#[command(after_help = "Examples:
  git crit inbox
  git crit inbox --json")]
pub struct InboxArgs {}

pub fn run(_: InboxArgs, invocation: &mut Invocation) -> Result<()> {
    let workspace = invocation.open()?;
    let (items, out) = (ops::inbox(&workspace)?, &mut invocation.out);
    if out.is_json {
        let views = items.iter().map(|item| document::inbox_item_view(&workspace, item));
        out.answer(&workspace, json!({ "items": Vec::from_iter(views) }));
        return Ok(());
    }
    for item in &items {
        let since = item.since.map(|at| format!(", since {}", local_time(at))).unwrap_or_default();
        let title = paint(out.palette.strong, safe::line(&item.title()));
        let details = paint(out.palette.faint, format_args!("{}{since}", item.place()));
        out.line(format!("{} {title}  {details}", if item.is_here { '*' } else { ' ' }));
        out.lines(document::inbox_reasons(item).iter().map(|reason| format!("    {reason}")));
    }
    match items.first() {
        Some(first) => out.hint(format!("start with `{}`", review_command(first))),
        None => out.note("Nothing waits for you."),
    }
    Ok(())
}

fn review_command(item: &InboxItem) -> String {
    let quoted = |word: &str| safe::line(&shell_words::quote(word)).into_owned();
    match &item.worktree {
        Some(root) => format!("git -C {} crit review", quoted(&root.to_string_lossy())),
        None => format!("git crit review --branch {}", quoted(&item.title())),
    }
}
