//! The pre-push gate. See docs/gate.md.

mod approvals;
pub mod check;
mod merged;
mod outgoing;
pub mod push;
mod rejected;
pub mod verdict;
