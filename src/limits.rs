//! The size limits that no setting changes.

pub const KIB: u64 = 1024;
pub const MIB: u64 = 1024 * KIB;

/// The longest comment, summary or suggestion.
pub const COMMENT_BYTES: u64 = 256 * KIB;
/// The largest file that takes line comments and is diffed as text.
pub const TEXT_FILE_BYTES: u64 = 64 * MIB;
/// The largest batch or import.
pub const BATCH_BYTES: u64 = 256 * MIB;
/// The most items in one batch or import.
pub const BATCH_ITEMS: usize = 100_000;
