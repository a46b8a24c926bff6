//! Hover, and the code actions with their commands.

use gen_lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Command,
    ExecuteCommandParams, Hover, HoverParams, MarkupContent, MarkupKind,
    OptionalVersionedTextDocumentIdentifier, Range, TextDocumentEdit, TextDocumentIdentifier, Uri,
    WorkspaceEdit,
};
use serde_json::json;

use super::render::{self, path_of};
use super::server::{LspServer, OpenFile};
use crate::analysis::LocatedThread;
use crate::error::{Code, Result};
use crate::model::{Acceptance, Label, Status};
use crate::ops;
use crate::workspace::open_again;

const RESOLVE: &str = "git-crit.resolve";
const ACCEPT_REGRESSION: &str = "git-crit.accept-regression";
const REOPEN: &str = "git-crit.reopen";
/// Follows the edit that makes a suggestion.
const APPLIED: &str = "git-crit.applied";
pub const COMMANDS: [&str; 4] = [RESOLVE, ACCEPT_REGRESSION, REOPEN, APPLIED];

/// A menu or a pop-up with more threads than this is of no use.
const MOST_THREADS: usize = 50;

impl LspServer {
    /// The threads on these lines, unresolved ones first. Those of the file count as on its first.
    fn threads_at(&self, uri: &Uri, range: Range) -> Option<(&OpenFile, Vec<&LocatedThread>)> {
        let buffer = self.buffers.get(&path_of(uri)?)?;
        let first = range.start.line as usize;
        let last = (range.end.line as usize).saturating_sub(usize::from(range.end.character == 0));
        let is_there = |located: &&LocatedThread| match &located.location.lines {
            Some(lines) => lines.start <= last.max(first) && first < lines.end,
            None => first == 0,
        };
        let threads = self.worktrees[buffer.worktree].files.get(&buffer.path)?;
        let mut found: Vec<&LocatedThread> = threads.iter().filter(is_there).collect();
        found.sort_by_key(|located| !located.needs_attention());
        found.truncate(MOST_THREADS);
        Some((buffer, found))
    }

    pub fn hover(&self, asked: &HoverParams) -> Option<Hover> {
        let at = &asked.text_document_position_params;
        let (_, mut threads) =
            self.threads_at(&at.text_document.uri, Range::new(at.position, at.position))?;
        threads.retain(|located| located.needs_attention());
        let range = render::range(threads.first()?);
        let value =
            threads.into_iter().map(render::in_full).collect::<Vec<_>>().join("\n\n---\n\n");
        let contents = MarkupContent { kind: MarkupKind::Markdown, value }.into();
        Some(Hover { contents, range: Some(range) })
    }

    pub fn code_actions(&self, asked: &CodeActionParams) -> Vec<CodeActionResponse> {
        let uri = &asked.text_document.uri;
        if asked.context.only.as_ref().is_some_and(|only| !only.contains(&CodeActionKind::QuickFix))
        {
            return Vec::new();
        }
        let Some((buffer, threads)) = self.threads_at(uri, asked.range) else {
            return Vec::new();
        };
        let mut actions = Vec::new();
        for located in threads {
            let label = located.thread.label;
            let arguments = || Some(vec![json!(label), json!(uri)]);
            let action = |title: String, command: &str| CodeAction {
                command: Some(Command::new(title.clone(), None, command.to_owned(), arguments())),
                title,
                kind: Some(CodeActionKind::QuickFix),
                ..CodeAction::default()
            };
            if let Some(edit) = self.suggested_edit(uri, buffer, located) {
                let title = format!("Apply the suggestion of {label}");
                actions.push(CodeAction { edit: Some(edit), ..action(title, APPLIED) });
            }
            if located.regressed {
                actions.push(action(
                    format!("Accept that the fix of {label} was undone"),
                    ACCEPT_REGRESSION,
                ));
            } else if located.thread.is_unresolved() {
                actions.push(action(format!("Resolve {label}"), RESOLVE));
            }
            if located.thread.status() != Status::Open {
                actions.push(action(format!("Reopen {label}"), REOPEN));
            }
        }
        actions.into_iter().map(CodeActionResponse::CodeAction).collect()
    }

    /// The suggestion goes into the buffer and not the file, so unsaved edits stay and undo works.
    fn suggested_edit(
        &self,
        uri: &Uri,
        buffer: &OpenFile,
        located: &LocatedThread,
    ) -> Option<WorkspaceEdit> {
        let thread = &located.thread;
        if thread.status() != Status::Open || thread.opening().suggestion.is_none() {
            return None;
        }
        let workspace = &self.worktrees[buffer.worktree].workspace;
        let edits = ops::suggested_edits(workspace, &buffer.path, &buffer.text, &[thread]).ok()?;
        let edit = render::text_edit(&buffer.text, edits.first()?);
        if !self.checks_versions {
            return Some(WorkspaceEdit::new(Some([(uri.clone(), vec![edit])].into()), None, None));
        }
        let file = TextDocumentIdentifier::new(uri.clone());
        let versioned = OptionalVersionedTextDocumentIdentifier::new(Some(buffer.version), file);
        let edit = TextDocumentEdit::new(versioned, vec![edit.into()]);
        Some(WorkspaceEdit::new(None, Some(vec![edit.into()]), None))
    }

    pub fn execute(&mut self, asked: ExecuteCommandParams) -> Result<()> {
        let unknown = || {
            Code::Usage.error(
                format!("cannot run {} with those arguments", asked.command),
                "give a thread's label and the URI of its open file, as the code actions do",
            )
        };
        let (label, uri): (Label, Uri) =
            serde_json::from_value(json!(asked.arguments)).map_err(|_| unknown())?;
        let buffer =
            path_of(&uri).and_then(|file| self.buffers.get_mut(&file)).ok_or_else(unknown)?;
        let mut workspace = open_again(&self.worktrees[buffer.worktree].workspace)?;
        match asked.command.as_str() {
            RESOLVE => drop(ops::resolve(&mut workspace, &[label], None)?),
            ACCEPT_REGRESSION => {
                drop(ops::accept(&mut workspace, &[label], None, &[Acceptance::Regression])?)
            }
            REOPEN => drop(ops::reopen(&mut workspace, &[label], None)?),
            APPLIED => buffer.applied.push(label),
            _ => return Err(unknown()),
        }
        self.is_stale = true;
        Ok(())
    }

    /// Only now is a suggestion in the working tree, where the after snapshot can show it.
    pub fn saved(&mut self, uri: &Uri) -> Result<()> {
        let buffer = path_of(uri).and_then(|file| self.buffers.get_mut(&file));
        let Some(buffer) = buffer.filter(|buffer| !buffer.applied.is_empty()) else {
            return Ok(());
        };
        let mut workspace = open_again(&self.worktrees[buffer.worktree].workspace)?;
        ops::handle_applied(&mut workspace, &std::mem::take(&mut buffer.applied))
    }
}
