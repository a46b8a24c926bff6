//! An approval is of content: whether one still stands, and what it does not cover.

pub mod standing;
pub mod unreviewed;
