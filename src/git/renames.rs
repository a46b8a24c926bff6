//! Finds the renames among the differences between two trees.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::repo::locked;
use super::{Delta, Kind, Repo};
use crate::error::Result;
use crate::model::{Entry, Mode, Oid, RepoPath};
use crate::text::similarity::{self, Fingerprint};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rename {
    pub from: RepoPath,
    pub to: RepoPath,
}

/// Saves reading a blob again when many pairs of trees are compared.
#[derive(Default)]
pub struct Fingerprints(Mutex<HashMap<Oid, Arc<Fingerprint>>>);

type File<'a> = (&'a RepoPath, Entry);

impl Repo {
    /// Pairs deleted files with added ones: the same content first, then the most alike. A file
    /// with two equally good successors has none, since either would be a guess.
    pub fn renames(&self, deltas: &[Delta], prints: &Fingerprints) -> Result<Vec<Rename>> {
        let empty = self.hash_of(Kind::Blob, b"")?;
        let only = |side: fn(&Delta) -> (Option<Entry>, Option<Entry>)| -> Vec<File<'_>> {
            let lone = deltas.iter().filter_map(|delta| match side(delta) {
                (Some(entry), None) => Some((&delta.path, entry)),
                _ => None,
            });
            lone.filter(|(_, entry)| entry.id != empty && entry.mode != Mode::Submodule).collect()
        };
        let (mut gone, mut added) =
            (only(|delta| (delta.old, delta.new)), only(|delta| (delta.new, delta.old)));

        let mut renames = pair_off(identical(&gone, &added), &mut gone, &mut added);
        renames.extend(pair_off(self.namesakes(&gone, &added, prints)?, &mut gone, &mut added));
        if !gone.is_empty() && !added.is_empty() {
            let of = |files: &[File<'_>]| -> Result<Vec<Arc<Fingerprint>>> {
                files.par_iter().map(|(_, entry)| self.fingerprint(*entry, prints)).collect()
            };
            let (old, new) = (of(&gone)?, of(&added)?);
            let (old, new): (Vec<_>, Vec<_>) =
                (old.iter().map(Arc::as_ref).collect(), new.iter().map(Arc::as_ref).collect());
            renames.extend(pair_off(similarity::alike(&old, &new), &mut gone, &mut added));
        }
        Ok(renames)
    }

    /// As in git, a file that kept its name and most of its content need not be compared with all others.
    fn namesakes(
        &self,
        gone: &[File<'_>],
        added: &[File<'_>],
        prints: &Fingerprints,
    ) -> Result<Vec<(usize, usize, usize)>> {
        const CONVINCING_PERCENT: usize = 90;
        let mut by_name: HashMap<&[u8], [Vec<usize>; 2]> = HashMap::default();
        for (side, files) in [gone, added].into_iter().enumerate() {
            files.iter().enumerate().for_each(|(position, (path, _))| {
                by_name.entry(path.name()).or_default()[side].push(position)
            });
        }
        let pairs: Vec<(usize, usize)> = by_name
            .values()
            .filter(|[old, new]| old.len() == 1 && new.len() == 1)
            .map(|[old, new]| (old[0], new[0]))
            .collect();
        let score = |&(old, new): &(usize, usize)| {
            Ok((
                old,
                new,
                self.fingerprint(gone[old].1, prints)?
                    .likeness(&*self.fingerprint(added[new].1, prints)?),
            ))
        };
        let mut scored: Vec<(usize, usize, usize)> =
            pairs.par_iter().map(score).collect::<Result<_>>()?;
        scored.retain(|(.., percent)| *percent >= CONVINCING_PERCENT);
        Ok(scored)
    }

    fn fingerprint(&self, entry: Entry, prints: &Fingerprints) -> Result<Arc<Fingerprint>> {
        if let Some(known) = locked(&prints.0).get(&entry.id) {
            return Ok(known.clone());
        }
        // Looking for renames is no reason for a partial clone to fetch.
        let text = if self.has_object(entry.id) { self.text_of(entry)? } else { None };
        let print = Arc::new(
            text.filter(|text| !text.is_binary())
                .map(|text| Fingerprint::new(&text))
                .unwrap_or_default(),
        );
        locked(&prints.0).insert(entry.id, print.clone());
        Ok(print)
    }
}

fn identical(gone: &[File<'_>], added: &[File<'_>]) -> Vec<(usize, usize, usize)> {
    /// With more copies than this, only those that kept their name are looked at.
    const FEW: usize = 8;
    let mut by_content: HashMap<Oid, Vec<usize>> = HashMap::default();
    let mut by_name: HashMap<(Oid, &[u8]), Vec<usize>> = HashMap::default();
    for (position, (path, entry)) in added.iter().enumerate() {
        by_content.entry(entry.id).or_default().push(position);
        by_name.entry((entry.id, path.name())).or_default().push(position);
    }
    let candidates = gone.iter().enumerate().flat_map(|(old, (path, entry))| {
        let copies = by_content
            .get(&entry.id)
            .filter(|copies| copies.len() <= FEW)
            .or(by_name.get(&(entry.id, path.name())));
        copies.into_iter().flatten().map(move |&new| (old, new, 100))
    });
    candidates.collect()
}

/// Takes the best of the `(gone, added, percent)` pairs, and removes their files from the lists.
fn pair_off<'a>(
    pairs: Vec<(usize, usize, usize)>,
    gone: &mut Vec<File<'a>>,
    added: &mut Vec<File<'a>>,
) -> Vec<Rename> {
    let same_ending = |a: &RepoPath, b: &RepoPath| {
        a.as_path().iter().rev().zip(b.as_path().iter().rev()).take_while(|(a, b)| a == b).count()
    };
    let mut ranked: Vec<_> = pairs
        .into_iter()
        .map(|(old, new, percent)| {
            (Reverse((percent, same_ending(gone[old].0, added[new].0))), old, new)
        })
        .collect();
    ranked.sort_unstable();
    let (mut settled, mut taken) = (HashSet::default(), HashSet::default());
    let mut renames = Vec::new();
    for equals in ranked.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let old = equals[0].1;
        let free: Vec<usize> =
            equals.iter().map(|&(_, _, new)| new).filter(|new| !taken.contains(new)).collect();
        if !free.is_empty() && settled.insert(old) && free.len() == 1 {
            taken.insert(free[0]);
            renames.push(Rename { from: gone[old].0.clone(), to: added[free[0]].0.clone() });
        }
    }
    for (files, used) in [(gone, settled), (added, taken)] {
        let mut positions = 0..;
        files.retain(|_| positions.next().is_some_and(|position| !used.contains(&position)));
    }
    renames
}
