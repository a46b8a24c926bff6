//! The pre-push gate. See docs/gate.md.

pub mod check;
mod merged;
pub mod push;
