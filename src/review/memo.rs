//! Results worked out once for one look at the repository.

use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use crate::error::Result;

pub(super) struct Memo<K, V>(Mutex<foldhash::HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// The lock is not held during `work`, which may itself run in parallel and ask again.
    pub fn get(&self, key: K, work: impl FnOnce() -> Result<V>) -> Result<V> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = known().get(&key) {
            return Ok(value.clone());
        }
        let value = work()?;
        Ok(known().entry(key).or_insert(value).clone())
    }

    pub fn set(&self, key: K, value: V) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(key, value);
    }
}
