//! The loop: follows the editor's buffers and the store, and publishes what differs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender, select};
use gen_lsp_types::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument;
use gen_lsp_types::{
    CodeActionRequest, Diagnostic, DidChangeTextDocumentNotification,
    DidCloseTextDocumentNotification, DidOpenTextDocumentNotification,
    DidSaveTextDocumentNotification, ExecuteCommandRequest, HoverRequest, InitializeParams,
    LspRequestMethod, MessageType, PublishDiagnosticsNotification, PublishDiagnosticsParams,
    ShowMessageNotification, ShowMessageParams, TextDocumentItem, Uri, WorkspaceFolders,
};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};

use super::render::{self, path_of, uri_of};
use super::worktree::Worktree;
use crate::error::{Code, Error, Result};
use crate::model::{Label, RepoPath};
use crate::ops;
use crate::text::lines::Text;
use crate::workspace::{Context, typed_path};

/// A file that is open in the editor.
pub struct OpenFile {
    /// A position in `LspServer::worktrees`.
    pub worktree: usize,
    pub path: RepoPath,
    pub text: Arc<Text>,
    pub version: i32,
    /// Suggestions that were made in it since it was last saved.
    pub applied: Vec<Label>,
}

pub struct LspServer {
    connection: Connection,
    context: Context,
    /// Whether the editor can refuse an edit that was made for an older text.
    pub checks_versions: bool,
    pub worktrees: Vec<Worktree>,
    /// Files go by the path that the editor gives them, here and below.
    pub buffers: BTreeMap<PathBuf, OpenFile>,
    spellings: BTreeMap<PathBuf, Uri>,
    published: BTreeMap<PathBuf, Vec<Diagnostic>>,
    changes: (Sender<()>, Receiver<()>),
    /// What `catch_up` has to do: everything, or only these buffers.
    pub is_stale: bool,
    edited: BTreeSet<PathBuf>,
    last_complaint: Option<String>,
}

impl LspServer {
    pub fn new(connection: Connection, context: Context, editor: &InitializeParams) -> Self {
        let edits =
            editor.capabilities.workspace.as_ref().and_then(|all| all.workspace_edit.as_ref());
        let listed = match &editor.workspace_folders_initialize_params.workspace_folders {
            Some(WorkspaceFolders::WorkspaceFolderList(folders)) => &folders[..],
            _ => &[],
        };
        #[expect(deprecated, reason = "older editors send only the root")]
        let named = listed.iter().map(|folder| &folder.uri).chain(&editor.root_uri);
        let mut folders: Vec<_> = named.filter_map(path_of).collect();
        if folders.is_empty() {
            folders.push(context.folder.clone());
        }
        let mut server = Self {
            connection,
            context,
            checks_versions: edits.is_some_and(|edits| edits.document_changes == Some(true)),
            worktrees: Vec::new(),
            buffers: BTreeMap::new(),
            spellings: BTreeMap::new(),
            published: BTreeMap::new(),
            changes: crossbeam_channel::bounded(1),
            is_stale: true,
            edited: BTreeSet::new(),
            last_complaint: None,
        };
        for folder in folders {
            server.add_worktree(&folder);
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
                recv(self.connection.receiver) -> message => message,
                recv(self.changes.1) -> _ => {
                    self.is_stale = true;
                    continue;
                }
            };
            match message {
                Err(_) => break,
                Ok(Message::Notification(notice)) if notice.method == "exit" => break,
                Ok(Message::Notification(notice)) => self.take_notice(notice),
                Ok(Message::Request(request)) if is_shut_down => {
                    let reason = "the server has shut down";
                    self.send(refusal(&request, ErrorCode::InvalidRequest, reason));
                }
                Ok(Message::Request(request)) if request.method == "shutdown" => {
                    is_shut_down = true;
                    self.send(Response::new_ok(request.id, ()));
                }
                Ok(Message::Request(request)) => {
                    self.catch_up();
                    let response = self.respond(&request);
                    self.send(response);
                }
                Ok(Message::Response(_)) => {}
            }
        }
        is_shut_down
    }

    fn respond(&mut self, request: &Request) -> Response {
        match LspRequestMethod::from(request.method.as_str()) {
            LspRequestMethod::TextDocumentHover => {
                answer::<HoverRequest>(request, |asked| Ok(self.hover(&asked)))
            }
            LspRequestMethod::TextDocumentCodeAction => {
                answer::<CodeActionRequest>(request, |asked| Ok(Some(self.code_actions(&asked))))
            }
            LspRequestMethod::WorkspaceExecuteCommand => {
                answer::<ExecuteCommandRequest>(request, |asked| {
                    self.execute(asked).map(|()| None).inspect_err(|error| self.show(error))
                })
            }
            _ => refusal(request, ErrorCode::MethodNotFound, "this server does not offer that"),
        }
    }

    fn take_notice(&mut self, notice: Notification) {
        if let Some(opened) = read::<DidOpenTextDocumentNotification>(&notice) {
            self.open(opened.text_document);
        } else if let Some(mut changed) = read::<DidChangeTextDocumentNotification>(&notice) {
            if let Some(file) = path_of(&changed.text_document.text_document_identifier.uri)
                && let Some(buffer) = self.buffers.get_mut(&file)
                && let Some(TextDocumentContentChangeWholeDocument(change)) =
                    changed.content_changes.pop()
            {
                buffer.text = Arc::new(Text::new(change.text));
                buffer.version = changed.text_document.version;
                self.edited.insert(file);
            }
        } else if let Some(saved) = read::<DidSaveTextDocumentNotification>(&notice) {
            self.saved(&saved.text_document.uri).unwrap_or_else(|error| self.show(&error));
        } else if let Some(closed) = read::<DidCloseTextDocumentNotification>(&notice) {
            let buffer = path_of(&closed.text_document.uri).and_then(|it| self.buffers.remove(&it));
            self.is_stale |= buffer.is_some_and(|buffer| {
                self.worktrees[buffer.worktree].files.contains_key(&buffer.path)
            });
        }
    }

    fn open(&mut self, document: TextDocumentItem) {
        let Some(file) = path_of(&document.uri) else { return };
        // The buffer of a symlink holds the text of the file that it points to.
        let real = file.canonicalize().unwrap_or_else(|_| file.clone());
        let find = |worktrees: &[Worktree]| {
            let mut all = worktrees.iter().enumerate();
            all.find_map(|(at, one)| Some((at, typed_path(&one.workspace, &real).ok()?)))
        };
        let start = if file.is_symlink() { &real } else { &file };
        if find(&self.worktrees).is_none()
            && let Some(folder) = start.ancestors().skip(1).find(|folder| folder.is_dir())
        {
            self.add_worktree(folder);
        }
        let Some((worktree, path)) = find(&self.worktrees) else { return };
        // Its threads may have been published under another of its paths.
        self.is_stale |= self.worktrees[worktree].editors_root.join(path.as_path()) != file;
        let (text, version) = (Arc::new(Text::new(document.text)), document.version);
        let buffer = OpenFile { worktree, path, text, version, applied: Vec::new() };
        self.buffers.insert(file.clone(), buffer);
        self.spellings.insert(file.clone(), document.uri);
        self.edited.insert(file);
    }

    fn add_worktree(&mut self, folder: &Path) {
        match Worktree::open(folder, &self.context, self.changes.0.clone()) {
            Ok(found) if self.worktrees.iter().any(|known| known.root == found.root) => {}
            Ok(found) => {
                self.worktrees.push(found);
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
        let mut wanted: BTreeMap<PathBuf, Vec<Diagnostic>> = BTreeMap::new();
        if is_stale {
            match self.worktrees.iter_mut().filter_map(|one| one.refresh().err()).last() {
                Some(error) => self.complain(&error),
                None => self.last_complaint = None,
            }
            wanted.extend(self.published.keys().map(|file| (file.clone(), Vec::new())));
            wanted.extend(self.diagnostics_of_closed_files());
        }
        let due = self.buffers.iter().filter(|(file, _)| is_stale || edited.contains(*file));
        for (file, buffer) in due {
            let Worktree { workspace, files, .. } = &mut self.worktrees[buffer.worktree];
            let threads = files.get_mut(&buffer.path).map_or(&mut [][..], Vec::as_mut_slice);
            if !threads.is_empty() {
                ops::follow_into(workspace, &buffer.path, buffer.text.clone(), &mut *threads);
            }
            wanted.insert(file.clone(), render::diagnostics(threads));
        }
        // Neovim has one buffer for all of a file's paths, so clearing the old one comes first.
        let (cleared, others): (Vec<_>, Vec<_>) =
            wanted.into_iter().partition(|(_, diagnostics)| diagnostics.is_empty());
        for (file, diagnostics) in cleared.into_iter().chain(others) {
            // After an edit the editor has moved its copies by itself, perhaps to the wrong place.
            let is_due = edited.contains(&file)
                && (!diagnostics.is_empty() || !self.published.contains_key(&file));
            if is_due || self.published.get(&file).map_or(&[][..], Vec::as_slice) != diagnostics {
                self.publish(file, diagnostics);
            }
        }
    }

    fn diagnostics_of_closed_files(&self) -> Vec<(PathBuf, Vec<Diagnostic>)> {
        let open: BTreeSet<(usize, &RepoPath)> =
            self.buffers.values().map(|buffer| (buffer.worktree, &buffer.path)).collect();
        let mut found = Vec::new();
        for (position, worktree) in self.worktrees.iter().enumerate() {
            for (path, threads) in &worktree.files {
                if !open.contains(&(position, path)) {
                    let file = worktree.editors_root.join(path.as_path());
                    found.push((file, render::diagnostics(threads)));
                }
            }
        }
        found
    }

    fn publish(&mut self, file: PathBuf, diagnostics: Vec<Diagnostic>) {
        let uri = self.spellings.get(&file).cloned().unwrap_or_else(|| uri_of(&file));
        let version = self.buffers.get(&file).map(|buffer| buffer.version);
        let parameters = PublishDiagnosticsParams::new(uri, version, diagnostics.clone());
        self.notify::<PublishDiagnosticsNotification>(parameters);
        self.published.insert(file, diagnostics);
    }

    /// For a failure that would come again with every change.
    fn complain(&mut self, error: &Error) {
        if self.last_complaint.replace(error.message.clone()).as_ref() != Some(&error.message) {
            self.show(error);
        }
    }

    fn show(&self, error: &Error) {
        let message = format!("git crit: {}\n{}", error.message, error.hint);
        let parameters = ShowMessageParams { kind: MessageType::Error, message };
        self.notify::<ShowMessageNotification>(parameters);
    }

    fn notify<N: gen_lsp_types::Notification>(&self, parameters: N::Params) {
        self.send(Notification::new(N::METHOD.to_string(), parameters));
    }

    fn send(&self, message: impl Into<Message>) {
        // If the editor has gone, the next read ends the loop.
        let _ = self.connection.sender.send(message.into());
    }
}

fn read<N: gen_lsp_types::Notification>(notice: &Notification) -> Option<N::Params> {
    let is_wanted = notice.method == N::METHOD.as_str();
    if is_wanted { serde::Deserialize::deserialize(&notice.params).ok() } else { None }
}

fn answer<C: gen_lsp_types::Request>(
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
