//! How hunks look: read, moved, or without their whitespace.

use std::sync::Arc;

use foldhash::HashMap;

use crate::analysis::{self, ChangedFile};
use crate::document::{self, Document, DocumentFile};
use crate::model::RepoPath;
use crate::text::blocks::DiffLine;
use crate::text::diff::Hunk;
use crate::text::hidden_whitespace::WithoutWhitespace;
use crate::text::moves::{MovedLines, Moves};
use crate::text::patch::FileDiff;

/// The moved code of one document.
pub struct FoundMoves {
    files: Vec<ChangedFile>,
    /// None if there are too many files, so that each has only its own.
    moves: Option<Moves>,
}

#[derive(Default)]
pub struct HunkLooks {
    /// Marks that the document does not show, each with the diff that it is of.
    pub ticks: HashMap<RepoPath, (ChangedFile, Vec<Hunk>)>,
    /// None until they have been looked for, which the first frame does not wait for.
    pub found: Option<FoundMoves>,
    pub is_finding: bool,
    /// Moves have been asked for since the document was read.
    pub has_asked: bool,
}

/// One file's hunks as they are shown.
#[derive(Default)]
pub struct SectionHunks {
    /// With its changes of whitespace, if those are hidden.
    pub whole: Option<Arc<FileDiff>>,
    pub read: Vec<bool>,
    pub moves: Vec<MovedLines>,
}

impl SectionHunks {
    pub fn is_read(&self, shown: Option<&FileDiff>, line: Option<DiffLine>) -> bool {
        let at = shown.zip(line).and_then(|(diff, line)| document::hunk_with(&diff.hunks, line));
        at.is_some_and(|at| self.read.get(at) == Some(&true))
    }
}

impl FoundMoves {
    pub fn files_of(document: &Document) -> Vec<ChangedFile> {
        let files = document.files.iter().filter(|it| it.review.is_some() && !it.is_generated);
        files.map(|file| file.change.clone()).collect()
    }

    pub fn among(document: &Document, files: Vec<ChangedFile>) -> Self {
        Self { moves: analysis::moves_among(&document.workspace, &files), files }
    }

    pub fn is_for(&self, files: &[ChangedFile]) -> bool {
        self.files == files
    }

    /// Whether every file looks as it would without these.
    pub fn is_empty(&self) -> bool {
        self.moves == Some(Moves::default())
    }

    fn in_file(&self, file: &ChangedFile, diff: &FileDiff) -> Vec<MovedLines> {
        let at = self.files.binary_search_by(|known| known.path.cmp(&file.path));
        match &self.moves {
            Some(moves) if at.is_ok_and(|at| self.files[at] == *file) => {
                moves.in_file(&file.path).to_vec()
            }
            _ => Moves::within(diff),
        }
    }
}

impl HunkLooks {
    pub fn of(
        &self,
        document: &Document,
        file: &DocumentFile,
        whole: &Arc<FileDiff>,
        left: Option<&WithoutWhitespace>,
    ) -> SectionHunks {
        let marked = document::marked_hunks(&document.workspace, file, whole);
        let mut read = left.map(|left| left.kept(&marked)).unwrap_or(marked);
        if let Some((of, ticked)) = self.ticks.get(&file.change.path)
            && *of == file.change
        {
            let shown = left.map_or(&whole.hunks, |left| &left.diff.hunks);
            for (is_read, hunk) in read.iter_mut().zip(shown) {
                *is_read |= ticked.contains(hunk);
            }
        }
        let moves = self.found.as_ref().map(|found| found.in_file(&file.change, whole));
        SectionHunks { whole: Some(whole.clone()), read, moves: moves.unwrap_or_default() }
    }

    pub fn tick(&mut self, file: &ChangedFile, hunk: Hunk) {
        let earlier = self.ticks.remove(&file.path).filter(|(of, _)| of == file);
        let hunks = earlier.into_iter().flat_map(|(_, hunks)| hunks).chain([hunk]).collect();
        self.ticks.insert(file.path.clone(), (file.clone(), hunks));
    }
}
