//! The options that say what is reviewed.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::error::ContextKind;
use clap::{Args, ValueHint};

use super::input::read_bytes;
use crate::error::Result;
use crate::limits::BATCH_BYTES;
use crate::model::Round;
use crate::ops::Source;
use crate::workspace::{Workspace, find_round};

#[derive(Args, Default)]
#[group(id = "source", multiple = false)]
pub struct SourceArgs {
    /// Only what is staged
    #[arg(long, alias = "cached")]
    staged: bool,
    /// Only what is not staged
    #[arg(long)]
    unstaged: bool,
    /// Commits: A..B, A...B, or one commit
    #[arg(long, value_name = "RANGE")]
    range: Option<String>,
    /// A patch, applied or not; with -, from standard input
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    patch: Option<PathBuf>,
    /// Two versions of a file; repeat it for more pairs
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], value_hint = ValueHint::FilePath)]
    files: Vec<PathBuf>,
}

#[derive(Args, Default)]
pub struct RoundArg {
    /// Use the source of this round, or of the latest one
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = LATEST, value_parser = round_number)]
    round: Option<RoundNumber>,
}

/// None for the latest.
type RoundNumber = Option<u32>;

const LATEST: &str = "latest";

fn round_number(word: &str) -> Result<RoundNumber, &'static str> {
    if word == LATEST {
        Ok(None)
    } else {
        word.parse().map(Some).map_err(|_| "a round is a number")
    }
}

/// If `--round` was refused the word after it, the same arguments with that word left to stand alone.
pub fn with_latest_round(arguments: &[OsString], refusal: &clap::Error) -> Option<Vec<OsString>> {
    let refused = refusal.get(ContextKind::InvalidValue)?.to_string();
    let is_it = |[option, word]: &[OsString; 2]| option == "--round" && *word == *refused;
    let mut arguments = arguments.to_vec();
    let at = arguments.array_windows().position(is_it)?;
    arguments[at].push(format!("={LATEST}"));
    Some(arguments)
}

impl RoundArg {
    /// None if the option was not given.
    pub fn round(&self, workspace: &Workspace) -> Result<Option<Round>> {
        self.round.map(|number| find_round(workspace, number)).transpose()
    }
}

impl SourceArgs {
    pub fn is_given(&self) -> bool {
        self.staged
            || self.unstaged
            || self.range.is_some()
            || self.patch.is_some()
            || !self.files.is_empty()
    }

    /// It reads a patch, so call it once.
    pub fn source(&self) -> Result<Source> {
        Ok(match (&self.range, &self.patch) {
            _ if !self.is_given() => Source::Change,
            _ if self.staged => Source::Staged,
            _ if self.unstaged => Source::Unstaged,
            (Some(range), _) => Source::Range(range.clone()),
            (_, Some(file)) => {
                // As bytes, because a patch is in the encodings of its files.
                let content = read_bytes(file, BATCH_BYTES, BATCH_BYTES)?;
                Source::Patch { name: file.display().to_string(), content }
            }
            _ => Source::Files(
                self.files.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
            ),
        })
    }
}
