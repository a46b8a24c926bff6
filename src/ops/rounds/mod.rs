//! Rounds: an agent requests a review and waits, and the person submits one. See docs/agents.md.

pub mod approve;
pub mod arguments;
pub mod cursor;
pub mod document;
pub mod inbox;
mod patch;
pub mod preview;
pub mod request;
pub mod revise;
pub mod source;
pub mod submit;
pub mod wait;
pub mod waiters;
