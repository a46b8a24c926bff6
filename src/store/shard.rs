//! A shard is JSON lines, one event each. Lines are only ever appended, so one that this version
//! cannot read is kept byte for byte.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::Threads;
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

pub fn parse(shard: &[u8]) -> Threads {
    let mut events: BTreeMap<Label, Vec<Event>> = BTreeMap::new();
    let mut parsed = Threads::default();
    for line in bstr::ByteSlice::lines(shard).filter(|line| !line.is_empty()) {
        // Checking the whole line at once is quicker than serde checking each string.
        match std::str::from_utf8(line).map(serde_json::from_str::<Line<Event>>) {
            Ok(Ok(Line { label, event })) => {
                events.entry(label).or_insert_with(|| Vec::with_capacity(1)).push(event)
            }
            _ if is_of_unknown_kind(line) => {}
            _ => parsed.unreadable += 1,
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

fn is_of_unknown_kind(line: &[u8]) -> bool {
    serde_json::from_slice::<Line<KindOnly>>(line).is_ok_and(|line| {
        line.event.kind.keys().any(|kind| !Action::KINDS.contains(&kind.as_str()))
    })
}
