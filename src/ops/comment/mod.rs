//! Starting threads.

pub mod create;
pub mod documents;
pub mod input;
pub mod new_thread;
pub mod on_commit;
pub mod place;
pub mod selection;
pub mod target;
