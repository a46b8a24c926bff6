use clap::Args;
use serde::Serialize;

use crate::cli::invocation::Invocation;
use crate::cli::output::Output;
use crate::error::{Code, Result};
use crate::exchange::{self, MIRROR_FILE, MirrorWatch, Mirrored};
use crate::text::plural::{count, some_labels};

/// Keep .review/comments.json in step, for agents that only edit files
#[derive(Args)]
#[command(after_help = "Examples:
  git crit mirror            # take in the agent's replies, and write the file
  git crit mirror --watch    # keep doing so")]
pub struct MirrorArgs {
    /// Keep running, and answer each change of the file or the review
    #[arg(short, long)]
    watch: bool,
}

pub fn run(arguments: MirrorArgs, invocation: &mut Invocation) -> Result<()> {
    let mut workspace = invocation.open()?;
    if !arguments.watch {
        report(&mut invocation.out, &exchange::mirror(&mut workspace)?);
        return Ok(());
    }
    let watch = MirrorWatch::start(&workspace)?;
    invocation.out.note(format!("Watching {MIRROR_FILE}; stop with Ctrl-C."));
    let (mut complaint, mut is_first) = (None, true);
    while !invocation.out.is_closed() {
        let outcome = invocation.open().and_then(|mut workspace| exchange::mirror(&mut workspace));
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
        watch.wait()?;
    }
    Ok(())
}

fn report(out: &mut Output, mirrored: &Mirrored) {
    #[derive(Serialize)]
    struct Answer<'a> {
        file: &'a str,
        #[serde(flatten)]
        mirrored: &'a Mirrored,
    }
    if out.is_json {
        out.versioned(Answer { file: MIRROR_FILE, mirrored });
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
        out.note(if mirrored.written {
            format!("Wrote {threads} to {file}.")
        } else {
            format!("{file} is up to date, with {threads}.")
        });
    }
    for refused in &mirrored.also_refused {
        out.warn(format!("{} was handled without its `also`: {}", refused.label, refused.reason));
    }
    if !mirrored.overruled.is_empty() {
        let why = "marked resolved in a copy of the file from before the reopening";
        out.warn(format!("{} stayed open: {why}", some_labels(&mirrored.overruled)));
    }
}
