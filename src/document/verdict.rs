//! What a submit or a revert is about to do, and what it has done, in words.

use super::gate::unread_hunks_text;
use super::remark::{Remark, Tone};
use super::work::stated_text;
use crate::model::{RepoPath, Verdict};
use crate::ops::{Rewritten, SubmitOutcome, SubmitPreview, Submitted};
use crate::text::patch::FileDiff;
use crate::text::plural::{count, some_labels, some_of};

/// The verdict first, and then whatever might change the person's mind. `drafts` is how many
/// comments have been begun and not saved.
pub fn submit_remarks(preview: &SubmitPreview, drafts: usize) -> Vec<Remark> {
    let Submitted { round, verdict, open, handled, waiting, reported, unclaimed } =
        &preview.submitted;
    let subject =
        if round.old.is_none() { "the whole change".to_owned() } else { round.source.to_string() };
    let mut remarks = Vec::new();
    let mut say = |text: String, tone| remarks.push(Remark::new(text, tone));
    if *verdict == Verdict::Approved {
        say(format!("This approves {subject}."), Tone::Plain);
    } else if open.is_empty() {
        say(format!("This does not approve {subject} yet."), Tone::Plain);
    } else {
        say(format!("This requests changes in {}.", some_labels(open)), Tone::Plain);
    }
    if !handled.is_empty() {
        say(format!("You have yet to resolve {}.", some_labels(handled)), Tone::Alarm);
    }
    if !unclaimed.is_empty() {
        let hunks = count(unclaimed.iter().map(|file| file.hunks).sum(), "unclaimed hunk");
        let files = some_of(unclaimed.iter().map(|it| it.file.path.to_string()));
        say(format!("You have yet to read {hunks}, in {files}."), Tone::Alarm);
    }
    if let Some((reviewed, all)) = preview.reviewed
        && reviewed < all
    {
        say(
            format!("Not marked as read: {} of {}.", all - reviewed, count(all, "file")),
            Tone::Alarm,
        );
    }
    if drafts > 0 {
        say(format!("It goes without your {}.", count(drafts, "unsaved draft")), Tone::Alarm);
    }
    if let Some(stated) = stated_text(reported, RepoPath::to_string) {
        say(stated, Tone::Stated);
    }
    if waiting.is_empty() {
        say("No agent is waiting.".to_owned(), Tone::Plain);
    } else {
        say(format!("It goes to {}.", waiting.join(" and ")), Tone::Plain);
    }
    remarks
}

pub fn submit_outcome_text(outcome: &SubmitOutcome) -> String {
    let submitted = match outcome {
        SubmitOutcome::Given(submitted) => submitted,
        SubmitOutcome::Unclaimed(files) => {
            return format!("Not approved: {}", unread_hunks_text(files));
        }
    };
    let handled = count(submitted.handled.len(), "thread");
    let verdict = match (submitted.verdict, submitted.open.len()) {
        (Verdict::Approved, _) => "Approved.".to_owned(),
        (_, 0) => format!("Not approved until you resolve {handled}."),
        (_, open) => format!("Changes requested in {}.", count(open, "thread")),
    };
    match &submitted.waiting[..] {
        [] => format!("{verdict} No agent is waiting."),
        names => format!("{verdict} It went to {}.", names.join(" and ")),
    }
}

/// What a rewrite of the working tree does to each file: "a.py: +1 -2".
pub fn rewrite_remarks(rewritten: &Rewritten) -> Vec<Remark> {
    let remark = |diff: &FileDiff| {
        let (path, (added, removed)) = (diff.path(), diff.line_counts());
        match (&diff.old, &diff.new) {
            (_, None) => Remark::new(format!("{path} is deleted"), Tone::Alarm),
            (None, _) => Remark::new(format!("{path} comes back"), Tone::Plain),
            _ => Remark::new(format!("{path}: +{added} -{removed}"), Tone::Plain),
        }
    };
    rewritten.files.iter().map(remark).collect()
}
