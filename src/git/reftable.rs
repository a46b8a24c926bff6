//! What the git program says of a reftable, which gix cannot read.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::program::Git;
use crate::error::Result;
use crate::model::Oid;
use crate::text::lossy;

/// One move of a ref.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReflogEntry {
    pub to: Oid,
    pub second: i64,
    pub message: String,
}

/// Reflogs by the name of their ref, each oldest first.
type Reflogs = BTreeMap<String, Vec<ReflogEntry>>;

/// It is asked for once, and not for each branch.
pub struct RefTable {
    /// Branches and remote-tracking branches: id and symbolic target.
    pub refs: BTreeMap<String, (Oid, String)>,
    pub branch_logs: OnceLock<Result<Reflogs>>,
}

/// `git` makes a command that is aimed at the repository.
pub fn read_reftable(git: impl Fn(&[&str]) -> Git) -> Result<RefTable> {
    let format = "--format=%(refname) %(objectname) %(symref)";
    let listing = git(&["for-each-ref", format, "refs/heads", "refs/remotes"]).run()?;
    let parse = |line: &str| {
        let mut fields = line.splitn(3, ' ');
        Some((fields.next()?.to_owned(), (fields.next()?.parse().ok()?, fields.next()?.to_owned())))
    };
    let refs = lossy(&listing).lines().filter_map(parse).collect();
    Ok(RefTable { refs, branch_logs: OnceLock::new() })
}

pub fn read_reflogs(git: impl Fn(&[&str]) -> Git, refs: &str) -> Result<Reflogs> {
    let walk = ["log", "-g", "--ignore-missing", "--no-show-signature", "--date=unix"];
    let listing = git(&walk).arg("--format=%H %gD %gs").arg(refs).arg("--").run()?;
    let parse = |line: &str| {
        let mut fields = line.splitn(3, ' ');
        let to = fields.next()?.parse().ok()?;
        let (name, second) = fields.next()?.strip_suffix('}')?.rsplit_once("@{")?;
        let message = fields.next()?.to_owned();
        Some((name.to_owned(), ReflogEntry { to, second: second.parse().ok()?, message }))
    };
    let mut logs = Reflogs::new();
    for (name, entry) in lossy(&listing).lines().rev().filter_map(parse) {
        logs.entry(name).or_default().push(entry);
    }
    Ok(logs)
}
