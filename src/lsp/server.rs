//! The loop: follows the editor's buffers and the store, and publishes what differs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, select};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument, Exit,
    Notification as Notice, PublishDiagnostics, ShowMessage,
};
use lsp_types::request::{
    CodeActionRequest, ExecuteCommand, HoverRequest, Request as Call, Shutdown,
};
use lsp_types::{
    Diagnostic, InitializeParams, MessageType, PublishDiagnosticsParams, ShowMessageParams,
    TextDocumentItem, Uri,
};

use super::render::{self, path_of, uri_of};
use super::workspace::Workspace;
use crate::error::{Code, Error, Result};
use crate::model::{Label, RepoPath};
use crate::review::Context;
use crate::text::Text;

/// A file that is open in the editor.
pub(super) struct Buffer {
    /// A position in `Server::workspaces`.
    pub workspace: usize,
    pub path: RepoPath,
    pub text: Arc<Text>,
    pub version: i32,
    /// Suggestions that were made in it since it was last saved.
    pub applied: Vec<Label>,
}

pub(super) struct Server {
    connection: Connection,
    context: Context,
    /// Whether the editor can refuse an edit that was made for an older text.
    pub checks_versions: bool,
    pub workspaces: Vec<Workspace>,
    pub buffers: BTreeMap<String, Buffer>,
    published: BTreeMap<String, Vec<Diagnostic>>,
    changes: (Sender<()>, Receiver<()>),
    /// What `catch_up` has to do: everything, or only these buffers.
    pub is_stale: bool,
    edited: BTreeSet<String>,
    last_complaint: Option<String>,
}

impl Server {
    pub fn new(connection: Connection, context: Context, editor: &InitializeParams) -> Self {
        let edits =
            editor.capabilities.workspace.as_ref().and_then(|all| all.workspace_edit.as_ref());
        #[expect(deprecated, reason = "older editors send only the root")]
        let named = editor
            .workspace_folders
            .iter()
            .flatten()
            .map(|folder| &folder.uri)
            .chain(&editor.root_uri);
        let mut folders: Vec<_> = named.filter_map(path_of).collect();
        folders.extend(folders.is_empty().then(|| context.folder.clone()));
        let mut server = Self {
            connection,
            context,
            checks_versions: edits.is_some_and(|edits| edits.document_changes == Some(true)),
            workspaces: Vec::new(),
            buffers: BTreeMap::new(),
            published: BTreeMap::new(),
            changes: crossbeam_channel::bounded(1),
            is_stale: true,
            edited: BTreeSet::new(),
            last_complaint: None,
        };
        for folder in folders {
            server.add_workspace(&folder);
        }
        server
    }

    /// Returns whether the editor said `shutdown` before it left.
    pub fn run(mut self) -> bool {
        let mut is_shut_down = false;
        loop {
            // A burst of keystrokes is answered once.
            if self.connection.receiver.is_empty() && !is_shut_down {
                self.catch_up();
            }
            let message = select! {
                recv(self.connection.receiver) -> message => message.ok(),
                recv(self.changes.1) -> _ => {
                    self.is_stale = true;
                    continue;
                }
            };
            match message {
                None => return is_shut_down,
                Some(Message::Notification(notice)) if notice.method == Exit::METHOD => {
                    return is_shut_down;
                }
                Some(Message::Notification(notice)) => self.take_notice(notice),
                Some(Message::Request(request)) if is_shut_down => {
                    self.send(refusal(
                        &request,
                        ErrorCode::InvalidRequest,
                        "the server has shut down",
                    ));
                }
                Some(Message::Request(request)) if request.method == Shutdown::METHOD => {
                    is_shut_down = true;
                    self.send(Response::new_ok(request.id, ()));
                }
                Some(Message::Request(request)) => {
                    self.catch_up();
                    let response = self.respond(&request);
                    self.send(response);
                }
                Some(Message::Response(_)) => {}
            }
        }
    }

    fn respond(&mut self, request: &Request) -> Response {
        match request.method.as_str() {
            HoverRequest::METHOD => answer::<HoverRequest>(request, |asked| Ok(self.hover(&asked))),
            CodeActionRequest::METHOD => {
                answer::<CodeActionRequest>(request, |asked| Ok(Some(self.code_actions(&asked))))
            }
            ExecuteCommand::METHOD => answer::<ExecuteCommand>(request, |asked| {
                self.execute(asked).map(|()| None).inspect_err(|error| self.show(error))
            }),
            _ => refusal(request, ErrorCode::MethodNotFound, "this server does not offer that"),
        }
    }

    fn take_notice(&mut self, notice: Notification) {
        if let Some(opened) = read::<DidOpenTextDocument>(&notice) {
            self.open(opened.text_document);
        } else if let Some(mut changed) = read::<DidChangeTextDocument>(&notice) {
            let uri = changed.text_document.uri.as_str();
            if let Some((buffer, change)) =
                self.buffers.get_mut(uri).zip(changed.content_changes.pop())
            {
                buffer.text = Arc::new(Text::new(change.text));
                buffer.version = changed.text_document.version;
                self.edited.insert(uri.to_owned());
            }
        } else if let Some(saved) = read::<DidSaveTextDocument>(&notice) {
            self.saved(&saved.text_document.uri).unwrap_or_else(|error| self.show(&error));
        } else if let Some(closed) = read::<DidCloseTextDocument>(&notice) {
            let buffer = self.buffers.remove(closed.text_document.uri.as_str());
            self.is_stale |= buffer.is_some_and(|buffer| {
                self.workspaces[buffer.workspace].files.contains_key(&buffer.path)
            });
        }
    }

    fn open(&mut self, document: TextDocumentItem) {
        let Some(file) = path_of(&document.uri) else { return };
        // The buffer of a symlink holds the text of the file that it points to.
        let file = file.canonicalize().unwrap_or(file);
        let find = |workspaces: &[Workspace]| {
            let inside = |(at, one): (usize, &Workspace)| Some((at, one.review.path(&file).ok()?));
            workspaces.iter().enumerate().find_map(inside)
        };
        if find(&self.workspaces).is_none()
            && let Some(folder) = file.ancestors().skip(1).find(|folder| folder.is_dir())
        {
            self.add_workspace(folder);
        }
        let Some((workspace, path)) = find(&self.workspaces) else { return };
        let (text, version) = (Arc::new(Text::new(document.text)), document.version);
        let uri = document.uri.as_str().to_owned();
        self.buffers
            .insert(uri.clone(), Buffer { workspace, path, text, version, applied: Vec::new() });
        self.edited.insert(uri);
    }

    fn add_workspace(&mut self, folder: &Path) {
        match Workspace::open(folder, &self.context, self.changes.0.clone()) {
            Ok(found) if self.workspaces.iter().any(|known| known.root == found.root) => {}
            Ok(found) => {
                self.workspaces.push(found);
                self.is_stale = true;
            }
            Err(error) if matches!(error.code, Code::NotARepository | Code::NoWorktree) => {}
            Err(error) => self.complain(&error),
        }
    }

    /// Brings the threads up to date with the store and the buffers, and tells the editor.
    fn catch_up(&mut self) {
        let edited = std::mem::take(&mut self.edited);
        let is_stale = std::mem::take(&mut self.is_stale) | self.changes.1.try_recv().is_ok();
        let mut wanted: BTreeMap<String, Vec<Diagnostic>> = BTreeMap::new();
        if is_stale {
            match self.workspaces.iter_mut().filter_map(|one| one.refresh().err()).last() {
                Some(error) => self.complain(&error),
                None => self.last_complaint = None,
            }
            wanted.extend(self.published.keys().map(|uri| (uri.clone(), Vec::new())));
            wanted.extend(self.diagnostics_of_closed_files());
        }
        for (uri, buffer) in
            self.buffers.iter().filter(|(uri, _)| is_stale || edited.contains(*uri))
        {
            let Workspace { review, files, .. } = &mut self.workspaces[buffer.workspace];
            let threads = files.get_mut(&buffer.path).map_or(&mut [][..], Vec::as_mut_slice);
            if !threads.is_empty() {
                review.follow_into(&buffer.path, buffer.text.clone(), &mut *threads);
            }
            wanted.insert(uri.clone(), render::diagnostics(threads));
        }
        for (uri, diagnostics) in wanted {
            // After an edit the editor has moved its copies by itself, perhaps to the wrong place.
            let is_due = edited.contains(&uri)
                && (!diagnostics.is_empty() || !self.published.contains_key(&uri));
            if is_due || self.published.get(&uri).map_or(&[][..], Vec::as_slice) != diagnostics {
                self.publish(uri, diagnostics);
            }
        }
    }

    fn diagnostics_of_closed_files(&self) -> Vec<(String, Vec<Diagnostic>)> {
        let open: BTreeSet<(usize, &RepoPath)> =
            self.buffers.values().map(|buffer| (buffer.workspace, &buffer.path)).collect();
        let mut found = Vec::new();
        for (position, workspace) in self.workspaces.iter().enumerate() {
            for (path, threads) in
                workspace.files.iter().filter(|(path, _)| !open.contains(&(position, path)))
            {
                let uri = uri_of(&workspace.root.join(path.as_path()));
                found
                    .extend(uri.map(|uri| (uri.as_str().to_owned(), render::diagnostics(threads))));
            }
        }
        found
    }

    fn publish(&mut self, uri: String, diagnostics: Vec<Diagnostic>) {
        let Ok(parsed) = uri.parse::<Uri>() else { return };
        let version = self.buffers.get(&uri).map(|buffer| buffer.version);
        self.notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(
            parsed,
            diagnostics.clone(),
            version,
        ));
        self.published.insert(uri, diagnostics);
    }

    /// For a failure that would come again with every change.
    fn complain(&mut self, error: &Error) {
        if self.last_complaint.replace(error.message.clone()).as_ref() != Some(&error.message) {
            self.show(error);
        }
    }

    fn show(&self, error: &Error) {
        let message = format!("git crit: {}\n{}", error.message, error.hint);
        self.notify::<ShowMessage>(ShowMessageParams { typ: MessageType::ERROR, message });
    }

    fn notify<N: Notice>(&self, parameters: N::Params) {
        self.send(Notification::new(N::METHOD.to_owned(), parameters));
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, the next read ends the loop.
        let _ = self.connection.sender.send(message.into());
    }
}

fn read<N: Notice>(notice: &Notification) -> Option<N::Params> {
    (notice.method == N::METHOD).then(|| serde::Deserialize::deserialize(&notice.params).ok())?
}

fn answer<C: Call>(
    request: &Request,
    work: impl FnOnce(C::Params) -> Result<C::Result>,
) -> Response {
    match serde_json::from_value(request.params.clone()).map(work) {
        Ok(Ok(result)) => Response::new_ok(request.id.clone(), result),
        Ok(Err(error)) => refusal(request, ErrorCode::RequestFailed, &error.message),
        Err(cause) => refusal(request, ErrorCode::InvalidParams, &cause.to_string()),
    }
}

fn refusal(request: &Request, code: ErrorCode, message: &str) -> Response {
    Response::new_err(request.id.clone(), code as i32, message.to_owned())
}
