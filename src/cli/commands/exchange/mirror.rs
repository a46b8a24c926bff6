use clap::Args;
use serde::Serialize;

use crate::cli::Invocation;
use crate::cli::output::Output;
use crate::cli::render::{count, some_labels};
use crate::error::{Code, Result};
use crate::exchange::mirror::{MIRROR_FILE, Mirrored};
use crate::review::views::VERSION;

/// Keep .review/comments.json in step, for agents that only edit files
#[derive(Args)]
#[command(after_help = "Examples:
  git crit mirror            # take in the agent's replies, and write the file
  git crit mirror --watch    # keep doing so")]
pub(in crate::cli) struct Arguments {
    /// Keep running, and answer each change of the file or the review
    #[arg(short, long)]
    watch: bool,
}

pub(super) fn run(arguments: Arguments, invocation: &mut Invocation) -> Result<()> {
    let mut review = invocation.open()?;
    if !arguments.watch {
        report(&mut invocation.out, &review.mirror()?);
        return Ok(());
    }
    let mut watch = review.watch_mirror()?;
    invocation.out.note(format!("Watching {MIRROR_FILE}; stop with Ctrl-C."));
    let (mut complaint, mut is_first) = (None, true);
    while !invocation.out.is_closed() {
        let outcome = invocation.open().and_then(|mut review| review.mirror());
        let out = &mut invocation.out;
        match outcome {
            Ok(mirrored) => {
                if complaint.take().is_some() || mirrored.written || is_first {
                    report(out, &mirrored);
                }
            }
            Err(error) if is_first && error.code != Code::BadInput => return Err(error),
            Err(error) if complaint.as_ref() == Some(&error.message) => {}
            Err(error) => out.warn(complaint.insert(error.message)),
        }
        is_first = false;
        out.flush();
        watch.wait();
    }
    Ok(())
}

fn report(out: &mut Output, mirrored: &Mirrored) {
    #[derive(Serialize)]
    struct Answer<'a> {
        version: u32,
        file: &'a str,
        #[serde(flatten)]
        mirrored: &'a Mirrored,
    }
    if out.is_json {
        out.json(&Answer { version: VERSION, file: MIRROR_FILE, mirrored });
    } else {
        for (labels, what) in [
            (&mirrored.opened, "New threads"),
            (&mirrored.replied, "Replies"),
            (&mirrored.handled, "Handled"),
            (&mirrored.reopened, "Reopened"),
        ] {
            if !labels.is_empty() {
                out.line(format_args!("{what}: {}", some_labels(labels)));
            }
        }
        let (file, threads) = (out.path(&MIRROR_FILE.into()), count(mirrored.threads, "thread"));
        out.note(match mirrored.written {
            true => format!("Wrote {threads} to {file}."),
            false => format!("{file} is up to date, with {threads}."),
        });
    }
    if !mirrored.overruled.is_empty() {
        out.warn(format!(
            "{} stayed open: marked resolved in a copy of the file from before the reopening",
            some_labels(&mirrored.overruled)
        ));
    }
}
