//! Takes a secret out of the store: out of every snapshot, comment and earlier state. It is
//! overwritten where it stands, so that no thread and no snapshot is lost with it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use rayon::prelude::*;
use serde_json::Value;

use super::contents::threads_in;
use super::verify::bad_records;
use crate::cache::Cache;
use crate::error::{Code, Result};
use crate::git::{Kind, Repo};
use crate::model::{Entry, Id, Label, Mode, Oid, RepoPath};
use crate::store::shard::{self, Record};
use crate::store::{Inventory, Lock, Quotes, Spare, forget_history, ids_in, layout};
use crate::workspace::{Workspace, transact};

/// What stands in a secret's place, as after `git filter-repo --replace-text`.
const MARKER: &str = "***REMOVED***";
/// Anything shorter would match all over the code.
const SHORTEST_SECRET: usize = 6;

#[derive(Debug, Default)]
pub struct Purged {
    /// Where in the snapshots it was.
    pub paths: BTreeSet<RepoPath>,
    /// The threads that had it in their words, their file or their snapshots.
    pub threads: BTreeSet<Label>,
    /// How many kept snapshots and files had it.
    pub objects: usize,
    /// How many of the store's own files named those, or had it.
    pub records: usize,
    /// Files on disk that still have it, from which the next snapshot would take it again.
    pub still_on_disk: Vec<PathBuf>,
}

/// The old objects stay in the repository, unreachable, until `git gc --prune=now`.
pub fn purge(workspace: &mut Workspace, secrets: &[String], dry_run: bool) -> Result<Purged> {
    let is_unfit = |secret: &String| secret.len() < SHORTEST_SECRET || secret.contains('\n');
    if secrets.is_empty() || secrets.iter().any(is_unfit) {
        return Err(Code::BadInput.error(
            format!("a secret must be one line of at least {SHORTEST_SECRET} characters"),
            "give the secret's own text; for several lines, pipe them to `git crit gc --purge -`",
        ));
    }
    let mut purged = if dry_run || workspace.store().root().is_none() {
        redact_store(workspace, secrets)?.0
    } else {
        workspace.require_person("purge the store")?;
        let purged = transact(workspace, "purge", |transaction| {
            let (purged, before, after) = redact_store(transaction.workspace, secrets)?;
            for id in before.kept.keys().filter(|id| !after.kept.contains_key(id)) {
                transaction.changes.stop_keeping(*id);
            }
            for entry in after.kept.values().filter(|it| !before.kept.contains_key(&it.id)) {
                transaction.changes.keep(*entry);
            }
            for (path, content) in after.files {
                if before.files[&path] != content {
                    transaction.changes.put(path, Some(content));
                }
            }
            Ok(purged)
        })?;
        // An earlier state may have it even if this one never did.
        forget_history(&workspace.repo, &Lock::acquire(&workspace.repo)?)?;
        purged
    };
    purged.still_on_disk = files_that_have(&workspace.repo, secrets, &purged.paths);
    Ok(purged)
}

/// The report, and the store before and after.
fn redact_store(
    workspace: &Workspace,
    secrets: &[String],
) -> Result<(Purged, Inventory, Inventory)> {
    let inventory = workspace.store().root().map(|root| Inventory::whole(&workspace.repo, root));
    let before = inventory.transpose()?.unwrap_or_default();
    let redactor = Redactor { repo: &workspace.repo, secrets, objects: Cache::default() };
    let (mut purged, mut after) = (Purged::default(), Inventory::default());
    let mut renamed = foldhash::HashMap::default();
    for &entry in before.kept.values() {
        let (id, paths) = redactor.object(entry)?;
        after.kept.insert(id, Entry { id, ..entry });
        if id != entry.id {
            renamed.insert(entry.id, id);
        }
        purged.paths.extend(paths.into_iter().filter(|path| !path.is_root()));
    }
    purged.objects = renamed.len();
    let quotes = Quotes::new(&workspace.repo);
    for (path, content) in &before.files {
        let mut lines = Vec::new();
        for line in content.split_str("\n") {
            // A quote counts bytes, and may have a secret only once its pieces are joined.
            let long = shard::spelled_out(line, &quotes);
            let mut new = redactor.line(&long, &renamed);
            if shard::quoted_blob(line).is_some() {
                let is_same = new == *long;
                new = if is_same { line.into() } else { shard::shortened(&new, &quotes)?.into() };
            }
            if new != line && layout::is_shard(path) {
                purged.threads.extend(Record::of(line).label());
            }
            lines.push(new);
        }
        let new = bstr::join("\n", lines);
        purged.records += usize::from(new != *content);
        after.files.insert(path.clone(), new);
    }
    keep_only_quoted_blobs(&workspace.repo, &before, &mut after);
    let flaws = |inventory: &Inventory| bad_records(inventory, &threads_in(inventory)).len();
    if flaws(&after) > flaws(&before) {
        return Err(Code::BadInput.error(
            "that text is also a word of the store's own format, so nothing was purged",
            "give more of the secret, or of the line that it is on",
        ));
    }
    Ok((purged, before, after))
}

/// A blob that was cut from a file may end in the middle of a secret, and so keep a part of it.
fn keep_only_quoted_blobs(repo: &Repo, before: &Inventory, after: &mut Inventory) {
    let named: BTreeSet<Oid> = after.files.values().flat_map(|file| ids_in(repo, file)).collect();
    let had: BTreeSet<Oid> = before.shard_lines().filter_map(shard::quoted_blob).collect();
    after.kept.retain(|id, _| named.contains(id) || !had.contains(id));
    let new = after.shard_lines().filter_map(shard::quoted_blob).filter(|id| !had.contains(id));
    after.kept.extend(Vec::from_iter(new.map(|id| (id, Entry::file(id)))));
}

/// Looks at these paths in each worktree, and at drafts and whatever else is in `.git/crit`.
fn files_that_have(repo: &Repo, secrets: &[String], paths: &BTreeSet<RepoPath>) -> Vec<PathBuf> {
    let mut files = BTreeSet::new();
    list_files(&repo.common_dir().join("crit"), &mut files);
    for worktree in repo.worktrees() {
        list_files(&worktree.git_dir().join("crit"), &mut files);
        let root = worktree.workdir().into_iter();
        files.extend(root.flat_map(|root| paths.iter().map(|path| root.join(path.as_path()))));
    }
    // It is purged along with the store.
    files.retain(|file| !Spare::of(repo).includes(file));
    let has_one = |file: &PathBuf| {
        file.symlink_metadata().is_ok_and(|file| file.is_file())
            && std::fs::read(file)
                .is_ok_and(|bytes| secrets.iter().any(|it| bytes.contains_str(it)))
    };
    files.into_iter().filter(has_one).collect()
}

fn list_files(folder: &Path, files: &mut BTreeSet<PathBuf>) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            list_files(&entry.path(), files);
        } else {
            files.insert(entry.path());
        }
    }
}

struct Redactor<'a> {
    repo: &'a Repo,
    secrets: &'a [String],
    objects: Cache<Oid, (Oid, Vec<RepoPath>)>,
}

impl Redactor<'_> {
    /// None if there is no secret in them.
    fn bytes(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut found: Vec<&String> =
            self.secrets.iter().filter(|it| bytes.contains_str(it)).collect();
        // One secret may be a part of another.
        found.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let replace = |bytes: Vec<u8>, secret: &&String| bytes.replace(secret, MARKER);
        (!found.is_empty()).then(|| found.iter().fold(bytes.to_vec(), replace))
    }

    /// The object without the secrets, and the paths in it that had one.
    fn object(&self, entry: Entry) -> Result<(Oid, Vec<RepoPath>)> {
        // What a partial clone has never fetched is not here to leak.
        if entry.mode == Mode::Submodule || !self.repo.has_object(entry.id) {
            return Ok((entry.id, Vec::new()));
        }
        self.objects.get(entry.id, || {
            if entry.is_tree() {
                return self.tree(entry.id);
            }
            Ok(match self.bytes(&self.repo.read(entry.id, Kind::Blob)?) {
                Some(clean) => (self.repo.in_memory(Kind::Blob, clean)?, vec![RepoPath::default()]),
                None => (entry.id, Vec::new()),
            })
        })
    }

    fn tree(&self, tree: Oid) -> Result<(Oid, Vec<RepoPath>)> {
        let children = self.repo.tree_entries(tree)?;
        let redacted: Vec<_> =
            children.par_iter().map(|(_, child)| self.object(*child)).collect::<Result<_>>()?;
        let (mut entries, mut paths) = (Vec::new(), Vec::new());
        for ((name, child), (id, below)) in children.iter().zip(redacted) {
            entries.push((name.as_slice(), Entry { id, ..*child }));
            let here = RepoPath::new(name.clone());
            let whole =
                |path: &RepoPath| path.components().fold(here.clone(), |to, it| to.join(it));
            paths.extend(below.iter().map(whole));
        }
        Ok((if paths.is_empty() { tree } else { self.repo.tree_in_memory(entries)? }, paths))
    }

    /// A line of a store file, with no secret and with the new ids of rewritten objects.
    fn line(&self, line: &[u8], renamed: &foldhash::HashMap<Oid, Oid>) -> Vec<u8> {
        let mut new = line.to_vec();
        for (old, id) in ids_in(self.repo, line).filter_map(|id| renamed.get_key_value(&id)) {
            new = new.replace(old.to_string(), id.to_string());
        }
        // JSON may spell a secret with escapes, or as numbers.
        let Ok(mut value) = serde_json::from_slice::<Value>(&new) else {
            return self.bytes(&new).unwrap_or(new);
        };
        if self.value(&mut value) { value.to_string().into_bytes() } else { new }
    }

    /// Whether it had a secret.
    fn value(&self, value: &mut Value) -> bool {
        let clean = match &*value {
            Value::String(text) if self.is_id_by_chance(text) => None,
            Value::String(text) => self.bytes(text.as_bytes()).map(|it| it.to_str_lossy().into()),
            Value::Array(items) => {
                let byte = |item: &Value| u8::try_from(item.as_u64()?).ok();
                let bytes: Option<Vec<u8>> = items.iter().map(byte).collect();
                bytes.and_then(|bytes| self.bytes(&bytes)).map(Value::from)
            }
            _ => None,
        };
        if let Some(clean) = clean {
            *value = clean;
            return true;
        }
        let parts: Vec<&mut Value> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(fields) => fields.values_mut().collect(),
            _ => Vec::new(),
        };
        let mut had_one = false;
        for part in parts {
            had_one |= self.value(part);
        }
        had_one
    }

    /// A short secret of digits turns up in some random id sooner or later.
    fn is_id_by_chance(&self, text: &str) -> bool {
        let is_id = text.parse::<Oid>().is_ok() || (text.len() == 16 && text.parse::<Id>().is_ok());
        is_id && !self.secrets.iter().any(|secret| secret == text)
    }
}
