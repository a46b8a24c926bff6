//! The options that pick threads, shared by `list` and the commands that work in bulk.

use std::ffi::OsString;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::{DeserializeOwned, IntoDeserializer};

use crate::analysis;
use crate::error::{Code, Result};
use crate::model::{AuthorKind, Intent, Label, RepoPath, Status, Thread};
use crate::ops::{self, Filter};
use crate::workspace::{Workspace, typed_path};

/// Parses a value by the name that it has in JSON.
pub fn one_of<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| {
        T::deserialize(name.into_deserializer()).map_err(|cause: serde::de::value::Error| cause)
    })
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct FilterArgs {
    /// Only threads with this status; several may be given
    #[arg(long, value_delimiter = ',', value_parser = one_of::<Status>(&["open", "handled", "resolved"]))]
    status: Vec<Status>,
    /// Only threads with this intent; several may be given
    #[arg(long, value_delimiter = ',', value_parser = one_of::<Intent>(&["change", "question", "note"]))]
    intent: Vec<Intent>,
    /// Only threads started by a person, or by an agent
    #[arg(long, value_name = "KIND", value_parser = one_of::<AuthorKind>(&["human", "agent"]))]
    author: Option<AuthorKind>,
    /// Only threads with this text in a comment, the summary or the commented lines
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    grep: Option<String>,
    /// Only threads whose text is no longer there
    #[arg(long)]
    outdated: bool,
    /// Threads of every branch, deleted ones too
    #[arg(long, conflicts_with = "branch")]
    all_branches: bool,
}

impl FilterArgs {
    pub fn filter(&self, paths: Vec<RepoPath>, all: bool) -> Filter {
        Filter {
            statuses: self.status.clone(),
            all,
            deleted: false,
            intents: self.intent.clone(),
            author: self.author,
            outdated: self.outdated,
            grep: self.grep.clone(),
            paths,
            all_branches: self.all_branches,
        }
    }

    fn narrows(&self) -> bool {
        !self.status.is_empty()
            || !self.intent.is_empty()
            || self.author.is_some()
            || self.grep.is_some()
            || self.outdated
    }

    /// The threads that a bulk command acts on, unless they were named. `verb` is the command.
    pub fn pick(
        &self,
        workspace: &Workspace,
        words: &ThreadsAndPaths,
        all: bool,
        verb: &str,
    ) -> Result<Option<Vec<Thread>>> {
        let is_bulk = all || self.narrows() || !words.paths.is_empty();
        if is_bulk != words.threads.is_empty() {
            let lack = format!("nothing says which threads to {verb}");
            let message = if is_bulk { "threads were both named and filtered" } else { &lack };
            let others = "or pick them with paths, --status or --all";
            let hint = format!("name them, as in `git crit {verb} R1 R2`, {others}");
            return Err(Code::Usage.error(message, hint));
        } else if !is_bulk {
            return Ok(None);
        }
        let filter = self.filter(words.paths.clone(), all);
        let listed = ops::list(workspace, &filter)?.threads;
        if listed.is_empty() {
            analysis::check_paths(workspace, &words.paths, &[])?;
        }
        let threads = listed.into_iter().map(|located| located.thread);
        Ok(Some(threads.filter(|thread| filter.takes_status(thread.status())).collect()))
    }
}

/// Arguments that may each be a thread or a path.
#[derive(Default)]
pub struct ThreadsAndPaths {
    pub threads: Vec<String>,
    pub paths: Vec<RepoPath>,
}

impl ThreadsAndPaths {
    /// A word that has a thread's form is one, unless it is no label and a file has that name.
    /// `./R1` names a file.
    pub fn sort(workspace: &Workspace, words: &[OsString]) -> Result<Self> {
        let mut sorted = Self::default();
        for word in words {
            let is_file = std::path::Path::new(word).symlink_metadata().is_ok();
            let names_thread = |word: &&str| {
                word.parse::<Label>().is_ok()
                    || (!is_file
                        && ops::may_name_thread(word.split('.').next().unwrap_or_default())
                        && word.split('.').skip(1).all(|number| number.parse::<usize>().is_ok()))
            };
            match word.to_str().filter(names_thread) {
                Some(name) => sorted.threads.push(name.to_owned()),
                None => sorted.paths.push(typed_path(workspace, word)?),
            }
        }
        Ok(sorted)
    }
}

#[derive(Args)]
pub struct ThreadNames {
    /// Labels or id prefixes
    #[arg(value_name = "THREAD", required = true)]
    threads: Vec<String>,
}

impl ThreadNames {
    /// The threads must exist.
    pub fn labels(&self, workspace: &Workspace) -> Result<Vec<Label>> {
        Ok(ops::threads_named(workspace, &self.threads)?.iter().map(|it| it.label).collect())
    }
}
