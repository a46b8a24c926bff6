//! `install`, `uninstall`, and what they put in place.

mod agents;
mod generated;
mod hook;
mod skill;
mod stop_hook;

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Every file, link and folder under a folder, with its mode and content.
fn contents(folder: &Path) -> BTreeMap<PathBuf, (u32, String)> {
    let mut found = BTreeMap::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let metadata = path.symlink_metadata().unwrap();
        let content = if metadata.is_symlink() {
            path.read_link().unwrap().display().to_string()
        } else if metadata.is_dir() {
            found.extend(contents(&path));
            String::new()
        } else {
            std::fs::read(&path).unwrap().escape_ascii().to_string()
        };
        found.insert(path, (metadata.permissions().mode(), content));
    }
    found
}
