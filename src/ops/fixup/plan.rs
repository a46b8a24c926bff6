//! Works out the commits that `fixup` would make, and refuses any that would not be clean.

use std::collections::BTreeSet;

use super::hunks::{UncommittedFile, uncommitted_files};
use super::replay::{Fixup, Rebase, check_autosquash};
use crate::analysis::{self, FileSpan, Origin};
use crate::error::{Code, Result};
use crate::git::{self, TreeEdit};
use crate::model::{BaseMove, Commit, Label, LeftOut, Oid, RepoPath, Thread};
use crate::ops::gate::verdict::{HeldFiles, Remedy};
use crate::ops::message::check_message;
use crate::ops::rewrite::files::refusal;
use crate::ops::rewrite::plan::RewritePlan;
use crate::text::plural::{some_labels, some_of};
use crate::workspace::{BranchState, Workspace};

#[derive(Default)]
pub struct FixupOptions {
    /// Every commit is a plain one.
    pub is_plain: bool,
    /// Of each plain commit.
    pub message: Option<String>,
}

#[derive(Default)]
pub struct FixupPlan {
    pub fixups: Vec<Fixup>,
    /// Named threads that have nothing to commit.
    pub nothing_to_commit: Vec<Label>,
    /// None if there is nothing to squash.
    pub rebase: Option<Rebase>,
    /// No report can claim these, so they are committed only for a thread that is on them.
    pub left_out: Vec<LeftOut>,
}

/// With no labels, for every resolved thread and rejection that the gate would hold a push for.
pub fn plan_fixups(
    workspace: &Workspace,
    labels: &[Label],
    options: &FixupOptions,
) -> Result<FixupPlan> {
    let message = options.message.as_deref().map(|it| check_message("message", it)).transpose()?;
    let state = workspace.current()?;
    check_is_at_rest(&state)?;
    let head = git::tree_of(state.repo, state.head)?;
    let resolved = resolved_threads(&state, labels)?;
    let threads = with_uncommitted_work(&state, &resolved, head)?;
    let chosen: BTreeSet<Label> = threads.iter().map(|thread| thread.label).collect();
    let mut plan = FixupPlan { left_out: state.scan()?.left_out.clone(), ..FixupPlan::default() };
    plan.nothing_to_commit.extend(labels.iter().filter(|label| !chosen.contains(label)));
    if threads.is_empty() {
        return Ok(plan);
    }
    let requests = state.requests()?;
    let others = Vec::from_iter(requests.iter().filter(|other| !chosen.contains(&other.label)));
    let files = uncommitted_files(&state, head, &threads, &others)?;
    let groups = groups_of(&files, &threads, &others)?;

    let mut commits = analysis::commits_of_change(&state)?;
    let (existing, mut done, mut tree) = (commits.len(), BTreeSet::new(), head);
    for group in groups {
        done.extend(&group);
        let mut entries = Vec::new();
        for file in &files {
            entries.extend(file.entries_with(&state, &done)?);
        }
        let next = state.repo.edit_tree(head, &TreeEdit::from_iter(entries))?;
        let paths: Vec<RepoPath> =
            state.repo.diff_trees(tree, next)?.into_iter().map(|delta| delta.path).collect();
        let members = threads.iter().copied().filter(|thread| group.contains(&thread.label));
        let mut target = None;
        if !options.is_plain {
            target = target_of(&state, &commits[..existing], &files, &Vec::from_iter(members))?;
        }
        let commit =
            next_commit(&commits, next, target, message.clone().unwrap_or(plain_message(&paths)));
        commits.push(commit.clone());
        let target = target.map(|at| commits[at].id);
        plan.fixups.push(Fixup { threads: Vec::from_iter(group), target, files: paths, commit });
        tree = next;
    }
    check_nothing_is_left(&state, &threads, &plan, tree)?;
    plan.left_out.retain(|item| plan.fixups.iter().all(|it| !it.files.contains(&item.path)));
    let staged = staged_after(&state, tree)?;
    plan.rebase = check_autosquash(&state, &commits[..existing], &plan.fixups, staged)?;
    Ok(plan)
}

/// Whether `fixup` of this thread alone would commit what a push is held for.
pub fn fixup_would_commit(workspace: &Workspace, held: &HeldFiles, label: Label) -> bool {
    let plan = || plan_fixups(workspace, &[label], &FixupOptions::default());
    matches!(held.remedy, Remedy::Commit { .. }) && plan().is_ok_and(|plan| !plan.fixups.is_empty())
}

fn check_is_at_rest(state: &BranchState) -> Result<()> {
    state.require_worktree()?;
    if state.worktree != Some(0) {
        let message = format!("{} is checked out in another worktree", state.branch.title());
        return Err(Code::NoWorktree.error(message, "run this there"));
    } else if let Some(command) = git::operation_under_way(state.repo)? {
        let message = format!("`git {command}` is under way");
        return Err(refusal(message, "finish or abort it first, as `git status` explains"));
    } else if git::has_unmerged_files(state.repo)? {
        return Err(refusal(
            "the index has conflicts".into(),
            "resolve those that `git status` lists",
        ));
    } else if state.head.is_none() {
        return Err(refusal(
            "the branch has no commit yet".into(),
            "make its first with `git commit`",
        ));
    }
    Ok(())
}

fn resolved_threads(state: &BranchState, labels: &[Label]) -> Result<Vec<Thread>> {
    // Taking a hunk out was the person's own edit, and needs no accepting.
    let is_rejection = |thread: &Thread| analysis::standing_rejection(thread).is_some();
    if labels.is_empty() {
        return state
            .workspace
            .threads(|it| is_rejection(it) || analysis::may_be_uncommitted(state, it));
    }
    let threads = RewritePlan::new(state.workspace, labels)?.threads;
    if let Some(Thread { label, .. }) =
        threads.iter().find(|it| it.is_unresolved() && !is_rejection(it))
    {
        let step = format!("check it with `git crit show {label}`, and resolve it first");
        return Err(refusal(format!("{label} is not resolved"), step));
    }
    Ok(threads)
}

/// Those that the gate would hold a push for, and those with work in a file that no commit has yet.
fn with_uncommitted_work<'t>(
    state: &BranchState,
    resolved: &'t [Thread],
    head: Oid,
) -> Result<Vec<&'t Thread>> {
    let fixed = Vec::from_iter(
        resolved.iter().filter(|it| it.rejection().is_none() && it.is_resolved_with_a_fix()),
    );
    let (now, mut threads) = (state.scan()?.tree, Vec::new());
    for (thread, lacking) in fixed.iter().zip(analysis::uncommitted_fixes(state, &fixed, head)?) {
        let paths = || thread.stored_work().iter().map(|work| &work.path);
        let mut entries =
            state.repo.files_at(head, paths())?.into_iter().zip(state.repo.files_at(now, paths())?);
        if !lacking.is_empty()
            || entries.any(|(committed, now)| committed.is_none() && now.is_some())
        {
            threads.push(*thread);
        }
    }
    for thread in resolved {
        let is_in =
            |tree| analysis::file_with_rejected(state, thread, None, tree).map(|it| it.is_some());
        if is_in(Some(head))? && !is_in(None)? {
            threads.push(thread);
        }
    }
    Ok(threads)
}

/// Threads that share a hunk go into one commit.
fn groups_of(
    files: &[UncommittedFile],
    threads: &[&Thread],
    others: &[&Thread],
) -> Result<Vec<BTreeSet<Label>>> {
    let mut groups = Vec::from_iter(threads.iter().map(|thread| BTreeSet::from([thread.label])));
    for (file, part) in files.iter().flat_map(|file| file.parts.iter().map(move |it| (file, it))) {
        let (sharing, rest): (Vec<_>, Vec<_>) =
            groups.into_iter().partition(|group| !group.is_disjoint(&part.threads));
        groups = rest;
        let group: BTreeSet<Label> = sharing.into_iter().flatten().collect();
        let Some(label) = part.threads.intersection(&group).next() else { continue };
        let line = part.hunk.as_ref().map(|hunk| format!(":{}", hunk.new.start + 1));
        let place = format!("{}{}", file.change.path, line.unwrap_or_default());
        if let Some(other) = others.iter().find(|other| part.threads.contains(&other.label)) {
            let command = format!("`git crit fixup {label} {}`", other.label);
            let first = if other.is_unresolved() { "once both are resolved, " } else { "" };
            let message = format!("{label} shares a hunk at {place} with {}", other.label);
            return Err(refusal(message, format!("{first}commit them together with {command}")));
        } else if !part.is_all_theirs {
            let message =
                format!("the work of {label} is mixed with other uncommitted edits at {place}");
            return Err(refusal(message, by_hand(threads.len())));
        }
        groups.push(group);
    }
    groups.sort();
    Ok(groups)
}

fn by_hand(threads: usize) -> String {
    let rest = if threads > 1 { ", or name only the other threads" } else { "" };
    format!("commit it by hand, as with `git add -p` and `git commit`{rest}")
}

/// The last commit to touch any line that the work edits, since an earlier one could not take it.
/// For work on lines that none has touched, the commit that the comment was on.
fn target_of(
    state: &BranchState,
    commits: &[Commit],
    files: &[UncommittedFile],
    threads: &[&Thread],
) -> Result<Option<usize>> {
    let mut target = None;
    for file in files.iter().filter(|file| file.change.old.is_some()) {
        for part in &file.parts {
            if threads.iter().any(|thread| part.threads.contains(&thread.label)) {
                let lines = part.hunk.as_ref().map(|hunk| hunk.old.clone());
                let span = FileSpan { path: file.change.old_path().clone(), lines };
                target = target.max(analysis::last_to_touch(state.workspace, commits, span)?);
            }
        }
    }
    if target.is_some() {
        return Ok(target);
    }
    let line = analysis::first_parents(commits);
    for located in
        analysis::locate_threads(state.workspace, threads.iter().copied().cloned().collect())?
    {
        if let Origin::Commit(id) = analysis::origin_of_thread(state, commits, &located)?
            && line.iter().any(|commit| commit.id == id && !commit.is_merge())
        {
            target = target.max(commits.iter().position(|commit| commit.id == id));
        }
    }
    Ok(target.map(|at| analysis::destinations(commits)[at]))
}

/// A fixup names its target by its subject, which outlasts a rebase, unless git would take that
/// for another commit's.
fn next_commit(
    earlier: &[Commit],
    tree: Oid,
    target: Option<usize>,
    plain_message: String,
) -> Commit {
    let (author, authorship, parents) = Default::default();
    let mut commit =
        Commit { id: Oid::UNKNOWN, tree, parents, author, authorship, message: plain_message };
    if let Some(at) = target {
        let subject = earlier[at].subject();
        commit.message = format!("fixup! {subject}");
        let is_ambiguous = earlier.iter().filter(|other| other.subject() == subject).count() > 1;
        if is_ambiguous
            || subject.is_empty()
            || analysis::named_by(&commit.message) != Some(&subject)
        {
            commit.message = format!("fixup! {}", earlier[at].id);
        }
    }
    commit
}

/// It quotes no comment or summary, since those are private and a commit is pushed.
fn plain_message(paths: &[RepoPath]) -> String {
    format!("Address the review of {}", some_of(paths.iter().map(RepoPath::to_string)))
}

fn check_nothing_is_left(
    state: &BranchState,
    threads: &[&Thread],
    plan: &FixupPlan,
    tree: Oid,
) -> Result<()> {
    let left = analysis::uncommitted_fixes(state, threads, tree)?;
    let mut labels = Vec::from_iter(
        threads.iter().zip(left).filter(|(_, it)| !it.is_empty()).map(|(it, _)| it.label),
    );
    labels.extend(plan.fixups.iter().filter(|it| it.files.is_empty()).flat_map(|it| &it.threads));
    labels.sort();
    labels.dedup();
    if labels.is_empty() {
        return Ok(());
    }
    let why = "it was edited after the report, or the report named no files";
    let message =
        format!("the work of {} cannot be told from other changes: {why}", some_labels(&labels));
    Err(refusal(message, by_hand(threads.len())))
}

/// The index once this tree is committed: what else was staged is still staged, and no more.
pub fn staged_after(state: &BranchState, committed: Oid) -> Result<Oid> {
    let (repo, scan) = (state.repo, state.scan()?);
    let by = BaseMove { from: git::tree_of(repo, state.head)?, to: committed };
    let merged = analysis::rebase_tree(repo, scan.staged, by)?;
    for path in &merged.conflicts {
        // A file that is staged whole has the work already.
        if repo.file_at(scan.staged, path)? != repo.file_at(scan.tree, path)? {
            let message = format!("what is staged of {path} conflicts with the work to commit");
            return Err(refusal(message, "stage the file as it is now, or unstage it"));
        }
    }
    Ok(merged.tree)
}
