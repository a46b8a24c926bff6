//! Rounds: an agent requests a review and waits, and the person submits one. See docs/agents.md.

pub mod approve;
pub mod cursor;
mod patch;
pub mod preview;
pub mod request;
pub mod source;
pub mod submit;
pub mod wait;
pub mod waiters;
