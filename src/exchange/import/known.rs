//! Recognises what was imported before, whatever has become of its lines or its thread.

use std::collections::BTreeSet;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::ImportItem;
use super::finding::Finding;
use crate::analysis::{self, Location};
use crate::error::Result;
use crate::exchange::digest::digest;
use crate::model::{Id, RepoPath, Thread};
use crate::ops::NewReply;
use crate::store::{Changes, Dropped};
use crate::workspace::Workspace;

pub enum Identity {
    Finding(FindingKey),
    /// GitHub's id of the comment that began it.
    Conversation(u64),
}

/// Findings have no ids, so they are known by what they say and the text that they are on.
#[derive(Debug, Clone, Copy)]
pub struct FindingKey {
    /// The tool, the rule and the message without its numbers, which are often lines.
    kind: Id,
    /// The path and the text of the lines, without blank space.
    text: Id,
    /// The path, the stated lines and the exact message.
    position: Id,
}

pub enum ImportDecision {
    New,
    Known,
    /// It has a thread, which lacks these replies.
    Continues(Box<Thread>, Vec<NewReply>),
}

pub struct ImportedBefore {
    /// The branch's threads, deleted ones too.
    threads: Vec<Thread>,
    /// The origins in those that `gc` has removed.
    dropped: Vec<String>,
    /// Digests of whole reports, whose line numbers mean nothing once the files have changed.
    reports: BTreeSet<String>,
}

impl FindingKey {
    pub fn of(finding: &Finding, path: &[u8], text: &[u8]) -> Self {
        let id = |parts: &[&[u8]]| digest(parts).parse().expect("a digest is sixteen hex digits");
        let words = finding.message.trim().replace(|c: char| c.is_ascii_digit(), "");
        let (tool, rule) = (finding.tool.to_lowercase(), finding.rule.as_deref().unwrap_or(""));
        let text: Vec<u8> =
            text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        let line = finding.span.and_then(|span| span.stated_lines()).map_or(0, |lines| lines.start);
        Self {
            kind: id(&[tool.as_bytes(), rule.as_bytes(), words.as_bytes()]),
            text: id(&[path, &text]),
            position: id(&[path, line.to_string().as_bytes(), finding.message.as_bytes()]),
        }
    }

    pub fn to_origin(self) -> String {
        format!("finding:{}:{}:{}", self.kind, self.text, self.position)
    }

    fn from_origin(origin: &str) -> Option<Self> {
        let mut parts = origin.strip_prefix("finding:")?.split(':').map(|part| part.parse().ok());
        Some(Self { kind: parts.next()??, text: parts.next()??, position: parts.next()?? })
    }
}

pub fn github_origin(conversation: u64, comment: u64) -> String {
    format!("github:{conversation}:{comment}")
}

/// The conversation's id and the comment's.
fn github_ids(origin: &str) -> Option<(u64, u64)> {
    let (conversation, comment) = origin.strip_prefix("github:")?.split_once(':')?;
    Some((conversation.parse().ok()?, comment.parse().ok()?))
}

fn reports_path(workspace: &Workspace) -> RepoPath {
    RepoPath::new(format!("branches/{}/imports.json", workspace.branch().id))
}

fn origins(thread: &Thread) -> impl Iterator<Item = &str> {
    thread.events().iter().filter_map(|event| event.origin.as_deref())
}

impl ImportedBefore {
    pub fn read(workspace: &Workspace) -> Result<Self> {
        let (store, repo, branch) = (workspace.store(), &workspace.repo, workspace.branch());
        let was_here = |dropped: &Dropped| {
            dropped.branch == branch.id
                || branch
                    .inherits
                    .iter()
                    .any(|from| from.branch == dropped.branch && dropped.label < from.until)
        };
        Ok(Self {
            threads: store.threads(repo, |thread| branch.has(thread))?.threads,
            dropped: store
                .dropped(repo)?
                .into_iter()
                .filter(was_here)
                .flat_map(|one| one.origins)
                .collect(),
            reports: store.json(repo, &reports_path(workspace))?.unwrap_or_default(),
        })
    }

    pub fn remember(&self, workspace: &Workspace, changes: &mut Changes, report: &str) {
        let mut reports = self.reports.clone();
        if reports.insert(report.to_owned()) {
            changes.put_json(reports_path(workspace), &reports);
        }
    }

    pub fn decide(
        &self,
        workspace: &Workspace,
        items: &[ImportItem],
        report: Option<&str>,
    ) -> Result<Vec<ImportDecision>> {
        let by_id: HashMap<Id, &Thread> =
            self.threads.iter().map(|thread| (thread.id(), thread)).collect();
        let source = |item: &ImportItem| by_id.get(&item.exported_from?).copied();
        let Some(report) = report else { return Ok(self.conversation_fates(items, source)) };
        let is_repeat = self.reports.contains(report);
        let mut is_known: Vec<bool> =
            items.iter().map(|item| is_repeat || source(item).is_some()).collect();
        if !is_repeat {
            self.match_findings(workspace, items, &mut is_known)?;
        }
        Ok(is_known
            .into_iter()
            .map(|known| if known { ImportDecision::Known } else { ImportDecision::New })
            .collect())
    }

    fn conversation_fates<'k>(
        &'k self,
        items: &[ImportItem],
        source: impl Fn(&ImportItem) -> Option<&'k Thread>,
    ) -> Vec<ImportDecision> {
        let mut homes: HashMap<u64, &Thread> = HashMap::default();
        let mut comments: HashSet<u64> =
            self.dropped.iter().filter_map(|origin| Some(github_ids(origin)?.1)).collect();
        for thread in &self.threads {
            for (conversation, comment) in origins(thread).filter_map(github_ids) {
                homes.insert(conversation, thread);
                comments.insert(comment);
            }
        }
        let is_new =
            |origin: &str| github_ids(origin).is_some_and(|ids| !comments.contains(&ids.1));
        let fate = |item: &ImportItem| {
            let Identity::Conversation(conversation) = item.identity else {
                return ImportDecision::New;
            };
            let opening = item.new.author.clone().zip(item.new.origin.clone());
            let opening = opening.filter(|(_, origin)| is_new(origin));
            let Some(thread) = source(item).or(homes.get(&conversation).copied()) else {
                // A known comment without a thread was deleted for good.
                return if opening.is_some() { ImportDecision::New } else { ImportDecision::Known };
            };
            let as_reply =
                |(author, origin)| NewReply { author, origin, body: item.new.body.clone() };
            let opening = opening.filter(|_| source(item).is_none()).map(as_reply);
            let replies = item.replies.iter().filter(|reply| is_new(&reply.origin)).cloned();
            ImportDecision::Continues(
                Box::new(thread.clone()),
                opening.into_iter().chain(replies).collect(),
            )
        };
        items.iter().map(fate).collect()
    }

    /// Pairs findings with earlier ones, one to one, from the surest evidence to the weakest.
    fn match_findings(
        &self,
        workspace: &Workspace,
        items: &[ImportItem],
        is_known: &mut [bool],
    ) -> Result<()> {
        let fingerprint = |thread| origins(thread).next().and_then(FindingKey::from_origin);
        let (threads, prints): (Vec<&Thread>, Vec<FindingKey>) =
            self.threads.iter().filter_map(|thread| Some((thread, fingerprint(thread)?))).unzip();
        let locations = analysis::locate(workspace, &threads)?;
        let nowhere = Location::default();
        let mut earlier: Vec<(FindingKey, &Location)> =
            prints.into_iter().zip(&locations).collect();
        earlier.extend(
            self.dropped
                .iter()
                .filter_map(|origin| Some((FindingKey::from_origin(origin)?, &nowhere))),
        );
        let print = |item: &ImportItem| match item.identity {
            Identity::Finding(print) => Some(print),
            Identity::Conversation(_) => None,
        };
        let mut pairing = Pairing { items, is_known, earlier };
        // Its thread is on the very lines now, in a renamed file too.
        pairing.pair(
            |print, now| Some((print.kind, now.path.clone(), now.lines.as_ref()?.start + 1)),
            |item| Some((print(item)?.kind, item.new.path.clone(), item.new.selection.lines?.0)),
        );
        pairing.pair(
            |print, _| Some((print.kind, print.text)),
            |item| print(item).map(|print| (print.kind, print.text)),
        );
        // Its thread's text has moved, and the report still has the old number.
        pairing.pair(
            |print, now| now.lines.as_ref().map(|_| (print.kind, print.position)),
            |item| print(item).map(|print| (print.kind, print.position)),
        );
        // Its lines or its file have gone since the report was made.
        pairing.pair(
            |print, _| Some((print.kind, print.position)),
            |item| {
                print(item)
                    .filter(|_| item.lines.is_none())
                    .map(|print| (print.kind, print.position))
            },
        );
        Ok(())
    }
}

struct Pairing<'a> {
    items: &'a [ImportItem],
    is_known: &'a mut [bool],
    /// Those that no item has been paired with yet.
    earlier: Vec<(FindingKey, &'a Location)>,
}

impl Pairing<'_> {
    fn pair<K: Eq + Hash>(
        &mut self,
        earlier_key: impl Fn(FindingKey, &Location) -> Option<K>,
        item_key: impl Fn(&ImportItem) -> Option<K>,
    ) {
        let mut waiting: HashMap<K, Vec<usize>> = HashMap::default();
        for (position, item) in self.items.iter().enumerate().rev() {
            if let Some(key) = item_key(item).filter(|_| !self.is_known[position]) {
                waiting.entry(key).or_default().push(position);
            }
        }
        self.earlier.retain(|&(print, location)| {
            let partner = earlier_key(print, location).and_then(|key| waiting.get_mut(&key)?.pop());
            partner.map(|position| self.is_known[position] = true).is_none()
        });
    }
}
