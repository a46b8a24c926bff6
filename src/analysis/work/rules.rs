//! Which of the edits between two snapshots are one thread's, and what that says of its report.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::chains::{Chains, MOST_SHARERS};
use super::cover::{FileOwners, Owner, WorkIndex};
use super::edits::{Edits, Interval, Part};
use super::stored::lines_of;
use crate::error::Result;
use crate::model::{FileWork, Label, Outcome, Reason, Side, Stated, Thread};
use crate::text::diff::{self, Hunk};
use crate::text::region::{BLOCK_LINES, alters, touching};
use crate::text::search::LineIndex;
use crate::text::tokens::tokens;
use crate::text::whitespace::{block_below, indentation};
use crate::workspace::BranchState;

/// One thread's part of some edits.
pub struct Share {
    pub files: Vec<FileWork>,
    pub outcome: Outcome,
    /// For each statement, whether anything that it names has changed.
    pub matched: Vec<bool>,
}

/// Shares out the edits between two snapshots.
pub struct Judge<'e> {
    state: &'e BranchState<'e>,
    edits: &'e Edits,
    /// The hunks that alter the lines of an unresolved request, and whether one such has no work
    /// reported yet.
    regions: HashMap<Part, bool>,
    /// The work of other threads' earlier reports.
    reported: &'e WorkIndex,
    owners: Vec<OnceCell<FileOwners>>,
    chains: OnceCell<Chains<'e>>,
}

impl<'e> Judge<'e> {
    pub fn new(
        state: &'e BranchState,
        edits: &'e Edits,
        requests: &[&Thread],
        reported: &'e WorkIndex,
    ) -> Result<Self> {
        let mut regions = HashMap::default();
        let indexes: Vec<OnceCell<LineIndex>> =
            edits.files.iter().map(|_| OnceCell::new()).collect();
        for thread in requests {
            let opening = thread.opening();
            let file = opening.path.as_ref().and_then(|path| edits.position_of(path));
            let (Some(file), Some(anchor)) = (file, &opening.anchor) else { continue };
            // Finding the text saves a diff from each thread's own version.
            let mut lines = None;
            if opening.counted_in.is_none() && anchor.twins.is_none() {
                let index =
                    indexes[file].get_or_init(|| LineIndex::new(edits.files[file].diff.old_text()));
                lines = index
                    .find_lines(&anchor.text.0)
                    .once()
                    .map(|start| start..start + anchor.range().len());
            }
            if let Some(lines) =
                lines.map_or_else(|| edits.selection(state, thread, file), |it| Ok(Some(it)))?
            {
                for part in altering(edits, file, &lines) {
                    *regions.entry(part).or_default() |= thread.stored_work().is_empty();
                }
            }
        }
        // How a conflict was settled is the reviewer's to read.
        regions.extend(
            edits.all_parts().filter(|part| edits.has_conflict(*part)).map(|part| (part, true)),
        );
        let owners = edits.files.iter().map(|_| OnceCell::new()).collect();
        Ok(Self { state, edits, regions, reported, owners, chains: OnceCell::new() })
    }

    /// `earlier` is the thread's own work in other intervals, which stays its work.
    pub fn share_of(
        &self,
        interval: &Interval,
        earlier: &[&FileWork],
        also: &[Stated],
    ) -> Result<Share> {
        let (edits, thread) = (self.edits, interval.thread);
        let own_file = [interval.to.1, interval.from.1]
            .into_iter()
            .flatten()
            .find_map(|path| edits.position_of(path));
        let (mut region, mut work) = (Vec::new(), BTreeMap::new());
        let mut is_claimable = true;
        if thread.is_on_whole_review() {
            // The whole review's region is everything, which would hide every unrequested edit.
            is_claimable = false;
            region.extend(edits.all_parts().filter(|part| self.is_free(*part, thread.label)));
        } else if let Some(file) = own_file {
            let diff = &edits.files[file].diff;
            match edits.selection(self.state, thread, file)? {
                Some(lines) if !diff.is_binary() => {
                    region.extend(altering(edits, file, &lines));
                    is_claimable = diff.new.is_some() || lines.len() == diff.old_text().len();
                    work.extend(in_block(edits, file, &lines).map(|part| (part, Reason::InBlock)));
                }
                _ => region.extend(edits.parts_of(file)),
            }
        }
        let asks_for_whitespace = suggests_whitespace(thread);
        let (fixes, whitespace): (Vec<Part>, Vec<Part>) =
            region.iter().partition(|part| asks_for_whitespace || !edits.is_whitespace(**part));
        // Another thread's rename that passes through the block is no sign of this one's fix.
        let is_repeat = |part| self.owners_of(part).iter().any(|it| it.reason == Reason::SameEdit);
        work.retain(|&part, _| {
            !edits.is_whitespace(part) && !self.regions.contains_key(&part) && !is_repeat(part)
        });
        if is_claimable {
            work.extend(fixes.iter().map(|part| (*part, Reason::Region)));
            if !fixes.is_empty()
                && thread.opening().anchor.is_some()
                && thread.can_have_work()
                && edits.is_complete
            {
                let regions = || self.regions.keys().copied().collect::<HashSet<Part>>();
                // A fix that has run together with an earlier one must not take over the rest of that.
                let merged_with =
                    |part: &Part| self.owners_in(part.file).contributors.get(&part.hunk?);
                let earlier: HashSet<Label> =
                    fixes.iter().filter_map(merged_with).flatten().map(|it| it.label).collect();
                let may_enter = |part| {
                    let owners = self.owners_of(part);
                    owners.len() < MOST_SHARERS
                        && !owners.iter().any(|it| earlier.contains(&it.label))
                };
                self.chains
                    .get_or_init(|| Chains::new(edits, &regions()))
                    .extend(&mut work, may_enter);
            }
        }
        for file in earlier {
            for (part, reason) in self.continuing(file)? {
                // What another thread has done to this one's work since is no new attempt.
                let is_own = !interval.is_attempt || self.is_free(part, thread.label);
                if is_own
                    && ((reason == Reason::Stated && !interval.is_attempt)
                        || !edits.is_whitespace(part))
                {
                    work.entry(part).or_insert(reason);
                }
            }
        }
        let (mut matched, region) = (Vec::new(), HashSet::from_iter(region));
        for stated in also {
            let named = named_by(edits, stated);
            matched.push(!named.is_empty());
            for part in named {
                if stated.lines.is_some()
                    || region.contains(&part)
                    || self.is_free(part, thread.label)
                {
                    work.entry(part).or_insert(Reason::Stated);
                }
            }
        }
        let outcome = if fixes.iter().any(|part| edits.has_conflict(*part)) {
            Outcome::Unknown
        } else if !fixes.is_empty() || whitespace.iter().any(|part| work.contains_key(part)) {
            Outcome::Changed
        } else if !work.is_empty() {
            Outcome::ChangedElsewhere
        } else if !edits.is_complete && (thread.is_on_whole_review() || !also.is_empty()) {
            Outcome::Unknown
        } else if !whitespace.is_empty() {
            Outcome::WhitespaceOnly
        } else {
            Outcome::Unchanged
        };
        Ok(Share { files: edits.as_work(&Vec::from_iter(work)), outcome, matched })
    }

    /// Whether it is neither what another thread is still to explain, nor what one has reported.
    fn is_free(&self, part: Part, label: Label) -> bool {
        self.regions.get(&part) != Some(&true)
            && self.owners_of(part).iter().all(|owner| owner.label == label)
    }

    fn owners_in(&self, file: usize) -> &FileOwners {
        self.owners[file].get_or_init(|| {
            self.reported.owners(self.state.workspace, &self.edits.files[file].diff)
        })
    }

    fn owners_of(&self, part: Part) -> &[Owner] {
        let owners = self.owners_in(part.file);
        part.hunk.map_or(&owners.whole, |hunk| &owners.hunks[hunk])
    }

    /// The parts that stand where this work stood.
    fn continuing(&self, earlier: &FileWork) -> Result<Vec<(Part, Reason)>> {
        let Some(file) = self.edits.position_of(&earlier.path) else { return Ok(Vec::new()) };
        let (workspace, diff) = (self.state.workspace, &self.edits.files[file].diff);
        let since =
            workspace.text_diff(lines_of(workspace, earlier.new)?, diff.shared_text(Side::New))?;
        let mut parts = Vec::new();
        for hunk in &earlier.hunks {
            let place = diff::follow(&since.hunks, hunk.new.clone());
            parts.extend(at_lines(self.edits, file, &place).map(|part| (part, hunk.reason)));
        }
        if diff.has_change_without_lines() {
            parts.extend(earlier.whole.map(|reason| (Part { file, hunk: None }, reason)));
        }
        Ok(parts)
    }
}

fn altering(edits: &Edits, file: usize, lines: &Range<usize>) -> impl Iterator<Item = Part> {
    let hunks = &edits.files[file].diff.hunks;
    let altering = touching(hunks, lines).filter(move |at| alters(&hunks[*at], lines));
    altering.map(move |hunk| Part { file, hunk: Some(hunk) })
}

fn in_block(edits: &Edits, file: usize, lines: &Range<usize>) -> impl Iterator<Item = Part> {
    let diff = &edits.files[file].diff;
    let (block, outer) = block_below(diff.old_text(), lines, BLOCK_LINES);
    let near = touching(&diff.hunks, &block);
    let is_inside = move |Hunk { old, new }: &Hunk| {
        // What is added at the block's end may as well be the next function.
        let mut added = new.clone().filter_map(|line| indentation(diff.new_text().content(line)));
        let stays_inside = old.end < block.end || added.all(|width| width > outer);
        !block.is_empty() && block.start <= old.start && old.end <= block.end && stays_inside
    };
    near.filter(move |at| is_inside(&diff.hunks[*at]))
        .map(move |hunk| Part { file, hunk: Some(hunk) })
}

fn at_lines(edits: &Edits, file: usize, lines: &Range<usize>) -> impl Iterator<Item = Part> {
    let hunks = diff::at_new_lines(&edits.files[file].diff.hunks, lines);
    hunks.map(move |hunk| Part { file, hunk: Some(hunk) })
}

fn named_by(edits: &Edits, stated: &Stated) -> Vec<Part> {
    if let Some(lines) = &stated.lines {
        let file = edits.position_of(&stated.path);
        return file.into_iter().flat_map(|file| at_lines(edits, file, lines)).collect();
    } else if let Some(file) = edits.position_of(&stated.path) {
        return edits.parts_of(file).collect();
    }
    let is_named = |part: &Part| {
        let diff = &edits.files[part.file].diff;
        diff.path().is_under(&stated.path) || diff.old_path().is_under(&stated.path)
    };
    edits.all_parts().filter(is_named).collect()
}

/// Whether its suggestion differs from its lines in nothing else.
fn suggests_whitespace(thread: &Thread) -> bool {
    fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
        text.split(|&byte| byte == b'\n').flat_map(tokens)
    }
    let opening = thread.opening();
    let texts = opening.suggestion.as_ref().zip(opening.anchor.as_ref());
    texts.is_some_and(|(suggestion, anchor)| words(suggestion.as_bytes()).eq(words(&anchor.text.0)))
}
