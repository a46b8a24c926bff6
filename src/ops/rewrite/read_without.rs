//! What the person has read, less the hunks that they reject. Otherwise taking one out would
//! itself be a change that nobody asked for.

use crate::analysis::without_rejected;
use crate::error::Result;
use crate::git::TreeEdit;
use crate::model::{Entry, Mark, Oid, Rejected, ReviewProgress, Version, WholeFile};
use crate::workspace::{BranchState, Transaction, Workspace, transact};

pub fn forget_rejected(workspace: &mut Workspace, all: &[&Rejected]) -> Result<()> {
    let read = ReadWithout::new(&workspace.current()?, all)?;
    transact(workspace, "reject", |transaction| {
        read.keep_contents(transaction);
        transaction.update_progress(|progress| read.apply(progress))
    })
}

/// Each as it is stored, and as it is to become.
struct ReadWithout {
    marks: Vec<(Mark, Mark)>,
    snapshot: Option<(Oid, Oid)>,
}

impl ReadWithout {
    fn new(state: &BranchState, all: &[&Rejected]) -> Result<Self> {
        let (progress, mut marks, mut edit) = (state.progress()?, Vec::new(), TreeEdit::default());
        let capture = progress.review_point.map(|point| point.capture).unwrap_or_default();
        let snapshot = state.workspace.snapshot_of(&capture)?;
        for rejected in all {
            let without = |read: Option<Version>| match read {
                Some(Version { left_out: true, .. }) => Ok(read),
                _ => without_rejected(state, rejected, read.map(Version::entry))
                    .map(|left| left.map(Version::from)),
            };
            if let Some(mark) = progress.marks.iter().find(|mark| mark.path == rejected.path) {
                let content = without(mark.content)?;
                let whole = mark.part_of.map_or(Ok(content), |whole| without(whole.content))?;
                let part_of = (whole != content).then_some(WholeFile { content: whole });
                marks.push((mark.clone(), Mark { content, part_of, ..mark.clone() }));
            }
            if let Some(snapshot) = snapshot {
                let read = state.repo.file_at(snapshot, &rejected.path)?;
                edit.set(&rejected.path, without_rejected(state, rejected, read)?);
            }
        }
        let edited = snapshot.map(|tree| state.repo.edit_tree(tree, &edit)).transpose()?;
        Ok(Self { marks, snapshot: snapshot.zip(edited) })
    }

    fn keep_contents(&self, transaction: &mut Transaction) {
        for version in self.marks.iter().flat_map(|(_, mark)| mark.versions()) {
            transaction.changes.keep_version(version);
        }
        if let Some((_, edited)) = self.snapshot {
            transaction.changes.keep(Entry::tree(edited));
        }
    }

    /// What another process has written meanwhile stays.
    fn apply(&self, progress: &mut ReviewProgress) {
        for mark in &mut progress.marks {
            if let Some((_, edited)) = self.marks.iter().find(|(stored, _)| stored == mark) {
                *mark = edited.clone();
            }
        }
        if let (Some(point), Some((stored, edited))) = (&mut progress.review_point, self.snapshot)
            && point.capture.snapshot == Some(stored)
        {
            point.capture.snapshot = Some(edited);
        }
    }
}
