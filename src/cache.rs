//! Results that are worked out once, and shared between threads.

use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use crate::error::Result;

/// When it has `MOST` results it forgets them all.
pub struct Cache<K, V, const MOST: usize = { usize::MAX }>(RwLock<foldhash::HashMap<K, V>>);

impl<K, V, const MOST: usize> Default for Cache<K, V, MOST> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone, const MOST: usize> Cache<K, V, MOST> {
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

/// What our locks guard stays whole even if a thread panics.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
