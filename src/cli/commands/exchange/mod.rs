//! Exchange, and the language server.

commands! {}
