//! Exchange, and the language server.

mod export;
mod import;
mod lsp;
mod mirror;

commands! {
    Import => import,
    Export => export,
    Mirror => mirror,
    Lsp => lsp,
}
