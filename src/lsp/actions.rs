//! Hover, and the code actions with their commands.

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, CodeActionParams, Command, DocumentChanges,
    ExecuteCommandParams, Hover, HoverContents, HoverParams, MarkupContent, MarkupKind, OneOf,
    OptionalVersionedTextDocumentIdentifier, Range, TextDocumentEdit, Uri, WorkspaceEdit,
};
use serde_json::{Value, json};

use super::render;
use super::server::{Buffer, Server};
use crate::error::{Code, Error, Result};
use crate::exchange::editor::conversation;
use crate::model::{Label, Status};
use crate::review::Shown;

const RESOLVE: &str = "git-crit.resolve";
const REOPEN: &str = "git-crit.reopen";
/// Follows the edit that makes a suggestion.
const APPLIED: &str = "git-crit.applied";
pub(super) const COMMANDS: [&str; 3] = [RESOLVE, REOPEN, APPLIED];

/// A menu or a pop-up with more threads than this is of no use.
const MOST_THREADS: usize = 50;

impl Server {
    /// The threads on these lines, unresolved ones first. Those of the file count as on its first.
    fn threads_at(&self, uri: &Uri, range: Range) -> Option<(&Buffer, Vec<&Shown>)> {
        let buffer = self.buffers.get(uri.as_str())?;
        let first = range.start.line as usize;
        let last = (range.end.line as usize).saturating_sub(usize::from(range.end.character == 0));
        let is_there = |shown: &&Shown| match &shown.location.lines {
            Some(lines) => lines.start <= last.max(first) && first < lines.end,
            None => first == 0,
        };
        let threads = self.workspaces[buffer.workspace].files.get(&buffer.path)?;
        let mut found: Vec<&Shown> = threads.iter().filter(is_there).collect();
        found.sort_by_key(|shown| !render::is_listed(shown));
        found.truncate(MOST_THREADS);
        Some((buffer, found))
    }

    pub(super) fn hover(&self, asked: &HoverParams) -> Option<Hover> {
        let at = &asked.text_document_position_params;
        let (_, mut threads) =
            self.threads_at(&at.text_document.uri, Range::new(at.position, at.position))?;
        threads.retain(|shown| render::is_listed(shown));
        let range = render::range(threads.first()?);
        let value = threads.into_iter().map(conversation).collect::<Vec<_>>().join("\n\n---\n\n");
        let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
        Some(Hover { contents, range: Some(range) })
    }

    pub(super) fn code_actions(&self, asked: &CodeActionParams) -> Vec<CodeActionOrCommand> {
        let uri = &asked.text_document.uri;
        let is_wanted = (asked.context.only.as_ref())
            .is_none_or(|kinds| kinds.contains(&CodeActionKind::QUICKFIX));
        let Some((buffer, threads)) = self.threads_at(uri, asked.range).filter(|_| is_wanted)
        else {
            return Vec::new();
        };
        let mut actions = Vec::new();
        for shown in threads {
            let label = shown.thread.label;
            let action = |title: String, command: &str| CodeAction {
                command: Some(Command::new(
                    title.clone(),
                    command.to_owned(),
                    Some(vec![json!(label), json!(uri)]),
                )),
                title,
                kind: Some(CodeActionKind::QUICKFIX),
                ..CodeAction::default()
            };
            if let Some(edit) = self.suggested_edit(uri, buffer, shown) {
                let title = format!("Apply the suggestion of {label}");
                actions.push(CodeAction { edit: Some(edit), ..action(title, APPLIED) });
            }
            if render::is_listed(shown) {
                actions.push(action(format!("Resolve {label}"), RESOLVE));
            }
            if shown.thread.status() != Status::Open {
                actions.push(action(format!("Reopen {label}"), REOPEN));
            }
        }
        actions.into_iter().map(CodeActionOrCommand::CodeAction).collect()
    }

    /// The suggestion goes into the buffer and not the file, so unsaved edits stay and undo works.
    fn suggested_edit(&self, uri: &Uri, buffer: &Buffer, shown: &Shown) -> Option<WorkspaceEdit> {
        let thread = &shown.thread;
        let is_offered = thread.status() == Status::Open;
        thread.opening().suggestion.as_ref().filter(|_| is_offered)?;
        let review = &self.workspaces[buffer.workspace].review;
        let edits = review.suggested_edits(&buffer.path, &buffer.text, &[thread]).ok()?;
        let edit = render::text_edit(&buffer.text, edits.first()?);
        if !self.checks_versions {
            return Some(WorkspaceEdit::new([(uri.clone(), vec![edit])].into()));
        }
        let edit = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier::new(
                uri.clone(),
                buffer.version,
            ),
            edits: vec![OneOf::Left(edit)],
        };
        Some(WorkspaceEdit {
            document_changes: Some(DocumentChanges::Edits(vec![edit])),
            ..WorkspaceEdit::default()
        })
    }

    pub(super) fn execute(&mut self, asked: ExecuteCommandParams) -> Result<()> {
        let unknown = || {
            Error::new(
                Code::Usage,
                format!("cannot run {} with those arguments", asked.command),
                "give a thread's label and the URI of its open file, as the code actions do",
            )
        };
        let arguments = Value::Array(asked.arguments.clone());
        let (label, uri): (Label, String) =
            serde_json::from_value(arguments).map_err(|_| unknown())?;
        let buffer = self.buffers.get_mut(&uri).ok_or_else(unknown)?;
        let workspace = &self.workspaces[buffer.workspace];
        match asked.command.as_str() {
            RESOLVE => drop(workspace.fresh()?.resolve(&[label], None)?),
            REOPEN => drop(workspace.fresh()?.reopen(&[label], None)?),
            APPLIED => buffer.applied.push(label),
            _ => return Err(unknown()),
        }
        self.is_stale = true;
        Ok(())
    }

    /// Only now is a suggestion in the working tree, where the after snapshot can show it.
    pub(super) fn saved(&mut self, uri: &Uri) -> Result<()> {
        match self.buffers.get_mut(uri.as_str()).filter(|buffer| !buffer.applied.is_empty()) {
            Some(buffer) => self.workspaces[buffer.workspace]
                .fresh()?
                .handle_applied(&std::mem::take(&mut buffer.applied)),
            None => Ok(()),
        }
    }
}
