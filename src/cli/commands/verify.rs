use clap::Args;
use serde::Serialize;

use crate::cli::invocation::Invocation;
use crate::error::Result;
use crate::ops::{self, Damage, DamageKind, Repaired};
use crate::text::plural::{count, some_labels};
use crate::text::safe;

/// Check the review store, and repair it
#[derive(Args)]
#[command(after_help = "Examples:
  git crit verify
  git crit verify --repair

It exits 1 if the store is damaged, and writes nothing without --repair or --start-over.")]
pub struct VerifyArgs {
    /// Bring back what is damaged, from the spare copy, the working tree and earlier states
    #[arg(long)]
    repair: bool,
    /// Replace a damaged store with an empty one
    #[arg(long, conflicts_with = "repair")]
    start_over: bool,
}

#[derive(Serialize)]
struct VerifyAnswer<'a> {
    whole: bool,
    #[serde(flatten)]
    outcome: &'a Repaired,
}

pub fn run(arguments: VerifyArgs, invocation: &mut Invocation) -> Result<()> {
    let Invocation { context, out, .. } = invocation;
    let outcome = match arguments {
        VerifyArgs { repair: true, .. } => ops::repair(context)?,
        VerifyArgs { start_over: true, .. } => ops::start_over(context)?,
        _ => Repaired { verification: ops::verify(context)?, ..Repaired::default() },
    };
    let verification = &outcome.verification;
    let whole = verification.damage.is_empty();
    if !whole {
        out.answer_no();
    }
    if out.is_json {
        out.versioned(VerifyAnswer { whole, outcome: &outcome });
        return Ok(());
    }
    out.lines(outcome.found.iter().map(|damage| describe("found:  ", damage)));
    out.lines(outcome.steps.iter().map(|step| format!("repair:  {}", safe::line(step))));
    if !outcome.lost.is_empty() {
        out.line(format_args!("lost:    {}", some_labels(&outcome.lost)));
    }
    out.lines(verification.damage.iter().map(|damage| describe("damaged:", damage)));
    if whole {
        let (threads, snapshots) =
            (count(verification.threads, "thread"), count(verification.snapshots, "snapshot"));
        out.line(format_args!("The review store is whole: {threads}, {snapshots}."));
    } else if !arguments.repair {
        out.hint("mend it with `git crit verify --repair`");
    } else if context.agent.is_some()
        && verification.damage.iter().all(|it| it.kind == DamageKind::Record)
    {
        out.hint("only the reviewer can set unreadable lines aside: tell them of the damage");
    } else {
        out.hint("check the repository itself with `git fsck`");
    }
    if verification.set_aside > 0 {
        let lines = count(verification.set_aside, "unreadable line");
        let advice = "see `git show refs/crit:set-aside.txt`";
        out.note(format!("A repair has set aside {lines}: {advice}."));
    }
    Ok(())
}

fn describe(heading: &str, Damage { message, threads, .. }: &Damage) -> String {
    let line = format!("{heading} {}", safe::line(message));
    if threads.is_empty() { line } else { format!("{line} ({})", some_labels(threads)) }
}
