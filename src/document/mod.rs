//! What every front end shows, as data that knows nothing of widths, terminals or protocols.

mod commit_view;
mod commits;
mod conversation;
mod diff_cache;
mod dossier;
mod emphasis;
mod files;
mod fixup;
mod gate;
mod hunks;
mod inbox;
mod json;
mod news;
mod next_steps;
mod place;
mod rejection;
mod remark;
mod request;
mod review;
mod rows;
mod state;
mod turn;
mod verdict;
mod warnings;
mod work;

pub use commit_view::StepChoice;
pub use commits::{step_progress, step_size, step_subject, step_view};
pub use conversation::{Message, MessageKind, conversation, conversation_markdown, speaker};
pub use diff_cache::DiffCache;
pub use dossier::{Dossier, Exhibit, ExhibitFile};
pub use emphasis::{Emphasis, Invisible, emphasis};
pub use files::{DocumentFile, files_with_threads, gap_heading};
pub use fixup::{fixup_view, rebase_command};
pub use gate::{GateStep, overtaken_text, reason_views, step_for_blocker, unread_hunks_text};
pub use hunks::{hunk_with, hunks_to_mark, marked_hunks};
pub use inbox::{inbox_item_view, inbox_reasons};
pub use json::brief::{
    BriefChange, BriefComment, BriefFile, BriefRound, BriefThread, UNTRUSTED, brief_line,
};
pub use json::budget::{cut, fill, start_of, wire_size};
pub use json::envelope::{Envelope, VERSION};
pub use json::files::{
    DiffView, StatusView, claimed_view, diff_view, left_out_views, replaced_views, status_view,
};
pub use json::rounds::{RoundView, round_view, update_view};
pub use json::threads::{CommitView, ThreadView, log_view, report_view, thread_view};
pub use news::{AgentNews, news};
pub use next_steps::{NextStep, step_after_submit, step_after_wait, steps_after_status};
pub use place::{Caveat, Place, advice_on_commit, line_span, path_text};
pub use rejection::{regression_cause, rejected_text};
pub use remark::{Remark, Tone, claim_text, hidden_whitespace_text};
pub use request::{DocumentRequest, FileFilter, SourceChoice, View};
pub use review::Document;
pub use rows::{
    PlacedThread, Row, RowOptions, ShownHunks, lines_around, moved_line, rows, with_moves,
};
pub use state::{ThreadState, alarm_text, headline, state_label, traits_of};
pub use turn::{Summons, Turn};
pub use verdict::{rewrite_remarks, submit_outcome_text, submit_remarks};
pub use warnings::{Warning, left_out_label, left_out_text, warning_texts, warnings};
pub use work::{
    WorkSection, goes_beyond_region, outcome_text, stated_text, unexplained_places, work_sections,
    work_text,
};
