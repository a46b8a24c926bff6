//! What changes a review or answers for it, each written once. Front ends only call these.

mod blame;
mod comment;
mod commits;
mod drafts;
mod editor;
mod evidence;
mod fixup;
mod gate;
mod hunk_marks;
mod hunks;
mod list;
mod log;
mod marks;
mod message;
mod open;
mod post;
mod reply;
mod report;
mod resolve;
mod rewrite;
mod rounds;
mod select;
mod status;
mod upkeep;

pub use blame::blame;
pub use comment::create::{NewReply, check_target, comment, prepare_threads};
pub use comment::documents::document_meant;
pub use comment::input::{CommentInput, CommentReader};
pub use comment::new_thread::{CountedIn, NewThread, counted_on};
pub use comment::on_commit::{counted_in_commit, on_commit};
pub use comment::place::counted_text;
pub use comment::selection::Selection;
pub use comment::target::{typed_document, typed_target};
pub use commits::{CommitStep, StepStatus, commits, mark_in_step, steps};
pub use drafts::{
    DisplayedLines, Draft, DraftTarget, SavedDraft, drafts_folder, drafts_left_behind,
};
pub use editor::{
    follow_into, handle_applied, in_working_tree, place_on_disk, threads_by_file, unpin,
};
pub use evidence::{
    AfterSnapshots, snapshots_for_sending_back, statements_from_root, take_after_snapshots,
    typed_statement,
};
pub use fixup::commit::fixup;
pub use fixup::plan::{FixupOptions, fixup_would_commit, plan_fixups};
pub use fixup::replay::{Fixup, Rebase};
pub use gate::check::{gate_branch, gate_pushes};
pub use gate::push::Push;
pub use gate::verdict::{Blocker, GateReason, GateVerdict, HeldFiles, Remedy};
pub use hunk_marks::{mark_hunks, unmark_lines};
pub use hunks::{FileLines, PathsAndLines, hunks_at, typed_lines};
pub use list::{Filter, Listing, list};
pub use log::{LogLine, log};
pub use marks::{Marked, mark, mark_all, mark_as_shown, mark_own_writes, unmark};
pub use message::check_message;
pub use open::open;
pub use post::post;
pub use reply::{delete, edit, editable_text, last_own_comment, reply, restore};
pub use report::{
    ThreadReport, brief_reports, everything_as_diffs, region_reports, reports, work_patches,
};
pub use resolve::{Handling, StatusUpdates, accept, handle, reopen, resolve};
pub use rewrite::apply::{apply, suggested_edits};
pub use rewrite::plan::Rewritten;
pub use rewrite::reject::{is_still_committed, reject, undo_reject};
pub use rewrite::revert::revert;
pub use rewrite::undo::undo_revert;
pub use rounds::approve::{UnclaimedFile, unclaimed_files};
pub use rounds::arguments::range_and_paths;
pub use rounds::cursor::{Cursor, Peek, ThreadUpdate, current_cursor, peek};
pub use rounds::document::{document_in_file, document_with_text};
pub use rounds::inbox::{InboxItem, inbox, open_item, waiting_elsewhere};
pub use rounds::preview::{PreviewOutcome, SubmitPreview, preview_submit, submit_as_previewed};
pub use rounds::request::{NewRequest, Requested, request};
pub use rounds::source::{ABSENT_FILE, Source, base_of_source, sides_of_source, source_name};
pub use rounds::submit::{SubmitOutcome, Submitted, submit};
pub use rounds::wait::{Feedback, Wait, wait};
pub use rounds::waiters::waiting_for;
pub use select::{
    CommentRef, comment_named, comments_named, label_of, labels_of, locate_named, may_name_thread,
    stored_threads, threads_labelled, threads_named,
};
pub use status::{
    FileStatus, HunkCounts, StatusReport, ThreadSummary, reviewed_count, status, thread_summary,
};
pub use upkeep::gc::{Collected, DEFAULT_AGE_DAYS, GcOptions, gc};
pub use upkeep::purge::purge;
pub use upkeep::repair::{Repaired, repair, start_over};
pub use upkeep::snapshot_count::snapshots_slowing_fetch;
pub use upkeep::verify::{Damage, DamageKind, verify};
