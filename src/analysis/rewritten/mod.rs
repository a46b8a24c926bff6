//! What becomes of a commit when history is rewritten.

pub mod autosquash;
pub mod follow;
pub mod message;
