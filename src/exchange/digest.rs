//! Short names for imported things, so that none is added twice.

use sha2::{Digest, Sha256};

/// Sixteen hex digits that stand for these parts. They are stored, so the recipe is fixed.
pub fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    let hash = hasher.finalize();
    format!("{:016x}", hash[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
