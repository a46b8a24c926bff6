//! Upkeep.

commands! {}
