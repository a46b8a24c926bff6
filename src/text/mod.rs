//! Lines, anchors, hunks, regions and patches, as pure functions over bytes. Nothing here does I/O.

pub mod anchor;
mod binary_patch;
pub mod blocks;
pub mod diff;
pub mod editors;
pub mod hidden_whitespace;
pub mod json_rpc;
pub mod lines;
pub mod links;
pub mod markdown;
pub mod merge;
pub mod moves;
pub mod partial;
pub mod patch;
pub mod plural;
pub mod read_part;
pub mod redact;
pub mod region;
mod repeats;
pub mod returned;
pub mod rewrite;
pub mod safe;
pub mod search;
pub mod similarity;
pub mod stripped;
pub mod tokens;
pub mod unified;
pub mod whitespace;
pub mod words;

pub use lines::{Text, decode, lossy, without_ending};
