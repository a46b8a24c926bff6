//! Work that is done once for all the threads that share something.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::model::Thread;
use crate::workspace::{BranchState, Workspace};

/// Does `work` on the threads that share a key, and returns the results in the threads' order.
pub fn in_groups<K: Ord, T>(
    threads: &[&Thread],
    key: impl Fn(&Thread) -> Result<K>,
    mut work: impl FnMut(K, &[&Thread]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let mut groups: BTreeMap<K, (Vec<usize>, Vec<&Thread>)> = BTreeMap::new();
    for (position, thread) in threads.iter().enumerate() {
        let (positions, members) = groups.entry(key(thread)?).or_default();
        positions.push(position);
        members.push(thread);
    }
    let mut results = Vec::with_capacity(threads.len());
    for (key, (positions, members)) in groups {
        results.extend(positions.into_iter().zip(work(key, &members)?));
    }
    results.sort_by_key(|(position, _)| *position);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// Does `work` on the threads of each branch, or round's source, on which some are looked at.
pub fn by_branch<T>(
    workspace: &Workspace,
    threads: &[&Thread],
    work: impl Fn(&BranchState, &[&Thread]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    let scope = |thread: &Thread| workspace.scope_of(thread);
    in_groups(threads, scope, |scope, group| work(&workspace.state_in(scope)?, group))
}
