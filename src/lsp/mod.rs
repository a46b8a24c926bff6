//! A language server that shows threads as diagnostics. See docs/editors.md.

mod actions;
mod render;
mod server;
mod transport;
mod worktree;

use gen_lsp_types::{
    ExecuteCommandOptions, InitializeParams, InitializeResult, ServerCapabilities, ServerInfo,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};

use self::server::LspServer;
use crate::error::{Code, Error, Result};
use crate::workspace::Context;

/// Serves one editor on standard input and output. Returns whether it said `shutdown` before it left.
pub fn serve(context: Context) -> Result<bool> {
    let (connection, writer) = transport::stdio();
    let (id, parameters) = connection.initialize_start().map_err(broken)?;
    let parameters: InitializeParams = serde_json::from_value(parameters).map_err(broken)?;
    let answer = serde_json::to_value(introduction()).map_err(broken)?;
    connection.initialize_finish(id, answer).map_err(broken)?;
    let was_shut_down = LspServer::new(connection, context, &parameters).run();
    if let Ok(Err(cause)) = writer.join() {
        return Err(broken(cause));
    }
    Ok(was_shut_down)
}

fn introduction() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..TextDocumentSyncOptions::default()
    };
    InitializeResult {
        capabilities: ServerCapabilities {
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(true.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: actions::COMMANDS.map(str::to_owned).to_vec(),
                ..ExecuteCommandOptions::default()
            }),
            ..ServerCapabilities::default()
        },
        server_info: Some(ServerInfo {
            name: "git-crit".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        }),
    }
}

fn broken(cause: impl std::fmt::Display) -> Error {
    Code::BadInput.error(
        format!("cannot talk to the editor: {cause}"),
        "have an editor start `git crit lsp` as a language server",
    )
}
