//! Joins what this clone wrote with the store that has taken its place: a backup, another clone's,
//! or nothing. This clone's labels, branch records, marks and rounds win.

use std::collections::{BTreeMap, BTreeSet};

use bstr::ByteSlice;

use super::contents::{first_unused_label, syntax_error};
use crate::git::Repo;
use crate::model::{Branch, BranchIndex, Id, Label};
use crate::store::shard::{self, Record};
use crate::store::{Inventory, Spare, json_file, layout};

/// What the other store's labels and branches are called here, where that differs.
#[derive(Default)]
struct Renames {
    labels: BTreeMap<Label, Label>,
    branches: BTreeMap<Id, Id>,
}

/// Adds the spare copy to `other`. New labels start at `next_label`. Returns a step for each of those.
pub fn unite(repo: &Repo, other: &mut Inventory, next_label: Label) -> Vec<String> {
    let spare = Spare::of(repo);
    let mut own = Inventory::default();
    own.files.extend(spare.records().filter(|(path, it)| syntax_error(path, it).is_none()));
    for line in shard::lines(&spare.events()) {
        if let Some(label) = Record::of(line).label() {
            own.append(layout::shard(label), line);
        }
    }

    let mut renames = Renames { labels: new_labels(&own, other, next_label), ..Renames::default() };
    add_branches(&mut own, other, &mut renames);
    add_threads(&mut own, other, &renames);
    other.files.retain(|path, _| !layout::is_shard(path) && *path != layout::DROPPED.into());
    other.files.extend(own.files);
    let step = |(old, new)| format!("the other store's {old} is {new} here");
    renames.labels.into_iter().map(step).collect()
}

/// Also those that `gc` has dropped.
fn thread_ids(inventory: &Inventory) -> BTreeMap<Label, Id> {
    let written = inventory.shard_lines().filter_map(|line| match Record::of(line) {
        Record::Event(label, event) => Some((label, event.thread)),
        _ => None,
    });
    written.chain(inventory.dropped().iter().map(|gone| (gone.label, gone.id))).collect()
}

fn new_labels(own: &Inventory, other: &Inventory, next: Label) -> BTreeMap<Label, Label> {
    let taken = thread_ids(own);
    let known: BTreeMap<Id, Label> = taken.iter().map(|(label, id)| (*id, *label)).collect();
    let first_free = next.max(first_unused_label(own)).max(first_unused_label(other));
    let mut free = (first_free.0..).map(Label);
    let rename = |(old, id): (Label, Id)| match known.get(&id) {
        Some(&new) => (new != old).then_some((old, new)),
        None if taken.contains_key(&old) => Some((old, free.next()?)),
        None => None,
    };
    thread_ids(other).into_iter().filter_map(rename).collect()
}

/// A branch that both stores have under one name is one branch.
fn add_branches(own: &mut Inventory, other: &mut Inventory, renames: &mut Renames) {
    let path = layout::BRANCH_INDEX.into();
    let Some(mut index) = own.json::<BranchIndex>(&path) else { return };
    let mut adopted = Vec::new();
    for branch in other.json::<BranchIndex>(&path).unwrap_or_default().branches {
        let is_namesake = |here: &&Branch| {
            branch.gone_at.is_none()
                && (&here.name, &here.detached_in) == (&branch.name, &branch.detached_in)
        };
        match index.get(branch.id).or_else(|| index.not_gone().find(is_namesake)) {
            Some(here) => {
                renames.branches.extend((here.id != branch.id).then_some((branch.id, here.id)));
                // What was read or approved there was not read here.
                other.files.retain(|path, _| !path.is_under(&layout::branch(branch.id)));
            }
            None => adopted.push(branch),
        }
    }
    for mut branch in adopted {
        // Its tag stayed in the other clone's settings, so its name must do.
        branch.tagged = false;
        branch.without = branch.without.iter().map(|label| renames.label(*label)).collect();
        for from in &mut branch.inherits {
            let inherited = renames.labels.range(..from.until).map(|(_, new)| Label(new.0 + 1));
            from.until = inherited.fold(from.until, Label::max);
            from.branch = renames.branch(from.branch);
        }
        if let Some(name) = &branch.name {
            index.seen.remove(name);
        }
        index.branches.push(branch);
    }
    own.files.insert(path, json_file(&index));
}

fn add_threads(own: &mut Inventory, other: &Inventory, renames: &Renames) {
    // An event is known by its id, since a purge may have changed its text here.
    let identity = |line: &[u8]| match Record::of(line) {
        Record::Event(_, event) => event.id.to_string().into_bytes(),
        _ => line.to_vec(),
    };
    let mut known: BTreeSet<Vec<u8>> = own.shard_lines().map(identity).collect();
    let known_threads: BTreeSet<Id> = thread_ids(own).into_values().collect();
    for (path, content) in other.shards() {
        for line in shard::lines(content) {
            let Some(old) = Record::of(line).label() else {
                own.append(path.clone(), line);
                continue;
            };
            let new = renames.label(old);
            let mut line = line.replacen(format!("\"{old}\""), format!("\"{new}\""), 1);
            for (old, new) in &renames.branches {
                line = line.replace(old.to_string(), new.to_string());
            }
            if known.insert(identity(&line)) {
                own.append(layout::shard(new), &line);
            }
        }
    }
    for mut gone in other.dropped().into_iter().filter(|it| !known_threads.contains(&it.id)) {
        (gone.label, gone.branch) = (renames.label(gone.label), renames.branch(gone.branch));
        own.append(layout::DROPPED.into(), json_file(&gone).trim_end());
    }
}

impl Renames {
    fn label(&self, old: Label) -> Label {
        self.labels.get(&old).copied().unwrap_or(old)
    }

    fn branch(&self, old: Id) -> Id {
        self.branches.get(&old).copied().unwrap_or(old)
    }
}
