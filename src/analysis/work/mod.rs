//! A thread's work: every hunk that belongs to its fix, wherever it is.

mod chains;
mod cover;
mod edits;
mod find;
mod rules;
mod stored;
mod undone;

pub use cover::{Owner, WorkIndex};
pub use find::{Evidence, find_work, works_of};
pub use stored::{diff_of_work, lines_of};
pub use undone::{rejected_parts, undone_hunks, undone_now};
