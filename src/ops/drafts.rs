//! Text that is being typed, kept on disk with the text that it is about.
//!
//! A draft is two files in the drafts folder: `ID.json`, replaced as the person types, and
//! `ID.seen`, the file as it was on screen. Its screen holds a lock on the second, so that another
//! screen takes up only the drafts that were left behind.

use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::atomic_file;
use crate::error::{Error, Result};
use crate::model::{Id, Intent, Label, Oid, Pinned, RepoPath, Side};
use crate::text::lines::{Text, decode, lossy};
use crate::workspace::Workspace;

/// Some lines of one side of a diff, exactly as it was shown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DisplayedLines {
    pub path: RepoPath,
    /// What a renamed file is called on the old side.
    pub old_path: Option<RepoPath>,
    pub side: Side,
    /// Counted from 0.
    pub lines: Range<usize>,
    /// Set if the comparison does not end at the working tree.
    pub pinned: Option<Pinned>,
    /// The whole of that side.
    #[serde(skip)]
    pub text: Arc<Text>,
}

/// What a draft is about.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DraftTarget {
    #[serde(rename = "review")]
    WholeReview,
    /// That of the draft's commit.
    CommitMessage,
    File {
        path: RepoPath,
        pinned: Option<Pinned>,
    },
    Lines(DisplayedLines),
    Reply(Label),
    /// The message of a submit.
    Verdict,
    Edit {
        label: Label,
        comment: Id,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// None on a detached HEAD.
    pub branch: Option<String>,
    pub subject: DraftTarget,
    /// The commit that was being read.
    #[serde(default)]
    pub commit: Option<Oid>,
    pub intent: Intent,
    pub body: String,
    pub suggestion: Option<String>,
}

/// A draft and its files, which stay until it is discarded.
#[derive(Debug)]
pub struct SavedDraft {
    pub draft: Draft,
    /// Without an extension.
    place: PathBuf,
    /// None until the first save.
    lock: Option<File>,
}

/// Where text that is being typed is kept, out of the working tree. It may not exist yet.
pub fn drafts_folder(workspace: &Workspace) -> PathBuf {
    workspace.repo.git_dir().join("crit/drafts")
}

/// Takes up the drafts that no running screen has, oldest first.
pub fn drafts_left_behind(workspace: &Workspace) -> Vec<SavedDraft> {
    let entries = fs::read_dir(drafts_folder(workspace)).into_iter().flatten().flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    files.sort_by_cached_key(|path| path.metadata().and_then(|found| found.modified()).ok());
    files.iter().filter_map(|path| SavedDraft::take_up(path)).collect()
}

impl SavedDraft {
    pub fn new(workspace: &Workspace, draft: Draft) -> Self {
        Self { draft, place: drafts_folder(workspace).join(Id::random().to_string()), lock: None }
    }
    fn take_up(path: &Path) -> Option<Self> {
        let seen_path = path.with_extension("seen");
        let lock = File::open(&seen_path).ok()?;
        lock.try_lock().ok()?;
        let mut draft: Draft = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        if let DraftTarget::Lines(seen) = &mut draft.subject {
            seen.text = Arc::new(Text::new(fs::read(seen_path).ok()?));
            // After a power cut the words may have reached the disk without the file.
            if seen.lines.is_empty() || seen.lines.end > seen.text.len() {
                draft.subject = DraftTarget::File { path: seen.path.clone(), pinned: seen.pinned };
                draft.body.extend(draft.suggestion.take().map(|code| format!("\n\n{code}")));
            }
        }
        Some(Self { draft, place: path.with_extension(""), lock: Some(lock) })
    }

    pub fn save(&mut self) -> Result<()> {
        self.write().map_err(|cause| Error::io("keep the draft on disk", &cause))
    }

    fn write(&mut self) -> io::Result<()> {
        if self.lock.is_none() {
            self.place.parent().map(fs::create_dir_all).transpose()?;
            let mut lock = File::create(self.place.with_extension("seen"))?;
            lock.lock()?;
            if let DraftTarget::Lines(seen) = &self.draft.subject {
                lock.write_all(seen.text.bytes())?;
            }
            self.lock = Some(lock);
        }
        // This runs after every key, so it does not wait for the disk.
        let path = self.place.with_extension("json");
        atomic_file::stage(&path, &serde_json::to_vec(&self.draft)?, 0o666)?.persist(path)?;
        Ok(())
    }

    /// Lets `edit` change `text` in a file with this extension, and returns what it left there.
    /// The file stays if that fails, since it may hold the only copy of what was typed.
    pub fn through_file(
        &self,
        text: &str,
        extension: &str,
        edit: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<String> {
        let path = self.place.with_extension(format!("edit.{extension}"));
        let failed = |cause: io::Error| Error::io(format_args!("use {}", path.display()), &cause);
        self.place.parent().map(fs::create_dir_all).transpose().map_err(failed)?;
        fs::write(&path, text).map_err(failed)?;
        let edited = edit(&path);
        let typed = fs::read(&path).map_err(failed)?;
        if edited.is_ok() || typed == text.as_bytes() {
            let _ = fs::remove_file(&path);
            edited?;
        } else {
            let hint = format!("what you typed is in {}", path.display());
            edited.map_err(|error| Error { hint, ..error })?;
        }
        Ok(decode(&typed).map_or_else(|| lossy(&typed), Into::into))
    }

    pub fn discard(self) {
        // A file that cannot be removed comes back as a draft, which harms nothing.
        for extension in ["json", "seen"] {
            let _ = fs::remove_file(self.place.with_extension(extension));
        }
    }
}
