//! The review in other programs' formats.

pub mod github;
pub mod record;
pub mod sarif;
mod withhold;
