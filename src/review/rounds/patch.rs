//! A patch as a pair of trees. Git applies it, in an index of its own.

use crate::error::{Code, Error, Result};
use crate::model::Oid;
use crate::review::Review;
use crate::text::lossy;

/// Whatever would make the scratch index leave a trace or run a program.
const SCRATCH_INDEX: [&str; 4] = [
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
];

impl Review {
    /// The patch may be made for HEAD, the working tree or the base, or be applied already.
    pub(super) fn patch_trees(&self, patch: &[u8]) -> Result<(Oid, Oid)> {
        let site = self.here()?;
        let files = self.capture(&site, &[])?.1.snapshot;
        self.repo.save(files)?;
        let head = self.repo.tree_of(site.head)?;
        // An editor may have saved it as UTF-16, or with a byte-order mark.
        let decoded = crate::text::decode(patch);
        let patch = decoded.as_ref().map_or(patch, |text| text.as_bytes());
        // HEAD goes first: a patch that only adds lines may apply a second time to its own result.
        let mut starts = vec![(head, false), (files, false), (files, true)];
        starts.extend(self.base_of(&site).ok().map(|base| (base.point.tree, false)));
        let mut complaint = None;
        for (tree, in_reverse) in starts {
            match self.patched(tree, patch, in_reverse)? {
                Ok(other) if in_reverse => return Ok((other, tree)),
                Ok(other) => return Ok((tree, other)),
                Err(said) => complaint = complaint.or(Some(said)),
            }
        }
        Err(Error::new(
            Code::BadInput,
            format!(
                "the patch applies to neither HEAD, the working tree nor the base:\n{}",
                complaint.unwrap_or_default().trim_end()
            ),
            "make it with `git diff`, or check out the commit that it was made for",
        ))
    }

    /// The new tree, or git's reason for refusing.
    fn patched(&self, tree: Oid, patch: &[u8], in_reverse: bool) -> Result<Result<Oid, String>> {
        let scratch =
            tempfile::tempdir().map_err(|cause| Error::io("make a temporary folder", &cause))?;
        let git = |arguments: &[&str]| {
            self.repo
                .git_with(&SCRATCH_INDEX, arguments)
                .env("GIT_INDEX_FILE", scratch.path().join("index"))
        };
        git(&["read-tree", &tree.to_string()]).run()?;
        let mut apply = vec!["apply", "--cached", "--whitespace=nowarn"];
        apply.extend(in_reverse.then_some("--reverse"));
        let applied = git(&apply).input(patch.to_vec()).output()?;
        if !applied.status.success() {
            return Ok(Err(lossy(&applied.stderr).replace("error: ", "  ")));
        }
        let written = lossy(&git(&["write-tree"]).run()?);
        written.trim().parse().map(Ok).map_err(|cause| Error::git("apply the patch", cause))
    }
}
