//! Refs and reflogs. gix cannot read a reftable, so there the git program is asked.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use super::durable::write::sync_settings;
use super::reftable::{RefTable, ReflogEntry, read_reflogs, read_reftable};
use super::repo::{Repo, cannot};
use crate::cache::locked;
use crate::error::{Error, Result};
use crate::model::Oid;
use crate::text::lossy;

/// What a worktree has checked out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Head {
    /// Halfway through a rebase or a bisection, the branch that it started on.
    pub branch: Option<String>,
    /// None before the first commit.
    pub commit: Option<Oid>,
}

impl Repo {
    pub fn head(&self) -> Result<Head> {
        let name = self.symbolic_target("HEAD")?;
        let commit = self.find_ref(name.as_deref().unwrap_or("HEAD"))?;
        let branch = match name {
            Some(name) => name.strip_prefix("refs/heads/").map(str::to_owned),
            None => self.branch_in_progress()?,
        };
        Ok(Head { branch, commit })
    }

    fn branch_in_progress(&self) -> Result<Option<String>> {
        for file in ["rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"] {
            let Ok(text) = std::fs::read_to_string(self.git_dir().join(file)) else { continue };
            let name = text.trim().trim_start_matches("refs/heads/");
            if self.branch_tip(name)?.is_some() {
                return Ok(Some(name.to_owned()));
            }
        }
        Ok(None)
    }

    /// What a full ref name points to, through symbolic refs.
    pub fn find_ref(&self, name: &str) -> Result<Option<Oid>> {
        if self.uses_reftable {
            if name.starts_with("refs/heads/") || name.starts_with("refs/remotes/") {
                return Ok(self.ref_table()?.refs.get(name).map(|(id, _)| *id));
            }
            let answer = self.git(["rev-parse", "-q", "--verify", name]).answer()?;
            return Ok(answer.and_then(|id| id.parse().ok()));
        }
        // A branch whose name is not UTF-8 goes by its lossy spelling, under which gix finds nothing.
        if let Some(branch) = name.strip_prefix("refs/heads/").filter(|it| it.contains('\u{fffd}'))
        {
            return Ok(self.branches()?.remove(branch));
        }
        let mut name = name.to_owned();
        // As deep as git follows symbolic refs.
        for _ in 0..5 {
            match self.ref_target(&name)? {
                None => break,
                Some(gix::refs::Target::Object(id)) => return Ok(Some(Oid(id))),
                Some(gix::refs::Target::Symbolic(next)) => name = next.as_bstr().to_string(),
            }
        }
        Ok(None)
    }

    /// What these full names point to now, looked up in this order or all at once.
    pub fn find_refs<const N: usize>(&self, names: [&str; N]) -> Result<[Option<Oid>; N]> {
        if self.uses_reftable {
            let listed = self.list_refs(&names)?;
            return Ok(names.map(|name| listed.get(name).copied()));
        }
        let mut found = [None; N];
        for (id, name) in found.iter_mut().zip(names) {
            *id = self.find_ref(name)?;
        }
        Ok(found)
    }

    /// The refs that have these full names or lie below them, as the git program has them.
    pub fn list_refs(&self, names: &[&str]) -> Result<BTreeMap<String, Oid>> {
        let list = ["for-each-ref", "--format=%(refname) %(objectname)"];
        let listing = lossy(&self.git(list.iter().chain(names)).run()?);
        let parse = |line: &str| {
            let (name, id) = line.split_once(' ')?;
            Some((name.to_owned(), id.parse().ok()?))
        };
        Ok(listing.lines().filter_map(parse).collect())
    }

    pub fn branch_tip(&self, branch: &str) -> Result<Option<Oid>> {
        self.find_ref(&format!("refs/heads/{branch}"))
    }

    /// The full name that a symbolic ref stands for.
    pub fn symbolic_target(&self, name: &str) -> Result<Option<String>> {
        if self.uses_reftable && name == "HEAD" {
            return self.git(["symbolic-ref", "-q", name]).answer();
        } else if self.uses_reftable {
            let target = self.ref_table()?.refs.get(name).map(|(_, target)| target.clone());
            return Ok(target.filter(|target| !target.is_empty()));
        }
        Ok(self.ref_target(name)?.and_then(|target| Some(target.try_name()?.as_bstr().to_string())))
    }

    fn ref_target(&self, name: &str) -> Result<Option<gix::refs::Target>> {
        let Ok(full) = gix::refs::FullName::try_from(name) else { return Ok(None) };
        let found =
            self.between_packings(|repo| repo.refs.try_find(full.as_ref().as_partial_name()));
        let found = found.map_err(cannot(format_args!("read {name}")))?;
        // gix also tries the name as a tag's or a branch's.
        Ok(found.filter(|found| found.name == full).map(|found| found.target))
    }

    /// gix reads `packed-refs` before the loose refs. If `git pack-refs` runs between the two, a
    /// ref seems to be absent or to have its old value, so the look is taken again.
    fn between_packings<T>(&self, look: impl Fn(&gix::Repository) -> T) -> T {
        let packed = self.common_dir().join("packed-refs");
        let stamp = || packed.metadata().ok().map(|file| (file.ino(), file.modified().ok()));
        let mut before = stamp();
        loop {
            let found = self.with(&look);
            if std::mem::replace(&mut before, stamp()) == before {
                return found;
            }
        }
    }

    /// Every local branch and its commit.
    pub fn branches(&self) -> Result<BTreeMap<String, Oid>> {
        self.refs_under("refs/heads/")
    }

    /// Every remote-tracking branch, such as `origin/main`, and its commit.
    pub fn remote_branches(&self) -> Result<BTreeMap<String, Oid>> {
        self.refs_under("refs/remotes/")
    }

    fn refs_under(&self, prefix: &str) -> Result<BTreeMap<String, Oid>> {
        let short = |name: &str, id: Oid| Some((name.strip_prefix(prefix)?.to_owned(), id));
        if self.uses_reftable {
            let refs = &self.ref_table()?.refs;
            return Ok(refs.iter().filter_map(|(name, (id, _))| short(name, *id)).collect());
        }
        self.between_packings(|repo| {
            let references = repo.references().map_err(cannot("list the branches"))?;
            let branches = references.prefixed(prefix).map_err(cannot("list the branches"))?;
            let named = branches.flatten().filter_map(|branch| {
                short(&branch.name().as_bstr().to_string(), Oid(branch.try_id()?.detach()))
            });
            Ok(named.collect())
        })
    }

    /// Makes the next look-up see refs as they are now.
    pub fn forget_refs(&self) {
        *locked(&self.ref_table) = None;
    }

    fn ref_table(&self) -> Result<Arc<RefTable>> {
        let mut cached = locked(&self.ref_table);
        if let Some(table) = &*cached {
            return Ok(table.clone());
        }
        Ok(cached.insert(Arc::new(read_reftable(|words| self.git(words))?)).clone())
    }

    /// The moves of this worktree's `HEAD` or of a ref, oldest first. It may have none.
    pub fn reflog(&self, name: &str) -> Result<Box<dyn Iterator<Item = ReflogEntry>>> {
        if self.uses_reftable {
            let read = |refs: &str| read_reflogs(|words| self.git(words), refs);
            let log = if !name.starts_with("refs/heads/") {
                read(name)?.remove(name)
            } else {
                let table = self.ref_table()?;
                let logs = table.branch_logs.get_or_init(|| read("--glob=refs/heads"));
                logs.as_ref().map_err(Clone::clone)?.get(name).cloned()
            };
            return Ok(Box::new(log.into_iter().flatten()));
        }
        let folder = if name == "HEAD" { self.git_dir() } else { self.common_dir() };
        let file = File::open(folder.join("logs").join(name));
        let lines = file.into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        Ok(Box::new(lines.map_while(Result::ok).filter_map(|line| {
            let line = gix::refs::file::log::LineRef::from_bytes(&line).ok()?;
            let (to, second) = (Oid(line.new_oid()), line.signature.seconds());
            Some(ReflogEntry { to, second, message: line.message.to_string() })
        })))
    }

    /// Moves or deletes a ref if it still points to `old`, syncs it, and logs the move. gix would
    /// take `packed-refs.lock`, which a kill leaves behind to break the user's own commands.
    pub fn swap_ref(
        &self,
        name: &str,
        old: Option<Oid>,
        new: Option<Oid>,
        reason: &str,
        our_lock: &File,
    ) -> Result<()> {
        let mut settings = vec![
            // The user's reference-transaction hook is about their refs, and could refuse ours.
            "core.hooksPath=/dev/null",
            "core.filesRefLockTimeout=500",
            "reftable.lockTimeout=500",
        ];
        settings.extend(sync_settings(self));
        let [new, old] = [new, old].map(|id| id.unwrap_or(Oid(self.hash.null())).to_string());
        let update =
            ["update-ref", "--no-deref", "--create-reflog", "-m", reason, name, &new, &old];
        let git = self.git_with(&settings, update).uninterrupted(our_lock)?;
        git.env("GIT_COMMITTER_NAME", "git crit").env("GIT_COMMITTER_EMAIL", "git-crit").run()?;
        Ok(())
    }

    /// Gives one ref's reflog to another, if it is a file. Git can do that only for branches.
    pub fn rename_reflog(&self, from: &str, to: &str) -> Result<()> {
        let [old, new] = [from, to].map(|name| self.common_dir().join("logs").join(name));
        if !old.is_file() {
            return Ok(());
        }
        let renamed = std::fs::rename(old, new);
        renamed.map_err(|cause| Error::io(format_args!("move the reflog of {from}"), &cause))
    }

    pub fn empty_reflog(&self, name: &str, our_lock: &File) -> Result<()> {
        if self.git(["reflog", "exists", name]).answer()?.is_none() {
            return Ok(());
        }
        let expire = ["reflog", "expire", "--expire=all", "--expire-unreachable=all", name];
        let [what, how] = sync_settings(self);
        self.git_with(&["core.hooksPath=/dev/null", what, how], expire)
            .uninterrupted(our_lock)?
            .run()?;
        Ok(())
    }
}
