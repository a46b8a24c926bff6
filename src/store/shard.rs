//! A shard is JSON lines, one event each. Lines are only ever appended, so one that this version
//! cannot read is kept byte for byte.

use std::borrow::Cow;
use std::collections::BTreeMap;

use bstr::ByteSlice;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::quotes::{QuotedSelection, Quotes, SHORT_BYTES};
use crate::error::Result;
use crate::model::{Action, Event, Label, Oid, Thread};

/// The label is local to this repository, so it stands beside the event and not in it.
#[derive(Serialize, Deserialize)]
struct Line<E> {
    label: Label,
    event: E,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    quote: Option<QuotedSelection>,
}

impl Line<Event> {
    /// With `quotes`, a long selection and its suggestion are back in their event.
    fn parse(line: &[u8], quotes: Option<&Quotes>) -> Option<Self> {
        // Checking the whole line at once is quicker than serde checking each string.
        let mut line: Self = serde_json::from_str(std::str::from_utf8(line).ok()?).ok()?;
        if let (Some(quotes), Action::Open(opening)) = (quotes, &mut line.event.action)
            && let Some(quote) = line.quote.take()
        {
            quotes.put_into(opening, &quote);
        }
        Some(line)
    }

    fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("an event is plain data")
    }
}

#[derive(Deserialize)]
struct KindOnly {
    kind: BTreeMap<String, IgnoredAny>,
}

/// An event as it is stored, without a newline.
pub(super) fn line(label: Label, mut event: Event, quotes: &Quotes) -> Result<Vec<u8>> {
    let quote = match &mut event.action {
        Action::Open(opening) => quotes.take_from(opening)?,
        _ => None,
    };
    Ok(Line { label, event, quote }.to_bytes())
}

/// The blob that has this line's long selection.
pub fn quoted_blob(line: &[u8]) -> Option<Oid> {
    line.find(r#""quote":"#)?;
    Some(serde_json::from_slice::<Line<IgnoredAny>>(line).ok()?.quote?.blob)
}

/// The line with the text that it quotes.
pub fn spelled_out<'l>(line: &'l [u8], quotes: &Quotes) -> Cow<'l, [u8]> {
    let parsed = quoted_blob(line).and_then(|_| Line::parse(line, Some(quotes)));
    parsed.map_or(line.into(), |parsed| parsed.to_bytes().into())
}

/// The reverse of [`spelled_out`]. Format 1 has every line spelled out.
pub fn shortened<'l>(long: &'l [u8], quotes: &Quotes) -> Result<Cow<'l, [u8]>> {
    if long.len() > SHORT_BYTES
        && let Some(Line { label, event, quote: None }) = Line::parse(long, None)
    {
        let short = line(label, event, quotes)?;
        if quoted_blob(&short).is_some() {
            return Ok(short.into());
        }
    }
    Ok(long.into())
}

/// What one line is to this version.
pub enum Record {
    Event(Label, Event),
    /// An event of a kind that a later version wrote.
    Unknown(Label),
    Unreadable,
}

impl Record {
    /// A long selection and its suggestion are left out.
    pub fn of(line: &[u8]) -> Self {
        Self::with(line, None)
    }

    fn with(line: &[u8], quotes: Option<&Quotes>) -> Self {
        if let Some(Line { label, event, .. }) = Line::parse(line, quotes) {
            return Self::Event(label, event);
        }
        let is_known = |kind: &String| Action::KINDS.contains(&kind.as_str());
        match serde_json::from_slice::<Line<KindOnly>>(line) {
            Ok(line) if !line.event.kind.keys().all(is_known) => Self::Unknown(line.label),
            _ => Self::Unreadable,
        }
    }

    pub fn label(&self) -> Option<Label> {
        match self {
            Self::Event(label, _) | Self::Unknown(label) => Some(*label),
            Self::Unreadable => None,
        }
    }
}

pub fn lines(shard: &[u8]) -> impl Iterator<Item = &[u8]> {
    shard.split_str("\n").filter(|line| !line.is_empty())
}

pub fn joined<'l>(lines: impl IntoIterator<Item = &'l [u8]>) -> Vec<u8> {
    lines.into_iter().flat_map(|line| [line, b"\n"]).collect::<Vec<_>>().concat()
}

/// Threads in the order of their labels, deleted ones too.
#[derive(Debug, Default)]
pub struct Threads {
    pub threads: Vec<Thread>,
    /// How many lines could not be read. They do not hide the others.
    pub unreadable: usize,
}

/// Long selections and their suggestions are left out.
pub fn parse(shard: &[u8]) -> Threads {
    parse_with(shard, None)
}

pub(super) fn parse_with(shard: &[u8], quotes: Option<&Quotes>) -> Threads {
    let mut events: BTreeMap<Label, Vec<Event>> = BTreeMap::new();
    let mut parsed = Threads::default();
    for line in lines(shard) {
        match Record::with(line, quotes) {
            Record::Event(label, event) => {
                events.entry(label).or_insert_with(|| Vec::with_capacity(1)).push(event)
            }
            Record::Unknown(_) => {}
            Record::Unreadable => parsed.unreadable += 1,
        }
    }
    for (label, events) in events {
        let count = events.len();
        match Thread::fold(label, events) {
            Some(thread) => parsed.threads.push(thread),
            None => parsed.unreadable += count,
        }
    }
    parsed
}

/// The lines that [`parse`] counts as unreadable, with their numbers from 1. An event whose
/// thread has no opening is one of them.
pub fn unreadable_lines(shard: &[u8]) -> Vec<(usize, &[u8])> {
    let parsed = parse(shard);
    let is_unreadable = |line: &[u8]| match Record::of(line) {
        Record::Event(label, _) => !parsed.threads.iter().any(|thread| thread.label == label),
        Record::Unknown(_) => false,
        Record::Unreadable => true,
    };
    let numbered = (1..).zip(lines(shard));
    numbered.filter(|(_, line)| parsed.unreadable > 0 && is_unreadable(line)).collect()
}
