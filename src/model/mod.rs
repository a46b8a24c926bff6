//! Threads, events and branch records as plain data. Nothing here does I/O.

mod agent;
mod author;
mod blame;
mod branch;
mod bytes;
mod commit;
mod event;
mod ids;
mod path;
mod rebase;
mod rejected;
mod round;
mod snapshot;
mod thread;
mod work;

pub use agent::{KnownAgent, agent_name, agent_of_shell};
pub use author::{Author, AuthorKind};
pub use blame::Blame;
pub use branch::{
    Branch, BranchIndex, Inheritance, Mark, ReviewPoint, ReviewPointCause, ReviewProgress,
    WholeFile,
};
pub use bytes::Bytes;
pub use commit::{Commit, CommitAnchor, subject_of};
pub use event::{
    Acceptance, Action, After, Anchor, Event, Follows, Intent, Opening, Pinned, Replaced, Side,
    Stated, Status, StatusChange, Twins,
};
pub use ids::{Id, Label, Oid, Time};
pub use path::{RepoPath, is_unsafe};
pub use rebase::{BaseMove, RebasedMark, RebasedMarks};
pub use rejected::Rejected;
pub use round::{Approval, Request, Round, Rounds, SourceName, Submission, Verdict};
pub use snapshot::{BasePoint, Capture, Entry, IgnoreFile, LeftOut, LeftOutReason, Mode, Version};
pub use thread::{Comment, PersonDuty, Thread};
pub use work::{FileWork, Outcome, Reason, Work, WorkHunk};
