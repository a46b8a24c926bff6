use std::io::{IsTerminal, Read};

use clap::Args;
use serde_json::json;

use crate::cli::Invocation;
use crate::cli::environment::variable;
use crate::cli::output::Output;
use crate::cli::render::table::{self, Cell};
use crate::cli::render::{count, some_of, threads};
use crate::error::{Code, Error, Result};
use crate::model::Status;
use crate::review::views::path_text;
use crate::review::{Blocker, Context, GateReason, GateVerdict, Push, Review};
use crate::setup::agents::{Client, stop};

/// More would only scroll the reason for a refused push off the screen.
const MOST_LISTED: usize = 50;

/// Check whether a push may go ahead; the pre-push hook runs this
#[derive(Args)]
#[command(after_help = "Example:
  git crit gate && echo ready to push

It exits 1 while threads are blocking. Given a remote, it reads git's pre-push input.")]
pub(in crate::cli) struct Arguments {
    /// The remote's name, as git gives it to the hook
    remote: Option<String>,
    /// The remote's URL, as git gives it to the hook
    url: Option<String>,
    /// Answer an agent's stop hook instead; an error then exits 1
    #[arg(long, value_name = "CLIENT", num_args = 0..=1, require_equals = true, default_missing_value = "claude", conflicts_with = "remote")]
    stop_hook: Option<Client>,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    if let Some(client) = arguments.stop_hook {
        return answer_stop_hook(client, invocation);
    }
    let pushed = match arguments.remote {
        Some(remote) => Some((remote, crate::text::lossy(&read_input()?))),
        None => pushed_under_pre_commit(&mut invocation.context),
    };
    let mut review = invocation.open()?;
    let most = if invocation.out.is_json { usize::MAX } else { MOST_LISTED };
    let verdict = match &pushed {
        Some((remote, lines)) => review.gate_pushes(remote, &Push::parse_all(lines)?, most)?,
        None => review.gate_branch(most)?,
    };
    let out = &mut invocation.out;
    if !verdict.passes() {
        out.answer_no();
    }
    if out.is_json {
        print_json(out, &review, &verdict);
        return Ok(());
    }
    if verdict.sends_store {
        out.note("This push would publish refs/crit/store: your private review, with snapshots of untracked files.");
        out.hint("push branches by name and not with --mirror; to make a backup on purpose, add --no-verify");
    }
    if !verdict.blockers.is_empty() {
        out.note(format!(
            "The push is held by {}:",
            count(verdict.blockers.len() + verdict.unlisted, "thread")
        ));
        let rows: Vec<Vec<Cell>> =
            verdict.blockers.iter().map(|blocker| row(out, &review, blocker)).collect();
        table::print(out, &rows);
        if verdict.unlisted > 0 {
            out.note(format!("And {} more; see `git crit list --all-branches`.", verdict.unlisted));
        }
    } else if pushed.is_none() {
        out.note("Nothing is blocking a push.");
    }
    for shown in &verdict.regressed {
        out.note(format!(
            "{} has regressed in {}: its fix was undone. This does not block.",
            shown.thread.label,
            threads::place(out, shown)
        ));
    }
    Ok(())
}

fn answer_stop_hook(client: Client, invocation: &mut Invocation) -> Result<()> {
    let input = read_input()?;
    if variable("GIT_CRIT_NO_STOP_HOOK").is_none()
        && let Some(answer) = stop::answer(client, &input, &invocation.context)?
    {
        invocation.out.json(&answer);
    }
    Ok(())
}

/// pre-commit keeps git's input to itself, and describes one ref in variables. This returns the
/// remote and that ref's line. For a first push it gives no ids, so the branch is checked by name.
fn pushed_under_pre_commit(context: &mut Context) -> Option<(String, String)> {
    let get = |name: &str| variable(&format!("PRE_COMMIT_{name}"));
    let local_ref = get("LOCAL_BRANCH")?;
    let Some((from, to)) = get("FROM_REF").zip(get("TO_REF")) else {
        context.branch = local_ref.strip_prefix("refs/heads/").map(str::to_owned);
        return None;
    };
    Some((get("REMOTE_NAME")?, format!("{local_ref} {to} {} {from}", get("REMOTE_BRANCH")?)))
}

fn read_input() -> Result<Vec<u8>> {
    let mut input = Vec::new();
    if std::io::stdin().is_terminal() {
        return Err(Error::new(
            Code::Usage,
            "this form of gate reads a hook's input, and standard input is a terminal",
            "to check the current branch by hand, run `git crit gate` with no arguments",
        ));
    }
    std::io::stdin()
        .read_to_end(&mut input)
        .map_err(|cause| Error::io("read the hook's input", &cause))?;
    Ok(input)
}

fn row(out: &Output, review: &Review, blocker: &Blocker) -> Vec<Cell> {
    let (thread, is_agent) = (&blocker.shown.thread, review.actor().is_agent());
    let label = thread.label;
    let step = match (blocker.reason, thread.status()) {
        (GateReason::UncommittedFix, _) => {
            let accept = if is_agent {
                String::new()
            } else {
                format!(", or accept that with `git crit resolve {label}`")
            };
            format!(
                "its fix is not committed: commit {}{accept}",
                some_of(blocker.files.iter().map(|path| out.path(path)))
            )
        }
        (_, Status::Open) if is_agent => format!("git crit handle {label} -m SUMMARY"),
        _ if is_agent => "waits for the reviewer".to_owned(),
        _ => format!("git crit resolve {label}"),
    };
    let mut cells = threads::brief(out, &blocker.shown);
    if blocker.reason == GateReason::Merged {
        cells[2].1 += &format!(" on {}", threads::branch_title(review, thread));
    }
    // The last column is cut to fit, and the command must not be.
    cells.insert(3, (out.palette.strong, step));
    cells
}

fn print_json(out: &mut Output, review: &Review, verdict: &GateVerdict) {
    let reason = |blocker: &Blocker| json!({ "label": blocker.shown.thread.label, "reason": blocker.reason, "files": blocker.files.iter().map(path_text).collect::<Vec<_>>() });
    let more = json!({
        "blocked": !verdict.passes(),
        "reasons": verdict.blockers.iter().map(reason).collect::<Vec<_>>(),
        "regressed": verdict.regressed.iter().map(|shown| shown.thread.label).collect::<Vec<_>>(),
        "sends_store": verdict.sends_store,
    });
    threads::json(
        out,
        review,
        &verdict.blockers,
        |blocker| review.thread_view(&blocker.shown),
        more,
    );
}
