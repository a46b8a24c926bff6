//! What is true of threads, marks and changes now. These functions read, and never write.

mod approval;
mod change;
mod changed_again;
mod claims;
mod commits;
mod compare;
mod documents;
mod fixes;
mod generated;
mod groups;
mod inheritance;
mod locate;
mod marks;
mod merge;
mod moves;
mod published;
mod read_hunks;
mod rebase;
mod region;
mod rejected;
mod renames;
mod rewritten;
mod sides;
mod traces;
mod uncommitted;
mod unread;
mod work;

pub use approval::standing::{
    BranchApproval, approval_of, approvals_on, remote_tips_of, stored_approval,
};
pub use approval::unreviewed::{Reviewed, overtaken_files};
pub use change::{
    Excerpt, ThreadChange, between_snapshots, change_of, compare_fix, everything_changed,
    is_changed_now,
};
pub use changed_again::has_changed_again;
pub use claims::{Claim, ClaimedDiff, Claims, claims_on, claims_since_review, unexplained};
pub use commits::origin::{FileSpan, Origin, last_to_touch, origin_of_thread, origins_of_threads};
pub use commits::reading::CommitReading;
pub use commits::series::{
    commit_named, commits_of_change, first_parents, merged_in, sides_of_commit,
};
pub use compare::{
    ChangeKind, ChangedFile, Comparison, check_paths, compare_trees, diff_of, diff_versions,
    file_diff, file_diffs, is_left_out, shared_diff, stored_diff, whole_change,
};
pub use documents::{document_at, reviewed_version};
pub use fixes::{locate_threads, may_have_regressed, tree_has_fix};
pub use generated::are_generated;
pub use groups::by_branch;
pub use inheritance::threads_left_behind;
pub use locate::{LocatedThread, Location, locate, locate_in_text, locate_in_tree, replacement};
pub use marks::{ReviewState, files_to_review, rebased_marks};
pub use merge::{Upstream, rebase_tree};
pub use moves::moves_among;
pub use published::{Published, ignored_among, published};
pub use read_hunks::{FileHunks, Reading, marked_hunks};
pub use region::{compare_with_before, version_in};
pub use rejected::{
    file_with_rejected, has_rejected, rejected_texts, standing_rejection, without_rejected,
};
pub use renames::{map_threads, paths_now};
pub use rewritten::autosquash::{destinations, named_by};
pub use rewritten::follow::{FoundCommit, anchor_commit, anchor_now};
pub use sides::{Sides, compare_sides, new_tree, place_on, sides_of_thread, unchanged_on};
pub use traces::{Overlap, Tracer};
pub use uncommitted::{earlier_work, may_be_uncommitted, uncommitted_fixes};
pub use unread::{
    SinceReview, came_in_since_review, is_marked, review_point_tree, since_review, unread_change,
};
pub use work::{Evidence, Owner, diff_of_work, find_work, works_of};
