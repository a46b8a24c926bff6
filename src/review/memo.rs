//! Results worked out once for one look at the repository.

use std::hash::Hash;
use std::sync::{PoisonError, RwLock};

use crate::error::Result;

/// When it has `MOST` results it forgets them all.
pub(super) struct Memo<K, V, const MOST: usize = { usize::MAX }>(RwLock<foldhash::HashMap<K, V>>);

impl<K, V, const MOST: usize> Default for Memo<K, V, MOST> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone, const MOST: usize> Memo<K, V, MOST> {
    /// The lock is not held during `work`, which may itself run in parallel and ask again.
    pub fn get(&self, key: K, work: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(value) = self.0.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Ok(value.clone());
        }
        let value = work()?;
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= MOST {
            known.clear();
        }
        Ok(known.entry(key).or_insert(value).clone())
    }

    pub fn set(&self, key: K, value: V) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).insert(key, value);
    }
}
