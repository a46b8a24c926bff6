//! A plan or other document as a source.

use std::path::Path;

use super::source::{Source, check_size, file_name, name_in_review, read_limited};
use crate::error::{Code, Result};
use crate::model::{Author, RepoPath, Rounds, SourceName};
use crate::workspace::{Workspace, path_from_root};

/// The file may lie anywhere.
pub fn document_in_file(workspace: &Workspace, typed: &Path) -> Result<Source> {
    let content = read_limited(&workspace.context().folder.join(typed), typed)?;
    document(name_in_review(workspace, typed)?, Some(file_name(workspace, typed)), content)
}

pub fn document_with_text(workspace: &Workspace, name: &str, text: String) -> Result<Source> {
    let hint = "give a plain file name, such as plan.md";
    let unusable = || Code::BadPath.error(format!("'{name}' cannot be a document's name"), hint);
    let path = path_from_root(workspace, name).ok().filter(|path| !path.is_root());
    check_size(Path::new(name), text.as_bytes())?;
    document(path.ok_or_else(unusable)?, None, text.into())
}

fn document(name: RepoPath, file: Option<String>, content: Vec<u8>) -> Result<Source> {
    if content.contains(&0) {
        let hint = "save it as Markdown or plain text";
        return Err(Code::BadInput.error(format!("{name} is not text"), hint));
    }
    Ok(Source::Document { name, file, content })
}

/// A plan is often begun before its branch is cut. The branch goes on with that round, which the
/// threads that it inherited are pinned to.
pub fn adopt_inherited(
    workspace: &Workspace,
    rounds: &mut Rounds,
    source: &SourceName,
    speaker: &Author,
) -> Result<()> {
    let find = |rounds: &Rounds| {
        let mut documents = rounds.rounds.iter().filter(|round| round.is_document());
        documents.rfind(|round| round.is_resumed_by(source, speaker)).cloned()
    };
    if !matches!(source, SourceName::Document { .. }) || find(rounds).is_some() {
        return Ok(());
    }
    for from in &workspace.branch().inherits {
        if workspace.branch_by_id(from.branch).is_some()
            && let Some(mut round) = find(workspace.state(from.branch)?.rounds()?)
        {
            round.number = rounds.next_number();
            rounds.rounds.push(round);
            break;
        }
    }
    Ok(())
}
