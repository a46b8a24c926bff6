//! Which files a program wrote, and so need no reading.

use crate::git;
use crate::model::RepoPath;
use crate::workspace::Workspace;

const USUAL: [&str; 14] = [
    "*.lock",
    "*.lockb",
    "*.lockfile",
    "*.lock.json",
    "*.lock.hcl",
    "*-lock.json",
    "*-lock.yaml",
    "npm-shrinkwrap.json",
    "Package.resolved",
    "go.sum",
    "*.min.js",
    "*.min.css",
    "*.js.map",
    "*.css.map",
];

/// `crit.generated` decides first, then the `linguist-generated` attribute, then the usual names.
pub fn are_generated(workspace: &Workspace, paths: &[&RepoPath]) -> Vec<bool> {
    let state = workspace.current();
    let set = state.as_ref().ok().and_then(|state| state.generated_patterns().ok());
    let patterns: Vec<&str> = set.unwrap_or_default().iter().map(String::as_str).collect();
    let by_setting = git::match_patterns(&patterns, paths);
    // Attributes that cannot be read only leave a file unfolded.
    let by_attribute =
        git::attribute_flags(&workspace.repo, "linguist-generated", paths).unwrap_or_default();
    let by_name = git::match_patterns(&USUAL, paths);
    let verdict = |position: usize| {
        let by_attribute = by_attribute.get(position).copied().flatten();
        by_setting[position].or(by_attribute).or(by_name[position]).unwrap_or(false)
    };
    (0..paths.len()).map(verdict).collect()
}
