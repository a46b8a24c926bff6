//! Review an AI agent's work locally. Imports point only downwards: see docs/architecture.md.
pub mod review;
pub mod git;
pub mod store;
pub mod model;
pub mod text;
pub mod error;
pub mod limits;
