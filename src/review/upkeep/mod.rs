//! Checking, repairing and trimming the store. See docs/upkeep.md.

mod weight;
