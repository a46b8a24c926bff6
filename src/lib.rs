//! Review an AI agent's work locally. Imports point only downwards: see docs/architecture.md.

pub mod cli;
pub mod lsp;
pub mod mcp;
pub mod tui;

pub mod exchange;
pub mod review;
pub mod setup;

pub mod git;
pub mod store;

pub mod model;
pub mod text;

pub mod error;
pub mod limits;
pub mod progress;
