//! Messages on standard input and output. rmcp's own reader leaves a request that it cannot parse
//! unanswered, and the client would wait for ever.

use std::io;

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ErrorData, RoleServer};
use tokio::io::{AsyncBufReadExt, BufReader, Empty, Split, Stdin, Stdout};

use crate::text::json_rpc;

pub struct StdioTransport {
    lines: Split<BufReader<Stdin>>,
    output: AsyncRwTransport<RoleServer, Empty, Stdout>,
}

pub fn stdio() -> StdioTransport {
    StdioTransport {
        lines: BufReader::new(tokio::io::stdin()).split(b'\n'),
        output: AsyncRwTransport::new(tokio::io::empty(), tokio::io::stdout()),
    }
}

impl Transport<RoleServer> for StdioTransport {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let line = self.lines.next_segment().await.ok()??;
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            let cause = match serde_json::from_slice(line) {
                Ok(message) => return Some(message),
                Err(cause) => cause,
            };
            if let Some(id) = json_rpc::request_id(line) {
                let reason = format!("cannot read the request: {cause}");
                let refusal = ErrorData::invalid_request(reason, None);
                // As a task it is sent whole, even if rmcp drops this future meanwhile.
                let _ =
                    tokio::spawn(self.send(ServerJsonRpcMessage::error(refusal, Some(id)))).await;
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.close().await
    }
}
