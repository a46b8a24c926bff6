//! Reads what a command is given, in a file or on standard input.

use std::io::{IsTerminal, Read};
use std::path::Path;

use super::progress;
use crate::error::{Code, Error, Result};
use crate::limits::{BATCH_BYTES, BATCH_ITEMS, KIB, MIB};
use crate::model::Intent;
use crate::ops::{CommentReader, NewThread};
use crate::text::lines::decode;
use crate::workspace::Workspace;

fn name_of(file: &Path) -> String {
    if file == Path::new("-") { "standard input".to_owned() } else { file.display().to_string() }
}

/// A file, or standard input for `-`. Reading stops as soon as it is past `most_bytes`.
pub fn read_bytes(file: &Path, most_bytes: u64, stated_limit: u64) -> Result<Vec<u8>> {
    let name = name_of(file);
    let failed = |cause: std::io::Error| Error::io(format_args!("read {name}"), &cause);
    let source: Box<dyn Read> = if file == Path::new("-") {
        if std::io::stdin().is_terminal() {
            progress::stop();
        }
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(file).map_err(failed)?)
    };
    let mut bytes = Vec::new();
    source.take(most_bytes + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 <= most_bytes {
        return Ok(bytes);
    }
    let (unit, unit_name) = if stated_limit >= MIB { (MIB, "MiB") } else { (KIB, "KiB") };
    Err(Code::TooLarge.error(
        format!("{name} is larger than the limit of {} {unit_name}", stated_limit / unit),
        "shorten it, or give it in several parts",
    ))
}

/// [`read_bytes`], as text.
pub fn read_input(file: &Path, most_bytes: u64, stated_limit: u64) -> Result<String> {
    let bytes = read_bytes(file, most_bytes, stated_limit)?;
    decode(&bytes).filter(|text| !text.contains('\0')).map(Into::into).ok_or_else(|| {
        let line = 1 + bytes.utf8_chunks().next().map_or(0, |start| {
            start.valid().split('\0').next().unwrap_or_default().matches('\n').count()
        });
        Code::BadInput.error(
            format!("{} is not UTF-8 text, from line {line} on", name_of(file)),
            "save it as UTF-8 and try again",
        )
    })
}

pub fn read_batch(workspace: &Workspace, file: &Path, intent: Intent) -> Result<Vec<NewThread>> {
    const FORM: &str = r#"give one JSON object on each line: {"path": "a.rs", "start_line": 3, "end_line": 4, "body": "…", "intent": "change"}"#;
    if file == Path::new("-") && std::io::IsTerminal::is_terminal(&std::io::stdin()) {
        return Err(Code::Usage
            .error("the batch is to come from standard input, which is a terminal", FORM));
    }
    let input = read_input(file, BATCH_BYTES, BATCH_BYTES)?;
    // Files that were joined with `cat` have a byte-order mark wherever one began.
    let lines = input
        .lines()
        .map(|line| line.trim_start_matches('\u{feff}'))
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty());
    if lines.clone().nth(BATCH_ITEMS).is_some() {
        return Err(Code::TooLarge.error(
            format!("the batch has more than the limit of {BATCH_ITEMS} items"),
            "give it in several parts",
        ));
    }
    let mut reader = CommentReader::new(workspace, intent);
    let placed = lines.map(|(line, number): (&str, usize)| {
        let place = format!("line {number} of the batch");
        let item = serde_json::from_str(line).map_err(|cause| {
            let cause = cause.to_string().replace(" at line 1 column", " at column");
            Code::BadInput.error(cause, FORM).at(&place)
        })?;
        reader.read(item, place)
    });
    placed.collect()
}
