//! The rules for what people and agents write.

use crate::error::{Code, Result};
use crate::limits::{COMMENT_BYTES, KIB};

/// A message as it is stored: without surrounding blank space, and with plain line endings.
pub fn check_message(what: &str, text: &str) -> Result<String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let start = text
        .find(|c: char| !c.is_whitespace())
        .map(|first| text[..first].rfind('\n').map_or(0, |newline| newline + 1));
    let message = start.map(|start| text[start..].trim_end().to_owned()).ok_or_else(|| {
        Code::BadMessage.error(
            format!("the {what} is empty"),
            "say something: on the command line, give it with -m TEXT or -F FILE",
        )
    })?;
    check_length(what, &message).map(|()| message)
}

pub fn check_length(what: &str, text: &str) -> Result<()> {
    if text.len() as u64 <= COMMENT_BYTES {
        return Ok(());
    }
    Err(Code::TooLarge.error(
        format!("the {what} is longer than the limit of {} KiB", COMMENT_BYTES / KIB),
        "shorten it, or put the long part in a file and name that file",
    ))
}
