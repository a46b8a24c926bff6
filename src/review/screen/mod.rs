//! What the full-screen reviewer needs beside the commands' operations.

mod agent;
mod blame;
mod diffs;
mod drafts;
mod generated;
mod post;
mod sheet;
mod watch;

pub use agent::RunningAgent;
pub use blame::Blame;
pub use diffs::Diffs;
pub use drafts::{Draft, Drafts, KeptDraft, SeenLines, Subject};
pub use sheet::{Origin, Scope, Sheet, SheetFile, Wanted};
pub use watch::FilesWatch;
