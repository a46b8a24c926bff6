//! Drops deleted threads, and the snapshots that only finished reviews need. An object stays
//! kept for as long as anything else in the store spells its id, understood or not.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;

use super::contents::{capture_of, threads_in};
use crate::error::{Code, Result};
use crate::git::Repo;
use crate::model::{Branch, Event, Id, Label, Oid, RepoPath, Thread, Time};
use crate::ops::select::stored_threads;
use crate::store::shard::{self, Record};
use crate::store::{Inventory, ids_in, layout};
use crate::workspace::{Workspace, find_branches, transact};

/// As long as git keeps an unreachable commit in a reflog.
pub const DEFAULT_AGE_DAYS: u32 = 30;
const DAY: i64 = 24 * 60 * 60 * 1000;

#[derive(Debug, Clone)]
pub struct GcOptions {
    /// Threads to drop whatever their status.
    pub named: Vec<Label>,
    /// How long a thread must have been resolved, or a branch gone.
    pub age_days: u32,
    pub dry_run: bool,
}

/// What `gc` dropped, or would.
#[derive(Debug, Default)]
pub struct Collected {
    pub threads: Vec<Thread>,
    /// Resolved threads that lose snapshots, and keep their own change.
    pub trimmed: Vec<Label>,
    /// Deleted branches that lose their marks, review point and rounds.
    pub branches: Vec<String>,
    pub snapshots: usize,
    /// Versions of single files.
    pub files: usize,
    pub snapshots_left: usize,
    /// Unresolved threads that only long-gone branches have. They stay unless they are named.
    pub stranded: Vec<Label>,
}

#[derive(Default)]
struct GcPlan {
    collected: Collected,
    files: BTreeMap<RepoPath, Option<Vec<u8>>>,
    unkept: Vec<Oid>,
    forgotten_branches: Vec<Id>,
}

pub fn gc(workspace: &mut Workspace, options: &GcOptions) -> Result<Collected> {
    if workspace.context().branch.is_some() {
        let hint = "to drop a branch's threads, first run `git crit delete --all --branch NAME`";
        return Err(Code::Usage.error("gc works on the whole store, and not on one branch", hint));
    }
    if options.dry_run || workspace.store().root().is_none() {
        find_branches(workspace, true)?;
        return Ok(plan_gc(workspace, options)?.collected);
    }
    workspace.require_person("drop threads or snapshots")?;
    transact(workspace, "gc", |transaction| {
        let plan = plan_gc(transaction.workspace, options)?;
        let (changes, branches) = (&mut transaction.changes, transaction.workspace.branches());
        for thread in &plan.collected.threads {
            changes.note_dropped(thread);
        }
        for (path, content) in plan.files {
            changes.put(path, content);
        }
        for id in plan.unkept {
            changes.stop_keeping(id);
        }
        // Even with nothing to drop, a branch that is found deleted must begin to age.
        if branches.has_newly_gone() || !plan.forgotten_branches.is_empty() {
            changes.put_json(layout::BRANCH_INDEX.into(), &branches.index);
        }
        transaction.forgotten_branches = plan.forgotten_branches;
        Ok(plan.collected)
    })
}

fn plan_gc(workspace: &Workspace, options: &GcOptions) -> Result<GcPlan> {
    stored_threads(workspace, &options.named)?;
    let Some(root) = workspace.store().root() else { return Ok(GcPlan::default()) };
    let mut inventory = Inventory::whole(&workspace.repo, root)?;
    let cutoff = Time(workspace.context().now().0 - i64::from(options.age_days) * DAY);
    let (long_gone, others): (Vec<&Branch>, Vec<&Branch>) =
        workspace.branches().index.branches.iter().partition(|branch| {
            branch.gone_at.is_some_and(|gone| gone <= cutoff)
                && !workspace.branches().lends_its_progress(branch.id)
        });
    let is_abandoned = |thread: &Thread| {
        long_gone.iter().any(|branch| branch.has(thread))
            && !others.iter().any(|branch| branch.has(thread))
    };

    // An event that a later version wrote may have restored or reopened its thread.
    let unknown =
        inventory.shard_lines().map(Record::of).filter(|it| matches!(it, Record::Unknown(_)));
    let unclear: BTreeSet<Label> = unknown.filter_map(|record| record.label()).collect();
    let (dropped, kept): (Vec<Thread>, Vec<Thread>) =
        threads_in(&inventory).into_iter().partition(|thread| {
            options.named.contains(&thread.label)
                || (thread.is_deleted() && !unclear.contains(&thread.label))
        });
    let is_finished = |thread: &&Thread| {
        !thread.is_unresolved()
            && !unclear.contains(&thread.label)
            && (thread.updated_at() <= cutoff || is_abandoned(thread))
    };
    let finished: BTreeMap<Label, &Thread> =
        kept.iter().filter(is_finished).map(|thread| (thread.label, thread)).collect();
    let unresolved: Vec<&Thread> = kept.iter().filter(|it| it.is_unresolved()).collect();

    let mut plan = GcPlan::default();
    plan.remove_threads(&mut inventory, &dropped);
    for branch in &long_gone {
        let is_finished = !unresolved.iter().any(|it| it.opening().branch == branch.id);
        if is_finished && plan.remove_files_of(&mut inventory, branch.id) {
            plan.collected.branches.push(branch.title().to_owned());
        }
    }
    plan.forgotten_branches = long_gone.iter().map(|branch| branch.id).collect();
    plan.forgotten_branches.retain(|id| !is_mentioned(&inventory, *id));

    let needed = needed_objects(&workspace.repo, &inventory, &finished);
    let snapshots = inventory.snapshots();
    let unkept: BTreeSet<Oid> =
        inventory.kept.extract_if(.., |id, _| !needed.contains(id)).map(|(id, _)| id).collect();
    let loses_one = |thread: &&&Thread| {
        let mut captures = thread.events().iter().filter_map(capture_of);
        captures.any(|capture| capture.snapshot.is_some_and(|id| unkept.contains(&id)))
    };
    let snapshots_left = inventory.snapshots();
    plan.collected = Collected {
        trimmed: finished.values().filter(loses_one).map(|thread| thread.label).collect(),
        stranded: unresolved.iter().filter(|it| is_abandoned(it)).map(|it| it.label).collect(),
        snapshots: snapshots - snapshots_left,
        files: unkept.len() - (snapshots - snapshots_left),
        snapshots_left,
        threads: dropped,
        ..plan.collected
    };
    plan.unkept = unkept.into_iter().collect();
    Ok(plan)
}

fn needed_objects(
    repo: &Repo,
    inventory: &Inventory,
    finished: &BTreeMap<Label, &Thread>,
) -> foldhash::HashSet<Oid> {
    let mut needed = foldhash::HashSet::default();
    for (path, content) in &inventory.files {
        for line in shard::lines(content) {
            let mut ids: Vec<Oid> = ids_in(repo, line).collect();
            if layout::is_shard(path)
                && !ids.is_empty()
                && let Record::Event(label, event) = Record::of(line)
                && let Some(thread) = finished.get(&label)
            {
                // One mention each: a field that this version does not know may have another.
                for spare in spare_trees(thread, &event) {
                    if let Some(mention) = ids.iter().position(|id| *id == spare) {
                        ids.swap_remove(mention);
                    }
                }
            }
            needed.extend(ids);
        }
    }
    needed
}

impl GcPlan {
    fn remove_threads(&mut self, inventory: &mut Inventory, threads: &[Thread]) {
        let labels: BTreeSet<Label> = threads.iter().map(|thread| thread.label).collect();
        let stays = |line: &&[u8]| Record::of(line).label().is_none_or(|it| !labels.contains(&it));
        for path in labels.iter().map(|label| layout::shard(*label)).collect::<BTreeSet<_>>() {
            let content = inventory.files.entry(path.clone()).or_default();
            *content = shard::joined(shard::lines(content).filter(stays));
            self.files.insert(path, Some(content.clone()).filter(|content| !content.is_empty()));
        }
    }

    /// Whether it had any.
    fn remove_files_of(&mut self, inventory: &mut Inventory, branch: Id) -> bool {
        let paths = layout::BRANCH_FILES.map(|name| layout::branch(branch).join(name.as_bytes()));
        let before = self.files.len();
        let present = paths.into_iter().filter(|path| inventory.files.remove(path).is_some());
        self.files.extend(present.map(|path| (path, None)));
        self.files.len() > before
    }
}

/// The trees that this event names and its resolved thread's own change does not need.
fn spare_trees(thread: &Thread, event: &Event) -> Vec<Oid> {
    let Some(capture) = capture_of(event) else { return Vec::new() };
    let (before, after) = (&thread.opening().before, thread.after().map(|after| &after.capture));
    let is_replaced = capture != before && Some(capture) != after;
    let mut spare = Vec::new();
    // The change of a thread on the whole review is all that lies between its snapshots.
    if is_replaced || thread.opening().path.is_some() {
        spare.extend(capture.snapshot);
    }
    // Across a rebase, the two bases tell upstream's edits from the fix.
    if is_replaced || after.is_some_and(|after| after.base == before.base) {
        spare.extend(capture.base.map(|base| base.tree));
    }
    spare
}

/// Whether a thread or a file still needs this branch's record.
fn is_mentioned(inventory: &Inventory, branch: Id) -> bool {
    let (folder, id) = (layout::branch(branch), branch.to_string());
    let lists = [layout::BRANCH_INDEX, layout::DROPPED].map(RepoPath::from);
    let mut files = inventory.files.iter().filter(|(path, _)| !lists.contains(path));
    files.any(|(path, content)| path.is_under(&folder) || content.contains_str(&id))
}
