//! What the full-screen reviewer needs beyond the commands' operations.
