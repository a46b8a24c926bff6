//! The review in other programs' formats.

mod github;
mod record;
mod sarif;

pub(super) use github::exported_from;
pub use github::{GithubExport, GithubReview};
pub(super) use sarif::{SARIF_THREAD_KEY, SARIF_TOOL};
