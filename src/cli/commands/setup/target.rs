//! What `install` and `uninstall` share: their targets, and the report of what changed.

use clap::{Args, Subcommand};
use serde_json::json;

use crate::cli::Invocation;
use crate::error::Result;
use crate::setup::{Action, Change, Plan};
use crate::text::safe;

#[derive(Args)]
#[command(
    subcommand_value_name = "TARGET",
    subcommand_help_heading = "Targets",
    disable_help_subcommand = true
)]
pub(super) struct Request {
    #[command(subcommand)]
    pub target: Target,
    /// Say what would change, and change nothing
    #[arg(short = 'n', long, global = true)]
    dry_run: bool,
}

#[derive(Subcommand)]
pub(super) enum Target {
    /// The pre-push hook that runs the gate
    Hook {
        /// Change the hook even if it is tracked, husky's, or used by all your repositories
        #[arg(long)]
        shared: bool,
    },
}

impl Request {
    /// `if_idle` says why there was nothing to do.
    pub fn carry_out(&self, plan: &Plan, invocation: &mut Invocation, if_idle: &str) -> Result<()> {
        if !self.dry_run {
            plan.apply()?;
        }
        let out = &mut invocation.out;
        if plan.by_hand.is_some() {
            out.answer_no();
        }
        if out.is_json {
            let view = |change: &Change| json!({ "path": change.path.to_string_lossy(), "action": change.action, "what": change.what });
            out.json(&json!({
                "version": 1,
                "dry_run": self.dry_run,
                "changes": plan.changes.iter().map(view).collect::<Vec<_>>(),
                "notes": plan.notes,
                "by_hand": plan.by_hand,
            }));
            return Ok(());
        }
        for Change { path, action, what } in &plan.changes {
            let path = path.strip_prefix(&invocation.context.folder).unwrap_or(path);
            let path = path.to_string_lossy();
            out.line(format_args!("{:<9} {}  ({what})", verb(*action), safe::line(&path)));
        }
        match &plan.by_hand {
            Some(instructions) => out.line(safe::lines(instructions)),
            None if !plan.changes_anything() => out.note(if_idle),
            None if self.dry_run => out.note("This was a dry run: nothing was changed."),
            None => plan.notes.iter().for_each(|note| out.note(note)),
        }
        Ok(())
    }
}

fn verb(action: Action) -> &'static str {
    match action {
        Action::Created => "created",
        Action::Updated => "updated",
        Action::Removed => "removed",
        Action::Moved => "moved",
        Action::Unchanged => "unchanged",
    }
}
