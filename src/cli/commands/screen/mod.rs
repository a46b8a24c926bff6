//! The full-screen reviewer.

commands! {}
