//! A long JSON file is stored as a folder of parts, which are joined in the order of their paths.
//! A write reuses the parts that it leaves alone, so it adds about as much as it changes.

use memchr::memmem;

use crate::error::{Error, Result};
use crate::git::{Kind, Repo};
use crate::model::{Entry, Oid};

/// Up to this length a file is one blob.
const WHOLE_BYTES: usize = 16 * 1024;
/// A part that is shorter is still growing. Compressed, this much fits one block of a disk.
const PART_BYTES: usize = 4 * 1024;
/// A folder with more entries than this has them in groups.
const MOST_ENTRIES: usize = 32;

#[derive(Default)]
pub(super) struct Parts(Vec<(Oid, Vec<u8>)>);

impl Parts {
    pub fn read(repo: &Repo, file: Entry) -> Result<Self> {
        let blobs = if file.is_tree() {
            repo.files_in(file.id)?.into_iter().map(|(_, part)| part.id).collect()
        } else {
            vec![file.id]
        };
        let read = |id: Oid| {
            let missing = || Error::git(format_args!("read object {id}"), "it is missing");
            Ok((id, repo.try_read(id)?.ok_or_else(missing)?))
        };
        blobs.into_iter().map(read).collect::<Result<_>>().map(Self)
    }

    pub fn joined(&self) -> Vec<u8> {
        bstr::concat(self.0.iter().map(|(_, bytes)| bytes))
    }

    /// Like [`joined`](Self::joined), without a copy of the first part, which is often all of it.
    pub fn into_joined(self) -> Vec<u8> {
        let parts = self.0.into_iter().map(|(_, bytes)| bytes);
        parts
            .reduce(|mut all, part| {
                all.extend(part);
                all
            })
            .unwrap_or_default()
    }

    /// The file that has this content and follows this version, in memory.
    pub fn rewritten(&self, repo: &Repo, content: &[u8]) -> Result<Entry> {
        if content.len() <= WHOLE_BYTES {
            return repo.in_memory(Kind::Blob, content).map(Entry::file);
        }
        let old_length: usize = self.0.iter().map(|(_, bytes)| bytes.len()).sum();
        let furthest_shift = content.len().abs_diff(old_length) + PART_BYTES;
        let (mut parts, mut done, mut old_end) = (Vec::new(), 0, 0);
        // What is only added to stays in one piece, which is quicker to read.
        let mut is_edited = false;
        for (id, bytes) in &self.0 {
            let from = usize::saturating_sub(old_end, furthest_shift).max(done);
            old_end += bytes.len();
            if bytes.len() < PART_BYTES {
                continue;
            }
            let near = content.get(from..content.len().min(old_end + furthest_shift));
            let Some(found) = near.and_then(|near| memmem::find(near, bytes)) else {
                is_edited = true;
                continue;
            };
            parts.extend(new_parts(repo, &content[done..from + found], is_edited)?);
            parts.push(Entry::file(*id));
            done = from + found + bytes.len();
        }
        parts.extend(new_parts(repo, &content[done..], is_edited)?);
        if let [whole] = parts[..] { Ok(whole) } else { grouped(repo, parts) }
    }
}

fn new_parts(repo: &Repo, bytes: &[u8], should_split: bool) -> Result<Vec<Entry>> {
    let count = if should_split { (bytes.len() / PART_BYTES).max(1) } else { 1 };
    let parts = bytes.chunks(bytes.len().div_ceil(count).max(1));
    parts.map(|part| repo.in_memory(Kind::Blob, part).map(Entry::file)).collect()
}

/// An entry's own id decides whether it ends a group, so a change to one group shifts no other.
fn grouped(repo: &Repo, mut entries: Vec<Entry>) -> Result<Entry> {
    let ends_group = |entry: &Entry| entry.id.0.as_bytes()[0] < 16;
    let mut ungrouped = Vec::new();
    while entries.len() > MOST_ENTRIES {
        let open = entries.iter().rposition(ends_group).map_or(0, |last| last + 1);
        ungrouped.splice(..0, entries.split_off(open));
        let groups = entries.split_inclusive(ends_group);
        entries = groups.map(|group| folder(repo, group)).collect::<Result<_>>()?;
    }
    folder(repo, &[entries, ungrouped].concat())
}

fn folder(repo: &Repo, entries: &[Entry]) -> Result<Entry> {
    let digits = entries.len().to_string().len();
    let names: Vec<String> = (0..entries.len()).map(|at| format!("{at:0digits$}")).collect();
    let named = names.iter().map(String::as_bytes).zip(entries.iter().copied());
    repo.tree_in_memory(named.collect()).map(Entry::tree)
}
