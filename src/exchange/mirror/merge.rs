//! Works out what a copy of the file adds to the store. Merging the same copy again adds nothing.

use foldhash::{HashMap, HashSet};

use super::folder::MIRROR_FILE;
use super::format::{
    Mirror, MirrorAuthor, MirrorIntent, MirrorStatus, MirrorThread, ids_in_file, origin,
};
use super::identity::Identities;
use super::reports::{RefusedAlso, Reports};
use crate::error::Result;
use crate::exchange::digest::digest;
use crate::exchange::placement::{fall_back, given_words, opened_by};
use crate::model::{
    Action, Author, AuthorKind, Id, Intent, Label, Side, Status, StatusChange, Thread,
};
use crate::ops::{self, CountedIn, NewReply, NewThread, Selection};
use crate::workspace::{Workspace, path_from_root, transact};

/// What one thread of the file adds.
struct Addition<'m> {
    entry: &'m MirrorThread,
    /// None if the store does not have it. Then the first of `replies` opens it.
    thread: Option<Thread>,
    replies: Vec<NewReply>,
    edits: Vec<(Id, String)>,
    verdict: Option<Status>,
    /// Of the edits and the verdict.
    author: Author,
}

pub fn merge_mirror(
    workspace: &mut Workspace,
    copy: &Mirror,
    mirrored: &mut Mirrored,
) -> Result<()> {
    // Each pass takes one entry for each thread, so entries that share an id build on each other.
    while merge_once(workspace, copy, mirrored)? {}
    Ok(())
}

/// Returns whether entries are left for another pass.
fn merge_once(workspace: &mut Workspace, copy: &Mirror, mirrored: &mut Mirrored) -> Result<bool> {
    let plan = plan_merge(workspace, copy)?;
    mirrored.overruled = plan.overruled;
    if plan.additions.is_empty() {
        return Ok(false);
    }
    let fresh: Vec<_> = plan.additions.iter().filter(|one| one.thread.is_none()).collect();
    let new: Vec<_> = fresh.iter().map(|addition| new_thread(workspace, copy, addition)).collect();
    let prepared = if new.is_empty() { None } else { Some(ops::prepare_threads(workspace, &new)?) };
    let with_verdict = |status| {
        let additions = plan.additions.iter().filter(move |one| one.verdict == Some(status));
        additions.filter_map(|one| Some((one.thread.as_ref()?, one.entry.also.as_ref())))
    };
    let reports = Reports::take(workspace, with_verdict(Status::Handled))?;
    let reopened = Vec::from_iter(with_verdict(Status::Open).map(|(thread, _)| thread.clone()));
    let sent_back = ops::snapshots_for_sending_back(workspace, &reopened)?;
    let done = transact(workspace, "mirror", |transaction| {
        // Commands may have run since the first look.
        let additions = plan_merge(transaction.workspace, copy)?.additions;
        let mut unopened: HashMap<&str, &Addition<'_>> = (additions.iter())
            .filter(|addition| addition.thread.is_none())
            .map(|addition| (addition.replies[0].origin.as_str(), addition))
            .collect();
        let still_new: Vec<Option<&Addition<'_>>> =
            fresh.iter().map(|one| unopened.remove(one.replies[0].origin.as_str())).collect();
        let opened = match &prepared {
            Some(prepared) => prepared.open_some(transaction, |nth| still_new[nth].is_some())?,
            None => Vec::new(),
        };
        let mut done = Mirrored::default();
        done.opened.extend(opened.iter().map(|thread| thread.label));
        let earlier = additions.iter().filter_map(|one| Some((one.thread.clone()?, one)));
        let opened = opened.into_iter().zip(still_new.into_iter().flatten());
        for (mut thread, addition) in opened.chain(earlier) {
            let (label, author) = (thread.label, &addition.author);
            let replies: Vec<&NewReply> =
                addition.replies.iter().skip(usize::from(addition.thread.is_none())).collect();
            transaction.add_replies(&mut thread, &replies)?;
            for (comment, body) in addition.edits.iter().cloned() {
                transaction.act_as(&mut thread, author.clone(), Action::Edit { comment, body })?;
            }
            done.replied.extend(std::iter::repeat_n(label, replies.len() + addition.edits.len()));
            let Some(status) = addition.verdict else { continue };
            let change = if status == Status::Handled {
                done.handled.push(label);
                done.also_refused.extend(reports.refusal(label));
                reports.status_change(label)
            } else {
                done.reopened.push(label);
                StatusChange { sent_back: sent_back.of(label), ..StatusChange::to(status) }
            };
            let change = StatusChange { supersedes: thread.status_heads(), ..change };
            transaction.act_as(&mut thread, author.clone(), Action::Status(Box::new(change)))?;
        }
        Ok(done)
    })?;
    mirrored.opened.extend(done.opened);
    mirrored.replied.extend(done.replied);
    mirrored.handled.extend(done.handled);
    mirrored.reopened.extend(done.reopened);
    mirrored.also_refused.extend(done.also_refused);
    Ok(plan.has_more)
}

fn plan_merge<'m>(workspace: &Workspace, copy: &'m Mirror) -> Result<MergePlan<'m>> {
    let stored = workspace.store().threads(&workspace.repo, |_| true)?.threads;
    let mut identities = Identities::new(workspace.branch(), &stored);
    let mut dropped = HashSet::default();
    for gone in workspace.store().dropped(&workspace.repo)? {
        let id = gone.id.to_string();
        dropped.insert(origin(&id, &id));
        dropped.extend(gone.origins);
    }
    let (mut plan, mut taken) = (MergePlan::default(), HashSet::default());
    for (position, entry) in copy.threads.iter().enumerate() {
        let (id, thread) = identities.identify(entry);
        let addition = addition(workspace, entry, &id, thread, &dropped)
            .map_err(|error| error.at(format_args!("{MIRROR_FILE}, threads[{position}]")))?;
        if let Some(thread) = thread
            && thread.status() == Status::Open
            && entry.status == Some(MirrorStatus::Resolved)
            && addition.verdict.is_none()
            && !thread.is_deleted()
            && entry.anchor.as_ref().is_none_or(|stamp| stamp.status == Status::Open)
        {
            plan.overruled.push(thread.label);
        }
        let has_verdict = addition.verdict.is_some() && thread.is_some();
        if addition.replies.is_empty() && addition.edits.is_empty() && !has_verdict {
            continue;
        }
        if taken.insert(id) {
            plan.additions.push(Addition { thread: thread.cloned(), ..addition })
        } else {
            plan.has_more = true
        }
    }
    Ok(plan)
}

/// `dropped` has the origins of what `gc` has removed.
fn addition<'m>(
    workspace: &Workspace,
    entry: &'m MirrorThread,
    id: &str,
    thread: Option<&Thread>,
    dropped: &HashSet<String>,
) -> Result<Addition<'m>> {
    // An agent may have copied another thread's anchor into one of its own.
    let stamp = entry.anchor.as_ref().filter(|stamp| stamp.id == id);

    let mut stored = thread.map(StoredComment::in_thread).unwrap_or_default();
    let mut uses: HashMap<&str, usize> = HashMap::default();
    for comment in &entry.comments {
        *uses.entry(&comment.id).or_default() += 1;
    }
    let (mut replies, mut edits) = (Vec::new(), Vec::new());
    for (position, comment) in entry.comments.iter().enumerate() {
        let as_written = stamp.and_then(|stamp| stamp.comments.get(&comment.id));
        // What we wrote is no news, even if `gc` has since removed it from the store.
        if as_written == Some(&comment.digest()) || comment.body.trim().is_empty() {
            continue;
        }
        let body = ops::check_message("comment", &comment.body)?;
        // An id that is missing, or is used again for other words, gives way to one of our own.
        let place = if comment.id.is_empty() { position.to_string() } else { String::new() };
        let other_id = format!("{}#{}", comment.id, digest(&[body.as_bytes(), place.as_bytes()]));
        let is_ours = as_written.is_some() && uses[comment.id.as_str()] == 1;
        let comment_id = match stored.get(&comment.id) {
            _ if stored.contains_key(&other_id) => continue,
            Some(earlier) if earlier.versions.contains(&body) => continue,
            Some(StoredComment { agents_own: Some(event), .. }) if is_ours => {
                edits.push((*event, body));
                continue;
            }
            // It has been deleted for good since this copy was made.
            None if is_ours || (thread.is_none() && dropped.contains(&origin(id, &comment.id))) => {
                continue;
            }
            None if !comment.id.is_empty() => comment.id.clone(),
            _ => other_id,
        };
        let author = agent_named(workspace, comment.author.as_ref());
        replies.push(NewReply { author, body: body.clone(), origin: origin(id, &comment_id) });
        stored.insert(comment_id, StoredComment { agents_own: None, versions: vec![body] });
    }
    // A verdict counts only from a copy that had seen the status that it would replace.
    let seen = stamp.map_or(&[][..], |stamp| &stamp.statuses);
    let is_current =
        thread.is_none_or(|thread| thread.status_heads() == seen && !thread.is_deleted());
    let verdict = match (thread.map_or(Status::Open, Thread::status), entry.status) {
        (Status::Open, Some(MirrorStatus::Resolved)) if is_current => Some(Status::Handled),
        (Status::Handled, Some(MirrorStatus::Resolved)) if is_current && entry.also.is_some() => {
            Some(Status::Handled)
        }
        (Status::Handled, Some(MirrorStatus::Open)) if is_current => Some(Status::Open),
        _ => None,
    };
    let author = replies.last().map_or(agent_named(workspace, None), |last| last.author.clone());
    Ok(Addition { entry, thread: None, replies, edits, verdict, author })
}

/// Whatever comes from the file is an agent's, whoever it claims to be from.
fn agent_named(workspace: &Workspace, claimed: Option<&MirrorAuthor>) -> Author {
    let agent = claimed.filter(|author| author.kind != Some(AuthorKind::Human));
    let name = agent.and_then(|agent| agent.name.as_deref()).filter(|name| !name.trim().is_empty());
    Author::agent(name.or(workspace.context().agent.as_deref()).unwrap_or("agent"))
}

fn new_thread(workspace: &Workspace, copy: &Mirror, addition: &Addition<'_>) -> NewThread {
    let entry = addition.entry;
    let mut new = opened_by(addition.replies[0].clone(), MIRROR_FILE.to_owned());
    let is_question = entry.intent == Some(MirrorIntent::Comment);
    new.intent = if is_question { Intent::Question } else { Intent::Change };
    let Some(name) = entry.file.as_ref().filter(|name| !name.is_empty()) else { return new };
    let path = path_from_root(workspace, name).ok().filter(|path| {
        !path.is_root() && ops::counted_text(workspace, path, &CountedIn::Worktree).is_ok()
    });
    let counted = if entry.side == Some(Side::Old) { CountedIn::Old } else { CountedIn::Worktree };
    // After a switch, lines that were counted on the other branch would be a guess on this one.
    let is_same_branch = copy.branch.is_none() || copy.branch == workspace.branch().name;
    let text = match &path {
        Some(path) if is_same_branch => ops::counted_text(workspace, path, &counted).ok().flatten(),
        _ => None,
    };
    let lines = entry.range.and_then(|range| {
        Some(range.start_line.checked_sub(1)?..range.end_line.unwrap_or(range.start_line))
    });
    match (&lines, text) {
        (None, _) if path.is_some() => new.path = path,
        (Some(lines), Some(text)) if !lines.is_empty() && lines.end <= text.len() => {
            (new.path, new.counted) = (path, counted);
            new.selection = Selection::lines(lines.start + 1, lines.end);
        }
        _ => drop(fall_back(&mut new, path, name, lines.as_ref())),
    }
    new
}

#[derive(Default)]
struct MergePlan<'m> {
    additions: Vec<Addition<'m>>,
    overruled: Vec<Label>,
    has_more: bool,
}

/// A comment in the store, deleted or not.
struct StoredComment {
    /// Its id, if an agent wrote it and may therefore edit it.
    agents_own: Option<Id>,
    /// Every text that it has had.
    versions: Vec<String>,
}

impl StoredComment {
    /// By their ids in the file.
    fn in_thread(thread: &Thread) -> HashMap<String, Self> {
        let mut edits: HashMap<Id, Vec<String>> = HashMap::default();
        let mut stored = HashMap::default();
        for event in thread.events().iter().rev() {
            let body = match &event.action {
                Action::Open(opening) => &opening.body,
                Action::Reply { body } => body,
                Action::Edit { comment, body } => {
                    edits.entry(*comment).or_default().push(body.clone());
                    continue;
                }
                _ => continue,
            };
            let mut versions = edits.remove(&event.id).unwrap_or_default();
            versions.push(body.clone());
            versions.extend(given_words(body).map(str::to_owned));
            let agents_own = event.author.is_agent().then_some(event.id);
            stored.insert(ids_in_file(event).1, Self { agents_own, versions });
        }
        stored
    }
}

/// What one exchange brought in, and whether it wrote the file.
#[derive(Debug, Default, serde::Serialize)]
pub struct Mirrored {
    pub opened: Vec<Label>,
    /// Once for each comment that was added or edited.
    pub replied: Vec<Label>,
    pub handled: Vec<Label>,
    pub reopened: Vec<Label>,
    /// Threads that the file marks resolved without having seen that they were reopened.
    pub overruled: Vec<Label>,
    pub also_refused: Vec<RefusedAlso>,
    /// How many threads the file has now.
    pub threads: usize,
    pub written: bool,
}
