//! The one doorway to gix and the git program.

mod apply;
mod commits;
mod config;
mod disk;
mod durable;
mod encoding;
mod environment;
mod filters;
mod history;
mod objects;
mod open;
mod program;
mod refs;
mod reftable;
mod renames;
mod repo;
mod rules;
mod scan;
mod trace;
mod trees;

pub use apply::{ApplyOptions, apply_patches};
pub use commits::{
    commit_tree, commits_between, has_unmerged_files, move_head, operation_under_way, read_commit,
    stage_difference, store_file,
};
pub use disk::{
    FileContent, checked_out_file, decoded_version, disk_bytes, disk_file, is_on_disk,
    respell_path, tree_file, version_content, version_in_memory,
};
pub use durable::soundness::{read_sound, save_again, set_corrupt_file_aside, unsound_below};
pub use durable::write::save_tree;
pub use filters::{as_checked_out, is_filtered, stored_entry, text_entry};
pub use history::{
    blame_line, commits_beyond, commits_deleting, contents_on_remotes, contents_since, find_commit,
    is_ancestor, merge_base, name_in_revision, parents_of, peel_to_commit, plain_commits, tree_of,
    trees_touching, try_commit,
};
pub use refs::Head;
pub use reftable::ReflogEntry;
pub use renames::{Rename, find_renames, renames_between};
pub use repo::{Kind, Repo};
pub use rules::{EarlierRules, attribute_flags, is_tracked, match_patterns, with_ignore_rules};
pub use scan::content::lfs_pointer;
pub use scan::untracked::UntrackedLimits;
pub use scan::worktree::{Scan, ScanOptions, scan_worktree, staged_tree};
pub use trees::{Delta, TreeEdit};
