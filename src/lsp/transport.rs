//! Messages on standard input and output. lsp-server's own reader ends at one that it cannot parse.

use std::io::{self, BufRead, Read};
use std::thread::JoinHandle;

use crossbeam_channel::Sender;
use lsp_server::{Connection, ErrorCode, Message, Response};

use crate::text::{json_rpc, lossy};

/// The thread ends once the connection is dropped and everything is written.
pub fn stdio() -> (Connection, JoinHandle<io::Result<()>>) {
    let (connection, Connection { sender: incoming, receiver: outgoing }) = Connection::memory();
    std::thread::spawn(move || read_messages(&mut io::stdin().lock(), &incoming));
    let writer = std::thread::spawn(move || outgoing.iter().try_for_each(|it| write(&it)));
    (connection, writer)
}

fn write(message: &Message) -> io::Result<()> {
    message.write(&mut io::stdout().lock())
}

fn read_messages(input: &mut impl BufRead, incoming: &Sender<Message>) -> Option<()> {
    loop {
        // Neovim sends a buffer's bytes as they are, UTF-8 or not.
        let text = lossy(&read_content(input)?);
        match serde_json::from_str(&text) {
            Ok(message) => incoming.send(message).ok()?,
            Err(cause) => {
                let Some(id) = json_rpc::request_id(text.as_bytes()) else { continue };
                let reason = format!("cannot read the request: {cause}");
                write(&Response::new_err(id, ErrorCode::ParseError as i32, reason).into()).ok()?;
            }
        }
    }
}

/// None at the end of the input, and where it is not this protocol.
fn read_content(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    for header in input.lines().map_while(Result::ok).take_while(|line| !line.is_empty()) {
        let (name, value) = header.split_once(':')?;
        if name.eq_ignore_ascii_case("Content-Length") {
            length = value.trim().parse().ok();
        }
    }
    let mut content = Vec::new();
    input.take(length?).read_to_end(&mut content).ok()?;
    Some(content)
}
