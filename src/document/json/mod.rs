//! The JSON that programs rely on: fields may be added, and none is renamed or removed.
//! See docs/json.md.

pub mod brief;
pub mod budget;
pub mod envelope;
pub mod files;
pub mod rounds;
pub mod threads;
