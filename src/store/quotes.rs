//! A long selection is stored as its place in a blob, and its suggestion as what it changes there.
//! So any number of threads on the same long text take that text's room once.

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::cache::Cache;
use crate::error::Result;
use crate::git::{Kind, Repo};
use crate::model::{Bytes, Oid, Opening};

/// A selection of up to this many bytes is stored in its event.
pub const SHORT_BYTES: usize = 1024;
/// How much of a suggestion is looked for in the selection at a time.
const PROBE_BYTES: usize = 64;
const BLOBS_REMEMBERED: usize = 16;
const LOST_TEXT: &str = "(git crit has lost the commented text)\n";

/// The ranges are of the blob's bytes.
#[derive(Serialize, Deserialize)]
pub(super) struct QuotedSelection {
    pub blob: Oid,
    text: Range<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    suggestion: Option<Vec<SuggestionPiece>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum SuggestionPiece {
    Same(Range<usize>),
    New(Bytes),
}

/// Makes and follows quotes, reading each blob once for all the threads on it.
pub struct Quotes<'r> {
    repo: &'r Repo,
    blobs: Cache<Oid, Arc<Vec<u8>>, BLOBS_REMEMBERED>,
    windows: Cache<(Oid, Range<usize>), Oid>,
    selections: Cache<(Oid, Range<usize>), Arc<Bytes>, BLOBS_REMEMBERED>,
}

impl<'r> Quotes<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self {
            repo,
            blobs: Cache::default(),
            windows: Cache::default(),
            selections: Cache::default(),
        }
    }

    /// Takes a long selection and its suggestion out of the opening. The quote's blob is in memory.
    pub(super) fn take_from(&self, opening: &mut Opening) -> Result<Option<QuotedSelection>> {
        let Some(anchor) = opening.anchor.as_mut().filter(|it| it.text.0.len() > SHORT_BYTES)
        else {
            return Ok(None);
        };
        let Bytes(text) = &*std::mem::take(&mut anchor.text);
        let file = opening.counted_in.or(opening.before.file.map(|file| file.blob));
        let window = file.map(|file| self.window_on(file, anchor.range().start, text));
        let (blob, start) = match window.transpose()?.flatten() {
            Some(found) => found,
            None => (self.repo.in_memory(Kind::Blob, &text[..])?, 0),
        };
        let suggestion = opening.suggestion.take().map(|new| pieces(text, start, new.as_bytes()));
        Ok(Some(QuotedSelection { blob, text: start..start + text.len(), suggestion }))
    }

    /// The reverse of [`take_from`](Self::take_from). A lost blob must not hide the conversation.
    pub(super) fn put_into(&self, opening: &mut Opening, quote: &QuotedSelection) {
        let blob = self.blob(quote.blob).unwrap_or_default();
        if let Some(anchor) = &mut opening.anchor {
            let text = blob.get(quote.text.clone()).unwrap_or(LOST_TEXT.as_bytes());
            let copy = || Ok(Arc::new(Bytes(text.to_vec())));
            anchor.text =
                self.selections.get((quote.blob, quote.text.clone()), copy).unwrap_or_default();
        }
        opening.suggestion = quote.suggestion.as_ref().and_then(|pieces| {
            let parts = pieces.iter().map(|piece| match piece {
                SuggestionPiece::Same(range) => blob.get(range.clone()),
                SuggestionPiece::New(bytes) => Some(&bytes.0[..]),
            });
            String::from_utf8(parts.collect::<Option<Vec<_>>>()?.concat()).ok()
        });
    }

    /// A blob with the part of the file around this text, and where the text starts in it. Its ends
    /// are round numbers, so selections that overlap share it, and it is under four times their size.
    fn window_on(&self, file: Oid, line: usize, text: &[u8]) -> Result<Option<(Oid, usize)>> {
        let bytes = self.blob(file)?;
        let start: usize = bytes.lines_with_terminator().take(line).map(<[u8]>::len).sum();
        if !bytes[start..].starts_with(text) {
            return Ok(None);
        }
        let step = text.len().next_power_of_two();
        let from = start - start % step;
        let window = from..bytes.len().min(from + 2 * step);
        let cut = || self.repo.in_memory(Kind::Blob, &bytes[window.clone()]);
        Ok(Some((self.windows.get((file, window.clone()), cut)?, start - from)))
    }

    /// Empty if it is not here.
    fn blob(&self, id: Oid) -> Result<Arc<Vec<u8>>> {
        self.blobs.get(id, || Ok(Arc::new(self.repo.try_read(id)?.unwrap_or_default())))
    }
}

/// `new` in terms of `old`, which starts at `offset` in its blob.
fn pieces(old: &[u8], offset: usize, new: &[u8]) -> Vec<SuggestionPiece> {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let (old, new) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let same = |start: usize, length: usize| {
        (length > 0).then_some(SuggestionPiece::Same(start..start + length))
    };

    let (mut all, offset) = (Vec::from_iter(same(offset, head)), offset + head);
    // Two edits may lie far apart, with the same text between them.
    let middle = new.len() / 2;
    match new.get(middle..middle + PROBE_BYTES).and_then(|probe| old.find(probe)) {
        Some(found) => {
            all.extend(pieces(&old[..found], offset, &new[..middle]));
            all.extend(pieces(&old[found..], offset + found, &new[middle..]));
        }
        None if new.is_empty() => {}
        None => all.push(SuggestionPiece::New(Bytes(new.to_vec()))),
    }
    all.extend(same(offset + old.len(), tail));
    all
}
