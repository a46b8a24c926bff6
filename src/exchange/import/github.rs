//! Review comments from GitHub's REST API.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Deserializer, de};

use super::hunk::Quote;
use super::item::{ImportItem, github_origin};
use crate::error::Result;
use crate::exchange::export::github::exported_from;
use crate::exchange::placement::{Placement, fall_back, opened_by};
use crate::model::{Author, RepoPath, Side};
use crate::ops::{self, CountedIn, NewReply, Selection};
use crate::text::lines::lossy;
use crate::text::markdown::{self, fenced};
use crate::text::search::LineIndex;
use crate::workspace::{Workspace, path_from_root};

#[derive(Deserialize)]
pub struct GithubComment {
    id: u64,
    /// It may be null, but not missing: then this is some other JSON.
    #[serde(deserialize_with = "Option::deserialize")]
    body: Option<String>,
    user: Option<User>,
    in_reply_to_id: Option<u64>,
    path: Option<String>,
    subject_type: Option<String>,
    diff_hunk: Option<String>,
    side: Option<DiffSide>,
    start_side: Option<DiffSide>,
    line: Option<usize>,
    start_line: Option<usize>,
    original_line: Option<usize>,
    original_start_line: Option<usize>,
}

#[derive(Deserialize)]
struct User {
    login: String,
    #[serde(rename = "type")]
    kind: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum DiffSide {
    Left,
    Right,
}

/// A comment, a page of them, or the list of pages that `gh api --slurp` prints.
pub struct Page(Vec<GithubComment>);

impl<'de> Deserialize<'de> for Page {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> de::Visitor<'de> for Page {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a review comment, or an array of them")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self(comments)) = items.next_element()? {
            self.0.extend(comments);
        }
        Ok(self)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<Self, A::Error> {
        Ok(Self(vec![GithubComment::deserialize(de::value::MapAccessDeserializer::new(fields))?]))
    }
}

/// The comments, each once, and how many more have no text, as an approval may not.
pub fn comments(pages: Vec<Page>) -> (Vec<GithubComment>, usize) {
    let mut ids = HashSet::default();
    let all = pages.into_iter().flat_map(|page| page.0).filter(|comment| ids.insert(comment.id));
    let (blank, comments): (Vec<_>, _) = all.partition(|comment| comment.text().trim().is_empty());
    (comments, blank.len())
}

/// One item for each conversation, oldest first.
pub fn place(workspace: &Workspace, mut comments: Vec<GithubComment>) -> Result<Vec<ImportItem>> {
    // Ids grow with time, so a reply comes after what it answers.
    comments.sort_by_key(|comment| comment.id);
    let mut roots: HashMap<u64, u64> = HashMap::default();
    let mut conversations: BTreeMap<u64, Vec<&GithubComment>> = BTreeMap::new();
    for comment in &comments {
        let parent = comment.in_reply_to_id.unwrap_or(comment.id);
        let root = roots.get(&parent).copied().unwrap_or(parent);
        roots.insert(comment.id, root);
        conversations.entry(root).or_default().push(comment);
    }
    let mut by_path: BTreeMap<Option<&str>, Vec<(u64, Vec<&GithubComment>)>> = BTreeMap::new();
    for (root, mut comments) in conversations {
        comments.sort_by_key(|comment| comment.id != root);
        by_path.entry(comments[0].path.as_deref()).or_default().push((root, comments));
    }
    let mut items = Vec::new();
    for (name, conversations) in by_path {
        let path = name.and_then(|name| path_from_root(workspace, name).ok());
        let read = |counted| ops::counted_text(workspace, path.as_ref()?, counted).ok();
        let (now, base) = (read(&CountedIn::Worktree), read(&CountedIn::Old));
        let file = Versions {
            path: path.as_ref().filter(|path| now.is_some() && !path.is_root()),
            now: now.iter().flatten().next().map(|text| LineIndex::new(text)),
            base: base.iter().flatten().next().map(|text| LineIndex::new(text)),
        };
        for (root, comments) in conversations {
            let replies = comments[1..].iter().map(|reply| reply.to_reply(root));
            let replies = replies.collect::<Result<_>>()?;
            items.push((root, ImportItem { replies, ..comments[0].to_item(root, &file)? }));
        }
    }
    items.sort_by_key(|(root, _)| *root);
    Ok(items.into_iter().map(|(_, item)| item).collect())
}

/// A commented file, if it is here.
struct Versions<'f> {
    path: Option<&'f RepoPath>,
    now: Option<LineIndex<'f>>,
    base: Option<LineIndex<'f>>,
}

impl GithubComment {
    fn text(&self) -> &str {
        self.body.as_deref().unwrap_or_default()
    }

    fn to_reply(&self, root: u64) -> Result<NewReply> {
        let author = match &self.user {
            Some(user) if user.kind.as_deref() == Some("Bot") => Author::agent(&user.login),
            Some(user) => Author::human(&user.login),
            // GitHub's own name for a deleted account.
            None => Author::human("ghost"),
        };
        let body = ops::check_message("comment", self.text())
            .map_err(|error| error.at(format_args!("comment {}", self.id)))?;
        Ok(NewReply { author, body, origin: github_origin(root, self.id) })
    }

    /// The lines that it was written on, from 0.
    fn stated_lines(&self) -> Option<Range<usize>> {
        let (first, last) = match self.original_line {
            Some(last) => (self.original_start_line, last),
            None => (self.start_line, self.line?),
        };
        // A range that starts on the other side has no length on this one.
        let first = first.filter(|&first| first <= last && !self.spans_both_sides());
        Some(first.unwrap_or(last).checked_sub(1)?..last)
    }

    fn spans_both_sides(&self) -> bool {
        self.start_side.zip(self.side).is_some_and(|(start, end)| start != end)
    }

    fn quote(&self) -> Option<Quote> {
        let side = self.side.map(|side| if side == DiffSide::Left { Side::Old } else { Side::New });
        let selected = self.stated_lines().map_or(1, |lines| lines.len());
        Quote::read(self.diff_hunk.as_ref()?, side, selected)
    }

    fn to_item(&self, root: u64, file: &Versions<'_>) -> Result<ImportItem> {
        let mut new = opened_by(self.to_reply(root)?, format!("comment {}", self.id));
        new.path = file.path.cloned();
        let is_on_lines = self.subject_type.as_deref() != Some("file");
        let quote = if is_on_lines { self.quote() } else { None };
        let is_old = quote.as_ref().is_some_and(|quote| quote.side == Side::Old);
        let version = if is_old { &file.base } else { &file.now };
        let lines = match (&quote, version, file.path) {
            (Some(quote), Some(version), Some(_)) => quote.find(version, file.base.as_ref()),
            _ => None,
        };
        let mut placement = Placement::AsAsked;
        if let Some(lines) = &lines {
            new.selection = Selection::lines(lines.start + 1, lines.end);
            new.counted = if is_old { CountedIn::Old } else { CountedIn::Worktree };
            // Without its numbers, nothing says how many lines a suggestion replaces.
            let is_exact = !is_old && !self.spans_both_sides() && self.stated_lines().is_some();
            if is_exact
                && let Some((words, suggestion)) = markdown::take_block(&new.body, "suggestion")
            {
                let is_blank = words.trim().is_empty();
                new.body = if is_blank { "A suggested change.".to_owned() } else { words };
                new.suggestion = Some(suggestion);
            }
        } else if let Some(name) = &self.path
            && (is_on_lines || file.path.is_none())
        {
            let stated = if is_on_lines { self.stated_lines() } else { None };
            placement = fall_back(&mut new, file.path.cloned(), name, stated.as_ref());
            if let Some(quote) = quote {
                let quoted = fenced("", &lossy(quote.selected_text()));
                new.body += &format!(" The text was:\n{quoted}");
            }
        }
        let exported_from = exported_from(self.text());
        Ok(ImportItem { new, placement, lines, key: None, exported_from, replies: Vec::new() })
    }
}
