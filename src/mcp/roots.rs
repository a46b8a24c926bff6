//! Finds the project of a server that was started outside it, by asking the client for its roots.
#![expect(deprecated, reason = "the protocol has nothing else yet that editors tell a server")]

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    InputRequest, InputRequiredResult, InputResponses, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;
use url::Url;

use crate::error::{Code, Result};
use crate::workspace::Context;

const QUESTION: &str = "roots";
const PATIENCE: Duration = Duration::from_secs(5);

/// The folders that the client has open. From 2026-07-28 on, a server can ask only by giving the
/// error here as its answer to a call; the client then calls again with `responses`.
pub async fn ask_client(
    request: &RequestContext<RoleServer>,
    responses: Option<&InputResponses>,
) -> Result<Vec<PathBuf>, Box<InputRequiredResult>> {
    let answer: Option<ListRootsResult> =
        if request.client_capabilities().is_none_or(|client| client.roots.is_none()) {
            None
        } else if request.protocol_version().is_none_or(|version| version.has_initialize()) {
            let asked = tokio::time::timeout(PATIENCE, request.peer.list_roots()).await;
            asked.ok().and_then(Result::ok)
        } else if let Some(responses) = responses {
            responses.get(QUESTION).and_then(|it| serde_json::from_value(it.clone()).ok())
        } else {
            let question =
                (QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
            return Err(InputRequiredResult::from_input_requests([question].into()).into());
        };
    let roots = answer.into_iter().flat_map(|answer| answer.roots);
    Ok(roots.filter_map(|root| Url::parse(&root.uri).ok()?.to_file_path().ok()).collect())
}

/// The one repository among the roots, or the one that holds the folder `named`.
/// With no roots, it is wherever the server was started.
pub fn choose_project(
    context: &Context,
    roots: &[PathBuf],
    named: Option<&str>,
) -> Result<Context> {
    let open = |folder: &Path| {
        let repo = context.in_folder(folder).open_repo().ok()?;
        Some((repo.common_dir().to_owned(), repo.workdir()?.to_owned()))
    };
    let mut projects: Vec<_> = roots.iter().filter_map(|root| open(root)).collect();
    projects.sort();
    projects.dedup();
    let named = named.map(Path::new).filter(|path| path.is_absolute()).and_then(open);
    if let Some(named) = named
        && projects.iter().any(|(repository, _)| *repository == named.0)
    {
        projects = vec![named];
    }
    match &projects[..] {
        [] => Ok(roots.first().map_or_else(|| context.clone(), |root| context.in_folder(root))),
        [(_, root)] => Ok(context.in_folder(root)),
        several => {
            let roots: Vec<_> = several.iter().map(|(_, root)| root.to_string_lossy()).collect();
            Err(Code::Usage.error(
                format!("several working trees are open: {}", roots.join(", ")),
                "pass the one that you work in as worktree",
            ))
        }
    }
}
