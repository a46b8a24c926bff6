//! The opened repository: its settings, branches, base and files, the transaction, and the watcher.

mod base;
mod branch_state;
mod branches;
mod context;
mod files;
mod open;
mod opened;
mod paths;
mod remotes;
mod rounds;
mod settings;
mod team;
mod tracking;
mod transaction;
mod watch;

pub use base::{Base, BaseSource};
pub use branch_state::BranchState;
pub use branches::commits::{commits_made_here, commits_made_on};
pub use branches::cut::is_run_by_jj;
pub use context::Context;
pub use open::{in_worktree, open_again, open_with, worktrees_with_threads};
pub use opened::Workspace;
pub use paths::{path_from_root, typed_path, typed_paths};
pub use remotes::{Tip, default_branch_names, published_part, remote_copies, tip_of};
pub use rounds::{find_round, read_rounds, rounds_in};
pub use settings::{GatePolicy, Settings};
pub use team::TEAM_FILE;
pub use tracking::{branch_named, find_branches, last_commit, own_commits};
pub use transaction::{Transaction, transact};
pub use watch::{Watched, Watcher};
