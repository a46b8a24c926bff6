//! A shard is JSON lines, one event each. Lines are only ever appended, so one that this version
//! cannot read is kept byte for byte.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::model::{Action, Event, Label, Thread};

/// The label is local to this repository, so it stands beside the event and not in it.
#[derive(Serialize, Deserialize)]
struct Line<E> {
    label: Label,
    event: E,
}

#[derive(Deserialize)]
struct KindOnly {
    kind: BTreeMap<String, IgnoredAny>,
}

pub fn append(shard: &mut Vec<u8>, label: Label, event: &Event) {
    serde_json::to_writer(&mut *shard, &Line { label, event }).expect("an event is plain data");
    shard.push(b'\n');
}

/// What one line is to this version.
pub enum Record {
    Event(Label, Event),
    /// An event of a kind that a later version wrote.
    Unknown(Label),
    Unreadable,
}

impl Record {
    pub fn of(line: &[u8]) -> Self {
        // Checking the whole line at once is quicker than serde checking each string.
        if let Ok(Ok(Line { label, event })) = std::str::from_utf8(line).map(serde_json::from_str) {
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
    bstr::ByteSlice::split_str(shard, "\n").filter(|line| !line.is_empty())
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

pub fn parse(shard: &[u8]) -> Threads {
    let mut events: BTreeMap<Label, Vec<Event>> = BTreeMap::new();
    let mut parsed = Threads::default();
    for line in lines(shard) {
        match Record::of(line) {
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
