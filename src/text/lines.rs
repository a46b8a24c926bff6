//! A file's bytes, cut into lines as git cuts them.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// File content for JSON and people. Bytes that are not UTF-8 become U+FFFD.
pub fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A message, batch or settings file as text: UTF-8, or what its byte-order mark says.
/// None if it is not valid in that encoding.
pub fn decode(bytes: &[u8]) -> Option<std::borrow::Cow<'_, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    // Among lines that end in LF, a lone CR is part of the text.
    let ends_lines_in_cr = !text.contains('\n') && text.contains('\r');
    (!malformed).then(|| if ends_lines_in_cr { text.replace('\r', "\n").into() } else { text })
}

pub fn without_ending(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

pub fn ending_of(line: &[u8]) -> &[u8] {
    &line[without_ending(line).len()..]
}

/// Lines count from 0 here, and ranges leave out their end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    bytes: Vec<u8>,
    /// Where each line starts, and then the length.
    starts: Vec<u32>,
}

impl Default for Text {
    fn default() -> Self {
        Self::new(Vec::new())
    }
}

/// What a file has that is not there.
pub static NO_TEXT: LazyLock<Arc<Text>> = LazyLock::new(Arc::default);

impl Text {
    /// Callers keep to the limit on text files, far below the 4 GiB that offsets can reach.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        let bytes = bytes.into();
        let mut starts = Vec::with_capacity(bytes.len() / 24 + 2);
        starts.push(0);
        starts.extend(memchr::memchr_iter(b'\n', &bytes).map(|newline| newline as u32 + 1));
        if bytes.last().is_some_and(|&last| last != b'\n') {
            starts.push(bytes.len() as u32);
        }
        Self { bytes, starts }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Git's own test: a NUL among the first 8,000 bytes.
    pub fn is_binary(&self) -> bool {
        memchr::memchr(0, &self.bytes[..self.bytes.len().min(8000)]).is_some()
    }

    /// The number of lines.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// These lines with their endings.
    pub fn slice(&self, lines: Range<usize>) -> &[u8] {
        &self.bytes[self.starts[lines.start] as usize..self.starts[lines.end] as usize]
    }

    /// These lines with their endings and without a byte-order mark.
    pub fn excerpt(&self, lines: Range<usize>) -> &[u8] {
        let bytes = self.slice(lines.clone());
        if lines.start == 0 { bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes) } else { bytes }
    }

    /// One line with its ending.
    pub fn line(&self, line: usize) -> &[u8] {
        self.slice(line..line + 1)
    }

    /// What anchors compare: a line without its ending or a byte-order mark.
    pub fn content(&self, line: usize) -> &[u8] {
        without_ending(self.excerpt(line..line + 1))
    }

    pub fn lines(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|line| self.line(line))
    }

    pub fn contents(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|line| self.content(line))
    }

    /// The line that has this byte.
    pub fn line_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start as usize <= offset) - 1
    }

    /// The ending that most lines have.
    pub fn ending(&self) -> &'static [u8] {
        let crlf = self.lines().filter(|line| line.ends_with(b"\r\n")).count();
        let ended = self.lines().filter(|line| line.ends_with(b"\n")).count();
        if crlf * 2 > ended { b"\r\n" } else { b"\n" }
    }
}
