//! The full-screen reviewer.
