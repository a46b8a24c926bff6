//! What a branch's own reflog says of its start and its names.

use crate::error::Result;
use crate::git::{self, ReflogEntry, Repo};

pub struct Creation {
    /// The entry that made it, unless that has expired or was never written.
    pub entry: Option<ReflogEntry>,
    /// Each name that it has had, oldest first, with the second in which it got that name.
    /// A copy has its original's names, as it has its reflog.
    names: Vec<(String, i64)>,
}

impl Creation {
    pub fn of(repo: &Repo, name: &str) -> Result<Self> {
        let mut log = repo.reflog(&format!("refs/heads/{name}"))?.peekable();
        let entry = log.next_if(is_creation);
        let mut since = entry.as_ref().map_or(i64::MIN, |entry| entry.second);
        let mut names = Vec::new();
        for later in log {
            if let Some(former) = former_name(&later) {
                names.push((former.to_owned(), std::mem::replace(&mut since, later.second)));
            }
        }
        names.push((name.to_owned(), since));
        Ok(Self { entry, names })
    }

    /// [`second`](Self::second), without reading the rest of the reflog.
    pub fn second_of(repo: &Repo, name: &str) -> Result<Option<i64>> {
        let first = repo.reflog(&format!("refs/heads/{name}"))?.next();
        Ok(first.filter(is_creation).map(|entry| entry.second))
    }

    pub fn second(&self) -> Option<i64> {
        self.entry.as_ref().map(|entry| entry.second)
    }

    /// The start point as it was typed, such as `HEAD` or `main`.
    pub fn source(&self) -> Option<&str> {
        self.entry.as_ref()?.message.strip_prefix("branch: Created from ")
    }

    pub fn is_from_head(&self) -> bool {
        let source = self.source().unwrap_or("HEAD");
        matches!(git::name_in_revision(source), "HEAD" | "") && !source.starts_with("@{-")
    }

    /// Oldest first.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.names.iter().map(|(name, _)| name.as_str())
    }

    /// Whether it went by this name in that second, or at any time if the second is not known.
    pub fn had_name(&self, name: &str, second: Option<i64>) -> bool {
        let ends = self.names.iter().skip(1).map(|(_, since)| *since).chain([i64::MAX]);
        self.names.iter().zip(ends).any(|((had, since), until)| {
            had == name && second.is_none_or(|second| (*since..=until).contains(&second))
        })
    }
}

/// The branch that last went by this name, if it has another now.
pub fn renamed_to(repo: &Repo, old: &str) -> Result<Option<String>> {
    let (rename, mut found) = (format!("Branch: renamed refs/heads/{old} to "), Vec::new());
    for name in repo.branches()?.into_keys().filter(|name| name != old) {
        let log = repo.reflog(&format!("refs/heads/{name}"))?;
        found.extend(
            log.filter(|it| it.message.starts_with(&rename)).last().map(|it| (it.second, name)),
        );
    }
    Ok(found.into_iter().max().map(|(_, name)| name))
}

fn is_creation(entry: &ReflogEntry) -> bool {
    ["branch: Created from ", "commit (initial)", "clone: "]
        .iter()
        .any(|start| entry.message.starts_with(start))
}

fn former_name(entry: &ReflogEntry) -> Option<&str> {
    let names = ["Branch: renamed refs/heads/", "Branch: copied refs/heads/"]
        .iter()
        .find_map(|start| entry.message.strip_prefix(start))?;
    Some(names.split_once(" to ")?.0)
}

/// The two ends of "checkout: moving from A to B".
pub fn checkout(entry: &ReflogEntry) -> Option<(&str, &str)> {
    entry.message.strip_prefix("checkout: moving from ")?.split_once(" to ")
}
