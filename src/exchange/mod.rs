//! Reviews in and out of other formats.
