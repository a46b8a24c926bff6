//! Puts the gate into the pre-push hook, and takes it out again.
//!
//! A shell script gets our lines at its top and stays where it is. Any other hook is set aside, and
//! a script of ours runs it after the gate.

mod aside;
mod in_force;
mod location;

pub use in_force::{GateOff, why_off};

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use bstr::ByteSlice;

use self::aside::Aside;
use self::location::{HookLocation, Manager};
use super::block;
use super::plan::{self, FileAction, InstallPlan};
use crate::error::Result;
use crate::git::Repo;
use crate::workspace::{Context, is_run_by_jj};

const SHEBANG: &str = "#!/bin/sh\n";
const WHAT: &str = "runs the gate before each push";

/// It must be a script: lefthook skips commands when it sees no changed files, as for a branch
/// that is not checked out.
const LEFTHOOK_STEPS: &str = "\
lefthook writes this repository's pre-push hook, so the gate goes in its settings. Run this:

mkdir -p .lefthook-local/pre-push && echo 'git crit gate \"$@\"' >.lefthook-local/pre-push/git-crit

Then add this to lefthook-local.yml:

pre-push:
  scripts:
    git-crit:
      runner: sh
      use_stdin: true";

/// `program` is this binary. `may_share` allows a hook that other people or repositories run too.
pub fn install(context: &Context, program: &Path, may_share: bool) -> Result<InstallPlan> {
    let repo = context.open_repo()?;
    let mut plan = plan_install(&repo, program, may_share)?;
    if is_run_by_jj(&repo) {
        plan.notes.push(GateOff::Jj.explain().to_owned());
    }
    Ok(plan)
}

fn plan_install(repo: &Repo, program: &Path, may_share: bool) -> Result<InstallPlan> {
    let location = HookLocation::find(repo)?;
    let mut plan = InstallPlan::default();
    if let Some(file) = location.gated_by_hand()? {
        plan.report(&file, FileAction::Unchanged, WHAT);
        return Ok(plan);
    }
    if location.manager == Some(Manager::Lefthook) {
        return Ok(InstallPlan::by_hand(LEFTHOOK_STEPS.to_owned()));
    }
    let script = plan::read(&location.hook)?.unwrap_or_default();
    if !may_share && let Some(reason) = location.why_shared(repo)? {
        if block::is_in(&script) {
            plan.report(&location.hook, FileAction::Unchanged, WHAT);
            return Ok(plan);
        }
        return Ok(InstallPlan::by_hand(format!(
            "{reason}. Run `git crit install hook --shared` to add the gate there all the same, or \
             make this the first command in {}:\n\ngit crit gate \"$@\" || exit",
            location.relative(&location.hook)
        )));
    }

    // A file in the working tree may get committed, so it names no folder of this machine.
    let lines = gate_lines(if location.is_in_worktree { None } else { program.parent() });
    let aside = Aside::beside(&location.hook);
    let is_husky = location.manager == Some(Manager::Husky);
    let with_gate =
        |script: &[u8]| block::put(&location.hook, script, &lines, after_shebang(script));
    let caller = [SHEBANG, &aside.call()].concat();
    let found = location.hook.symlink_metadata().ok();
    let is_file = found.as_ref().is_some_and(|found| found.is_file());
    let runs = found.as_ref().is_some_and(|found| found.permissions().mode() & 0o100 != 0);
    if found.is_none() {
        let fresh = if aside.is_there() { &caller } else { SHEBANG };
        plan.set_with_mode(&location.hook, Some(with_gate(fresh.as_bytes())?), 0o777, WHAT)?;
    } else if is_file && (is_husky || (runs && is_shell(&script))) {
        // husky hands its hooks to sh, whatever their mode or first line.
        plan.set(&location.hook, Some(with_gate(&script)?), WHAT)?;
    } else if is_file && block::is_in(&script) {
        plan.remove(&location.hook);
        plan.write(&location.hook, with_gate(&script)?, 0o777);
        plan.report(&location.hook, FileAction::Updated, WHAT);
    } else {
        aside.take(&mut plan, &location.hook)?;
        plan.write(&location.hook, with_gate(caller.as_bytes())?, 0o777);
        plan.report(&location.hook, FileAction::Created, WHAT);
    }
    plan.notes.extend(location.remark());
    Ok(plan)
}

pub fn uninstall(context: &Context, may_share: bool) -> Result<InstallPlan> {
    let repo = &context.open_repo()?;
    let location = HookLocation::find(repo)?;
    let mut plan = InstallPlan::default();
    // We never install through a link: it may lead to a tracked file.
    for hook in location.places().into_iter().filter(|hook| !hook.is_symlink()) {
        let Some(script) = plan::read(&hook)?.filter(|script| block::is_in(script)) else {
            continue;
        };
        if !may_share && let Some(reason) = location.why_shared(repo)? {
            return Ok(InstallPlan::by_hand(format!(
                "{reason}. Run `git crit uninstall hook --shared` to take the gate out all the same."
            )));
        }
        let (rest, aside) = (block::take_out(&hook, &script)?, Aside::beside(&hook));
        if rest == [SHEBANG, &aside.call()].concat().as_bytes() && aside.is_there() {
            aside.put_back(&mut plan, &hook)?;
        } else {
            let is_all_ours = rest == SHEBANG.as_bytes();
            plan.set(&hook, (!is_all_ours).then_some(rest), "no longer runs the gate")?;
        }
    }
    if let Some(file) = location.gated_by_hand()?.map(|file| location.relative(&file)) {
        plan.by_hand =
            Some(format!("{file} runs the gate in a way of your own. Delete that there."));
    }
    Ok(plan)
}

fn gate_lines(program_folder: Option<&Path>) -> String {
    let folder = program_folder.and_then(Path::to_str);
    let folder = folder.map(|folder| format!("{}:", shell_words::quote(folder)));
    include_str!("gate.sh").replace("@FOLDER@", &folder.unwrap_or_default())
}

fn after_shebang(script: &[u8]) -> usize {
    let first_line = script.lines_with_terminator().next();
    first_line.filter(|line| line.starts_with(b"#!")).map_or(0, <[u8]>::len)
}

/// Whether the first line names a shell that can run our lines.
fn is_shell(script: &[u8]) -> bool {
    let Some(line) = script[..after_shebang(script)].strip_prefix(b"#!") else { return false };
    let mut programs = line.fields().filter_map(|word| word.rsplit_str("/").next());
    let program = programs.find(|name| *name != b"env" && !name.starts_with(b"-"));
    matches!(program, Some(b"sh" | b"bash" | b"dash" | b"ksh" | b"zsh"))
}
