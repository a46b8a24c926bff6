//! Objects on disk: writing them safely, and finding those that are lost.

pub mod soundness;
pub mod write;
