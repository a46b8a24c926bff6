//! The change as a series of commits.

pub mod origin;
pub mod reading;
pub mod series;
