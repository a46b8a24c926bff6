//! A patch as a pair of trees.

use crate::error::{Code, Error, Result};
use crate::git;
use crate::model::Oid;
use crate::text::lines::decode;
use crate::workspace::Workspace;

/// The patch may be made for HEAD, the working tree or the base, or be applied already.
pub fn patch_trees(workspace: &Workspace, patch: &[u8]) -> Result<(Oid, Oid)> {
    // An editor may have saved it as UTF-16, or with a byte-order mark.
    let decoded = decode(patch);
    let patch = decoded.as_ref().map_or(patch, |text| text.as_bytes());
    let paths = git::paths_in_patch(&workspace.repo, patch)?.map_err(|said| {
        let hint = "give a unified diff, as `git diff` prints it without colour";
        bad_patch("that is not a patch", &said, hint)
    })?;
    let state = workspace.current()?;
    let files = state.scan()?.snapshot;
    // HEAD and the reverse go first: a patch that only adds lines may apply to its own result.
    let mut starts =
        vec![(git::tree_of(&workspace.repo, state.head)?, false), (files, true), (files, false)];
    starts.extend(state.usable_base()?.map(|base| (base.point.tree, false)));
    let mut refusal = None;
    for (tree, in_reverse) in starts {
        match git::apply_patch(&workspace.repo, tree, &paths, patch, in_reverse)? {
            Ok(other) if in_reverse => return Ok((other, tree)),
            Ok(other) => return Ok((tree, other)),
            Err(said) => refusal = refusal.or(Some(said)),
        }
    }
    Err(bad_patch(
        "the patch applies to neither HEAD, the working tree nor the base",
        &refusal.unwrap_or_default(),
        "check out the commit that it was made for, or make it again with `git diff`",
    ))
}

pub fn bad_patch(what: &str, git_said: &str, hint: &str) -> Error {
    let reasons =
        git_said.lines().take(6).map(|line| format!("\n  {}", line.trim_start_matches("error: ")));
    Code::BadInput.error(format!("{what}:{}", reasons.collect::<String>()), hint)
}
