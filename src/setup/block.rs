//! Our lines in someone else's script, between markers so that they can be taken out again.

use std::ops::Range;
use std::path::Path;

use bstr::ByteSlice;

use crate::error::{Code, Result};

const START: &str = "# >>> git crit >>>";
const END: &str = "# <<< git crit <<<";

pub fn is_in(script: &[u8]) -> bool {
    script.contains_str(START)
}

/// The script with these lines in place of our old ones, or else at the offset `at`.
pub fn put(path: &Path, script: &[u8], lines: &str, at: usize) -> Result<Vec<u8>> {
    let place = find(path, script)?.unwrap_or(at..at);
    let (before, after) = (&script[..place.start], &script[place.end..]);
    let gap = if before.is_empty() || before.ends_with(b"\n") { "" } else { "\n" };
    Ok([before, format!("{gap}{START}\n{lines}{END}\n").as_bytes(), after].concat())
}

pub fn take_out(path: &Path, script: &[u8]) -> Result<Vec<u8>> {
    let place = find(path, script)?.unwrap_or_default();
    Ok([&script[..place.start], &script[place.end..]].concat())
}

fn find(path: &Path, script: &[u8]) -> Result<Option<Range<usize>>> {
    let Some(start) = script.find(START) else { return Ok(None) };
    let end = script[start..].find(END).map(|offset| start + offset).ok_or_else(|| {
        Code::Conflict.error(
            format!("{} has the line '{START}' and no '{END}' after it", path.display()),
            "delete git crit's lines from that file, then run the command again",
        )
    })?;
    Ok(Some(start..script[end..].find_byte(b'\n').map_or(script.len(), |rest| end + rest + 1)))
}
