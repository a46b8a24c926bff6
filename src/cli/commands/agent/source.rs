//! The options that say what is reviewed.

use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};

use crate::error::{Code, Error, Result};
use crate::limits::{BATCH_BYTES, MIB};
use crate::model::round::Round;
use crate::review::Review;
use crate::review::rounds::Source;

#[derive(Args, Default)]
#[group(id = "source", multiple = false)]
pub(in crate::cli) struct SourceArgs {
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
pub(in crate::cli) struct RoundArg {
    /// Use the source of this round, or of the latest one
    #[arg(long, value_name = "N", num_args = 0..=1, value_parser = round_number)]
    round: Option<Option<u32>>,
}

fn round_number(word: &str) -> Result<u32, &'static str> {
    word.parse().map_err(|_| "a round is a number; put paths before --round")
}

impl RoundArg {
    /// None if the option was not given.
    pub fn round(&self, review: &Review) -> Result<Option<Round>> {
        self.round.map(|number| review.round(number)).transpose()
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
                Source::Patch { name: file.display().to_string(), content: read_patch(file)? }
            }
            _ => Source::Files(
                self.files.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone())).collect(),
            ),
        })
    }
}

/// As bytes, because a patch is in the encodings of its files.
fn read_patch(file: &Path) -> Result<Vec<u8>> {
    let failed = |cause| Error::io(format_args!("read {}", file.display()), &cause);
    let input: Box<dyn Read> = match file == Path::new("-") {
        true => Box::new(std::io::stdin()),
        false => Box::new(std::fs::File::open(file).map_err(failed)?),
    };
    let mut patch = Vec::new();
    input.take(BATCH_BYTES + 1).read_to_end(&mut patch).map_err(failed)?;
    if patch.len() as u64 > BATCH_BYTES {
        return Err(Error::new(
            Code::TooLarge,
            format!("the patch is larger than the limit of {} MiB", BATCH_BYTES / MIB),
            "commit it, and give the commit with --range",
        ));
    }
    Ok(patch)
}
