//! Long lists, a page at a time.

use serde::Serialize;

use crate::document;
use crate::error::{Code, Error, Result};

/// A page of a list that is in the order of its keys. The next one starts at a key and not at a
/// position, so that threads which are handled in between make it skip nothing.
pub fn page<S, K: Ord + ToString + std::str::FromStr, T: Serialize>(
    items: &[S],
    key: impl Fn(&S) -> K,
    view: impl Fn(&S) -> T,
    (from, limit): (Option<&str>, usize),
    bytes: usize,
) -> Result<(Vec<T>, Option<String>)> {
    let from: Option<K> = from.map(|text| text.parse().map_err(|_| bad_page(text))).transpose()?;
    let rest = &items[from.map_or(0, |from| items.partition_point(|item| key(item) < from))..];
    let views = document::fill(rest.iter().map(view), limit, bytes);
    let next = rest.get(views.len()).map(|item| key(item).to_string());
    Ok((views, next))
}

pub fn bad_page(text: &str) -> Error {
    Code::BadInput.error(
        format!("'{text}' is not a page of this list"),
        "give the next_page of the last answer, or leave it out to start again",
    )
}

/// What the list in one answer may take. The rest of 24 KB is for the fields around it.
pub const PAGE_BYTES: usize = 20_000;
