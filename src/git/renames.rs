//! Finds the renames among the differences between two trees.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::filters::{is_filtered, text_entry};
use super::repo::{Kind, Repo};
use super::trees::Delta;
use crate::error::Result;
use crate::model::{Entry, Mode, Oid, RepoPath};
use crate::text::similarity::{self, Fingerprint};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rename {
    pub from: RepoPath,
    pub to: RepoPath,
}

type LoneFile<'a> = (&'a RepoPath, Entry);
/// Positions among the deleted and the added files, and how alike they are in percent.
type Pair = (usize, usize, usize);

/// Old path to new path.
pub fn renames_between(
    repo: &Repo,
    old: Oid,
    new: Oid,
) -> Result<Arc<HashMap<RepoPath, RepoPath>>> {
    repo.derived.renames.get((old, new), || {
        let renames = find_renames(repo, &repo.diff_trees(old, new)?)?;
        Ok(Arc::new(renames.into_iter().map(|rename| (rename.from, rename.to)).collect()))
    })
}

/// Pairs deleted files with added ones: the same content first, then the most alike. A file
/// with two equally good successors has none, since either would be a guess.
pub fn find_renames(repo: &Repo, deltas: &[Delta]) -> Result<Vec<Rename>> {
    let empty = repo.hash_of(Kind::Blob, b"")?;
    let (mut gone, mut added) = (Vec::new(), Vec::new());
    for Delta { path, old, new } in deltas {
        let (files, entry) = match (*old, *new) {
            (Some(entry), None) => (&mut gone, entry),
            (None, Some(entry)) => (&mut added, entry),
            _ => continue,
        };
        if entry.id != empty && entry.mode != Mode::Submodule {
            files.push((path, entry));
        }
    }

    let mut renames = pair_off(identical(&gone, &added), &mut gone, &mut added);
    renames.extend(pair_off(namesakes(repo, &gone, &added)?, &mut gone, &mut added));
    if !gone.is_empty() && !added.is_empty() {
        let of = |files: &[LoneFile<'_>]| -> Result<Vec<Arc<Fingerprint>>> {
            files.par_iter().map(|file| fingerprint(repo, *file)).collect()
        };
        let (old, new) = (of(&gone)?, of(&added)?);

        renames.extend(pair_off(similarity::alike(&old, &new), &mut gone, &mut added));
    }
    Ok(renames)
}

/// As in git, a file that kept its name and most of its content need not be compared with all others.
fn namesakes(repo: &Repo, gone: &[LoneFile<'_>], added: &[LoneFile<'_>]) -> Result<Vec<Pair>> {
    const CONVINCING_PERCENT: usize = 90;
    let mut by_name: HashMap<&[u8], [Vec<usize>; 2]> = HashMap::default();
    for (side, files) in [gone, added].into_iter().enumerate() {
        for (position, (path, _)) in files.iter().enumerate() {
            by_name.entry(path.name()).or_default()[side].push(position);
        }
    }
    let unique = by_name.values().filter(|[old, new]| old.len() == 1 && new.len() == 1);
    let mut pairs: Vec<_> = unique.map(|[old, new]| (old[0], new[0])).collect();
    // Neighbouring files lie together in a pack, and are often deltas of each other.
    pairs.sort_unstable();
    let score = |&(old, new): &(usize, usize)| {
        Ok((old, new, fingerprint(repo, gone[old])?.likeness(&*fingerprint(repo, added[new])?)))
    };
    let mut scored: Vec<Pair> = pairs.par_iter().map(score).collect::<Result<_>>()?;
    scored.retain(|(.., percent)| *percent >= CONVINCING_PERCENT);
    Ok(scored)
}

fn fingerprint(repo: &Repo, (path, mut entry): LoneFile<'_>) -> Result<Arc<Fingerprint>> {
    // Looking for renames is no reason for a partial clone to fetch.
    if is_filtered(repo, path) && repo.has_object(entry.id) {
        entry = text_entry(repo, path, entry)?;
    }
    repo.derived.fingerprints.get(entry.id, || {
        let text = if repo.has_object(entry.id) { repo.text_of(entry)? } else { None };
        let lines = text.filter(|text| !text.is_binary());
        Ok(Arc::new(lines.map(|text| Fingerprint::new(&text)).unwrap_or_default()))
    })
}

fn identical(gone: &[LoneFile<'_>], added: &[LoneFile<'_>]) -> Vec<Pair> {
    /// With more copies than this, only those that kept their name are looked at.
    const FEW: usize = 8;
    let mut by_content: HashMap<Oid, Vec<usize>> = HashMap::default();
    let mut by_name: HashMap<(Oid, &[u8]), Vec<usize>> = HashMap::default();
    for (position, (path, entry)) in added.iter().enumerate() {
        by_content.entry(entry.id).or_default().push(position);
        by_name.entry((entry.id, path.name())).or_default().push(position);
    }
    let mut pairs = Vec::new();
    for (old, (path, entry)) in gone.iter().enumerate() {
        let few = by_content.get(&entry.id).filter(|copies| copies.len() <= FEW);
        let copies = few.or(by_name.get(&(entry.id, path.name())));
        pairs.extend(copies.into_iter().flatten().map(|&new| (old, new, 100)));
    }
    pairs
}

/// Takes the best of the pairs, and removes their files from the lists.
fn pair_off<'a>(
    pairs: Vec<Pair>,
    gone: &mut Vec<LoneFile<'a>>,
    added: &mut Vec<LoneFile<'a>>,
) -> Vec<Rename> {
    let same_ending = |a: &RepoPath, b: &RepoPath| {
        a.as_path().iter().rev().zip(b.as_path().iter().rev()).take_while(|(a, b)| a == b).count()
    };
    let rank = |(old, new, percent): Pair| {
        (Reverse((percent, same_ending(gone[old].0, added[new].0))), old, new)
    };
    let mut ranked: Vec<_> = pairs.into_iter().map(rank).collect();
    ranked.sort_unstable();
    let (mut decided, mut taken) = (HashSet::default(), HashSet::default());
    let mut renames = Vec::new();
    for equals in ranked.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let old = equals[0].1;
        let free: Vec<usize> =
            equals.iter().map(|&(_, _, new)| new).filter(|new| !taken.contains(new)).collect();
        if !free.is_empty() && decided.insert(old) && free.len() == 1 {
            taken.insert(free[0]);
            renames.push(Rename { from: gone[old].0.clone(), to: added[free[0]].0.clone() });
        }
    }
    for (files, used) in [(gone, decided), (added, taken)] {
        let mut positions = 0..;
        files.retain(|_| positions.next().is_some_and(|position| !used.contains(&position)));
    }
    renames
}
