//! Takes the review to other programs and back: findings, exports, the mirror file and editors.

mod conversation;
pub mod editor;
pub mod export;
pub mod import;
mod markdown;
pub mod mirror;
mod placement;
mod watch;

pub use conversation::headline;
pub use watch::FileWatch;

use sha2::{Digest, Sha256};

/// Sixteen hex digits that stand for these parts. They are stored, so the recipe is fixed.
fn digest(parts: &[&[u8]]) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    let hash = hasher.finalize();
    format!("{:016x}", hash[..8].iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
}
