//! Threads in the protocol's terms. Columns count UTF-16 units.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Diagnostic, DiagnosticSeverity, Position, Range, TextEdit, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use url::Url;

use crate::analysis::LocatedThread;
use crate::document::{self};
use crate::model::RepoPath;
use crate::text::lines::{Text, lossy, without_ending};
use crate::text::markdown::code;
use crate::text::rewrite::Edit;

/// Editors spell one path as different URIs, so only paths are ever compared.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let url = Url::parse(uri.as_ref()).ok()?;
    if url.scheme() == "file" { url.to_file_path().ok() } else { None }
}

/// For a file that the editor has not named.
pub fn uri_of(path: &Path) -> Uri {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED)).into()
}

fn end_of(line: usize, content: &[u8]) -> Position {
    Position::new(line as u32, lossy(content).encode_utf16().count() as u32)
}

/// A thread without lines belongs to the file, which the protocol spells as its very start.
pub fn range(located: &LocatedThread) -> Range {
    let (Some(lines), Some(anchor)) = (&located.location.lines, &located.thread.opening().anchor)
    else {
        return Range::default();
    };
    let last =
        without_ending(&anchor.text.0).rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
    Range::new(Position::new(lines.start as u32, 0), end_of(lines.end - 1, last))
}

pub fn diagnostics(threads: &[LocatedThread]) -> Vec<Diagnostic> {
    threads.iter().filter(|located| located.needs_attention()).map(diagnostic).collect()
}

fn diagnostic(located: &LocatedThread) -> Diagnostic {
    let mut message = vec![document::headline(located)];
    message.extend(document::outcome_text(&located.thread, RepoPath::to_string));
    Diagnostic {
        range: range(located),
        severity: Some(DiagnosticSeverity::Information),
        code: Some(located.thread.label.to_string().into()),
        source: Some("git crit".to_owned()),
        message: message.join(" — ").into(),
        ..Diagnostic::default()
    }
}

/// The thread in Markdown, for a hover.
pub fn in_full(located: &LocatedThread) -> String {
    let (thread, traits) = (&located.thread, document::traits_of(located).join(", "));
    let mut parts =
        vec![format!("**{}** ({traits})", thread.label), document::conversation_markdown(thread)];
    parts.extend(document::outcome_text(thread, |path| code(&path.to_text())));
    parts.join("\n\n")
}

pub fn text_edit(buffer: &Text, edit: &Edit) -> TextEdit {
    let last = edit.lines.end - 1;
    let end = if buffer.line(last).ends_with(b"\n") {
        Position::new(edit.lines.end as u32, 0)
    } else {
        end_of(last, buffer.line(last))
    };
    TextEdit::new(Range::new(Position::new(edit.lines.start as u32, 0), end), lossy(&edit.bytes))
}
