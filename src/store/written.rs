//! What people and agents have said in this clone, which a store must never lack: the events and
//! the verdicts. A fetch can put a backup, or another clone's store, in the place of this clone's.

use std::collections::BTreeSet;

use super::inventory::Inventory;
use super::spare::Spare;
use super::{STORE_REF, layout};
use crate::git::Repo;
use crate::model::{Id, Label, RepoPath, Rounds, Time};

/// Read it before the ref, which a writer moves first.
pub struct WrittenHere {
    events: Vec<u8>,
    verdicts: Vec<(RepoPath, BTreeSet<(Id, Time)>)>,
}

/// What a state lacks of it.
pub struct Lacking {
    /// The threads that lack an event.
    pub threads: Vec<Label>,
    pub has_verdicts: bool,
}

impl WrittenHere {
    pub fn read(repo: &Repo) -> Self {
        let spare = Spare::of(repo);
        let rounds = spare.records().filter(|(path, _)| path.name() == layout::ROUNDS.as_bytes());
        let verdicts = rounds.filter_map(|(path, file)| Some((path, verdicts_in(&file)?)));
        Self { verdicts: verdicts.collect(), events: spare.events() }
    }

    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.verdicts.is_empty()
    }

    pub fn lacking_in(&self, state: &Inventory) -> Lacking {
        let labels = state.lacking(&self.events).into_iter().map(|(label, _)| label);
        let is_lacking = |(path, own): &(RepoPath, BTreeSet<(Id, Time)>)| {
            // A file that cannot be read is reported as such.
            let stored = state.files.get(path).map_or(Some(BTreeSet::new()), |it| verdicts_in(it));
            stored.is_some_and(|stored| !own.is_subset(&stored))
        };
        Lacking {
            threads: Vec::from_iter(BTreeSet::from_iter(labels)),
            has_verdicts: self.verdicts.iter().any(is_lacking),
        }
    }
}

impl Lacking {
    pub fn is_empty(&self) -> bool {
        self.threads.is_empty() && !self.has_verdicts
    }

    pub fn message() -> String {
        format!("{STORE_REF} lacks what this clone wrote")
    }
}

/// Each by its round and time.
fn verdicts_in(file: &[u8]) -> Option<BTreeSet<(Id, Time)>> {
    let rounds = serde_json::from_slice::<Rounds>(file).ok()?.rounds;
    Some(
        rounds
            .iter()
            .flat_map(|round| round.submissions.iter().map(|it| (round.id, it.at)))
            .collect(),
    )
}
