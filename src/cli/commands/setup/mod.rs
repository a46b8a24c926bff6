//! Set up.

commands! {}
