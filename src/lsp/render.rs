//! Threads in the protocol's terms. Columns count UTF-16 units.

use std::path::{Path, PathBuf};

use lsp_types::{Diagnostic, DiagnosticSeverity, NumberOrString, Position, Range, TextEdit, Uri};

use crate::exchange::headline;
use crate::review::Shown;
use crate::text::rewrite::Edit;
use crate::text::{Text, lossy, without_ending};

pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    url::Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub(super) fn uri_of(path: &Path) -> Option<Uri> {
    // URLs allow a few characters in paths that URIs do not.
    let url = String::from(url::Url::from_file_path(path).ok()?);
    url.replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E").parse().ok()
}

fn end_of(line: usize, content: &[u8]) -> Position {
    Position::new(line as u32, lossy(content).encode_utf16().count() as u32)
}

/// A thread without lines belongs to the file, which the protocol spells as its very start.
pub(super) fn range(shown: &Shown) -> Range {
    let Some((lines, anchor)) =
        shown.location.lines.as_ref().zip(shown.thread.opening().anchor.as_ref())
    else {
        return Range::default();
    };
    let last =
        without_ending(&anchor.text.0).rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    Range::new(Position::new(lines.start as u32, 0), end_of(lines.end - 1, last))
}

pub(super) fn is_listed(shown: &Shown) -> bool {
    shown.thread.is_unresolved() || shown.regressed
}

pub(super) fn diagnostics(threads: &[Shown]) -> Vec<Diagnostic> {
    threads.iter().filter(|shown| is_listed(shown)).map(diagnostic).collect()
}

fn diagnostic(shown: &Shown) -> Diagnostic {
    Diagnostic {
        range: range(shown),
        severity: Some(DiagnosticSeverity::INFORMATION),
        code: Some(NumberOrString::String(shown.thread.label.to_string())),
        source: Some("git crit".to_owned()),
        message: headline(shown),
        ..Diagnostic::default()
    }
}

pub(super) fn text_edit(buffer: &Text, edit: &Edit) -> TextEdit {
    let last = edit.lines.end - 1;
    let end = match buffer.line(last).ends_with(b"\n") {
        true => Position::new(edit.lines.end as u32, 0),
        false => end_of(last, buffer.line(last)),
    };
    TextEdit::new(Range::new(Position::new(edit.lines.start as u32, 0), end), lossy(&edit.bytes))
}
