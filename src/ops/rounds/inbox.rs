//! What waits on the person, on every branch and in every worktree.

use std::path::{Path, PathBuf};

use super::waiters::{Waiter, waiters};
use crate::error::Result;
use crate::model::{Branch, Id, Label, PersonDuty, Round, Thread, Time};
use crate::ops::list::Listing;
use crate::ops::open::open;
use crate::text::safe;
use crate::workspace::{Context, Workspace, rounds_in};

/// One branch, or one worktree's detached HEAD.
#[derive(Debug, Clone, Default)]
pub struct InboxItem {
    /// None for a branch on which an agent waits, and nothing has been written.
    id: Option<Id>,
    pub branch: Option<String>,
    /// The top of the worktree that has it checked out.
    pub worktree: Option<PathBuf>,
    /// It is the branch that commands act on.
    pub is_here: bool,
    /// Those that have no verdict.
    pub rounds: Vec<Round>,
    /// The agents that are waiting at this moment.
    pub waiting: Vec<String>,
    pub handled: Vec<Label>,
    /// Questions that were handled, and open threads in which an agent has replied.
    pub answered: Vec<Label>,
    /// An agent's own blocking threads, to which nobody has replied.
    pub raised: Vec<Label>,
    /// When the oldest of its requests and threads began to wait.
    pub since: Option<Time>,
}

/// What has waited longest comes first.
pub fn inbox(workspace: &Workspace) -> Result<Vec<InboxItem>> {
    let mut items = requests(workspace)?;
    for thread in workspace.store().threads(&workspace.repo, Thread::waits_on_person)?.threads {
        let Some(branch) = workspace.branches().index.answering(&thread) else { continue };
        let item = item_for(&mut items, workspace, branch);
        item.note_waiting_since(thread.updated_at());
        let labels = match thread.person_duty() {
            Some(PersonDuty::CheckWork) => &mut item.handled,
            Some(PersonDuty::ReadAnswer) => &mut item.answered,
            _ => &mut item.raised,
        };
        labels.push(thread.label);
    }
    for item in items.iter_mut().filter(|item| item.worktree.is_none()) {
        item.worktree = item.id.and_then(|id| workspace.root_of(id)).map(Path::to_owned);
    }
    items.sort_by_key(|item| (item.since.is_none(), item.since));
    Ok(items)
}

/// The other branches in the inbox. It reads no thread that the listing has not counted.
pub fn waiting_elsewhere(workspace: &Workspace, listing: &Listing) -> Result<Vec<String>> {
    let mut items = requests(workspace)?;
    for branch in listing.for_person_elsewhere.iter().filter_map(|id| workspace.branch_by_id(*id)) {
        item_for(&mut items, workspace, branch);
    }
    Ok(items.iter().filter(|item| !item.is_here).map(InboxItem::title).collect())
}

/// The inbox without its threads.
pub fn requests(workspace: &Workspace) -> Result<Vec<InboxItem>> {
    let (mut items, mut waiters) = (Vec::new(), waiters(workspace));
    for branch in workspace.branches().index.not_gone() {
        let rounds = rounds_in(workspace, workspace.store(), branch.id)?;
        for round in rounds.open() {
            let item = item_for(&mut items, workspace, branch);
            item.rounds.push(round.clone());
            round.requests.last().inspect(|request| item.note_waiting_since(request.at));
        }
        let is_here = |waiter: &mut Waiter| match waiter.round {
            Some(id) => rounds.open().any(|round| round.id == id),
            None if branch.name.is_some() => waiter.branch == branch.name,
            None => {
                waiter.branch.is_none() && waiter.root.as_deref() == workspace.root_of(branch.id)
            }
        };
        for waiter in waiters.extract_if(.., is_here) {
            item_for(&mut items, workspace, branch).waiting.push(waiter.name);
        }
    }
    for Waiter { name, branch, root, .. } in waiters {
        let is_it =
            |item: &InboxItem| item.branch == branch && (branch.is_some() || item.worktree == root);
        let position = items.iter().position(is_it).unwrap_or_else(|| {
            let is_here = branch.is_some() && branch == workspace.branch().name;
            let (branch, worktree) = (branch.clone(), root.clone());
            items.push(InboxItem { branch, worktree, is_here, ..InboxItem::default() });
            items.len() - 1
        });
        items[position].waiting.push(name);
    }
    Ok(items)
}

fn item_for<'i>(
    items: &'i mut Vec<InboxItem>,
    workspace: &Workspace,
    branch: &Branch,
) -> &'i mut InboxItem {
    let (id, is_here) = (Some(branch.id), branch.id == workspace.branch().id);
    match items.iter().position(|item| item.id == id) {
        Some(position) => &mut items[position],
        None => items.push_mut(InboxItem {
            id,
            branch: branch.name.clone(),
            is_here,
            ..InboxItem::default()
        }),
    }
}

/// The review that an item stands for: in its worktree, or else from its commits.
pub fn open_item(workspace: &Workspace, item: &InboxItem) -> Result<Workspace> {
    let context = Context { base: None, branch: None, ..workspace.context().clone() };
    open(&match &item.worktree {
        Some(root) => context.in_folder(root),
        None => Context { branch: item.branch.clone(), ..context },
    })
}

impl InboxItem {
    /// The branch's name, or `HEAD` when detached.
    pub fn title(&self) -> String {
        self.branch.clone().unwrap_or_else(|| "HEAD".to_owned())
    }

    /// Its worktree, in words that are safe to print.
    pub fn place(&self) -> String {
        let root = self.worktree.as_ref().map(|root| root.to_string_lossy());
        root.map_or("not checked out".to_owned(), |root| safe::line(&root).into_owned())
    }

    fn note_waiting_since(&mut self, at: Time) {
        self.since = Some(self.since.map_or(at, |since| since.min(at)));
    }
}
