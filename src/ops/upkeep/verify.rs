//! Checks the store and names what is damaged. It needs no `Workspace`, which damage keeps from opening.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::contents::{
    first_unused_label, objects_of, own_blobs, progress_files, syntax_error, threads_in,
};
use crate::error::{Code, Result};
use crate::git::{self, Repo};
use crate::model::{BranchIndex, Entry, Label, Oid, RepoPath, Thread};
use crate::store::shard::{self, Record};
use crate::store::{self, Inventory, Lacking, STORE_REF, Store, WrittenHere, ids_in, layout};
use crate::workspace::Context;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum DamageKind {
    /// The ref is gone, unreadable, or lacks what this clone wrote.
    Ref,
    /// An object is missing or corrupt.
    Object,
    /// A line or a file cannot be read, or contradicts the others.
    Record,
    /// Only an earlier state, in the ref's reflog, lacks an object.
    History,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Damage {
    pub kind: DamageKind,
    pub message: String,
    /// The threads that are known to suffer from it.
    pub threads: Vec<Label>,
}

#[derive(Debug, Default, Serialize)]
pub struct Verification {
    pub threads: usize,
    pub snapshots: usize,
    /// Lines that an earlier repair has set aside.
    pub set_aside: usize,
    pub damage: Vec<Damage>,
    /// The missing and corrupt objects, and for each kept object the ones that it reaches.
    #[serde(skip)]
    pub unsound: foldhash::HashMap<Oid, Vec<Oid>>,
}

impl Damage {
    fn new(kind: DamageKind, message: String) -> Self {
        Self { kind, message, threads: Vec::new() }
    }
}

/// Reads every object that the store reaches, and writes nothing. A newer format is an error.
pub fn verify(context: &Context) -> Result<Verification> {
    check(&context.open_repo()?)
}

pub fn check(repo: &Repo) -> Result<Verification> {
    let refusal = match Store::open(repo) {
        Ok(store) if store.root().is_none() => return Ok(Verification::default()),
        Ok(_) => None,
        Err(error) if error.code == Code::StoreDamaged => Some(error),
        Err(error) => return Err(error),
    };
    let written = WrittenHere::read(repo);
    let root = store::ref_target(repo);
    let inventory = root.map(|root| Inventory::of(repo, root)).unwrap_or_default();
    let threads = threads_in(&inventory);

    let mut damage: Vec<Damage> = inventory.holes.iter().map(hole).collect();
    if let Some(error) = refusal.filter(|error| !error.message.ends_with(&Lacking::message()))
        && damage.is_empty()
    {
        let cause = error.message.split_once(": ").map_or(&*error.message, |(_, cause)| cause);
        damage.push(Damage::new(DamageKind::Ref, cause.to_owned()));
    }
    if inventory.files.contains_key(&layout::FORMAT.into()) {
        damage.extend(bad_records(&inventory, &threads));
        let lacking = written.lacking_in(&inventory);
        if !lacking.is_empty() {
            damage.push(Damage {
                kind: DamageKind::Ref,
                message: Lacking::message(),
                threads: lacking.threads,
            });
        }
    }

    let logged: Vec<Entry> = store::logged_states(repo)?.into_iter().map(Entry::tree).collect();
    let roots: Vec<Entry> = inventory.kept.values().chain(&logged).copied().collect();
    let mut unsound = git::unsound_below(repo, &roots);
    damage.extend(lost_objects(repo, &inventory, &unsound));
    let broken = logged.iter().filter(|state| unsound.contains_key(&state.id)).count();
    if broken > 0 && damage.is_empty() {
        let message = format!(
            "the reflog of {STORE_REF} names {broken} earlier states that lack objects, which stops `git gc`"
        );
        damage.push(Damage::new(DamageKind::History, message));
    }
    unsound.extend(inventory.holes.values().map(|id| (*id, vec![*id])));
    let set_aside = inventory.files.get(&layout::SET_ASIDE.into());
    Ok(Verification {
        threads: threads.iter().filter(|thread| !thread.is_deleted()).count(),
        snapshots: inventory.snapshots(),
        set_aside: set_aside.map_or(0, |lines| shard::lines(lines).count()),
        damage,
        unsound,
    })
}

fn hole((path, id): (&RepoPath, &Oid)) -> Damage {
    let place = if path.is_root() { STORE_REF.to_owned() } else { path.to_string() };
    Damage::new(DamageKind::Object, format!("{place}: object {id} is missing or corrupt"))
}

/// What is wrong with the files themselves.
pub fn bad_records(inventory: &Inventory, threads: &[Thread]) -> Vec<Damage> {
    let mut found = Vec::new();
    let mut report = |message: String, threads: Vec<Label>| {
        found.push(Damage { kind: DamageKind::Record, message, threads });
    };
    for (path, content) in &inventory.files {
        if let Some(cause) = syntax_error(path, content) {
            report(format!("{path} cannot be read: {cause}"), Vec::new());
        }
    }
    for (path, content) in inventory.shards() {
        for (number, line) in shard::unreadable_lines(content) {
            let label = Record::of(line).label();
            let what = if label.is_some() { "has no opening comment" } else { "cannot be read" };
            report(format!("line {number} of {path} {what}"), label.into_iter().collect());
        }
    }
    // Past a hole, everything that it held would be named again.
    if !inventory.holes.is_empty() {
        return found;
    }
    let next: Option<u32> = inventory.json(&layout::NEXT_LABEL.into());
    if next.unwrap_or(1) < first_unused_label(inventory).0 {
        report(format!("{} would give out a label again", layout::NEXT_LABEL), Vec::new());
    }
    let index: BranchIndex = inventory.json(&layout::BRANCH_INDEX.into()).unwrap_or_default();
    let lost: BTreeSet<Oid> = inventory.json(&layout::LOST.into()).unwrap_or_default();
    let is_unkept = |id: &Oid| !inventory.kept.contains_key(id) && !lost.contains(id);
    let mut report_threads = |message: &str, test: &dyn Fn(&Thread) -> bool| {
        let labels: Vec<Label> = threads.iter().filter(|it| test(it)).map(|it| it.label).collect();
        if !labels.is_empty() {
            report(message.to_owned(), labels);
        }
    };
    report_threads("a branch has no record", &|thread| {
        index.get(thread.opening().branch).is_none()
    });
    report_threads("a commented file's text is not kept", &|thread| {
        own_blobs(thread).any(|id| is_unkept(&id))
    });
    for (path, progress) in progress_files(inventory) {
        if let Some(id) = objects_of(&progress).find(is_unkept) {
            report(format!("{path} needs object {id}, which is not kept"), Vec::new());
        }
    }
    found
}

/// One entry for each missing or corrupt object that a kept snapshot or file needs.
fn lost_objects(
    repo: &Repo,
    inventory: &Inventory,
    unsound: &foldhash::HashMap<Oid, Vec<Oid>>,
) -> Vec<Damage> {
    let reached = |id: Oid| if inventory.kept.contains_key(&id) { unsound.get(&id) } else { None };
    let lost = inventory.kept.keys().filter_map(|id| unsound.get(id)).flatten();
    let mut sufferers: BTreeMap<Oid, BTreeSet<Label>> =
        lost.map(|id| (*id, BTreeSet::new())).collect();
    if sufferers.is_empty() {
        return Vec::new();
    }
    for line in inventory.shard_lines() {
        for id in ids_in(repo, line).filter_map(reached).flatten() {
            sufferers.entry(*id).or_default().extend(Record::of(line).label());
        }
    }
    let damage = |(id, labels): (Oid, BTreeSet<Label>)| Damage {
        kind: DamageKind::Object,
        message: format!("object {id} of a snapshot is missing or corrupt"),
        threads: labels.into_iter().collect(),
    };
    sufferers.into_iter().map(damage).collect()
}
