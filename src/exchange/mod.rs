//! Takes the review to other programs and back: findings, exports, the mirror file and editors.

mod digest;
mod export;
mod import;
mod mirror;
mod placement;

pub use export::github::export_github;
pub use export::record::export_markdown;
pub use export::sarif::export_sarif;
pub use import::format::ImportFormat;
pub use import::{ImportOptions, Imported, import};
pub use mirror::{MIRROR_FILE, MirrorWatch, Mirrored, mirror};
