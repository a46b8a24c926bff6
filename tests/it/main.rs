//! The integration tests, linked into one binary: they run the real program against real git.

// For `json!` with all of a thread's fields.
#![recursion_limit = "256"]

mod sandbox;

mod agents;
mod exchange;
mod files;
mod gate;
mod layers;
mod lsp;
mod project;
mod reliability;
mod review;
mod screen;
mod setup;
mod units;
