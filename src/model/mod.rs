//! Threads, events and branch records as plain data. Nothing here does I/O.

mod author;
mod branch;
mod bytes;
mod event;
mod ids;
mod path;
pub mod round;
mod snapshot;
mod thread;

pub use author::{Author, AuthorKind};
pub use branch::{Branch, BranchIndex, Inheritance, Mark, Reading, ReviewPoint, ReviewPointCause};
pub use bytes::Bytes;
pub use event::{
    Acceptance, Action, After, Anchor, Event, Intent, Opening, Pinned, Replaced, Side, Status,
    StatusChange, Twins,
};
pub use ids::{Id, Label, Oid, Time};
pub use path::RepoPath;
pub use snapshot::{BasePoint, Capture, Entry, LeftOut, LeftOutReason, Mode, Version};
pub use thread::{Comment, Thread};

/// Lets serde leave a flag out when it is off.
pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}
