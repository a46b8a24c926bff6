//! The opened repository: its settings, branches, base and files, the transaction, and the watcher.

mod base;
mod branch_state;
mod branches;
mod context;
mod files;
mod open;
mod opened;
mod paths;
mod rounds;
mod settings;
mod tracking;
mod transaction;
mod watch;

pub use base::{Base, BaseSource, default_branch_names};
pub use branch_state::BranchState;
pub use branches::commits::{commits_made_here, commits_made_on};
pub use context::Context;
pub use open::{in_worktree, open_again, open_with, worktrees_with_threads};
pub use opened::Workspace;
pub use paths::{path_from_root, typed_path, typed_paths};
pub use rounds::{find_round, read_rounds, rounds_in};
pub use settings::{GatePolicy, Settings};
pub use tracking::{branch_named, find_branches, own_commits};
pub use transaction::{Transaction, transact};
pub use watch::{Watched, Watcher};
