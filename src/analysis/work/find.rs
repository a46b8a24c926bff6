//! Works out threads' work: for a new report, or for those that have none stored.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use super::cover::WorkIndex;
use super::edits::{Edits, Interval};
use super::rules::{Judge, Share};
use crate::analysis::compare::is_left_out;
use crate::analysis::region::{after_version, compare_with_before, version_now};
use crate::analysis::renames::map_threads;
use crate::analysis::rewritten::message::is_reworded_in_attempt;
use crate::error::{Code, Result};
use crate::model::{Capture, FileWork, LeftOut, Outcome, RepoPath, Stated, Thread, Work};
use crate::progress::Step;
use crate::workspace::BranchState;

/// Each pair of snapshots costs a comparison of the whole change. With more pairs than this among
/// threads that have no stored work, those get only their region and block until they are handled.
const MOST_COMPARISONS: usize = 32;

/// What some threads' work is found in.
pub struct Evidence<'e> {
    /// For each thread the snapshot, which is the same for all, with its own file and that file's path.
    pub ends: Ends,
    /// What that snapshot leaves out.
    pub left_out: &'e [LeftOut],
    pub also: &'e [Stated],
    /// The branch's threads, as far as they can have work.
    pub requests: &'e [Thread],
    /// Only each thread's own file is looked at, and no chain is followed.
    pub is_brief: bool,
}

/// Refuses a statement under which nothing has changed.
pub fn find_work(
    state: &BranchState,
    threads: &[&Thread],
    evidence: &Evidence,
) -> Result<Vec<Work>> {
    let named: foldhash::HashSet<_> = threads.iter().map(|thread| thread.label).collect();
    let others = evidence.requests.iter().filter(|other| !named.contains(&other.label));
    let mut reported = WorkIndex::default();
    for other in others.clone() {
        for file in other.stored_work() {
            reported.add(other.label, file);
        }
    }
    let unresolved = others.filter(|other| other.is_unresolved());
    let requests: Vec<&Thread> =
        unresolved.chain(threads.iter().copied().filter(|it| it.can_have_work())).collect();
    let share_out = |intervals: Vec<(usize, Interval)>, earlier: &[Vec<&FileWork>]| {
        let mut groups: BTreeMap<_, Vec<(usize, Interval)>> = BTreeMap::new();
        for (position, interval) in intervals {
            let Capture { snapshot, base, .. } = interval.from.0;
            groups.entry((snapshot, base, interval.head)).or_default().push((position, interval));
        }
        let step = Step::begin("Matching hunks with threads", groups.len());
        let judge = |(_, group): (_, Vec<(usize, Interval)>)| -> Result<Vec<(usize, Share)>> {
            step.advance();
            let intervals: Vec<Interval> = group.iter().map(|(_, interval)| *interval).collect();
            let edits = Edits::between(state, &intervals, evidence.left_out, evidence.is_brief)?;
            let judge = Judge::new(
                state,
                &edits,
                if evidence.is_brief { &[] } else { &requests },
                &reported,
            )?;
            group
                .iter()
                .map(|(at, interval)| {
                    Ok((*at, judge.share_of(interval, &earlier[*at], evidence.also)?))
                })
                .collect()
        };
        let shares = groups.into_par_iter().map(judge).collect::<Result<Vec<_>>>()?;
        Ok(shares.into_iter().flatten().collect::<HashMap<usize, Share>>())
    };
    let (mut whole, mut attempts) = (Vec::new(), Vec::new());
    for (position, (&thread, (end, path))) in threads.iter().zip(&evidence.ends).enumerate() {
        let from = (&thread.opening().before, thread.opening().path.as_ref());
        let interval = Interval {
            thread,
            from,
            head: thread.opened_on(),
            is_attempt: false,
            to: (end, path.as_ref()),
        };
        whole.push((position, interval));
        if let Some((event, start)) = thread.sent_back() {
            let from = (&start.capture, start.moved_to.as_ref().or(from.1));
            attempts.push((
                position,
                Interval { from, head: event.head, is_attempt: true, ..interval },
            ));
        }
    }
    let mut earlier: Vec<Vec<&FileWork>> =
        threads.iter().map(|thread| thread.last_reported_work().iter().collect()).collect();
    let attempts: HashMap<usize, Share> = share_out(attempts, &earlier)?;
    for (position, attempt) in &attempts {
        earlier[*position].extend(&attempt.files);
    }
    let mut whole = share_out(whole, &earlier)?;

    let is_matched =
        |at: usize| whole.values().chain(attempts.values()).any(|share| share.matched[at]);
    // With its before snapshot dropped, a thread's fix in another file cannot be seen.
    let lacks_snapshot = |thread: &Thread| {
        let before = &thread.opening().before;
        before.snapshot.is_some() && matches!(state.workspace.snapshot_of(before), Ok(None))
    };
    let mut has_unseen = false;
    for (_, stated) in evidence.also.iter().enumerate().filter(|(at, _)| !is_matched(*at)) {
        let is_unseen = is_left_out(evidence.left_out, &stated.path)
            || evidence.left_out.iter().any(|item| item.path.is_under(&stated.path));
        let is_ignored = state.scan()?.ignored.iter().any(|(path, _)| stated.path.is_under(path));
        if !is_unseen && !is_ignored && !threads.iter().any(|thread| lacks_snapshot(thread)) {
            let at = stated
                .lines
                .as_ref()
                .map_or(String::new(), |lines| format!(" at line {}", lines.start + 1));
            let message =
                format!("{} has not changed{at} since the comment was written", stated.path);
            let hint = "name only what you edited, as `git crit diff-since-review` shows it; nothing was recorded";
            return Err(Code::BadPath.error(message, hint));
        }
        has_unseen = true;
    }
    let work = |(position, thread): (usize, &&Thread)| {
        let (whole, attempt) =
            (whole.remove(&position).expect("each has a share"), attempts.get(&position));
        let mut outcome = attempt.unwrap_or(&whole).outcome;
        if outcome.is_alarm() && (has_unseen || (attempt.is_none() && lacks_snapshot(thread))) {
            outcome = Outcome::Unknown;
        }
        if thread.is_on_message() && is_reworded_in_attempt(state, thread)? {
            outcome = Outcome::Changed;
        }
        if thread.has_lost_its_before() {
            return Ok(Work::none(Outcome::Unknown));
        } else if !thread.can_have_work() {
            return Ok(Work::none(outcome));
        }
        Ok(Work { outcome, files: whole.files, attempt: attempt.map(|it| it.files.clone()) })
    };
    threads.iter().enumerate().map(work).collect()
}

/// Each thread's work as it was reported. Without a report, it is what has been done until now.
pub fn works_of(state: &BranchState, threads: &[&Thread]) -> Result<Vec<Work>> {
    let stored = |thread: &&Thread| match thread.after() {
        Some(after) if after.work.is_some() => after.work.clone(),
        Some(after) if !after.changed || thread.is_declined() => {
            Some(Work::none(Outcome::of_region(after.changed)))
        }
        Some(_) => None,
        None if thread.can_have_work() => None,
        None => Some(Work::none(Outcome::Unknown)),
    };
    let mut works: Vec<Option<Work>> = threads.iter().map(stored).collect();
    let lacking: Vec<usize> = (0..threads.len()).filter(|at| works[*at].is_none()).collect();
    // Most open threads have no edit near them, and telling that takes only their own file.
    let ends = map_threads(
        state,
        &Vec::from_iter(lacking.iter().map(|at| threads[*at])),
        |thread, path| {
            let after = after_version(state, thread)?;
            let Some(path) = path else { return Ok(Some(None)) };
            let end = after.map_or_else(|| version_now(state, path), Ok)?;
            let path = end.path.clone();
            let may_have_work = thread.sent_back().is_some()
                || compare_with_before(state, thread, end)?.has_edit_nearby();
            Ok(may_have_work.then_some(Some(path)))
        },
    )?;
    let mut by_snapshot: BTreeMap<_, Vec<(usize, Option<RepoPath>)>> = BTreeMap::new();
    for (position, path) in lacking.into_iter().zip(ends).filter_map(|(at, end)| Some((at, end?))) {
        let end =
            threads[position].after().map(|after| (after.capture.snapshot, after.capture.base));
        by_snapshot.entry(end).or_default().push((position, path));
    }
    let pairs = by_snapshot.iter().flat_map(|(end, group)| {
        group.iter().map(move |(at, _)| (end, threads[*at].opening().before.snapshot))
    });
    let is_brief = foldhash::HashSet::from_iter(pairs).len() > MOST_COMPARISONS;
    if !by_snapshot.is_empty() {
        let requests = if is_brief { Default::default() } else { state.requests()? };
        for group in by_snapshot.into_values() {
            let members: Vec<&Thread> = group.iter().map(|(at, _)| threads[*at]).collect();
            let (ends, left_out) = ends_of(state, &members, group.iter().map(|(_, path)| path))?;
            let evidence =
                Evidence { ends, left_out: &left_out, also: &[], requests: &requests, is_brief };
            for ((position, _), work) in group.iter().zip(find_work(state, &members, &evidence)?) {
                works[*position] = Some(work);
            }
        }
    }
    Ok(works.into_iter().map(|work| work.unwrap_or(Work::none(Outcome::Unchanged))).collect())
}

type Ends = Vec<(Capture, Option<RepoPath>)>;

/// The after snapshot that these threads share, or if they have none, the files as they are now.
fn ends_of<'p>(
    state: &BranchState,
    threads: &[&Thread],
    paths: impl Iterator<Item = &'p Option<RepoPath>>,
) -> Result<(Ends, Vec<LeftOut>)> {
    let workspace = state.workspace;
    if let Some(first) = threads[0].after() {
        let snapshot = workspace.snapshot_of(&first.capture)?;
        let captures = threads
            .iter()
            .filter_map(|thread| Some(Capture { snapshot, ..thread.after()?.capture }));
        return Ok((
            captures.zip(paths.cloned()).collect(),
            workspace.left_out_of(&first.capture)?,
        ));
    }
    let (scan, base, mut versions, mut ends) =
        (state.scan()?, state.base_point()?, HashMap::default(), Vec::new());
    for path in paths {
        if let Some(path) = path
            && !versions.contains_key(path)
        {
            versions.insert(path, workspace.version_of(state.file_now(path)?.as_ref())?);
        }
        let file = path.as_ref().and_then(|path| versions[path]);
        ends.push((
            Capture { snapshot: Some(scan.snapshot), base, file, ..Capture::default() },
            path.clone(),
        ));
    }
    Ok((ends, scan.left_out.clone()))
}
