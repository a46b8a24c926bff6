//! What a report says about one place, and the names by which a later import knows it again.

use std::ops::Range;

use crate::exchange::placement::Placement;
use crate::model::Id;
use crate::ops::{NewReply, NewThread};

/// A finding, or a conversation, with its place here.
pub struct ImportItem {
    pub new: NewThread,
    pub placement: Placement,
    /// The lines that it is about. A suggestion may need the thread to take in more.
    pub lines: Option<Range<usize>>,
    /// None for a conversation, which has GitHub's ids in its origin.
    pub key: Option<FindingKey>,
    /// The thread that it was exported from.
    pub exported_from: Option<Id>,
    pub replies: Vec<NewReply>,
}

/// Findings have no ids, so they are known by what they say and the text that they are on.
#[derive(Clone, Copy)]
pub struct FindingKey {
    /// The tool, the rule and the message without its numbers, which are often lines.
    pub kind: Id,
    /// The path and the text of the lines, without blank space.
    pub text: Id,
    /// The path, the stated lines and the exact message.
    pub position: Id,
}

impl FindingKey {
    pub fn to_origin(self) -> String {
        format!("finding:{}:{}:{}", self.kind, self.text, self.position)
    }

    pub fn from_origin(origin: &str) -> Option<Self> {
        let mut parts = origin.strip_prefix("finding:")?.split(':').map(|part| part.parse().ok());
        Some(Self { kind: parts.next()??, text: parts.next()??, position: parts.next()?? })
    }
}

pub fn github_origin(conversation: u64, comment: u64) -> String {
    format!("github:{conversation}:{comment}")
}

/// The conversation's id and the comment's.
pub fn github_ids(origin: &str) -> Option<(u64, u64)> {
    let (conversation, comment) = origin.strip_prefix("github:")?.split_once(':')?;
    Some((conversation.parse().ok()?, comment.parse().ok()?))
}
