use std::io::IsTerminal;
use std::path::Path;

use clap::Args;
use serde_json::json;

use crate::cli::environment::variable;
use crate::cli::input::read_bytes;
use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::cli::render::table::{self, Cell};
use crate::cli::render::threads;
use crate::document::{self, GateStep};
use crate::error::{Code, Result};
use crate::limits::BATCH_BYTES;
use crate::model::RepoPath;
use crate::ops::{self, Blocker, GateReason, GateVerdict, HeldFiles, Push, Remedy};
use crate::setup::agents::client::Client;
use crate::setup::agents::stop;
use crate::text::lines::lossy;
use crate::text::plural::count;
use crate::text::safe;
use crate::workspace::{Context, Workspace};

/// More would only scroll the reason for a refused push off the screen.
const MOST_LISTED: usize = 50;

/// Check whether a push may go ahead; the pre-push hook runs this
#[derive(Args)]
#[command(after_help = "Example:
  git crit gate && echo ready to push

It exits 1 while threads are blocking. Given a remote, it reads git's pre-push input.")]
pub struct GateArgs {
    /// The remote's name, as git gives it to the hook
    remote: Option<String>,
    /// The remote's URL, as git gives it to the hook
    url: Option<String>,
    /// Answer an agent's stop hook instead; an error then exits 1
    #[arg(long, value_name = "CLIENT", num_args = 0..=1, require_equals = true, default_missing_value = "claude", conflicts_with = "remote")]
    stop_hook: Option<Client>,
}

pub fn run(arguments: GateArgs, invocation: &mut Invocation) -> Result<()> {
    if let Some(client) = arguments.stop_hook {
        return answer_stop_hook(client, invocation);
    }
    let pushed = match arguments.remote {
        Some(remote) => Some((remote, lossy(&hook_input()?))),
        None => pushed_under_pre_commit(&mut invocation.context),
    };
    let mut workspace = invocation.open()?;
    let most = if invocation.out.is_json { usize::MAX } else { MOST_LISTED };
    let verdict = match &pushed {
        Some((remote, lines)) => {
            ops::gate_pushes(&mut workspace, remote, &Push::parse_all(lines)?, most)?
        }
        None => ops::gate_branch(&workspace, most)?,
    };
    let out = &mut invocation.out;
    if !verdict.passes() {
        out.answer_no();
    }
    if pushed.is_some() {
        out.follow_hook_prefix();
    }
    if out.is_json {
        print_json(out, &workspace, &verdict);
        return Ok(());
    }
    if verdict.sends_store {
        out.note("This push would publish refs/crit: your private review, with snapshots of untracked files.");
        out.hint("push branches by name; for a backup, use `git bundle create FILE refs/crit`");
    }
    if !verdict.blockers.is_empty() {
        let threads = count(verdict.blockers.len() + verdict.unlisted, "thread");
        out.note(format!("The push is held by {threads}:"));
        let rows: Vec<Vec<Cell>> =
            verdict.blockers.iter().map(|blocker| row(out, &workspace, blocker)).collect();
        table::print(out, &rows);
        if verdict.unlisted > 0 {
            out.note(format!("And {} more; see `git crit list --all-branches`.", verdict.unlisted));
        }
    }
    for held in &verdict.not_reviewed {
        let files = out.some_paths(&held.files);
        out.note(format!("The push is held by changes that were not approved: {files}"));
        let step = remedy(out, &workspace, held);
        out.hint(match held.remedy {
            Remedy::Mark | Remedy::Approve if workspace.actor().is_agent() => {
                "ask for a review with `git crit request`".to_owned()
            }
            Remedy::Mark => {
                format!("read them with `git crit diff-since-review`, then run `{step}`")
            }
            Remedy::Approve => format!("once you have read them, run `{step}`"),
            Remedy::Commit { .. } => {
                format!(
                    "they differ on disk: run `{step}`, with --amend if the commit has a secret"
                )
            }
            Remedy::PushLatest => format!("a later commit has other versions: {step}"),
        });
    }
    if verdict.passes() && pushed.is_none() {
        out.note("Nothing is blocking a push.");
    }
    for located in &verdict.regressed {
        let (label, place) = (located.thread.label, threads::place(out, located));
        let why = document::regression_cause(&located.thread);
        out.note(format!("{label} has regressed in {place}: {why}. This does not block."));
    }
    Ok(())
}

fn answer_stop_hook(client: Client, invocation: &mut Invocation) -> Result<()> {
    let input = hook_input()?;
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

fn hook_input() -> Result<Vec<u8>> {
    if std::io::stdin().is_terminal() {
        return Err(Code::Usage.error(
            "this form of gate reads a hook's input, and standard input is a terminal",
            "to check the current branch by hand, run `git crit gate` with no arguments",
        ));
    }
    read_bytes(Path::new("-"), BATCH_BYTES, BATCH_BYTES)
}

fn row(out: &Output, workspace: &Workspace, blocker: &Blocker) -> Vec<Cell> {
    let (thread, label) = (&blocker.located.thread, blocker.located.thread.label);
    let commit_step = |held: &HeldFiles| {
        let fixup = format!("git crit fixup {label}, or ");
        let first = if ops::fixup_would_commit(workspace, held, label) { &fixup } else { "" };
        format!("{first}{}", remedy(out, workspace, held))
    };
    let step = match document::step_for_blocker(blocker, workspace.actor()) {
        GateStep::SendFix { held, may_accept } => {
            let accept = format!(", or accept that with git crit resolve {label}");
            let otherwise = if may_accept { &accept } else { "" };
            let lack = if held.remedy == Remedy::PushLatest {
                "in a later commit"
            } else {
                "not committed"
            };
            format!("its fix is {lack}: {}{otherwise}", commit_step(held))
        }
        GateStep::TakeOut { held, may_accept } => {
            let step = held.map_or("take it out again".into(), commit_step);
            let accept = format!(", or accept that with git crit delete {label}");
            format!(
                "what it rejected is committed: {step}{}",
                if may_accept { &accept } else { "" }
            )
        }
        GateStep::Handle => format!("git crit handle {label} -m SUMMARY"),
        GateStep::WaitForReviewer => "waits for the reviewer".to_owned(),
        GateStep::Resolve => format!("git crit resolve {label}"),
    };
    let mut cells = threads::brief(out, &blocker.located);
    if blocker.reason == GateReason::Merged || !workspace.branch().has(thread) {
        cells[2].1 += &format!(" on {}", threads::branch_title(workspace, thread));
    }
    // The last column is cut to fit, and the command must not be.
    cells.insert(3, (out.palette.strong, step));
    cells
}

/// A command that can be pasted, in any worktree.
fn remedy(out: &Output, workspace: &Workspace, held: &HeldFiles) -> String {
    let branch = workspace.branch_by_id(held.branch).unwrap_or(workspace.branch());
    let name = shell_words::quote(&safe::line(branch.title())).into_owned();
    let is_here = held.branch == workspace.branch().id;
    let git = match workspace.root_of(held.branch) {
        Some(root) if !is_here => {
            format!("git -C {}", shell_words::quote(&safe::line(&root.to_string_lossy())))
        }
        _ => "git".to_owned(),
    };
    let paths = |paths: &[RepoPath]| {
        shell_words::join(
            paths.iter().map(|path| if is_here { out.path(path) } else { path.to_string() }),
        )
    };
    match &held.remedy {
        Remedy::Mark if held.files.len() > MOST_LISTED => format!("{git} crit mark --all"),
        Remedy::Mark => format!("{git} crit mark -- {}", paths(&held.files)),
        Remedy::Approve => format!("git crit submit --branch {name}"),
        Remedy::Commit { to_add } if to_add.is_empty() => format!("{git} commit"),
        Remedy::Commit { to_add } => format!("{git} add -- {} && {git} commit", paths(to_add)),
        Remedy::PushLatest => format!("push the tip of {name}, or merge or rebase onto it"),
    }
}

fn print_json(out: &mut Output, workspace: &Workspace, verdict: &GateVerdict) {
    let more = json!({
        "blocked": !verdict.passes(),
        "reasons": document::reason_views(verdict),
        "regressed": verdict.regressed.iter().map(|located| located.thread.label).collect::<Vec<_>>(),
        "sends_store": verdict.sends_store,
    });
    let blocking: Vec<_> = verdict.blockers.iter().map(|blocker| blocker.located.clone()).collect();
    threads::json(out, workspace, &blocking, more);
}
