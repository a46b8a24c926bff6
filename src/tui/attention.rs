//! When to ring the bell, and what the window is called.

use std::collections::BTreeSet;

use crate::document::{Document, Summons, Turn};

#[derive(Default)]
pub struct Attention {
    /// None until the first turn is known: what was there on opening is no news.
    heard: Option<BTreeSet<Summons>>,
    pub title: Option<String>,
    pub should_ring: bool,
}

impl Attention {
    pub fn follow(&mut self, turn: &Turn, document: &Document) {
        self.should_ring |=
            self.heard.as_ref().is_some_and(|heard| !turn.summonses.is_subset(heard));
        self.heard.get_or_insert_default().extend(turn.summonses.iter().cloned());
        self.title = Some(turn.title(document));
    }
}
