//! A patch as a pair of trees.

use std::collections::BTreeSet;

use crate::error::{Code, Result};
use crate::git::{self, Repo};
use crate::model::{Entry, Oid, RepoPath, Side};
use crate::text::lines::decode;
use crate::text::unified::{self, Naming, Patch, PatchNames};
use crate::workspace::{Workspace, typed_path};

/// The old and the new path of each file in a patch.
type PatchPaths = Vec<[RepoPath; 2]>;

/// The patch may be made for HEAD, the working tree or the base, or be applied already.
pub fn patch_trees(workspace: &Workspace, content: &[u8]) -> Result<(Oid, Oid)> {
    // An editor may have saved it as UTF-16, or with a byte-order mark.
    let decoded = decode(content);
    let content = decoded.as_ref().map_or(content, |text| text.as_bytes());
    let (patch, repo, state) = (unified::parse(content)?, &workspace.repo, workspace.current()?);
    let (head, files) = (git::tree_of(repo, state.head)?, state.scan()?.snapshot);
    // Each is a tree, and the side of the patch that it is. A patch that only adds lines may apply
    // to its own result, and without context to anything.
    let mut starts = vec![(head, Side::Old), (files, Side::New), (files, Side::Old)];
    if patch.only_adds() {
        starts.swap(0, 1);
    }
    starts.extend(state.usable_base()?.map(|base| (base.point.tree, Side::Old)));
    starts.push((head, Side::New));

    let mut refusal = None;
    for paths in readings(workspace, &patch, &starts)? {
        let mut texts =
            vec![patch.write(&paths, !patch.is_crlf), patch.write(&paths, patch.is_crlf)];
        texts.dedup();
        for text in texts {
            match apply_to_any(repo, &patch, &paths, &text, &starts)? {
                Ok(trees) => return Ok(trees),
                Err(said) => refusal = refusal.or(Some(said)),
            }
        }
    }
    let said = refusal.unwrap_or_default();
    let errors = said.lines().filter_map(|line| line.strip_prefix("error: "));
    let errors = errors.filter(|line| *line != "while searching for:");
    let reasons: String = errors.take(6).map(|line| format!("\n  {line}")).collect();
    Err(Code::BadInput.error(
        format!("the patch applies to neither HEAD, the working tree nor the base:{reasons}"),
        "check out the commit that it was made for, or make it again with `git diff`",
    ))
}

/// The ways to read its names under which its files are here, or else the likeliest.
fn readings(
    workspace: &Workspace,
    patch: &Patch,
    starts: &[(Oid, Side)],
) -> Result<Vec<PatchPaths>> {
    let (repo, trees) = (&workspace.repo, BTreeSet::from_iter(starts.iter().map(|start| start.0)));
    let mut folders = [RepoPath::default(), typed_path(workspace, ".").unwrap_or_default()];
    if matches!(patch.files[0].names, PatchNames::Prefixed(_)) {
        folders.reverse();
    }
    let is_folder = |name: &[u8]| {
        let entry = |tree: &Oid| repo.entry_at(*tree, &folders[0].join(name)).ok().flatten();
        trees.iter().filter_map(entry).any(Entry::is_tree)
    };
    let mut namings = patch.files.iter().map(|file| file.names.namings(is_folder));
    let namings = namings.find(|namings| !namings.is_empty());
    let mut all: Vec<PatchPaths> = Vec::new();
    for naming in namings.unwrap_or(vec![Naming { side: Side::New, strip: 0 }]) {
        for folder in &folders {
            let paths = patch.files.iter().map(|file| file.names.paths(naming, folder)).collect();
            if let Some(paths) = paths
                && !all.contains(&paths)
            {
                all.push(paths);
            }
        }
    }
    let mut fitting = Vec::new();
    for paths in &all {
        if has_files(repo, patch, paths, &trees)? {
            fitting.push(paths.clone());
        }
    }
    all.truncate(1);
    Ok(if fitting.is_empty() { all } else { fitting })
}

/// Whether the patch changes a file that is here, and only such files or ones that it makes.
fn has_files(
    repo: &Repo,
    patch: &Patch,
    paths: &PatchPaths,
    trees: &BTreeSet<Oid>,
) -> Result<bool> {
    let (mut made, mut needed) = (BTreeSet::new(), BTreeSet::new());
    for (file, [old, new]) in patch.files.iter().zip(paths) {
        if file.needs_file() && old == new && !made.contains(old) {
            needed.insert(old);
        }
        made.insert(new);
    }
    let mut missing = needed.clone();
    for &tree in trees {
        let entries = needed.iter().zip(repo.files_at(tree, needed.iter().copied())?);
        for (path, _) in entries.filter(|(_, entry)| entry.is_some()) {
            missing.remove(path);
        }
    }
    Ok(!needed.is_empty() && missing.is_empty())
}

/// The old and the new tree, or what git said. A start that the patch fits exactly goes before one
/// where its hunks have moved, and only context can show that they have.
fn apply_to_any(
    repo: &Repo,
    patch: &Patch,
    paths: &PatchPaths,
    text: &[Vec<u8>],
    starts: &[(Oid, Side)],
) -> Result<Result<(Oid, Oid), String>> {
    let all_paths = paths.iter().flatten().cloned().collect();
    let (mut moved, mut refusal) = (None, None);
    for &(tree, side) in starts {
        let options = git::ApplyOptions {
            in_reverse: side == Side::New,
            lacks_context: patch.lacks_context(),
        };
        let applied = match git::apply_patches(repo, tree, &all_paths, text, options)? {
            Ok(applied) => applied,
            Err(said) => {
                if side == Side::Old {
                    refusal = refusal.or(Some(said));
                }
                continue;
            }
        };
        let (old, new) =
            if side == Side::New { (applied.tree, tree) } else { (tree, applied.tree) };
        let has_stated = |tree: Oid, side: Side| has_stated_ids(repo, patch, paths, tree, side);
        let is_made_for_it = has_stated(old, Side::Old)?;
        if patch.was_coloured && is_made_for_it && !has_stated(new, Side::New)? {
            return Ok(Err("error: its colours cannot be told from its text".to_owned()));
        } else if is_made_for_it && !applied.has_moved {
            return Ok(Ok((old, new)));
        } else if patch.lacks_context() {
            refusal = Some("error: it has no context, and is for another version".to_owned());
        } else {
            moved = moved.or(Some((old, new)));
        }
    }
    Ok(moved.ok_or(refusal.unwrap_or_default()))
}

/// Whether the tree has what the `index` lines name. In a series, those at its start or its end count.
fn has_stated_ids(
    repo: &Repo,
    patch: &Patch,
    paths: &PatchPaths,
    tree: Oid,
    side: Side,
) -> Result<bool> {
    let mut files = Vec::from_iter(patch.files.iter().zip(paths));
    if side == Side::New {
        files.reverse();
    }
    let (mut seen, mut stated) = (BTreeSet::new(), Vec::new());
    for (file, [old, new]) in files {
        let path = if side == Side::Old { old } else { new };
        if !seen.contains(path) {
            stated.extend(file.stated_id(side).map(|id| (path, id)));
        }
        seen.extend([old, new]);
    }
    let entries = repo.files_at(tree, stated.iter().map(|(path, _)| *path))?;
    let has = |(entry, (_, id)): (Option<Entry>, (_, &str))| {
        entry.is_some_and(|entry| entry.id.to_string().starts_with(id))
    };
    Ok(entries.into_iter().zip(stated).all(has))
}
