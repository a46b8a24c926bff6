//! Bringing upstream's edits into what was reviewed: one file, and a whole tree.

use git_crit::analysis::{Upstream, rebase_tree};
use git_crit::git::{Kind, Repo, TreeEdit};
use git_crit::model::{BaseMove, Entry, Oid, RepoPath};
use git_crit::text::Text;
use git_crit::text::merge::merge;

use super::text;
use crate::sandbox::Sandbox;

/// Paths, and the words that are each file's lines.
type Files<'f> = &'f [(&'f str, &'f str)];

const LONG: &str = "one two three four five six seven eight nine ten";
const OURS: &str = "ONE two three four five six seven eight nine ten";
const THEIRS: &str = "one two three four five six seven eight nine TEN";
const BOTH: &str = "ONE two three four five six seven eight nine TEN";

fn tree(repo: &Repo, files: Files) -> Oid {
    let mut edit = TreeEdit::default();
    for (path, words) in files {
        let blob = repo.in_memory(Kind::Blob, text(words).bytes()).unwrap();
        edit.set(&RepoPath::from(*path), Some(Entry::file(blob)));
    }
    repo.edit_tree(repo.empty_tree(), &edit).unwrap()
}

#[track_caller]
fn check(base: Files, ours: Files, upstream: Files, merged: Files, conflicts: &[&str]) {
    let sandbox = Sandbox::new();
    let repo = Repo::open(&sandbox.dir).unwrap();
    let by = BaseMove { from: tree(&repo, base), to: tree(&repo, upstream) };
    let rebased = rebase_tree(&repo, tree(&repo, ours), by).unwrap();
    assert_eq!(repo.files_in(rebased.tree).unwrap(), repo.files_in(tree(&repo, merged)).unwrap());
    assert_eq!(Vec::from_iter(rebased.conflicts.iter().map(RepoPath::to_string)), conflicts);
    assert_eq!(rebased.upstream == Upstream::Conflict, !conflicts.is_empty());
}

#[test]
fn edits_to_different_lines_of_a_file_are_both_kept() {
    let merged = merge(&text(LONG), &text(OURS), &text(THEIRS)).unwrap();
    assert_eq!((merged.text, merged.conflicts), (text(BOTH), Vec::new()));
}

#[test]
fn a_conflict_keeps_our_lines_and_says_where_it_is() {
    let merged = merge(&text("a b c d e f"), &text("a X c d e f"), &text("a Y c d e Z")).unwrap();
    assert_eq!(merged.text, text("a X c d e Z"));
    assert_eq!(
        Vec::from_iter(merged.conflicts.iter().map(|hunk| (hunk.old.start, hunk.old.end))),
        [(1, 2)]
    );
}

#[test]
fn a_binary_file_is_not_merged() {
    assert!(merge(&text("a"), &Text::new("a\0"), &text("b")).is_none());
}

#[test]
fn upstreams_new_edited_and_deleted_files_arrive() {
    check(
        &[("edited", LONG), ("deleted", "d"), ("ours", "o")],
        &[("edited", OURS), ("deleted", "d"), ("ours", "O")],
        &[("edited", THEIRS), ("folder/new", "n"), ("ours", "o")],
        &[("edited", BOTH), ("folder/new", "n"), ("ours", "O")],
        &[],
    );
}

#[test]
fn the_same_edit_on_both_sides_is_no_conflict() {
    let both = &[("a", OURS), ("new", "n")];
    check(&[("a", LONG), ("gone", "g")], both, both, both, &[]);
}

#[test]
fn a_file_in_conflict_stays_ours_while_the_others_are_merged() {
    let (base, ours) = (&[("a", "1"), ("b", "1")], &[("a", "2"), ("b", "1")]);
    check(base, ours, &[("a", "3"), ("b", "3")], &[("a", "2"), ("b", "3")], &["a"]);
}

#[test]
fn an_edit_on_one_side_conflicts_with_a_deletion_on_the_other() {
    check(&[("a", LONG)], &[("a", OURS)], &[], &[("a", OURS)], &["a"]);
    check(&[("a", LONG)], &[], &[("a", THEIRS)], &[], &["a"]);
}

#[test]
fn an_edit_follows_the_other_sides_rename() {
    check(&[("a", LONG)], &[("a", OURS)], &[("b", THEIRS)], &[("b", BOTH)], &[]);
    check(&[("a", LONG)], &[("b", OURS)], &[("a", THEIRS)], &[("b", BOTH)], &[]);
}

#[test]
fn upstreams_rename_never_overwrites_a_file_of_ours() {
    let ours = &[("a", OURS), ("b", "unrelated")];
    check(&[("a", LONG)], ours, &[("b", THEIRS)], ours, &["a", "b"]);
}

#[test]
fn a_file_and_a_folder_of_the_same_name_conflict_and_ours_stays() {
    check(&[], &[("x", "file")], &[("x/inner", "i")], &[("x", "file")], &["x"]);
    check(&[], &[("x/inner", "i")], &[("x", "file")], &[("x/inner", "i")], &["x/inner"]);
}
