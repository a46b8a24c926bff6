//! Finds threads' work again in another diff, which may start earlier or end later than theirs.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;

use super::stored::lines_of;
use crate::error::Result;
use crate::model::{FileWork, Label, Reason, RepoPath, Side, Version};
use crate::text::Text;
use crate::text::diff::{self, Hunk};
use crate::text::links::{Digest, digest};
use crate::text::patch::FileDiff;
use crate::text::region::TextDiff;
use crate::text::tokens::{is_word, tokens};
use crate::text::whitespace::whitespace_only;
use crate::workspace::Workspace;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Owner {
    pub label: Label,
    pub reason: Reason,
}

/// Whose work each part of a file's diff is. A part that holds more than was reported has no owner.
#[derive(Debug, Clone, Default)]
pub struct FileOwners {
    pub hunks: Vec<Vec<Owner>>,
    /// Of the change that has no lines.
    pub whole: Vec<Owner>,
    /// By hunk, those whose work is only a part of it.
    pub contributors: HashMap<usize, Vec<Owner>>,
}

/// The work of many threads, by the paths that it had.
#[derive(Default)]
pub struct WorkIndex(HashMap<RepoPath, HashMap<VersionPair, VersionWork>>);

type VersionPair = (Option<Version>, Option<Version>);

/// What threads claim between the same two versions of a file.
#[derive(Default)]
struct VersionWork {
    hunks: HashMap<Hunk, Vec<Owner>>,
    whole: Vec<(RepoPath, Owner)>,
}

/// A hunk's lines, less those that some work accounts for.
struct Balance {
    removed: HashMap<Digest, usize>,
    added: HashMap<Digest, usize>,
    owners: Vec<Owner>,
}

impl WorkIndex {
    pub fn add(&mut self, label: Label, file: &FileWork) {
        for path in [&file.path].into_iter().chain(&file.renamed_from) {
            let versions = self.0.entry(path.clone()).or_default();
            let work = versions.entry((file.old, file.new)).or_default();
            for hunk in &file.hunks {
                let owners =
                    work.hunks.entry(Hunk { old: hunk.old.clone(), new: hunk.new.clone() });
                owners.or_default().push(Owner { label, reason: hunk.reason });
            }
            work.whole
                .extend(file.whole.map(|reason| (file.path.clone(), Owner { label, reason })));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn owners(&self, workspace: &Workspace, file: &FileDiff) -> FileOwners {
        self.account_for(workspace, file, true)
    }

    /// For a diff that starts at one report: whose work it is that now stands in each hunk's place.
    /// What it replaced may be in nobody's, as the threads were written before it was.
    pub fn owners_of_new_lines(&self, workspace: &Workspace, file: &FileDiff) -> FileOwners {
        self.account_for(workspace, file, false)
    }

    fn account_for(&self, workspace: &Workspace, file: &FileDiff, old_too: bool) -> FileOwners {
        let mut found =
            FileOwners { hunks: vec![Vec::new(); file.hunks.len()], ..FileOwners::default() };
        let Some(versions) = self.0.get(file.path()).or(self.0.get(file.old_path())) else {
            return found;
        };
        let mut balances: BTreeMap<usize, Balance> = BTreeMap::new();
        for (&(old, new), work) in versions {
            let (reported, now) =
                (new.map(Version::entry), file.new.as_ref().map(|side| side.entry));
            if reported == now
                || (!file.is_binary() && reported.map(|it| it.mode) == now.map(|it| it.mode))
            {
                let here = work.whole.iter().filter(|(path, _)| path == file.path());
                found.whole.extend(here.map(|(_, owner)| *owner));
            }
            // Work whose text cannot be read claims nothing.
            let (Ok(old), Ok(new)) = (lines_of(workspace, old), lines_of(workspace, new)) else {
                continue;
            };
            let is_same_pair = *old == *file.old_text() && *new == *file.new_text();
            let Ok(since) = edits_since(workspace, file, new.clone()) else { continue };
            for (hunk, owners) in work
                .hunks
                .iter()
                .filter(|(it, _)| it.old.end <= old.len() && it.new.end <= new.len())
            {
                let place = diff::follow(&since.all.hunks, hunk.new.clone());
                let near = diff::touching_new(&file.hunks, &place);
                if is_same_pair && file.hunks.get(near.start) == Some(hunk) {
                    found.hunks[near.start].extend(owners);
                    continue;
                }
                let removed = counts(&old, hunk.old.clone());
                let added =
                    counts(file.new_text(), place.filter(|line| !since.has_rewritten(*line)));
                for position in near {
                    let balance =
                        balances.entry(position).or_insert_with(|| Balance::of(file, position));
                    if settle(&mut balance.removed, &removed) | settle(&mut balance.added, &added) {
                        balance.owners.extend(owners);
                    }
                }
            }
        }
        for (position, balance) in balances {
            if !found.hunks[position].is_empty() || balance.is_settled(file, position, old_too) {
                found.hunks[position].extend(balance.owners);
            } else {
                found.contributors.insert(position, balance.owners);
            }
        }
        for owners in found.hunks.iter_mut().chain([&mut found.whole]) {
            owners.sort();
            owners.dedup_by_key(|owner| owner.label);
        }
        found
    }
}

/// What happened to a reported version by the end of a diff.
struct EditsSince {
    all: Arc<TextDiff>,
    /// A line that a formatter has only laid out anew is still the reported line.
    rewrites: Vec<Hunk>,
}

fn edits_since(workspace: &Workspace, file: &FileDiff, reported: Arc<Text>) -> Result<EditsSince> {
    let all = workspace.text_diff(reported, file.shared_text(Side::New))?;
    let is_layout = whitespace_only(file.path(), &all.before, &all.after, &all.hunks);
    let rewrites = all.hunks.iter().zip(is_layout).filter(|(_, is_layout)| !is_layout);
    Ok(EditsSince { rewrites: rewrites.map(|(hunk, _)| hunk.clone()).collect(), all })
}

impl EditsSince {
    fn has_rewritten(&self, line: usize) -> bool {
        let next = self.rewrites.partition_point(|hunk| hunk.new.end <= line);
        self.rewrites.get(next).is_some_and(|hunk| hunk.new.start <= line)
    }
}

impl Balance {
    fn of(file: &FileDiff, position: usize) -> Self {
        let Hunk { old, new } = file.hunks[position].clone();
        Self {
            removed: counts(file.old_text(), old),
            added: counts(file.new_text(), new),
            owners: Vec::new(),
        }
    }

    /// Two diffs of the same edit may pair blank lines and braces differently, so those may be left.
    fn is_settled(&self, file: &FileDiff, position: usize, old_too: bool) -> bool {
        let Hunk { old, new } = &file.hunks[position];
        let is_settled = |text: &Text,
                          lines: &Range<usize>,
                          left: &HashMap<Digest, usize>,
                          opposite: &HashMap<Digest, usize>| {
            lines.clone().map(|line| text.content(line)).all(|line| {
                let count = left[&digest(line)];
                count == 0
                    || line.trim_ascii().is_empty()
                    || (opposite.get(&digest(line)) == Some(&count) && !tokens(line).any(is_word))
            })
        };
        is_settled(file.new_text(), new, &self.added, &self.removed)
            && ((!old_too && !new.is_empty())
                || is_settled(file.old_text(), old, &self.removed, &self.added))
    }
}

fn counts(text: &Text, lines: impl Iterator<Item = usize>) -> HashMap<Digest, usize> {
    let mut counts = HashMap::default();
    for line in lines {
        *counts.entry(digest(text.content(line))).or_default() += 1;
    }
    counts
}

/// Takes the reported lines off those that are left. Returns whether the two have any in common.
fn settle(left: &mut HashMap<Digest, usize>, reported: &HashMap<Digest, usize>) -> bool {
    let fewer = if left.len() < reported.len() { &*left } else { reported };
    let shared: Vec<Digest> = fewer
        .keys()
        .copied()
        .filter(|line| left.contains_key(line) && reported.contains_key(line))
        .collect();
    for line in &shared {
        left.entry(*line).and_modify(|count| *count = count.saturating_sub(reported[line]));
    }
    // A blank line in common is chance, unless there is nothing else.
    shared.iter().any(|line| *line != digest(&b""[..]) || left.len() == 1)
}
