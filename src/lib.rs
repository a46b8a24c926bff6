//! Review an AI agent's work locally. Imports point only downwards: see docs/architecture.md.

pub mod cli;
pub mod lsp;
pub mod mcp;
pub mod tui;

pub mod agent;
pub mod exchange;
pub mod setup;

pub mod analysis;
pub mod document;
pub mod ops;
pub mod workspace;

pub mod git;
pub mod store;

pub mod model;
pub mod text;

mod atomic_file;
mod cache;
pub mod error;
mod limits;
mod progress;
