//! Converts between a `working-tree-encoding` and UTF-8.

use std::borrow::Cow;

use gix::filter::plumbing::encoding::{self, Encoding};
use gix::filter::plumbing::worktree::encode_to_git;
use gix::filter::plumbing::worktree::encode_to_git::RoundTripCheck;

/// The text, and the encoding that writes it back. Bytes that git would refuse stay as they are.
pub fn decode(encoding: Option<Encoding>, bytes: Vec<u8>) -> (Vec<u8>, Option<Encoding>) {
    let Some(encoding) = encoding else { return (bytes, None) };
    let mut text = Vec::new();
    if encode_to_git(&bytes, encoding, &mut text, RoundTripCheck::Skip).is_err() {
        return (bytes, None);
    }
    // These take either byte order, and a file keeps the one that it has.
    let exact = match (encoding, &bytes[..]) {
        (Encoding::Utf16 | Encoding::Utf16LeBom, [0xfe, 0xff, ..]) => Encoding::Utf16BeBom,
        (Encoding::Utf16, [0xff, 0xfe, ..]) => Encoding::Utf16LeBom,
        _ => encoding,
    };
    (text, Some(exact))
}

/// None if the encoding lacks one of the text's characters.
pub fn encode(encoding: Option<Encoding>, text: &[u8]) -> Option<Cow<'_, [u8]>> {
    match encoding {
        Some(encoding) if !text.is_empty() => {
            encoding::convert(text, Encoding::Utf8, encoding).ok().map(Cow::Owned)
        }
        _ => Some(text.into()),
    }
}
