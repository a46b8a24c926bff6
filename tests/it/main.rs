//! The integration tests, linked into one binary: they run the real program against real git.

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
