//! Content as a checkout would write it.

use std::io::Read;

use super::repo::Repo;
use crate::error::{Error, Result};
use crate::model::RepoPath;
use crate::text::lines::Text;

/// Stored content after git's line-ending conversion and smudge filters.
pub fn checkout_bytes(repo: &Repo, path: &RepoPath, stored: &Text) -> Result<Vec<u8>> {
    let failed = |cause: String| Error::git(format_args!("filter {path}"), cause);
    repo.with(|repo| {
        let (mut pipeline, _) =
            repo.filter_pipeline(None).map_err(|cause| failed(cause.to_string()))?;
        let options = gix::filter::plumbing::pipeline::convert::to_worktree::Options {
            can_delay: gix::filter::plumbing::driver::apply::Delay::Forbid,
            ..Default::default()
        };
        let converted =
            pipeline.convert_to_worktree(stored.bytes(), path.as_bytes().into(), options);
        let mut bytes = Vec::new();
        converted
            .map_err(|cause| failed(cause.to_string()))?
            .read_to_end(&mut bytes)
            .map_err(|cause| failed(cause.to_string()))?;
        Ok(bytes)
    })
}
