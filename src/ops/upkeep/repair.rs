//! Makes a damaged store whole, giving up as little as it can.

use std::collections::BTreeSet;

use serde::Serialize;

use super::contents::{first_unused_label, threads_in};
use super::salvage::Salvage;
use super::verify::{Damage, DamageKind, Verification, check};
use crate::error::{Code, Error, Result};
use crate::git::{self, Repo, ScanOptions};
use crate::model::{Label, Oid};
use crate::ops::open::open;
use crate::store::{Changes, Inventory, Lock, STORE_REF, Spare, Store, damaged, empty_reflog};
use crate::workspace::{Context, Settings, transact};

#[derive(Debug, Default, Serialize)]
pub struct Repaired {
    /// The damage that there was.
    pub found: Vec<Damage>,
    /// What was done about it, a sentence for each step.
    pub steps: Vec<String>,
    /// Labels that were given out, and whose threads no state has any more.
    pub lost: Vec<Label>,
    /// The store afterwards.
    #[serde(flatten)]
    pub verification: Verification,
}

/// Writes lost objects again from the working trees, and takes what is still missing from the
/// spare copy and the newest earlier state that has it. A store that is whole is only upgraded.
pub fn repair(context: &Context) -> Result<Repaired> {
    let repo = context.open_repo()?;
    let verification = check(&repo)?;
    if verification.damage.is_empty() {
        let steps = Vec::from_iter(upgrade(context, &repo)?);
        return Ok(Repaired { verification, steps, ..Repaired::default() });
    }
    let lock = Lock::acquire(&repo)?;
    let mut verification = check(&repo)?;
    let mut repaired = Repaired { found: verification.damage.clone(), ..Repaired::default() };
    for id in rewrite_from_worktrees(&repo, &mut verification)? {
        repaired.steps.push(format!("wrote object {id} again, from the working tree"));
    }
    if verification.damage.iter().any(|damage| damage.kind != DamageKind::History) {
        let mut salvage = Salvage::newest(&repo)?.ok_or_else(nothing_left)?;
        // An unreadable line may be a blocking thread, and only the reviewer may wave one through.
        salvage.mend(context.now(), context.agent.is_none())?;
        let Salvage { inventory, next_label, steps, .. } = salvage;
        repaired.steps.extend(steps);
        repaired.lost = labels_missing_from(&inventory, next_label);
        let mut changes = Changes::afresh(&repo, next_label)?;
        for entry in inventory.kept.into_values() {
            changes.keep(entry);
        }
        for (path, content) in inventory.files {
            changes.put(path, Some(content));
        }
        changes.overwrite(&repo, &lock, "repair")?;
    }
    repaired.verification = finish(&repo, &lock, &verification)?;
    Ok(repaired)
}

/// Does now what the next write would do. Returns the step, if there was one.
fn upgrade(context: &Context, repo: &Repo) -> Result<Option<String>> {
    let store = Store::open(repo)?;
    if store.root().is_none() || !store.is_outdated() {
        return Ok(None);
    }
    transact(&mut open(context)?, "upgrade", |transaction| {
        transaction.changes.upgrade();
        Ok(Some(format!("brought the store up to date, at {STORE_REF}")))
    })
}

/// Replaces a damaged store with an empty one. Labels go on from where they were.
pub fn start_over(context: &Context) -> Result<Repaired> {
    let refusal = |message: &str, hint: &str| Err(Code::NotAllowed.error(message, hint));
    if context.agent.is_some() {
        return refusal("an agent cannot discard the review", "tell the reviewer of the damage");
    }
    let repo = context.open_repo()?;
    if check(&repo)?.damage.is_empty() {
        let hint = "remove threads with `git crit delete`, and then `git crit gc`";
        return refusal("the review store is whole, so it was not discarded", hint);
    }
    let lock = Lock::acquire(&repo)?;
    let before = check(&repo)?;
    let next_label = Salvage::newest(&repo)?
        .map_or(Label(1), |salvage| salvage.next_label.max(first_unused_label(&salvage.inventory)));
    before.unsound.values().flatten().try_for_each(|id| git::set_corrupt_file_aside(&repo, *id))?;
    Spare::of(&repo).clear()?;
    Changes::afresh(&repo, next_label)?.overwrite(&repo, &lock, "start over")?;
    Ok(Repaired {
        verification: finish(&repo, &lock, &before)?,
        found: before.damage,
        steps: vec!["started an empty review".to_owned()],
        lost: Vec::new(),
    })
}

/// A reflog that names a state with a lost object makes the user's `git gc` fail. The journal
/// still has the latest ids.
fn finish(repo: &Repo, lock: &Lock, before: &Verification) -> Result<Verification> {
    let after = check(repo)?;
    if before.unsound.is_empty() && after.unsound.is_empty() {
        return Ok(after);
    }
    empty_reflog(repo, lock)?;
    check(repo)
}

/// A snapshot's content is often still on disk, and stays in memory for the rest of the repair.
/// Returns the objects, and updates the verification.
fn rewrite_from_worktrees(repo: &Repo, verification: &mut Verification) -> Result<Vec<Oid>> {
    let mut rewritten = Vec::new();
    Spare::of(repo).load_quoted_blobs()?;
    for worktree in repo.worktrees() {
        // A scan holds every object that it makes. One that fails only has fewer to offer.
        let _ = Settings::read(worktree).and_then(|Settings { untracked: limits, .. }| {
            let (head, always_kept) = (worktree.head()?.commit, &BTreeSet::new());
            let options = ScanOptions { head, limits, always_kept, as_read: &[], will_save: false };
            git::scan_worktree(worktree, &options)
        });
    }
    // A tree that is back may show that more is missing below it.
    loop {
        let unsound: BTreeSet<Oid> = verification.unsound.values().flatten().copied().collect();
        unsound.iter().try_for_each(|id| git::set_corrupt_file_aside(repo, *id))?;
        let saved = git::save_again(repo, unsound)?;
        if saved.is_empty() {
            return Ok(rewritten);
        }
        rewritten.extend(saved);
        *verification = check(repo)?;
    }
}

fn labels_missing_from(inventory: &Inventory, next_label: Label) -> Vec<Label> {
    let mut missing: BTreeSet<Label> = (1..next_label.0).map(Label).collect();
    let present = threads_in(inventory).into_iter().map(|thread| thread.label);
    for label in present.chain(inventory.dropped().iter().map(|dropped| dropped.label)) {
        missing.remove(&label);
    }
    missing.into_iter().collect()
}

fn nothing_left() -> Error {
    Error {
        hint: format!(
            "restore a backup with `git fetch BUNDLE +{STORE_REF}:{STORE_REF}`, \
             or start over with `git crit verify --start-over`"
        ),
        ..damaged("no state of it is left in this repository")
    }
}
