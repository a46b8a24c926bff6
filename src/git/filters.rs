//! A file's text is what an editor shows: the working tree's bytes, decoded from their
//! `working-tree-encoding`. Every line number counts in that text. Trees have what git stores, so
//! what a filter has cleaned is smudged before it is read. LFS content is not: that may download it.

use std::io::Read;
use std::sync::Arc;

use gix::filter::plumbing::driver::apply::Delay;
use gix::filter::plumbing::encoding::Encoding;
use gix::filter::plumbing::pipeline::convert::to_worktree;
use gix::worktree::stack::state::attributes::Source;

use super::encoding::{decode, encode};
use super::repo::{Kind, Repo, cannot};
use crate::cache::locked;
use crate::error::{Error, Result};
use crate::model::{Entry, RepoPath};
use crate::text::Text;

/// Whether a program stands between this file and what git stores of it.
pub fn is_filtered(repo: &Repo, path: &RepoPath) -> bool {
    let drivers = repo.filters.drivers.get_or_init(|| repo.subsections_of("filter"));
    drivers.iter().any(|name| name != "lfs")
        && attribute(repo, path, "filter").is_some_and(|it| it != "lfs" && drivers.contains(&it))
}

/// An entry whose blob, in memory, is the text of this stored one. What the filter cannot
/// smudge, as without its key, stays as it is stored.
pub fn text_entry(repo: &Repo, path: &RepoPath, stored: Entry) -> Result<Entry> {
    if !stored.mode.is_regular_file() || !is_filtered(repo, path) {
        return Ok(stored);
    }
    let smudge = || {
        let Ok(Some(text)) = repo.text_of(stored) else { return Ok(stored.id) };
        match check_out(repo, path, &text) {
            Ok(text) => repo.in_memory(Kind::Blob, text),
            Err(_) => Ok(stored.id),
        }
    };
    Ok(Entry { id: repo.filters.texts.get((path.clone(), stored.id), smudge)?, ..stored })
}

/// The reverse of [`text_entry`], for a text that is put in a tree to be read
/// again. It is left as it is where cleaning would lose some of it.
pub fn stored_entry(repo: &Repo, path: &RepoPath, text: Entry) -> Result<Entry> {
    if !text.mode.is_regular_file() || !is_filtered(repo, path) {
        return Ok(text);
    }
    let bytes = repo.read(text.id, Kind::Blob)?;
    let cleaned = encode(encoding_of(repo, path), &bytes)
        .and_then(|bytes| clean(repo, path, bytes.into_owned()).ok());
    let Some(cleaned) = cleaned else { return Ok(text) };
    let stored = Entry { id: repo.in_memory(Kind::Blob, cleaned)?, ..text };
    Ok(if text_entry(repo, path, stored)? == text { stored } else { text })
}

/// A text from a tree with the line endings and `$Id$` that a checkout would give it.
pub fn as_checked_out(repo: &Repo, path: &RepoPath, text: &Arc<Text>) -> Result<Arc<Text>> {
    if is_filtered(repo, path) {
        return Ok(text.clone());
    }
    Ok(Arc::new(Text::new(check_out(repo, path, text)?)))
}

pub fn encoding_of(repo: &Repo, path: &RepoPath) -> Option<Encoding> {
    let look_up = || {
        let label = attribute(repo, path, "working-tree-encoding");
        let encoding = label.and_then(|label| Encoding::for_label(label.as_bytes()));
        Ok(encoding.filter(|encoding| *encoding != Encoding::Utf8))
    };
    repo.filters.encodings.get(path.clone(), look_up).ok()?
}

/// What `git add` would store of these bytes.
pub fn clean(repo: &Repo, path: &RepoPath, bytes: Vec<u8>) -> Result<Vec<u8>> {
    repo.with(|handle| {
        let (mut pipeline, index) =
            handle.filter_pipeline(None).map_err(cannot("read the attributes and filters"))?;
        clean_with(&mut pipeline, &index, path, bytes)
    })
}

fn check_out(repo: &Repo, path: &RepoPath, stored: &Text) -> Result<Vec<u8>> {
    let bytes = repo.with(|handle| -> Result<_, Box<dyn std::error::Error>> {
        let mut pipeline = gix::filter::Pipeline::new(handle, attributes_on_disk(handle)?)?;
        let options = to_worktree::Options { can_delay: Delay::Forbid, ..Default::default() };
        let (name, mut bytes) = (path.as_bytes().into(), Vec::new());
        pipeline.convert_to_worktree(stored.bytes(), name, options)?.read_to_end(&mut bytes)?;
        Ok(bytes)
    });
    let bytes =
        bytes.map_err(|cause| Error::git(format_args!("filter {path}"), cause.to_string()))?;
    Ok(decode(encoding_of(repo, path), bytes).0)
}

/// The value that it is set to. Attributes that cannot be read set nothing.
fn attribute(repo: &Repo, path: &RepoPath, name: &str) -> Option<String> {
    repo.with(|handle| {
        let idle = locked(&repo.filters.idle_attributes).pop();
        let mut rules = idle.or_else(|| attributes_on_disk(handle).ok())?;
        let mut matches = rules.selected_attribute_matches([name]);
        let found = rules.at_path(path.as_path(), None, &handle.objects);
        found.ok()?.matching_attributes(&mut matches);
        locked(&repo.filters.idle_attributes).push(rules);
        Some(matches.iter_selected().next()?.assignment.state.as_bstr()?.to_string())
    })
}

fn attributes_on_disk(repo: &gix::Repository) -> gix::Result<gix::worktree::Stack> {
    let no_index = gix::index::State::new(repo.object_hash());
    Ok(repo.attributes_only(&no_index, Source::WorktreeThenIdMapping)?.detach())
}

pub fn clean_with(
    pipeline: &mut gix::filter::Pipeline<'_>,
    index: &gix::index::State,
    path: &RepoPath,
    bytes: Vec<u8>,
) -> Result<Vec<u8>> {
    let failed = |cause: String| Error::git(format_args!("filter {path}"), cause);
    let outcome = pipeline.convert_to_git(bytes.as_slice(), path.as_path(), index);
    let mut outcome = outcome.map_err(|cause| failed(cause.to_string()))?;
    if !outcome.is_changed() {
        drop(outcome);
        return Ok(bytes);
    }
    let mut cleaned = Vec::new();
    outcome.read_to_end(&mut cleaned).map_err(|cause| failed(cause.to_string()))?;
    Ok(cleaned)
}
