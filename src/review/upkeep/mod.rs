//! Checking, repairing and trimming the store.
