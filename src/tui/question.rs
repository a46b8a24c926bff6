//! What the screen asks before it acts.

use crate::analysis::FileHunks;
use crate::document::Remark;
use crate::model::Label;
use crate::ops::{InboxItem, SubmitPreview};

pub enum Question {
    /// It is being worked out. Keys wait for it, so that none answers what was not asked.
    Awaited,
    /// Its message is in the comment box.
    Submit {
        preview: Box<SubmitPreview>,
        is_forced: bool,
    },
    /// Which review to go to.
    Inbox {
        items: Vec<InboxItem>,
        cursor: usize,
    },
    Reject {
        hunk: FileHunks,
        files: Vec<Remark>,
        reason: String,
    },
    Revert {
        label: Label,
        files: Vec<Remark>,
    },
}
